# The outputs next to an answer, from which confidence comes.
cimport cython
from libc.math cimport INFINITY, exp
from libcpp.vector cimport vector

import numpy as np

# A guess leaves out the labels after the site, which mostly speak against a rival too.
cdef float UNSEEN = 1.5
# The work on so few sites takes less time than winning back the GIL from another thread does.
cdef int FEW_SITES = 300


def least_probability(const float[:, :] gaps not None):
    """The probability of the answer's most doubtful label, given [T, K] gaps in nats."""
    cdef Py_ssize_t site, label
    cdef double odds, most = 0
    for site in range(gaps.shape[0]):
        odds = 0
        for label in range(gaps.shape[1]):
            # A rival that the search passed over counts as a tie, so the answer stays likeliest.
            if gaps[site, label] < INFINITY:
                odds += exp(-max(gaps[site, label], <float>0))
        most = max(most, odds)
    return 1 / most


@cython.final
cdef class Rivals:
    """The outputs are those that one move of either space leads to, from the labels on offer.

    Scoring them all would take many times as long as the answer did. So `screen` first scores a
    label by its site and the labels before it, and a gap above `reach` is taken from that guess.
    So are those left when the time is up. A network's sure word is out of any finite reach.
    """

    def __cinit__(self, LimitedDiscrepancy space not None, Scorer cost not None,
                  Potentials screen not None, float reach=INFINITY,
                  double time_limit=INFINITY):
        if cost.source is not space.source or screen.source is not space.source:
            raise ValueError("the space and the cost look at different inputs")
        self.space, self.cost, self.screen, self.reach = space, cost, screen, reach
        self.time_limit = time_limit

    def gaps_from(self, labels, float unit=1):
        """[T, K] on the current input: 0 for the labels given, and infinite where no move leads."""
        self.space.source.check_output(labels)
        cdef vector[label_t] output = [NO_LABEL, *labels]
        cdef vector[float] gaps
        self.add_gaps(output.data() + 1, unit, gaps)
        return self.as_array(gaps)

    def around(self, Decoder decoder not None, float unit=1):
        """Decode the whole batch, and return its [S] labels and their [S, K] gaps."""
        cdef vector[label_t] labels
        cdef vector[float] gaps
        if decoder.source is not self.cost.source:
            raise ValueError("the decoder looks at other inputs")
        if decoder.source.n_all_sites() < FEW_SITES:
            self.measure_all(decoder, unit, labels, gaps)
        else:
            with nogil:
                self.measure_all(decoder, unit, labels, gaps)
        return labels, self.as_array(gaps)

    cdef int measure_all(self, Decoder decoder, float unit, vector[label_t]& labels,
                         vector[float]& gaps) except -1 nogil:
        cdef const label_t* answer
        cdef int index
        for index in range(decoder.source.n_inputs):
            answer = decoder.decode(index)
            self.answer.assign(answer - 1, answer + decoder.source.n_sites)
            labels.insert(labels.end(), answer, answer + decoder.source.n_sites)
            self.add_gaps(self.answer.data() + 1, unit, gaps)
        return 0

    cdef int add_gaps(self, const label_t* labels, float unit, vector[float]& gaps) except -1 nogil:
        cdef size_t at, first = gaps.size()
        self.measure(labels)
        gaps.resize(first + self.gaps.size())
        for at in range(self.gaps.size()):
            gaps[first + at] = self.gaps[at] / unit
        return 0

    cdef as_array(self, vector[float]& gaps):
        flat = np.frombuffer((<char*>gaps.data())[:gaps.size() * sizeof(float)], "f4")
        return flat.reshape(-1, self.screen.stride)[:, :self.cost.source.mask.n_labels]

    cdef int measure(self, const label_t* labels) except -1 nogil:
        cdef int site, n_sites = self.cost.source.n_sites, stride = self.screen.stride
        cdef float* guesses
        cdef float* gaps
        cdef float own, nearest, reach = self.reach
        cdef label_t label
        cdef double deadline = self.time_limit + (seconds() if self.time_limit != INFINITY else 0)
        self.cost.source.reset_mask()  # lifts a cascade's
        self.space.begin()
        self.screen.reset(False)
        self.gaps.resize(<size_t>n_sites * stride)
        self.guesses.resize(<size_t>n_sites * stride)
        self.nearest.resize(n_sites)
        for site in range(n_sites):
            self.space.state.current[site] = self.space.state.trial[site] = labels[site]
            guesses, gaps = &self.guesses[<size_t>site * stride], &self.gaps[<size_t>site * stride]
            if reach != INFINITY and self.space.stays_sure(site):
                self.nearest[site] = INFINITY
                for label in range(stride):
                    gaps[label] = INFINITY
                gaps[labels[site]] = 0
                continue
            self.screen.label_scores(site, labels, guesses)
            own = guesses[labels[site]]
            guesses[labels[site]] = -INFINITY
            self.nearest[site] = own - guesses[kernels.best_label(guesses, stride, &nearest)]
            for label in range(stride):
                guesses[label] = own - guesses[label]
                gaps[label] = UNSEEN * guesses[label] if guesses[label] > reach else INFINITY
            gaps[labels[site]] = 0
            account(self.cost.source, 16 * stride)
        self.cost.reset()
        self.cost.begin(self.space.state)
        for site in range(n_sites):
            if self.nearest[site] > reach:
                continue
            guesses, gaps = &self.guesses[<size_t>site * stride], &self.gaps[<size_t>site * stride]
            if deadline != INFINITY and seconds() >= deadline:
                for label in range(stride):
                    gaps[label] = min(gaps[label], guesses[label])
                continue
            self.space.offer(site, &self.offered)
            for label in self.offered:
                if guesses[label] <= reach:
                    self.try_rival(site, label)
        return 0

    cdef int try_rival(self, int site, label_t label) except -1 nogil:
        cdef bint is_well_formed = self.space.try_move(site, label)
        cdef bint went_on = self.space.state.changed.size() > 1
        if is_well_formed:
            self.record()
        self.space.state.retract()
        if went_on and may_follow(self.cost.source.mask, label, self.space.state.trial[site + 1]):
            self.space.state.change(site, label)
            self.record()
            self.space.state.retract()
        return 0

    cdef int record(self) except -1 nogil:
        cdef float gap = self.cost.delta(self.space.state)
        cdef size_t site, at
        for site in self.space.state.changed:
            at = site * self.screen.stride + self.space.state.trial[site]
            self.gaps[at] = min(self.gaps[at], gap)
        return 0
