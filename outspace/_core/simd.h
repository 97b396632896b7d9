// The variants of the row kernels that this compiler can build and this CPU can run.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

struct Kernels {
    const char* name;
    void (*sum_rows)(float*, const float* const*, int, int);
    void (*add_row)(float*, const float*, float, int);
    void (*add_steps)(int16_t*, const int16_t*, int);
    void (*to_scores)(float*, const int16_t*, float, int);
    int (*best_label)(const float*, int, float*);
};

#define TARGET
namespace portable {
const int WIDTH = 1;
typedef float Floats;
typedef int Ints;
#include "kernels.h"
}

#ifdef __GNUC__
namespace vector128 {  // SSE2 or NEON
const int WIDTH = 4;
typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));
#include "kernels.h"
}
#endif
#undef TARGET

#if defined(__GNUC__) && defined(__x86_64__)
#define OUTSPACE_AVX2
#define TARGET __attribute__((target("avx2")))
namespace avx2 {
const int WIDTH = 8;
typedef float Floats __attribute__((vector_size(32)));
typedef int Ints __attribute__((vector_size(32)));
#include "kernels.h"
}
#undef TARGET
#endif

#define KERNELS(name) \
    Kernels{#name, name::sum_rows, name::add_row, name::add_steps, name::to_scores, \
            name::best_label}

// Slowest first.
static inline std::vector<Kernels> usable_kernels() {
    std::vector<Kernels> usable{KERNELS(portable)};
#ifdef __GNUC__
    usable.push_back(KERNELS(vector128));
#endif
#ifdef OUTSPACE_AVX2
    if (__builtin_cpu_supports("avx2")) usable.push_back(KERNELS(avx2));
#endif
    return usable;
}
