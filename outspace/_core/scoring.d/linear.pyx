# Linear scores over sites and cliques.
cimport cython

cdef enum:
    MOST_HISTORIES = 1 << 16
    MOST_HISTORY_SCORES = 1 << 21


@cython.final
cdef class Linear:
    def __cinit__(self, cliques, WeightTable site_weights not None,
                  WeightTable context_weights not None):
        """A clique is (seed, neighbours, edge group or -1); those with -1 come first."""
        cdef Clique clique
        if site_weights.n_labels != context_weights.n_labels:
            raise ValueError("the weights are for different labels")
        for clique.seed, neighbours, clique.edge_group in cliques:
            if not 0 < len(neighbours) <= MAX_CONTEXT or min(neighbours) < 0:
                raise ValueError("a clique has impossible neighbours")
            if clique.edge_group == NO_GROUP:
                if self.n_plain < <int>self.cliques.size():
                    raise ValueError("the cliques with edge features must come last")
                self.n_plain += 1
            clique.size = len(neighbours)
            for i, neighbour in enumerate(neighbours):
                clique.neighbours[i] = neighbour
            self.cliques.push_back(clique)
        self.site_weights, self.context_weights = site_weights, context_weights
        self.label_rate = 1

    def averaged(self):
        """A copy with the mean of the weights since the average began, for prediction."""
        cdef Linear mean = Linear([], self.site_weights.averaged(self.clock),
                                  self.context_weights.averaged(self.clock))
        mean.cliques, mean.n_plain = self.cliques, self.n_plain
        return mean

    def shrink(self, float share):
        self.site_weights.shrink(share, self.clock)
        self.context_weights.shrink(share, self.clock)


