// The variants of the row kernels that this compiler can build and this CPU can run.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "layers.h"
#include "neon.h"

struct Kernels {
    const char* name;
    void (*sum_rows)(float*, const float* const*, int, int);
    void (*add_row)(float*, const float*, float, int);
    void (*add_steps)(int16_t*, const int16_t*, int);
    void (*to_scores)(float*, const int16_t*, float, int);
    void (*add_scores)(float*, const int16_t*, float, int);
    int (*best_label)(const float*, int, float*);
    void (*sum_levels)(int16_t*, const uint8_t* const*, int, int);
    void (*to_levels)(uint8_t*, const int16_t*, int, int);
    void (*add_rectified)(uint8_t*, const int16_t*, int);
    void (*scan_step)(uint8_t*, int16_t*, const int16_t*, const int16_t*, int);
    void (*multiply)(int16_t*, const Matrix&, const uint8_t*, size_t, size_t);
};

#define TARGET
namespace portable {
const int WIDTH = 1;
typedef float Floats;
static inline Floats swapped(Floats lanes, int) { return lanes; }
#include "kernels.h"
}

#ifdef __GNUC__
namespace vector128 {  // SSE2 or NEON
const int WIDTH = 4;
typedef float Floats __attribute__((vector_size(16)));
// Each lane changes places with the one that is `d` away.
static inline Floats swapped(Floats v, int d) { return Floats{v[d], v[1 ^ d], v[2 ^ d], v[3 ^ d]}; }
#include "kernels.h"
}
#endif
#undef TARGET

#ifdef OUTSPACE_AVX2
#define TARGET __attribute__((target("avx2")))
namespace avx2 {
const int WIDTH = 8;
typedef float Floats __attribute__((vector_size(32)));
TARGET static inline Floats swapped(Floats v, int d) {
    return d == 4 ? _mm256_permute2f128_ps(v, v, 1)
         : d == 2 ? _mm256_permute_ps(v, 0x4E) : _mm256_permute_ps(v, 0xB1);
}
#include "kernels.h"
}
#undef TARGET
#endif

#define KERNELS(title, name, layers) \
    Kernels{title, name::sum_rows, name::add_row, name::add_steps, name::to_scores, \
            name::add_scores, name::best_label, layers::sum_levels, layers::to_levels, \
            layers::add_rectified, layers::scan_step, layers::multiply}

// Slowest first.
static inline std::vector<Kernels> usable_kernels() {
    std::vector<Kernels> usable{KERNELS("portable", portable, portable)};
#ifdef __GNUC__
    usable.push_back(KERNELS("vector128", vector128, portable));
#endif
#ifdef OUTSPACE_AVX2
    if (__builtin_cpu_supports("avx2")) usable.push_back(KERNELS("avx2", avx2, avx2));
    if (__builtin_cpu_supports("avx512bw")) {
        usable.push_back(KERNELS("avx512", avx2, avx512));
        if (__builtin_cpu_supports("avx512vnni")) usable.push_back(KERNELS("vnni", avx2, vnni));
    }
#endif
#ifdef OUTSPACE_NEON
    usable.push_back(KERNELS("neon", vector128, neon));
#endif
#ifdef OUTSPACE_DOTPROD
    if (has_dot_products()) usable.push_back(KERNELS("dotprod", vector128, dotprod));
#endif
    return usable;
}
