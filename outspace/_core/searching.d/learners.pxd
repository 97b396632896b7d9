cimport cython
from libcpp.vector cimport vector


cdef class Learner:
    # Makes perceptron updates to one model, an example at a time.
    cdef Input example
    cdef Linear linear  # whose clock it advances, for averaging; or None
    cdef double margin
    cdef long long n_updates

    cdef int learn(self) except -1 nogil  # from the current example


@cython.final
cdef class ClassifierLearner(Learner):
    cdef LabelSpace space
    cdef public double own_history  # the chance that a site passes on the classifier's label
    cdef vector[label_t] history


@cython.final
cdef class FilterLearner(Learner):
    cdef Level level
    cdef int n_witnesses

    cdef int push_witness_down(self, int arc, double step) except -1 nogil


@cython.final
cdef class ChainLearner(Learner):
    cdef Level level
