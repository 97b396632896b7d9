# The taught network, in integers.
cimport cython
from libc.string cimport memcpy, memset

import numpy as np

# A network counts in 32nds of a nat, and a nat is 16 in the units of linear weights.
cdef float SCORE_STEP = 0.5
STEPS_PER_NAT, UNITS_PER_NAT = 32, 16
# The features of the two types that lie outside a sentence.
BOUNDARY_KEYS = (0, 1)
cdef uint32_t NO_KEY = 2  # as good as any that a network is unlikely to hold

cdef enum:
    NOTHING_KNOWN, HIDDEN_KNOWN, SCORES_KNOWN


def word_keys(words):
    """[words, 10] the keys of each word's nine views, and then of the word as written."""
    cdef Word word = Word()
    cdef Py_ssize_t at
    keys = np.empty((len(words), N_WORD_KEYS), np.uint32)
    cdef uint32_t[:, ::1] out = keys
    for at, text in enumerate(words):
        list_keys(word, text_of(<str?>text), &out[at, 0])
    return keys


cdef int list_keys(Word word, Text text, uint32_t* keys) except -1 nogil:
    cdef int size
    word.read_folded(text)
    keys[0] = hash_view(word.view(NORM, 0), 1)
    keys[1] = hash_view(word.view(SHAPE, 2), 2)
    for size in range(1, 5):
        keys[1 + size] = hash_view(word.view(SUFFIX, size), 2 + size)
    for size in range(1, 4):
        keys[5 + size] = hash_view(word.view(PREFIX, size), 6 + size)
    keys[N_VIEWS] = hash_view(word.view(WORD, 0), 10)
    return 0


