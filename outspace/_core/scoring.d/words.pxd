cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

# In the order of words.TRANSFORMS.
cdef enum Transform:
    WORD
    LOWER
    NORM
    PREFIX
    SUFFIX
    SHAPE
    QUOTED
    CELL

cdef struct Text:
    const void* data  # part of a str that somebody else keeps alive
    size_t length
    int kind  # bytes to a character

cdef struct Characters:
    const uint32_t* data
    size_t length

cdef extern from "Python.h" nogil:
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t index)


@cython.final
cdef class Word:
    # One token, with the Treebank's spellings and curly quotes made plain.
    cdef Text text  # as written
    cdef vector[uint32_t] plain, lower, scratch
    cdef vector[uint8_t] folding  # for each character met so far, whether `fold` leaves it be
    cdef str folded
    cdef bint has_zeros  # in place of its digits

    cdef int read(self, Text text) except -1 nogil
    # As a network reads it: after `fold`, and with opening and closing quotes kept apart.
    cdef int read_folded(self, Text text) except -1 nogil
    # After `read`: if the token has a long number, make every view show its digits as zeros.
    cdef void fold_digits(self) noexcept nogil
    cdef inline int is_folded(self, uint32_t character) except -1 nogil
    cdef uint32_t directed_quote(self) noexcept nogil  # or 0, if it is no quotation mark
    cdef Characters view(self, int transform, size_t size) noexcept nogil  # until the next call


cdef Text text_of(str string) noexcept
