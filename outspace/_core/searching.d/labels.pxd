cimport cython
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector


cdef class LabelSpace(Space):
    # Outputs that give each site one label of a fixed set, chosen by a linear classifier.
    cdef readonly Potentials classifier
    cdef public int top_k  # offer only the classifier's best labels at a site,
    cdef public float gate  # and only those this close to its first choice
    cdef vector[float] leads  # [T] of the classifier's choice over its next, at the root
    cdef vector[uint8_t] ungated  # [T] next to a site where the mask overruled the classifier
    cdef vector[float] scores  # [stride]

    cdef int ungate_neighbours(self, int site) except -1 nogil

    # The classifier's label. A network's sure label is taken unseen, with an infinite lead.
    @cython.final
    cdef inline label_t choose(self, int site, const label_t* labels, float* lead) noexcept nogil

    @cython.final
    cdef inline bint is_sure(self, int site, const label_t* labels) noexcept nogil

    @cython.final
    cdef inline bint stays_sure(self, int site) noexcept nogil  # and has that label now

    # Fill `scores`, and return the best label.
    @cython.final
    cdef inline label_t weigh(self, int site, const label_t* labels, float* lead) noexcept nogil


@cython.final
cdef class Flipbit(LabelSpace):
    pass


@cython.final
cdef class LimitedDiscrepancy(LabelSpace):
    pass
