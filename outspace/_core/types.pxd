# Types and small services that every module shares.
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t

ctypedef int32_t label_t

cdef enum:
    NO_LABEL = -1  # beyond the edge of the input, or unknown in gold
    NO_SITE = -1  # label arrays keep NO_LABEL at this index, so reading a neighbour never branches
    LANES = 8  # rows of scores are padded to a multiple of this

cdef extern from "platform.h" nogil:
    void prefetch "outspace_prefetch"(const void* address) noexcept
    double seconds "outspace_seconds"() noexcept


cdef inline int padded(int n_labels) noexcept nogil:
    return (n_labels + LANES - 1) // LANES * LANES


cdef inline int check_signals() except -1 with gil:
    return PyErr_CheckSignals()
