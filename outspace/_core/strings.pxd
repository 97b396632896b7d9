from libcpp.vector cimport vector

ctypedef vector[char] Bytes  # UTF-8

cdef struct Instruction:
    # One step of a pattern's program; outspace/tokenization/patterns.py says what each takes.
    int code, first, second, third

cdef struct Choice:
    # Where to go on if the present way through a pattern fails.
    int counter
    Py_ssize_t at
