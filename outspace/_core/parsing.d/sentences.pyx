# Sentences as input to the parser.
cimport cython
from libc.stdint cimport uint8_t

import numpy as np

from outspace._core.scoring import Layout, Mask

cdef enum:
    MOST_PIECE_WORDS = 2000  # where allowed arcs prevent a cut

LONGEST_PIECE = PIECE_WORDS


@cython.final
cdef class TreeInput(Input):
    def __init__(self, TextInput words not None, TagHead tags not None, ArcHead arcs not None,
                 int joining_relation, WeightTable weights=None, float scale=1):
        """`words` has the trunk. Raises ValueError unless the rest fits that."""
        cdef Trunk trunk = None if words.trunk is None else words.trunk.trunk
        Input.__init__(self, Layout([(0, 1)]), Mask(1))
        if not (trunk is not None and arcs.project.n_in == trunk.n_hidden
                and tags.coarse.n_in == trunk.n_hidden + trunk.n_word
                and ROOT_RELATION < joining_relation < arcs.n_relations):
            raise ValueError("the heads do not fit the trunk")
        if not (weights is None or weights.n_labels == tags.coarse.n_units and 0 <= scale < 1e6):
            raise ValueError("the weights of the templates do not fit the tags")
        self.words, self.weights, self.scale = words, weights, scale
        self.tag_head, self.arcs, self.joining_relation = tags, ArcScores(arcs), joining_relation

    def load(self, sentences):
        self.begin_batch(0)
        self.allowed.clear()
        self.gold_arcs.clear()
        self.known = NULL
        self.words.load(sentences)
        self.begin_batch(self.words.n_inputs)

    def allow_arcs(self, int index, dict wanted not None):
        """Let each word in `wanted` take only its (head, relation) pairs there, in this batch."""
        cdef int site, n_sites = self.shape(index)[1]
        cdef int64_t first = self.extent(index).first_site
        self.allowed.resize(self.words.tokens.starts.back())
        for site, pairs in wanted.items():
            if not 0 <= site < n_sites:
                raise IndexError(site)
            self.allowed[first + site] = [checked_arc(self, site, head, relation, n_sites)
                                          for head, relation in pairs]

    def set_gold(self, trees):
        """Give every sentence of the batch its (head, relation) pairs, to learn from."""
        cdef int index
        gold = []
        for index, tree in zip(range(self.n_inputs), trees, strict=True):
            for site, (head, relation) in zip(range(self.shape(index)[1]), tree, strict=True):
                gold.append(checked_arc(self, site, head, relation, len(tree)))
        self.gold_arcs = gold

    def tree(self, labels):
        """An output of the current sentence as (head, relation) pairs, with -1 above the root."""
        self.check_output(labels)
        cdef vector[label_t] output = labels
        cdef vector[int32_t] heads, relations
        heads.resize(self.n_sites)
        relations.resize(self.n_sites)
        self.write_tree(output.data(), 0, heads.data(), relations.data())
        return list(zip(heads, relations))

    def arc_score(self, int site, label_t label):
        """The network's score of an arc of the current sentence, in steps."""
        if not 0 <= site < self.n_sites or not is_arc(self, site, label):
            raise ValueError("no such arc")
        return self.arcs.score(site, label)

    def analyses(self, Decoder decoder not None):
        """Parse the batch. Return each word's fine tag, head in the batch or -1, and relation."""
        if decoder.source is not self:
            raise ValueError("the decoder looks at other inputs")
        columns = np.empty((3, self.words.tokens.starts.back()), np.int32)
        cdef int32_t[:, ::1] out = columns
        cdef const label_t* labels
        cdef int index, site
        with nogil:
            for index in range(self.n_inputs):
                labels = decoder.decode(index)
                for site in range(self.n_sites):
                    out[0, self.first_site + site] = self.fine_tags[site]
                self.write_tree(labels, self.first_site, &out[1, self.first_site],
                                &out[2, self.first_site])
        return tuple(columns)

    cdef Extent extent(self, int index) noexcept nogil:
        return self.words.extent(index)

    cdef int check_output(self, labels) except -1:
        """Each piece must be a tree."""
        cdef int site, above, _, n_roots = 0
        if len(labels) != self.n_sites or not all(
            [is_arc(self, site, label) for site, label in enumerate(labels)]
        ):
            raise ValueError("not an output for this input")
        cdef vector[label_t] output = labels
        for site in range(self.n_sites):
            above = site
            for _ in range(self.pieces[site].first, self.pieces[site].end):
                if head_of(output[above]) == above:
                    break
                above = head_of(output[above])
            n_roots = n_roots * (site > self.pieces[site].first) + (above == site)
            if head_of(output[above]) != above or n_roots > 1:
                raise ValueError("the arcs are not a tree")
        return 0

    cdef int select(self, int index) except -1 nogil:
        cdef int first = 0, end
        cdef size_t stride = self.tag_head.coarse.n_in
        cdef const uint8_t* units = (<Units>self.words.units[index]).rows.data()
        Input.select(self, index)
        if not self.gold_arcs.empty():
            self.set_known(self.gold_arcs.data() + self.first_site)
        if self.weights is not None:
            self.words.select(index)
            self.template_scores.assign(<size_t>self.n_sites * self.weights.stride, 0)
            self.words.score_all(self.weights, self.template_scores.data())
        self.cut()
        self.arcs.clear(self.n_sites)
        self.coarse_tags.resize(self.n_sites)
        self.fine_tags.resize(self.n_sites)
        while first < self.n_sites:
            end = self.pieces[first].end
            self.arcs.score_piece(units + first * stride, stride, first, end)
            self.tag_piece(units + first * stride, first, end)
            account(self, 256 * (end - first))
            first = end
        return 0

    cdef int tag_piece(self, const uint8_t* units, int first, int end) except -1 nogil:
        cdef size_t stride = self.tag_head.coarse.n_in, width = self.tag_head.coarse.n_out
        cdef const float* more = NULL
        cdef int site
        self.scratch.resize(max(self.scratch.size(), (end - first) * width + self.tag_head.widest))
        cdef int16_t* fine = self.scratch.data()
        cdef int16_t* coarse = fine + self.tag_head.widest
        self.tag_head.coarse.apply_rows(coarse, units, stride, end - first)
        for site in range(first, end):
            if self.weights is not None:
                more = &self.template_scores[<size_t>site * self.weights.stride]
            self.coarse_tags[site] = self.tag_head.coarse_tag(coarse, more, self.scale)
            self.fine_tags[site] = self.tag_head.fine_tag(self.coarse_tags[site], units, fine)
            units, coarse = units + stride, coarse + width
        return 0

    cdef int cut(self) except -1 nogil:
        """Make pieces of about one length. No allowed arc leaves one, and one has all roots."""
        cdef int n_sites = self.n_sites, size = piece_size(n_sites)
        cdef int site, head, first_root = n_sites, first = 0, end
        cdef vector[int] reach  # [T] the end of the least piece that could start at each word
        cdef label_t label
        if size == n_sites:
            self.pieces.assign(n_sites, Piece(0, n_sites))
            return 0
        reach.resize(n_sites)
        for site in range(n_sites):
            if self.allowed_at(site) == NULL:
                continue
            for label in self.allowed[self.first_site + site]:
                head = head_of(label)
                if head == site:
                    head = first_root = min(first_root, site)
                reach[min(site, head)] = max(reach[min(site, head)], max(site, head) + 1)
        self.pieces.clear()
        while first < n_sites:
            site, end = first, min(first + size, n_sites)
            while site < end:
                site, end = site + 1, max(end, reach[site])
            if end - first > MOST_PIECE_WORDS:
                with gil:
                    raise ValueError(f"the allowed arcs tie more than {MOST_PIECE_WORDS:,} words "
                                     f"together, from position {first}; split the sentence")
            self.pieces.resize(end, Piece(first, end))
            first = end
        return 0

    cdef inline const vector[label_t]* allowed_at(self, int site) noexcept nogil:
        if self.allowed.empty() or self.allowed[self.first_site + site].empty():
            return NULL
        return &self.allowed[self.first_site + site]

    cdef void write_tree(self, const label_t* labels, int64_t offset, int32_t* heads,
                         int32_t* relations) noexcept nogil:
        cdef int site, root = -1
        for site in range(self.n_sites):
            heads[site], relations[site] = offset + head_of(labels[site]), relation_of(labels[site])
            if head_of(labels[site]) == site and (root < 0 or self.allowed_at(site) != NULL):
                root = site
        for site in range(self.n_sites):
            if site == root:
                heads[site] = -1
            elif head_of(labels[site]) == site:
                heads[site], relations[site] = offset + root, self.joining_relation


cdef bint is_arc(TreeInput source, int site, label_t label) noexcept:
    cdef int head = head_of(label), relation = relation_of(label)
    return (source.pieces[site].first <= head < source.pieces[site].end
            and relation < source.arcs.head.n_relations
            and (head == site) == (relation == ROOT_RELATION))


cdef label_t checked_arc(TreeInput source, int site, int head, int relation, int n_sites) except -1:
    """`head` is -1 for the root."""
    if not (-1 <= head < n_sites and head != site and 0 <= relation < source.arcs.head.n_relations
            and (head == -1) == (relation == ROOT_RELATION)):
        raise ValueError(f"position {site} cannot have that arc")
    return arc(site if head == -1 else head, relation)


def arc_parts(label_t label):
    """The head and the relation of an engine's label. The root is its own head."""
    return head_of(label), relation_of(label)
