// The integer kernels of the network, as plain loops, for AVX2 and for VNNI. All give the same
// numbers.
#pragma once
#include <cstdint>
#include <cstring>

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

static void multiply(int16_t* out, const uint8_t* levels, const int8_t* weights,
                     const int32_t* biases, const int32_t* factors, int n_in, int n_out) {
    for (int first = 0; first < n_out; first += 8) {
        int32_t sums[32] = {};
        for (int at = 0; at < n_in; at += 4, weights += 32) {
            uint8_t repeated[32];
            for (int lane = 0; lane < 8; ++lane) std::memcpy(repeated + 4 * lane, levels + at, 4);
            for (int i = 0; i < 32; ++i) sums[i] += int16_t(repeated[i] * weights[i]);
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

}  // namespace portable

#if defined(__GNUC__) && defined(__x86_64__)
#define OUTSPACE_AVX2
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))

namespace avx2 {

AVX2 static inline __m256i block_at(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

AVX2 static inline __m256i widened(const uint8_t* from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

AVX2 static void sum_levels(int16_t* out, const uint8_t* const* rows, int n_rows, int n) {
    for (int at = 0; at < n; at += 32) {
        __m256i low = _mm256_set1_epi16(int16_t(-128 * n_rows)), high = low;
        for (int row = 0; row < n_rows; ++row) {
            low = _mm256_add_epi16(low, widened(rows[row] + at));
            high = _mm256_add_epi16(high, widened(rows[row] + at + 16));
        }
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at), low);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at + 16), high);
    }
}

AVX2 static void to_levels(uint8_t* out, const int16_t* sums, int zero, int n) {
    const __m256i shift = _mm256_set1_epi16(int16_t(zero));
    for (int at = 0; at < n; at += 32) {
        const __m256i mixed = _mm256_packus_epi16(_mm256_adds_epi16(block_at(sums + at), shift),
                                                  _mm256_adds_epi16(block_at(sums + at + 16), shift));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + at),
                            _mm256_permute4x64_epi64(mixed, 0xD8));
    }
}

// GROUPS times eight outputs, whose sums stay in registers.
template <int GROUPS>
AVX2 static inline void multiply_groups(int16_t* out, const uint8_t* levels, const int8_t* weights,
                                        const int32_t* biases, const int32_t* factors, int n_in) {
    const __m256i ones = _mm256_set1_epi16(1);
    __m256i sums[GROUPS];
#pragma GCC unroll 4
    for (int group = 0; group < GROUPS; ++group) sums[group] = block_at(biases + 8 * group);
    for (int at = 0; at < n_in; at += 4) {
        int32_t four;
        std::memcpy(&four, levels + at, 4);
        const __m256i repeated = _mm256_set1_epi32(four);
#pragma GCC unroll 4
        for (int group = 0; group < GROUPS; ++group) {
            const __m256i block = block_at(weights + 8 * (group * n_in + at));
            const __m256i pairs = _mm256_maddubs_epi16(repeated, block);
            sums[group] = _mm256_add_epi32(sums[group], _mm256_madd_epi16(pairs, ones));
        }
    }
#pragma GCC unroll 4
    for (int group = 0; group < GROUPS; ++group) {
        const __m256i scaled =
            _mm256_srai_epi32(_mm256_mullo_epi32(sums[group], block_at(factors + 8 * group)), 16);
        _mm_storeu_si128(reinterpret_cast<__m128i*>(out + 8 * group),
                         _mm_packs_epi32(_mm256_castsi256_si128(scaled),
                                         _mm256_extracti128_si256(scaled, 1)));
    }
}

AVX2 static void multiply(int16_t* out, const uint8_t* levels, const int8_t* weights,
                          const int32_t* biases, const int32_t* factors, int n_in, int n_out) {
    for (int at = 0; at < n_out; at += 32, weights += 32 * n_in) {
        const int groups = (n_out - at) / 8;
        (groups == 1   ? multiply_groups<1>
         : groups == 2 ? multiply_groups<2>
         : groups == 3 ? multiply_groups<3>
                       : multiply_groups<4>)(out + at, levels, weights, biases + at, factors + at,
                                             n_in);
    }
}

}  // namespace avx2
#undef AVX2

#define VNNI __attribute__((target("avx2,avx512f,avx512vl,avx512vnni")))
namespace vnni {

using avx2::block_at;
using avx2::sum_levels;
using avx2::to_levels;

// As above, but one instruction multiplies and adds, and each half of a sum takes four inputs.
template <int GROUPS>
VNNI static inline void multiply_groups(int16_t* out, const uint8_t* levels, const int8_t* weights,
                                        const int32_t* biases, const int32_t* factors, int n_in) {
    const __m512i halves = _mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    __m512i sums[GROUPS] = {};
    for (int at = 0; at < n_in; at += 8) {
        long long eight;
        std::memcpy(&eight, levels + at, 8);
        const __m512i repeated = _mm512_permutexvar_epi32(halves, _mm512_set1_epi64(eight));
#pragma GCC unroll 8
        for (int group = 0; group < GROUPS; ++group) {
            const __m512i block = _mm512_loadu_si512(weights + 8 * (group * n_in + at));
            sums[group] = _mm512_dpbusd_epi32(sums[group], repeated, block);
        }
    }
#pragma GCC unroll 8
    for (int group = 0; group < GROUPS; ++group) {
        const __m256i both = _mm256_add_epi32(_mm512_castsi512_si256(sums[group]),
                                              _mm512_extracti64x4_epi64(sums[group], 1));
        const __m256i total = _mm256_add_epi32(both, block_at(biases + 8 * group));
        const __m256i scaled = _mm256_mullo_epi32(total, block_at(factors + 8 * group));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(out + 8 * group),
                         _mm256_cvtepi32_epi16(_mm256_srai_epi32(scaled, 16)));
    }
}

VNNI static void multiply(int16_t* out, const uint8_t* levels, const int8_t* weights,
                          const int32_t* biases, const int32_t* factors, int n_in, int n_out) {
    static constexpr decltype(&multiply_groups<1>) by_groups[] = {
        multiply_groups<1>, multiply_groups<2>, multiply_groups<3>, multiply_groups<4>,
        multiply_groups<5>, multiply_groups<6>, multiply_groups<7>, multiply_groups<8>};
    for (int at = 0; at < n_out; at += 64, weights += 64 * n_in) {
        const int groups = n_out - at < 64 ? (n_out - at) / 8 : 8;
        by_groups[groups - 1](out + at, levels, weights, biases + at, factors + at, n_in);
    }
}

}  // namespace vnni
#undef VNNI
#endif
