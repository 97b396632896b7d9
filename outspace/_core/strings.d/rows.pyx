# Make the named tuples that users read: tokens, and the spans that chunk tags mark.
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM


cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t size)


def named_rows(type kind not None, *columns):
    """Zip lists into named tuples, bypassing their constructor, which is several times as slow."""
    cdef Py_ssize_t field, at, size = len(columns[0]) if columns else 0
    if not issubclass(kind, tuple) or len(kind._fields) != len(columns):
        raise TypeError("expected a named tuple, and a column for each of its fields")
    for column in columns:
        if type(column) is not list or len(<list>column) != size:
            raise ValueError("the columns must be lists of one length")
    rows = []
    for at in range(size):
        row = PyType_GenericAlloc(<PyTypeObject*>kind, len(columns))
        for field in range(len(columns)):
            value = (<list>columns[field])[at]
            Py_INCREF(value)
            PyTuple_SET_ITEM(row, field, value)
        rows.append(row)
    return rows


def find_chunks(tags):
    """Return the starts, ends and types of the chunks, given each tag's prefix and type."""
    cdef list starts = [], ends = [], kinds = []
    cdef Py_ssize_t at = 0
    cdef Py_UCS4 prefix
    cdef bint is_open = False
    for prefix, kind in tags:
        if is_open and (prefix in "BSO" or kind != kinds[len(kinds) - 1]):
            ends.append(at)
            is_open = False
        if not is_open and prefix != "O":
            starts.append(at)
            kinds.append(kind)
            is_open = True
        at += 1
        if prefix in "ES":
            ends.append(at)
            is_open = False
    if is_open:
        ends.append(at)
    return starts, ends, kinds
