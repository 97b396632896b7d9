# From chunk tags to spans of words, and from those to spans of a text.
cimport cython
from libc.stdint cimport int32_t

import numpy as np


@cython.final
cdef class ChunkFinder:
    # Reads tags in order as conlleval does: one that continues nothing opens a chunk.
    cdef list starts, ends, kinds
    cdef bint is_open

    def __cinit__(self):
        self.starts, self.ends, self.kinds = [], [], []

    cdef inline int read(self, Py_ssize_t at, Py_UCS4 prefix, kind) except -1:
        if self.is_open and (prefix in "BSO" or kind != self.kinds[len(self.kinds) - 1]):
            self.close(at)
        if not self.is_open and prefix != "O":
            self.starts.append(at)
            self.kinds.append(kind)
            self.is_open = True
        return self.close(at + 1) if prefix in "ES" else 0

    cdef inline int close(self, Py_ssize_t at) except -1:
        if self.is_open:
            self.ends.append(at)
            self.is_open = False
        return 0


def find_chunks(tags):
    """Return the starts, ends and types of the chunks, given each tag's prefix and type."""
    cdef ChunkFinder found = ChunkFinder()
    cdef Py_ssize_t at = 0
    for prefix, kind in tags:
        found.read(at, prefix, kind)
        at += 1
    found.close(at)
    return found.starts, found.ends, found.kinds


def column_chunks(ids, names, list firsts not None, split):
    """The same for a column, in which no chunk runs on to one of `firsts`, whose last is the end.

    `split` gives a name's prefix and type.
    """
    cdef ChunkFinder found = ChunkFinder()
    cdef Integers numbers = Integers(ids)
    cdef list tags = [None] * len(names)
    cdef Py_ssize_t run, at, number, after
    for run in range(len(firsts) - 1):
        after = firsts[run + 1]
        for at in range(<Py_ssize_t>firsts[run], after):
            number = numbers.at(at)
            if not 0 <= number < len(tags):
                raise ValueError("a column holds a label that does not exist")
            if tags[number] is None:
                tags[number] = split(names[number])
            prefix, kind = tags[number]
            found.read(at, prefix, kind)
        found.close(after)
    return found.starts, found.ends, found.kinds


def text_spans(str text not None, starts, ends, firsts, afters):
    """Return the starts, ends and texts of runs of words, given the words' own offsets."""
    cdef Integers start_of = Integers(starts), end_of = Integers(ends)
    cdef list lefts = [], rights = [], texts = []
    cdef Py_ssize_t first, after, left, right
    for first, after in zip(firsts, afters):
        left, right = start_of.at(first), end_of.at(after - 1)
        lefts.append(left)
        rights.append(right)
        texts.append(text[left:right])
    return lefts, rights, texts


def span_marks(starts, ends, list chunks not None):
    """Mark the words that each (start, end, type, ...) touches. In an overlap, the first has them.

    Return a number for each word, and the types: 2n + 1 opens the nth, and 2n + 2 continues it.
    """
    cdef Integers start_of = Integers(starts), end_of = Integers(ends)
    cdef Py_ssize_t at, first, opening
    cdef dict openings = {}
    marks = np.zeros(start_of.size, np.int32)
    cdef int32_t[::1] out = marks
    for chunk in reversed(chunks):
        opening = openings.setdefault(chunk[2], 2 * len(openings) + 1)
        first = end_of.count_below(chunk[0] + 1)
        for at in range(first, start_of.count_below(chunk[1])):
            out[at] = opening + (at > first)
    return marks, list(openings)
