cimport cython
from libcpp.vector cimport vector


@cython.final
cdef class Layout:
    # Which sites of the current input are neighbours. Sites are numbered row by row, and a chain
    # is a grid of one row. Neighbour j of a site lies up[j] rows above it and left[j] columns to
    # its left, so it is always an earlier site. Neighbour 0 is the one directly to the left.
    cdef vector[int] up, left
    cdef readonly int n_neighbours, n_sites
    cdef int rows, cols
    cdef vector[int] earlier  # [T, n_neighbours] each neighbour, or NO_SITE
    cdef vector[int] later  # [T, n_neighbours] the site whose neighbour this is, or NO_SITE

    cdef int reshape(self, int rows, int cols) except -1 nogil


cdef inline const int* earlier_sites(Layout layout, int site) noexcept nogil:
    return layout.earlier.data() + <size_t>site * layout.n_neighbours


cdef inline const int* later_sites(Layout layout, int site) noexcept nogil:
    return layout.later.data() + <size_t>site * layout.n_neighbours
