# One long move, to an output that is many corrections away.
cimport cython
from libc.math cimport INFINITY


@cython.final
cdef class Sweep:
    """Labels a chain from left to right by a cost's own weights, keeping several prefixes.

    It keeps the `width` best that are within `gate` of the very best, and of those that end alike
    only one. In training, each label that contradicts a known one gains `bonus`.
    """

    def __cinit__(self, Potentials potentials not None, int width, double gate=INFINITY,
                  double bonus=0):
        if width < 1 or not gate >= 0:
            raise ValueError("a sweep must keep a prefix")
        self.order = potentials.source.mask.has_grammar
        for j in potentials.read:
            if potentials.source.layout.up[j]:
                raise ValueError("a sweep labels chains, not grids")
            self.order = max(self.order, potentials.source.layout.left[j])
        self.potentials, self.width, self.gate, self.bonus = potentials, width, gate, bonus
        self.example = <ExampleInput?>potentials.source if bonus else None
        self.scores.resize(potentials.stride)

    def output(self):
        """For the current input."""
        cdef const label_t* labels = self.best_output(INFINITY)
        return [labels[site] for site in range(self.potentials.source.n_sites)]

    cdef const label_t* best_output(self, double deadline) except NULL nogil:
        cdef int site, parent, first = 0, end, n_sites = self.potentials.source.n_sites
        cdef bint is_late
        self.potentials.reset(False)
        self.labels.resize(n_sites + 1, NO_LABEL)
        self.prefixes.assign(1, Prefix(0, 0, 0, NO_LABEL))
        for site in range(n_sites):
            end = self.prefixes.size()
            is_late = deadline != INFINITY and seconds() >= deadline
            for parent in range(first, first + 1 if is_late else end):
                if self.prefixes[parent].score < self.prefixes[first].score - self.gate:
                    break
                self.extend(parent, site, end)
            if <int>self.prefixes.size() == end:
                with gil:
                    raise ValueError("no label has a finite score")
            first = end
        for site in reversed(range(n_sites)):
            self.labels[1 + site] = self.prefixes[first].label
            first = self.prefixes[first].parent
        return self.labels.data() + 1

    cdef int extend(self, int parent, int site, size_t first) except -1 nogil:
        """Offer each label after `parent` to the site's prefixes, which begin at `first`."""
        cdef label_t* labels = self.labels.data() + 1
        cdef float* scores = self.scores.data()
        cdef double before = self.prefixes[parent].score
        cdef int back, at = parent
        cdef uint64_t ending = 0
        cdef label_t label
        cdef float lead
        for back in range(1, min(site, self.order) + 1):
            labels[site - back], at = self.prefixes[at].label, self.prefixes[at].parent
            if back < self.order:
                ending = mix(ending, labels[site - back] + 1)
        self.potentials.label_scores(site, labels, scores)
        if self.bonus and self.example.known[site] != NO_LABEL:
            scores[self.example.known[site]] -= self.bonus
        while True:
            account(self.potentials.source, self.scores.size() + self.width)
            label = kernels.best_label(scores, self.scores.size(), &lead)
            if not before + scores[label] > self.floor(first):
                return 0
            self.admit(Prefix(before + scores[label], mix(ending, label + 1) if self.order else 0,
                              parent, label), first)
            if before + scores[label] - lead <= self.floor(first):
                return 0
            scores[label] = -INFINITY

    cdef double floor(self, size_t first) noexcept nogil:
        cdef size_t n_kept = self.prefixes.size() - first
        return max(self.prefixes[first].score - self.gate if n_kept else -INFINITY,
                   self.prefixes.back().score if <int>n_kept == self.width else -INFINITY)

    cdef int admit(self, Prefix prefix, size_t first) except -1 nogil:
        cdef size_t at = first
        while at < self.prefixes.size() and self.prefixes[at].ending != prefix.ending:
            at += 1
        if at < self.prefixes.size():
            if self.prefixes[at].score >= prefix.score:
                return 0
        elif <int>(at - first) < self.width:
            self.prefixes.push_back(prefix)
        else:
            at -= 1
        while at > first and self.prefixes[at - 1].score < prefix.score:
            self.prefixes[at] = self.prefixes[at - 1]
            at -= 1
        self.prefixes[at] = prefix
        return 0
