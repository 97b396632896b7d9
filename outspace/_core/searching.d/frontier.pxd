cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libcpp.vector cimport vector

cdef struct Move:
    label_t label
    double guide  # the change in each scorer
    double judge
    uint64_t fingerprint  # XOR this with the state's to get the successor's


@cython.final
cdef class Frontier:
    # The scored successors of the space's current state. After a step only the moves that
    # touched the same sites are scored again, so a search takes time linear in T.
    cdef Space space
    cdef Scorer guide  # decides where search goes
    cdef Scorer judge  # picks the answer from all that it generates; the guide unless `has_judge`
    cdef bint has_judge
    cdef vector[vector[Move]] moves  # [T], in the order offered
    cdef vector[vector[int]] watchers  # [T] the sites with a move that touches this one
    cdef vector[int] stale  # sites whose moves must be scored again, and some that have been
    cdef vector[uint8_t] is_stale  # [T]
    cdef vector[int] visited  # sites whose `moves` or `watchers` may not be empty
    cdef vector[uint8_t] is_visited  # [T]
    cdef vector[label_t] offered
    cdef readonly long long n_scored

    # Start at the space's current state, with the scorers reset.
    cdef int begin(self) except -1 nogil
    # Score one stale site's moves and return the site, or NO_SITE if none was stale.
    cdef int refresh_next(self) except -2 nogil
    cdef int refresh(self, int site) except -1 nogil  # which must be stale
    cdef int advance(self, int site, label_t label) except -1 nogil
    cdef int retreat(self) except -1 nogil
    cdef int commit(self) except -1 nogil
    cdef int mark_stale(self, int site) except -1 nogil
    cdef int visit(self, int site) except -1 nogil
