cimport cython
from libc.stdint cimport int16_t, int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

cdef struct WordType:
    uint32_t check  # the half of its hash that is not its key
    int32_t sums  # where in `sums` its block starts, or NOT_SUMMED
    int32_t read  # its number in the TrunkReader, if it is a word
    label_t sure  # the label that a head gives it anywhere, or NO_LABEL


@cython.final
cdef class TextInput(Input):
    # Sentences, with features made from templates on demand. What depends on one word alone is
    # worked out once per word type and remembered, within a fixed budget of memory.
    cdef Templates templates
    cdef Tokens tokens
    cdef TrunkReader reader  # or None
    cdef HeadReader head  # or None
    cdef SharedTrunk trunk  # or None; it reads the batch in place of `reader`
    cdef vector[void*] units  # [N] the Units that it gave
    cdef list unit_owners
    cdef Word word

    cdef size_t most_types
    cdef KeyIndex type_index
    cdef Table[WordType] types
    cdef Table[uint32_t] atoms  # [types, most_atoms] the hash of each view
    # A block for each type: what it adds to the scores of the sites around it, leftmost first.
    cdef Packed summed
    cdef Table[int16_t] sums

    cdef vector[int32_t] window  # [MAX_OFFSET + T + MAX_OFFSET, columns] types
    cdef vector[uint64_t] hashes
    cdef vector[uint32_t] site_keys, edge_keys
    cdef vector[Lookup] lookups, local_lookups
    cdef Table[int16_t] steps  # [T, stride] scores on their way to becoming floats

    cdef int begin_loaded(self) except -1
    cdef int find_types(self, int index) except -1 nogil
    cdef int tell_reader(self) except -1 nogil
    cdef int forget_types(self) except -1 nogil
    cdef int type_of(self, uint64_t text_hash, Text text, int column) except -1 nogil
    cdef inline uint32_t key(self, const Template* pattern, int site) noexcept nogil
    cdef int sum_blocks(self, const Column* column, const int32_t* types, int n) except -1 nogil
    cdef int add_local(self, int column, int first, int end) except -1 nogil
