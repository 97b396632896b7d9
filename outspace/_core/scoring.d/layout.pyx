# The neighbours of each site, in a chain or a grid.
cimport cython


@cython.final
cdef class Layout:
    def __cinit__(self, offsets):
        """`offsets` are (rows up, columns left) pairs that begin with (0, 1)."""
        if not offsets or tuple(offsets[0]) != (0, 1):
            raise ValueError("the first neighbour must be the one to the left")
        for up, left in offsets:
            if (up, left) <= (0, 0) or max(up, abs(left)) > 1000:
                raise ValueError("a neighbour must be an earlier site nearby")
            self.up.push_back(up)
            self.left.push_back(left)
        self.n_neighbours = len(offsets)

    cdef int reshape(self, int rows, int cols) except -1 nogil:
        if rows == self.rows and cols == self.cols:
            return 0
        cdef int j, row, col, site, other, n = self.n_neighbours
        self.rows = self.cols = self.n_sites = 0
        self.earlier.clear()
        self.later.clear()
        self.earlier.resize(<size_t>rows * cols * n, NO_SITE)
        self.later.resize(<size_t>rows * cols * n, NO_SITE)
        self.rows, self.cols, self.n_sites = rows, cols, rows * cols
        for j in range(n):
            for row in range(self.up[j], rows):
                for col in range(max(0, self.left[j]), min(cols, cols + self.left[j])):
                    site = row * cols + col
                    other = site - self.up[j] * cols - self.left[j]
                    self.earlier[<size_t>site * n + j] = other
                    self.later[<size_t>other * n + j] = site
        return 0
