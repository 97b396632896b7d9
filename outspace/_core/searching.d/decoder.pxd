cimport cython


@cython.final
cdef class Decoder:
    # Labels inputs: with the classifier, then a search if there is one. A cascade either gives
    # the answer alone (`space` is None), or narrows the mask first.
    cdef readonly Input source
    cdef Space space
    cdef readonly Search search
    cdef Level cascade

    cdef const label_t* decode(self, int index) except NULL nogil
    cdef bint has_doubt(self) noexcept nogil  # whether any site may offer a move from the root
