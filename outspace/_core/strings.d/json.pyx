# Arrays of JSON objects, from a document's columns.
cimport cython
from libc.stdint cimport int64_t, uint32_t
from libcpp.vector cimport vector


cdef int put_json_string(Output out, str string) except -1:
    """Also escape half a surrogate pair, and what some readers take for the end of a line."""
    cdef const char* named = b"btn.fr"  # from the backspace on
    cdef const char* digits = b"0123456789abcdef"
    cdef Letters text = letters_of(string)
    cdef Py_ssize_t at
    cdef uint32_t code
    cdef int shift
    out.put(c'"')
    for at in range(text.length):
        code = letter_at(text, at)
        if code in (c'"', c"\\") or 8 <= code <= 13 and code != 11:
            out.put(c"\\")
            out.put(named[code - 8] if code <= 13 else <char>code)
        elif code < 0x20 or code in (0x85, 0x2028, 0x2029) or 0xD800 <= code < 0xE000:
            out.put_ascii("\\u")
            for shift in range(12, -4, -4):
                out.put(digits[code >> shift & 15])
        else:
            out.put_character(code)
    return out.put(c'"')


@cython.final
cdef class JsonRows:
    cdef Output out
    cdef list keys  # as bytes, each with what stands before and after it
    cdef vector[int64_t] shifts
    cdef list columns
    cdef object spell

    def __cinit__(self, dict fields not None, dict shifts not None, spell):
        """`fields` has a column for each key, and `shifts` a number to add to some.

        `spell` gives the JSON, as bytes, of a value that is no str, no count and not None.
        """
        self.columns, self.spell = [Values(column) for column in fields.values()], spell
        self.out, self.keys = Output(), []
        for name in fields:
            self.out.size = 0
            self.out.put_ascii(", " if self.keys else "")
            put_json_string(self.out, <str?>name)
            self.out.put_ascii(": ")
            self.keys.append(self.out.written())
            self.shifts.push_back(shifts.get(name, 0))

    def array(self, Py_ssize_t first, Py_ssize_t stop):
        """Return these rows as UTF-8."""
        cdef Py_ssize_t row, field
        cdef bytes key
        self.out.size = 0
        self.out.put(c"[")
        for row in range(first, stop):
            self.out.put_ascii(", {" if row > first else "{")
            for field, key in enumerate(self.keys):
                self.out.put_bytes(key, len(key))
                self.put_cell(<Values>self.columns[field], row, self.shifts[field])
            self.out.put(c"}")
        self.out.put(c"]")
        return self.out.written()

    cdef int put_cell(self, Values column, Py_ssize_t row, int64_t shift) except -1:
        if column.names is None and column.numbers is not None and column.numbers.at(row) >= 0:
            return self.out.put_number(<uint64_t>column.numbers.at(row) + shift)
        value = column.at(row)
        if type(value) is str:
            return put_json_string(self.out, <str>value)
        if value is None:
            return self.out.put_ascii("null")
        if type(value) is int and 0 <= value < 1 << 62:
            return self.out.put_number(<int64_t>value + shift)
        spelt = <bytes?>self.spell(value)
        return self.out.put_ascii(spelt)
