"""Linear scores over sites and cliques."""
cimport cython

from outspace._core cimport simd
from outspace._core.hashing cimport find, mix, prefetch_slot, to_key
from outspace._core.inputs cimport NO_EDGE, Features
from outspace._core.layout cimport earlier_sites
from outspace._core.mask cimport allowed_after, allowed_at
from outspace._core.types cimport NO_LABEL
from outspace._core.weights cimport weight_of


@cython.final
cdef class Linear:
    def __cinit__(self, cliques, Weights site_weights not None, KeyIndex contexts not None,
                  Weights context_weights not None):
        """A clique is (seed, neighbours, edge group or -1); those with -1 come first."""
        cdef Clique clique
        if site_weights.n_labels != context_weights.n_labels:
            raise ValueError("the weights are for different labels")
        for clique.seed, neighbours, clique.edge_group in cliques:
            if not 0 < len(neighbours) <= MAX_CONTEXT or min(neighbours) < 0:
                raise ValueError("a clique has impossible neighbours")
            clique.size = len(neighbours)
            for i, neighbour in enumerate(neighbours):
                clique.neighbours[i] = neighbour
            self.cliques.push_back(clique)
        self.site_weights, self.context_weights = site_weights, context_weights
        self.contexts = contexts
        self.label_rate = 1

    def averaged(self):
        """A copy with the mean of the weights since the average began, for prediction."""
        cdef Linear mean = Linear([], self.site_weights.averaged(self.clock), self.contexts,
                                  self.context_weights.averaged(self.clock))
        mean.cliques = self.cliques
        return mean

    def restart_average(self):
        self.site_weights.restart_average()
        self.context_weights.restart_average()
        self.clock = 0

    def shrink(self, float share):
        self.site_weights.shrink(share, self.clock)
        self.context_weights.shrink(share, self.clock)


@cython.final
cdef class Potentials:
    def __cinit__(self, Linear linear not None, Input source not None):
        read = {clique.neighbours[i] for clique in linear.cliques for i in range(clique.size)}
        if max(read, default=0) >= source.layout.n_neighbours:
            raise ValueError("a clique reaches outside the layout")
        if linear.site_weights.n_labels != source.mask.n_labels:
            raise ValueError("the weights are for other labels")
        self.linear, self.source = linear, source
        self.stride = linear.site_weights.stride
        self.read = sorted(read)

    def context_weights(self, int site, labels):
        """The weight for `labels[site]` of each context at the site, clique by clique."""
        cdef vector[label_t] padded = [NO_LABEL, *labels]
        if not 0 <= site < self.source.n_sites == len(labels):
            raise IndexError(site)
        self.reset(False)
        weights, contexts = self.linear.context_weights, self.linear.contexts
        return [weights.weight(find(contexts, self.keys[i]), labels[site])
                for i in range(self.context_keys(site, padded.data() + 1))]

    cdef int reset(self, bint eager) except -1 nogil:
        cdef int site, n_sites = self.source.n_sites
        self.keys.resize(self.linear.cliques.size() * max(1, self.source.n_edge_features))
        self.ids.resize(self.keys.size())
        self.row_of.resize(n_sites)
        # Reserved but untouched memory costs nothing, and spares `site_scores` from failing.
        self.rows.reserve(<size_t>n_sites * self.stride + 1)
        for site in range(n_sites):
            self.row_of[site] = site if eager else -1
        self.n_rows = n_sites if eager else 0
        if eager:
            self.source.score_all(self.linear.site_weights, self.rows.data())
        return 0

    cdef const float* site_scores(self, int site) noexcept nogil:
        if self.row_of[site] < 0:
            self.row_of[site] = self.n_rows
            self.source.score(self.linear.site_weights, site,
                              self.rows.data() + <size_t>self.n_rows * self.stride)
            self.n_rows += 1
        return self.rows.data() + <size_t>self.row_of[site] * self.stride

    cdef int context_keys(self, int site, const label_t* labels) noexcept nogil:
        """Fill `keys` and return their number."""
        cdef const int* neighbours = earlier_sites(self.source.layout, site)
        cdef const uint32_t* edges = NULL
        cdef const Clique* clique
        cdef int i, n = 0, per_group = self.source.n_edge_features
        cdef size_t c
        cdef uint64_t context
        self.n_plain = 0
        for c in range(self.linear.cliques.size()):
            clique = &self.linear.cliques[c]
            context = clique.seed
            for i in range(clique.size):
                context = mix(context, labels[neighbours[clique.neighbours[i]]] + 2)
            if clique.edge_group == NO_GROUP:
                self.keys[n] = to_key(context)
                n += 1
                self.n_plain = n
            elif 0 <= clique.edge_group < self.source.n_edge_groups:
                if not edges:
                    edges = self.source.edges(site)
                for i in range(clique.edge_group * per_group, (clique.edge_group + 1) * per_group):
                    if edges[i] != NO_EDGE:
                        self.keys[n] = to_key(mix(context, edges[i]))
                        prefetch_slot(self.linear.contexts, self.keys[n])
                        n += 1
        return n

    cdef float context_score(self, int site, const label_t* labels) noexcept nogil:
        cdef float score = 0
        cdef int i
        for i in range(self.context_keys(site, labels)):
            score += weight_of(self.linear.context_weights,
                               find(self.linear.contexts, self.keys[i]), labels[site])
        return score

    cdef void label_scores(self, int site, const label_t* labels, float* out) noexcept nogil:
        cdef const float* rows[3]
        rows[0] = self.site_scores(site)
        rows[1] = allowed_at(self.source.mask, site)
        rows[2] = allowed_after(self.source.mask, labels[site - 1])
        simd.sum_rows(out, rows, 3 if self.source.mask.has_grammar else 2, self.stride)
        cdef int i, n = self.context_keys(site, labels)
        for i in range(n):
            self.ids[i] = find(self.linear.contexts, self.keys[i])
        self.linear.context_weights.add_to(out, self.ids.data(), NULL, n)

    cdef double total(self, const label_t* labels) noexcept nogil:
        cdef double score = 0
        cdef int site
        for site in range(self.source.n_sites):
            score += self.site_scores(site)[labels[site]]
            score += self.context_score(site, labels)
        return score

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
                features.ids[i], label, step * features.values[i] if features.values else step,
                self.linear.clock)
        return 0

    cdef int reward_context(self, int site, const label_t* labels, label_t label,
                            float step) except -1 nogil:
        cdef int i
        for i in range(self.context_keys(site, labels)):
            self.linear.context_weights.update(
                self.linear.contexts.add(self.keys[i]), label,
                step * self.linear.label_rate if i < self.n_plain else step, self.linear.clock)
        return 0

    cdef int prefer(self, const label_t* better, const label_t* worse, float step) except -1 nogil:
        cdef int site
        for site in range(self.source.n_sites):
            if better[site] != worse[site]:
                self.reward_site(site, better[site], step)
                self.reward_site(site, worse[site], -step)
            if better[site] != worse[site] or self.context_differs(site, better, worse):
                self.reward_context(site, better, better[site], step)
                self.reward_context(site, worse, worse[site], -step)
        return 0
