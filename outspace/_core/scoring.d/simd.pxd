from libc.stdint cimport int16_t

cdef extern from "simd.h" nogil:
    # Every row holds `stride` numbers, a multiple of LANES; alignment does not matter.
    cdef cppclass Kernels:
        const char* name
        # out = the sum of `rows`, in their order. `out` may be one of them.
        void sum_rows(float* out, const float** rows, int n_rows, int stride) noexcept
        # out += scale * row
        void add_row(float* out, const float* row, float scale, int stride) noexcept
        # out[n] += steps, for whole rows
        void add_steps(int16_t* out, const int16_t* steps, int n) noexcept
        # out[n] = step * steps, for whole rows
        void to_scores(float* out, const int16_t* steps, float step, int n) noexcept
        # The first index of the highest score; `lead` is its distance to the runner-up.
        int best_label(const float* scores, int stride, float* lead) noexcept

cdef Kernels kernels  # at import, the widest variant that the CPU has
