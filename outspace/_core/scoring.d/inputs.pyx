# The engine's view of what it labels.
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memset

import threading
from collections.abc import Iterable

import numpy as np

# Sites times labels in one input: a gigabyte of scores.
cdef int64_t MAX_SCORES = 1 << 28

cdef object this_thread = threading.local()


def stop_when(event):
    """Make this thread's work in the core raise KeyboardInterrupt once `event` is set.

    Signals reach the main thread only, so it passes Ctrl-C on to its workers this way.
    """
    this_thread.stop = event


cdef int check_signals(Input source) except -1 nogil:
    """Not often, since another thread may keep this one waiting for the GIL."""
    if seconds() < source.next_check:
        return 0
    source.next_check = seconds() + 0.1
    with gil:
        stop = getattr(this_thread, "stop", None)
        if stop is not None and stop.is_set():
            raise KeyboardInterrupt
        return PyErr_CheckSignals()


cdef Extent checked_extent(Input source, int index) except *:
    if not 0 <= index < source.n_inputs:
        raise IndexError(index)
    return source.extent(index)


cdef class Input:
    def __init__(self, Layout layout not None, Mask mask not None):
        self.layout = layout
        self.mask = mask
        self.rule_owners = []

    def shape(self, int index):
        """The rows and columns of an input of the batch."""
        cdef Extent extent = checked_extent(self, index)
        return extent.rows, extent.cols

    def allow(self, int index, dict wanted not None, rules, locate=None):
        """Let each site in `wanted` take only its labels there, until the next batch.

        `rules` maps a label, or a tuple of them, to what `as_rule` gives. A position that is no
        site's number is left to `locate(position, rows, cols)`.
        """
        cdef Extent extent = checked_extent(self, index)
        cdef int64_t site, n_sites = <int64_t>extent.rows * extent.cols
        self.constrained = True
        for position, labels in wanted.items():
            is_site = type(position) is int and 0 <= position < n_sites
            site = position if is_site else locate(position, extent.rows, extent.cols)
            if not 0 <= site < n_sites:
                raise IndexError(position)
            if type(labels) is list or not isinstance(labels, str) and isinstance(labels, Iterable):
                labels = tuple(labels)
                if not labels:
                    raise ValueError(f"no label is allowed at position {position}")
            if labels is not None:
                self.set_rule(extent.first_site + site, rules[labels])

    def allow_listed(self, int index, tuple tokens not None, dict dictionary not None, word_of):
        """The same for every token whose word has a rule in `dictionary`."""
        cdef Extent extent = checked_extent(self, index)
        cdef Py_ssize_t site
        self.constrained = True
        for site in range(min(len(tokens), <int64_t>extent.rows * extent.cols)):
            token = tokens[site]
            rule = dictionary.get(token if type(token) is str else word_of(token))
            if rule is not None:
                self.set_rule(extent.first_site + site, rule)

    def open(self, int index):
        """Make input `index` of the batch the current one."""
        checked_extent(self, index)
        self.select(index)

    cdef void begin_batch(self, int n_inputs) noexcept:
        self.n_inputs, self.n_sites, self.constrained = n_inputs, 0, False
        self.rules.clear()
        if self.rule_owners:
            self.rule_owners = []

    cdef Extent extent(self, int index) noexcept nogil:
        return Extent(0, 0, 0)

    cdef int64_t n_all_sites(self) noexcept nogil:
        cdef Extent last = self.extent(self.n_inputs - 1) if self.n_inputs else Extent(0, 0, 0)
        return last.first_site + <int64_t>last.rows * last.cols

    cdef int set_rule(self, int64_t site, bytes rule) except -1:
        if len(rule) != self.mask.stride * <int>sizeof(float):
            raise ValueError("the constraints do not fit the labels")
        if self.rules.empty():
            self.rules.resize(self.n_all_sites())
        self.rule_owners.append(rule)
        self.rules[site] = <const float*><const char*>rule
        return 0

    cdef int check_output(self, labels) except -1:
        if len(labels) != self.n_sites or not all(0 <= n < self.mask.n_labels for n in labels):
            raise ValueError("not an output for this input")
        return 0

    cdef int select(self, int index) except -1 nogil:
        cdef Extent extent = self.extent(index)
        cdef int64_t n_sites = <int64_t>extent.rows * extent.cols
        if n_sites * self.mask.stride > MAX_SCORES:
            with gil:
                raise ValueError(f"an input of {n_sites:,} sites is too long for a model of "
                                 f"{self.mask.n_labels:,} labels; split it")
        self.layout.reshape(extent.rows, extent.cols)
        self.index, self.first_site, self.n_sites = index, extent.first_site, n_sites
        self.visit += 1
        self.most_sites = max(self.most_sites, extent.first_site + n_sites)
        return self.reset_mask()

    cdef int reset_mask(self) except -1 nogil:
        cdef int site
        self.mask.clear(self.n_sites)
        if self.rules.empty():
            return 0
        for site in range(self.n_sites):
            if self.rules[self.first_site + site]:
                self.mask.apply(site, self.rules[self.first_site + site])
        return self.mask.settle()

    cdef int set_known(self, const label_t* known) except -1 nogil:
        cdef int site
        self.known = known
        self.gold_buffer.resize(self.n_sites + 1, NO_LABEL)
        self.gold = self.gold_buffer.data() + 1
        self.partial = False
        for site in range(self.n_sites):
            self.gold[site] = self.known[site]
            self.partial |= self.known[site] == NO_LABEL
        return 0

    cdef int check_known(self) except -1 nogil:
        if self.known == NULL and self.n_sites:
            raise ValueError("the input has no gold labels")
        return 0

    cdef int restrict_to_known(self) except -1 nogil:
        cdef vector[uint8_t] only
        cdef int site
        only.resize(self.mask.n_labels)
        for site in range(self.n_sites):
            if self.known[site] != NO_LABEL:
                only[self.known[site]] = True
                self.mask.restrict(site, only.data())
                only[self.known[site]] = False
        return self.mask.settle()

    cdef Features features(self, int site) noexcept nogil:
        return Features(NULL, NULL, 0)

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        return NULL

    cdef void network_scores(self, int site, bint refined, float* out) noexcept nogil:
        memset(out, 0, self.mask.stride * sizeof(float))

    cdef void score(self, WeightTable weights, int site, float* out) noexcept nogil:
        cdef Features features = self.features(site)
        weights.add_to(out, features.keys, features.values, features.n)

    cdef int score_all(self, WeightTable weights, float* out) except -1 nogil:
        cdef int site
        for site in range(self.n_sites):
            self.score(weights, site, out + <size_t>site * weights.stride)
            account(self, 16 * weights.stride)
        return 0


