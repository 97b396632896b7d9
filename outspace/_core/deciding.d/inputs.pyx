# A problem's inputs. Site t holds decision t, and the sites after the last decision hold END.
cimport cython

cdef enum:
    # An input has sites for outputs this many times as long as its root, or as the longest gold
    # output, and some more. Longer ones lie outside the space.
    TIMES_THE_ROOT = 4
    TIMES_THE_LONGEST = 2
    SPARE_SITES = 16


class EndlessOutput(ValueError):
    """The classifier's output for an input does not end."""


@cython.final
cdef class ProblemInput(Input):
    """`name(index)` is what messages call an input. `longest` is the longest gold output's length.

    Answers are forgotten once those for the current input pass `most_for_one` bytes, or those for
    all others `most_kept`. That changes no result.
    """
    cdef object problem, name
    cdef list inputs, golds, tries
    cdef Trie trie  # of the current input
    cdef size_t n_kept  # bytes in the other tries
    cdef public size_t most_for_one, most_kept
    cdef public Weights classifier  # or None, if only gold outputs are looked at
    cdef public int most_decisions  # of the root, which is taken for endless after that
    cdef public double dropout  # the share of features that a visit to an input hides
    cdef public uint64_t random_state
    cdef uint64_t salt  # decides which
    cdef int longest
    cdef vector[label_t] root, padded_gold
    cdef vector[size_t] route  # the branches of the last walk

    def __init__(self, problem, list inputs not None, list golds, name, int longest):
        if golds is not None and len(golds) != len(inputs):
            raise ValueError("the outputs do not fit the inputs")
        if not 0 <= longest < END // 8:
            raise ValueError("the longest output is too long")
        Input.__init__(self, Layout([(0, 1)]), Mask(1))
        self.problem, self.inputs, self.golds = problem, list(inputs), golds
        self.name, self.longest, self.tries = name, longest, [None] * len(inputs)
        self.most_for_one, self.most_kept = 128 << 20, 0
        self.begin_batch(len(inputs))

    def n_bytes(self):
        """How much memory the answers take."""
        return self.n_kept + (0 if self.trie is None else self.trie.n_bytes())

    def observe(self, Scales scales not None, Scales of_outputs not None):
        """Show the two the features of each choice on the way to gold, and gold's own."""
        self.check_gold()
        cdef int prefix = self.walk(self.gold)
        cdef Run run = self.trie.output_features(prefix, self.gold, self.route.size())
        cdef size_t site, at
        of_outputs.observe(self.trie.features.data() + run.first, run.n)
        for site in range(self.route.size()):
            run = self.trie.prefixes[self.prefix_at(site)].branches
            for at in range(run.first, run.first + run.n):
                scales.observe(self.trie.features.data() + self.trie.branches[at].features.first,
                               self.trie.branches[at].features.n)

    def n_mistakes(self):
        """How often the classifier errs on the current input, given gold history."""
        cdef size_t site, n = 0
        self.check_gold()
        self.walk(self.gold)
        for site in range(self.route.size()):
            n += self.favourite(self.prefix_at(site)) != self.route[site]
        return n

    def gaps(self, int top_k):
        """On the way to gold, how far each of the best choices trails the classifier's own."""
        cdef size_t site
        cdef vector[pair[double, label_t]] ranked
        cdef list gaps = []
        self.check_gold()
        self.walk(self.gold)
        for site in range(self.route.size()):
            self.rank(self.prefix_at(site), top_k, &ranked)
            gaps += [choice.first for choice in ranked][1:]
        return gaps

    cdef int check_gold(self) except -1:
        if self.trie is None or self.known == NULL:
            raise ValueError("no input with a gold output is open")
        return 0

    cdef Extent extent(self, int index) noexcept nogil:
        return Extent(0, 1, self.n_sites if index == self.index else 0)

    cdef int check_output(self, labels) except -1:
        if self.trie is None or len(labels) != self.n_sites or labels[self.n_sites - 1] != END:
            raise ValueError("not an output for this input")
        return 0

    cdef int select(self, int index) except -1 with gil:
        self.switch_to(index)
        self.visit += 1
        self.salt = next_random(&self.random_state)
        self.known = NULL
        self.n_sites = 0
        self.root.clear()
        if self.classifier is not None and not self.complete(self.first(), &self.root, NULL,
                                                             self.most_decisions):
            raise EndlessOutput(
                f"{self.trie.name}: the output has not ended after {self.most_decisions:,} "
                "decisions; choices() must come to return none, whatever is chosen")
        gold = () if self.golds is None else self.trie.gold
        self.layout.reshape(1, SPARE_SITES + max(TIMES_THE_ROOT * self.root.size(), len(gold),
                                                 TIMES_THE_LONGEST * self.longest))
        self.n_sites = self.layout.n_sites
        if self.golds is not None:
            self.padded_gold = gold
            self.padded_gold.resize(self.n_sites, END)
            self.set_known(self.padded_gold.data())
        return 0

    cdef int switch_to(self, int index) except -1:
        if self.trie is not None:
            if index == self.index:
                return 0
            if self.n_kept + self.trie.n_bytes() <= self.most_kept:
                self.tries[self.index] = self.trie
                self.n_kept += self.trie.n_bytes()
        self.index, self.trie, self.tries[index] = index, self.tries[index], None
        if self.trie is None:
            return self.forget()
        self.n_kept -= self.trie.n_bytes()
        return 0

    cdef int forget(self) except -1:
        cdef Trie trie = Trie()
        trie.problem, trie.x = self.problem, self.inputs[self.index]
        trie.gold = None if self.golds is None else self.golds[self.index]
        trie.name = self.name(self.index)
        self.trie = trie
        return 0

    cdef int first(self) except -1:
        """The empty prefix. This voids the numbers of all others, and of branches."""
        if self.trie.n_bytes() > self.most_for_one:
            self.forget()
        return self.trie.add(NULL, 0) if self.trie.prefixes.empty() else 0

    cdef int walk(self, const label_t* labels, int n=END) except -1:
        """Return the prefix of the first n labels, or the whole output's, and note the route."""
        cdef int site = 0, prefix = self.first()
        cdef Py_ssize_t branch
        self.route.clear()
        while site < n and labels[site] != END:
            branch = self.trie.branch(prefix, labels[site])
            if branch == ABSENT:
                self.refuse(labels, site)
            self.route.push_back(branch)
            site += 1
            prefix = self.trie.follow(branch, labels, site)
        if site < n and self.trie.prefixes[prefix].branches.n:
            self.refuse(labels, site)
        account(self, 16 * site)
        return prefix

    cdef int refuse(self, const label_t* labels, int site) except -1:
        made = as_decisions(labels, site)
        legal = self.trie.choices(made)
        if labels != self.gold:
            raise ValueError(f"{self.trie.name}: choices() now gives {legal!r:.200} after "
                             f"{made!r:.200}; it must always give the same answer")
        if labels[site] == END:
            raise ValueError(f"{self.trie.name}: the gold output stops early: after its {site} "
                             f"decisions it has not ended, as choices() still gives {legal!r:.200}")
        why = f"choices() gives {legal!r:.200}" if legal else "the output is complete before it"
        raise ValueError(f"{self.trie.name}: gold decision {site} is {labels[site]}, which is not "
                         f"legal: {why}")

    cdef inline int prefix_at(self, size_t site) noexcept:
        """On the last walk, the prefix from which that site was decided."""
        return self.trie.branches[self.route[site - 1]].prefix if site else 0

    cdef bint complete(self, int prefix, vector[label_t]* made, const label_t* forced,
                       size_t most) except -1:
        """Decide from a prefix to the end. Return False if that takes over `most` decisions.

        The classifier decides where `forced`, which may be NULL, has no legal choice.
        """
        cdef Py_ssize_t branch
        while self.trie.prefixes[prefix].branches.n:
            if made.size() >= most:
                return False
            branch = self.trie.branch(prefix, forced[made.size()]) if forced else ABSENT
            if branch == ABSENT:
                branch = self.favourite(prefix)
            made.push_back(self.trie.branches[branch].choice)
            prefix = self.trie.follow(branch, made.data(), made.size())
        account(self, 16 * made.size())
        return True

    cdef Py_ssize_t favourite(self, int prefix) except -1:
        """The classifier's branch from a prefix that has some."""
        if self.classifier is None:
            raise ValueError("there is no classifier")
        if self.trie.prefixes[prefix].visit != self.visit:
            self.weigh(prefix, self.classifier)
            self.trie.prefixes[prefix].visit = self.visit
        return self.trie.prefixes[prefix].favourite

    cdef int weigh(self, int number, Weights weights) except -1:
        cdef Prefix* prefix = &self.trie.prefixes[number]
        cdef Branch* branches = self.trie.branches.data()
        cdef size_t at
        prefix.favourite, prefix.visit = prefix.branches.first, 0
        for at in range(prefix.branches.first, prefix.branches.first + prefix.branches.n):
            branches[at].score = self.product(weights, branches[at].features, self.dropout)
            if branches[at].score > branches[prefix.favourite].score:
                prefix.favourite = at
        return 0

    cdef int rank(self, int prefix, int top_k, vector[pair[double, label_t]]* out) except -1:
        """List a prefix's best choices, each after how far it trails."""
        cdef size_t at, best = self.favourite(prefix)
        cdef Run run = self.trie.prefixes[prefix].branches
        cdef const Branch* branches = self.trie.branches.data()
        out.clear()
        for at in range(run.first, run.first + run.n):
            out.push_back(pair[double, label_t](branches[best].score - branches[at].score,
                                                branches[at].choice))
        sort(out.begin(), out.end())
        out.resize(max(0, min(run.n, top_k)))
        return 0

    cdef inline bint is_shown(self, uint32_t key, double dropout) noexcept:
        return not dropout or to_key(self.salt ^ key) >= dropout * 4294967296.0

    cdef double product(self, Weights weights, Run run, double dropout) noexcept:
        cdef const Feature* features = self.trie.features.data() + run.first
        cdef double total = 0
        cdef int at
        for at in range(run.n):
            total += (weights.at(features[at].first) * features[at].second
                      * self.is_shown(features[at].first, dropout))
        self.work += 4 * run.n
        return total / (1 - dropout)

    cdef int gather(self, vector[Feature]* out, Run run, float sign, double dropout) except -1:
        cdef Feature feature
        cdef size_t at
        for at in range(run.first, run.first + run.n):
            feature = self.trie.features[at]
            if self.is_shown(feature.first, dropout):
                feature.second *= sign
                out.push_back(feature)
        return 0
