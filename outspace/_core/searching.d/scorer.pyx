# What search minimises: the learned cost, true losses, Python functions, and their sums.
cimport cython
from libc.math cimport NAN, isnan


cdef class Scorer:
    def score(self, labels):
        """The total for an output of the current input."""
        self.source.check_output(labels)
        cdef vector[label_t] output = [NO_LABEL, *labels]
        self.reset()
        return self.total(output.data() + 1)

    cdef int reset(self) except -1 nogil:
        return 0

    cdef double total(self, const label_t* labels) except? -1 nogil:
        raise NotImplementedError

    cdef int begin(self, State state) except -1 nogil:
        return 0

    cdef double delta(self, State state) except? -1 nogil:
        raise NotImplementedError

    cdef int moved(self, State state) except -1 nogil:
        return 0

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil:
        return 0


@cython.final
cdef class Cost(Scorer):
    """Minus the linear score. A site's features are summed only if a move changes it."""

    def __cinit__(self, Potentials potentials not None):
        self.potentials, self.source, self.local = potentials, potentials.source, True

    cdef int reset(self) except -1 nogil:
        return self.potentials.reset(False)

    cdef double total(self, const label_t* labels) except? -1 nogil:
        return -self.potentials.total(labels)

    cdef double delta(self, State state) except? -1 nogil:
        return -self.potentials.gain(state)

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil:
        return self.potentials.prefer(better, worse, 1)


@cython.final
cdef class Hamming(Scorer):
    """The number of known labels that an output gets wrong."""

    def __cinit__(self, Input source not None):
        self.source, self.local = source, True

    cdef int reset(self) except -1 nogil:
        return self.source.check_known()

    cdef double total(self, const label_t* labels) except? -1 nogil:
        cdef int site, n_wrong = 0
        for site in range(self.source.n_sites):
            n_wrong += NO_LABEL != self.source.known[site] != labels[site]
        return n_wrong

    cdef double delta(self, State state) except? -1 nogil:
        cdef int site, delta = 0
        for site in state.changed:
            delta += state.current[site] == self.source.known[site]
            delta -= state.trial[site] == self.source.known[site]
        return delta


@cython.final
cdef class ChunkF1(Scorer):
    """1 - F1 of a well-formed output, times twice the gold chunks (or 2 if there are none).

    At that scale one missed or spurious chunk costs about 1, as one wrong label does in Hamming.
    """

    def __cinit__(self, ExampleInput example not None, opens, continues):
        if not len(opens) == len(continues) == example.mask.n_labels:
            raise ValueError("the chunk roles do not fit the labels")
        self.example = self.source = example
        self.opens, self.continues = opens, continues

    cdef int reset(self) except -1 nogil:
        cdef int site, start = NO_SITE
        cdef label_t label
        self.chunk_at.resize(self.source.n_sites)
        self.n_gold = 0
        for site in range(self.source.n_sites):
            label = self.example.gold[site]
            if label != NO_LABEL and self.opens[label]:
                start = site
                self.n_gold += 1
            elif label == NO_LABEL or not self.continues[label]:
                start = NO_SITE
            self.chunk_at[site] = start
        return 0

    cdef bint has_chunk(self, const label_t* labels, int start) noexcept nogil:
        cdef int site = start
        while site < self.source.n_sites and self.chunk_at[site] == start:
            if labels[site] != self.example.gold[site]:
                return False
            site += 1
        return site == self.source.n_sites or not self.continues[labels[site]]

    cdef ChunkCounts count(self, const label_t* labels) noexcept nogil:
        cdef ChunkCounts counts = ChunkCounts(0, 0)
        cdef int site
        for site in range(self.source.n_sites):
            counts.predicted += self.opens[labels[site]]
            counts.correct += self.chunk_at[site] == site and self.has_chunk(labels, site)
        return counts

    cdef ChunkCounts count_trial(self, State state) noexcept nogil:
        cdef ChunkCounts counts = self.counts
        cdef int site, near, start, last_start = NO_SITE
        for site in state.changed:
            counts.predicted += self.opens[state.trial[site]] - self.opens[state.current[site]]
            # A label also decides whether the chunk before it has ended.
            for near in range(max(0, site - 1), site + 1):
                start = self.chunk_at[near]
                if start > last_start:
                    last_start = start
                    counts.correct += self.has_chunk(state.trial, start)
                    counts.correct -= self.has_chunk(state.current, start)
        return counts

    cdef double loss(self, ChunkCounts counts) noexcept nogil:
        cdef double n_chunks = counts.predicted + self.n_gold
        if n_chunks == 0:
            return 0
        return 2 * max(1, self.n_gold) * (n_chunks - 2 * counts.correct) / n_chunks

    cdef double total(self, const label_t* labels) except? -1 nogil:
        return self.loss(self.count(labels))

    cdef int begin(self, State state) except -1 nogil:
        self.counts = self.count(state.current)
        return 0

    cdef double delta(self, State state) except? -1 nogil:
        return self.loss(self.count_trial(state)) - self.loss(self.counts)

    cdef int moved(self, State state) except -1 nogil:
        self.counts = self.count_trial(state)
        return 0


@cython.final
cdef class Callback(Scorer):
    """Asks `rate(labels)`, and learns through `update(better, worse)`; all lists of numbers."""

    def __cinit__(self, Input source not None, rate, update=None):
        self.source, self.rate, self.update = source, rate, update

    cdef list as_list(self, const label_t* labels):
        return [labels[site] for site in range(self.source.n_sites)]

    cdef double total(self, const label_t* labels) except? -1 nogil:
        with gil:
            return self.rate(self.as_list(labels))

    cdef int begin(self, State state) except -1 nogil:
        self.current = NAN
        return 0

    cdef double delta(self, State state) except? -1 nogil:
        if isnan(self.current):
            self.current = self.total(state.current)
        return self.total(state.trial) - self.current

    cdef int moved(self, State state) except -1 nogil:
        return self.begin(state)

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil:
        with gil:
            if self.update is not None:
                self.update(self.as_list(better), self.as_list(worse))
        return 0


@cython.final
cdef class Sum(Scorer):
    """first + scale * second"""

    def __cinit__(self, Scorer first not None, Scorer second not None, double scale=1):
        if first.source is not second.source:
            raise ValueError("the scorers look at different inputs")
        self.first, self.second, self.scale = first, second, scale
        self.source, self.local = first.source, first.local and second.local

    cdef int reset(self) except -1 nogil:
        self.first.reset()
        return self.second.reset()

    cdef double total(self, const label_t* labels) except? -1 nogil:
        return self.first.total(labels) + self.scale * self.second.total(labels)

    cdef int begin(self, State state) except -1 nogil:
        self.first.begin(state)
        return self.second.begin(state)

    cdef double delta(self, State state) except? -1 nogil:
        return self.first.delta(state) + self.scale * self.second.delta(state)

    cdef int moved(self, State state) except -1 nogil:
        self.first.moved(state)
        return self.second.moved(state)

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil:
        self.first.learn(better, worse)
        return self.second.learn(better, worse)
