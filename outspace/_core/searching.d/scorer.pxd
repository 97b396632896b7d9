cimport cython
from libcpp.vector cimport vector


cdef class Scorer:
    # Rates the outputs of the current input; lower is better. A true loss and a learned cost are
    # both Scorers, so training and prediction run the same search. Labels are [-1:T].
    cdef readonly Input source
    # Whether a move's delta stays the same until a site that it touches is touched again.
    cdef bint local

    # Call for each new input, and after `learn`.
    cdef int reset(self) except -1 nogil
    cdef double total(self, const label_t* labels) except? -1 nogil
    # Call before the first `delta`, and `moved` before each commit of `state`.
    cdef int begin(self, State state) except -1 nogil
    cdef double delta(self, State state) except? -1 nogil  # total(trial) - total(current)
    cdef int moved(self, State state) except -1 nogil
    # One perceptron update, if there is anything to learn.
    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil


@cython.final
cdef class Cost(Scorer):
    cdef readonly Potentials potentials


@cython.final
cdef class Hamming(Scorer):
    pass

cdef struct ChunkCounts:
    int predicted
    int correct


@cython.final
cdef class ChunkF1(Scorer):
    cdef ExampleInput example
    cdef vector[char] opens, continues  # [K] what each label does to a chunk
    cdef vector[int] chunk_at  # [T] the first site of the gold chunk, or NO_SITE
    cdef int n_gold
    cdef ChunkCounts counts  # of the current state

    cdef bint has_chunk(self, const label_t* labels, int start) noexcept nogil
    cdef ChunkCounts count(self, const label_t* labels) noexcept nogil
    cdef ChunkCounts count_trial(self, State state) noexcept nogil
    cdef double loss(self, ChunkCounts counts) noexcept nogil


@cython.final
cdef class Callback(Scorer):
    cdef object rate, update
    cdef double current

    cdef list as_list(self, const label_t* labels)


@cython.final
cdef class Sum(Scorer):
    cdef Scorer first, second
    cdef double scale
