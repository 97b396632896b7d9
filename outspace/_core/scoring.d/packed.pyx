# Weights for fast prediction.
cimport cython
from libc.math cimport fabs
from libcpp.vector cimport vector


@cython.final
cdef class Packed:
    def __cinit__(self, int n_labels, float step, const uint32_t[::1] keys not None,
                  const uint16_t[::1] counts not None, const uint16_t[::1] labels not None,
                  const float[::1] values not None):
        """Takes a key for each row of `Weights.arrays()`, whose values are multiples of `step`."""
        cdef vector[Cell] cells
        cdef Py_ssize_t id, at, end = 0, n_rows = 0
        cdef float steps
        if not 0 < n_labels <= 0x7FFF or keys.shape[0] < counts.shape[0]:
            raise ValueError("the weights do not fit their labels or keys")
        self.step, self.stride = step, padded(n_labels)
        for id in range(counts.shape[0]):
            n_rows += counts[id] > 0
        self.buckets.resize(1 + n_rows * 2 // 3)
        self.rest.push_back(0)  # NO_REST
        for id in range(counts.shape[0]):
            if id + LOOK_AHEAD < counts.shape[0]:
                prefetch_key(self, keys[id + LOOK_AHEAD])
            cells.clear()
            end += counts[id]
            if end > min(labels.shape[0], values.shape[0]):
                raise ValueError("the weights do not fill their rows")
            for at in range(end - counts[id], end):
                steps = values[at] / step
                if not (1 <= fabs(steps) <= 0x7FFF and steps == <int>steps
                        and labels[at] < n_labels):
                    raise ValueError("a weight is not a small number of steps for a label")
                cells.push_back(Cell(labels[at], <int16_t>steps))
                self.largest = max(self.largest, <int>fabs(steps))
            if not cells.empty():
                self.insert(keys[id], cells.data(), cells.size())

    def weight(self, uint32_t key, label_t label):
        if not 0 <= label < self.stride:
            raise IndexError(label)
        return self.step * steps_of(self, key, label)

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

    cdef void add_to(self, int16_t* out, Lookup* lookups, int n) noexcept nogil:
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
            rest = self.rest.data() + lookups[n_long].key
            prefetch(rest)
            prefetch(rest + self.stride)
            n_long += lookups[n_long].key != NO_REST
        for i in range(n_long):
            rest, sums = &self.rest[lookups[i].key], out + lookups[i].to
            if rest[0] == EVERY_LABEL:
                kernels.add_steps(sums, rest + 1, self.stride)
            for j in range(rest[0]):
                sums[rest[1 + 2 * j]] += rest[2 + 2 * j]
