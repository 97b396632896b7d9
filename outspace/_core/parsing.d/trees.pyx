# The spaces of dependency trees, over a recurrent classifier.
cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport sort

from outspace._core.scoring import NoLabelling

cdef enum:
    NOBODY = -1
    WORDS_PER_MOVE = 64  # A pass over this many takes about as long as scoring a simple move.


@cython.final
cdef class TreeSpace(Space):
    """The classifier takes the words surest first, and gives each its best head that makes no
    cycle and no second root, with that head's best relation.

    A move forces one arc. In LDS the classifier then chooses again, after all the forced arcs. In
    Flipbit nothing else changes, so a move that would break the tree is none.
    """

    def __cinit__(self, TreeInput sentence not None, bint reconsiders=True, int top_k=0x7FFFFFFF,
                  float gate=INFINITY):
        self.source = self.sentence = sentence
        self.state = State(sentence.layout)
        self.reconsiders, self.revisits = reconsiders, not reconsiders
        self.top_k, self.gate, self.effort = top_k, gate, INFINITY

    cdef int start(self, const label_t* labels) except -1 nogil:
        cdef int site, n_sites = self.source.n_sites, n_discrepancies = 0
        cdef Piece piece
        self.begin()
        self.favourites.resize(n_sites)
        self.leads.resize(n_sites)
        self.order.resize(n_sites)
        self.built.resize(n_sites)
        self.above.resize(n_sites)
        self.first_offer.assign(n_sites, NOBODY)
        self.offers.clear()
        self.spent.assign(n_sites, 0)
        for site in range(n_sites):
            self.find_favourite(site)
            if labels and labels[site] != self.favourites[site]:
                self.state.current[site], self.pins[site], self.leads[site] = labels[site], 1, 0
                n_discrepancies += 1
            piece = self.sentence.pieces[site]
            if site + 1 < piece.end:
                continue
            sort(self.order.begin() + piece.first, self.order.begin() + piece.end)
            if not self.build(piece, NOBODY, NO_LABEL):
                with gil:
                    raise NoLabelling("the classifier found no tree of allowed arcs", piece.first)
        for site in range(n_sites):
            self.state.current[site] = self.state.trial[site] = self.built[site]
        return n_discrepancies

    cdef int find_favourite(self, int site) except -1 nogil:
        cdef Piece piece = self.sentence.pieces[site]
        cdef int head, number, lead
        if self.sentence.allowed_at(site) != NULL:
            self.rank_arcs(site)
            self.favourites[site], self.leads[site] = self.ranked[0].second, 0
            self.order[site] = site  # before all free words
            return 0
        head = piece.first + best_of(self.sentence.arcs.heads(site) + piece.first,
                                     piece.end - piece.first, &lead)
        self.order[site] = <int64_t>(0x10000 - lead) << 32 | site
        self.favourites[site], self.leads[site] = self.sentence.arcs.best_arc(site, head), lead
        if head != site:
            number = self.sentence.arcs.link(site, head)
            self.leads[site] = min(lead, self.sentence.arcs.links[number].lead)
        return 0

    cdef int build(self, Piece piece, int moved, label_t label) except -1 nogil:
        cdef int at, site, scan = (piece.end - piece.first) // WORDS_PER_MOVE * (moved != NOBODY)
        self.has_root = False
        self.spent[piece.first] += 2 * scan
        account(self.source, 8 * (piece.end - piece.first))
        for site in range(piece.first, piece.end):
            self.above[site] = site
        for site in range(piece.first, piece.end):
            if (site == moved or self.pins[site]) and not self.attach(
                site, label if site == moved else self.state.current[site]
            ):
                return False
        for at in range(piece.first, piece.end):
            site = <int>self.order[at]
            if site == moved or self.pins[site] or self.attach(site, self.favourites[site]):
                continue
            label = self.best_open(site)
            self.spent[piece.first] += scan
            if label == NO_LABEL:
                return False
            self.attach(site, label)
            if moved == NOBODY:
                self.leads[site] = 0  # It has its favourite to offer.
        return True

    cdef inline int top_of(self, int site) noexcept nogil:
        while self.above[site] != site:
            self.above[site] = self.above[self.above[site]]
            site = self.above[site]
        return site

    cdef inline bint is_open(self, int site, int head) noexcept nogil:
        return not self.has_root if head == site else self.top_of(head) != site

    cdef inline bint attach(self, int site, label_t label) noexcept nogil:
        if not self.is_open(site, head_of(label)):
            return False
        self.built[site], self.above[site] = label, head_of(label)
        self.has_root |= head_of(label) == site
        return True

    cdef label_t best_open(self, int site) except -2 nogil:
        cdef const int16_t* scores = self.sentence.arcs.heads(site)
        cdef Ranked each
        cdef int head, best = NOBODY, highest = -0x10000
        if self.sentence.allowed_at(site) != NULL:
            self.rank_arcs(site)
            for each in self.ranked:
                if self.is_open(site, head_of(each.second)):
                    return each.second
            return NO_LABEL
        for head in range(self.sentence.pieces[site].first, self.sentence.pieces[site].end):
            if scores[head] > highest and self.is_open(site, head):
                best, highest = head, scores[head]
        return self.sentence.arcs.best_arc(site, best)

    cdef int rank_arcs(self, int site) except -1 nogil:
        cdef const int16_t* scores = self.sentence.arcs.heads(site)
        cdef label_t label
        cdef int head, floor
        self.ranked.clear()
        if self.sentence.allowed_at(site) != NULL:
            for label in self.sentence.allowed[self.source.first_site + site]:
                self.ranked.push_back(Ranked(-self.sentence.arcs.score(site, label), label))
        else:
            floor = scores[head_of(self.favourites[site])] - <int>min(self.gate, <float>0x10000)
            for head in range(self.sentence.pieces[site].first, self.sentence.pieces[site].end):
                if scores[head] >= floor:
                    self.rank_relations(site, head)
        sort(self.ranked.begin(), self.ranked.end())
        account(self.source, 64 * self.ranked.size())
        return 0

    cdef inline int rank_relations(self, int site, int head) except -1 nogil:
        cdef const int16_t* scores = self.sentence.arcs.heads(site)
        cdef int relation, behind = scores[head_of(self.favourites[site])] - scores[head]
        if head == site:
            self.ranked.push_back(Ranked(behind, arc(site, ROOT_RELATION)))
            return 0
        cdef int number = self.sentence.arcs.link(site, head)
        cdef Link link = self.sentence.arcs.links[number]
        if behind + link.lead > self.gate:
            self.ranked.push_back(Ranked(behind, arc(head, link.relation)))
            return 0
        scores = self.sentence.arcs.relations_of(number)
        behind += scores[link.relation - 1]
        for relation in range(1, self.sentence.arcs.head.n_relations):
            if behind - scores[relation - 1] <= self.gate:
                self.ranked.push_back(Ranked(behind - scores[relation - 1], arc(head, relation)))
        return 0

    cdef bint may_offer(self, int site) noexcept nogil:
        return self.leads[site] <= self.gate

    cdef int offer(self, int site, vector[label_t]* out) except -1 nogil:
        cdef Piece piece = self.sentence.pieces[site]
        cdef size_t at
        out.clear()
        if (self.pins[site] and not self.revisits
                or self.spent[piece.first] > self.effort * (piece.end - piece.first)):
            return 0
        if self.first_offer[site] == NOBODY:
            self.first_offer[site] = self.offers.size()
            self.rank_arcs(site)
            for at in range(min(self.ranked.size(), <size_t>self.top_k)):
                self.offers.push_back(self.ranked[at].second)
            self.offers.push_back(NO_LABEL)
        at = self.first_offer[site]
        while self.offers[at] != NO_LABEL:
            if self.offers[at] != self.state.current[site]:
                out.push_back(self.offers[at])
            at += 1
        return 0

    cdef int try_move(self, int site, label_t label) except -1 nogil:
        cdef Piece piece = self.sentence.pieces[site]
        self.spent[piece.first] += 1
        self.state.touch(site)
        self.state.touch(head_of(self.state.current[site]))
        self.state.touch(head_of(label))
        if self.moves_alone(site, head_of(label)):
            self.state.change(site, label)
            return True
        self.state.touch(piece.first)  # It may depend on any word, and every step touches this one.
        if not self.reconsiders or not self.build(piece, site, label):
            return False
        for site in range(piece.first, piece.end):
            if self.built[site] != self.state.current[site]:
                self.state.change(site, self.built[site])
        return True

    cdef bint moves_alone(self, int site, int head) noexcept nogil:
        """Whether the tree is sure to need no other change if the word takes this head."""
        cdef const label_t* current = self.state.current
        cdef int word = head
        if head == head_of(current[site]):
            return True
        while word != site and head_of(current[word]) != word:
            word = head_of(current[word])
        if word == site:
            return False
        # Only a word above this one can have been kept from its favourite by this one's arc.
        while self.reconsiders and head_of(current[site]) != site:
            site = head_of(current[site])
            if current[site] != self.favourites[site] and not self.pins[site]:
                return False
        return True

    cdef int push(self, int site, label_t label) except -1 nogil:
        self.touch_all_affected()
        return Space.push(self, site, label)

    cdef int try_undo(self) except -1 nogil:
        Space.try_undo(self)
        return self.touch_all_affected()

    cdef int touch_all_affected(self) except -1 nogil:
        cdef const label_t* current = self.state.current
        cdef const label_t* trial = self.state.trial
        cdef Piece piece = self.sentence.pieces[self.state.changed.front()]
        cdef int site, word, low = piece.end, high = piece.first
        for site in self.state.changed:
            low = min(low, site, head_of(current[site]), head_of(trial[site]))
            high = max(high, site, head_of(current[site]), head_of(trial[site]))
        self.state.touch(piece.first)
        for site in range(piece.first, piece.end):
            word = site
            while current[word] == trial[word] and head_of(current[word]) != word:
                word = head_of(current[word])
            if low <= site <= high or current[word] != trial[word]:
                self.state.touch(site)
        return account(self.source, 16 * (piece.end - piece.first))
