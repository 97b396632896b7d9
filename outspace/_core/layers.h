// The integer kernels of the network, as plain loops, for AVX2 and for AVX-512. All give the same
// numbers.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>

// A layer's weights lie in panels [outputs / PANEL][inputs / 4][PANEL][4], the last one padded.
const int PANEL = 64;

// See Dense.
struct Matrix {
    const int8_t* weights;
    const int32_t* biases;
    const int32_t* factors;
    int n_in, n_out;
    bool is_light;

    Matrix panel(int first) const {
        return {weights + size_t(first) * n_in, biases + first, factors + first, n_in,
                std::min(n_out - first, PANEL), is_light};
    }
};

static inline int32_t four_at(const uint8_t* levels) {
    int32_t four;
    std::memcpy(&four, levels, 4);
    return four;
}

namespace portable {

static void sum_levels(int16_t* __restrict out, const uint8_t* const* rows, int n_rows, int n) {
    for (int at = 0; at < (n & -32); ++at) out[at] = int16_t(-128 * n_rows);
    for (int row = 0; row < n_rows; ++row) {
        const uint8_t* __restrict levels = rows[row];
        for (int at = 0; at < (n & -32); ++at) out[at] += levels[at];
    }
}

static void to_levels(uint8_t* __restrict out, const int16_t* __restrict sums, int zero, int n) {
    for (int at = 0; at < (n & -32); ++at) {
        const int level = sums[at] + zero;
        out[at] = uint8_t(level < 0 ? 0 : level > 255 ? 255 : level);
    }
}

static inline int clamped(int value, int low, int high) {
    return std::min(std::max(value, low), high);
}

static void add_rectified(uint8_t* __restrict levels, const int16_t* __restrict sums, int n) {
    for (int at = 0; at < (n & -32); ++at) {
        levels[at] = uint8_t(clamped(levels[at] + sums[at], levels[at], 255));
    }
}

static void scan_step(uint8_t* __restrict out, int16_t* __restrict states,
                      const int16_t* __restrict gates, const int16_t* __restrict candidates, int n) {
    for (int at = 0; at < (n & -32); ++at) {
        out[at] = uint8_t(clamped(((states[at] + 8) >> 4) + 128, 0, 255));
        const int way = clamped(candidates[at] - states[at], -0x8000, 0x7FFF);
        states[at] += int16_t((way * clamped(gates[at], 0, 255) + 128) >> 8);
    }
}

static void multiply_row(int16_t* out, const uint8_t* levels, const int8_t* weights,
                         const int32_t* biases, const int32_t* factors, int n_in, int n_out) {
    for (int first = 0; first < n_out; first += 8) {
        const int8_t* block = weights + first / PANEL * PANEL * n_in + first % PANEL * 4;
        int32_t sums[32] = {};
        for (int at = 0; at < n_in; at += 4, block += 4 * PANEL) {
            uint8_t repeated[32];
            for (int lane = 0; lane < 8; ++lane) std::memcpy(repeated + 4 * lane, levels + at, 4);
            for (int i = 0; i < 32; ++i) sums[i] += int16_t(repeated[i] * block[i]);
        }
        for (int lane = 0; lane < 8; ++lane) {
            const int32_t* parts = sums + 4 * lane;
            // Unsigned, so that a damaged model wraps around as it does in the vector kernel.
            const uint32_t sum = uint32_t(parts[0] + parts[1] + parts[2] + parts[3]);
            const uint32_t scaled = (sum + biases[first + lane]) * factors[first + lane];
            out[first + lane] = int16_t(scaled >> 16);
        }
    }
}

static void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                     size_t n_rows) {
    for (; n_rows; --n_rows, levels += stride, out += matrix.n_out) {
        multiply_row(out, levels, matrix.weights, matrix.biases, matrix.factors, matrix.n_in,
                     matrix.n_out);
    }
}

}  // namespace portable

#if defined(__GNUC__) && defined(__x86_64__)
#define OUTSPACE_AVX2
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))

namespace avx2 {

typedef uint32_t Sums __attribute__((vector_size(32)));

AVX2 static inline __m256i block_at(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

AVX2 static inline __m256i widened(const uint8_t* from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

AVX2 static void sum_levels(int16_t* out, const uint8_t* const* rows, int n_rows, int n) {
    for (int at = 0; at < n; at += 32) {
        __m256i low = _mm256_set1_epi16(int16_t(-128 * n_rows)), high = low;
#pragma GCC unroll 5
        for (int row = 0; row < n_rows; ++row) {
            low = _mm256_add_epi16(low, widened(rows[row] + at));
            high = _mm256_add_epi16(high, widened(rows[row] + at + 16));
        }
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at), low);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at + 16), high);
    }
}

AVX2 static inline void store(void* to, __m256i block) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), block);
}

// 32 numbers, each kept within 0 and 255.
AVX2 static inline __m256i narrowed(__m256i low, __m256i high) {
    return _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xD8);
}

AVX2 static void to_levels(uint8_t* out, const int16_t* sums, int zero, int n) {
    const __m256i shift = _mm256_set1_epi16(int16_t(zero));
    for (int at = 0; at < n; at += 32) {
        store(out + at, narrowed(_mm256_adds_epi16(block_at(sums + at), shift),
                                 _mm256_adds_epi16(block_at(sums + at + 16), shift)));
    }
}

