cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

cdef enum:
    NO_EDGE = 0  # the key of an edge feature that is missing or was dropped
    WORK_BETWEEN_SIGNALS = 1 << 23  # in labels scored; some milliseconds

cdef struct Features:
    const int32_t* ids
    const float* values  # NULL for all ones
    int n


cdef class Input:
    # A cursor over a batch of inputs: `select` makes one current. It is the scratch memory of
    # one thread, and so is everything that holds it.
    cdef readonly Layout layout
    cdef readonly Mask mask
    cdef readonly int n_inputs, index, n_sites
    cdef int n_edge_groups, n_edge_features
    cdef int64_t first_site  # of the current input, counting through the batch
    cdef const uint8_t[:, ::1] allowed  # [S, K] the user's constraints, or None
    cdef bint constrained
    cdef int64_t work

    cdef int select(self, int index) except -1 nogil
    cdef int enter(self, int index, int64_t first_site, int rows, int cols) except -1 nogil
    # Put the mask back to the user's constraints.
    cdef int reset_mask(self) except -1 nogil
    # What these two return is borrowed until the next call of either.
    cdef Features features(self, int site) noexcept nogil
    cdef const uint32_t* edges(self, int site) noexcept nogil  # [groups, features]
    # out[stride] = the sum of the site's rows; then out[T, stride] for every site.
    cdef void score(self, Weights weights, int site, float* out) noexcept nogil
    cdef int score_all(self, Weights weights, float* out) except -1 nogil


@cython.final
cdef class Examples:
    # A batch with its features looked up, and perhaps its gold labels. Immutable.
    cdef readonly int n_inputs
    cdef readonly object site_starts  # [N + 1]
    cdef const int32_t[:, ::1] shapes
    cdef const int64_t[::1] first_sites, starts
    cdef const int32_t[::1] ids
    cdef const float[::1] values
    cdef bint has_values
    cdef const uint32_t[:, :, ::1] edges
    cdef const label_t[::1] gold
    cdef int largest_label


@cython.final
cdef class ExampleInput(Input):
    cdef Examples examples
    cdef public float dropout  # the share of features that `select` leaves out
    cdef public uint64_t random_state
    cdef vector[int64_t] starts  # [T + 1] into `ids` and `values`
    cdef vector[int32_t] ids
    cdef vector[float] values
    cdef vector[uint32_t] kept_edges
    cdef const label_t* known  # [T] gold as given, NO_LABEL where unknown
    cdef vector[label_t] gold_buffer
    cdef label_t* gold  # [-1:T] a copy of `known`, which learners complete
    cdef bint partial

    cdef int keep_features(self, int64_t first_site) except -1 nogil
    # Narrow the mask to the known labels.
    cdef int restrict_to_known(self) except -1 nogil


cdef int check_signals() except -1 nogil


cdef inline int account(Input source, int64_t work) except -1 nogil:
    """Count work done, and now and then let Ctrl-C through."""
    source.work += work
    if source.work > WORK_BETWEEN_SIGNALS:
        source.work = 0
        check_signals()
    return 0
