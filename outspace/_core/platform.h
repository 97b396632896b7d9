// The little that differs between compilers and systems, apart from SIMD.
#pragma once
#include <chrono>
#include <cstdlib>
#include <new>
#include <vector>
#ifdef __linux__
#include <sys/mman.h>
#endif

static inline void outspace_prefetch(const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
    asm volatile("");  // Else GCC drops the calls of a function that only prefetches.
#endif
}

static inline double outspace_seconds() {
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}

// For tables that are read at random. They start on a cache line, and large ones ask for huge
// pages, because with small pages most reads would also miss the address cache.
template <class T>
struct TableAllocator {
    typedef T value_type;
    TableAllocator() = default;
    template <class Other> TableAllocator(const TableAllocator<Other>&) {}
    bool operator==(const TableAllocator&) const { return true; }
    bool operator!=(const TableAllocator&) const { return false; }

    T* allocate(size_t n) {
        const size_t line = 64, huge_page = 2 << 20, size = n * sizeof(T);
        void* memory = nullptr;
#ifdef _WIN32
        memory = _aligned_malloc(size, line);
#else
        if (posix_memalign(&memory, size < huge_page ? line : huge_page, size)) memory = nullptr;
#endif
        if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
        if (size >= huge_page) madvise(memory, size, MADV_HUGEPAGE);
#endif
        return static_cast<T*>(memory);
    }

    void deallocate(T* memory, size_t) {
#ifdef _WIN32
        _aligned_free(memory);
#else
        free(memory);
#endif
    }
};

template <class T> using Table = std::vector<T, TableAllocator<T>>;
