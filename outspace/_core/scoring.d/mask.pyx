# Allowed labels.
cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

import numpy as np


class NoLabelling(ValueError):
    """The restrictions on an input contradict each other or the grammar of its labels."""


@cython.final
cdef class Mask:
    def __cinit__(self, int n_labels, grammar=None):
        """`grammar[a + 1, b]` lets label b follow a. Row 0 is the start and column K the end."""
        if n_labels < 1:
            raise ValueError("there must be a label")
        self.n_labels = n_labels
        self.stride = padded(n_labels)
        self.has_grammar = grammar is not None
        self.anything = self.ending = self.as_rows(np.ones((1, n_labels), bool))
        if self.has_grammar:
            if grammar.shape != (n_labels + 1, n_labels + 1):
                raise ValueError("the grammar does not fit the labels")
            self.following = self.as_rows(grammar[:, :n_labels])
            self.ending = self.as_rows(grammar[None, 1:, n_labels])

    def as_rows(self, allowed):
        rows = np.full((len(allowed), self.stride), -np.inf)
        rows[:, :self.n_labels][allowed] = 0
        return rows.ravel().tolist()

    cdef void clear(self, int n_sites) noexcept nogil:
        self.n_sites = n_sites
        self.restricted = False

    cdef int restrict(self, int site, const uint8_t* allowed) except -1 nogil:
        cdef int i
        if not self.restricted:
            self.sites.resize(<size_t>self.n_sites * self.stride)
            for i in range(self.n_sites):
                memcpy(&self.sites[<size_t>i * self.stride], allowed_at(self, i),
                       self.stride * sizeof(float))
            self.restricted = True
        for i in range(self.n_labels):
            if not allowed[i]:
                self.sites[<size_t>site * self.stride + i] = -INFINITY
        return 0

    cdef int settle(self) except -1 nogil:
        cdef int site, label, n_left
        cdef float* row
        if not self.restricted:
            return 0
        for site in reversed(range(self.n_sites)):
            row = &self.sites[<size_t>site * self.stride]
            n_left = 0
            for label in range(self.n_labels):
                if row[label] == 0 and not self.leads_on(label, site + 1):
                    row[label] = -INFINITY
                n_left += row[label] == 0
            if n_left == 0 or (site == 0 and not self.leads_on(NO_LABEL, 0)):
                with gil:
                    raise NoLabelling(f"no label at position {site} fits the constraints")
        return 0

    cdef bint leads_on(self, label_t label, int next_site) noexcept nogil:
        cdef label_t following
        if not self.has_grammar or next_site == self.n_sites:
            return True
        for following in range(self.n_labels):
            if allowed_at(self, next_site)[following] == 0 and may_follow(self, label, following):
                return True
        return False
