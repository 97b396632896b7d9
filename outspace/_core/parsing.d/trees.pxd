cimport cython
from libc.stdint cimport int64_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

ctypedef pair[int, label_t] Ranked  # an arc, after how far it trails


@cython.final
cdef class TreeSpace(Space):
    cdef TreeInput sentence
    cdef bint reconsiders  # LDS if set, else Flipbit
    cdef public int top_k  # offer only a word's best arcs,
    cdef public float gate  # and only those whose head and relation together trail by no more
    # Where nearly every arc is in doubt, as in a word repeated 200 times, moves are many and dear.
    # So a piece offers nothing more once its moves have cost this much for each word.
    cdef public float effort
    cdef vector[int64_t] spent  # [T] at each piece's first word; a simple move costs 1
    cdef vector[label_t] favourites  # [T] each word's choice if nothing is in its way
    cdef vector[int] leads  # [T] the lesser of its head's lead and its relation's
    cdef vector[int64_t] order  # [T] piece by piece, the surest first; the low half is the site
    # While a tree is built: each word's arc, and a forest whose roots are the words yet to choose.
    cdef vector[label_t] built
    cdef vector[int] above
    cdef bint has_root
    cdef vector[Ranked] ranked
    cdef vector[label_t] offers  # each word's best arcs, once they are asked for, and then NO_LABEL
    cdef vector[int64_t] first_offer  # [T] or NOBODY

    cdef int find_favourite(self, int site) except -1 nogil
    # Run the classifier on a piece, with `label` forced on `moved` and every pinned word's arc in
    # `state`. Returns False if those arcs, or the allowed ones, are in each other's way.
    cdef int build(self, Piece piece, int moved, label_t label) except -1 nogil
    cdef inline int top_of(self, int site) noexcept nogil
    cdef inline bint is_open(self, int site, int head) noexcept nogil
    cdef inline bint attach(self, int site, label_t label) noexcept nogil  # if it is open
    cdef label_t best_open(self, int site) except -2 nogil  # or NO_LABEL
    cdef bint moves_alone(self, int site, int head) noexcept nogil
    # Before a commit: touch the words under those that change, whose ancestors a move reads, and
    # those under their arcs, whose own arcs may cross them.
    cdef int touch_all_affected(self) except -1 nogil
    # Fill `ranked` with the word's allowed arcs; or, if it is free, with those within the gate.
    cdef int rank_arcs(self, int site) except -1 nogil
    cdef inline int rank_relations(self, int site, int head) except -1 nogil
