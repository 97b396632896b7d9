cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t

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
cdef class Weights:
    # One contiguous row of label weights for each feature id. Most features are seen with a few
    # labels, so a row starts as a list of entries and turns dense once that stops paying.
    # An id without a row, ABSENT included, weighs nothing. Threads may share one that is not
    # being updated.
    cdef readonly int n_labels
    cdef int stride
    cdef int sparse_limit  # the most entries in a sparse row
    cdef Table[Row] rows
    cdef Table[Entry] entries
    cdef Table[float] dense
    # Each update times the clock when it was made: with these the average costs one subtraction.
    cdef Table[float] timed_entries, timed_dense
    # AdaGrad by rows: a step is divided by the root of 1 + decay * the row's squared steps so far.
    cdef public float decay
    cdef Table[float] wear
    cdef readonly Packed packed  # the same weights by key, once they are final; or None

    # out[stride] += each row times its value; `values` may be NULL for all ones.
    cdef void add_to(self, float* out, const int32_t* ids, const float* values,
                     int n) noexcept nogil
    cdef int update(self, int id, label_t label, float step, float clock) except -1 nogil
    cdef int add(self, Row* row, label_t label, float step, float clock) except -1 nogil
    cdef int make_room(self, Row* row) except -1 nogil


cdef inline void prefetch_row(Weights weights, int id) noexcept nogil:
    if <size_t>id < weights.rows.size():
        prefetch(&weights.rows[id])


cdef inline void prefetch_weights(Weights weights, int id) noexcept nogil:
    """The step after `prefetch_row`."""
    if <size_t>id >= weights.rows.size():
        return
    cdef Row row = weights.rows[id]
    if row.count == DENSE:
        prefetch(weights.dense.data() + <size_t>row.start * weights.stride)
    else:
        prefetch(weights.entries.data() + row.start)


cdef inline float weight_of(Weights weights, int id, label_t label) noexcept nogil:
    if <size_t>id >= weights.rows.size():
        return 0
    cdef Row row = weights.rows[id]
    if row.count == DENSE:
        return weights.dense[<size_t>row.start * weights.stride + label]
    cdef size_t at
    for at in range(row.start, row.start + row.count):
        if weights.entries[at].label == label:
            return weights.entries[at].value
    return 0
