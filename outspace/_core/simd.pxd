# Row kernels, bound at import to the widest variant that the CPU has.
# Every row holds `stride` floats, a multiple of LANES; alignment does not matter.

# out = the sum of `rows`, in their order. `out` may be one of them.
cdef void (*sum_rows)(float* out, const float** rows, int n_rows, int stride) noexcept nogil
# out += scale * row
cdef void (*add_row)(float* out, const float* row, float scale, int stride) noexcept nogil
# The first index of the highest score; `lead` is its distance to the runner-up.
cdef int (*best_label)(const float* scores, int stride, float* lead) noexcept nogil
