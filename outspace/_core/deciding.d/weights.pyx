# A weight for each named feature, and the averaged perceptron that learns them.
cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint32_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from array import array

ctypedef pair[uint32_t, float] Feature  # a key and a value

cdef double SLOWING = 0.01  # of a feature's step, with each squared step so far


cdef inline uint32_t key_of(str name) noexcept:
    """Model files hold these keys, so the hash can never change."""
    cdef uint64_t state = mix(0x5BD1E995, len(name))
    cdef Py_UCS4 letter
    for letter in name:
        state = mix(state, <uint64_t>letter)
    return to_key(state)


cdef void merge(vector[Feature]* features) noexcept:
    """Sort by key, add up equal keys and drop zeros. Sums then never depend on a set's order."""
    cdef size_t at = 0, kept = 0
    cdef uint32_t key
    cdef double total
    sort(features.begin(), features.end())
    while at < features.size():
        key, total = features[0][at].first, 0
        while at < features.size() and features[0][at].first == key:
            total += features[0][at].second
            at += 1
        if total:
            features[0][kept].first, features[0][kept].second = key, total
            kept += 1
    features.resize(kept)


@cython.final
cdef class Scales:
    """The usual size of each feature's values, so that learning does not depend on their units."""
    cdef KeyIndex index
    cdef vector[double] counts, squares
    cdef size_t n_vectors

    def __cinit__(self):
        self.index = KeyIndex()

    def norm(self):
        """The mean squared length of the vectors observed, with each feature in its own unit."""
        cdef double total = 0
        cdef size_t row
        for row in range(self.counts.size()):
            total += self.squares[row] / self.square(self.index.by_id[row])
        return total / max(1, self.n_vectors)

    cdef int observe(self, const Feature* features, size_t n) except -1:
        cdef size_t at, row
        self.n_vectors += n > 0
        for at in range(n):
            row = self.index.add(features[at].first)
            if row == self.counts.size():
                self.counts.push_back(0)
                self.squares.push_back(0)
            self.counts[row] += 1
            self.squares[row] += <double>features[at].second * features[at].second
        return 0

    cdef double square(self, uint32_t key) noexcept:
        """The mean square of the values. A few small ones may be chance, and count for more."""
        cdef int row = find(self.index, key)
        if row == ABSENT:
            return 1
        return max(self.squares[row], 1 / self.counts[row]) / self.counts[row]


@cython.final
cdef class Weights:
    """Threads may share one that does not learn. `clock` counts inputs, for averaging."""
    cdef KeyIndex index
    cdef vector[float] values
    cdef vector[double] timed, squares  # each step times the clock; each step squared
    cdef public double clock

    def __cinit__(self, keys=None, values=()):
        self.index, self.values, self.clock = KeyIndex(keys), values, 1
        if self.values.size() != self.index.by_id.size():
            raise ValueError("the weights do not fit the features")

    def of(self, name):
        """The weight of the feature with this name."""
        if not isinstance(name, str):
            raise TypeError("a feature's name is a string")
        return self.at(key_of(<str>name))

    def averaged(self):
        """The keys, and their weights' means since learning began."""
        cdef size_t row
        self.timed.resize(self.values.size())
        return self.index.keys(), array("f", [self.values[row] - self.timed[row] / self.clock
                                              for row in range(self.values.size())])

    cdef inline double at(self, uint32_t key) noexcept:
        cdef int row = find(self.index, key)
        return 0 if row == ABSENT else self.values[row]

    cdef int update(self, vector[Feature]* change, Scales scales, double rate) except -1:
        cdef Feature feature
        cdef double square, step
        cdef size_t row
        merge(change)
        for feature in change[0]:
            row = self.index.add(feature.first)
            if row >= self.squares.size():
                self.values.resize(self.index.by_id.size())
                self.timed.resize(self.values.size())
                self.squares.resize(self.values.size())
            square = scales.square(feature.first)
            self.squares[row] += <double>feature.second * feature.second / square
            step = rate * feature.second / square / sqrt(1 + SLOWING * self.squares[row])
            self.values[row] += step
            self.timed[row] += step * self.clock
        return 0
