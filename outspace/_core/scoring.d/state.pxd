cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class State:
    # A complete output, and one successor of it as a diff. Outside a diff the two are equal.
    cdef Layout layout
    cdef vector[label_t] storage
    cdef label_t* current  # [-1:T]
    cdef label_t* trial  # [-1:T]
    cdef vector[int] changed  # the sites where they differ
    cdef vector[int] touched  # those and the sites that have one as a neighbour, ascending

    cdef int resize(self) except -1 nogil
    cdef int change(self, int site, label_t label) except -1 nogil
    cdef int touch(self, int site) except -1 nogil
    cdef void retract(self) noexcept nogil  # trial = current
    cdef void commit(self) noexcept nogil  # current = trial


cdef inline label_t* copy_labels(vector[label_t]* to, const label_t* labels,
                                 int n_sites) except NULL nogil:
    """Copy labels[-1:T] and return the copy's site 0."""
    cdef int site
    to.resize(n_sites + 1)
    for site in range(-1, n_sites):
        to[0][site + 1] = labels[site]
    return to.data() + 1
