cimport cython
from libcpp.vector cimport vector

cdef enum:
    START = 0  # the node before the first site
    NO_ARC = -1

cdef struct Arc:
    int tail
    int head
    label_t label
    float score

cdef struct Best:  # the best path from the start to a node, or from it to the end
    double score
    int arc  # its nearest


@cython.final
cdef class Lattice:
    # The surviving assignments of the current input, a chain. At order n an arc stands for a
    # site's label with the n before it, and a node for the n labels that adjacent arcs share.
    cdef readonly Input source
    cdef readonly int order
    cdef vector[Arc] arcs, spare  # sorted by site, then by tail
    cdef vector[int] first_arc  # [T + 1]
    cdef int n_nodes
    cdef vector[Best] forward, backward  # [n_nodes]
    cdef vector[int] first_out  # [n_nodes + 1]
    cdef vector[label_t] history
    cdef vector[float] scores
    cdef readonly double best_score, mean_score  # the highest and the mean max-marginal
    cdef int last_node  # of the best path

    cdef int fill(self) except -1 nogil  # order 0, with every label that the mask allows
    # The same with only the `most` labels at each site that `potentials`, of order 0, scores within
    # `gate` of its best. Adds those of `known`, which may be NULL, and returns how many it added.
    cdef int shortlist(self, Potentials potentials, int most, float gate,
                       const label_t* known) except -1 nogil
    cdef int begin(self) except -1 nogil
    cdef int extend(self) except -1 nogil  # raise the order by one
    # Score the arcs and find the best path. Each label that contradicts `known`, which may be
    # NULL, gains `bonus`.
    cdef int solve(self, Potentials potentials, const label_t* known,
                   double bonus) except -1 nogil
    cdef int look_back(self) except -1 nogil  # after `solve` without a bonus: the max-marginals
    cdef void trace(self, int node, int site, label_t* out) noexcept nogil
    cdef int site_of(self, int arc) noexcept nogil
    cdef void witness(self, int arc, label_t* out) noexcept nogil
    # Drop the arcs whose max-marginal is below `threshold`, except those of `keep` if not NULL.
    cdef int prune(self, double threshold, const label_t* keep) except -1 nogil


cdef inline double max_marginal(Lattice lattice, int arc) noexcept nogil:
    cdef const Arc* it = &lattice.arcs[arc]
    return lattice.forward[it.tail].score + it.score + lattice.backward[it.head].score
