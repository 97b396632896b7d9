# Exact max-sum over a sparse lattice of any order.
cimport cython
from libc.math cimport INFINITY, fabs

cdef enum:
    MAX_ARCS = 1 << 25  # half a gigabyte


cdef int too_large(int n_labels, int order) except -1 with gil:
    raise ValueError(f"with {n_labels:,} labels at order {order}, the cascade would score more "
                     f"than {MAX_ARCS:,} assignments for one input; use more levels, a higher "
                     "tolerance, a lower order, shorter inputs, or method='search'")


@cython.final
cdef class Lattice:
    def __cinit__(self, Input source not None):
        self.source = source
        self.scores.resize(source.mask.stride)

    cdef int begin(self) except -1 nogil:
        if self.source.layout.rows > 1:
            raise ValueError("a cascade labels chains, not grids")
        self.order, self.n_nodes = 0, self.source.n_sites + 1
        self.arcs.clear()
        self.first_arc.resize(self.n_nodes)
        return 0

    cdef int fill(self) except -1 nogil:
        cdef int site
        cdef label_t label
        self.begin()
        for site in range(self.source.n_sites):
            for label in range(self.source.mask.n_labels):
                if self.source.mask.rows[site][label] == 0:
                    self.arcs.push_back(Arc(site, site + 1, label, 0))
            self.first_arc[site + 1] = self.arcs.size()
            account(self.source, self.source.mask.n_labels)
            if self.arcs.size() > MAX_ARCS:
                too_large(self.source.mask.n_labels, 0)
        return 0

    cdef int shortlist(self, Potentials potentials, int most, float gate,
                       const label_t* known) except -1 nogil:
        cdef float* scores = self.scores.data()
        cdef int site, rank, n_missed = 0
        cdef label_t label
        cdef float lead, runner_up, floor = 0
        self.begin()
        for site in range(self.source.n_sites):
            potentials.label_scores(site, NULL, scores)
            for rank in range(most):
                label = kernels.best_label(scores, self.scores.size(), &lead)
                if rank == 0:
                    floor = scores[label] - gate
                self.arcs.push_back(Arc(site, site + 1, label, 0))
                runner_up, scores[label] = scores[label] - lead, -INFINITY
                if not runner_up > floor:
                    break
            if known and known[site] != NO_LABEL and scores[known[site]] != -INFINITY:
                self.arcs.push_back(Arc(site, site + 1, known[site], 0))
                n_missed += 1
            self.first_arc[site + 1] = self.arcs.size()
            account(self.source, 4 * self.scores.size())
        return n_missed

    cdef int extend(self) except -1 nogil:
        """Arcs become nodes, and pairs of adjacent arcs become arcs."""
        cdef int site, node, before, arc, first, end = 0
        cdef label_t previous
        cdef size_t n_pairs = 0
        self.first_out.clear()
        self.first_out.resize(self.n_nodes + 1)
        for arc in range(<int>self.arcs.size()):
            self.first_out[self.arcs[arc].tail + 1] += 1
        for node in range(self.n_nodes):
            self.first_out[node + 1] += self.first_out[node]
        # Refuse before the memory is taken. At order 0, a grammar may still rule pairs out.
        if self.order and self.arcs.size() > MAX_ARCS // self.source.mask.n_labels:
            for arc in range(<int>self.arcs.size()):
                node = self.arcs[arc].head
                n_pairs += self.first_out[node + 1] - self.first_out[node]
            if n_pairs > MAX_ARCS:
                too_large(self.source.mask.n_labels, self.order + 1)
        self.spare.clear()
        first = NO_ARC  # stands for the start
        for site in range(self.source.n_sites):
            for before in range(first, end):
                node = START if before == NO_ARC else self.arcs[before].head
                previous = NO_LABEL if before == NO_ARC else self.arcs[before].label
                for arc in range(self.first_out[node], self.first_out[node + 1]):
                    if may_follow(self.source.mask, previous, self.arcs[arc].label):
                        self.spare.push_back(Arc(before + 1, arc + 1, self.arcs[arc].label, 0))
                account(self.source, self.first_out[node + 1] - self.first_out[node])
                if self.spare.size() > MAX_ARCS:
                    too_large(self.source.mask.n_labels, self.order + 1)
            first, end = end, self.first_arc[site + 1]
            self.first_arc[site + 1] = self.spare.size()
        self.order, self.n_nodes = self.order + 1, self.arcs.size() + 1
        self.arcs.swap(self.spare)
        return 0

    cdef int solve(self, Potentials potentials, const label_t* known,
                   double bonus) except -1 nogil:
        cdef int site, at, back, node, tail = -1
        cdef double score, before = 0
        cdef Arc* arc
        self.history.resize(self.source.n_sites + 1, NO_LABEL)
        cdef label_t* history = self.history.data() + 1
        self.forward.clear()
        self.forward.resize(self.n_nodes, Best(-INFINITY, NO_ARC))
        self.forward[START].score = self.best_score = 0
        self.last_node = START
        for site in range(self.source.n_sites):
            self.best_score = -INFINITY
            for at in range(self.first_arc[site], self.first_arc[site + 1]):
                arc = &self.arcs[at]
                if arc.tail != tail:
                    node = tail = arc.tail
                    before = self.forward[tail].score
                    if before != -INFINITY:
                        for back in range(1, min(site, self.order) + 1):
                            history[site - back] = self.arcs[self.forward[node].arc].label
                            node = self.arcs[self.forward[node].arc].tail
                        potentials.label_scores(site, history, self.scores.data())
                        account(self.source, 2 * self.scores.size())
                arc.score = self.scores[arc.label]
                score = before + arc.score
                if known and NO_LABEL != known[site] != arc.label:
                    score += bonus
                if score > self.forward[arc.head].score:
                    self.forward[arc.head] = Best(score, at)
                    if score > self.best_score:
                        self.best_score, self.last_node = score, arc.head
        if self.best_score == -INFINITY:
            raise ValueError("no output is left in the lattice")
        return 0

    cdef int look_back(self) except -1 nogil:
        cdef int at, n_valid = 0, n_sites = self.source.n_sites
        cdef double score, total = 0
        cdef const Arc* arc
        self.backward.clear()
        self.backward.resize(self.n_nodes, Best(-INFINITY, NO_ARC))
        for at in reversed(range(<int>self.arcs.size())):
            arc = &self.arcs[at]
            if at >= self.first_arc[n_sites - 1]:
                self.backward[arc.head].score = 0
            score = arc.score + self.backward[arc.head].score
            if score >= self.backward[arc.tail].score:
                self.backward[arc.tail] = Best(score, at)
            score += self.forward[arc.tail].score
            if score != -INFINITY:
                total += score
                n_valid += 1
        self.mean_score = total / n_valid if n_valid else 0
        return account(self.source, self.arcs.size())

    cdef void trace(self, int node, int site, label_t* out) noexcept nogil:
        """Write the best labels before `site`, whose arcs leave from `node`."""
        for site in reversed(range(site)):
            out[site] = self.arcs[self.forward[node].arc].label
            node = self.arcs[self.forward[node].arc].tail

    cdef int site_of(self, int arc) noexcept nogil:
        cdef int site = 0
        while self.first_arc[site + 1] <= arc:
            site += 1
        return site

    cdef void witness(self, int arc, label_t* out) noexcept nogil:
        """Write the best output through an arc whose max-marginal is finite."""
        cdef int site = self.site_of(arc)
        self.trace(self.arcs[arc].tail, site, out)
        for site in range(site, self.source.n_sites):
            out[site] = self.arcs[arc].label
            arc = self.backward[self.arcs[arc].head].arc

    cdef int prune(self, double threshold, const label_t* keep) except -1 nogil:
        cdef int site, at, first = 0, n_kept = 0, node = START
        cdef bint is_kept
        # Sums in another order may fall a hair short, which must not cut a witness in two.
        threshold = min(threshold, self.best_score)
        threshold -= 1e-9 * (1 + fabs(threshold))
        for site in range(self.source.n_sites):
            for at in range(first, self.first_arc[site + 1]):
                is_kept = keep and self.arcs[at].tail == node and self.arcs[at].label == keep[site]
                if is_kept:
                    node = self.arcs[at].head
                if is_kept or max_marginal(self, at) >= threshold:
                    self.arcs[n_kept] = self.arcs[at]
                    n_kept += 1
            first, self.first_arc[site + 1] = self.first_arc[site + 1], n_kept
        self.arcs.resize(n_kept)
        return 0
