# The tokenizer's loops over a long text. Its rules stay in Python.
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring
from libc.stdint cimport int64_t

import numpy as np


cdef inline bint is_ascii_letter(unsigned int code) noexcept:
    return (code | 32) - c"a" < 26u


def split_chunks(str text not None, splits, frozenset irregular not None, str marks not None):
    """Cut `text` at whitespace, and each chunk where `splits[chunk]` has spaces.

    ASCII letters, perhaps before one of `marks`, need no look-up unless they are
    `irregular`. Returns the words, and whether one holds other whitespace, which marks a doubt.
    """
    cdef list words = []
    cdef Py_UCS4 last = 0, character
    cdef Py_ssize_t start, plain_end, at = 0, length = len(text)
    cdef void* data = PyUnicode_DATA(text)
    cdef int kind = PyUnicode_KIND(text)
    cdef bint has_doubt = False
    while at < length:
        start = at
        while at < length and is_ascii_letter(PyUnicode_READ(kind, data, at)):
            at += 1
        plain_end = at
        while at < length:
            character = PyUnicode_READ(kind, data, at)
            if character.isspace():
                break
            last = character
            at += 1
        if plain_end > start and (at == plain_end or (at == plain_end + 1 and last in marks)):
            word = PyUnicode_Substring(text, start, plain_end)
            if word not in irregular:
                words.append(word)
                start = plain_end
                if at > start:
                    words.append(last)
                    start = at
        if at > start:
            has_doubt |= append_parts(words, splits[PyUnicode_Substring(text, start, at)])
        at += 1
    return words, has_doubt


cdef bint append_parts(list words, str split) except -1:
    cdef bint has_doubt = False
    cdef Py_UCS4 character
    cdef Py_ssize_t at, start = 0, length = len(split)
    for at in range(length):
        character = split[at]
        if character == u" ":
            words.append(split[start:at])
            start = at + 1
        else:
            has_doubt |= character.isspace()
    if start < length:
        words.append(split[start:])
    return has_doubt


cdef inline bint stands_at(str word, str text, Py_ssize_t start) noexcept:
    cdef void* letters = PyUnicode_DATA(word)
    cdef void* data = PyUnicode_DATA(text)
    cdef int word_kind = PyUnicode_KIND(word), kind = PyUnicode_KIND(text)
    cdef Py_ssize_t at
    for at in range(len(word)):
        if PyUnicode_READ(word_kind, letters, at) != PyUnicode_READ(kind, data, start + at):
            return False
    return True


def word_offsets(list words not None, str text not None):
    """The [T] starts and ends of words that follow each other in `text`."""
    starts, ends = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    cdef Integers start_of = Integers(starts), end_of = Integers(ends)
    cdef str word
    cdef Py_ssize_t index, at = 0
    for index in range(min(len(words), start_of.size, end_of.size)):
        word = words[index]
        if not word:
            raise ValueError(f"word {index} is empty")
        while at + len(word) <= len(text) and not stands_at(word, text, at):
            at += 1
        if at + len(word) > len(text):
            raise ValueError(f"word {index} is not in the text")
        (<int64_t*>start_of.view.buf)[index] = at
        at += len(word)
        (<int64_t*>end_of.view.buf)[index] = at
    return starts, ends
