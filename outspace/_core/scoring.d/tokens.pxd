cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Tokens:
    # A batch of sentences as pointers into Python strings, readable without the GIL.
    cdef readonly int n_columns  # the tokens' own, and then one from each lexicon
    cdef tuple lexicons
    cdef list sentences  # tuples, unless the batch was split from a text
    cdef list owners  # of the other strings
    cdef vector[Text] texts  # [S, n_columns]
    cdef vector[size_t] starts  # [N + 1] each sentence's first token

    cdef int clear(self) except -1
    cdef int add(self, sentence) except -1
    cdef int mark(self, tuple tokens) except -1
    cdef int split(self, str text) except -1
    # The whole batch as word/NAME, a sentence a line. `labels` number the `names`.
    cdef str slashed(self, const label_t* labels, tuple names)
