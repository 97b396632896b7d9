# One choice among a few labels, by a log-linear model behind a gate.
cimport cython
from libc.math cimport exp, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    SIEVE_WORDS = 1024  # of 64 bits


cdef object copied(const void* data, size_t n, dtype):
    array = np.empty(n, dtype)
    cdef uint8_t[::1] out = array.view(np.uint8)
    if n:
        memcpy(&out[0], data, out.shape[0])
    return array


@cython.final
cdef class Gate:
    """Lists the labels that are worth scoring at a place, by the place's wide and narrow keys."""

    cdef KeyIndex index
    cdef vector[size_t] starts  # [keys + 1] into `labels`
    cdef vector[label_t] labels
    cdef uint64_t[SIEVE_WORDS] sieve  # a bit for each key's low bits: most places end here
    cdef readonly int n_labels

    def __cinit__(self, int n_labels, const uint32_t[::1] keys not None,
                  const int32_t[::1] labels not None):
        """Key i offers label i. The pairs are sorted, and none is repeated."""
        cdef Py_ssize_t i
        self.index, self.n_labels = KeyIndex(), n_labels
        if keys.shape[0] != labels.shape[0]:
            raise ValueError("a gate needs a label for each key")
        for i in range(keys.shape[0]):
            if not 0 <= labels[i] < n_labels:
                raise ValueError("a gate offers a label that does not exist")
            if i == 0 or keys[i] > keys[i - 1]:
                self.index.add(keys[i])
                self.sieve[keys[i] // 64 % SIEVE_WORDS] |= 1ULL << keys[i] % 64
                self.starts.push_back(i)
            elif keys[i] < keys[i - 1] or labels[i] <= labels[i - 1]:
                raise ValueError("a gate's keys and labels are out of order")
            self.labels.push_back(labels[i])
        self.starts.push_back(self.labels.size())

    cdef inline bint may_have(self, uint32_t key) noexcept nogil:
        return self.sieve[key // 64 % SIEVE_WORDS] >> key % 64 & 1

    cdef int offer(self, uint32_t key, vector[label_t]& out) except -1 nogil:
        cdef int id = find(self.index, key)
        cdef size_t at
        if id != ABSENT:
            for at in range(self.starts[id], self.starts[id + 1]):
                out.push_back(self.labels[at])
        return 0


@cython.final
cdef class Chooser:
    """Makes one kind of choice. It holds scratch, so each thread needs its own.

    With a gate and weights it predicts. Training runs the same code twice, and follows the gold
    labels: with no gate the chooser logs `places`, and with a gate alone, `questions`.
    """

    cdef Gate gate
    cdef Packed weights
    cdef label_t answer  # if nothing is scored: the default, or in training the gold label
    cdef vector[label_t] labels  # [C] the default first
    cdef vector[uint64_t] features  # of the place; each is paired with every label but 0
    cdef vector[uint64_t] own_features  # [C, n] of each candidate, whatever its label
    cdef vector[uint32_t] keys, place_log
    cdef vector[int64_t] candidate_ends, question_ends, golds

    def __cinit__(self, Gate gate=None, Packed weights=None):
        self.gate, self.weights = gate, weights

    def places(self):
        """[N, 4] each place's wide key, narrow key, default label and gold label."""
        return copied(self.place_log.data(), self.place_log.size(), np.uint32).reshape(-1, 4)

    def questions(self):
        """The keys of every candidate of every question, and how many questions there are."""
        return copied(self.keys.data(), self.keys.size(), np.uint32), self.golds.size()

    cdef int require(self, int n_labels) except -1:
        if self.gate is not None and self.gate.n_labels > n_labels:
            raise ValueError(f"the gate offers {self.gate.n_labels} labels, out of {n_labels}")
        return 0

    cdef inline int open(self, uint64_t wide, uint64_t narrow, label_t default,
                         label_t gold) except -1 nogil:
        """List a place's candidates. Unless there are several, return False: `answer` stands."""
        cdef uint32_t wide_key = to_key(wide), narrow_key = to_key(mix(wide, narrow))
        self.answer = gold if self.weights is None else default
        if self.gate is None:
            return self.log_place(wide_key, narrow_key, default)
        if not self.gate.may_have(wide_key) | self.gate.may_have(narrow_key):
            return False
        return self.list_labels(wide_key, narrow_key, default)

    cdef int log_place(self, uint32_t wide, uint32_t narrow, label_t default) except -1 nogil:
        self.place_log.push_back(wide)
        self.place_log.push_back(narrow)
        self.place_log.push_back(default)
        self.place_log.push_back(self.answer)
        return False

    cdef int list_labels(self, uint32_t wide, uint32_t narrow, label_t default) except -1 nogil:
        self.labels.assign(1, default)
        self.gate.offer(wide, self.labels)
        self.gate.offer(narrow, self.labels)
        self.features.clear()
        self.own_features.clear()
        return self.labels.size() > 1

    cdef inline int add(self, uint64_t a, uint64_t b=0, uint64_t c=0) except -1 nogil:
        """Add a feature. Its position among the features tells it from the others."""
        self.features.push_back(mix(mix(mix(self.features.size() + 1, a), b), c))
        return 0

    cdef label_t choose(self) except -1 nogil:
        """Return the best candidate; the earliest, if they tie."""
        cdef size_t candidate, at
        cdef int64_t score, best = 0
        if self.weights is None:
            self.log_question()
            return self.answer
        for candidate in range(self.labels.size()):
            self.keys.clear()
            self.add_keys(candidate)
            for at in range(self.keys.size()):
                prefetch_key(self.weights, self.keys[at])
            score = 0
            for at in range(self.keys.size()):
                score += steps_of(self.weights, self.keys[at], 0)
            if candidate == 0 or score > best:
                best, self.answer = score, self.labels[candidate]
        return self.answer

    cdef inline int add_keys(self, size_t candidate) except -1 nogil:
        cdef size_t at, n_own = self.own_features.size() // self.labels.size()
        cdef label_t label = self.labels[candidate]
        cdef size_t n_shared = self.features.size() if label else 0
        self.keys.resize(self.keys.size() + n_shared + n_own)
        cdef uint32_t* out = self.keys.data() + self.keys.size() - n_shared - n_own
        for at in range(n_shared):
            out[at] = to_key(mix(self.features[at], label))
        for at in range(n_own):
            out[n_shared + at] = to_key(mix(self.own_features[candidate * n_own + at], at))
        return 0

    cdef int log_question(self) except -1 nogil:
        cdef size_t candidate, gold = 0, n = self.labels.size()
        while gold < n and self.labels[gold] != self.answer:
            gold += 1
        if gold < n > 1:
            self.golds.push_back(self.candidate_ends.size() + gold)
            for candidate in range(n):
                self.add_keys(candidate)
                self.candidate_ends.push_back(self.keys.size())
            self.question_ends.push_back(self.candidate_ends.size())
        return 0


def learn_choices(Chooser log not None, const uint32_t[::1] rows not None,
                  const int64_t[::1] order not None, WeightTable weights not None, float clock,
                  float rate, float margin):
    """Take a step of the softmax-margin loss for each logged question in `order`.

    `rows` stand in for the log's keys.
    """
    cdef vector[double] shares
    cdef Term term = Term(0, 0, 1)
    cdef double most, total, step
    cdef int64_t question, first, stop, candidate, at, turn
    if <size_t>rows.shape[0] != log.keys.size():
        raise ValueError("each key needs a row")
    if np.min(order, initial=0) < 0 or np.max(order, initial=-1) >= <int64_t>log.golds.size():
        raise IndexError("no such question")
    with nogil:
        for turn in range(order.shape[0]):
            question = order[turn]
            first, stop = start_of(log.question_ends, question), log.question_ends[question]
            shares.assign(stop - first, margin)
            shares[log.golds[question] - first] = 0
            most, total = -1e30, 0
            for candidate in range(first, stop):
                for at in range(start_of(log.candidate_ends, candidate),
                                log.candidate_ends[candidate]):
                    term.key = rows[at]
                    shares[candidate - first] += weights.total(&term, 1)
                most = max(most, shares[candidate - first])
            for at in range(stop - first):
                shares[at] = exp(shares[at] - most)
                total += shares[at]
            for candidate in range(first, stop):
                step = (candidate == log.golds[question]) - shares[candidate - first] / total
                if fabs(step) > 0.01:  # Smaller steps would only add weights to the file.
                    for at in range(start_of(log.candidate_ends, candidate),
                                    log.candidate_ends[candidate]):
                        weights.update(rows[at], 0, rate * step, clock + turn)


cdef inline int64_t start_of(const vector[int64_t]& ends, int64_t at) noexcept nogil:
    return ends[at - 1] if at else 0


@cython.final
cdef class Vocabulary:
    """The hashes of known words. In training, a word is known only if other folds have it."""

    cdef KeyIndex index
    cdef const uint8_t[::1] folds  # [words] a bit for each fold in which the word counts as known

    def __cinit__(self, const uint32_t[::1] keys not None, const uint8_t[::1] folds=None):
        self.index = KeyIndex(keys)
        self.folds = np.full(keys.shape[0], 0xFF, np.uint8) if folds is None else folds
        if self.folds.shape[0] != keys.shape[0]:
            raise ValueError("each word needs its folds")

    cdef inline bint has(self, uint64_t word, int fold) noexcept nogil:
        cdef int id = find(self.index, to_key(word))
        return id != ABSENT and self.folds[id] >> (fold & 7) & 1
