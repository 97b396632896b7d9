cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    N_VIEWS = 9  # of a word, each of which may have a row
    N_WORD_KEYS = N_VIEWS + 1  # Then comes the key of the word as written.
    REACH = 2  # A site's hidden layer reads this many words on either side.
    WINDOW = 2 * REACH + 1
    ZERO_LEVEL = 128  # Signed numbers are kept in bytes with this added.


@cython.final
cdef class Dense:
    # out = (weights · in + bias) * factor >> 16, from bytes to 16-bit numbers. Immutable.
    cdef int n_in, n_out  # multiples of 4 and of LANES
    cdef Table[int8_t] weights  # [n_out / PANEL, n_in / 4, PANEL, 4], of seven bits
    cdef vector[int32_t] biases, factors

    cdef inline void apply(self, int16_t* out, const uint8_t* levels) noexcept nogil


@cython.final
cdef class Network:
    # docs/network.md describes the layers. Immutable.
    cdef readonly int n_labels
    cdef int stride, n_word, n_hidden
    cdef KeyIndex keys
    cdef Table[uint8_t] rows  # [keys, n_word]
    cdef Dense inner, outer, spread, own, output, judge, verdict
    cdef vector[int] judged  # the offsets of the hidden layers that the judge reads
    cdef float doubt  # It is asked where the best score leads by less than this.
    cdef KeyIndex sure_words
    cdef vector[label_t] sure_labels


@cython.final
cdef class Reader:
    # A Network at work on one sentence at a time. It remembers the word types that it is told of,
    # under the numbers 0 (before a sentence), 1 (after it), and so on.
    cdef Network network
    cdef Word word
    cdef size_t block_size
    cdef Table[uint8_t] blocks  # for each type: [WINDOW, n_hidden], then its own scores
    cdef vector[label_t] sure_of_type
    cdef vector[uint32_t] waiting  # [new types, N_WORD_KEYS]

    cdef vector[int32_t] types  # [REACH + T + REACH]
    cdef vector[label_t] sure  # [T] or NO_LABEL
    cdef vector[uint8_t] stage  # [T] how much of the next two is known
    cdef Table[uint8_t] hidden  # [T, n_hidden]
    cdef Table[int16_t] quick  # [T, stride]
    cdef Table[int16_t] sums, embedding
    cdef Table[uint8_t] levels, gathered

    cdef int forget_types(self) except -1 nogil
    cdef int add_type(self, Text text) except -1 nogil  # returns its number
    cdef int embed_waiting(self) except -1 nogil
    cdef void embed(self, const uint32_t* ids, uint8_t* block) noexcept nogil
    # Call once `types` is filled.
    cdef int enter(self) except -1 nogil
    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil
    # out[stride] = the site's scores, the judge's included if `judged` and the site is in doubt.
    cdef void score(self, int site, bint judged, float* out) noexcept nogil
