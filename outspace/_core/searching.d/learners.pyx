# Learning the recurrent classifier and the levels of a cascade.
cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t


cdef class Learner:
    def epoch(self, const int32_t[::1] indices not None):
        """Learn from these inputs of the batch, in this order. Returns the number of updates."""
        cdef Py_ssize_t i
        self.n_updates = 0
        with nogil:
            for i in range(indices.shape[0]):
                if not 0 <= indices[i] < self.example.n_inputs:
                    raise IndexError("no such example")
                self.example.select(indices[i])
                self.example.check_known()
                if self.example.n_sites:
                    self.learn()
                if self.linear is not None:
                    self.linear.clock += 1
        return self.n_updates

    cdef int learn(self) except -1 nogil:
        raise NotImplementedError


@cython.final
cdef class ClassifierLearner(Learner):
    """At each site, the known label must beat the others by the margin."""

    def __cinit__(self, LabelSpace space not None, double margin):
        self.example, self.linear = <ExampleInput?>space.source, space.classifier.linear
        self.space, self.margin = space, margin

    cdef int learn(self) except -1 nogil:
        cdef label_t* gold = self.example.gold
        cdef float* scores = self.space.scores.data()
        cdef int site, stride = self.space.classifier.stride
        cdef uint64_t* random_state = &(<ExampleInput>self.example).random_state
        cdef label_t own, rival
        cdef float lead
        if self.example.partial:
            self.example.restrict_to_known()
            self.space.start(NULL)
            for site in range(self.example.n_sites):
                gold[site] = self.space.state.current[site]
            self.example.reset_mask()
        cdef label_t* history = copy_labels(&self.history, gold, self.example.n_sites)
        self.space.classifier.reset(False)
        for site in range(self.example.n_sites):
            own = self.space.weigh(site, history, &lead)
            if (self.example.known[site] != NO_LABEL and scores[gold[site]] != -INFINITY
                    and (own != gold[site] or lead <= self.margin)):
                scores[gold[site]] = -INFINITY
                rival = kernels.best_label(scores, stride, &lead)
                self.space.classifier.reward_site(site, gold[site], 1)
                self.space.classifier.reward_site(site, rival, -1)
                self.space.classifier.reward_context(site, history, gold[site], 1)
                self.space.classifier.reward_context(site, history, rival, -1)
                self.n_updates += 1
            if self.own_history and next_random(random_state) & 0xFFFF < self.own_history * 0x10000:
                history[site] = own
            account(self.example, 16 * stride)
        return 0


@cython.final
cdef class FilterLearner(Learner):
    """Subgradient steps on max(0, margin + threshold - gold's score).

    The mean over all witnesses would touch every weight, so a step averages `n_witnesses` drawn
    at random, which is unbiased. With 0 it takes them all.
    """

    def __cinit__(self, Level level not None, double margin, int n_witnesses):
        self.example, self.linear = <ExampleInput?>level.potentials.source, level.potentials.linear
        self.level, self.margin, self.n_witnesses = level, margin, n_witnesses

    cdef int learn(self) except -1 nogil:
        cdef double alpha = self.level.alpha
        cdef vector[int] valid
        cdef int arc, _
        self.level.build(<ExampleInput>self.example)
        self.level.lattice.solve(self.level.potentials, NULL, 0)
        self.level.lattice.look_back()
        if self.margin + self.level.threshold() <= self.level.potentials.total(self.example.gold):
            return 0
        self.n_updates += 1
        self.level.potentials.prefer(self.example.gold, self.level.best_output(), alpha)
        for arc in range(<int>self.level.lattice.arcs.size()):
            if max_marginal(self.level.lattice, arc) != -INFINITY:
                valid.push_back(arc)
        if not self.n_witnesses:
            for arc in valid:
                self.push_witness_down(arc, (1 - alpha) / valid.size())
        for _ in range(self.n_witnesses):
            arc = valid[next_random(&(<ExampleInput>self.example).random_state) % valid.size()]
            self.push_witness_down(arc, (1 - alpha) / self.n_witnesses)
        return 0

    cdef int push_witness_down(self, int arc, double step) except -1 nogil:
        cdef label_t* witness = self.level.blank_output()
        self.level.lattice.witness(arc, witness)
        return self.level.potentials.prefer(self.example.gold, witness, step)


@cython.final
cdef class ChainLearner(Learner):
    """Gold must beat every output left in the lattice by the margin for each wrong label."""

    def __cinit__(self, Level level not None, double margin):
        self.example, self.linear = <ExampleInput?>level.potentials.source, level.potentials.linear
        self.level, self.margin = level, margin

    cdef int learn(self) except -1 nogil:
        cdef int site
        self.level.build(<ExampleInput>self.example)
        self.level.lattice.solve(self.level.potentials, self.example.known, self.margin)
        cdef const label_t* rival = self.level.best_output()
        for site in range(self.example.n_sites):
            if NO_LABEL != self.example.known[site] != rival[site]:
                self.n_updates += 1
                return self.level.potentials.prefer(self.example.gold, rival, 1)
        return 0
