cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

# In the order of cost.FEATURES, which says what the three numbers of each are.
cdef enum Feature:
    SIBLINGS
    SIBLING_TAGS
    GRANDPARENT
    TAGGED_GRANDPARENT
    RELATION_PAIR
    RELATION_SET
    VALENCY
    CROSSING

cdef struct Occurrence:
    int site
    int feature
    int a, b, c
    uint32_t place  # of its weight


@cython.final
cdef class TreeCost(Scorer):
    cdef TreeInput sentence
    cdef float[::1] weights  # hashed, in steps; a power of two of them
    cdef float rate  # of learning
    cdef int shift
    cdef bint is_listing
    cdef vector[Occurrence] listed  # the features that `weigh` has met, if `is_listing`
    cdef vector[int] dependants, affected
    # Of the current state: [T] each word's first dependant and its next sibling, or NOBODY; and
    # the score of its family, or NaN.
    cdef vector[int] first_dependant, next_sibling
    cdef vector[double] families
    cdef vector[int] n_crossed  # [T] how many arcs each word's crosses, or NOBODY until asked

    cdef inline double weigh(self, int site, int feature, int a, int b, int c) noexcept nogil
    cdef void index(self, const label_t* labels, Piece piece) noexcept nogil
    # The score of a word's family: its own relation, and the first `n` of `dependants`.
    cdef double family(self, const label_t* labels, int head, int n) noexcept nogil
    cdef double current_family(self, State state, int head) noexcept nogil
    cdef double trial_family(self, State state, int head) noexcept nogil
    # The score of the word's arc's crossings. `unlike` has other labels for the words whose
    # crossings with earlier words are counted elsewhere; if it is NULL, all are.
    cdef double crossings(self, const label_t* labels, const label_t* unlike,
                          int site) noexcept nogil
    cdef inline int count_crossed(self, const label_t* labels, int site) noexcept nogil
    cdef inline bint is_crossed(self, State state, int site) noexcept nogil  # in the current state
    cdef int list_affected(self, State state) except -1 nogil
    cdef int list_features(self, const label_t* labels) except -1 nogil
