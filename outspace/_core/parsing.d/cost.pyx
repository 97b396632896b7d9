# The learned cost of a whole tree.
cimport cython
from libc.math cimport NAN, isnan
from libc.stdint cimport uint64_t

# For explanations. A dependant's relation comes with its side: twice its number, plus 1 if the
# dependant is on the right. -1 stands before a word's first dependant and after its last.
FEATURES = (
    ("siblings", "tag", "dependant", "dependant"),
    ("siblings' tags", "dependant", "tag", "tag"),
    ("grandparent", "relation", "dependant", None),
    ("grandparent and tags", "relation", "dependant", "tags"),
    ("both", "relation", "relation", None),
    ("all dependants", "tag", None, None),
    ("valency", "tag", "relation", "count"),
    ("crossing", "relation", None, None),
)

cdef enum:
    EDGE = -1
    MOST_PAIRED = 6  # Dependants farther apart than this many are not paired.
    MOST_COUNTED = 7


cdef inline int crosses(const label_t* labels, int site, int low, int high, int end) noexcept nogil:
    """Whether the word's arc crosses one from `low` to `high`. The root's comes from `end`."""
    cdef int head = head_of(labels[site])
    head = end if head == site else head
    return (((low < site) & (site < high) & ((head < low) | (head > high)))
            | ((low < head) & (head < high) & ((site < low) | (site > high))))


cdef inline int add_once(vector[int]* sites, int site) except -1 nogil:
    cdef int other
    for other in sites[0]:
        if other == site:
            return 0
    sites.push_back(site)
    return 0


