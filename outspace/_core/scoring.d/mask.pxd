cimport cython
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector


@cython.final
cdef class Mask:
    # The labels that each site of the current input may take. Users' constraints, known labels,
    # a cascade's survivors and the grammar of chunk tags all end up here. Rows hold 0 for an
    # allowed label and -infinity otherwise, padding included, so that applying one is a sum.
    cdef readonly int n_labels
    cdef int stride, n_sites
    cdef bint has_grammar  # some labels cannot follow others; for chains only
    cdef vector[float] anything  # [stride]
    cdef vector[float] following  # [K + 1, stride] after NO_LABEL, then after each label
    cdef vector[uint8_t] preceding  # [K, K] flags of what may come before each label
    cdef vector[float] ending  # [stride] at the last site
    cdef vector[const float*] rows  # [T] one of the above, a borrowed rule, or in `own_rows`
    cdef vector[float] own_rows  # [T, stride]
    cdef vector[uint8_t] viable  # [K]

    cdef int clear(self, int n_sites) except -1 nogil
    cdef float* own_row(self, int site) except NULL nogil
    # Keep at `site` only the labels whose flag is set; or those of `rule`, a row that is borrowed.
    cdef int restrict(self, int site, const uint8_t* allowed) except -1 nogil
    cdef int apply(self, int site, const float* rule) except -1 nogil
    # Call after those. Drops the labels that lead to a dead end, so that labelling from left to
    # right cannot get stuck. Raises NoLabelling if nothing is left.
    cdef int settle(self) except -1 nogil
    cdef int drop_dead_ends(self, int site) except -1 nogil


cdef inline const float* allowed_after(Mask mask, label_t previous) noexcept nogil:
    if mask.has_grammar:
        return &mask.following[<size_t>(previous + 1) * mask.stride]
    return mask.anything.data()


cdef inline const float* unrestricted(Mask mask, int site) noexcept nogil:
    return mask.ending.data() if site == mask.n_sites - 1 else mask.anything.data()


cdef inline bint is_restricted(Mask mask, int site) noexcept nogil:
    return mask.rows[site] != unrestricted(mask, site)


cdef inline bint may_follow(Mask mask, label_t previous, label_t label) noexcept nogil:
    return allowed_after(mask, previous)[label] == 0