@cython.final
cdef class Examples:
    def __cinit__(self, sites, KeyIndex index=None, gold=None, bint grow=False):
        """With an `index`, the keys of `sites` give way to their numbers; `grow` adds new ones.

        `gold` has a label for every site, -1 where it is unknown.
        """
        sizes = sites.shapes.prod(axis=1, dtype=np.int64)
        self.site_starts = np.concatenate([[0], sizes.cumsum()])
        n_sites = sizes.sum()
        if gold is None:
            gold = np.full(n_sites, NO_LABEL, np.int32)
        if not (
            sites.shapes.shape[1] == 2 and (sites.shapes >= 0).all()
            and len(sites.starts) - 1 == len(sites.edges) == len(gold) == n_sites
            and (np.diff(sites.starts, prepend=0, append=len(sites.keys)) >= 0).all()
            and (sites.values is None or len(sites.values) == len(sites.keys))
            and gold.min(initial=0) >= NO_LABEL
        ):
            raise ValueError("the features do not fit the shapes of the inputs")
        self.n_inputs = len(sizes)
        self.shapes, self.first_sites, self.starts = sites.shapes, self.site_starts, sites.starts
        self.keys = sites.keys if index is None else index.ids(sites.keys, grow).view(np.uint32)
        self.values, self.has_values = sites.values, sites.values is not None
        self.edges = sites.edges
        self.gold, self.largest_label = gold, gold.max(initial=0)
        self.has_network = sites.network is not None
        if self.has_network:
            self.scores, self.sure = scores, sure = sites.network
            if not (len(scores) == len(sure) == n_sites and scores.shape[1] == 2
                    and sure.min(initial=0) >= NO_LABEL):
                raise ValueError("the network's scores do not fit the inputs")
            self.largest_label = max(self.largest_label, sure.max(initial=0))


