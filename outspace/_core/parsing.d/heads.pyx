# The heads that read a whole sentence's units: tags, and arcs.
cimport cython
from libc.string cimport memcpy

import math
from bisect import bisect_right

from outspace._core.scoring import STEPS_PER_NAT

cdef extern from "simd.h":
    enum: PANEL

cdef enum:
    UNKNOWN = -0x7FFFFFFF
    FARTHEST = 25  # All greater distances share its bucket.
    N_ODDS = 320  # Relations that trail by this many steps are too unlikely to count.

MOST_RELATIONS = 1 << RELATION_BITS
cdef vector[uint8_t] BUCKETS = [  # of the distances from -FARTHEST to FARTHEST
    9 + (1 if offset > 0 else -1) * bisect_right((1, 2, 3, 4, 5, 7, 10, 15, FARTHEST), abs(offset))
    for offset in range(-FARTHEST, FARTHEST + 1)
]
# Whole numbers, so that a log probability is the same on every processor.
cdef vector[int] ODDS = [round(0x10000 * math.exp(-steps / STEPS_PER_NAT))
                         for steps in range(N_ODDS)] + [0]
cdef vector[int] LOG_EDGES = [round(0x10000 * math.exp((steps + 0.5) / STEPS_PER_NAT))
                              for steps in range(7 * STEPS_PER_NAT)] + [0x7FFFFFFF]


cdef inline int bucket(int offset) noexcept nogil:
    return BUCKETS[FARTHEST + min(max(offset, -FARTHEST), FARTHEST)]


def distance_buckets():
    """The bucket of each distance, in order; the middle one is for 0, which is the root's."""
    return list(BUCKETS)


cdef inline int best_of(const int16_t* scores, int n, int* lead) noexcept nogil:
    """The first index of the highest score. `lead` is its distance to the runner-up."""
    cdef int16_t top = -0x8000, second = -0x8000
    cdef int at, best = 0
    for at in range(n):
        top = max(top, scores[at])
    while scores[best] != top:
        best += 1
    if lead:
        for at in range(best):
            second = max(second, scores[at])
        for at in range(best + 1, n):
            second = max(second, scores[at])
        lead[0] = top - second
    return best


cdef int log_sum_exp(const int16_t* scores, int n, int top) noexcept nogil:
    cdef int at, steps = 0, total = 0
    for at in range(n):
        total += ODDS[min(top - scores[at], <int>N_ODDS)]
    while total >= LOG_EDGES[steps]:
        steps += 1
    return top + steps


@cython.final
cdef class TagHead:
    def __cinit__(self, Dense coarse not None, fine):
        """`fine` has a layer for each output of `coarse`."""
        cdef Dense layer
        self.coarse, self.owners, self.widest = coarse, tuple(fine), coarse.n_out
        self.firsts.push_back(0)
        if len(self.owners) != coarse.n_units:
            raise ValueError("the fine tags do not fit the coarse ones")
        for layer in self.owners:
            if layer is None or layer.n_in != coarse.n_in:
                raise ValueError("the layers of the tags do not fit each other")
            self.fine.push_back(<void*>layer)
            self.firsts.push_back(self.firsts.back() + layer.n_units)
            self.widest = max(self.widest, layer.n_out)

    cdef int coarse_tag(self, int16_t* scores, const float* more, float scale) noexcept nogil:
        cdef int tag
        for tag in range(self.coarse.n_units if more else 0):
            scores[tag] = <int16_t>min(max(scores[tag] + scale * more[tag], -0x8000), 0x7FFF)
        return best_of(scores, self.coarse.n_units, NULL)

    cdef int fine_tag(self, int coarse, const uint8_t* units, int16_t* scratch) noexcept nogil:
        cdef int n_tags = self.firsts[coarse + 1] - self.firsts[coarse]
        if n_tags == 1:
            return self.firsts[coarse]
        (<Dense>self.fine[coarse]).apply_rows(scratch, units, 0, 1)
        return self.firsts[coarse] + best_of(scratch, n_tags, NULL)


@cython.final
cdef class ArcHead:
    def __cinit__(self, Dense project not None, Dense relations not None, int factor, distances):
        """`distances` [N_DISTANCES, relations' inputs] adds to the relation's hidden layer."""
        self.project, self.relations, self.factor = project, relations, factor
        self.n_link, self.n_relations = relations.n_in, relations.n_units + 1
        self.n_query = (project.n_out - N_DISTANCES) // 2 - self.n_link
        if not (0 < self.n_query and self.n_query % 32 == 0 and self.n_relations <= MOST_RELATIONS
                and distances.shape == (N_DISTANCES, self.n_link)):
            raise ValueError("the layers of the arcs do not fit each other")
        self.distances = distances.ravel().tolist()


