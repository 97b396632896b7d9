# The engine's view of what it labels.
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memset

import threading

import numpy as np

# Sites times labels in one input: a gigabyte of scores.
cdef int64_t MAX_SCORES = 1 << 28

cdef object this_thread = threading.local()


def stop_when(event):
    """Make this thread's work in the core raise KeyboardInterrupt once `event` is set.

    Signals reach the main thread only, so it passes Ctrl-C on to its workers this way.
    """
    this_thread.stop = event


cdef int check_signals() except -1 nogil:
    with gil:
        stop = getattr(this_thread, "stop", None)
        if stop is not None and stop.is_set():
            raise KeyboardInterrupt
        return PyErr_CheckSignals()


cdef class Input:
    def __init__(self, Layout layout not None, Mask mask not None):
        self.layout = layout
        self.mask = mask
        self.allowed = None

    def constrain(self, const uint8_t[:, ::1] allowed):
        """Let site s of the batch take label k only if `allowed[s, k]`. None lifts this."""
        if allowed is not None and allowed.shape[1] != self.mask.n_labels:
            raise ValueError("the constraints do not fit the labels")
        self.allowed = allowed
        self.constrained = allowed is not None

    def open(self, int index):
        """Make input `index` of the batch the current one."""
        if not 0 <= index < self.n_inputs:
            raise IndexError(index)
        self.select(index)

    cdef int select(self, int index) except -1 nogil:
        raise NotImplementedError

    cdef int enter(self, int index, int64_t first_site, int rows, int cols) except -1 nogil:
        cdef int64_t n_sites = <int64_t>rows * cols
        if n_sites * self.mask.stride > MAX_SCORES:
            with gil:
                raise ValueError(f"an input of {n_sites:,} sites is too long for a model of "
                                 f"{self.mask.n_labels:,} labels; split it")
        if self.constrained and first_site + n_sites > self.allowed.shape[0]:
            raise ValueError("the constraints do not cover the batch")
        self.layout.reshape(rows, cols)
        self.index, self.first_site, self.n_sites = index, first_site, n_sites
        return self.reset_mask()

    cdef int reset_mask(self) except -1 nogil:
        cdef int site
        self.mask.clear(self.n_sites)
        if self.constrained:
            for site in range(self.n_sites):
                self.mask.restrict(site, &self.allowed[self.first_site + site, 0])
            self.mask.settle()
        return 0

    cdef Features features(self, int site) noexcept nogil:
        return Features(NULL, NULL, 0)

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        return NULL

    cdef void score(self, Weights weights, int site, float* out) noexcept nogil:
        cdef Features features = self.features(site)
        cdef int i
        for i in range(features.n):
            prefetch_row(weights, features.ids[i])
        for i in range(features.n):
            prefetch_weights(weights, features.ids[i])
        memset(out, 0, weights.stride * sizeof(float))
        weights.add_to(out, features.ids, features.values, features.n)

    cdef int score_all(self, Weights weights, float* out) except -1 nogil:
        cdef int site
        for site in range(self.n_sites):
            self.score(weights, site, out + <size_t>site * weights.stride)
            account(self, 16 * weights.stride)
        return 0


@cython.final
cdef class Examples:
    def __cinit__(self, sites, KeyIndex index not None, gold=None, bint grow=False):
        """Look the keys of `sites` up in `index`, adding new ones if `grow`.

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
        self.ids = index.ids(sites.keys, grow)
        self.values, self.has_values = sites.values, sites.values is not None
        self.edges = sites.edges
        self.gold, self.largest_label = gold, gold.max(initial=0)


@cython.final
cdef class ExampleInput(Input):
    def load(self, Examples examples not None):
        if examples.largest_label >= self.mask.n_labels:
            raise ValueError("a gold label does not exist")
        self.examples, self.n_inputs, self.n_sites = examples, examples.n_inputs, 0
        self.n_edge_groups = examples.edges.shape[1]
        self.n_edge_features = examples.edges.shape[2]

    cdef int select(self, int index) except -1 nogil:
        cdef int64_t first_site = self.examples.first_sites[index]
        cdef int site
        self.enter(index, first_site, self.examples.shapes[index, 0],
                   self.examples.shapes[index, 1])
        self.keep_features(first_site)
        self.known = &self.examples.gold[first_site]
        self.gold_buffer.resize(self.n_sites + 1, NO_LABEL)
        self.gold = self.gold_buffer.data() + 1
        self.partial = False
        for site in range(self.n_sites):
            self.gold[site] = self.known[site]
            self.partial |= self.known[site] == NO_LABEL
        return 0

    cdef int keep_features(self, int64_t first_site) except -1 nogil:
        cdef const int64_t* starts = &self.examples.starts[first_site]
        cdef const int32_t* ids = &self.examples.ids[0]
        cdef const float* values = &self.examples.values[0] if self.examples.has_values else NULL
        cdef const uint32_t* edges = &self.examples.edges[first_site, 0, 0]
        cdef unsigned cut = <unsigned>(self.dropout * 256)
        cdef uint64_t dice = 0  # eight rolls
        cdef int64_t at, n_kept = 0
        cdef int site
        self.starts.resize(self.n_sites + 1)
        self.ids.resize(starts[self.n_sites] - starts[0])
        self.values.resize(self.ids.size() if values else 0)
        for site in range(self.n_sites):
            for at in range(starts[site], starts[site + 1]):
                dice = dice >> 8 if (at - starts[0]) % 8 else next_random(&self.random_state)
                self.ids[n_kept] = ids[at]
                if values:
                    self.values[n_kept] = values[at]
                n_kept += dice & 0xFF >= cut
            self.starts[site + 1] = n_kept
        self.kept_edges.resize(<size_t>self.n_sites * self.n_edge_groups * self.n_edge_features)
        for at in range(<int64_t>self.kept_edges.size()):
            dice = dice >> 8 if at % 8 else next_random(&self.random_state)
            self.kept_edges[at] = edges[at] if dice & 0xFF >= cut else <uint32_t>NO_EDGE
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
        cdef int64_t start = self.starts[site]
        cdef Features found = Features(self.ids.data() + start, NULL, self.starts[site + 1] - start)
        if not self.values.empty():
            found.values = self.values.data() + start
        return found

    cdef const uint32_t* edges(self, int site) noexcept nogil:
        return self.kept_edges.data() + <size_t>site * self.n_edge_groups * self.n_edge_features
