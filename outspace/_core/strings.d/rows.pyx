# From a document's columns to tuples.
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM


cdef extern from "Python.h":
    """
    static inline PyObject* empty_row(PyTypeObject* kind, Py_ssize_t size) {
        PyObject* row = kind->tp_alloc(kind, size);
    #if PY_VERSION_HEX >= 0x030E0000
        if (row) ((PyTupleObject*)row)->ob_hash = -1;  // not yet known
    #endif
        return row;
    }
    """
    # A named tuple to be filled. Its constructor would take several times as long.
    object empty_row(type kind, Py_ssize_t size)
    void PyObject_GC_UnTrack(void* container)


cdef int check_row(type kind, Py_ssize_t n_fields) except -1:
    if not issubclass(kind, tuple) or len(kind._fields) != n_fields:
        raise TypeError(f"expected a named tuple of {n_fields} fields")
    return 0


cdef inline bint put_field(row, Py_ssize_t field, value) noexcept:
    """Returns whether the value is an atom. A row of those is in no cycle."""
    Py_INCREF(value)
    PyTuple_SET_ITEM(row, field, value)
    return type(value) is str or type(value) is int or value is None


def named_rows(type kind not None, first, *others):
    """Zip columns into named tuples.

    A column is whatever `Values` takes. The first says how many rows there are.
    """
    cdef list rows = [], columns = [Values(column) for column in (first, *others)]
    cdef Py_ssize_t field, at, size = (<Values>columns[0]).size
    cdef Values values
    cdef bint only_atoms
    check_row(kind, len(columns))
    for values in columns:
        if values.size not in (size, -1):
            raise ValueError("the columns must have one length")
    for at in range(size):
        row, only_atoms = empty_row(kind, len(columns)), True
        for field in range(len(columns)):
            only_atoms &= put_field(row, field, (<Values>columns[field]).at(at))
        if only_atoms:  # Spare the collector the visits.
            PyObject_GC_UnTrack(<void*>row)
        rows.append(row)
    return rows


def look_up(list tables not None, list numbers not None, list keys not None):
    """Return `tables[number][key]` for each pair. The tables are dicts, and may fill themselves."""
    cdef Py_ssize_t number
    values = []
    for number, key in zip(numbers, keys, strict=True):
        if not 0 <= number < len(tables) or not isinstance(tables[number], dict):
            raise ValueError(f"there is no table {number}")
        values.append(looked_up(tables[number], key))
    return values