@cython.final
cdef class ArcScores:
    def __cinit__(self, ArcHead head not None):
        self.head = head
        self.levels.resize(max(head.n_query, head.n_link))
        self.sums.resize(head.n_link)

    cdef int clear(self, int n_sites) except -1 nogil:
        self.rows.resize(n_sites)
        self.terms.resize(max(self.terms.size(), <size_t>n_sites * 2 * self.head.n_link))
        self.last_link.assign(n_sites, -1)
        self.links.clear()
        self.n_head_scores = 0
        return 0

    cdef int score_piece(self, const uint8_t* units, int stride, int first,
                         int end) except -1 nogil:
        cdef int word, n = end - first, n_query = self.head.n_query
        cdef size_t width = self.head.project.n_out, n_terms = 2 * self.head.n_link
        cdef size_t used = self.n_head_scores, n_padded = padded(n)
        cdef const int16_t* projected
        self.n_head_scores += n * n_padded
        self.projected.resize(max(self.projected.size(), n * width))
        self.head_scores.resize(max(self.head_scores.size(), self.n_head_scores))
        self.queries.resize(max(self.queries.size(), <size_t>n * n_query))
        self.keys.resize(max(self.keys.size(), <size_t>(n + PANEL) * n_query))
        self.biases.resize(n_padded)
        self.factors.resize(n_padded, self.head.factor)
        self.head.project.apply_rows(self.projected.data(), units, stride, n)
        for word in range(n):
            projected = &self.projected[word * width]
            kernels.to_levels(&self.queries[word * n_query], projected, ZERO_LEVEL, n_query)
            self.pack_key(word, projected + n_query)
            memcpy(&self.terms[(first + word) * n_terms], projected + width - n_terms,
                   n_terms * sizeof(int16_t))
        cdef Matrix keys = Matrix(self.keys.data(), self.biases.data(), self.factors.data(),
                                  n_query, n_padded, False)
        kernels.multiply(&self.head_scores[used], keys, self.queries.data(), n_query, n)
        for word in range(n):
            self.rows[first + word] = used - first
            self.add_distances(&self.head_scores[used], &self.projected[word * width + 2 * n_query],
                               word, n)
            used += n_padded
        return 0

    cdef void add_distances(self, int16_t* scores, const int16_t* by_bucket, int word,
                            int n) noexcept nogil:
        """Only the near words need their buckets looked up."""
        cdef const uint8_t* buckets = &BUCKETS[FARTHEST]
        cdef int other, low = max(word - FARTHEST, 0), high = min(word + FARTHEST, n)
        cdef int16_t far_left = by_bucket[buckets[-FARTHEST]]
        cdef int16_t far_right = by_bucket[buckets[FARTHEST]]
        for other in range(low):
            scores[other] += far_left
        for other in range(low, high):
            scores[other] += by_bucket[buckets[other - word]]
        for other in range(high, n):
            scores[other] += far_right

    cdef void pack_key(self, int word, const int16_t* key) noexcept nogil:
        cdef int at, total = 0, n_query = self.head.n_query
        cdef int8_t* weights = <int8_t*>self.levels.data()
        cdef int8_t* to = &self.keys[word // PANEL * PANEL * n_query + word % PANEL * 4]
        for at in range(n_query):
            weights[at] = min(max(key[at], <int16_t>-64), <int16_t>63)
            total += weights[at]
        for at in range(0, n_query, 4):
            memcpy(to + at * PANEL, weights + at, 4)
        self.biases[word] = -ZERO_LEVEL * total

    cdef inline const int16_t* heads(self, int site) noexcept nogil:
        return self.head_scores.data() + self.rows[site]

    cdef int link(self, int site, int head) except -1 nogil:
        cdef int number = self.last_link[site], n_link = self.head.n_link
        while number >= 0:
            if self.links[number].head == head:
                return number
            number = self.links[number].earlier
        cdef Link link = Link(head, self.last_link[site], 0, 0, UNKNOWN)
        cdef size_t width = self.head.relations.n_out
        cdef int16_t* sums = self.sums.data()
        self.last_link[site] = number = self.links.size()
        if self.relation_scores.size() < (number + 1) * width:
            self.relation_scores.resize(2 * (number + 1) * width)
        cdef int16_t* scores = &self.relation_scores[number * width]
        memcpy(sums, &self.head.distances[bucket(head - site) * n_link], n_link * sizeof(int16_t))
        kernels.add_steps(sums, &self.terms[<size_t>2 * site * n_link], n_link)
        kernels.add_steps(sums, &self.terms[(<size_t>2 * head + 1) * n_link], n_link)
        kernels.to_levels(self.levels.data(), sums, 0, n_link)
        self.head.relations.apply_rows(scores, self.levels.data(), 0, 1)
        link.relation = 1 + best_of(scores, self.head.n_relations - 1, &link.lead)
        self.links.push_back(link)
        return number

    cdef inline const int16_t* relations_of(self, int link) noexcept nogil:
        return &self.relation_scores[<size_t>link * self.head.relations.n_out]

    cdef label_t best_arc(self, int site, int head) except -1 nogil:
        if head == site:
            return arc(site, ROOT_RELATION)
        cdef int number = self.link(site, head)
        return arc(head, self.links[number].relation)

    cdef int score(self, int site, label_t label) except? -1 nogil:
        cdef int head = head_of(label)
        if head == site:
            return self.heads(site)[head]
        cdef int number = self.link(site, head)
        cdef Link* link = &self.links[number]
        cdef const int16_t* scores = self.relations_of(number)
        if link.normalizer == UNKNOWN:
            link.normalizer = log_sum_exp(scores, self.head.n_relations - 1,
                                          scores[link.relation - 1])
        return self.heads(site)[head] + scores[relation_of(label) - 1] - link.normalizer
