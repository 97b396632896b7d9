cimport cython
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector


@cython.final
cdef class Level:
    # One model of a cascade, which scores what the level before it kept. They share a lattice.
    cdef readonly Potentials potentials
    cdef readonly Level previous
    cdef readonly int order
    cdef readonly double alpha
    cdef int most
    cdef float gate
    cdef readonly long long n_missed  # known labels that were not on the shortlist
    cdef readonly long long n_scored, n_kept  # assignments, over all inputs so far
    cdef Lattice lattice
    cdef vector[label_t] output
    cdef vector[uint8_t] survivors

    # Build this level's lattice. Given an example, which must be the source, its gold survives
    # the earlier levels, and its unknown labels are filled in with this level's best guess.
    cdef int build(self, ExampleInput example) except -1 nogil
    cdef int filter(self, ExampleInput example) except -1 nogil
    cdef double threshold(self) noexcept nogil
    cdef label_t* blank_output(self) except NULL nogil  # [-1:T], until the next call
    cdef const label_t* best_output(self) except NULL nogil  # after `lattice.solve`
    cdef const label_t* predict(self) except NULL nogil
    cdef int restrict_mask(self) except -1 nogil  # to the labels that survive this level