@cython.final
cdef class TreeCost(Scorer):
    """Minus the arcs' scores and the weights of the tree's features.

    Those see siblings, grandparents, valency and crossings, which no arc alone can. Tags are the
    coarse ones that the network gave.
    """

    def __cinit__(self, TreeInput sentence not None, float[::1] weights not None, float rate=0):
        cdef int bits = int(len(weights)).bit_length() - 1
        if not 0 < bits <= 24 or len(weights) != 1 << bits:
            raise ValueError("the number of the cost's weights must be a power of two")
        self.source = self.sentence = sentence
        self.weights, self.rate, self.shift, self.local = weights, rate, 64 - bits, True

    def features(self, labels):
        """An output's features as (site, number in FEATURES, three values, place of the weight)."""
        self.source.check_output(labels)
        cdef vector[label_t] output = labels
        self.reset()
        self.list_features(output.data())
        return [(each.site, each.feature, (each.a, each.b, each.c), each.place)
                for each in self.listed]

    cdef inline double weigh(self, int site, int feature, int a, int b, int c) noexcept nogil:
        # Model files depend on this hash.
        cdef uint64_t key = ((<uint64_t>feature + 1) * 0x9E3779B97F4A7C15ULL
                             + <uint64_t>a * 0xC2B2AE3D27D4EB4FULL
                             + <uint64_t>b * 0x165667B19E3779F9ULL
                             + <uint64_t>c * 0xA0761D6478BD642FULL)
        cdef uint32_t place = ((key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL) >> self.shift
        if self.is_listing:
            self.listed.push_back(Occurrence(site, feature, a, b, c, place))
        return self.weights[place]

    cdef double family(self, const label_t* labels, int head, int n) noexcept nogil:
        cdef const int* tags = self.sentence.coarse_tags.data()
        cdef const int* dependants = self.dependants.data()
        cdef int own = relation_of(labels[head]), tag = tags[head]
        cdef int at, other, site, relation, sided, before = EDGE, tag_before = EDGE
        cdef uint32_t relations = 0
        cdef double score = self.weigh(head, VALENCY, tag, own, min(n, <int>MOST_COUNTED))
        for at in range(n):
            site = dependants[at]
            relation = relation_of(labels[site])
            sided = 2 * relation + (site > head)
            score += (self.weigh(head, SIBLINGS, tag, before, sided)
                      + self.weigh(head, SIBLING_TAGS, sided, tag_before, tags[site])
                      + self.weigh(head, GRANDPARENT, own, sided, 0)
                      + self.weigh(head, TAGGED_GRANDPARENT, own, sided, tag << 16 | tags[site]))
            for other in range(max(0, at - MOST_PAIRED), at):
                other = relation_of(labels[dependants[other]])
                score += self.weigh(head, RELATION_PAIR, min(relation, other),
                                    max(relation, other), 0)
            relations += (relation * 0x9E3779B1U) ^ (relation * 0x85EBCA6BU >> 13)
            before, tag_before = sided, tags[site]
        return score + (self.weigh(head, SIBLINGS, tag, before, EDGE)
                        + self.weigh(head, RELATION_SET, tag, relations >> 1, 0))

    cdef double current_family(self, State state, int head) noexcept nogil:
        cdef int n = 0, site = self.first_dependant[head]
        if isnan(self.families[head]):
            while site != NOBODY:
                self.dependants[n], n, site = site, n + 1, self.next_sibling[site]
            self.families[head] = self.family(state.current, head, n)
        return self.families[head]

    cdef double trial_family(self, State state, int head) noexcept nogil:
        cdef int* dependants = self.dependants.data()
        cdef int at, n = 0, site = self.first_dependant[head]
        while site != NOBODY:
            dependants[n] = site
            n += state.trial[site] == state.current[site]
            site = self.next_sibling[site]
        for site in state.changed:
            if head_of(state.trial[site]) == head != site:
                at, n = n, n + 1
                while at and dependants[at - 1] > site:
                    dependants[at], at = dependants[at - 1], at - 1
                dependants[at] = site
        return self.family(state.trial, head, n)

    cdef inline int count_crossed(self, const label_t* labels, int site) noexcept nogil:
        cdef Piece piece = self.sentence.pieces[site]
        cdef int other, head = head_of(labels[site]), n_crossed = 0
        cdef int low = min(site, head), high = piece.end if head == site else max(site, head)
        for other in range(piece.first, piece.end if high - low > 1 else 0):
            n_crossed += crosses(labels, other, low, high, piece.end)
        return n_crossed

    cdef inline bint is_crossed(self, State state, int site) noexcept nogil:
        if self.n_crossed[site] == NOBODY:
            self.n_crossed[site] = self.count_crossed(state.current, site)
        return self.n_crossed[site] > 0

    cdef double crossings(self, const label_t* labels, const label_t* unlike,
                          int site) noexcept nogil:
        cdef Piece piece = self.sentence.pieces[site]
        cdef int other, head = head_of(labels[site])
        cdef int low = min(site, head), high = piece.end if head == site else max(site, head)
        cdef double score = 0
        if not self.count_crossed(labels, site):  # Most cross none, and counting has no branch.
            return 0
        for other in range(piece.first, piece.end):
            if (crosses(labels, other, low, high, piece.end)
                    and (other > site or unlike and unlike[other] == labels[other])):
                score += (self.weigh(site, CROSSING, relation_of(labels[site]), 0, 0)
                          + self.weigh(other, CROSSING, relation_of(labels[other]), 0, 0))
        return score

    cdef int reset(self) except -1 nogil:
        self.dependants.resize(self.source.n_sites + 1)
        return 0

    cdef double total(self, const label_t* labels) except? -1 nogil:
        cdef double score = 0
        cdef int head, site, n
        for head in range(self.source.n_sites):
            n = 0
            for site in range(self.sentence.pieces[head].first, self.sentence.pieces[head].end):
                self.dependants[n] = site
                n += (head_of(labels[site]) == head) & (site != head)
            score += self.sentence.arcs.score(head, labels[head])
            score += self.family(labels, head, n) + self.crossings(labels, NULL, head)
            account(self.source, 256)
        return -score

    cdef int begin(self, State state) except -1 nogil:
        self.families.assign(self.source.n_sites, NAN)
        self.n_crossed.resize(self.source.n_sites)
        self.first_dependant.resize(self.source.n_sites)
        self.next_sibling.resize(self.source.n_sites)
        self.index(state.current, Piece(0, self.source.n_sites))
        return 0

    cdef void index(self, const label_t* labels, Piece piece) noexcept nogil:
        cdef int site, head
        for site in range(piece.first, piece.end):
            self.first_dependant[site] = self.n_crossed[site] = NOBODY
        for site in reversed(range(piece.first, piece.end)):
            head = head_of(labels[site])
            if head != site:
                self.next_sibling[site] = self.first_dependant[head]
                self.first_dependant[head] = site

    cdef double delta(self, State state) except? -1 nogil:
        cdef double gain = 0
        cdef int site = state.changed.front() if state.changed.size() == 1 else NOBODY
        cdef bint only_relabels = site != NOBODY and (head_of(state.trial[site])
                                                      == head_of(state.current[site]))
        for site in state.changed:
            gain += self.sentence.arcs.score(site, state.trial[site])
            gain -= self.sentence.arcs.score(site, state.current[site])
            if self.is_crossed(state, site):
                gain -= self.crossings(state.current, state.trial, site)
            elif only_relabels:
                continue
            gain += self.crossings(state.trial, state.current, site)
        self.list_affected(state)
        for site in self.affected:
            gain -= self.current_family(state, site)
            gain += self.trial_family(state, site)
        account(self.source, 256 * self.affected.size())
        return -gain

    cdef int moved(self, State state) except -1 nogil:
        cdef int site
        self.list_affected(state)
        for site in self.affected:
            self.families[site] = NAN
        self.index(state.trial, self.sentence.pieces[state.changed.front()])
        return 0

    cdef int list_affected(self, State state) except -1 nogil:
        """The words whose families differ: old and new heads, and those with a new relation."""
        cdef int site
        self.affected.clear()
        for site in state.changed:
            add_once(&self.affected, head_of(state.current[site]))
            add_once(&self.affected, head_of(state.trial[site]))
            if relation_of(state.current[site]) != relation_of(state.trial[site]):
                add_once(&self.affected, site)
        return 0

    cdef int list_features(self, const label_t* labels) except -1 nogil:
        self.listed.clear()
        self.is_listing = True
        try:
            self.total(labels)
        finally:
            self.is_listing = False
        return 0

    cdef int learn(self, const label_t* better, const label_t* worse) except -1 nogil:
        cdef Occurrence each
        self.list_features(better)
        for each in self.listed:
            self.weights[each.place] += self.rate
        self.list_features(worse)
        for each in self.listed:
            self.weights[each.place] -= self.rate
        return 0
