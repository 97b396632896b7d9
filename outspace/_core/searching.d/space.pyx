# What every search space keeps: the current output, and the path that led to it.


cdef class Space:
    def restart(self, labels=None):
        """Go to the root of the current input, or to `labels`; return the discrepancies needed."""
        cdef vector[label_t] output
        if labels is None:
            return self.start(NULL)
        self.source.check_output(labels)
        output = [NO_LABEL, *labels]
        return self.start(output.data() + 1)

    def output(self):
        return [self.state.current[site] for site in range(<int>self.pins.size())]

    def discrepancies(self):
        """The (site, label) moves that lead from the root to the current state."""
        return [(step.discrepancy.site, step.discrepancy.label) for step in self.path]

    cdef int begin(self) except -1 nogil:
        self.state.resize()
        self.path.clear()
        self.overwritten.clear()
        self.pins.clear()
        self.pins.resize(self.source.n_sites)
        return 0

    cdef int start(self, const label_t* labels) except -1 nogil:
        raise NotImplementedError

    cdef bint may_offer(self, int site) noexcept nogil:
        return True

    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil:
        raise NotImplementedError

    cdef int try_move(self, int site, label_t label) except -1 nogil:
        raise NotImplementedError

    cdef int push(self, int site, label_t label) except -1 nogil:
        self.path.push_back(Step(Assignment(site, label), self.overwritten.size()))
        self.pins[site] += 1
        for site in self.state.changed:
            self.overwritten.push_back(Assignment(site, self.state.current[site]))
        return 0

    cdef int try_undo(self) except -1 nogil:
        cdef Step step = self.path.back()
        cdef size_t at
        for at in range(step.first_overwritten, self.overwritten.size()):
            self.state.change(self.overwritten[at].site, self.overwritten[at].label)
        self.overwritten.resize(step.first_overwritten)
        self.pins[step.discrepancy.site] -= 1
        self.path.pop_back()
        return 0
