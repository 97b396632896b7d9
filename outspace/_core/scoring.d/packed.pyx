# Weights for fast prediction.
cimport cython
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    LONG_ROWS = 64  # that may wait, while they are fetched, for the short ones to be added


@cython.final
cdef class Packed(WeightTable):
    def __cinit__(self, int n_labels, float step, const uint32_t[::1] keys not None,
                  const uint16_t[::1] counts not None, const uint16_t[::1] labels not None,
                  const int16_t[::1] steps not None):
        """Row i has key i and the next `counts[i]` labels, with weights of so many steps."""
        cdef vector[Cell] cells
        cdef Py_ssize_t id, at, end = 0, n_rows = 0
        if not 0 < n_labels <= 0x7FFF or keys.shape[0] < counts.shape[0]:
            raise ValueError("the weights do not fit their labels or keys")
        self.n_labels, self.stride, self.step = n_labels, padded(n_labels), step
        for id in range(counts.shape[0]):
            n_rows += counts[id] > 0
            self.n_weights += counts[id]
        if not self.n_weights == <size_t>labels.shape[0] == <size_t>steps.shape[0]:
            raise ValueError("the weights do not fill their rows")
        self.is_final, self.is_empty = True, n_rows == 0
        self.buckets.resize(1 + n_rows * 2 // 3)
        self.rest.push_back(0)  # NO_REST
        for id in range(counts.shape[0]):
            if id + LOOK_AHEAD < counts.shape[0]:
                prefetch_key(self, keys[id + LOOK_AHEAD])
            cells.clear()
            end += counts[id]
            for at in range(end - counts[id], end):
                if labels[at] >= n_labels or counts[id] > n_labels:
                    raise ValueError("a weight belongs to a label that does not exist")
                if steps[at]:
                    cells.push_back(Cell(labels[at], steps[at]))
                    self.largest = max(self.largest, abs(<int>steps[at]))
            if not cells.empty():
                self.insert(keys[id], cells.data(), cells.size())

    def arrays(self, const uint32_t[::1] keys not None):
        """The counts, labels and steps of these keys' rows, each row's labels in rising order."""
        counts = np.zeros(keys.shape[0], np.uint16)
        labels, steps = np.empty(self.n_weights, np.uint16), np.empty(self.n_weights, np.int16)
        cdef uint16_t[::1] out_counts = counts, out_labels = labels
        cdef int16_t[::1] out_steps = steps
        cdef vector[int16_t] row
        cdef Lookup lookup
        cdef size_t id, n = 0
        cdef int label
        row.resize(self.stride)
        for id in range(<size_t>keys.shape[0]):
            lookup = Lookup(keys[id], 0)
            self.add_steps(row.data(), &lookup, 1)
            for label in range(self.n_labels):
                if row[label]:
                    if n == self.n_weights:
                        raise ValueError("a feature is listed twice")
                    out_labels[n], out_steps[n], row[label] = label, row[label], 0
                    out_counts[id] += 1
                    n += 1
        return counts, labels[:n], steps[:n]

    cdef int insert(self, uint32_t key, const Cell* cells, int n_cells) except -1:
        cdef Bucket* bucket = home_bucket(self, key)
        cdef int i = 0
        while bucket.rows[3].first[0].steps:
            bucket = next_bucket(self, bucket)
        while bucket.rows[i].first[0].steps:
            i += 1
        bucket.keys[i] = key
        cdef PackedRow* row = &bucket.rows[i]
        for i in range(min(2, n_cells)):
            row.first[i] = cells[i]
        if n_cells <= 2:
            return 0
        row.rest = self.rest.size()
        if 16 * (n_cells - 2) < self.stride - 48:  # Up to 48 labels, a whole row is the faster.
            self.rest.push_back(n_cells - 2)
            for i in range(2, n_cells):
                self.rest.push_back(cells[i].label)
                self.rest.push_back(cells[i].steps)
            return 0
        self.rest.push_back(EVERY_LABEL)
        self.rest.resize(self.rest.size() + self.stride)
        for i in range(2, n_cells):
            self.rest[row.rest + 1 + cells[i].label] = cells[i].steps
        return 0

    cdef void add_to(self, float* out, const uint32_t* keys, const float* values,
                     int n) noexcept nogil:
        cdef const int16_t* rest
        cdef const PackedRow* row
        cdef uint32_t long_rows[LONG_ROWS]
        cdef float scales[LONG_ROWS]
        cdef int i, j, found, n_long, first = 0
        for i in range(n):
            prefetch_key(self, keys[i])
        while first < n:
            n_long = 0
            for i in range(first, min(n, first + LONG_ROWS)):
                row = row_for(self, keys[i], &found)
                scales[n_long] = self.step * values[i] if values else self.step
                out[row.first[0].label] += (row.first[0].steps & found) * scales[n_long]
                out[row.first[1].label] += (row.first[1].steps & found) * scales[n_long]
                long_rows[n_long] = row.rest & found
                prefetch_rest(self, long_rows[n_long])
                n_long += long_rows[n_long] != NO_REST
            for i in range(n_long):
                rest = &self.rest[long_rows[i]]
                if rest[0] == EVERY_LABEL:
                    kernels.add_scores(out, rest + 1, scales[i], self.stride)
                for j in range(rest[0]):
                    out[rest[1 + 2 * j]] += rest[2 + 2 * j] * scales[i]
            first += LONG_ROWS

    cdef void fetch(self, const Term* terms, size_t n) noexcept nogil:
        cdef size_t i
        for i in range(n):
            prefetch_key(self, terms[i].key)

    cdef double total(self, const Term* terms, size_t n) noexcept nogil:
        cdef double total = 0
        cdef size_t i
        for i in range(n):
            total += terms[i].factor * steps_of(self, terms[i].key, terms[i].label)
        return total * self.step

    cdef void add_steps(self, int16_t* out, Lookup* lookups, int n) noexcept nogil:
        cdef const int16_t* rest
        cdef const PackedRow* row
        cdef int16_t* sums
        cdef int i, j, found, n_long = 0
        for i in range(n):
            row = row_for(self, lookups[i].key, &found)
            sums = out + lookups[i].to
            sums[row.first[0].label] += row.first[0].steps & found
            sums[row.first[1].label] += row.first[1].steps & found
            # Long rows wait for the second loop, while they are fetched.
            lookups[n_long] = Lookup(row.rest & found, lookups[i].to)
            prefetch_rest(self, lookups[n_long].key)
            n_long += lookups[n_long].key != NO_REST
        for i in range(n_long):
            rest, sums = &self.rest[lookups[i].key], out + lookups[i].to
            if rest[0] == EVERY_LABEL:
                kernels.add_steps(sums, rest + 1, self.stride)
            for j in range(rest[0]):
                sums[rest[1 + 2 * j]] += rest[2 + 2 * j]
