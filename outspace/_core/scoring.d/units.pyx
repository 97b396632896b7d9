# One pass of a trunk over whole sentences, for all the heads on it.
cimport cython
from libc.string cimport memcpy

cdef enum:
    ROWS_AT_ONCE = 96  # More would push a panel of weights out of the nearest cache.
    MOST_RECENT = 1 << 15  # words


@cython.final
cdef class Units:
    pass


@cython.final
cdef class TrunkPass:
    def __cinit__(self, Trunk trunk not None):
        self.trunk = trunk
        self.words = TextInput(Layout([(0, 1)]), Mask(1), Templates(1, [], []),
                               reader=TrunkReader(trunk))
        self.stride = trunk.n_hidden if trunk.scans is None else trunk.scans.mix.n_in

    cdef int add(self, int index, Units units) except -1 nogil:
        """Do the layers before the scans, and let the rows wait for more to be multiplied with."""
        cdef size_t n_hidden = self.trunk.n_hidden, width = n_hidden + self.trunk.n_word
        cdef int site, first = 0, end, n_words
        self.words.select(index)
        n_words = self.words.n_sites
        units.rows.resize(n_words * width)
        units.written.resize(n_words)
        while first < n_words:
            end = min(first + piece_size(n_words), n_words)
            if self.n_waiting + end - first > ROWS_AT_ONCE:
                self.flush()
            self.stretches.push_back(
                Stretch(self.n_waiting, end - first, &units.rows[first * width]))
            self.waiting.resize(
                max(self.waiting.size(), (self.n_waiting + end - first) * self.stride))
            for site in range(first, end):
                self.words.reader.prefetch_site(min(site + 4, end - 1))
                self.words.reader.sum_window(site, &self.waiting[self.n_waiting * self.stride])
                memcpy(&units.rows[site * width + n_hidden], self.words.reader.own_at(site),
                       self.trunk.n_word)
                units.written[site] = self.words.reader.written_at(site)
                self.n_waiting += 1
            first = end
        return 0

    cdef int flush(self) except -1 nogil:
        cdef size_t word, n_hidden = self.trunk.n_hidden, width = n_hidden + self.trunk.n_word
        cdef Stretch each
        self.scan(self.trunk.scans)
        for each in self.stretches:
            for word in range(each.n_words):
                memcpy(each.out + word * width, &self.waiting[(each.first + word) * self.stride],
                       n_hidden)
        account(self.words, 256 * self.n_waiting)
        self.stretches.clear()
        self.n_waiting = 0
        return 0

    cdef int scan(self, Scan layer) except -1 nogil:
        """Apply this layer, and those after it, to the waiting rows."""
        if layer is None:
            return 0
        cdef size_t side, step, row, stride = self.stride, n_hidden = self.trunk.n_hidden
        cdef size_t width = layer.terms.n_out, n = width // 4
        cdef uint8_t* rows = self.waiting.data()
        cdef const int16_t* gates
        cdef Stretch each
        self.products.resize(max(self.products.size(), self.n_waiting * max(width, n_hidden)))
        layer.terms.apply_rows(self.products.data(), rows, stride, self.n_waiting)
        for each in self.stretches:
            self.states.assign(2 * n, 0)
            for step in range(each.n_words):
                for side in range(2):
                    row = each.first + (each.n_words - 1 - step if side else step)
                    gates = &self.products[row * width + side * n]
                    kernels.scan_step(rows + row * stride + n_hidden + side * n,
                                      &self.states[side * n], gates, gates + 2 * n, n)
        layer.mix.apply_rows(self.products.data(), rows, stride, self.n_waiting)
        for row in range(self.n_waiting):
            kernels.add_rectified(rows + row * stride, &self.products[row * n_hidden], n_hidden)
        return self.scan(layer.next)


@cython.final
cdef class SharedTrunk:
    """A sentence that comes again as the very same tuple, and soon, is not read again.

    So the models of a pipeline share a pass over a document, in whatever order they run, and a
    document need not hold the units meanwhile. An equal sentence of another document gains nothing.
    """

    def __cinit__(self, Trunk trunk not None):
        self.trunk, self.idle, self.recent, self.older = trunk, [], {}, {}

    cdef list read(self, Tokens tokens):
        cdef list found = [], missing = []
        cdef vector[size_t] indices
        cdef size_t index
        cdef Units units
        for index in range(tokens.starts.size() - 1):
            sentence = tokens.sentences[index] if tokens.sentences else None
            key = id(sentence)
            units = self.recent.get(key) or self.older.get(key)
            if units is None:
                units = Units.__new__(Units)
                units.sentence = sentence
                missing.append(units)
                indices.push_back(index)
            found.append(units)
        if missing:
            self.fill(missing, tokens, indices)
        for units in missing:
            self.n_read += units.written.size()
            self.remember(units)
        return found

    cdef int fill(self, list missing, Tokens tokens, vector[size_t]& indices) except -1:
        """A pass that an exception cut short is not used again."""
        cdef TrunkPass scratch = self.idle.pop() if self.idle else TrunkPass(self.trunk)
        cdef Tokens words = scratch.words.tokens
        cdef vector[void*] targets
        cdef size_t index, token
        words.clear()
        for index in indices:
            for token in range(tokens.starts[index], tokens.starts[index + 1]):
                words.texts.push_back(tokens.texts[token * tokens.n_columns])
            words.starts.push_back(words.texts.size())
        for units in missing:
            targets.push_back(<void*>units)
        scratch.words.begin_batch(targets.size())
        with nogil:
            for index in range(targets.size()):
                scratch.add(index, <Units>targets[index])
            scratch.flush()
        self.idle.append(scratch)
        return 0

    cdef int remember(self, Units units) except -1:
        if units.sentence is None or units.written.size() > MOST_RECENT:
            return 0
        if self.n_recent > MOST_RECENT:
            self.older, self.recent, self.n_recent = self.recent, {}, 0
        self.recent[id(units.sentence)] = units
        self.n_recent += units.written.size() + 1
        return 0
