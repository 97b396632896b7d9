cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

cdef struct Prefix:  # of an output
    double score
    uint64_t ending  # a hash of the labels that later sites can see
    int parent  # in Sweep.prefixes
    label_t label


@cython.final
cdef class Sweep:
    cdef Potentials potentials
    cdef ExampleInput example  # if there is a bonus
    cdef int width, order
    cdef double gate, bonus
    cdef vector[Prefix] prefixes  # site by site, and at each site the best first
    cdef vector[float] scores
    cdef vector[label_t] labels

    # [-1:T], until the next call. After the deadline it keeps one prefix.
    cdef const label_t* best_output(self, double deadline) except NULL nogil
    cdef int extend(self, int parent, int site, size_t first) except -1 nogil
    cdef double floor(self, size_t first) noexcept nogil
    cdef int admit(self, Prefix prefix, size_t first) except -1 nogil
