# The Flipbit and limited discrepancy spaces, over a recurrent classifier of labels.
cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

# A move that upsets more sites than this is no move. Some labels, once forced, are kept to the end
# of the input, and following them all would take quadratic time.
cdef size_t LONGEST_MOVE = 128


cdef class LabelSpace(Space):
    def __cinit__(self, Potentials classifier not None, int top_k=0x7FFFFFFF, float gate=INFINITY):
        self.classifier, self.source = classifier, classifier.source
        self.state = State(self.source.layout)
        self.top_k, self.gate, self.splices = top_k, gate, True
        self.scores.resize(classifier.stride)

    def errors(self, const int32_t[::1] indices not None):
        """Over these examples: the imitation errors, the recurrent errors and the known labels.

        Where a gold label is unknown, the classifier's own stands in as history.
        """
        cdef ExampleInput example = <ExampleInput?>self.source
        cdef long long n_imitation = 0, n_recurrent = 0, n_known = 0
        cdef int index, site
        cdef label_t label
        cdef float lead
        for index in indices:
            example.open(index)
            self.start(NULL)
            for site in range(example.n_sites):
                label = self.choose(site, example.gold, &lead)
                if example.known[site] == NO_LABEL:
                    example.gold[site] = label
                    continue
                n_imitation += label != example.known[site]
                n_recurrent += self.state.current[site] != example.known[site]
                n_known += 1
        return n_imitation, n_recurrent, n_known

    cdef int begin(self) except -1 nogil:
        cdef int n_sites = self.source.n_sites
        self.classifier.reset(True)
        Space.begin(self)
        self.ungated.clear()
        self.ungated.resize(n_sites)
        self.leads.resize(n_sites)
        return 0

    cdef int start(self, const label_t* labels) except -1 nogil:
        cdef int site, n_sites = self.source.n_sites, n_discrepancies = 0
        cdef label_t label
        self.begin()
        for site in range(n_sites):
            label = self.choose(site, self.state.current, &self.leads[site])
            if labels and labels[site] != label:
                label = labels[site]
                self.pins[site], self.leads[site] = 1, 0
                n_discrepancies += 1
            self.state.current[site] = self.state.trial[site] = label
            if self.source.constrained and is_restricted(self.source.mask, site):
                self.ungate_neighbours(site)
        account(self.source, <size_t>n_sites * self.classifier.stride)
        return n_discrepancies

    cdef int ungate_neighbours(self, int site) except -1 nogil:
        """Let search reconsider the sites around one where a constraint made the choice."""
        cdef float lead
        cdef int j
        cdef const float* allowed = self.source.mask.rows[site]
        self.source.mask.rows[site] = unrestricted(self.source.mask, site)
        cdef label_t unconstrained = self.choose(site, self.state.current, &lead)
        self.source.mask.rows[site] = allowed
        if allowed[unconstrained] == 0:
            return 0
        for j in range(self.source.layout.n_neighbours):
            if earlier_sites(self.source.layout, site)[j] != NO_SITE:
                self.ungated[earlier_sites(self.source.layout, site)[j]] = True
            if later_sites(self.source.layout, site)[j] != NO_SITE:
                self.ungated[later_sites(self.source.layout, site)[j]] = True
        return 0

    @cython.final
    cdef inline bint is_sure(self, int site, const label_t* labels) noexcept nogil:
        cdef label_t label = self.source.sure[site] if self.source.sure else NO_LABEL
        return (label != NO_LABEL and self.source.mask.rows[site][label] == 0
                and may_follow(self.source.mask, labels[site - 1], label))

    @cython.final
    cdef inline bint stays_sure(self, int site) noexcept nogil:
        return (self.is_sure(site, self.state.current)
                and self.state.current[site] == self.source.sure[site])

    @cython.final
    cdef inline label_t choose(self, int site, const label_t* labels, float* lead) noexcept nogil:
        if not self.is_sure(site, labels):
            return self.weigh(site, labels, lead)
        lead[0] = INFINITY
        return self.source.sure[site]

    @cython.final
    cdef inline label_t weigh(self, int site, const label_t* labels, float* lead) noexcept nogil:
        self.classifier.label_scores(site, labels, self.scores.data())
        return kernels.best_label(self.scores.data(), self.classifier.stride, lead)

    cdef bint may_offer(self, int site) noexcept nogil:
        return self.leads[site] <= self.gate or self.ungated[site]

    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil:
        cdef float lead, floor
        cdef label_t label
        cdef int _
        out.clear()
        if self.pins[site] and not self.revisits:
            return 0
        if self.gate < INFINITY and not self.ungated[site] and self.stays_sure(site):
            return 0
        label = self.weigh(site, self.state.current, &lead)
        floor = -INFINITY if self.ungated[site] else self.scores[label] - self.gate
        for _ in range(self.top_k):
            if self.scores[label] == -INFINITY:
                break
            if label != self.state.current[site]:
                out.push_back(label)
            if self.scores[label] - lead < floor:
                break
            self.scores[label] = -INFINITY
            label = kernels.best_label(self.scores.data(), self.classifier.stride, &lead)
        return 0


@cython.final
cdef class Flipbit(LabelSpace):
    """A move changes one label and nothing else."""

    def __cinit__(self):
        self.revisits = True

    cdef int try_move(self, int site, label_t label) except -1 nogil:
        self.state.change(site, label)
        account(self.source, self.classifier.stride)
        return (site + 1 == self.source.n_sites
                or may_follow(self.source.mask, label, self.state.trial[site + 1]))


@cython.final
cdef class LimitedDiscrepancy(LabelSpace):
    """A move forces one label, and the classifier reconsiders the sites after it."""

    cdef int try_move(self, int site, label_t label) except -1 nogil:
        cdef const label_t* current = self.state.current
        cdef const label_t* trial = self.state.trial
        cdef size_t at = 1
        cdef float lead
        self.state.change(site, label)
        # An untouched site sees the history it saw before, so it would choose the same again.
        while at < self.state.touched.size():
            if at > LONGEST_MOVE:
                account(self.source, at * self.classifier.stride)
                return False
            site = self.state.touched[at]
            at += 1
            if self.pins[site]:
                if not may_follow(self.source.mask, trial[site - 1], trial[site]):
                    return False
            elif (self.classifier.context_differs(site, current, trial)
                  or self.source.mask.has_grammar and current[site - 1] != trial[site - 1]):
                label = self.choose(site, trial, &lead)
                if label != current[site]:
                    self.state.change(site, label)
        account(self.source, at * self.classifier.stride)
        return True
