cimport cython
from libc.stdint cimport uint64_t
from libcpp.unordered_set cimport unordered_set
from libcpp.utility cimport pair
from libcpp.vector cimport vector

cdef enum:
    NO_PARENT = -1

cdef struct Node:
    int parent  # in Search.expanded
    int site  # with `label`, the move from the parent
    label_t label
    int depth
    double guide  # relative to where the search began, as is `judge`
    double judge
    uint64_t fingerprint

ctypedef vector[pair[double, int]] Heap  # of (-delta, -site), so the best and first is on top


cdef class Search:
    # Anytime: stopped by either budget, it still answers with the best output generated so far.
    cdef readonly Frontier frontier
    cdef Sweep sweep  # or None
    cdef bint has_leapt
    cdef public int max_steps  # expansions, or STEP_FOR_EACH_SITE
    cdef public bint is_capped  # whether the input's length bounds the expansions too
    cdef public double time_limit  # seconds for each input; infinity for none
    cdef double deadline
    cdef vector[Node] expanded  # the first is where the search began
    cdef vector[int] trail  # the expanded nodes from there to the space's current state
    cdef vector[int] detour
    cdef Node best  # by the judge; the earliest generated among equals

    # Start the clock. Call before the root is decoded, which counts against the budget.
    cdef void start_clock(self) noexcept nogil
    # Search from the space's current state, and leave the space at the answer.
    cdef int run(self) except -1 nogil
    # Make the sweep's output the root, if the guide prefers it to the current state.
    cdef int leap(self) except -1 nogil
    cdef int n_steps(self) noexcept nogil
    cdef int begin(self) except -1 nogil
    # Expand one state. Returns False when the search is over.
    cdef int step(self) except -1 nogil
    cdef bint out_of_time(self) noexcept nogil
    cdef Node child(self, int site, int index) noexcept nogil
    cdef int enter(self, Node node) except -1 nogil  # go there and list it as expanded
    cdef int go_to(self, Node node) except -1 nogil


@cython.final
cdef class Greedy(Search):
    cdef public bint is_lazy
    cdef Heap by_guide, by_judge

    # Rescore the disturbed moves that led the heap, until a fresh one does. False if none is left.
    cdef bint refresh_best(self) except -1 nogil
    cdef int list_moves(self, int site) except -1 nogil
    cdef int best_move(self, int site, bint by_judge) noexcept nogil
    cdef int enqueue(self, int site, bint by_judge) except -1 nogil
    cdef bint is_current(self, bint by_judge) noexcept nogil
    cdef bint peek(self, bint by_judge, Node* out) noexcept nogil


@cython.final
cdef class Beam(Search):
    cdef public int width
    cdef public int patience  # the most expansions in a row that may fail to improve the answer
    cdef public double floor  # successors that the guide puts below this are passed over
    cdef vector[Node] open  # best first
    cdef unordered_set[uint64_t] seen  # the outputs that are open or were expanded
    cdef bint keeps_dropped
    cdef vector[Node] dropped  # by the last step, if `keeps_dropped`

    cdef int admit(self, Node node) except -1 nogil
