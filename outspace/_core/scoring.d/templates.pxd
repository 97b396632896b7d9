cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

cdef enum:
    MAX_OFFSET = 8
    MAX_PARTS = 8

cdef struct Atom:  # one view of a token's column
    int transform
    int size

cdef struct Part:
    int cell  # in a [T, columns] table, counted from the site's first column
    int atom  # among those of its column

cdef struct Template:
    uint64_t seed
    int n_parts
    Part parts[MAX_PARTS]
    int offset  # of its first part

cdef struct Column:
    vector[Atom] atoms
    # The templates that read this column of one token only, and the range of their offsets.
    vector[Template] local
    int first_offset
    int last_offset
    bint folds_digits


@cython.final
cdef class Templates:
    # Feature templates, compiled. Immutable.
    cdef vector[Column] columns
    cdef vector[Template] sites  # all site templates, in the order given
    cdef vector[Template] joint  # those of `sites` that are neither late nor local to a column
    cdef vector[Template] edges
    cdef int most_atoms  # in one column

    cdef Template compile(self, seed, parts) except *
    cdef int number_atom(self, int column, Atom atom) except -1
