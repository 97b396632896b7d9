// A layer in 512-bit registers. layers.h includes this for each way to multiply bytes, inside a
// namespace that defines TARGET and add_products.

using avx2::add_rectified;
using avx2::scan_step;
using avx2::sum_levels;
using avx2::to_levels;

typedef uint32_t Sums __attribute__((vector_size(64)));

// PARTS times sixteen outputs, of which only `width` exist.
template <int PARTS>
TARGET static void multiply_panel(int16_t* out, const uint8_t* levels, const int8_t* weights,
                                  const int32_t* biases, const int32_t* factors, int n_in,
                                  int width) {
    Sums sums[PARTS] = {};
    for (const uint8_t* end = levels + n_in; levels < end; levels += 4, weights += 4 * PANEL) {
        const __m512i repeated = _mm512_set1_epi32(four_at(levels));
#pragma GCC unroll 4
        for (int part = 0; part < PARTS; ++part) {
            const __m512i block = _mm512_loadu_si512(weights + 64 * part);
            sums[part] = Sums(add_products(__m512i(sums[part]), repeated, block));
        }
    }
#pragma GCC unroll 4
    for (int part = 0; part < PARTS; ++part) {
        const __mmask16 used = width < 16 * (part + 1) ? 0xFF : 0xFFFF;
        const Sums sum = sums[part] + Sums(_mm512_maskz_loadu_epi32(used, biases + 16 * part));
        const Sums scaled = sum * Sums(_mm512_maskz_loadu_epi32(used, factors + 16 * part));
        _mm512_mask_cvtepi32_storeu_epi16(out + 16 * part, used, __m512i(scaled >> 16));
    }
}

static void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                     size_t n_rows) {
    static constexpr decltype(&multiply_panel<1>) by_parts[] = {
        multiply_panel<1>, multiply_panel<2>, multiply_panel<3>, multiply_panel<4>};
    for (int at = 0; at < matrix.n_out; at += PANEL) {
        const Matrix panel = matrix.panel(at);
        for (size_t row = 0; row < n_rows; ++row) {
            by_parts[(panel.n_out - 1) / 16](out + row * matrix.n_out + at, levels + row * stride,
                                             panel.weights, panel.biases, panel.factors,
                                             panel.n_in, panel.n_out);
        }
    }
}
