# Averaged perceptron weights.
cimport cython
from libc.math cimport sqrtf

import numpy as np

cdef enum:
    DENSE_BATCH = 32  # rows summed in one call of the kernel


@cython.final
cdef class Weights(WeightTable):
    def __cinit__(self, int n_labels, KeyIndex index=None):
        if not 0 < n_labels < DENSE:
            raise ValueError(f"cannot hold weights for {n_labels} labels")
        self.n_labels, self.index = n_labels, index
        self.stride = padded(n_labels)
        self.sparse_limit = max(2, self.stride // 6)

    def __len__(self):
        return self.rows.size()

    @staticmethod
    def from_arrays(int n_labels, const uint16_t[::1] counts not None,
                    const uint16_t[::1] labels not None, const float[::1] values not None,
                    KeyIndex index=None):
        """The inverse of `arrays`. Raises ValueError if they contradict each other."""
        if not np.sum(counts, dtype=np.int64) == labels.shape[0] == values.shape[0]:
            raise ValueError("the weights do not fill their rows")
        if np.max(labels, initial=0) >= n_labels or np.max(counts, initial=0) > n_labels:
            raise ValueError("a weight belongs to a label that does not exist")
        cdef Weights self = Weights(n_labels, index)
        cdef Py_ssize_t id, i, at = 0, n_dense = 0, n_entries = 0
        cdef Row* row
        self.rows.resize(counts.shape[0])
        for id in range(counts.shape[0]):
            if counts[id] > self.sparse_limit:
                self.rows[id] = Row(n_dense, DENSE, 0)
                n_dense += 1
            else:
                self.rows[id] = Row(n_entries, counts[id], counts[id])
                n_entries += counts[id]
        self.dense.resize(n_dense * self.stride)
        self.entries.resize(n_entries)
        for id in range(counts.shape[0]):
            row = &self.rows[id]
            for i in range(counts[id]):
                if row.count == DENSE:
                    self.dense[<size_t>row.start * self.stride + labels[at]] = values[at]
                else:
                    self.entries[row.start + i] = Entry(labels[at], values[at])
                at += 1
        return self

    def arrays(self, float smallest=0):
        """How many weights of each row exceed `smallest` in size, their labels and values."""
        capacity = self.entries.size() + self.dense.size()
        counts = np.zeros(self.rows.size(), np.uint16)
        labels, values = np.empty(capacity, np.uint16), np.empty(capacity, np.float32)
        cdef uint16_t[::1] out_counts = counts, out_labels = labels
        cdef float[::1] out_values = values
        cdef size_t id, n = 0
        cdef int i
        cdef Row row
        cdef Entry entry
        for id in range(self.rows.size()):
            row = self.rows[id]
            for i in range(self.n_labels if row.count == DENSE else row.count):
                if row.count == DENSE:
                    entry = Entry(i, self.dense[<size_t>row.start * self.stride + i])
                else:
                    entry = self.entries[row.start + i]
                if abs(entry.value) > smallest:
                    out_labels[n], out_values[n] = entry.label, entry.value
                    out_counts[id] += 1
                    n += 1
        return counts, labels[:n].copy(), values[:n].copy()

    def averaged(self, float clock):
        """A copy that holds each weight's mean from clock 0 until `clock`, and must not learn."""
        cdef Weights mean = Weights(self.n_labels, self.index)
        cdef size_t at
        cdef float per_tick = 1 / clock if clock else 0
        mean.rows, mean.entries, mean.dense = self.rows, self.entries, self.dense
        mean.is_final = True
        for at in range(self.timed_entries.size()):
            mean.entries[at].value -= self.timed_entries[at] * per_tick
        for at in range(self.timed_dense.size()):
            mean.dense[at] -= self.timed_dense[at] * per_tick
        return mean

    def shrink(self, float share, float clock):
        """Take `share` off every weight, as L2 regularization; unless labels have `rates`."""
        cdef size_t at
        if not self.rates.empty():
            return
        self.timed_entries.resize(self.entries.size())
        self.timed_dense.resize(self.dense.size())
        for at in range(self.entries.size()):
            self.timed_entries[at] -= share * self.entries[at].value * clock
            self.entries[at].value *= 1 - share
        for at in range(self.dense.size()):
            self.timed_dense[at] -= share * self.dense[at] * clock
            self.dense[at] *= 1 - share

    cdef void add_to(self, float* out, const uint32_t* keys, const float* values,
                     int n) noexcept nogil:
        cdef const float* batch[DENSE_BATCH]
        cdef const float* weights
        cdef const Entry* entries
        cdef int i, j, n_batched = 1
        cdef float value = 1
        cdef Row row
        cdef size_t id
        batch[0] = out
        if self.index is None:
            for i in range(n):
                prefetch(self.rows.data() + min(<size_t>keys[i], self.rows.size()))
            for i in range(n):
                prefetch_weights(self, keys[i])
        for i in range(n):
            id = row_number(self, keys[i])
            if id >= self.rows.size():
                continue
            row = self.rows[id]
            if values:
                value = values[i]
            if row.count != DENSE:
                entries = self.entries.data() + row.start
                for j in range(row.count):
                    out[entries[j].label] += value * entries[j].value
                continue
            weights = &self.dense[<size_t>row.start * self.stride]
            if value != 1:
                kernels.add_row(out, weights, value, self.stride)
                continue
            batch[n_batched] = weights
            n_batched += 1
            if n_batched == DENSE_BATCH:
                kernels.sum_rows(out, batch, n_batched, self.stride)
                n_batched = 1
        if n_batched > 1:
            kernels.sum_rows(out, batch, n_batched, self.stride)

    cdef void fetch(self, const Term* terms, size_t n) noexcept nogil:
        cdef size_t i
        if self.index is not None:
            for i in range(n):
                prefetch_slot(self.index, terms[i].key)

    cdef double total(self, const Term* terms, size_t n) noexcept nogil:
        cdef double total = 0
        cdef size_t i
        for i in range(n):
            total += terms[i].factor * weight_of(self, row_number(self, terms[i].key),
                                                 terms[i].label)
        return total

    cdef int update(self, uint32_t key, label_t label, float step, float clock) except -1 nogil:
        cdef float rate = self.rates[label] if <size_t>label < self.rates.size() else 1
        if not rate:
            return 0
        cdef int id = <int>key if self.index is None else self.index.add(key)
        if id < 0:
            return 0
        if <size_t>id >= self.wear.size():
            self.rows.resize(max(self.rows.size(), <size_t>id + 1))
            self.wear.resize(self.rows.size())
        if self.timed_entries.size() + self.timed_dense.size() == 0:
            self.timed_entries.resize(self.entries.size())
            self.timed_dense.resize(self.dense.size())
        self.wear[id] += step * step
        step = rate * step / sqrtf(1 + self.decay * self.wear[id])
        return self.add(&self.rows[id], label, step, clock)

    cdef int add(self, Row* row, label_t label, float step, float clock) except -1 nogil:
        cdef size_t at
        if row.count == DENSE:
            at = <size_t>row.start * self.stride + label
            self.dense[at] += step
            self.timed_dense[at] += step * clock
            return 0
        at = row.start
        while at < row.start + row.count and self.entries[at].label != label:
            at += 1
        if at == row.start + row.count:
            if row.count == row.capacity:
                self.make_room(row)
                return self.add(row, label, step, clock)
            self.entries[at].label = label
            row.count += 1
        self.entries[at].value += step
        self.timed_entries[at] += step * clock
        return 0

    cdef int make_room(self, Row* row) except -1 nogil:
        """Move a full row to a place twice the size, or make it dense."""
        cdef size_t i, to
        if row.count >= self.sparse_limit:
            to = self.dense.size()
            self.dense.resize(to + self.stride)
            self.timed_dense.resize(to + self.stride)
            for i in range(row.start, row.start + row.count):
                self.dense[to + self.entries[i].label] = self.entries[i].value
                self.timed_dense[to + self.entries[i].label] = self.timed_entries[i]
            row.start, row.count = to // self.stride, DENSE
            return 0
        to = self.entries.size()
        if to > 0xFFFF0000U:
            raise MemoryError("too many weights")
        row.capacity = min(max(2, 2 * row.capacity), self.sparse_limit)
        self.entries.resize(to + row.capacity)
        self.timed_entries.resize(to + row.capacity)
        for i in range(row.count):
            self.entries[to + i] = self.entries[row.start + i]
            self.timed_entries[to + i] = self.timed_entries[row.start + i]
        row.start = to
        return 0
