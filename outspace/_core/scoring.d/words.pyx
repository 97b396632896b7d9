# The views of a token that features are made of.
cimport cython
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
)

import re
import unicodedata


# These only read constant tables, so they need no GIL.
cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)
    bint Py_UNICODE_ISUPPER(uint32_t character)
    bint Py_UNICODE_ISLOWER(uint32_t character)
    bint Py_UNICODE_ISALPHA(uint32_t character)
    bint Py_UNICODE_ISDECIMAL(uint32_t character)

TRANSFORMS = ("word", "lower", "norm", "prefix", "suffix", "shape", "quoted", "cell")

cdef enum:
    MAX_SHAPE = 12
    FEWEST_DIGITS = 5

LONG_NUMBER = FEWEST_DIGITS  # digits in one token, side by side or not; part of the model format

cdef enum:
    UNMET, STAYS, CHANGES

_PICTURE = "☺"
_LOOKALIKES = {"«": "“", "»": "”", "‹": "‘", "›": "’", "´": "'", "ʼ": "'", "‐": "-", "‑": "-"}


def fold(str word not None):
    """One spelling for what means the same to a tagger. It is part of the model format.

    Ligatures and other compatibility forms are resolved, invisible characters go, every currency
    sign becomes $, and every run of emoji becomes one.
    """
    folded = unicodedata.normalize("NFKC", "".join([folded_character(each) for each in word]))
    return re.sub(f"{_PICTURE}+", _PICTURE, folded) if _PICTURE in folded else folded


cdef str folded_character(str character):
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if "\U0001f000" <= character <= "\U0001faff" or category == "So" and (
        "\u2300" <= character <= "\u2bff"
    ):
        return _PICTURE
    return "$" if category == "Sc" else _LOOKALIKES.get(character, character)


cdef bint stays_alone(str character) except -1:
    """Whether `fold` keeps it, whatever comes before. Marks and Korean letters may merge."""
    merges = unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"
    return not merges and fold(character) == character != _PICTURE


cdef inline uint32_t hash_view(Characters view, uint64_t kind) noexcept nogil:
    cdef uint64_t state = 0x27220A95 + (kind << 32)
    cdef size_t at
    for at in range(view.length):
        state = mix(state, view.data[at] + 1)
    return to_key(state)


def view(str token not None, str transform, size_t size=0, bint folds_digits=False):
    """What a template sees of `token`."""
    cdef Word word = Word()
    word.read(text_of(token))
    if folds_digits:
        word.fold_digits()
    cdef Characters seen = word.view(TRANSFORMS.index(transform), size)
    return PyUnicode_FromKindAndData(4, seen.data, seen.length) if seen.length else ""


def has_long_number(str token not None):
    """Whether the token has so many digits that it could identify someone."""
    return is_long_number(text_of(token))


cdef bint is_long_number(Text text) noexcept nogil:
    cdef size_t at, n_digits = 0
    for at in range(text.length):
        n_digits += is_digit(PyUnicode_READ(text.kind, text.data, at))
    return n_digits >= FEWEST_DIGITS


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return c"0" <= character <= c"9" if character < 128 else Py_UNICODE_ISDECIMAL(character)


cdef Text text_of(str string) noexcept:
    return Text(PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string), PyUnicode_KIND(string))


cdef inline uint32_t straight(uint32_t character) noexcept nogil:
    if character in (0x201C, 0x201D, 0x201E):
        return c'"'
    return c"'" if character in (0x2018, 0x2019, c"`") else character


cdef uint32_t stands_for(const uint32_t* token, size_t length) noexcept nogil:
    """The one character that a whole Treebank token such as -LRB- spells, or 0."""
    if length == 2 and token[0] == token[1] == c"'":
        return c'"'
    if length != 5 or not token[0] == token[4] == c"-" or token[3] != c"b":
        return 0
    if token[1] not in (c"l", c"r") or token[2] not in (c"r", c"s", c"c"):
        return 0
    cdef const char* pair = b"()" if token[2] == c"r" else b"[]" if token[2] == c"s" else b"{}"
    return pair[token[1] == c"r"]


cdef inline uint32_t lowered(uint32_t character) noexcept nogil:
    if character < 128:
        return character + 32 * (c"A" <= character <= c"Z")
    return Py_UNICODE_TOLOWER(character)


