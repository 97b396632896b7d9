# Types and small services that every module shares.
from libc.stdint cimport int32_t

ctypedef int32_t label_t

cdef enum:
    NO_LABEL = -1  # beyond the edge of the input, or unknown in gold
    NO_SITE = -1  # label arrays keep NO_LABEL at this index, so reading a neighbour never branches
    LANES = 8  # rows of scores are padded to a multiple of this

cdef extern from "platform.h" nogil:
    void prefetch "outspace_prefetch"(const void* address) noexcept
    double seconds "outspace_seconds"() noexcept

    cdef cppclass Table[T]:  # a vector in memory that suits random reads
        T& operator[](size_t at) noexcept
        T& back() noexcept
        T* data() noexcept
        size_t size() noexcept
        void clear() noexcept
        void assign(size_t size, const T& filler) except +
        void push_back(const T& item) except +
        void reserve(size_t size) except +
        void resize(size_t size) except +
        void resize(size_t size, const T& filler) except +


cdef inline int padded(int n_labels) noexcept nogil:
    return (n_labels + LANES - 1) // LANES * LANES
