cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

cdef enum:
    MAX_CONTEXT = 8
    NO_GROUP = -1

cdef struct Clique:
    uint64_t seed
    int edge_group  # whose features are joined with the labels, or NO_GROUP
    int size
    int neighbours[MAX_CONTEXT]  # of the site that the clique ends at


@cython.final
cdef class Linear:
    # Scores a site's label from its features and from the labels of earlier neighbours. The
    # classifier, the cost, the heuristic and each level of a cascade are one of these.
    cdef vector[Clique] cliques
    cdef int n_plain  # cliques without edge features; they come first
    cdef readonly WeightTable site_weights  # a row for each feature
    # A row for each context: a clique, its earlier labels and perhaps one edge feature.
    cdef readonly WeightTable context_weights
    cdef public double clock  # examples seen since the average began
    cdef public float label_rate  # the step of a plain clique, relative to the rest


@cython.final
cdef class Potentials:
    # A Linear applied to the current input. `labels` is always [-1:T], with NO_LABEL at -1.
    cdef readonly Linear linear
    cdef readonly Input source
    cdef bint refined  # whether the site scores include those of a network's refiner
    cdef vector[float] bonus  # [stride] for each label at every site, or empty
    cdef int stride
    cdef uint64_t visit  # of the source, when `rows` were last forgotten
    cdef vector[int] read  # the neighbours that some clique reads
    cdef vector[int] row_of  # [T] where in `rows` the site's scores are, or -1 until needed
    cdef Table[float] rows
    cdef int n_rows
    cdef vector[Term] terms
    cdef vector[uint32_t] keys
    # For final weights and few labels: the sum of the plain cliques' rows, for each history met.
    cdef vector[int] history_row  # [(K + 1) ** len(read)] where in `history_rows`, or -1
    cdef Table[float] history_rows

    # Forget the site scores, unless they still hold. `eager` says that all will be needed.
    cdef int reset(self, bint eager) except -1 nogil
    cdef inline void start_row(self, int site, float* out) noexcept nogil
    cdef inline const float* site_scores(self, int site) noexcept nogil
    # Append a term for each context of a clique. `edges` are the site's, if the clique needs them.
    cdef inline void list_terms(self, int clique, int site, const label_t* labels,
                                const uint32_t* edges, label_t label, float factor) noexcept nogil
    cdef inline void add_term(self, uint64_t context, label_t label, float factor) noexcept nogil
    # Make `terms` the site's contexts, in cliques `first` up to `end`.
    cdef void list_contexts(self, int site, const label_t* labels, label_t label, int first,
                            int end) noexcept nogil
    # Append the contexts of `a` and, negated, those of `b`, for the site's cliques that differ.
    cdef int list_differences(self, int site, const label_t* a, const label_t* b,
                              float plain_factor) except -1 nogil
    cdef inline double sum_terms(self) noexcept nogil
    cdef void add_rows_of_terms(self, float* out) noexcept nogil
    cdef int reward_terms(self, float step) except -1 nogil
    cdef inline const float* history_scores(self, int site, const label_t* labels) noexcept nogil
    # out[stride] = the whole score of each label at the site, -infinity if not allowed there.
    cdef void label_scores(self, int site, const label_t* labels, float* out) noexcept nogil
    cdef double total(self, const label_t* labels) noexcept nogil
    cdef double gain(self, State state) except? -1 nogil  # total(trial) - total(current)
    cdef bint context_differs(self, int site, const label_t* a, const label_t* b) noexcept nogil
    cdef int reward_site(self, int site, label_t label, float step) except -1 nogil
    cdef int reward_context(self, int site, const label_t* labels, label_t label,
                            float step) except -1 nogil
    # Add `step` times the features of `better` less those of `worse` to the weights.
    cdef int prefer(self, const label_t* better, const label_t* worse, float step) except -1 nogil
