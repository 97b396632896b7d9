cimport cython
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

cdef struct Assignment:
    int site
    label_t label

cdef struct Step:
    Assignment discrepancy
    size_t first_overwritten


cdef class Space:
    # The outputs of the current input that search can reach, and a cursor among them. The root is
    # what the recurrent classifier gives. A move is tried in `state`, then taken or retracted.
    cdef readonly Potentials classifier
    cdef readonly Input source
    cdef State state
    cdef public int top_k  # offer only the classifier's best labels at a site,
    cdef public float gate  # and only those this close to its first choice
    cdef public bint revisits  # whether a site that has a discrepancy may get another
    cdef vector[int] pins  # [T] the discrepancies at each site
    cdef vector[float] leads  # [T] of the classifier's choice over its next, at the root
    cdef vector[uint8_t] ungated  # [T] next to a site where the mask overruled the classifier
    cdef vector[Step] path  # from the root to the current state
    cdef vector[Assignment] overwritten  # the labels to restore on the way back
    cdef vector[float] scores  # [stride]

    # Go to the root; or, given `labels`, make that output the root, with discrepancies where the
    # classifier would differ. Returns their number.
    cdef int start(self, const label_t* labels) except -1 nogil
    cdef int ungate_neighbours(self, int site) except -1 nogil
    cdef int begin(self) except -1 nogil  # with no discrepancies, and labels yet to be given

    # The classifier's label. A network's sure label is taken unseen, with an infinite lead.
    @cython.final
    cdef inline label_t choose(self, int site, const label_t* labels, float* lead) noexcept nogil

    @cython.final
    cdef inline bint is_sure(self, int site, const label_t* labels) noexcept nogil

    @cython.final
    cdef inline bint stays_sure(self, int site) noexcept nogil  # and has that label now

    # Fill `scores`, and return the best label.
    @cython.final
    cdef inline label_t weigh(self, int site, const label_t* labels, float* lead) noexcept nogil

    # Replace `out` with the labels to try at the site, the classifier's favourite first.
    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil
    # Put a successor into `state`. Returns whether it is well formed.
    cdef int try_move(self, int site, label_t label) except -1 nogil
    cdef int push(self, int site, label_t label) except -1 nogil  # before committing a move
    cdef int try_undo(self) except -1 nogil  # put the parent into `state`; must be committed


@cython.final
cdef class Flipbit(Space):
    pass


@cython.final
cdef class LimitedDiscrepancy(Space):
    pass


cdef inline bint may_offer(Space space, int site) noexcept nogil:
    """False only if the site has nothing to offer at the root."""
    return space.leads[site] <= space.gate or space.ungated[site]
