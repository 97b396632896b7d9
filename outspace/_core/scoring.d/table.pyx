# What weights in training and finished weights have in common.


cdef class WeightTable:
    def weight(self, uint32_t key, label_t label):
        cdef Term term = Term(key, label, 1)
        if not 0 <= label < self.n_labels:
            raise IndexError(label)
        return self.total(&term, 1)

    cdef void add_to(self, float* out, const uint32_t* keys, const float* values,
                     int n) noexcept nogil:
        pass

    cdef void fetch(self, const Term* terms, size_t n) noexcept nogil:
        pass

    cdef double total(self, const Term* terms, size_t n) noexcept nogil:
        return 0

    cdef int update(self, uint32_t key, label_t label, float step, float clock) except -1 nogil:
        raise TypeError("these weights are final")
