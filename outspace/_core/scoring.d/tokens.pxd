cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Tokens:
    # A batch of sentences as pointers into Python strings, readable without the GIL.
    cdef readonly int n_columns
    cdef list owners  # a tuple of tokens for each sentence, or the one str that was split
    cdef vector[Text] texts  # [S, n_columns]
    cdef vector[size_t] starts  # [N + 1] each sentence's first token

    cpdef clear(self)
    cpdef add(self, sentence)
    cdef int split(self, str text) except -1
    # Sentence `index` as tuples that end in the labels' names. For a batch made by `add`.
    cdef list labelled(self, size_t index, const label_t* labels, tuple names)
    # The whole batch as word/NAME, a sentence a line. For a batch made by `split`.
    cdef str slashed(self, const label_t* labels, tuple names)
