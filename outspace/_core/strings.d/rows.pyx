# Loops over a document's columns, which make lemmas and tokens.
from cpython.dict cimport PyDict_GetItemWithError
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* container)

cdef object new_tuple = tuple.__new__


cdef inline bint is_atom(value) noexcept:
    return type(value) is str or type(value) is int or value is None


def named_rows(type kind not None, first, *others):
    """Zip columns into named tuples, bypassing their constructor, which is several times as slow.

    A column is whatever `Values` takes. The first says how many rows there are.
    """
    cdef list rows = [], columns = [Values(column) for column in (first, *others)]
    cdef Py_ssize_t field, at, size = (<Values>columns[0]).size
    cdef Values values
    cdef bint only_atoms
    if not issubclass(kind, tuple) or len(kind._fields) != len(columns):
        raise TypeError("expected a named tuple, and a column for each of its fields")
    for values in columns:
        if values.size not in (size, -1):
            raise ValueError("the columns must have one length")
    for at in range(size):
        row, only_atoms = PyTuple_New(len(columns)), True
        for field in range(len(columns)):
            value = (<Values>columns[field]).at(at)
            only_atoms &= is_atom(value)
            Py_INCREF(value)
            PyTuple_SET_ITEM(row, field, value)
        # Allocating it directly would leave unset the hash that Python 3.14 keeps in a tuple.
        named = new_tuple(kind, row)
        if only_atoms:  # It can be in no cycle, so spare the collector the visits.
            PyObject_GC_UnTrack(<void*>named)
        rows.append(named)
    return rows


def look_up(list tables not None, list numbers not None, list keys not None):
    """Return `tables[number][key]` for each pair. The tables are dicts, and may fill themselves."""
    cdef Py_ssize_t at, number
    if len(numbers) != len(keys):
        raise ValueError("the columns must be lists of one length")
    values = []
    for at in range(len(keys)):
        number, key = numbers[at], keys[at]
        if not 0 <= number < len(tables) or not isinstance(tables[number], dict):
            raise ValueError(f"there is no table {number}")
        # Subscripting a subclass of dict takes twice as long, so it is left for the misses.
        found = PyDict_GetItemWithError(tables[number], key)
        values.append(<object>found if found else tables[number][key])
    return values
