# The tokenizer's loops over a long text. Its rules stay in Python.
from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport int64_t

import numpy as np


cdef inline bint is_ascii_alnum(unsigned int code) noexcept:
    return ((code | 32) - c"a" < 26u) | (code - c"0" < 10u)


def split_chunks(str text not None, splits, frozenset irregular not None, str marks not None):
    """Cut `text` at whitespace, and each chunk where `splits[chunk]` has spaces.

    ASCII letters and digits, perhaps before one of `marks`, need no look-up unless they are
    `irregular`. Returns None if a split holds other whitespace, which stands for a doubt.
    """
    cdef list words = []
    cdef Py_UCS4 last = 0, character
    cdef Py_ssize_t start, plain_end, at = 0, length = len(text)
    cdef Text whole = text_of(text)
    while at < length:
        start = at
        while at < length and is_ascii_alnum(PyUnicode_READ(whole.kind, whole.data, at)):
            at += 1
        plain_end = at
        while at < length:
            character = <Py_UCS4>PyUnicode_READ(whole.kind, whole.data, at)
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
        if at > start and not append_parts(words, splits[PyUnicode_Substring(text, start, at)]):
            return None
        at += 1
    return words


cdef int append_parts(list words, str split) except -1:
    cdef Py_UCS4 character
    cdef Py_ssize_t at, start = 0, length = len(split)
    for at in range(length):
        character = split[at]
        if character == u" ":
            words.append(split[start:at])
            start = at + 1
        elif character.isspace():
            return False
    if start < length:
        words.append(split[start:])
    return True


cdef inline bint stands_at(Text word, Text whole, size_t start) noexcept:
    cdef size_t at
    for at in range(word.length):
        if (PyUnicode_READ(word.kind, word.data, at)
                != PyUnicode_READ(whole.kind, whole.data, start + at)):
            return False
    return True


def word_offsets(list words not None, str text not None):
    """The [T] starts and ends of words that follow each other in `text`."""
    starts, ends = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    cdef int64_t[::1] start_of = starts, end_of = ends
    cdef str word
    cdef Text whole = text_of(text)
    cdef Py_ssize_t index, at = 0
    for index in range(len(words)):
        word = words[index]
        if not word:
            raise ValueError(f"word {index} is empty")
        while at + len(word) <= len(text) and not stands_at(text_of(word), whole, at):
            at += 1
        if at + len(word) > len(text):
            raise ValueError(f"word {index} is not in the text")
        start_of[index] = at
        at += len(word)
        end_of[index] = at
    return starts, ends
