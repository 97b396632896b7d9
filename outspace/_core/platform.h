// The little that differs between compilers, apart from SIMD.
#pragma once
#include <chrono>

static inline void outspace_prefetch(const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
#endif
}

static inline double outspace_seconds() {
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}
