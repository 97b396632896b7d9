# From hashed features to row numbers.
cimport cython

import numpy as np

cdef enum:
    LOOK_AHEAD = 16  # keys whose places are fetched from memory before their turn


@cython.final
cdef class KeyIndex:
    def __cinit__(self, const uint32_t[::1] keys=None):
        """Give `keys` the ids 0, 1, 2 and so on. Raises ValueError if one is repeated."""
        self.reset(0 if keys is None else keys.shape[0])
        if keys is not None:
            self.ids(keys, grow=True)
            if len(self) != keys.shape[0]:
                raise ValueError("a feature is listed twice")

    def __len__(self):
        return self.by_id.size()

    def keys(self):
        """The keys, in the order of their ids."""
        keys = np.empty(self.by_id.size(), np.uint32)
        cdef uint32_t[::1] out = keys
        cdef size_t i
        for i in range(self.by_id.size()):
            out[i] = self.by_id[i]
        return keys

    def ids(self, const uint32_t[::1] keys, bint grow=False):
        """The id of each key. A new key is added if `grow`, and gives -1 otherwise."""
        ids = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] out = ids
        cdef Py_ssize_t i
        with nogil:
            for i in range(keys.shape[0]):
                if i + LOOK_AHEAD < keys.shape[0]:
                    prefetch_slot(self, keys[i + LOOK_AHEAD])
                out[i] = self.add(keys[i]) if grow else find(self, keys[i])
        return ids

    cdef int add(self, uint32_t key) except -1 nogil:
        cdef Slot* slot = slot_for(self, key)
        cdef vector[uint32_t] keys
        if slot.id != ABSENT:
            return slot.id
        self.by_id.push_back(key)
        slot.key = key
        slot.id = self.by_id.size() - 1
        if 2 * self.by_id.size() > self.slots.size():
            keys.swap(self.by_id)
            self.reset(keys.size())
            for key in keys:
                self.add(key)
        return self.by_id.size() - 1

    cdef int reset(self, size_t n_keys) except -1 nogil:
        """Forget every key, and make room for `n_keys`."""
        cdef int bits = 6
        cdef Slot free
        free.key, free.id = 0, ABSENT
        if n_keys > 1 << 30:
            raise MemoryError("too many features")
        while (<size_t>1 << bits) < 2 * n_keys:
            bits += 1
        self.slots.clear()
        self.slots.resize(<size_t>1 << bits, free)
        self.shift = 32 - bits
        self.by_id.clear()
        return 0
