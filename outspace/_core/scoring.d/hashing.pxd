cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

cdef enum:
    ABSENT = -1

cdef struct Slot:
    uint32_t key
    int32_t id  # ABSENT in a free slot


@cython.final
cdef class KeyIndex:
    # Numbers 32-bit keys in the order they were added. Threads may share one that nobody adds to.
    cdef Table[Slot] slots  # open addressing; a power of two, at most half full
    cdef vector[uint32_t] by_id
    cdef int shift

    cdef int add(self, uint32_t key) except -1 nogil
    cdef int reset(self, size_t n_keys) except -1 nogil


# Model files hold keys made with these two, so they can never change.
cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 29)


cdef inline uint32_t to_key(uint64_t state) noexcept nogil:
    return <uint32_t>((state * 0xD6E8FEB86659FD93ULL) >> 32)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    state[0] += 0xA0761D6478BD642FULL
    return mix(mix(state[0] >> 32, state[0]), 0)


cdef inline size_t home(KeyIndex index, uint32_t key) noexcept nogil:
    return <uint32_t>(key * 0x9E3779B1U) >> index.shift


cdef inline void prefetch_slot(KeyIndex index, uint32_t key) noexcept nogil:
    prefetch(&index.slots[home(index, key)])


cdef inline Slot* slot_for(KeyIndex index, uint32_t key) noexcept nogil:
    cdef size_t at = home(index, key)
    while index.slots[at].key != key and index.slots[at].id != ABSENT:
        at = (at + 1) & (index.slots.size() - 1)
    return &index.slots[at]


cdef inline int find(KeyIndex index, uint32_t key) noexcept nogil:
    return slot_for(index, key).id
