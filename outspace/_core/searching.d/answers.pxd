cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Answers:
    # Decodes a whole batch, and hands it to Python in the user's labels, here called classes.
    cdef Decoder decoder
    cdef Input source
    cdef tuple names  # [C]
    cdef int n_classes
    cdef vector[int] usual, adjacent, kinds  # [K]
    cdef Rivals rivals
    cdef float temperature

    cdef vector[size_t] starts  # [N + 1]
    cdef vector[label_t] classes  # [S]
    cdef vector[double] chosen, own  # [S] the probability of the class, and of the engine's label
    cdef vector[double] shares  # [S, C]

    cdef list listed(self)
    cdef inline int class_of(self, label_t previous, label_t label) noexcept nogil
    cdef int decode(self, int detail) except -1
    cdef int rate(self, const label_t* labels, int detail) except -1 nogil
    cdef list rows(self, tuple tokens, size_t index, bint rated)
