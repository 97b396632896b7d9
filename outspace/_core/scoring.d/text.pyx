# Sentences as input to the engine.
cimport cython
from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    NOT_SUMMED = -1
    MAX_TYPES = 1 << 16
    MAX_BLOCK_BYTES = 48 << 20  # for what a network remembers of them
    MAX_SUMS = 8 << 20  # steps
    SITES_AT_ONCE = 32  # whose features are fetched from memory together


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


@cython.final
cdef class TextInput(Input):
    def __init__(self, Layout layout, Mask mask, Templates templates not None, lexicons=(),
                 HeadReader head=None, Packed summed=None, TrunkReader reader=None,
                 SharedTrunk trunk=None):
        """`summed` are the weights whose sums for each word are worth remembering.

        A network's `head` gives the site scores. A `reader` or `trunk` alone is only told of the
        words.
        """
        Input.__init__(self, layout, mask)
        self.templates, self.most_types = templates, MAX_TYPES
        # Only if a site's score is sure to fit in 16 bits.
        if summed is not None and summed.largest * templates.sites.size() <= 0x7FFF:
            self.summed = summed
        if head is not None:
            if head.head.n_labels != mask.n_labels:
                raise ValueError("the network is for other labels")
            self.head, reader, trunk = head, head.words, head.shared
        self.trunk = trunk
        if reader is not None:
            self.reader = reader
            self.most_types = min(<size_t>2 * MAX_TYPES, MAX_BLOCK_BYTES // self.reader.block_size)
            self.reader.blocks.reserve(MAX_BLOCK_BYTES + (1 << 20))
        self.tokens, self.word = Tokens(templates.columns.size(), lexicons), Word()
        self.n_edge_groups, self.n_edge_features = 1, templates.edges.size()
        self.edge_keys.resize(templates.edges.size())
        self.site_keys.resize(templates.sites.size())
        self.lookups.resize(SITES_AT_ONCE * templates.sites.size())
        self.local_lookups.resize((SITES_AT_ONCE + 2 * MAX_OFFSET) * templates.sites.size())
        self.type_index = KeyIndex()
        self.forget_types()

    def load(self, sentences, first=0):
        """`first` is for a Loader's errors; these name the token, which is enough to find."""
        self.begin_batch(0)
        self.tokens.clear()
        for sentence in sentences:
            self.tokens.add(sentence)
        self.begin_loaded()

    def load_lines(self, str text not None):
        """Make whole lines of tokens between blanks the batch, with no object for a token."""
        self.begin_batch(0)
        self.tokens.split(text)
        self.begin_loaded()

    def all_scores(self):
        """The network's steps [S, 2, stride], plain and refined; and its sure labels [S]."""
        cdef size_t at = 0, n_sites = self.tokens.starts.back()
        cdef int index, site, refined, label
        cdef vector[float] row = vector[float](self.mask.stride)
        scores = np.zeros((n_sites, 2, self.mask.stride), np.int16)
        sure = np.empty(n_sites, np.int32)
        cdef int16_t[:, :, ::1] out_scores = scores
        cdef label_t[::1] out_sure = sure
        if self.head is None:
            return None
        with nogil:
            for index in range(self.n_inputs):
                self.select(index)
                for site in range(self.n_sites):
                    for refined in range(2):
                        self.head.score(site, refined, row.data())
                        for label in range(self.mask.n_labels):
                            out_scores[at, refined, label] = <int>(row[label] / SCORE_STEP)
                    out_sure[at] = self.sure[site]
                    at += 1
                    account(self, 1024)
        return scores, sure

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

    cdef int begin_loaded(self) except -1:
        if self.trunk is not None:
            self.unit_owners = self.trunk.read(self.tokens)
            self.units.clear()
            for units in self.unit_owners:
                self.units.push_back(<void*>units)
        self.begin_batch(self.tokens.starts.size() - 1)
        return 0

    cdef Extent extent(self, int index) noexcept nogil:
        return Extent(self.tokens.starts[index], 1,
                      self.tokens.starts[index + 1] - self.tokens.starts[index])

    cdef int forget_types(self) except -1 nogil:
        """Keep only two types for each column: what lies before a sentence, and after it."""
        cdef uint32_t boundary
        self.type_index.reset(0)
        self.types.clear()
        self.atoms.clear()
        self.sums.clear()
        if self.reader is not None:
            self.reader.forget_types()
        for boundary in range(2 * self.templates.columns.size()):
            self.type_index.add(boundary)
            self.types.push_back(WordType(0, NOT_SUMMED, boundary % 2, NO_LABEL))
            self.atoms.resize(self.atoms.size() + self.templates.most_atoms, boundary % 2)
        return 0

    cdef int select(self, int index) except -1 nogil:
        Input.select(self, index)
        if not (self.reader is None and self.templates.sites.empty()
                and self.templates.edges.empty()):
            self.find_types(index)
        if self.head is None:
            return 0
        if self.trunk is not None:
            self.head.enter_units(<Units>self.units[index])
        self.sure = self.head.sure.data()
        return 0

    cdef int find_types(self, int index) except -1 nogil:
        cdef size_t first = self.tokens.starts[index], n_columns = self.tokens.n_columns
        cdef size_t cell, n_cells = (self.tokens.starts[index + 1] - first) * n_columns
        cdef size_t column, margin = MAX_OFFSET * n_columns
        cdef const Text* texts = self.tokens.texts.data() + first * n_columns
        cdef int type
        if self.types.size() > self.most_types:
            self.forget_types()
        self.window.resize(n_cells + 2 * margin)
        self.hashes.resize(n_cells)
        for column in range(n_columns):
            cell = column
            while cell < n_cells:
                self.hashes[cell] = hash_text(texts[cell], column)
                prefetch_slot(self.type_index, self.hashes[cell] >> 32)
                cell += n_columns
        # A pass for each step, so that the sentence's reads from memory all wait together.
        for cell in range(n_cells):
            type = self.window[margin + cell] = find(self.type_index, self.hashes[cell] >> 32)
            prefetch(self.types.data() + max(type, 0))
        for column in range(n_columns):
            cell = column
            while cell < margin:
                self.window[cell] = 2 * column
                self.window[margin + n_cells + cell] = 2 * column + 1
                cell += n_columns
            cell = column
            while cell < n_cells:
                type = self.window[margin + cell]
                if type == ABSENT or self.types[type].check != <uint32_t>self.hashes[cell]:
                    type = self.type_of(self.hashes[cell], texts[cell], column)
                    self.window[margin + cell] = type
                cell += n_columns
        return 0 if self.reader is None else self.tell_reader()

    cdef int tell_reader(self) except -1 nogil:
        cdef Py_ssize_t site, step = self.tokens.n_columns
        cdef const int32_t* words = &self.window[MAX_OFFSET * step]
        self.reader.types.resize(self.n_sites + 2 * REACH)
        for site in range(-<int>REACH, self.n_sites + REACH):
            self.reader.types[REACH + site] = self.types[words[site * step]].read
        self.reader.enter()
        if self.head is None:
            return 0
        self.head.clear(self.n_sites)
        for site in range(self.n_sites):
            self.head.sure[site] = self.types[words[site * step]].sure
            if self.head.sure[site] == NO_LABEL:
                self.reader.prefetch_site(site)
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
        cdef int read = 0
        cdef label_t sure = NO_LABEL
        account(self, 1024 + 16 * text.length)
        if self.reader is not None and column == 0:
            read = self.reader.add_type(text)
            if self.head is not None:
                sure = self.head.sure_label(self.reader.waiting.back())
        if not self.templates.columns[column].atoms.empty():
            self.word.read(text)
            if self.templates.columns[column].folds_digits:
                self.word.fold_digits()
        self.atoms.resize(at + self.templates.most_atoms)
        for atom in self.templates.columns[column].atoms:
            self.atoms[at] = hash_view(self.word.view(atom.transform, atom.size), 0)
            at += 1
        self.types.push_back(WordType(<uint32_t>text_hash, NOT_SUMMED, read, sure))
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

    cdef Features features(self, int site) noexcept nogil:
        cdef int i, n = self.templates.sites.size()
        for i in range(n):
            self.site_keys[i] = self.key(&self.templates.sites[i], site)
        return Features(self.site_keys.data(), NULL, n)

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        cdef size_t i
        for i in range(self.edge_keys.size()):
            self.edge_keys[i] = max(self.key(&self.templates.edges[i], site), NO_EDGE + 1U)
        return self.edge_keys.data()

    cdef void network_scores(self, int site, bint refined, float* out) noexcept nogil:
        if self.head is None:
            Input.network_scores(self, site, refined, out)
        else:
            self.head.score(site, refined, out)

    cdef int score_all(self, WeightTable weights, float* out) except -1 nogil:
        if weights is not self.summed:
            return Input.score_all(self, weights, out)
        cdef int column, site, n, end, first = 0, size = self.n_sites * weights.stride
        cdef size_t i
        self.steps.resize(max(self.steps.size(), <size_t>size))
        memset(self.steps.data(), 0, size * sizeof(int16_t))
        while first < self.n_sites:
            n, end = 0, min(first + SITES_AT_ONCE, self.n_sites)
            for i in range(self.templates.joint.size()):
                for site in range(first, end):
                    self.lookups[n] = Lookup(self.key(&self.templates.joint[i], site),
                                             site * weights.stride)
                    prefetch_key(self.summed, self.lookups[n].key)
                    n += 1
            for column in range(self.tokens.n_columns):
                if not self.templates.columns[column].local.empty():
                    self.add_local(column, first, end)
            self.summed.add_steps(self.steps.data(), self.lookups.data(), n)
            account(self, (end - first) * weights.stride)
            first = end
        kernels.add_scores(out, self.steps.data(), self.summed.step, size)
        return 0

    cdef int add_local(self, int column, int first, int end) except -1 nogil:
        """Add the block of each of these tokens to the rows of the sites that see it.

        The first and last tokens bring the boundaries beside them along.
        """
        cdef const Column* read = &self.templates.columns[column]
        cdef int stride = self.summed.stride, n_columns = self.tokens.n_columns
        cdef int position, lowest, highest
        cdef const int32_t* types = &self.window[MAX_OFFSET * n_columns + column]
        cdef const int16_t* block
        first += read.first_offset * (first == 0)
        end += read.last_offset * (end == self.n_sites)
        self.sum_blocks(read, types + first * n_columns, end - first)
        for position in range(first, end):
            block = &self.sums[self.types[types[position * n_columns]].sums]
            lowest = max(0, position - read.last_offset)
            highest = min(self.n_sites - 1, position - read.first_offset)
            kernels.add_steps(self.steps.data() + lowest * stride,
                              block + (lowest - position + read.last_offset) * stride,
                              (highest - lowest + 1) * stride)
        return 0

    cdef int sum_blocks(self, const Column* column, const int32_t* types, int n) except -1 nogil:
        """Give a block to each of `n` tokens' types that has none, and fetch the others'."""
        cdef size_t i, stride = self.summed.stride
        cdef size_t size = (column.last_offset - column.first_offset + 1) * stride
        cdef int token, type, part, n_lookups = 0
        cdef const uint32_t* atoms
        cdef const Template* pattern
        cdef uint64_t state
        if self.sums.size() + n * size > MAX_SUMS:
            self.sums.clear()
            for i in range(self.types.size()):
                self.types[i].sums = NOT_SUMMED
        self.sums.reserve(MAX_SUMS)
        for token in range(n):
            type = types[token * self.tokens.n_columns]
            if self.types[type].sums != NOT_SUMMED:
                for i in range(0, size, 32):
                    prefetch(&self.sums[self.types[type].sums + i])
                continue
            self.types[type].sums = self.sums.size()
            self.sums.resize(self.sums.size() + size)
            atoms = self.atoms.data() + <size_t>type * self.templates.most_atoms
            for i in range(column.local.size()):
                pattern = &column.local[i]
                state = pattern.seed
                for part in range(pattern.n_parts):
                    state = mix(state, atoms[pattern.parts[part].atom])
                self.local_lookups[n_lookups] = Lookup(
                    to_key(state),
                    self.types[type].sums + (column.last_offset - pattern.offset) * stride)
                prefetch_key(self.summed, to_key(state))
                n_lookups += 1
        self.summed.add_steps(self.sums.data(), self.local_lookups.data(), n_lookups)
        return 0
