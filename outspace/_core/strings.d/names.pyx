# Where a text may hold one of many names.
cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

cdef uint64_t NO_LETTERS = 0xCBF29CE484222325ULL


cdef inline uint64_t with_letter(uint64_t state, unsigned int letter) noexcept:
    state = (state ^ letter) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline uint64_t prefix_bits(uint64_t state) noexcept:
    return 1ULL << (state & 63) | 1ULL << (state >> 6 & 63)


cdef inline uint64_t name_bits(uint64_t state, bint needs_capital) noexcept:
    state >>= 12 * needs_capital
    return 1ULL << (state >> 12 & 63) | 1ULL << (state >> 18 & 63)


@cython.final
cdef class NameFilter:
    """A Bloom filter of names and of all their prefixes, blind to spaces and to most capitals.

    It knows characters, so it serves any tokenizer, and most words cost it one look at memory.
    `fold(character)` gives the letters that one beyond ASCII stands for.
    """

    cdef vector[uint64_t] table
    cdef Py_ssize_t most_words
    cdef dict folded
    cdef object fold

    def __cinit__(self, list names not None, fold):
        cdef str name
        cdef Py_ssize_t at
        cdef uint64_t state
        self.folded, self.fold = {}, fold
        self.table.resize(1 << (sum(map(len, names)) // 4).bit_length())
        # A word may be only an accent, which lengthens no prefix.
        self.most_words = 4 * max(map(len, names), default=0)
        for name in names:
            state = NO_LETTERS
            for at in range(len(name)):
                state = self.extended(state, name[at], True)
            self.slot(state)[0] |= name_bits(state, "A" <= name[:1] < "[")

    def candidates(self, str text not None, word_starts, word_ends):
        """List the (first, after) of each run of words that may be a name. None is missed."""
        cdef Integers starts = Integers(word_starts), ends = Integers(word_ends)
        cdef Py_ssize_t first, last, at, n_words = starts.size, length = len(text)
        cdef Py_UCS4 initial
        cdef uint64_t state, bits
        cdef list found = []
        for first in range(n_words):
            if first and starts.at(first) == starts.at(first - 1):  # within a multiword token
                continue
            if not 0 <= starts.at(first) < length:
                continue
            state, initial = NO_LETTERS, text[starts.at(first)]
            for last in range(first, min(n_words, first + self.most_words)):
                if last + 1 < n_words and starts.at(last) == starts.at(last + 1):
                    continue
                for at in range(max(starts.at(last), 0), min(ends.at(last), length)):
                    state = self.extended(state, text[at], False)
                bits = self.slot(state)[0]
                if ~bits & prefix_bits(state):
                    break
                if not ~bits & name_bits(state, False) or not (
                        "a" <= initial <= "z" or ~bits & name_bits(state, True)):
                    found.append((first, last + 1))
        return found

    cdef inline uint64_t* slot(self, uint64_t state) noexcept:
        return &self.table[state >> 32 & self.table.size() - 1]

    cdef inline uint64_t extended(self, uint64_t state, Py_UCS4 character, bint adds) except? 0:
        cdef unsigned int code = character
        cdef Py_UCS4 letter
        if code <= c" ":
            return state
        if code < 128:
            state = with_letter(state, code + 32 * (c"A" <= code <= c"Z"))
        else:
            letters = self.folded.get(code)
            if letters is None:
                letters = self.folded[code] = self.fold(character)
            for letter in <str?>letters:
                state = with_letter(state, letter)
                if adds:
                    self.slot(state)[0] |= prefix_bits(state)
        if adds:
            self.slot(state)[0] |= prefix_bits(state)
        return state