AVX2 static void add_rectified(uint8_t* levels, const int16_t* sums, int n) {
    for (int at = 0; at < n; at += 32) {
        const __m256i added = narrowed(block_at(sums + at), block_at(sums + at + 16));
        store(levels + at, _mm256_adds_epu8(block_at(levels + at), added));
    }
}

AVX2 static void scan_step(uint8_t* out, int16_t* states, const int16_t* gates,
                           const int16_t* candidates, int n) {
    const __m256i shut = _mm256_setzero_si256(), open = _mm256_set1_epi16(255);
    const __m256i sixteenth = _mm256_set1_epi16(1 << 11), zero = _mm256_set1_epi16(128);
    for (int first = 0; first < n; first += 32) {
        __m256i levels[2];
        for (int half = 0, at = first; half < 2; ++half, at += 16) {
            const __m256i state = block_at(states + at);
            const __m256i way = _mm256_subs_epi16(block_at(candidates + at), state);
            const __m256i gate = _mm256_min_epi16(_mm256_max_epi16(block_at(gates + at), shut), open);
            const __m256i moved = _mm256_mulhrs_epi16(way, _mm256_slli_epi16(gate, 7));
            levels[half] = _mm256_add_epi16(_mm256_mulhrs_epi16(state, sixteenth), zero);
            store(states + at, _mm256_add_epi16(state, moved));
        }
        store(out + first, narrowed(levels[0], levels[1]));
    }
}

// GROUPS times eight outputs of a row, whose sums stay in registers. Widening a sum costs as much as
// a product, so the products of DEPTH fours of inputs are first added in 16 bits.
template <int GROUPS, int DEPTH>
AVX2 static inline void multiply_row(int16_t* out, const Matrix& panel, const uint8_t* levels) {
    const __m256i ones = _mm256_set1_epi16(1);
    const int8_t* weights = panel.weights;
    Sums sums[GROUPS];
#pragma GCC unroll 8
    for (int group = 0; group < GROUPS; ++group) {
        sums[group] = Sums(block_at(panel.biases + 8 * group));
    }
    for (int at = 0; at < panel.n_in; at += 4 * DEPTH, weights += 4 * DEPTH * PANEL) {
        __m256i repeated[DEPTH];
#pragma GCC unroll 4
        for (int four = 0; four < DEPTH; ++four) {
            repeated[four] = _mm256_set1_epi32(four_at(levels + at + 4 * four));
        }
#pragma GCC unroll 8
        for (int group = 0; group < GROUPS; ++group) {
            __m256i pairs = _mm256_setzero_si256();
#pragma GCC unroll 4
            for (int four = 0; four < DEPTH; ++four) {
                const __m256i block = block_at(weights + 4 * PANEL * four + 32 * group);
                pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(repeated[four], block));
            }
            sums[group] += Sums(_mm256_madd_epi16(pairs, ones));
            asm("" : "+x"(sums[group]));  // Else GCC moves the sums to memory.
        }
    }
#pragma GCC unroll 8
    for (int group = 0; group < GROUPS; ++group) {
        const Sums product = sums[group] * Sums(block_at(panel.factors + 8 * group));
        const __m256i scaled = _mm256_srai_epi32(__m256i(product), 16);
        _mm_storeu_si128(reinterpret_cast<__m128i*>(out + 8 * group),
                         _mm_packs_epi32(_mm256_castsi256_si128(scaled),
                                         _mm256_extracti128_si256(scaled, 1)));
    }
}

template <int GROUPS>
AVX2 static void multiply_panel(int16_t* out, const Matrix& matrix, int first,
                                const uint8_t* levels, size_t stride, size_t n_rows) {
    const Matrix panel = matrix.panel(first);
    for (; n_rows; --n_rows, levels += stride, out += matrix.n_out) {
        if (panel.is_light) multiply_row<GROUPS, 4>(out, panel, levels);
        else multiply_row<GROUPS, 1>(out, panel, levels);
    }
}

// A panel at a time, which stays in the nearest cache while all the rows pass.
static void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                     size_t n_rows) {
    static constexpr decltype(&multiply_panel<1>) by_groups[] = {
        multiply_panel<1>, multiply_panel<2>, multiply_panel<3>, multiply_panel<4>,
        multiply_panel<5>, multiply_panel<6>, multiply_panel<7>, multiply_panel<8>};
    for (int at = 0; at < matrix.n_out; at += PANEL) {
        by_groups[matrix.panel(at).n_out / 8 - 1](out + at, matrix, at, levels, stride, n_rows);
    }
}

}  // namespace avx2
#undef AVX2

#define TARGET __attribute__((target("avx512bw")))
namespace avx512 {
TARGET static inline __m512i add_products(__m512i sums, __m512i levels, __m512i weights) {
    const __m512i pairs = _mm512_maddubs_epi16(levels, weights);
    return _mm512_add_epi32(sums, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1)));
}
#include "wide.h"
}
#undef TARGET

#define TARGET __attribute__((target("avx512bw,avx512vnni")))
namespace vnni {
TARGET static inline __m512i add_products(__m512i sums, __m512i levels, __m512i weights) {
    return _mm512_dpbusd_epi32(sums, levels, weights);
}
#include "wide.h"
}
#undef TARGET
#endif
