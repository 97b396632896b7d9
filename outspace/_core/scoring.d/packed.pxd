cimport cython
from libc.stdint cimport int16_t, uint16_t, uint32_t, uint64_t

cdef enum:
    NO_REST = 0
    EVERY_LABEL = -1

cdef struct Cell:
    uint16_t label
    int16_t steps

cdef struct PackedRow:
    Cell first[2]  # most features have no more weights than these
    uint32_t rest  # where in `Packed.rest` the others are, or NO_REST

cdef struct Bucket:  # one cache line
    uint32_t keys[4]
    PackedRow rows[4]

cdef struct Lookup:
    uint32_t key
    uint32_t to  # where the row that it is added to begins


@cython.final
cdef class Packed(WeightTable):
    # Finished weights, as whole steps, laid out so that most keys cost one fetch from memory and
    # no unpredictable branch. Immutable.
    cdef readonly float step
    cdef readonly int largest  # in steps
    cdef readonly size_t n_weights
    cdef Table[Bucket] buckets  # a full one overflows into the next
    # For each long row, a count and that many (label, steps); or EVERY_LABEL and [stride] steps.
    cdef Table[int16_t] rest

    cdef int insert(self, uint32_t key, const Cell* cells, int n_cells) except -1
    # Add each key's row to `out`. Overwrites `lookups`. The sums must fit.
    cdef void add_steps(self, int16_t* out, Lookup* lookups, int n) noexcept nogil


cdef inline Bucket* home_bucket(Packed packed, uint32_t key) noexcept nogil:
    cdef uint64_t spread = <uint32_t>(key * 0x9E3779B1U)
    return packed.buckets.data() + (spread * packed.buckets.size() >> 32)


cdef inline void prefetch_key(Packed packed, uint32_t key) noexcept nogil:
    prefetch(home_bucket(packed, key))


cdef inline void prefetch_rest(Packed packed, uint32_t rest) noexcept nogil:
    prefetch(packed.rest.data() + rest)
    prefetch(packed.rest.data() + rest + packed.stride)


cdef inline Bucket* next_bucket(Packed packed, Bucket* bucket) noexcept nogil:
    return packed.buckets.data() if bucket == &packed.buckets.back() else bucket + 1


cdef inline const PackedRow* row_for(Packed packed, uint32_t key, int* found) noexcept nogil:
    """`found` becomes all ones or 0, to mask the row with, which is another key's if absent."""
    cdef Bucket* bucket = home_bucket(packed, key)
    cdef unsigned matches
    while True:
        matches = (<unsigned>(bucket.keys[0] == key) | <unsigned>(bucket.keys[1] == key) << 1
                   | <unsigned>(bucket.keys[2] == key) << 2
                   | <unsigned>(bucket.keys[3] == key) << 3)
        if matches | <unsigned>(bucket.rows[3].first[0].steps == 0):
            found[0] = -<int>(matches != 0)
            # The constant lists, in two bits each, the lowest set bit of 0 to 15.
            return &bucket.rows[0x12131210 >> 2 * matches & 3]
        bucket = next_bucket(packed, bucket)


cdef inline int steps_of(Packed packed, uint32_t key, label_t label) noexcept nogil:
    cdef int i, found
    cdef const PackedRow* row = row_for(packed, key, &found)
    cdef int steps = found & ((row.first[0].label == label) * row.first[0].steps
                              + (row.first[1].label == label) * row.first[1].steps)
    if row.rest & found == NO_REST:
        return steps
    cdef const int16_t* rest = &packed.rest[row.rest]
    if rest[0] == EVERY_LABEL:
        return steps + rest[1 + label]
    for i in range(rest[0]):
        steps += (rest[1 + 2 * i] == label) * rest[2 + 2 * i]
    return steps
