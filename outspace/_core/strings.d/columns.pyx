# Reading a document's columns, with no list made of any.
cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

cdef object numpy_zeros = None


cdef zeros(Py_ssize_t size, str dtype):
    global numpy_zeros
    if numpy_zeros is None:  # Imported on use, since `tokenize` alone needs no array.
        from numpy import zeros as numpy_zeros
    return numpy_zeros(size, dtype)


@cython.final
cdef class Integers:
    # An array of 32 or 64 bits. Setting up a typed memoryview takes longer than a short text does.
    cdef Py_buffer view
    cdef Py_ssize_t size

    def __cinit__(self, array):
        PyObject_GetBuffer(array, &self.view, PyBUF_RECORDS_RO)
        if not (self.view.ndim == 1 and self.view.itemsize in (4, 8)
                and self.view.format[0] in b"ilq"):
            raise TypeError("expected a row of integers")
        self.size = self.view.shape[0]

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef inline int64_t at(self, Py_ssize_t index) except? -1:
        if not 0 <= index < self.size:
            raise ValueError("an array does not have an entry for each word")
        cdef const char* item = <const char*>self.view.buf + index * self.view.strides[0]
        if self.view.itemsize == 4:
            return (<const int32_t*>item)[0]
        return (<const int64_t*>item)[0]


cdef as_array(vector[int64_t]& numbers):
    array = zeros(numbers.size(), "i8")
    cdef Integers integers = Integers(array)
    if not numbers.empty():
        memcpy(integers.view.buf, numbers.data(), numbers.size() * sizeof(int64_t))
    return array


@cython.final
cdef class Values:
    # A list; Labels, as (ids, names); an array, whose negative numbers are None; or None for all.
    cdef Integers numbers
    cdef object names  # a list or a tuple
    cdef Py_ssize_t size  # or -1, for any

    def __cinit__(self, column):
        self.size = -1
        if isinstance(column, list):
            self.names, self.size = column, len(column)
        elif column is not None:
            if isinstance(column, tuple):
                column, names = column
                self.names = names if type(names) in (list, tuple) else list(names)
            self.numbers = Integers(column)
            self.size = self.numbers.size

    cdef inline object at(self, Py_ssize_t index):
        if self.numbers is not None:
            index = self.numbers.at(index)
        if self.names is None:
            return None if self.numbers is None or index < 0 else <object>index
        if not 0 <= index < len(self.names):
            raise ValueError("a column holds a label that does not exist")
        if type(self.names) is list:
            return (<list>self.names)[index]
        return (<tuple>self.names)[index]


def listed(column):
    """Return each word's name, given (ids, names)."""
    cdef Values values = Values(column)
    cdef Py_ssize_t index
    return [values.at(index) for index in range(values.size)]
