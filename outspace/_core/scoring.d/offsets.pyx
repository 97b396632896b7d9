# The tokenizer's loops over a long text. Its rules stay in Python.
from libc.stdint cimport int64_t

import numpy as np


cdef inline bint is_ascii_alnum(Py_UCS4 character) noexcept:
    return u"a" <= character <= u"z" or u"A" <= character <= u"Z" or u"0" <= character <= u"9"


def split_chunks(str text not None, splits, frozenset irregular not None):
    """Cut `text` at whitespace, and each chunk where `splits[chunk]` has spaces.

    ASCII letters and digits, perhaps before a comma, need no look-up unless they are `irregular`.
    Returns None if a split holds other whitespace, which stands for a doubt.
    """
    cdef list words = []
    cdef str word
    cdef Py_UCS4 character
    cdef Py_ssize_t start, plain_end, at = 0, length = len(text)
    while at < length:
        start = at
        while at < length and is_ascii_alnum(text[at]):
            at += 1
        plain_end = at
        while at < length:
            character = text[at]
            if character.isspace():
                break
            at += 1
        if at == start:
            at += 1
            continue
        if plain_end > start and plain_end == at - (text[at - 1] == u","):
            word = text[start:plain_end]
            if word not in irregular:
                words.append(word)
                if at > plain_end:
                    words.append(",")
                continue
        if not append_parts(words, splits[text[start:at]]):
            return None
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


def word_offsets(list words not None, str text not None):
    """The [T] starts and ends of words that follow each other in `text`.

    Only first characters are compared, so nothing that is left out may start a word.
    """
    starts, ends = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    cdef int64_t[::1] start_of = starts, end_of = ends
    cdef str word
    cdef Py_UCS4 first
    cdef Py_ssize_t index, at = 0, length = len(text)
    for index in range(len(words)):
        word = words[index]
        if not word:
            raise ValueError(f"word {index} is empty")
        first = word[0]
        while at < length and text[at] != first:
            at += 1
        start_of[index] = at
        at += len(word)
        if at > length:
            raise ValueError(f"word {index} is not in the text")
        end_of[index] = at
    return starts, ends
