cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t
from libcpp.vector cimport vector

cdef enum:
    ZERO_LEVEL = 128  # Signed numbers are kept in bytes with this added.


@cython.final
cdef class Dense:
    # out = (weights · in + bias) * factor >> 16, from bytes to 16-bit numbers. Immutable.
    cdef int n_in, n_out  # multiples of 32 and of LANES
    cdef int n_units  # the outputs that are not padding
    cdef Table[int8_t] weights  # [n_out / PANEL, n_in / 4, PANEL, 4], of seven bits
    cdef vector[int32_t] biases, factors
    # Whether the eight products that a kernel may add in 16 bits always fit: those of a pair of
    # inputs, and of the same pair in the next three fours.
    cdef readonly bint is_light
    cdef Matrix matrix  # all this, for the kernels

    cdef inline void apply(self, int16_t* out, const uint8_t* levels) noexcept nogil
    # out[n_rows, n_out], from rows of levels that lie `stride` apart.
    cdef inline void apply_rows(self, int16_t* out, const uint8_t* levels, size_t stride,
                                size_t n_rows) noexcept nogil
