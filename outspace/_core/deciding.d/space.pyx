# The spaces of a problem's complete outputs.
cimport cython
from libc.math cimport INFINITY


@cython.final
cdef class ProblemSpace(Space):
    """A move forces one choice at one site, and the decisions after it are made again.

    In LDS the earlier moves hold at their sites and the classifier decides the rest. In Flipbit
    every decision holds. In both, the classifier replaces one that has become illegal.
    """
    cdef ProblemInput example
    cdef bint reconsiders  # LDS if set, else Flipbit
    cdef int top_k  # offer only the classifier's best choices,
    cdef double gate  # and only those that trail its own by no more
    cdef vector[label_t] at_root  # [T] the discrepancies that `start` needed, and END elsewhere
    cdef vector[label_t] forced, made
    cdef vector[pair[double, label_t]] ranked

    def __cinit__(self, ProblemInput example not None, bint reconsiders=True, int top_k=END,
                  double gate=INFINITY):
        self.source = self.example = example
        self.state = State(example.layout)
        self.reconsiders, self.top_k, self.gate = reconsiders, top_k, gate
        self.revisits = True  # A decision may have been forced for a prefix that is now gone.

    cdef int start(self, const label_t* labels) except -1 with gil:
        cdef int site, n_discrepancies = 0
        if not self.source.n_sites:
            raise ValueError("no input is open")
        self.begin()
        self.at_root.assign(self.source.n_sites, END)
        if labels:
            self.example.walk(labels)
            for site in range(<int>self.example.route.size()):
                if self.example.favourite(self.example.prefix_at(site)) != (
                    <Py_ssize_t>self.example.route[site]
                ):
                    self.at_root[site] = labels[site]
                    n_discrepancies += 1
        else:
            self.made = self.example.root
            self.made.resize(self.source.n_sites, END)
            labels = self.made.data()
        for site in range(self.source.n_sites):
            self.state.current[site] = self.state.trial[site] = labels[site]
        return n_discrepancies

    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil:
        cdef pair[double, label_t] choice
        out.clear()
        if self.state.current[site] == END:
            return 0
        with gil:
            self.example.walk(self.state.current, site + 1)
            self.example.rank(self.example.prefix_at(site), self.top_k, &self.ranked)
        for choice in self.ranked:
            if choice.first <= self.gate and choice.second != self.state.current[site]:
                out.push_back(choice.second)
        return 0

    cdef int try_move(self, int site, label_t label) except -1 with gil:
        cdef const label_t* current = self.state.current
        cdef const label_t* forced = current
        cdef size_t at
        if self.reconsiders:
            self.forced = self.at_root
            for at in range(self.path.size()):
                self.forced[self.path[at].discrepancy.site] = self.path[at].discrepancy.label
            forced = self.forced.data()
        self.made.assign(current, current + site)
        self.made.push_back(label)
        if not self.example.complete(self.example.walk(self.made.data(), site + 1), &self.made,
                                     forced, self.source.n_sites - 1):
            return False
        while site < <int>self.made.size() or current[site] != END:
            label = self.made[site] if site < <int>self.made.size() else END
            if label != current[site]:
                self.state.change(site, label)
            site += 1
        return True

    cdef int push(self, int site, label_t label) except -1 nogil:
        self.touch_all()
        return Space.push(self, site, label)

    cdef int try_undo(self) except -1 nogil:
        Space.try_undo(self)
        return self.touch_all()

    cdef int touch_all(self) except -1 nogil:
        """Any move may depend on any decision."""
        cdef int site
        self.state.touched.clear()
        for site in range(self.source.n_sites):
            if self.state.current[site] == END and self.state.trial[site] == END:
                break
            self.state.touched.push_back(site)
        return 0