@cython.final
cdef class ExampleInput(Input):
    def load(self, Examples examples not None):
        if examples.largest_label >= self.mask.n_labels:
            raise ValueError("a gold label does not exist")
        if examples.has_network and examples.scores.shape[2] != self.mask.stride:
            raise ValueError("the network's scores are for other labels")
        self.examples = examples
        self.begin_batch(examples.n_inputs)
        self.n_edge_groups = examples.edges.shape[1]
        self.n_edge_features = examples.edges.shape[2]

    cdef Extent extent(self, int index) noexcept nogil:
        return Extent(self.examples.first_sites[index], self.examples.shapes[index, 0],
                      self.examples.shapes[index, 1])

    cdef int select(self, int index) except -1 nogil:
        cdef int64_t first_site = self.examples.first_sites[index]
        Input.select(self, index)
        self.sure = &self.examples.sure[first_site] if self.examples.has_network else NULL
        self.keep_features(first_site)
        return self.set_known(&self.examples.gold[first_site])

    cdef int keep_features(self, int64_t first_site) except -1 nogil:
        cdef const int64_t* starts = &self.examples.starts[first_site]
        cdef const uint32_t* keys = &self.examples.keys[0]
        cdef const float* values = &self.examples.values[0] if self.examples.has_values else NULL
        cdef const uint32_t* edges = &self.examples.edges[first_site, 0, 0]
        cdef unsigned cut = <unsigned>(self.dropout * 256)
        cdef uint64_t dice = 0  # eight rolls
        cdef int64_t at, n_kept = 0
        cdef int site
        self.starts.resize(self.n_sites + 1)
        self.keys.resize(starts[self.n_sites] - starts[0])
        self.values.resize(self.keys.size() if values else 0)
        for site in range(self.n_sites):
            for at in range(starts[site], starts[site + 1]):
                dice = dice >> 8 if (at - starts[0]) % 8 else next_random(&self.random_state)
                self.keys[n_kept] = keys[at]
                if values:
                    self.values[n_kept] = values[at]
                n_kept += dice & 0xFF >= cut
            self.starts[site + 1] = n_kept
        self.kept_edges.resize(<size_t>self.n_sites * self.n_edge_groups * self.n_edge_features)
        for at in range(<int64_t>self.kept_edges.size()):
            dice = dice >> 8 if at % 8 else next_random(&self.random_state)
            self.kept_edges[at] = edges[at] if dice & 0xFF >= cut else <uint32_t>NO_EDGE
        return 0

    cdef Features features(self, int site) noexcept nogil:
        cdef int64_t start = self.starts[site]
        cdef int n = self.starts[site + 1] - start
        cdef Features found = Features(self.keys.data() + start, NULL, n)
        if not self.values.empty():
            found.values = self.values.data() + start
        return found

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        return self.kept_edges.data() + <size_t>site * self.n_edge_groups * self.n_edge_features

    cdef void network_scores(self, int site, bint refined, float* out) noexcept nogil:
        if self.examples.has_network:
            kernels.to_scores(out, &self.examples.scores[self.first_site + site, refined, 0],
                              SCORE_STEP, self.mask.stride)
        else:
            Input.network_scores(self, site, refined, out)