cdef inline uint32_t class_of(uint32_t character) noexcept nogil:
    if c"a" <= character <= c"z" or Py_UNICODE_ISLOWER(character):
        return c"x"
    if Py_UNICODE_ISUPPER(character):
        return c"X"
    if Py_UNICODE_ISDECIMAL(character):
        return c"d"
    return c"a" if Py_UNICODE_ISALPHA(character) else character


@cython.final
cdef class Word:
    cdef int read(self, Text text) except -1 nogil:
        cdef size_t at, length = 0
        cdef uint32_t character
        self.text, self.has_zeros = text, False
        self.plain.resize(text.length)
        self.lower.resize(text.length)
        self.scratch.resize(text.length)
        for at in range(text.length):
            character = straight(PyUnicode_READ(text.kind, text.data, at))
            if character in (c"/", c"*") and length and self.plain[length - 1] == c"\\":
                length -= 1
            self.plain[length], self.lower[length] = character, lowered(character)
            length += 1
        character = stands_for(self.lower.data(), length)
        if character:
            self.plain[0] = self.lower[0] = character
            length = 1
        self.plain.resize(length)
        self.lower.resize(length)
        return 0

    cdef void fold_digits(self) noexcept nogil:
        cdef size_t at
        self.has_zeros = is_long_number(self.text)
        for at in range(self.plain.size() if self.has_zeros else 0):
            if is_digit(self.plain[at]):
                self.plain[at] = self.lower[at] = c"0"

    cdef int read_folded(self, Text text) except -1 nogil:
        cdef size_t at
        for at in range(text.length):
            if not self.is_folded(PyUnicode_READ(text.kind, text.data, at)):
                with gil:
                    self.folded = fold(PyUnicode_FromKindAndData(text.kind, text.data, text.length))
                    text = text_of(self.folded)
                break
        self.read(text)
        if self.directed_quote():
            self.plain[0] = self.lower[0] = self.directed_quote()
        return 0

    cdef uint32_t directed_quote(self) noexcept nogil:
        if self.plain.size() != 1 or self.plain[0] not in (c'"', c"'"):
            return 0
        cdef uint32_t first = PyUnicode_READ(self.text.kind, self.text.data, 0)
        if first in (c"`", 0x2018, 0x201C):
            return 0x201C if self.plain[0] == c'"' else 0x2018
        if first in (c"'", 0x2019):
            return 0x201D if self.plain[0] == c'"' else <uint32_t>c"'"
        return first

    cdef inline int is_folded(self, uint32_t character) except -1 nogil:
        """Python is asked once for each character, so that most words need no GIL."""
        if character < 128:
            return True
        if character >= self.folding.size():
            self.folding.resize(character + 1, UNMET)
        if self.folding[character] == UNMET:
            with gil:
                self.folding[character] = STAYS if stays_alone(chr(character)) else CHANGES
        return self.folding[character] == STAYS

    cdef Characters view(self, int transform, size_t size) noexcept nogil:
        cdef size_t at, run = 0, kept = 0, length = self.plain.size()
        cdef uint32_t character
        if transform == CELL:
            for at in range(self.text.length):
                character = PyUnicode_READ(self.text.kind, self.text.data, at)
                self.scratch[at] = c"0" if self.has_zeros and is_digit(character) else character
            return Characters(self.scratch.data(), self.text.length)
        if transform == QUOTED and self.directed_quote():
            self.scratch[0] = self.directed_quote()
            return Characters(self.scratch.data(), 1)
        if transform == WORD or transform == QUOTED:
            return Characters(self.plain.data(), length)
        if transform == LOWER:
            return Characters(self.lower.data(), length)
        if transform == PREFIX:
            return Characters(self.lower.data(), min(size, length))
        if transform == SUFFIX:
            return Characters(self.lower.data() + length - min(size, length), min(size, length))
        if transform == NORM:
            for at in range(length):
                character = self.lower[at]
                self.scratch[at] = c"0" if class_of(character) == c"d" else character
            return Characters(self.scratch.data(), length)
        for at in range(length):
            character = class_of(self.plain[at])
            run = run + 1 if kept and self.scratch[kept - 1] == character else 1
            if run <= size and kept < MAX_SHAPE:
                self.scratch[kept] = character
                kept += 1
        return Characters(self.scratch.data(), kept)
