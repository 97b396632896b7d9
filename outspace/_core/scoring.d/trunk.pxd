cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    N_VIEWS = 9  # of a word, each of which may have a row
    N_WORD_KEYS = N_VIEWS + 1  # Then comes the key of the word as written.
    REACH = 2  # A site's hidden layer reads this many words on either side.
    WINDOW = 2 * REACH + 1


@cython.final
cdef class Trunk:
    # The layers from words to hidden units, which heads read; see docs/network.md. Immutable.
    cdef int n_word, n_hidden
    cdef KeyIndex keys
    cdef Table[uint8_t] rows  # [keys, n_word]
    cdef Dense inner, outer, spread


@cython.final
cdef class TrunkReader:
    # A Trunk at work on one sentence at a time. It remembers the word types that it is told of,
    # under the numbers 0 (before a sentence), 1 (after it), and so on.
    cdef Trunk trunk
    cdef Dense own  # a narrow layer of a head, whose output is remembered with each type
    cdef Word word
    cdef size_t block_size
    cdef Table[uint8_t] blocks  # for each type: [WINDOW, n_hidden], then the output of `own`
    cdef vector[uint32_t] written  # [types] the key of each as written
    cdef vector[uint32_t] waiting  # [new types, N_WORD_KEYS]

    cdef vector[int32_t] types  # [REACH + T + REACH]
    cdef vector[uint8_t] has_hidden  # [T]
    cdef Table[uint8_t] hidden  # [T, n_hidden]
    cdef Table[int16_t] sums, embedding
    cdef Table[uint8_t] levels

    cdef int forget_types(self) except -1 nogil
    cdef int add_type(self, Text text) except -1 nogil  # returns its number
    cdef int embed_waiting(self) except -1 nogil
    cdef void embed(self, const uint32_t* ids, uint8_t* block) noexcept nogil
    cdef int enter(self) except -1 nogil  # Call once `types` is filled.
    cdef inline void prefetch_site(self, size_t site) noexcept nogil
    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil  # computed on first use
    cdef inline const int16_t* own_at(self, int site) noexcept nogil
