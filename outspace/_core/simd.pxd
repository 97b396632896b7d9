# Row kernels, bound at import to the widest variant that the CPU has.
# Every row holds `stride` floats, a multiple of LANES; alignment does not matter.
from libc.stdint cimport int16_t

# out = the sum of `rows`, in their order. `out` may be one of them.
cdef void (*sum_rows)(float* out, const float** rows, int n_rows, int stride) noexcept nogil
# out += scale * row
cdef void (*add_row)(float* out, const float* row, float scale, int stride) noexcept nogil
# out[n] += steps, for whole rows
cdef void (*add_steps)(int16_t* out, const int16_t* steps, int n) noexcept nogil
# out[n] = step * steps, for whole rows
cdef void (*to_scores)(float* out, const int16_t* steps, float step, int n) noexcept nogil
# The first index of the highest score; `lead` is its distance to the runner-up.
cdef int (*best_label)(const float* scores, int stride, float* lead) noexcept nogil