@cython.final
cdef class Potentials:
    def __cinit__(self, Linear linear not None, Input source not None, bint refined=False,
                  bonus=()):
        read = {clique.neighbours[i] for clique in linear.cliques for i in range(clique.size)}
        if max(read, default=0) >= source.layout.n_neighbours:
            raise ValueError("a clique reaches outside the layout")
        if linear.site_weights.n_labels != source.mask.n_labels:
            raise ValueError("the weights are for other labels")
        self.linear, self.source, self.refined = linear, source, refined
        self.stride = linear.site_weights.stride
        self.read, self.bonus = sorted(read), bonus
        if not self.bonus.empty():
            self.bonus.resize(self.stride)
        n_histories = pow(<object>(source.mask.n_labels + 1), len(read))
        if (linear.context_weights.is_final and 1 < n_histories <= MOST_HISTORIES
                and n_histories * self.stride <= MOST_HISTORY_SCORES):
            self.history_row.resize(n_histories, -1)
            self.history_rows.reserve(n_histories * self.stride)

    def context_weights(self, int site, labels):
        """The weight for `labels[site]` of each context at the site, clique by clique."""
        cdef vector[label_t] padded = [NO_LABEL, *labels]
        if not 0 <= site < self.source.n_sites == len(labels):
            raise IndexError(site)
        self.reset(False)
        self.list_contexts(site, padded.data() + 1, NO_LABEL, 0, self.linear.cliques.size())
        return [self.linear.context_weights.weight(term.key, labels[site]) for term in self.terms]

    def network_scores(self, int site):
        """What the network, if there is one, gives each label at the site."""
        cdef vector[float] scores = vector[float](self.stride)
        if not 0 <= site < self.source.n_sites:
            raise IndexError(site)
        self.source.network_scores(site, self.refined, scores.data())
        return scores

    cdef int reset(self, bint eager) except -1 nogil:
        cdef int site, n_sites = self.source.n_sites
        if self.visit == self.source.visit and self.linear.site_weights.is_final:
            return 0
        # All the memory is taken here, so that scoring a site cannot fail.
        self.keys.resize(self.linear.cliques.size() * max(1, self.source.n_edge_features))
        self.terms.reserve(self.keys.size())
        self.row_of.assign(n_sites, -1)
        self.rows.resize(max(self.rows.size(), <size_t>n_sites * self.stride + 1))
        self.n_rows = 0
        if eager and not self.linear.site_weights.is_empty:
            for site in range(n_sites):
                self.row_of[site] = site
                self.start_row(site, &self.rows[<size_t>site * self.stride])
            self.source.score_all(self.linear.site_weights, self.rows.data())
        self.visit = self.source.visit
        return 0

    cdef inline void start_row(self, int site, float* out) noexcept nogil:
        self.source.network_scores(site, self.refined, out)
        if not self.bonus.empty():
            kernels.add_row(out, self.bonus.data(), 1, self.stride)

    cdef inline const float* site_scores(self, int site) noexcept nogil:
        cdef float* scores
        if self.row_of[site] < 0:
            scores = &self.rows[<size_t>self.n_rows * self.stride]
            self.row_of[site] = self.n_rows
            self.n_rows += 1
            self.start_row(site, scores)
            if not self.linear.site_weights.is_empty:
                self.source.score(self.linear.site_weights, site, scores)
        return &self.rows[<size_t>self.row_of[site] * self.stride]

    cdef inline void add_term(self, uint64_t context, label_t label, float factor) noexcept nogil:
        self.terms.emplace_back()  # Copying a Term that was only just filled stalls the processor.
        cdef Term* term = &self.terms.back()
        term.key, term.label, term.factor = to_key(context), label, factor

    cdef inline void list_terms(self, int clique, int site, const label_t* labels,
                                const uint32_t* edges, label_t label, float factor) noexcept nogil:
        cdef const int* neighbours = earlier_sites(self.source.layout, site)
        cdef const Clique* it = &self.linear.cliques[clique]
        cdef int i, per_group = self.source.n_edge_features
        cdef uint64_t context = it.seed
        for i in range(it.size):
            context = mix(context, labels[neighbours[it.neighbours[i]]] + 2)
        if it.edge_group == NO_GROUP:
            self.add_term(context, label, factor)
        elif 0 <= it.edge_group < self.source.n_edge_groups:
            for i in range(it.edge_group * per_group, (it.edge_group + 1) * per_group):
                if edges[i] != NO_EDGE:
                    self.add_term(mix(context, edges[i]), label, factor)

    cdef void list_contexts(self, int site, const label_t* labels, label_t label, int first,
                            int end) noexcept nogil:
        cdef const uint32_t* edges = self.source.edges(site) if end > self.linear.n_plain else NULL
        cdef int clique
        self.terms.clear()
        for clique in range(first, end):
            self.list_terms(clique, site, labels, edges, label, 1)

    cdef int list_differences(self, int site, const label_t* a, const label_t* b,
                              float plain_factor) except -1 nogil:
        cdef const int* neighbours = earlier_sites(self.source.layout, site)
        cdef const uint32_t* edges = NULL
        cdef const Clique* it
        cdef int clique, i, other
        cdef float factor = plain_factor
        cdef bint differs
        if self.terms.size() + 2 * self.keys.size() > self.terms.capacity():
            self.terms.reserve(2 * (self.terms.size() + self.keys.size()))
        for clique in range(<int>self.linear.cliques.size()):
            it = &self.linear.cliques[clique]
            differs = a[site] != b[site]
            for i in range(it.size):
                other = neighbours[it.neighbours[i]]
                differs |= a[other] != b[other]
            if not differs:
                continue
            if clique >= self.linear.n_plain and not edges:
                edges, factor = self.source.edges(site), 1
            self.list_terms(clique, site, a, edges, a[site], factor)
            self.list_terms(clique, site, b, edges, b[site], -factor)
        return 0

    cdef inline double sum_terms(self) noexcept nogil:
        return self.linear.context_weights.total(self.terms.data(), self.terms.size())

    cdef void add_rows_of_terms(self, float* out) noexcept nogil:
        cdef size_t i
        for i in range(self.terms.size()):
            self.keys[i] = self.terms[i].key
        self.linear.context_weights.add_to(out, self.keys.data(), NULL, self.terms.size())

    cdef inline const float* history_scores(self, int site, const label_t* labels) noexcept nogil:
        cdef const int* neighbours = earlier_sites(self.source.layout, site)
        cdef int j, history = 0
        for j in self.read:
            history = history * (self.source.mask.n_labels + 1) + labels[neighbours[j]] + 1
        if self.history_row[history] < 0:
            self.history_row[history] = self.history_rows.size()
            self.history_rows.resize(self.history_rows.size() + self.stride)
            self.list_contexts(site, labels, NO_LABEL, 0, self.linear.n_plain)
            self.add_rows_of_terms(&self.history_rows[self.history_row[history]])
        return &self.history_rows[self.history_row[history]]

    cdef void label_scores(self, int site, const label_t* labels, float* out) noexcept nogil:
        cdef const float* rows[4]
        cdef int n_rows = 2, first_clique = 0
        rows[0] = self.site_scores(site)
        rows[1] = self.source.mask.rows[site]
        if self.source.mask.has_grammar:
            rows[n_rows] = allowed_after(self.source.mask, labels[site - 1])
            n_rows += 1
        if not self.history_row.empty():
            rows[n_rows] = self.history_scores(site, labels)
            n_rows, first_clique = n_rows + 1, self.linear.n_plain
        kernels.sum_rows(out, rows, n_rows, self.stride)
        if first_clique < <int>self.linear.cliques.size():
            self.list_contexts(site, labels, NO_LABEL, first_clique, self.linear.cliques.size())
            self.add_rows_of_terms(out)

    cdef double total(self, const label_t* labels) noexcept nogil:
        cdef double score = 0
        cdef int site
        for site in range(self.source.n_sites):
            self.list_contexts(site, labels, labels[site], 0, self.linear.cliques.size())
            score += self.site_scores(site)[labels[site]] + self.sum_terms()
        return score

    cdef double gain(self, State state) except? -1 nogil:
        cdef const float* scores
        cdef double gain = 0
        cdef int site
        self.terms.clear()
        for site in state.touched:
            self.list_differences(site, state.trial, state.current, 1)
        self.linear.context_weights.fetch(self.terms.data(), self.terms.size())
        for site in state.changed:
            scores = self.site_scores(site)
            gain += <double>scores[state.trial[site]] - scores[state.current[site]]
        return gain + self.sum_terms()

    cdef bint context_differs(self, int site, const label_t* a, const label_t* b) noexcept nogil:
        cdef const int* neighbours = earlier_sites(self.source.layout, site)
        cdef int j
        for j in self.read:
            if a[neighbours[j]] != b[neighbours[j]]:
                return True
        return False

    cdef int reward_site(self, int site, label_t label, float step) except -1 nogil:
        cdef Features features = self.source.features(site)
        cdef int i
        for i in range(features.n):
            self.linear.site_weights.update(
                features.keys[i], label, step * features.values[i] if features.values else step,
                self.linear.clock)
        return 0

    cdef int reward_terms(self, float step) except -1 nogil:
        cdef Term term
        for term in self.terms:
            self.linear.context_weights.update(term.key, term.label, step * term.factor,
                                               self.linear.clock)
        return 0

    cdef int reward_context(self, int site, const label_t* labels, label_t label,
                            float step) except -1 nogil:
        cdef int n_plain = self.linear.n_plain
        self.list_contexts(site, labels, label, 0, n_plain)
        self.reward_terms(step * self.linear.label_rate)
        self.list_contexts(site, labels, label, n_plain, self.linear.cliques.size())
        return self.reward_terms(step)

    cdef int prefer(self, const label_t* better, const label_t* worse, float step) except -1 nogil:
        cdef int site
        self.terms.clear()
        for site in range(self.source.n_sites):
            if better[site] != worse[site]:
                self.reward_site(site, better[site], step)
                self.reward_site(site, worse[site], -step)
            self.list_differences(site, better, worse, self.linear.label_rate)
        return self.reward_terms(step)
