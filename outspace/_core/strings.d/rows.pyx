# Loops over a document's columns, which make lemmas, tokens and spans.
from cpython.dict cimport PyDict_GetItemWithError
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM


def named_rows(type kind not None, *columns):
    """Zip lists into named tuples, bypassing their constructor, which is several times as slow."""
    cdef Py_ssize_t field, at, size = len(columns[0]) if columns else 0
    if not issubclass(kind, tuple) or len(kind._fields) != len(columns):
        raise TypeError("expected a named tuple, and a column for each of its fields")
    for column in columns:
        if type(column) is not list or len(<list>column) != size:
            raise ValueError("the columns must be lists of one length")
    # Allocating a row directly would leave unset the hash that Python 3.14 keeps in a tuple.
    rows, new = [], tuple.__new__
    for at in range(size):
        row = PyTuple_New(len(columns))
        for field in range(len(columns)):
            value = (<list>columns[field])[at]
            Py_INCREF(value)
            PyTuple_SET_ITEM(row, field, value)
        rows.append(new(kind, row))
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
