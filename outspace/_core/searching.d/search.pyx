# Greedy and best-first beam search.
cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport pop_heap, push_heap

# Sums of floats may differ this much in their last digits; such a gain could be won for ever.
cdef double NOISE = 1e-9
STEP_FOR_EACH_SITE = -1

cdef enum:  # of a capped search
    BASE_STEPS = 500
    STEPS_PER_SITE = 10


cdef class Search:
    def __init__(self, Frontier frontier not None, int max_steps, double time_limit=INFINITY):
        self.frontier, self.max_steps, self.time_limit = frontier, max_steps, time_limit
        self.deadline = INFINITY

    def begin_with(self, Sweep sweep not None):
        if sweep.potentials.source is not self.frontier.space.source:
            raise ValueError("the sweep looks at other inputs")
        self.sweep = sweep

    def landing(self):
        """The output that the last search leapt to, or None if it began at the root."""
        return list(self.sweep.labels)[1:] if self.has_leapt else None

    def search(self):
        """Search from the space's current state, and return the answer."""
        with nogil:
            self.start_clock()
            self.run()
        return self.frontier.space.output()

    cdef void start_clock(self) noexcept nogil:
        self.deadline = INFINITY if self.time_limit == INFINITY else seconds() + self.time_limit

    cdef bint out_of_time(self) noexcept nogil:
        return self.deadline != INFINITY and seconds() >= self.deadline

    cdef int run(self) except -1 nogil:
        cdef int _
        self.leap()
        self.begin()
        for _ in range(self.n_steps()):
            if not self.step():
                break
        return self.go_to(self.best)

    cdef int leap(self) except -1 nogil:
        self.has_leapt = False
        if self.sweep is None or not self.n_steps() or self.out_of_time():
            return 0
        cdef int site
        self.frontier.guide.reset()
        self.frontier.guide.begin(self.frontier.space.state)
        cdef const label_t* labels = self.sweep.best_output(self.deadline)
        for site in range(self.frontier.space.source.n_sites):
            if labels[site] != self.frontier.space.state.current[site]:
                self.frontier.space.state.change(site, labels[site])
        if self.frontier.space.state.changed.empty():
            return 0
        self.has_leapt = self.frontier.guide.delta(self.frontier.space.state) < -NOISE
        self.frontier.space.state.retract()
        return self.frontier.space.start(labels) if self.has_leapt else 0

    cdef int n_steps(self) noexcept nogil:
        cdef int n_sites = self.frontier.space.source.n_sites
        cdef int steps = n_sites if self.max_steps < 0 else self.max_steps
        return min(steps, BASE_STEPS + STEPS_PER_SITE * n_sites) if self.is_capped else steps

    cdef int begin(self) except -1 nogil:
        self.frontier.begin()
        self.best = Node(NO_PARENT, NO_SITE, 0, 0, 0, 0, 0)
        self.expanded.clear()
        self.trail.clear()
        return 0

    cdef int step(self) except -1 nogil:
        raise NotImplementedError

    cdef Node child(self, int site, int index) noexcept nogil:
        """A successor of the node that was entered last."""
        cdef const Node* parent = &self.expanded.back()
        cdef const Move* move = &self.frontier.moves[site][index]
        return Node(self.expanded.size() - 1, site, move.label, parent.depth + 1,
                    parent.guide + move.guide, parent.judge + move.judge,
                    parent.fingerprint ^ move.fingerprint)

    cdef int enter(self, Node node) except -1 nogil:
        self.go_to(node)
        self.trail[node.depth] = self.expanded.size()
        self.expanded.push_back(node)
        return 0

    cdef int go_to(self, Node node) except -1 nogil:
        """Undo moves up to the common ancestor, then make those that lead to `node`."""
        cdef int ancestor = node.parent, depth = node.depth - 1
        if self.trail.empty():
            self.trail.push_back(0)
        self.detour.clear()
        while depth > 0 and (depth >= <int>self.trail.size() or self.trail[depth] != ancestor):
            self.detour.push_back(ancestor)
            ancestor = self.expanded[ancestor].parent
            depth -= 1
        while <int>self.trail.size() > max(depth, 0) + 1:
            self.frontier.retreat()
            self.trail.pop_back()
        while not self.detour.empty():
            ancestor = self.detour.back()
            self.detour.pop_back()
            self.frontier.advance(self.expanded[ancestor].site, self.expanded[ancestor].label)
            self.trail.push_back(ancestor)
        if node.parent != NO_PARENT:
            self.frontier.advance(node.site, node.label)
            self.trail.push_back(NO_PARENT)  # not expanded yet
        return 0


