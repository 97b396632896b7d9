# From hidden units to the scores of labels, in integers.
cimport cython
from libc.string cimport memcpy, memset

# A network counts in 32nds of a nat, and a nat is 16 in the units of linear weights.
cdef float SCORE_STEP = 0.5
STEPS_PER_NAT, UNITS_PER_NAT = 32, 16


@cython.final
cdef class LabelHead:
    def __cinit__(self, int n_labels, layers, offsets, int doubt, KeyIndex sure_words not None,
                  sure_labels):
        """`doubt` is in steps. Raises ValueError unless the parts fit each other."""
        if None in layers:
            raise ValueError("a layer is missing")
        self.own, self.output, self.refiner, self.correction = layers
        self.n_labels, self.stride = n_labels, padded(n_labels)
        self.offsets, self.doubt = offsets, doubt * SCORE_STEP
        self.sure_words, self.sure_labels = sure_words, sure_labels
        if not (len(sure_words) == len(sure_labels) and self.refiner.n_out == self.correction.n_in
                and self.refiner.n_in == len(offsets) * self.output.n_in
                and self.stride == self.own.n_out == self.output.n_out == self.correction.n_out):
            raise ValueError("the layers of the network do not fit each other")
        for offset in self.offsets:
            if not -MAX_OFFSET <= offset <= MAX_OFFSET:
                raise ValueError("the refiner reads too far")
        for label in self.sure_labels:
            if not 0 <= label < n_labels:
                raise ValueError("a sure word has a label that does not exist")

    def check_fits(self, Trunk trunk not None):
        if self.output.n_in != trunk.n_hidden or self.own.n_in != trunk.n_word:
            raise ValueError("the head does not fit the trunk")


@cython.final
cdef class HeadReader:
    def __cinit__(self, LabelHead head not None, SharedTrunk shared not None):
        head.check_fits(shared.trunk)
        self.head = head
        if shared.trunk.scans is None:
            self.words = TrunkReader(shared.trunk, head.own)
        else:
            self.shared = shared
        self.sums.resize(max(head.refiner.n_out, head.stride))
        self.levels.resize(head.refiner.n_out)
        self.gathered.resize(head.refiner.n_in)

    cdef int enter_units(self, Units units) except -1 nogil:
        cdef size_t site
        self.units = units.rows.data()
        self.clear(units.written.size())
        for site in range(units.written.size()):
            self.sure[site] = self.sure_label(units.written[site])
        return 0

    cdef inline int clear(self, size_t n_sites) except -1 nogil:
        self.sure.resize(n_sites)
        self.has_scores.assign(n_sites, <uint8_t>False)
        self.scores.resize(max(self.scores.size(), n_sites * self.head.stride))
        return 0

    cdef inline label_t sure_label(self, uint32_t written) noexcept nogil:
        cdef int id = find(self.head.sure_words, written)
        return NO_LABEL if id == ABSENT else self.head.sure_labels[id]

    cdef inline const uint8_t* hidden_at(self, int site) noexcept nogil:
        if self.words is not None:
            return self.words.hidden_at(site)
        return self.units + <size_t>site * (self.head.output.n_in + self.head.own.n_in)

    cdef void score(self, int site, bint refined, float* out) noexcept nogil:
        cdef int label, offset, stride = self.head.stride, n_hidden = self.head.output.n_in
        cdef int16_t* scores = &self.scores[<size_t>site * stride]
        cdef uint8_t* gathered = self.gathered.data()
        cdef float lead
        if not self.has_scores[site]:
            self.head.output.apply(scores, self.hidden_at(site))
            if self.words is not None:
                kernels.add_steps(scores, self.words.own_at(site), stride)
            else:
                self.head.own.apply(self.sums.data(), self.hidden_at(site) + n_hidden)
                kernels.add_steps(scores, self.sums.data(), stride)
            self.has_scores[site] = True
        kernels.to_scores(out, scores, SCORE_STEP, stride)
        if not refined:
            return
        for label in range(self.head.n_labels, stride):
            out[label] = -0x8000 * SCORE_STEP
        kernels.best_label(out, stride, &lead)
        if lead >= self.head.doubt:
            return
        for offset in self.head.offsets:
            if 0 <= site + offset < <int>self.sure.size():
                memcpy(gathered, self.hidden_at(site + offset), n_hidden)
            else:
                memset(gathered, 0, n_hidden)
            gathered += n_hidden
        self.head.refiner.apply(self.sums.data(), self.gathered.data())
        kernels.to_levels(self.levels.data(), self.sums.data(), 0, self.head.refiner.n_out)
        self.head.correction.apply(self.sums.data(), self.levels.data())
        kernels.add_scores(out, self.sums.data(), SCORE_STEP, stride)
