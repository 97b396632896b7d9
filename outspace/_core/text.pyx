"""Sentences as input to the engine."""
cimport cython
from libc.string cimport memcpy, memset

import numpy as np

from outspace._core cimport simd
from outspace._core.hashing cimport ABSENT, find, mix, prefetch_slot, to_key
from outspace._core.inputs cimport NO_EDGE, Features, account
from outspace._core.layout cimport Layout
from outspace._core.mask cimport Mask
from outspace._core.templates cimport MAX_OFFSET, Atom, Part
from outspace._core.weights cimport prefetch_row, prefetch_weights
from outspace._core.words cimport Characters

cdef enum:
    NOT_SUMMED = -1
    MAX_TYPES = 1 << 17
    MAX_SUMS = 6 << 20  # floats
    SITES_AT_ONCE = 32  # whose joint features are fetched from memory together


cdef inline uint64_t hash_text(Text text, int column) noexcept nogil:
    """Quick, for the table of types only: it depends on how Python stores the string."""
    cdef const unsigned char* data = <const unsigned char*>text.data
    cdef size_t at, size = text.length * text.kind
    cdef uint64_t chunk = 0, state = mix(0x2545F491, (size << 16) + (column << 3) + text.kind)
    cdef uint32_t head, tail
    if size >= 8:
        for at in range(0, size - 8, 8):
            memcpy(&chunk, data + at, 8)
            state = mix(mix(state, chunk), 0)
        memcpy(&chunk, data + size - 8, 8)
    elif size >= 4:
        memcpy(&head, data, 4)
        memcpy(&tail, data + size - 4, 4)
        chunk = <uint64_t>head << 32 | tail
    elif size:
        chunk = data[0] << 16 | data[size // 2] << 8 | data[size - 1]
    return mix(mix(state, chunk), 0)


cdef inline uint32_t hash_view(Characters view) noexcept nogil:
    cdef uint64_t state = 0x27220A95
    cdef size_t at
    for at in range(view.length):
        state = mix(state, view.data[at] + 1)
    return to_key(state)


@cython.final
cdef class TextInput(Input):
    def __init__(self, Layout layout, Mask mask, Templates templates not None,
                 KeyIndex features not None, Weights summed_weights=None):
        """`summed_weights`, which must not change, get the fast path of `score_all`."""
        Input.__init__(self, layout, mask)
        self.templates, self.feature_index = templates, features
        self.summed_weights = summed_weights
        self.tokens, self.word = Tokens(templates.columns.size()), Word()
        self.n_edge_groups, self.n_edge_features = 1, templates.edges.size()
        self.edge_keys.resize(templates.edges.size())
        self.keys.resize(SITES_AT_ONCE * templates.sites.size())
        self.ids.resize(self.keys.size())
        self.type_index = KeyIndex()
        self.forget_types()

    def load(self, sentences):
        self.n_inputs = self.n_sites = 0
        self.tokens.clear()
        for sentence in sentences:
            self.tokens.add(sentence)
        self.refresh()

    def all_keys(self):
        """The batch's lengths [N], site keys [S, templates] and edge keys [S, templates]."""
        cdef size_t i, at = 0, n_sites = self.tokens.starts.back()
        cdef int index, site
        lengths = np.empty(self.n_inputs, np.int32)
        keys = np.empty((n_sites, self.templates.sites.size()), np.uint32)
        edges = np.empty((n_sites, self.templates.edges.size()), np.uint32)
        cdef int32_t[::1] out_lengths = lengths
        cdef uint32_t[:, ::1] out_keys = keys, out_edges = edges
        with nogil:
            for index in range(self.n_inputs):
                self.select(index)
                out_lengths[index] = self.n_sites
                for site in range(self.n_sites):
                    for i in range(self.templates.sites.size()):
                        out_keys[at, i] = self.key(&self.templates.sites[i], site)
                    self.edges(site)
                    for i in range(self.edge_keys.size()):
                        out_edges[at, i] = self.edge_keys[i]
                    at += 1
                account(self, 256 * self.n_sites)
        return lengths, keys, edges

    cdef void refresh(self) noexcept:
        self.n_inputs, self.n_sites = self.tokens.starts.size() - 1, 0

    cdef int forget_types(self) except -1 nogil:
        """Keep only two types for each column: what lies before a sentence, and after it."""
        cdef uint32_t boundary
        self.type_index.reset(0)
        self.types.clear()
        self.atoms.clear()
        self.sums.clear()
        for boundary in range(2 * self.templates.columns.size()):
            self.type_index.add(boundary)
            self.types.push_back(WordType(0, NOT_SUMMED))
            self.atoms.resize(self.atoms.size() + self.templates.most_atoms, boundary % 2)
        return 0

    cdef int select(self, int index) except -1 nogil:
        cdef size_t first = self.tokens.starts[index], n_columns = self.tokens.n_columns
        cdef size_t cell, n_cells = (self.tokens.starts[index + 1] - first) * n_columns
        cdef size_t column, margin = MAX_OFFSET * n_columns
        cdef const Text* texts = self.tokens.texts.data() + first * n_columns
        self.enter(index, first, 1, self.tokens.starts[index + 1] - first)
        if self.types.size() > MAX_TYPES:
            self.forget_types()
        self.window.resize(n_cells + 2 * margin)
        self.hashes.resize(n_cells)
        for column in range(n_columns):
            cell = column
            while cell < n_cells:
                self.hashes[cell] = hash_text(texts[cell], column)
                prefetch_slot(self.type_index, self.hashes[cell] >> 32)
                cell += n_columns
        for column in range(n_columns):
            cell = column
            while cell < margin:
                self.window[cell] = 2 * column
                self.window[margin + n_cells + cell] = 2 * column + 1
                cell += n_columns
            cell = column
            while cell < n_cells:
                self.window[margin + cell] = self.type_of(self.hashes[cell], texts[cell], column)
                cell += n_columns
        return 0

    cdef int type_of(self, uint64_t text_hash, Text text, int column) except -1 nogil:
        cdef uint32_t key = text_hash >> 32
        cdef int type = find(self.type_index, key)
        while type != ABSENT:
            if self.types[type].check == <uint32_t>text_hash:
                return type
            key += 1
            type = find(self.type_index, key)
        cdef size_t at = self.types.size() * self.templates.most_atoms
        cdef Atom atom
        self.word.read(text)
        account(self, 16 * text.length)
        self.atoms.resize(at + self.templates.most_atoms)
        for atom in self.templates.columns[column].atoms:
            self.atoms[at] = hash_view(self.word.view(atom.transform, atom.size))
            at += 1
        self.types.push_back(WordType(<uint32_t>text_hash, NOT_SUMMED))
        return self.type_index.add(key)

    cdef inline uint32_t key(self, const Template* pattern, int site) noexcept nogil:
        cdef const int32_t* types = &self.window[<size_t>(MAX_OFFSET + site)
                                                 * self.tokens.n_columns]
        cdef uint64_t state = pattern.seed
        cdef size_t width = self.templates.most_atoms
        cdef Part part
        cdef int i
        for i in range(pattern.n_parts):
            part = pattern.parts[i]
            state = mix(state, self.atoms[types[part.cell] * width + part.atom])
        return to_key(state)

    cdef void look_up(self, Weights weights, int n_keys) noexcept nogil:
        """Turn `keys` into `ids`, in passes that let the fetches from memory overlap."""
        cdef int i
        for i in range(n_keys):
            prefetch_slot(self.feature_index, self.keys[i])
        for i in range(n_keys):
            self.ids[i] = find(self.feature_index, self.keys[i])
            if weights is not None:
                prefetch_row(weights, self.ids[i])
        if weights is not None:
            for i in range(n_keys):
                prefetch_weights(weights, self.ids[i])

    cdef Features features(self, int site) noexcept nogil:
        cdef int i, n = self.templates.sites.size()
        for i in range(n):
            self.keys[i] = self.key(&self.templates.sites[i], site)
        self.look_up(None, n)
        return Features(self.ids.data(), NULL, n)

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        cdef size_t i
        for i in range(self.edge_keys.size()):
            self.edge_keys[i] = max(self.key(&self.templates.edges[i], site), NO_EDGE + 1U)
        return self.edge_keys.data()

    cdef int score_all(self, Weights weights, float* out) except -1 nogil:
        cdef int column
        if weights is not self.summed_weights:
            return Input.score_all(self, weights, out)
        memset(out, 0, <size_t>self.n_sites * weights.stride * sizeof(float))
        for column in range(self.tokens.n_columns):
            if not self.templates.columns[column].local.empty():
                self.add_local(column, out)
        return self.add_joint(out)

    cdef int add_local(self, int column, float* out) except -1 nogil:
        """Add each token's block to the rows of the sites that see it: one contiguous sum."""
        cdef const Column* read = &self.templates.columns[column]
        cdef size_t stride = self.summed_weights.stride, n_columns = self.tokens.n_columns
        cdef int position, first, end
        cdef const float* block
        for position in range(read.first_offset, self.n_sites + read.last_offset):
            block = self.block_of(self.window[(MAX_OFFSET + position) * n_columns + column], read)
            first = max(0, position - read.last_offset)
            end = min(self.n_sites, position - read.first_offset + 1)
            simd.add_row(out + first * stride,
                         block + (first - position + read.last_offset) * stride, 1,
                         (end - first) * stride)
        return 0

    cdef const float* block_of(self, int type, const Column* column) except NULL nogil:
        if self.types[type].sums != NOT_SUMMED:
            return &self.sums[self.types[type].sums]
        cdef size_t i, stride = self.summed_weights.stride
        cdef size_t size = (column.last_offset - column.first_offset + 1) * stride
        cdef const uint32_t* atoms = self.atoms.data() + <size_t>type * self.templates.most_atoms
        cdef const Template* pattern
        cdef uint64_t state
        cdef int part
        if self.sums.size() + size > MAX_SUMS:
            self.sums.clear()
            for i in range(self.types.size()):
                self.types[i].sums = NOT_SUMMED
        self.sums.reserve(MAX_SUMS)
        for i in range(column.local.size()):
            pattern = &column.local[i]
            state = pattern.seed
            for part in range(pattern.n_parts):
                state = mix(state, atoms[pattern.parts[part].atom])
            self.keys[i] = to_key(state)
        self.look_up(self.summed_weights, column.local.size())
        self.sums.resize(self.sums.size() + size)
        self.types[type].sums = self.sums.size() - size
        cdef float* block = &self.sums[self.types[type].sums]
        for i in range(column.local.size()):
            self.summed_weights.add_to(
                block + (column.last_offset - column.local[i].offset) * stride, &self.ids[i],
                NULL, 1)
        account(self, 4 * size)
        return block

    cdef int add_joint(self, float* out) except -1 nogil:
        cdef int first = 0, site, i, n_sites, n = self.templates.joint.size()
        cdef size_t stride = self.summed_weights.stride
        while first < self.n_sites:
            n_sites = min(<int>SITES_AT_ONCE, self.n_sites - first)
            for i in range(n):
                for site in range(n_sites):
                    self.keys[site * n + i] = self.key(&self.templates.joint[i], first + site)
            self.look_up(self.summed_weights, n_sites * n)
            for site in range(n_sites):
                self.summed_weights.add_to(out + (first + site) * stride,
                                           self.ids.data() + site * n, NULL, n)
            first += n_sites
            account(self, n_sites * stride)
        return 0