@cython.final
cdef class Greedy(Search):
    """Takes the best move until none improves. Ties go to the first site, then the first offer.

    If it `is_lazy`, a move that a step has disturbed keeps its place until it comes up, and the
    others wait until no known move improves. It may then take another way to a local minimum.
    """

    cdef int run(self) except -1 nogil:
        cdef int _
        self.leap()
        self.begin()
        self.by_guide.clear()
        self.by_judge.clear()
        self.enter(self.best)
        for _ in range(self.n_steps()):
            if not self.step():
                break
        if self.best.fingerprint != self.expanded.back().fingerprint:
            self.go_to(self.best)
        return 0

    cdef int step(self) except -1 nogil:
        cdef bint has_judge = self.frontier.has_judge
        cdef int site
        cdef Node node
        cdef bint knows_a_move = self.is_lazy and self.refresh_best()
        while not knows_a_move and not self.out_of_time():
            site = self.frontier.refresh_next()
            if site == NO_SITE:
                break
            self.list_moves(site)
        if self.peek(has_judge, &node) and node.judge < self.best.judge - NOISE:
            self.best = node
        if not self.peek(False, &node) or node.guide > self.expanded.back().guide - NOISE:
            return False
        self.enter(node)
        return not self.out_of_time()

    cdef bint refresh_best(self) except -1 nogil:
        cdef int site
        while not self.by_guide.empty() and not self.out_of_time():
            site = -self.by_guide.front().second
            if self.is_current(False):
                return self.by_guide.front().first > 2 * NOISE
            pop_heap(self.by_guide.begin(), self.by_guide.end())
            self.by_guide.pop_back()
            if self.frontier.is_stale[site]:
                self.frontier.refresh(site)
                self.list_moves(site)
        return False

    cdef int list_moves(self, int site) except -1 nogil:
        self.enqueue(site, False)
        return self.enqueue(site, True) if self.frontier.has_judge else 0

    cdef int best_move(self, int site, bint by_judge) noexcept nogil:
        cdef const Move* moves = self.frontier.moves[site].data()
        cdef int i, best = 0
        for i in range(1, <int>self.frontier.moves[site].size()):
            if (moves[i].judge < moves[best].judge if by_judge
                    else moves[i].guide < moves[best].guide):
                best = i
        return best

    cdef int enqueue(self, int site, bint by_judge) except -1 nogil:
        if self.frontier.moves[site].empty():
            return 0
        cdef Heap* heap = &self.by_judge if by_judge else &self.by_guide
        cdef Move move = self.frontier.moves[site][self.best_move(site, by_judge)]
        cdef double delta = move.judge if by_judge else move.guide
        if delta < 0:
            heap.push_back(pair[double, int](-delta, -site))
            push_heap(heap.begin(), heap.end())
        return 0

    cdef bint is_current(self, bint by_judge) noexcept nogil:
        """Whether the heap's top still stands for its site's best move."""
        cdef pair[double, int] top = self.by_judge.front() if by_judge else self.by_guide.front()
        cdef int site = -top.second
        if self.frontier.is_stale[site] or self.frontier.moves[site].empty():
            return False
        cdef Move move = self.frontier.moves[site][self.best_move(site, by_judge)]
        return -top.first == (move.judge if by_judge else move.guide)

    cdef bint peek(self, bint by_judge, Node* out) noexcept nogil:
        """Find the best improving successor, discarding entries that rescoring has outdated."""
        cdef Heap* heap = &self.by_judge if by_judge else &self.by_guide
        cdef int site
        while not heap.empty():
            if self.is_current(by_judge):
                site = -heap.front().second
                out[0] = self.child(site, self.best_move(site, by_judge))
                return True
            pop_heap(heap.begin(), heap.end())
            heap.pop_back()
        return False


cdef inline bint precedes(const Node* a, const Node* b) noexcept nogil:
    return a.guide < b.guide or (a.guide == b.guide and a.judge < b.judge)


@cython.final
cdef class Beam(Search):
    """Keeps the `width` best open states and expands the best, uphill too.

    Ties go to the judge, then to the state generated first.
    """

    def __init__(self, Frontier frontier not None, int max_steps, double time_limit=INFINITY,
                 int width=1, int patience=0x7FFFFFFF):
        if width < 1:
            raise ValueError("the beam must hold a state")
        Search.__init__(self, frontier, max_steps, time_limit)
        self.width, self.patience, self.floor = width, patience, -INFINITY

    def outputs(self, int n):
        """Search, and return the `n` best outputs by the guide as (change in it, labels)."""
        cdef vector[Node] nodes
        cdef Node node
        self.search()
        nodes = self.expanded
        nodes.insert(nodes.end(), self.open.begin(), self.open.end())
        ranked = sorted([(nodes[i].guide, i) for i in range(nodes.size())])
        outputs = []
        for guide, i in ranked[:n]:
            node = nodes[i]
            with nogil:
                self.go_to(node)
            outputs.append((guide, self.frontier.space.output()))
        return outputs

    cdef int begin(self) except -1 nogil:
        Search.begin(self)
        self.open.clear()
        self.open.push_back(self.best)
        self.seen.clear()
        self.seen.insert(self.best.fingerprint)
        return 0

    cdef int step(self) except -1 nogil:
        cdef int site, index
        cdef Node node
        if (self.open.empty() or self.out_of_time()
                or <int>self.expanded.size() - self.best.parent > self.patience):
            return False
        self.enter(self.open.front())
        self.open.erase(self.open.begin())
        self.dropped.clear()
        while not self.out_of_time() and self.frontier.refresh_next() != NO_SITE:
            pass
        for site in range(self.frontier.space.source.n_sites):
            if self.frontier.is_stale[site]:
                continue
            for index in range(<int>self.frontier.moves[site].size()):
                node = self.child(site, index)
                if node.judge < self.best.judge - NOISE:
                    self.best = node
                if node.guide >= self.floor:
                    self.admit(node)
        account(self.frontier.space.source, self.frontier.space.source.n_sites + self.open.size())
        return True

    cdef int admit(self, Node node) except -1 nogil:
        cdef size_t at = self.open.size()
        if <int>at == self.width and not precedes(&node, &self.open.back()):
            if self.keeps_dropped and not self.seen.count(node.fingerprint):
                self.dropped.push_back(node)
            return 0
        if not self.seen.insert(node.fingerprint).second:
            return 0
        while at and precedes(&node, &self.open[at - 1]):
            at -= 1
        self.open.insert(self.open.begin() + at, node)
        account(self.frontier.space.source, self.open.size() - at)
        if <int>self.open.size() > self.width:
            if self.keeps_dropped:
                self.dropped.push_back(self.open.back())
            self.seen.erase(self.open.back().fingerprint)
            self.open.pop_back()
        return 0
