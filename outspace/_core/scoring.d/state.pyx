# A search state and the diff to one successor.
cimport cython


@cython.final
cdef class State:
    def __cinit__(self, Layout layout not None):
        self.layout = layout

    cdef int resize(self) except -1 nogil:
        cdef int n_sites = self.layout.n_sites
        self.storage.resize(2 * (n_sites + 1))
        self.current = self.storage.data() + 1
        self.trial = self.current + n_sites + 1
        self.current[NO_SITE] = self.trial[NO_SITE] = NO_LABEL
        self.changed.clear()
        self.touched.clear()
        return 0

    cdef int change(self, int site, label_t label) except -1 nogil:
        cdef const int* later = later_sites(self.layout, site)
        cdef int j
        self.trial[site] = label
        self.changed.push_back(site)
        self.touch(site)
        for j in range(self.layout.n_neighbours):
            if later[j] != NO_SITE:
                self.touch(later[j])
        return 0

    cdef int touch(self, int site) except -1 nogil:
        # Changes come in ascending order, so the place is near the end.
        cdef size_t at = self.touched.size()
        while at and self.touched[at - 1] > site:
            at -= 1
        if not at or self.touched[at - 1] != site:
            self.touched.insert(self.touched.begin() + at, site)
        return 0

    cdef void retract(self) noexcept nogil:
        cdef int site
        for site in self.changed:
            self.trial[site] = self.current[site]
        self.changed.clear()
        self.touched.clear()

    cdef void commit(self) noexcept nogil:
        cdef int site
        for site in self.changed:
            self.current[site] = self.trial[site]
        self.changed.clear()
        self.touched.clear()
