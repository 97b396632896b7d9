# From words to hidden units, in integers.
cimport cython
from libc.string cimport memcpy

import numpy as np

# The features of the two types that lie outside a sentence.
BOUNDARY_KEYS = (0, 1)
FEWEST_VIEWS, MOST_VIEWS = BASIC_VIEWS, ALL_VIEWS
cdef uint32_t NO_KEY = 2  # as good as any that a network is unlikely to hold


def word_keys(words, int n_views=BASIC_VIEWS):
    """[words, n_views + 1] the keys of each word's views, and then of the word as written."""
    cdef Word word = Word()
    cdef Py_ssize_t at
    check_views(n_views)
    keys = np.empty((len(words), n_views + 1), np.uint32)
    cdef uint32_t[:, ::1] out = keys
    for at, text in enumerate(words):
        list_keys(word, text_of(<str?>text), &out[at, 0], n_views)
    return keys


cdef int check_views(int n_views) except -1:
    if n_views != BASIC_VIEWS and n_views != ALL_VIEWS:
        raise ValueError("a word cannot have that many views")
    return 0


cdef int list_keys(Word word, Text text, uint32_t* keys, int n_views) except -1 nogil:
    cdef int size
    word.read_folded(text)
    keys[0] = hash_view(word.view(NORM, 0), 1)
    keys[1] = hash_view(word.view(SHAPE, 2), 2)
    for size in range(1, 5):
        keys[1 + size] = hash_view(word.view(SUFFIX, size), 2 + size)
    for size in range(1, 4):
        keys[5 + size] = hash_view(word.view(PREFIX, size), 6 + size)
    for size in range((n_views - BASIC_VIEWS) // 2):  # for long endings, and for stems
        keys[9 + 2 * size] = hash_view(word.view(SUFFIX, 5 + size), 11 + 2 * size)
        keys[10 + 2 * size] = hash_view(word.view(PREFIX, 4 + size), 12 + 2 * size)
    keys[n_views] = hash_view(word.view(WORD, 0), 10)
    return 0


@cython.final
cdef class Scan:
    def __cinit__(self, Dense terms not None, Dense mix not None, Scan next=None):
        self.terms, self.mix, self.next = terms, mix, next
        if not (terms.n_out % 128 == 0 and mix.n_out == terms.n_in
                and mix.n_in == terms.n_in + terms.n_out // 2
                and (next is None or next.terms.n_in == terms.n_in and next.mix.n_in == mix.n_in)):
            raise ValueError("the layers of the network do not fit each other")


@cython.final
cdef class Trunk:
    def __cinit__(self, KeyIndex keys not None, const uint8_t[:, ::1] rows not None,
                  Dense inner not None, Dense outer not None, Dense spread not None,
                  Scan scans=None, int n_views=BASIC_VIEWS):
        """Raises ValueError unless the parts fit each other."""
        self.keys, self.inner, self.outer, self.spread = keys, inner, outer, spread
        self.n_word, self.n_hidden = rows.shape[1], spread.n_out // WINDOW
        self.scans, self.n_views = scans, n_views
        check_views(n_views)
        if not (0 < len(keys) == rows.shape[0] and inner.n_out == outer.n_in
                and self.n_word == inner.n_in == outer.n_out == spread.n_in
                and spread.n_out % (32 * WINDOW) == 0
                and (scans is None or scans.terms.n_in == self.n_hidden)):
            raise ValueError("the layers of the network do not fit each other")
        self.rows.resize(rows.shape[0] * self.n_word)
        memcpy(self.rows.data(), &rows[0, 0], self.rows.size())


@cython.final
cdef class TrunkReader:
    def __cinit__(self, Trunk trunk not None, Dense own=None):
        cdef int widest = max(trunk.spread.n_out, max(trunk.inner.n_out, trunk.n_word))
        cdef size_t own_size = trunk.n_word if own is None else own.n_out * sizeof(int16_t)
        if own is not None and own.n_in != trunk.n_word:
            raise ValueError("the head does not fit the trunk")
        self.trunk, self.own, self.word = trunk, own, Word()
        self.block_size = (trunk.spread.n_out + own_size + 63) // 64 * 64
        self.sums.resize(widest)
        self.levels.resize(widest)
        self.embedding.resize(trunk.n_word)

    cdef int forget_types(self) except -1 nogil:
        cdef uint32_t boundary
        self.written.clear()
        self.waiting.clear()
        for boundary in range(2):
            self.waiting.push_back(boundary)
            self.waiting.resize(self.waiting.size() + self.trunk.n_views, NO_KEY)
        return 0

    cdef int add_type(self, Text text) except -1 nogil:
        cdef size_t at, first = self.waiting.size(), n_keys = self.trunk.n_views + 1
        self.waiting.resize(first + n_keys)
        list_keys(self.word, text, &self.waiting[first], self.trunk.n_views)
        for at in range(first, first + n_keys - 1):
            prefetch_slot(self.trunk.keys, self.waiting[at])
        return self.written.size() + first // n_keys

    cdef int embed_waiting(self) except -1 nogil:
        """A sentence's new types together, so that their rows are fetched at the same time."""
        cdef size_t type, first = self.written.size(), n_keys = self.trunk.n_views + 1
        cdef size_t end = first + self.waiting.size() // n_keys
        cdef uint32_t* keys
        cdef int view, id
        self.blocks.resize(max(self.blocks.size(), end * self.block_size))
        for type in range(first, end):
            keys = &self.waiting[(type - first) * n_keys]
            for view in range(self.trunk.n_views):
                keys[view] = id = find(self.trunk.keys, keys[view])
                prefetch(self.trunk.rows.data() + <size_t>max(id, 0) * self.trunk.n_word)
            self.written.push_back(keys[self.trunk.n_views])
        for type in range(first, end):
            self.embed(&self.waiting[(type - first) * n_keys],
                       &self.blocks[type * self.block_size])
        self.waiting.clear()
        return 0

    cdef void embed(self, const uint32_t* ids, uint8_t* block) noexcept nogil:
        cdef const uint8_t* rows[ALL_VIEWS]
        cdef int16_t* sums = self.sums.data()
        cdef uint8_t* levels = self.levels.data()
        cdef int view, n_rows = 0, n_word = self.trunk.n_word
        for view in range(self.trunk.n_views):
            if <int32_t>ids[view] != ABSENT:
                rows[n_rows] = &self.trunk.rows[<size_t>ids[view] * n_word]
                n_rows += 1
        kernels.sum_levels(self.embedding.data(), rows, n_rows, n_word)
        kernels.to_levels(levels, self.embedding.data(), ZERO_LEVEL, n_word)
        self.trunk.inner.apply(sums, levels)
        kernels.to_levels(levels, sums, 0, self.trunk.inner.n_out)
        self.trunk.outer.apply(sums, levels)
        kernels.add_steps(sums, self.embedding.data(), n_word)
        kernels.to_levels(levels, sums, ZERO_LEVEL, n_word)
        self.trunk.spread.apply(sums, levels)
        kernels.to_levels(block, sums, ZERO_LEVEL, self.trunk.spread.n_out)
        if self.own is None:
            memcpy(block + self.trunk.spread.n_out, levels, n_word)
        else:
            self.own.apply(<int16_t*>(block + self.trunk.spread.n_out), levels)

    cdef int enter(self) except -1 nogil:
        cdef size_t n_sites = self.types.size() - 2 * REACH
        self.embed_waiting()
        self.has_hidden.assign(n_sites, <uint8_t>False)
        self.hidden.resize(max(self.hidden.size(), n_sites * self.trunk.n_hidden))
        return 0

    cdef inline void prefetch_site(self, size_t site) noexcept nogil:
        cdef size_t at, offset, n_hidden = self.trunk.n_hidden
        cdef const uint8_t* block
        for offset in range(<size_t>WINDOW):
            block = &self.blocks[self.types[site + offset] * self.block_size]
            for at in range(0, n_hidden, 64):
                prefetch(block + offset * n_hidden + at)
        block = &self.blocks[self.types[REACH + site] * self.block_size]
        for at in range(self.trunk.spread.n_out, self.block_size, 64):
            prefetch(block + at)

    cdef inline void sum_window(self, int site, uint8_t* out) noexcept nogil:
        cdef const uint8_t* rows[WINDOW]
        cdef size_t offset, n_hidden = self.trunk.n_hidden
        for offset in range(<size_t>WINDOW):
            rows[offset] = &self.blocks[self.types[site + offset] * self.block_size
                                        + offset * n_hidden]
        kernels.sum_levels(self.sums.data(), rows, WINDOW, n_hidden)
        kernels.to_levels(out, self.sums.data(), 0, n_hidden)

    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil:
        cdef uint8_t* hidden = &self.hidden[<size_t>site * self.trunk.n_hidden]
        if not self.has_hidden[site]:
            self.has_hidden[site] = True
            self.sum_window(site, hidden)
        return hidden

    cdef inline const int16_t* own_at(self, int site) noexcept nogil:
        return <const int16_t*>&self.blocks[self.types[REACH + site] * self.block_size
                                            + self.trunk.spread.n_out]

    cdef inline uint32_t written_at(self, int site) noexcept nogil:
        return self.written[self.types[REACH + site]]
