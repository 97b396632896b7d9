# Incremental scoring of a state's successors.
cimport cython


cdef inline uint64_t fingerprint(int site, label_t label) noexcept nogil:
    return mix(mix(0x5BD1E995, (<uint64_t>site << 32) | label), 0)


@cython.final
cdef class Frontier:
    def __cinit__(self, Space space not None, Scorer guide not None, Scorer judge=None):
        self.space, self.guide, self.has_judge = space, guide, judge is not None
        self.judge = judge if self.has_judge else guide
        if space.source is not guide.source or space.source is not self.judge.source:
            raise ValueError("the space and the scorers look at different inputs")

    def restart(self, labels=None):
        """Go to the root of the current input, or to `labels`."""
        self.space.restart(labels)
        self.begin()

    def successors(self):
        """{(site, label): the change in the guide} for every move from the current state."""
        while self.refresh_next() != NO_SITE:
            pass
        return {(site, move.label): move.guide
                for site in sorted(self.visited) for move in self.moves[site]}

    def take(self, int site, label_t label):
        if (site, label) not in self.successors():
            raise ValueError("no such move")
        self.advance(site, label)

    cdef int begin(self) except -1 nogil:
        cdef int site, n_sites = self.space.source.n_sites
        for site in self.visited:
            self.moves[site].clear()
            self.watchers[site].clear()
            self.is_visited[site] = self.is_stale[site] = False
        self.visited.clear()
        self.stale.clear()
        if <int>self.is_stale.size() < n_sites:
            self.moves.resize(n_sites)
            self.watchers.resize(n_sites)
            self.is_visited.resize(n_sites)
            self.is_stale.resize(n_sites)
        for site in reversed(range(n_sites)):
            if self.space.may_offer(site) or not self.space.path.empty():
                self.mark_stale(site)
        self.guide.reset()
        self.guide.begin(self.space.state)
        if self.has_judge:
            self.judge.reset()
            self.judge.begin(self.space.state)
        return 0

    cdef int refresh_next(self) except -2 nogil:
        cdef int site
        while not self.stale.empty():
            site = self.stale.back()
            self.stale.pop_back()
            if self.is_stale[site]:
                self.refresh(site)
                return site
        return NO_SITE

    cdef int refresh(self, int site) except -1 nogil:
        cdef int other
        cdef Move move
        self.is_stale[site] = False
        self.moves[site].clear()
        self.space.offer(site, &self.offered)
        for move.label in self.offered:
            if self.space.try_move(site, move.label):
                move.guide = self.guide.delta(self.space.state)
                move.judge = self.judge.delta(self.space.state) if self.has_judge else move.guide
                move.fingerprint = 0
                for other in self.space.state.changed:
                    move.fingerprint ^= fingerprint(other, self.space.state.current[other])
                    move.fingerprint ^= fingerprint(other, self.space.state.trial[other])
                self.moves[site].push_back(move)
                self.n_scored += 1
            for other in self.space.state.touched:
                if self.watchers[other].empty() or self.watchers[other].back() != site:
                    self.visit(other)
                    self.watchers[other].push_back(site)
            self.space.state.retract()
        return 0

    cdef int advance(self, int site, label_t label) except -1 nogil:
        if not self.space.try_move(site, label):
            raise RuntimeError("a move that was scored is no longer possible")
        self.space.push(site, label)
        return self.commit()

    cdef int retreat(self) except -1 nogil:
        self.space.try_undo()
        return self.commit()

    cdef int commit(self) except -1 nogil:
        cdef int site, watcher
        for site in self.space.state.touched:
            self.mark_stale(site)
            for watcher in self.watchers[site]:
                self.mark_stale(watcher)
            self.watchers[site].clear()
        if not (self.guide.local and self.judge.local):
            for site in range(self.space.source.n_sites):
                if not self.moves[site].empty():
                    self.mark_stale(site)
        self.guide.moved(self.space.state)
        if self.has_judge:
            self.judge.moved(self.space.state)
        self.space.state.commit()
        return 0

    cdef int mark_stale(self, int site) except -1 nogil:
        if not self.is_stale[site]:
            self.visit(site)
            self.stale.push_back(site)
            self.is_stale[site] = True
        return 0

    cdef int visit(self, int site) except -1 nogil:
        if not self.is_visited[site]:
            self.visited.push_back(site)
            self.is_visited[site] = True
        return 0
