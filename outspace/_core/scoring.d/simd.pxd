from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t

cdef extern from "simd.h" nogil:
    enum: PANEL  # outputs of a layer whose weights lie together

    ctypedef struct Matrix:  # See Dense.
        const int8_t* weights
        const int32_t* biases
        const int32_t* factors
        int n_in
        int n_out
        bint is_light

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
        # out[n] += step * steps, for whole rows
        void add_scores(float* out, const int16_t* steps, float step, int n) noexcept
        # out[n] = the sum of `rows`, less 128 for each; n is a multiple of 32
        void sum_levels(int16_t* out, const uint8_t** rows, int n_rows, int n) noexcept
        # out[n] = sums + zero, kept within 0 and 255; n is a multiple of 32
        void to_levels(uint8_t* out, const int16_t* sums, int zero, int n) noexcept
        # levels[n] += sums where those are positive, up to 255; n is a multiple of 32
        void add_rectified(uint8_t* levels, const int16_t* sums, int n) noexcept
        # out[n] = the states / 16 as signed levels. Then each state moves gates / 256 of the way to
        # its candidate, a gate being kept within 0 and 255; n is a multiple of 32
        void scan_step(uint8_t* out, int16_t* states, const int16_t* gates,
                       const int16_t* candidates, int n) noexcept
        # out[n_rows, n_out], from rows of levels that lie `stride` apart
        void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                      size_t n_rows) noexcept
        # The first index of the highest score; `lead` is its distance to the runner-up.
        int best_label(const float* scores, int stride, float* lead) noexcept

cdef Kernels kernels  # at import, the widest variant that the CPU has
