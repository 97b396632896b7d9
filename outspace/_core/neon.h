// The integer kernels of the network for 64-bit ARM. They give the same numbers as layers.h.
#pragma once
#include "layers.h"

#if defined(__GNUC__) && defined(__aarch64__) && !defined(__AARCH64EB__)
#define OUTSPACE_NEON
#include <arm_neon.h>

namespace neon {

static void sum_levels(int16_t* out, const uint8_t* const* rows, int n_rows, int n) {
    for (int at = 0; at < n; at += 16) {
        uint16x8_t low = vdupq_n_u16(uint16_t(-128 * n_rows)), high = low;
        for (int row = 0; row < n_rows; ++row) {
            const uint8x16_t levels = vld1q_u8(rows[row] + at);
            low = vaddw_u8(low, vget_low_u8(levels));
            high = vaddw_high_u8(high, levels);
        }
        vst1q_s16(out + at, vreinterpretq_s16_u16(low));
        vst1q_s16(out + at + 8, vreinterpretq_s16_u16(high));
    }
}

static void to_levels(uint8_t* out, const int16_t* sums, int zero, int n) {
    const int16x8_t shift = vdupq_n_s16(int16_t(zero));
    for (int at = 0; at < n; at += 8) {
        vst1_u8(out + at, vqmovun_s16(vqaddq_s16(vld1q_s16(sums + at), shift)));
    }
}

static void add_rectified(uint8_t* levels, const int16_t* sums, int n) {
    for (int at = 0; at < n; at += 8) {
        vst1_u8(levels + at, vqadd_u8(vld1_u8(levels + at), vqmovun_s16(vld1q_s16(sums + at))));
    }
}

static void scan_step(uint8_t* out, int16_t* states, const int16_t* gates,
                      const int16_t* candidates, int n) {
    for (int at = 0; at < n; at += 8) {
        const int16x8_t state = vld1q_s16(states + at);
        const int16x8_t way = vqsubq_s16(vld1q_s16(candidates + at), state);
        const uint16x8_t gate = vshll_n_u8(vqmovun_s16(vld1q_s16(gates + at)), 7);
        vst1_u8(out + at, vqmovun_s16(vaddq_s16(vrshrq_n_s16(state, 4), vdupq_n_s16(128))));
        vst1q_s16(states + at, vaddq_s16(state, vqrdmulhq_s16(way, vreinterpretq_s16_u16(gate))));
    }
}

#define TARGET
TARGET static inline uint32x4_t add_products(uint32x4_t sums, uint8x16_t a, uint8x16_t b) {
    const uint16x8_t low = vmull_u8(vget_low_u8(a), vget_low_u8(b)), high = vmull_high_u8(a, b);
    return vaddq_u32(sums, vpaddq_u32(vpaddlq_u16(low), vpaddlq_u16(high)));
}
#include "neon_layer.h"
#undef TARGET

}  // namespace neon

#if defined(__ARM_FEATURE_DOTPROD)
#define TARGET
static inline bool has_dot_products() { return true; }
#elif defined(__linux__) && !defined(__clang__) && __GNUC__ >= 9
#include <sys/auxv.h>
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
static inline bool has_dot_products() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#endif

#ifdef TARGET
#define OUTSPACE_DOTPROD
namespace dotprod {
using neon::add_rectified;
using neon::scan_step;
using neon::sum_levels;
using neon::to_levels;

TARGET static inline uint32x4_t add_products(uint32x4_t sums, uint8x16_t a, uint8x16_t b) {
    return vdotq_u32(sums, a, b);
}
#include "neon_layer.h"
}
#undef TARGET
#endif
#endif
