# Bytes of UTF-8, written without the GIL.
cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, strlen


@cython.final
cdef class Output:
    cdef char* data
    cdef size_t size, capacity

    def __dealloc__(self):
        free(self.data)

    cdef bytes written(self):
        return self.data[:self.size] if self.size else b""

    cdef int reserve(self, size_t capacity) except -1 nogil:
        cdef char* data = <char*>realloc(self.data, max(capacity, self.capacity) + 1)
        if not data:
            raise MemoryError()
        self.data, self.capacity = data, max(capacity, self.capacity)
        return 0

    cdef inline char* extend(self, size_t n) except NULL nogil:
        """Return where to write `n` more bytes."""
        if self.size + n >= self.capacity:
            self.reserve(2 * (self.size + n) + 64)
        self.size += n
        return self.data + self.size - n

    cdef inline int put(self, char byte) except -1 nogil:
        self.extend(1)[0] = byte
        return 0

    cdef inline int put_bytes(self, const char* data, size_t n) except -1 nogil:
        memcpy(self.extend(n), data, n)
        return 0

    cdef inline int put_ascii(self, const char* text) except -1 nogil:
        return self.put_bytes(text, strlen(text))

    cdef inline int put_number(self, uint64_t number) except -1 nogil:
        cdef uint64_t rest = number
        cdef size_t n_digits = 1
        while rest >= 10:
            rest, n_digits = rest // 10, n_digits + 1
        cdef char* digits = self.extend(n_digits)
        while n_digits:
            n_digits -= 1
            digits[n_digits] = c"0" + number % 10
            number //= 10
        return 0

    cdef inline int put_character(self, uint32_t code) except -1 nogil:
        if code < 0x80:
            return self.put(code)
        if 0xD800 <= code < 0xE000:  # UTF-8 has no place for half a pair.
            code = 0xFFFD
        cdef int n_more = 1 + (code >= 0x800) + (code >= 0x10000)
        self.put(<char>(0xFF80 >> n_more | code >> 6 * n_more))
        while n_more:
            n_more -= 1
            self.put(<char>(0x80 | code >> 6 * n_more & 0x3F))
        return 0

    cdef inline int put_letters(self, Letters text) except -1 nogil:
        cdef Py_ssize_t at
        if text.is_ascii:
            return self.put_bytes(text.data, text.length)
        for at in range(text.length):
            self.put_character(letter_at(text, at))
        return 0
