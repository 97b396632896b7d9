# The levels of a structured prediction cascade.
cimport cython
from libc.math cimport INFINITY

cdef double FORBIDDEN = -1e12


@cython.final
cdef class Level:
    def __cinit__(self, Potentials potentials not None, int order, double alpha=0,
                  Level previous=None, int most=0, float gate=INFINITY):
        """With `most`, a site keeps that many labels, within `gate` of its best; α is idle."""
        if most < 0 or not gate >= 0 or most and (order or previous is not None):
            raise ValueError("only a first level of order 0 can keep a shortlist")
        if order < max(potentials.source.mask.has_grammar, previous.order if previous else 0):
            raise ValueError("a level's order is too low for its labels or for the level before")
        if previous is not None and previous.lattice.source is not potentials.source:
            raise ValueError("the levels look at different inputs")
        for j in potentials.read:
            if potentials.source.layout.up[j] or potentials.source.layout.left[j] > order:
                raise ValueError("a clique is longer than its level's order")
        self.potentials, self.order, self.alpha, self.previous = potentials, order, alpha, previous
        self.most, self.gate = most, gate
        self.lattice = Lattice(potentials.source) if previous is None else previous.lattice

    def max_marginals(self):
        """{(site, its labels and those before): (max-marginal, witness)} on the current input."""
        cdef int arc, site, n_sites = self.lattice.source.n_sites
        self.build(None)
        self.lattice.solve(self.potentials, NULL, 0)
        self.lattice.look_back()
        cdef label_t* labels = self.blank_output()
        found = {}
        for arc in range(<int>self.lattice.arcs.size()):
            if max_marginal(self.lattice, arc) != -INFINITY:
                self.lattice.witness(arc, labels)
                witness = [labels[site] for site in range(n_sites)]
                site = self.lattice.site_of(arc)
                assignment = tuple(witness[max(0, site - self.order):site + 1])
                found[site, assignment] = max_marginal(self.lattice, arc), witness
        return found

    def measure(self):
        """Filter the current example; return gold's score and the mean and best max-marginal."""
        cdef ExampleInput example = <ExampleInput?>self.lattice.source
        self.filter(example)
        return (self.potentials.total(example.gold), self.lattice.mean_score,
                self.lattice.best_score)

    cdef int build(self, ExampleInput example) except -1 nogil:
        self.potentials.reset(True)
        if self.most:
            self.n_missed += self.lattice.shortlist(
                self.potentials, self.most, self.gate,
                <const label_t*>NULL if example is None else example.known)
        elif self.previous is None:
            self.lattice.fill()
        else:
            self.previous.filter(example)
        while self.lattice.order < self.order:
            self.lattice.extend()
        self.n_scored += self.lattice.arcs.size()
        if example is not None and example.partial:
            self.lattice.solve(self.potentials, example.known, FORBIDDEN)
            self.lattice.trace(self.lattice.last_node, example.n_sites, example.gold)
        return 0

    cdef int filter(self, ExampleInput example) except -1 nogil:
        self.build(example)
        if not self.most:
            self.lattice.solve(self.potentials, NULL, 0)
            self.lattice.look_back()
            self.lattice.prune(self.threshold(),
                               <label_t*>NULL if example is None else example.gold)
        self.n_kept += self.lattice.arcs.size()
        return 0

    cdef double threshold(self) noexcept nogil:
        return self.alpha * self.lattice.best_score + (1 - self.alpha) * self.lattice.mean_score

    cdef label_t* blank_output(self) except NULL nogil:
        self.output.resize(self.lattice.source.n_sites + 1, NO_LABEL)
        return self.output.data() + 1

    cdef const label_t* best_output(self) except NULL nogil:
        cdef label_t* labels = self.blank_output()
        self.lattice.trace(self.lattice.last_node, self.lattice.source.n_sites, labels)
        return labels

    cdef const label_t* predict(self) except NULL nogil:
        self.build(None)
        self.lattice.solve(self.potentials, NULL, 0)
        return self.best_output()

    cdef int restrict_mask(self) except -1 nogil:
        cdef int site, arc
        self.filter(None)
        for site in range(self.lattice.source.n_sites):
            self.survivors.clear()
            self.survivors.resize(self.lattice.source.mask.n_labels)
            for arc in range(self.lattice.first_arc[site], self.lattice.first_arc[site + 1]):
                self.survivors[self.lattice.arcs[arc].label] = True
            self.lattice.source.mask.restrict(site, self.survivors.data())
        return self.lattice.source.mask.settle()
