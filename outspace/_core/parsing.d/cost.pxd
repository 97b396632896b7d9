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
    cdef double sum  # of the weights that `add` has met
    cdef bint is_listing
    cdef vector[Occurrence] listed  # those too, if `is_listing`
    cdef vector[int] dependants, affected
    cdef vector[double] families  # [T] the score of each word's in the current state, or NaN

    cdef inline void add(self, int site, int feature, int a, int b, int c) noexcept nogil
    # The score of the features of a word, its own relation and its dependants.
    cdef double family(self, const label_t* labels, int head) noexcept nogil
    # The score of the word's arc's crossings. `unlike` has other labels for the words whose
    # crossings with earlier words are counted elsewhere; if it is NULL, all are.
    cdef double crossings(self, const label_t* labels, const label_t* unlike,
                          int site) noexcept nogil
    cdef int list_affected(self, State state) except -1 nogil
    cdef int list_features(self, const label_t* labels) except -1 nogil
