cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    BASIC_VIEWS = 9  # of a word, each of which may have a row
    ALL_VIEWS = 13
    REACH = 2  # A site's hidden layer reads this many words on either side.
    WINDOW = 2 * REACH + 1


@cython.final
cdef class Scan:
    # A layer that passes states along a sentence, from either end, and adds to the hidden units.
    cdef Dense terms  # from a word's hidden units to the states' gates, and then their candidates
    cdef Dense mix  # from those units, and the states that reach the word, to what is added
    cdef Scan next  # or None


@cython.final
cdef class Trunk:
    # The layers from words to hidden units, which heads read; see docs/network.md. Immutable.
    cdef int n_word, n_hidden, n_views
    cdef KeyIndex keys
    cdef Table[uint8_t] rows  # [keys, n_word]
    cdef Dense inner, outer, spread
    cdef Scan scans  # the first, or None


@cython.final
cdef class TrunkReader:
    # A Trunk's layers before the scans, at work on one sentence at a time. It remembers the word
    # types that it is told of, under the numbers 0 (before a sentence), 1 (after it), ...
    cdef Trunk trunk
    cdef Dense own  # a narrow layer of a head, whose output is remembered with each type; or None
    cdef Word word
    cdef size_t block_size
    cdef Table[uint8_t] blocks  # for each type: [WINDOW, n_hidden], then `own` or the word's vector
    cdef vector[uint32_t] written  # [types] the key of each as written
    cdef vector[uint32_t] waiting  # [new types, n_views + 1], as `word_keys` gives them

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
    cdef inline void sum_window(self, int site, uint8_t* out) noexcept nogil
    # The hidden units before any scan layer, computed on first use.
    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil
    cdef inline const int16_t* own_at(self, int site) noexcept nogil
    cdef inline uint32_t written_at(self, int site) noexcept nogil
