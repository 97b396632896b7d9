# The one step of training a network that NumPy is slow at.
from libc.stdint cimport int32_t


def add_rows(float[:, ::1] totals not None, const int32_t[::1] places not None,
             const float[:, ::1] rows not None, const int32_t[::1] sources not None):
    """totals[places[i]] += rows[sources[i]], for each i in turn."""
    cdef Py_ssize_t i
    cdef int width = rows.shape[1]
    if totals.shape[1] != width or width % LANES or places.shape[0] != sources.shape[0]:
        raise ValueError("the rows do not fit their totals")
    with nogil:
        for i in range(places.shape[0]):
            if not (0 <= places[i] < totals.shape[0] and 0 <= sources[i] < rows.shape[0]):
                raise IndexError("no such row")
            kernels.add_row(&totals[places[i], 0], &rows[sources[i], 0], 1, width)
