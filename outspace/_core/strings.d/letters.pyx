# Reading the characters of Python's strings in place.
cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

# These only read a string that is kept alive, and constant tables.
cdef extern from "Python.h" nogil:
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t index)
    bint is_space "Py_UNICODE_ISSPACE"(uint32_t character)

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)

cdef struct Letters:  # of a str that somebody else keeps alive
    const char* data
    Py_ssize_t length
    int kind  # bytes to a character
    bint is_ascii


cdef inline Letters letters_of(str text) noexcept:
    if text is None:
        return Letters(NULL, 0, 1, True)
    return Letters(<const char*>PyUnicode_DATA(text), len(text), PyUnicode_KIND(text),
                   PyUnicode_IS_ASCII(text))


cdef inline uint32_t letter_at(Letters text, Py_ssize_t at) noexcept nogil:
    return PyUnicode_READ(text.kind, text.data, at)


cdef inline bint is_between(uint32_t code, uint32_t low, uint32_t high) noexcept nogil:
    return code - low <= high - low


cdef inline bint is_ascii_letter(uint32_t code) noexcept nogil:
    return is_between(code | 32, c"a", c"z")


def beyond_latin(strings):
    """List the strings with a character past Latin-1. Only those can fail to be in NFC."""
    return [each for each in strings if each is not None and PyUnicode_KIND(<str?>each) > 1]


@cython.final
cdef class WordSet:
    """A set that turns most other words away by three of their letters, without hashing them."""

    cdef frozenset words
    cdef vector[uint8_t] sketches  # a bit for each sketch, set if a word has it

    def __cinit__(self, words):
        cdef size_t bit
        self.words = frozenset(words)
        self.sketches.resize(8 << len(self.words).bit_length())
        for word in self.words:
            bit = self.sketch(letters_of(<str?>word))
            self.sketches[bit >> 3] |= 1 << (bit & 7)

    def places_in(self, list words not None):
        """List the indices of those `words` that are in the set."""
        cdef Py_ssize_t at
        return [at for at in range(len(words)) if self.has(<str?>words[at])]

    cdef inline size_t sketch(self, Letters word) noexcept:
        cdef uint32_t key = word.length
        if word.length:
            key += ((letter_at(word, 0) << 5) + (letter_at(word, word.length >> 1) << 12)
                    + (letter_at(word, word.length - 1) << 19))
        return key * 0x9E3779B1U >> 12 & 8 * self.sketches.size() - 1

    cdef inline bint has(self, str word) except -1:
        cdef size_t bit = self.sketch(letters_of(word))
        return self.sketches[bit >> 3] >> (bit & 7) & 1 and word in self.words
