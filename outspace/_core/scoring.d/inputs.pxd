cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t
from libcpp.vector cimport vector

cdef enum:
    NO_EDGE = 0  # the key of an edge feature that is missing or was dropped
    WORK_BETWEEN_SIGNALS = 1 << 23  # in labels scored; some milliseconds

cdef struct Features:
    const uint32_t* keys
    const float* values  # NULL for all ones
    int n

cdef struct Extent:  # of one input
    int64_t first_site
    int rows
    int cols


cdef class Input:
    # A cursor over a batch of inputs: `select` makes one current. It is the scratch memory of
    # one thread, and so is everything that holds it.
    cdef readonly Layout layout
    cdef readonly Mask mask
    cdef readonly int n_inputs, index, n_sites
    cdef readonly int64_t most_sites  # in one batch so far; scratch memory has grown to fit it
    cdef int n_edge_groups, n_edge_features
    cdef int64_t first_site  # of the current input, counting through the batch
    cdef uint64_t visit  # counts the calls of `select`
    cdef vector[const float*] rules  # [S] the user's constraints, NULL for none; or empty
    cdef list rule_owners
    cdef bint constrained  # whether any were given for the batch, even if none applies
    cdef const label_t* sure  # [T] labels that a network gives unseen, or NO_LABEL; or NULL
    cdef int64_t work
    cdef double next_check  # of signals, on the clock
    cdef const label_t* known  # [T] gold as given, NO_LABEL where unknown; or NULL
    cdef vector[label_t] gold_buffer
    cdef label_t* gold  # [-1:T] a copy of `known`, which learners complete
    cdef bint partial

    cdef void begin_batch(self, int n_inputs) noexcept
    cdef Extent extent(self, int index) noexcept nogil
    cdef int64_t n_all_sites(self) noexcept nogil  # in the batch
    cdef int set_rule(self, int64_t site, bytes rule) except -1
    cdef int check_output(self, labels) except -1  # Raises ValueError unless the core can take it.
    cdef int select(self, int index) except -1 nogil
    # Put the mask back to the user's constraints.
    cdef int reset_mask(self) except -1 nogil
    cdef int set_known(self, const label_t* known) except -1 nogil  # of the current input; borrowed
    cdef int check_known(self) except -1 nogil  # Raises ValueError if it has no gold.
    cdef int restrict_to_known(self) except -1 nogil  # Narrow the mask to the known labels.
    # What these two return is borrowed until the next call of either.
    cdef Features features(self, int site) noexcept nogil
    cdef const uint32_t* edges(self, int site) noexcept nogil  # [groups, features]
    # out[stride] = the network's scores, or 0 if there is none.
    cdef void network_scores(self, int site, bint refined, float* out) noexcept nogil
    # out[stride] += the site's rows; then out[T, stride] for every site.
    cdef void score(self, WeightTable weights, int site, float* out) noexcept nogil
    cdef int score_all(self, WeightTable weights, float* out) except -1 nogil


@cython.final
cdef class Examples:
    # A batch with its features looked up, and perhaps its gold labels. Immutable.
    cdef readonly int n_inputs
    cdef readonly object site_starts  # [N + 1]
    cdef const int32_t[:, ::1] shapes
    cdef const int64_t[::1] first_sites, starts
    cdef const uint32_t[::1] keys
    cdef const float[::1] values
    cdef bint has_values
    cdef const uint32_t[:, :, ::1] edges
    cdef const int16_t[:, :, ::1] scores  # [S, 2, stride] a network's, then with its refiner
    cdef const label_t[::1] sure, gold
    cdef bint has_network
    cdef int largest_label


@cython.final
cdef class ExampleInput(Input):
    cdef Examples examples
    cdef public float dropout  # the share of features that `select` leaves out
    cdef public uint64_t random_state
    cdef vector[int64_t] starts  # [T + 1] into `keys` and `values`
    cdef vector[uint32_t] keys
    cdef vector[float] values
    cdef vector[uint32_t] kept_edges

    cdef int keep_features(self, int64_t first_site) except -1 nogil


cdef int check_signals(Input source) except -1 nogil


cdef inline int account(Input source, int64_t work) except -1 nogil:
    """Count work done, and now and then let Ctrl-C through."""
    source.work += work
    if source.work > WORK_BETWEEN_SIGNALS:
        source.work = 0
        check_signals(source)
    return 0
