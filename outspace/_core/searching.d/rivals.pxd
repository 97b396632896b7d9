cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Rivals:
    # For each site and label, how much more the nearest output that has it would cost.
    cdef LimitedDiscrepancy space
    cdef Scorer cost
    cdef Potentials screen
    cdef float reach
    cdef double time_limit
    cdef vector[float] gaps  # [T, stride]
    cdef vector[float] nearest  # [T] the least gap that the screen sees
    cdef vector[label_t] offered
    cdef vector[float] guesses  # [T, stride] the screen's gaps
    cdef vector[label_t] answer  # [-1:T] a copy, since the decoder's own is in its space

    cdef int measure_all(self, Decoder decoder, float unit, vector[label_t]& labels,
                         vector[float]& gaps) except -1 nogil
    cdef int add_gaps(self, const label_t* labels, float unit, vector[float]& gaps) except -1 nogil
    cdef as_array(self, vector[float]& gaps)
    cdef int measure(self, const label_t* labels) except -1 nogil
    cdef int try_rival(self, int site, label_t label) except -1 nogil
    cdef int record(self) except -1 nogil
