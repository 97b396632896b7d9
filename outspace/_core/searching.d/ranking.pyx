# Learning a cost by ranking the outputs that search meets.
cimport cython


cdef class Ranker(Learner):
    """Gold must beat what a search from the root finds when wrong outputs get a head start."""

    def __init__(self, Linear linear, Scorer cost not None, Scorer loss not None,
                 double margin, Search completer not None, Search attacker not None):
        self.space = attacker.frontier.space
        self.example, self.linear, self.margin = self.space.source, linear, margin
        self.cost, self.loss, self.completer, self.attacker = cost, loss, completer, attacker

    cdef int learn(self) except -1 nogil:
        self.complete_gold()
        self.space.start(NULL)
        return self.defend(self.example.gold)

    cdef int complete_gold(self) except -1 nogil:
        cdef int site
        if not self.example.partial:
            return 0
        self.example.restrict_to_known()
        self.space.start(NULL)
        self.completer.run()
        for site in range(self.example.n_sites):
            self.example.gold[site] = self.space.state.current[site]
        return self.example.reset_mask()

    cdef int defend(self, const label_t* target) except -1 nogil:
        cdef int site, changed, n_sites = self.example.n_sites
        cdef bint any_violated = False, by_parts = self.loss.local and self.space.splices
        self.attacker.run()
        cdef const label_t* rival = self.space.state.current
        cdef label_t* better = copy_labels(&self.better, rival, n_sites)
        # Mistakes that share no clique are ranked one by one, so that the slack at one of them
        # cannot hide a violation at another.
        for site in range(n_sites):
            if rival[site] != target[site]:
                self.space.state.change(site, target[site])
            if self.space.state.changed.empty():
                continue
            if site == n_sites - 1 or by_parts and site == self.space.state.touched.back():
                if self.is_violated():
                    any_violated = True
                    for changed in self.space.state.changed:
                        better[changed] = target[changed]
                self.space.state.retract()
        if any_violated:
            self.n_updates += 1
            self.cost.learn(better, rival)
        return 0

    cdef bint is_violated(self) except -1 nogil:
        """Whether the state's trial has the lower loss, yet does not win by the margin."""
        cdef double gain = -self.loss.delta(self.space.state)
        return gain > NOISE and self.cost.delta(self.space.state) + self.margin * gain >= 0


@cython.final
cdef class SelectionRanker(Ranker):
    """HC-Search: the best output that the heuristic generates must beat the others it does.

    The heuristic guides both `oracle`, which the loss judges, and the attacker.
    """

    def __init__(self, Search oracle not None, *ranker):
        Ranker.__init__(self, *ranker)
        self.oracle = oracle

    cdef int learn(self) except -1 nogil:
        self.complete_gold()
        self.space.start(NULL)
        self.oracle.run()
        cdef const label_t* best = copy_labels(&self.target, self.space.state.current,
                                               self.example.n_sites)
        self.oracle.go_to(self.oracle.expanded.front())
        return self.defend(best)


@cython.final
cdef class ImitationRanker(Ranker):
    """The learner of Doppa, Fern and Tadepalli: imitate a search that the true loss guides.

    The loss guides `oracle` and the cost judges it. Its width is 1 for greedy search. Of each
    kind of constraint, a step enforces the most violated; or, if `is_thorough`, one after another
    all that are.
    """

    def __init__(self, Beam oracle not None, *ranker, bint is_thorough=False):
        Ranker.__init__(self, *ranker)
        self.oracle, self.is_thorough = oracle, is_thorough
        oracle.keeps_dropped = True

    cdef int learn(self) except -1 nogil:
        cdef int n_sites = self.example.n_sites
        cdef const vector[Node]* kept = &self.oracle.open
        cdef const vector[Node]* dropped = &self.oracle.dropped
        cdef Node best, costliest, node
        cdef pair[Node, Node] both
        self.complete_gold()
        self.space.start(NULL)
        self.oracle.begin()
        self.misranked.clear()
        best = self.oracle.best
        while self.oracle.step() and not kept.empty() and kept.front().guide < best.guide - NOISE:
            self.rank(kept.front(), &best, 1)
            best = costliest = kept.front()
            self.rank(best, kept.data(), kept.size())
            for node in self.oracle.open:
                if self.is_thorough:
                    self.rank(node, dropped.data(), dropped.size())
                elif node.judge > costliest.judge:
                    costliest = node
            if not self.is_thorough:
                self.rank(costliest, dropped.data(), dropped.size())
        for both in self.misranked:
            self.oracle.go_to(both.first)
            copy_labels(&self.better, self.space.state.current, n_sites)
            self.oracle.go_to(both.second)
            if self.is_thorough and not self.still_misranked(self.better.data() + 1):
                continue
            self.cost.learn(self.better.data() + 1, self.space.state.current)
            self.n_updates += 1
        self.oracle.go_to(best)
        return self.defend(copy_labels(&self.target, self.space.state.current, n_sites))

    cdef bint still_misranked(self, const label_t* better) except -1 nogil:
        """Against the current state, after the updates so far."""
        cdef int site
        self.cost.reset()
        self.cost.begin(self.space.state)
        for site in range(self.example.n_sites):
            if better[site] != self.space.state.current[site]:
                self.space.state.change(site, better[site])
        cdef bint is_violated = self.is_violated()
        self.space.state.retract()
        return is_violated

    cdef int rank(self, Node better, const Node* others, size_t n_others) except -1 nogil:
        cdef const Node* worst = NULL
        cdef double gap, violation, most = 0
        cdef size_t i
        for i in range(n_others):
            gap = others[i].guide - better.guide
            violation = better.judge + self.margin * gap - others[i].judge
            if gap <= NOISE or not violation >= most:
                continue
            if self.is_thorough:
                self.misranked.push_back(pair[Node, Node](better, others[i]))
            else:
                worst, most = &others[i], violation
        if worst:
            self.misranked.push_back(pair[Node, Node](better, worst[0]))
        return 0