@cython.final
cdef class Dense:
    def __cinit__(self, const int8_t[:, ::1] weights not None, const int32_t[::1] biases not None,
                  const int32_t[::1] factors not None):
        """`weights` is [outputs, inputs]. Outputs that only pad a row come out as 0."""
        cdef size_t out, at, n_out = weights.shape[0]
        self.n_in, self.n_out = weights.shape[1], padded(n_out)
        if not (0 < self.n_in <= 1 << 14 and self.n_in % 32 == 0
                and 0 < n_out == <size_t>biases.shape[0] == <size_t>factors.shape[0] <= 1 << 14):
            raise ValueError("a layer has an impossible shape")
        self.weights.resize((n_out + PANEL - 1) // PANEL * PANEL * self.n_in)
        self.biases.resize(self.n_out)
        self.factors.resize(self.n_out)
        for out in range(n_out):
            self.biases[out], self.factors[out] = biases[out], factors[out]
            for at in range(<size_t>self.n_in):
                if not -64 <= weights[out, at] <= 63:  # A processor's pairwise sums could overflow.
                    raise ValueError("a layer's weight has more than seven bits")
                self.weights[out // PANEL * PANEL * self.n_in + at // 4 * 4 * PANEL
                             + out % PANEL * 4 + at % 4] = weights[out, at]

    cdef inline void apply(self, int16_t* out, const uint8_t* levels) noexcept nogil:
        kernels.multiply(out, levels, self.weights.data(), self.biases.data(), self.factors.data(),
                         self.n_in, self.n_out)


@cython.final
cdef class Network:
    def __cinit__(self, int n_labels, KeyIndex keys not None, const uint8_t[:, ::1] rows not None,
                  layers, judged, int doubt, KeyIndex sure_words not None, sure_labels):
        """`doubt` is in steps. Raises ValueError unless all the parts fit each other."""
        cdef label_t label
        cdef int offset
        if None in layers:
            raise ValueError("a layer is missing")
        (self.inner, self.outer, self.spread, self.own, self.output, self.judge,
         self.verdict) = layers
        self.n_labels, self.stride = n_labels, padded(n_labels)
        self.n_word, self.n_hidden = rows.shape[1], self.output.n_in
        self.keys, self.judged, self.doubt = keys, judged, doubt * SCORE_STEP
        self.sure_words, self.sure_labels = sure_words, sure_labels
        if not (
            0 < len(keys) == rows.shape[0] and len(sure_words) == len(sure_labels)
            and self.n_word == self.inner.n_in == self.outer.n_out == self.spread.n_in
            == self.own.n_in
            and self.inner.n_out == self.outer.n_in and self.judge.n_out == self.verdict.n_in
            and self.spread.n_out == (WINDOW) * self.n_hidden
            and self.judge.n_in == len(judged) * self.n_hidden
            and self.stride == self.own.n_out == self.output.n_out == self.verdict.n_out
        ):
            raise ValueError("the layers of the network do not fit each other")
        for offset in self.judged:
            if not -MAX_OFFSET <= offset <= MAX_OFFSET:
                raise ValueError("the judge reads too far")
        for label in self.sure_labels:
            if not 0 <= label < n_labels:
                raise ValueError("a sure word has a label that does not exist")
        self.rows.resize(rows.shape[0] * self.n_word)
        memcpy(self.rows.data(), &rows[0, 0], self.rows.size())


@cython.final
cdef class Reader:
    def __cinit__(self, Network network not None):
        cdef int widest = max(max(network.spread.n_out, network.stride),
                              max(max(network.inner.n_out, network.judge.n_out), network.n_word))
        self.network, self.word = network, Word()
        self.block_size = (network.spread.n_out + network.stride * sizeof(int16_t) + 63) // 64 * 64
        self.sums.resize(widest)
        self.levels.resize(widest)
        self.embedding.resize(network.n_word)
        self.gathered.resize(network.judge.n_in)

    cdef int forget_types(self) except -1 nogil:
        cdef uint32_t boundary
        self.sure_of_type.clear()
        self.waiting.clear()
        for boundary in range(2):
            self.waiting.push_back(boundary)
            self.waiting.resize(self.waiting.size() + N_VIEWS, NO_KEY)
        return 0

    cdef int add_type(self, Text text) except -1 nogil:
        cdef size_t at, first = self.waiting.size()
        self.waiting.resize(first + N_WORD_KEYS)
        list_keys(self.word, text, &self.waiting[first])
        for at in range(first, first + N_VIEWS):
            prefetch_slot(self.network.keys, self.waiting[at])
        prefetch_slot(self.network.sure_words, self.waiting[first + N_VIEWS])
        return self.sure_of_type.size() + first // N_WORD_KEYS

    cdef int embed_waiting(self) except -1 nogil:
        """A sentence's new types together, so that their rows are fetched at the same time."""
        cdef size_t type, first = self.sure_of_type.size()
        cdef size_t end = first + self.waiting.size() // N_WORD_KEYS
        cdef uint32_t* keys
        cdef int view, id
        self.blocks.resize(max(self.blocks.size(), end * self.block_size))
        for type in range(first, end):
            keys = &self.waiting[(type - first) * N_WORD_KEYS]
            for view in range(N_VIEWS):
                keys[view] = id = find(self.network.keys, keys[view])
                prefetch(self.network.rows.data() + <size_t>max(id, 0) * self.network.n_word)
            id = find(self.network.sure_words, keys[N_VIEWS])
            self.sure_of_type.push_back(NO_LABEL if id == ABSENT else self.network.sure_labels[id])
        for type in range(first, end):
            self.embed(&self.waiting[(type - first) * N_WORD_KEYS],
                       &self.blocks[type * self.block_size])
        self.waiting.clear()
        return 0

    cdef void embed(self, const uint32_t* ids, uint8_t* block) noexcept nogil:
        cdef const uint8_t* rows[N_VIEWS]
        cdef int16_t* sums = self.sums.data()
        cdef uint8_t* levels = self.levels.data()
        cdef int view, n_rows = 0, n_word = self.network.n_word
        for view in range(N_VIEWS):
            if <int32_t>ids[view] != ABSENT:
                rows[n_rows] = &self.network.rows[<size_t>ids[view] * n_word]
                n_rows += 1
        kernels.sum_levels(self.embedding.data(), rows, n_rows, n_word)
        kernels.to_levels(levels, self.embedding.data(), ZERO_LEVEL, n_word)
        self.network.inner.apply(sums, levels)
        kernels.to_levels(levels, sums, 0, self.network.inner.n_out)
        self.network.outer.apply(sums, levels)
        kernels.add_steps(sums, self.embedding.data(), n_word)
        kernels.to_levels(levels, sums, ZERO_LEVEL, n_word)
        self.network.spread.apply(sums, levels)
        kernels.to_levels(block, sums, ZERO_LEVEL, self.network.spread.n_out)
        self.network.own.apply(<int16_t*>(block + self.network.spread.n_out), levels)

    cdef int enter(self) except -1 nogil:
        cdef size_t site, n_sites = self.types.size() - 2 * REACH
        cdef size_t at, offset, n_hidden = self.network.n_hidden
        cdef const uint8_t* block
        self.embed_waiting()
        self.sure.resize(n_sites)
        self.stage.assign(n_sites, <uint8_t>NOTHING_KNOWN)
        self.hidden.resize(max(self.hidden.size(), n_sites * n_hidden))
        self.quick.resize(max(self.quick.size(), n_sites * self.network.stride))
        for site in range(n_sites):
            self.sure[site] = self.sure_of_type[self.types[REACH + site]]
            if self.sure[site] != NO_LABEL:
                continue
            for offset in range(<size_t>WINDOW):
                block = &self.blocks[self.types[site + offset] * self.block_size]
                for at in range(0, n_hidden, 64):
                    prefetch(block + offset * n_hidden + at)
            block = &self.blocks[self.types[REACH + site] * self.block_size]
            for at in range(self.network.spread.n_out, self.block_size, 64):
                prefetch(block + at)
        return 0

    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil:
        cdef const uint8_t* rows[WINDOW]
        cdef size_t offset, n_hidden = self.network.n_hidden
        cdef uint8_t* hidden = &self.hidden[site * n_hidden]
        if self.stage[site] == NOTHING_KNOWN:
            self.stage[site] = HIDDEN_KNOWN
            for offset in range(<size_t>WINDOW):
                rows[offset] = &self.blocks[self.types[site + offset] * self.block_size
                                            + offset * n_hidden]
            kernels.sum_levels(self.sums.data(), rows, WINDOW, n_hidden)
            kernels.to_levels(hidden, self.sums.data(), 0, n_hidden)
        return hidden

    cdef void score(self, int site, bint judged, float* out) noexcept nogil:
        cdef int label, offset, stride = self.network.stride, n_hidden = self.network.n_hidden
        cdef int16_t* quick = &self.quick[<size_t>site * stride]
        cdef const uint8_t* block = &self.blocks[self.types[REACH + site] * self.block_size]
        cdef uint8_t* gathered = self.gathered.data()
        cdef float lead
        if self.stage[site] != SCORES_KNOWN:
            self.network.output.apply(quick, self.hidden_at(site))
            kernels.add_steps(quick, <const int16_t*>(block + self.network.spread.n_out), stride)
            self.stage[site] = SCORES_KNOWN
        kernels.to_scores(out, quick, SCORE_STEP, stride)
        if not judged:
            return
        for label in range(self.network.n_labels, stride):
            out[label] = -0x8000 * SCORE_STEP
        kernels.best_label(out, stride, &lead)
        if lead >= self.network.doubt:
            return
        for offset in self.network.judged:
            if 0 <= site + offset < <int>self.stage.size():
                memcpy(gathered, self.hidden_at(site + offset), n_hidden)
            else:
                memset(gathered, 0, n_hidden)
            gathered += n_hidden
        self.network.judge.apply(self.sums.data(), self.gathered.data())
        kernels.to_levels(self.levels.data(), self.sums.data(), 0, self.network.judge.n_out)
        self.network.verdict.apply(self.sums.data(), self.levels.data())
        kernels.add_scores(out, self.sums.data(), SCORE_STEP, stride)
