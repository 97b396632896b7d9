# From a text to the marks at which its sentences could end.
cimport cython
from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    UNMET, NO_MARK, MARK


@cython.final
cdef class MarkFinder:
    """Finds where sentences could end. It tries `pattern` only where `first` matches a character.

    Most sentences end plainly: in a whole word, one stop, and then a capital or a new line. Those
    ends need no pattern and no rule.
    """

    cdef object match, match_first
    cdef WordSet abbreviations
    cdef vector[uint8_t] kinds  # of each character met so far

    def __cinit__(self, pattern, first, abbreviations):
        self.match, self.match_first = pattern.match, first.match
        self.abbreviations = WordSet(abbreviations)

    def marks(self, str text not None, Py_ssize_t at):
        """List the matches from `at` on. A plain end is only its offset, past any line feeds."""
        cdef Letters letters = letters_of(text)
        cdef list found = []
        at = max(at, 0)
        while at < letters.length:
            if not self.is_mark(letter_at(letters, at)):
                at += 1
            elif self.is_plain_end(text, at):
                at += 1
                while at < letters.length and letter_at(letters, at) == c"\n":
                    at += 1
                found.append(at)
            elif (mark := self.match(text, at)) is None:
                at += 1
            else:
                at = max(mark.end(), at + 1)
                found.append(mark)
        return found

    cdef inline bint is_mark(self, uint32_t character) except -1:
        if character >= self.kinds.size():
            self.kinds.resize(character + 1, UNMET)
        if self.kinds[character] == UNMET:
            kind = MARK if self.match_first(chr(character)) else NO_MARK
            self.kinds[character] = kind
        return self.kinds[character] == MARK

    cdef bint is_plain_end(self, str text, Py_ssize_t at) except -1:
        cdef Letters letters = letters_of(text)
        cdef uint32_t mark = letter_at(letters, at)
        cdef Py_ssize_t first = at
        if not is_stop(mark) or not opens_sentence(letters, at + 1):
            return False
        while first and is_ascii_letter(letter_at(letters, first - 1)):
            first -= 1
        if first == at or first and not is_space(letter_at(letters, first - 1)):
            return False
        if mark != c".":  # After a capital, it may be part of a name.
            return letter_at(letters, first) >= c"a"
        return is_whole_word(PyUnicode_Substring(text, first, at), self.abbreviations)


cdef inline bint opens_sentence(Letters text, Py_ssize_t at) noexcept:
    if at < text.length and letter_at(text, at) == c"\n":
        return True
    return (at + 1 < text.length and letter_at(text, at) == c" "
            and is_between(letter_at(text, at + 1), c"A", c"Z"))
