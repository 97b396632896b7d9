# Arrays of JSON objects, from a document's columns.
cimport cython


cdef int put_json_string(Bytes* out, str text) except -1:
    """Also escape half a surrogate pair, and what some readers take for the end of a line."""
    cdef const char* named = b"btn.fr"  # from the backspace on
    cdef const char* digits = b"0123456789abcdef"
    cdef unsigned int code
    cdef int shift
    cdef Py_UCS4 character
    out.push_back(c'"')
    for character in text:
        code = character
        if code in (c'"', c"\\") or 8 <= code <= 13 and code != 11:
            out.push_back(c"\\")
            out.push_back(named[code - 8] if code <= 13 else <char>code)
        elif code < 0x20 or code in (0x85, 0x2028, 0x2029) or 0xD800 <= code < 0xE000:
            put_ascii(out, "\\u")
            for shift in range(12, -4, -4):
                out.push_back(digits[code >> shift & 15])
        else:
            put_character(out, code)
    out.push_back(c'"')
    return 0


@cython.final
cdef class JsonRows:
    cdef Bytes out
    cdef vector[Bytes] keys  # each with what stands before and after it
    cdef vector[int64_t] shifts
    cdef list columns
    cdef object spell

    def __cinit__(self, dict fields not None, dict shifts not None, spell):
        """`fields` has a column for each key, and `shifts` a number to add to some.

        `spell` gives the JSON, as bytes, of a value that is no str, no count and not None.
        """
        self.columns, self.spell = [Values(column) for column in fields.values()], spell
        for name in fields:
            self.out.clear()
            put_ascii(&self.out, "" if self.keys.empty() else ", ")
            put_json_string(&self.out, <str?>name)
            put_ascii(&self.out, ": ")
            self.keys.push_back(self.out)
            self.shifts.push_back(shifts.get(name, 0))

    def array(self, Py_ssize_t first, Py_ssize_t stop):
        """Return these rows as UTF-8."""
        cdef Py_ssize_t row
        cdef size_t field
        self.out.assign(1, c"[")
        for row in range(first, stop):
            put_ascii(&self.out, ", {" if row > first else "{")
            for field in range(self.keys.size()):
                self.out.insert(self.out.end(), self.keys[field].begin(), self.keys[field].end())
                self.put_value((<Values>self.columns[field]).at(row), self.shifts[field])
            self.out.push_back(c"}")
        self.out.push_back(c"]")
        return self.out.data()[:self.out.size()]

    cdef int put_value(self, value, int64_t shift) except -1:
        if type(value) is str:
            return put_json_string(&self.out, <str>value)
        if value is None:
            return put_ascii(&self.out, "null")
        if type(value) is int and 0 <= value < 1 << 62:
            return put_number(&self.out, <int64_t>value + shift)
        spelt = <bytes?>self.spell(value)
        return put_ascii(&self.out, spelt)
