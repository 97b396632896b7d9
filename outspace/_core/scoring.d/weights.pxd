cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    DENSE = 0xFFFF

cdef struct Row:
    uint32_t start  # in `entries`; or, if dense, the number of the row in `dense`
    uint16_t count  # of entries, or DENSE
    uint16_t capacity

cdef struct Entry:
    label_t label
    float value


@cython.final
cdef class Weights(WeightTable):
    # Weights that learn: one contiguous row for each feature. Most features are seen with a few
    # labels, so a row starts as a list of entries and turns dense once that stops paying.
    cdef readonly KeyIndex index  # numbers the keys; None if they are row numbers already
    cdef int sparse_limit  # the most entries in a sparse row
    cdef Table[Row] rows
    cdef Table[Entry] entries
    cdef Table[float] dense
    # Each update times the clock when it was made: with these the average costs one subtraction.
    cdef Table[float] timed_entries, timed_dense
    # AdaGrad by rows: a step is divided by the root of 1 + decay * the row's squared steps so far.
    cdef public float decay
    cdef Table[float] wear
    cdef public vector[float] rates  # [K] multiply each label's steps; if empty, all are 1

    cdef int add(self, Row* row, label_t label, float step, float clock) except -1 nogil
    cdef int make_room(self, Row* row) except -1 nogil


cdef inline size_t row_number(Weights weights, uint32_t key) noexcept nogil:
    """It may lie past the last row."""
    return key if weights.index is None else <uint32_t>find(weights.index, key)


cdef inline void prefetch_weights(Weights weights, size_t id) noexcept nogil:
    if id >= weights.rows.size():
        return
    cdef Row row = weights.rows[id]
    if row.count == DENSE:
        prefetch(weights.dense.data() + <size_t>row.start * weights.stride)
    else:
        prefetch(weights.entries.data() + row.start)


cdef inline float weight_of(Weights weights, size_t id, label_t label) noexcept nogil:
    if id >= weights.rows.size():
        return 0
    cdef Row row = weights.rows[id]
    if row.count == DENSE:
        return weights.dense[<size_t>row.start * weights.stride + label]
    cdef size_t at
    for at in range(row.start, row.start + row.count):
        if weights.entries[at].label == label:
            return weights.entries[at].value
    return 0
