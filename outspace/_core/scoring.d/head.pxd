cimport cython
from libc.stdint cimport int16_t, uint8_t, uint32_t
from libcpp.vector cimport vector


@cython.final
cdef class LabelHead:
    # Scores one set of labels from a trunk's units; see docs/network.md. Immutable.
    cdef readonly int n_labels
    cdef int stride
    cdef Dense own, output, refiner, correction
    cdef vector[int] offsets  # of the sites whose hidden units the refiner reads
    cdef float doubt  # It is asked where the best score leads by less than this.
    cdef KeyIndex sure_words
    cdef vector[label_t] sure_labels


@cython.final
cdef class HeadReader:
    # A LabelHead at work on one sentence. It scores on demand. Without scans, a site's hidden units
    # too are made on demand, by `words`; with them, the trunk is `shared`, and reads all the words.
    cdef LabelHead head
    cdef TrunkReader words  # or None
    cdef SharedTrunk shared  # or None
    cdef const uint8_t* units  # the rows of the current Units
    cdef vector[label_t] sure  # [T] or NO_LABEL
    cdef vector[uint8_t] has_scores  # [T]
    cdef Table[int16_t] scores  # [T, stride] without the refiner's
    cdef Table[int16_t] sums
    cdef Table[uint8_t] levels, gathered

    cdef int enter_units(self, Units units) except -1 nogil
    cdef inline int clear(self, size_t n_sites) except -1 nogil  # Then fill `sure`.
    cdef inline label_t sure_label(self, uint32_t written) noexcept nogil
    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil
    # out[stride] = the site's scores, the refiner's included if `refined` and the site is in doubt.
    cdef void score(self, int site, bint refined, float* out) noexcept nogil
