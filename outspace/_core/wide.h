// A layer in 512-bit registers. layers.h includes this for each way to multiply bytes, inside a
// namespace that defines TARGET and add_products.

using avx2::add_rectified;
using avx2::scan_step;
using avx2::sum_levels;
using avx2::to_levels;

typedef uint32_t Sums __attribute__((vector_size(64)));

// PARTS times sixteen outputs of ROWS rows, which share each load of weights. The last part may have
// only eight.
template <int PARTS, int ROWS>
TARGET static inline void multiply_rows(int16_t* out, int n_out, const Matrix& panel,
                                        const uint8_t* levels, size_t stride) {
    const int8_t* weights = panel.weights;
    Sums sums[ROWS * PARTS] = {};
    for (const uint8_t* end = levels + panel.n_in; levels < end; levels += 4) {
#pragma GCC unroll 16
        for (int at = 0; at < ROWS * PARTS; ++at) {
            const __m512i repeated = _mm512_set1_epi32(four_at(levels + at / PARTS * stride));
            const __m512i block = _mm512_loadu_si512(weights + at % PARTS * 64);
            sums[at] = Sums(add_products(__m512i(sums[at]), repeated, block));
        }
        weights += 4 * PANEL;
    }
#pragma GCC unroll 16
    for (int at = 0; at < ROWS * PARTS; ++at) {
        const int row = at / PARTS, first = at % PARTS * 16;
        const __mmask16 used = panel.n_out < first + 16 ? 0xFF : 0xFFFF;
        const Sums sum = sums[at] + Sums(_mm512_maskz_loadu_epi32(used, panel.biases + first));
        const Sums scaled = sum * Sums(_mm512_maskz_loadu_epi32(used, panel.factors + first));
        _mm512_mask_cvtepi32_storeu_epi16(out + row * n_out + first, used, __m512i(scaled >> 16));
    }
}

template <int PARTS>
TARGET static void multiply_panel(int16_t* out, const Matrix& matrix, int first,
                                  const uint8_t* levels, size_t stride, size_t n_rows) {
    const Matrix panel = matrix.panel(first);
    const int n_out = matrix.n_out;
    for (; n_rows >= 4; n_rows -= 4, levels += 4 * stride, out += 4 * n_out) {
        multiply_rows<PARTS, 4>(out, n_out, panel, levels, stride);
    }
    for (; n_rows; --n_rows, levels += stride, out += n_out) {
        multiply_rows<PARTS, 1>(out, n_out, panel, levels, stride);
    }
}

static void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                     size_t n_rows) {
    static constexpr decltype(&multiply_panel<1>) by_parts[] = {
        multiply_panel<1>, multiply_panel<2>, multiply_panel<3>, multiply_panel<4>};
    for (int at = 0; at < matrix.n_out; at += PANEL) {
        by_parts[(matrix.panel(at).n_out - 1) / 16](out + at, matrix, at, levels, stride, n_rows);
    }
}
