from libcpp.vector cimport vector

cdef struct Assignment:
    int site
    label_t label

cdef struct Step:
    Assignment discrepancy
    size_t first_overwritten


cdef class Space:
    # The outputs of the current input that search can reach, and a cursor among them. The root is
    # what a recurrent classifier gives. A move is tried in `state`, then taken or retracted.
    cdef readonly Input source
    cdef State state
    cdef public bint revisits  # whether a site that has a discrepancy may get another
    # Whether an output stays well formed if a run of its sites takes another output's labels.
    cdef bint splices
    cdef vector[int] pins  # [T] the discrepancies at each site
    cdef vector[Step] path  # from the root to the current state
    cdef vector[Assignment] overwritten  # the labels to restore on the way back

    # Go to the root; or, given `labels`, make that output the root, with discrepancies where the
    # classifier would differ. Returns their number.
    cdef int start(self, const label_t* labels) except -1 nogil
    cdef int begin(self) except -1 nogil  # with no discrepancies, and labels yet to be given
    # False only if the site has nothing to offer at the root.
    cdef bint may_offer(self, int site) noexcept nogil
    # Replace `out` with the labels to try at the site, the classifier's favourite first.
    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil
    # Put a successor into `state`, and return whether it is well formed. Either way, touch a site
    # in common with every move that could change the outcome.
    cdef int try_move(self, int site, label_t label) except -1 nogil
    cdef int push(self, int site, label_t label) except -1 nogil  # before committing a move
    cdef int try_undo(self) except -1 nogil  # put the parent into `state`; must be committed
