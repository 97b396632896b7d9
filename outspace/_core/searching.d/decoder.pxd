cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Decoder:
    # Labels inputs: with the classifier, then a search if there is one. A cascade either gives
    # the answer alone (`space` is None), or narrows the mask first.
    cdef readonly Input source
    cdef Space space
    cdef Search search
    cdef Level cascade
    cdef vector[label_t] labels  # [S] of the whole batch

    cdef const label_t* decode(self, int index) except NULL nogil
    cdef int decode_batch(self) except -1 nogil


@cython.final
cdef class TextDecoder:
    cdef Decoder decoder
    cdef TextInput source
    cdef tuple names
    cdef readonly size_t most_sites  # in one batch so far; scratch memory has grown to fit it

    cdef int decode(self) except -1
