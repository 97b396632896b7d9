# A problem's cost and loss, and the learner of its classifier.
cimport cython


@cython.final
cdef class Steps:
    """How far an update moves the weights of the choices' features, and of the outputs'."""
    cdef Scales scales, output_scales
    cdef double rate, output_rate

    def __cinit__(self, Scales scales not None, double rate, Scales output_scales not None,
                  double output_rate):
        self.scales, self.rate = scales, rate
        self.output_scales, self.output_rate = output_scales, output_rate


cdef class ProblemScorer(Scorer):
    cdef ProblemInput example

    cdef double delta(self, State state) except? -1 nogil:
        return self.total(state.trial) - self.total(state.current)


@cython.final
cdef class ProblemLoss(ProblemScorer):
    """The problem's loss, times `scale`."""
    cdef double scale

    def __cinit__(self, ProblemInput example not None, double scale=1):
        self.source = self.example = example
        self.scale = scale

    cdef double total(self, const label_t* labels) except? -1 with gil:
        self.example.check_gold()
        cdef int prefix = self.example.walk(labels)
        return self.scale * self.example.trie.loss(prefix, labels, self.example.route.size())


@cython.final
cdef class ProblemCost(ProblemScorer):
    """Minus the weights of an output's features and its decisions'. It learns if it has `steps`."""
    cdef Weights weights
    cdef Steps steps
    cdef vector[Feature] of_decisions, of_outputs

    def __cinit__(self, ProblemInput example not None, Weights weights not None, Steps steps=None):
        self.source = self.example = example
        self.weights, self.steps = weights, steps

    cdef Run walk(self, const label_t* labels) except *:
        """Note an output's route, and return its own features."""
        cdef int prefix = self.example.walk(labels)
        return self.example.trie.output_features(prefix, labels, self.example.route.size())

    cdef double total(self, const label_t* labels) except? -1 with gil:
        cdef double score = self.example.product(self.weights, self.walk(labels), 0)
        cdef size_t at
        for at in self.example.route:
            score += self.example.product(self.weights, self.example.trie.branches[at].features,
                                          self.example.dropout)
        return -score

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 with gil:
        if self.steps is None:
            return 0
        self.of_decisions.clear()
        self.of_outputs.clear()
        self.gather(better, 1)
        self.gather(worse, -1)
        self.weights.update(&self.of_decisions, self.steps.scales, self.steps.rate)
        return self.weights.update(&self.of_outputs, self.steps.output_scales,
                                   self.steps.output_rate)

    cdef int gather(self, const label_t* labels, float sign) except -1:
        cdef size_t at
        self.example.gather(&self.of_outputs, self.walk(labels), sign, 0)
        for at in self.example.route:
            self.example.gather(&self.of_decisions, self.example.trie.branches[at].features, sign,
                                self.example.dropout)
        return 0


@cython.final
cdef class DecisionLearner(Learner):
    """After each prefix of gold, gold's next decision must beat the others by the margin."""
    cdef Weights weights
    cdef Steps steps
    cdef vector[Feature] change

    def __cinit__(self, ProblemInput example not None, Weights weights not None,
                  Steps steps not None, double margin):
        self.example, self.weights, self.steps, self.margin = example, weights, steps, margin

    cdef int learn(self) except -1 with gil:
        cdef ProblemInput example = <ProblemInput>self.example
        cdef size_t site, at, right, rival
        cdef Run run
        example.walk(example.gold)
        cdef const Branch* branches = example.trie.branches.data()
        for site in range(example.route.size()):
            example.weigh(example.prefix_at(site), self.weights)
            run = example.trie.prefixes[example.prefix_at(site)].branches
            right = rival = example.route[site]
            for at in range(run.first, run.first + run.n):
                if at != right and (rival == right or branches[at].score > branches[rival].score):
                    rival = at
            if rival != right and branches[right].score - branches[rival].score <= self.margin:
                self.change.clear()
                example.gather(&self.change, branches[right].features, 1, example.dropout)
                example.gather(&self.change, branches[rival].features, -1, example.dropout)
                self.weights.update(&self.change, self.steps.scales, self.steps.rate)
                self.n_updates += 1
        return 0
