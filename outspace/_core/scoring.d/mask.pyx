# Allowed labels.
cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

import numpy as np


class NoLabelling(ValueError):
    """The restrictions on an input contradict each other or the grammar of its labels.

    The second argument is the site where nothing is left.
    """


def as_rule(allowed):
    """From [..., K] flags to rows as a Mask holds them, in bytes."""
    n_labels = allowed.shape[allowed.ndim - 1]
    rows = np.full((allowed.size // n_labels, padded(n_labels)), -np.inf, np.float32)
    rows[:, :n_labels][allowed.reshape(-1, n_labels)] = 0
    return rows.tobytes()


cdef int fill_rows(vector[float]* rows, allowed) except -1:
    cdef bytes rule = as_rule(allowed)
    rows.resize(len(rule) // sizeof(float))
    memcpy(rows.data(), <const char*>rule, len(rule))
    return 0


@cython.final
cdef class Mask:
    def __cinit__(self, int n_labels, grammar=None):
        """`grammar[a + 1, b]` lets label b follow a. Row 0 is the start and column K the end."""
        cdef size_t before, after
        if n_labels < 1:
            raise ValueError("there must be a label")
        self.n_labels, self.stride = n_labels, padded(n_labels)
        self.has_grammar = grammar is not None
        fill_rows(&self.anything, np.ones(n_labels, bool))
        self.ending = self.anything
        if not self.has_grammar:
            return
        if grammar.shape != (n_labels + 1, n_labels + 1):
            raise ValueError("the grammar does not fit the labels")
        fill_rows(&self.following, grammar[:, :n_labels])
        fill_rows(&self.ending, grammar[1:, n_labels])
        self.viable.resize(n_labels)
        for after in range(<size_t>n_labels):
            for before in range(<size_t>n_labels):
                self.preceding.push_back(may_follow(self, before, after))

    cdef int clear(self, int n_sites) except -1 nogil:
        cdef int site
        self.n_sites = n_sites
        self.rows.resize(n_sites)
        for site in range(n_sites):
            self.rows[site] = unrestricted(self, site)
        return 0

    cdef float* own_row(self, int site) except NULL nogil:
        # Only the first call for an input can move the rows.
        self.own_rows.resize(max(self.own_rows.size(), <size_t>self.n_sites * self.stride))
        cdef float* row = &self.own_rows[<size_t>site * self.stride]
        if self.rows[site] != row:
            memcpy(row, self.rows[site], self.stride * sizeof(float))
            self.rows[site] = row
        return row

    cdef int restrict(self, int site, const uint8_t* allowed) except -1 nogil:
        cdef float* row = self.own_row(site)
        cdef int label
        for label in range(self.n_labels):
            row[label] = row[label] if allowed[label] else -INFINITY
        return 0

    cdef int apply(self, int site, const float* rule) except -1 nogil:
        if self.rows[site] == self.anything.data():
            self.rows[site] = rule
        else:
            kernels.add_row(self.own_row(site), rule, 1, self.stride)
        return 0

    cdef int settle(self) except -1 nogil:
        cdef const float* before
        cdef const float* row
        cdef int site, label
        for site in reversed(range(self.n_sites)):
            if not is_restricted(self, site):
                continue
            row = self.rows[site]
            before = self.anything.data()
            if site == 0:
                before = allowed_after(self, NO_LABEL)
            for label in range(self.n_labels):
                if row[label] + before[label] == 0:
                    break
            else:
                with gil:
                    raise NoLabelling(f"no label at position {site} fits the constraints", site)
            if site and self.has_grammar:
                self.drop_dead_ends(site - 1)
        return 0

    cdef int drop_dead_ends(self, int site) except -1 nogil:
        cdef uint8_t* viable = self.viable.data()
        cdef const uint8_t* flags
        cdef int label, after, n_labels = self.n_labels
        memset(viable, 0, n_labels)
        for after in range(n_labels):
            if self.rows[site + 1][after] == 0:
                flags = &self.preceding[<size_t>after * n_labels]
                for label in range(n_labels):
                    viable[label] |= flags[label]
        for label in range(n_labels):
            if not viable[label]:
                return self.restrict(site, viable)
        return 0
