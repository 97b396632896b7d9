from libc.stdint cimport uint32_t

cdef struct Term:  # one weight in a sum
    uint32_t key
    label_t label
    float factor


cdef class WeightTable:
    # A row of label weights for each key. A key without a row weighs nothing. There are two forms:
    # Weights, which learn, and Packed, which are final.
    cdef readonly int n_labels
    cdef int stride
    cdef bint is_final, is_empty  # Weights that learn never count as empty.

    # out[stride] += each key's row times its value; `values` may be NULL for all ones.
    cdef void add_to(self, float* out, const uint32_t* keys, const float* values,
                     int n) noexcept nogil
    cdef void fetch(self, const Term* terms, size_t n) noexcept nogil  # ahead of `total`
    cdef double total(self, const Term* terms, size_t n) noexcept nogil
    cdef int update(self, uint32_t key, label_t label, float step, float clock) except -1 nogil
