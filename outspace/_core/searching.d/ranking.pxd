cimport cython
from libcpp.utility cimport pair
from libcpp.vector cimport vector


cdef class Ranker(Learner):
    # Teaches a cost to rank outputs as the true loss does, by a margin for each unit of loss.
    cdef Space space
    cdef Scorer cost, loss
    cdef Search completer  # guided by the cost; fills in unknown labels
    cdef Search attacker  # judged by the cost less the margin times the loss
    cdef vector[label_t] target, better

    cdef int complete_gold(self) except -1 nogil
    # Run the attacker from the current state, and update where `target` fails to beat its answer.
    cdef int defend(self, const label_t* target) except -1 nogil
    cdef bint is_violated(self) except -1 nogil


@cython.final
cdef class SelectionRanker(Ranker):
    cdef Search oracle


@cython.final
cdef class ImitationRanker(Ranker):
    cdef Beam oracle
    cdef bint is_thorough
    cdef vector[pair[Node, Node]] misranked  # the first should have been the cheaper

    cdef bint still_misranked(self, const label_t* better) except -1 nogil
    cdef int rank(self, Node better, const Node* others, size_t n_others) except -1 nogil
