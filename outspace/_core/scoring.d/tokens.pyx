# Between Python strings and the core.
cimport cython
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport uint32_t

from collections.abc import Mapping, Set
from itertools import islice

from outspace import limits

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* container)

cdef size_t MAX_SITES = limits.MAX_SITES


cpdef tuple as_tuple(sentence):
    """A sentence's tokens. Refuses what would silently fall apart into letters or keys."""
    if not isinstance(sentence, (list, tuple)):
        if isinstance(sentence, (str, bytes, Mapping, Set)):
            raise TypeError(f"expected a list of tokens, not a {type(sentence).__name__}; "
                            "outspace.tokenize splits text into tokens")
        sentence = islice(sentence, MAX_SITES + 1)  # It may be endless.
    cdef tuple tokens = tuple(sentence)
    if <size_t>len(tokens) > MAX_SITES:
        raise ValueError(too_long())
    return tokens


cdef str too_long():
    return f"a sentence has more than {MAX_SITES:,} tokens; split it"


cdef inline void put(tuple to, Py_ssize_t at, item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(to, at, item)


cdef inline uint32_t* copy_text(uint32_t* to, Text text) noexcept nogil:
    cdef size_t at
    for at in range(text.length):
        to[at] = PyUnicode_READ(text.kind, text.data, at)
    return to + text.length


@cython.final
cdef class Tokens:
    def __cinit__(self, int n_columns):
        if n_columns < 1:
            raise ValueError("a token has at least one column")
        self.n_columns, self.owners = n_columns, []
        self.starts.push_back(0)

    cpdef clear(self):
        self.texts.clear()
        self.starts.resize(1)
        self.owners.clear()

    cpdef add(self, sentence):
        """Append a sentence. A token is a str, or a tuple whose first columns are."""
        cdef tuple tokens = as_tuple(sentence)
        cdef Py_ssize_t position, column
        self.texts.resize(self.starts.back() * self.n_columns)  # after an error in the last call
        for position in range(len(tokens)):
            token = tokens[position]
            if isinstance(token, str) and self.n_columns == 1:
                self.texts.push_back(text_of(<str>token))
            elif isinstance(token, tuple) and len(<tuple>token) >= self.n_columns:
                for column in range(self.n_columns):
                    cell = (<tuple>token)[column]
                    if not isinstance(cell, str):
                        raise TypeError(f"token {position} holds {cell!r:.60}, which is not a str")
                    self.texts.push_back(text_of(<str>cell))
            elif isinstance(token, list):
                # Another thread could empty a list while the core reads its strings.
                return self.add([tuple(t) if isinstance(t, list) else t for t in tokens])
            else:
                wanted = "a str" if self.n_columns == 1 else f"a tuple of {self.n_columns} columns"
                raise TypeError(f"token {position} is {token!r:.60}, but this model needs {wanted}")
        self.owners.append(tokens)
        self.starts.push_back(self.starts.back() + len(tokens))

    cdef int split(self, str text) except -1:
        """Make the batch the lines of `text`, with tokens between spaces and tabs."""
        cdef Text whole = text_of(text), token = whole
        cdef size_t at, start = 0
        cdef uint32_t character
        if self.n_columns != 1:
            raise TypeError(f"this model needs tokens of {self.n_columns} columns")
        if text and not text.endswith("\n"):
            raise ValueError("the last line has no end")
        self.clear()
        self.owners.append(text)
        with nogil:
            for at in range(whole.length):
                character = PyUnicode_READ(whole.kind, whole.data, at)
                if character not in (c" ", c"\t", c"\n"):
                    continue
                if at > start:
                    token.data = <const char*>whole.data + start * whole.kind
                    token.length = at - start
                    self.texts.push_back(token)
                start = at + 1
                if character == c"\n":
                    if self.texts.size() - self.starts.back() > MAX_SITES:
                        with gil:
                            raise ValueError(too_long())
                    self.starts.push_back(self.texts.size())
        return 0

    cdef list labelled(self, size_t index, const label_t* labels, tuple names):
        cdef tuple tokens = self.owners[index], row
        cdef list rows = PyList_New(len(tokens))
        cdef Py_ssize_t position, column, width
        cdef bint only_strings
        for position in range(len(tokens)):
            token = tokens[position]
            width = len(<tuple>token) if isinstance(token, tuple) else 1
            row = PyTuple_New(width + 1)
            only_strings = True
            for column in range(width):
                cell = (<tuple>token)[column] if isinstance(token, tuple) else token
                only_strings &= type(cell) is str
                put(row, column, cell)
            put(row, width, names[labels[position]])
            if only_strings:  # It can be in no cycle, so spare the collector the visit.
                PyObject_GC_UnTrack(<void*>row)
            Py_INCREF(row)
            PyList_SET_ITEM(rows, position, row)
        return rows

    cdef str slashed(self, const label_t* labels, tuple names):
        cdef vector[Text] spelt
        cdef vector[uint32_t] characters
        cdef size_t line, token, size = self.starts.size()
        cdef uint32_t* end
        for name in names:
            spelt.push_back(text_of(name))
        with nogil:
            for token in range(self.texts.size()):
                size += self.texts[token].length + spelt[labels[token]].length + 2
            characters.resize(size)
            end = characters.data()
            for line in range(self.starts.size() - 1):
                for token in range(self.starts[line], self.starts[line + 1]):
                    end = copy_text(end, self.texts[token])
                    end[0] = c"/"
                    end = copy_text(end + 1, spelt[labels[token]])
                    end[0] = c" "
                    end += token + 1 < self.starts[line + 1]
                end[0] = c"\n"
                end += 1
        return PyUnicode_FromKindAndData(4, characters.data(), end - characters.data())
