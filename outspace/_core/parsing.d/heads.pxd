cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t
from libcpp.vector cimport vector

cdef enum:
    N_DISTANCES = 24  # buckets of the signed distance from a word to its head, with padding
    RELATION_BITS = 10
    ROOT_RELATION = 0

cdef struct Link:  # a word with one of its possible heads
    int head
    int earlier  # the word's link that was scored before this one, or -1
    int relation  # the best
    int lead  # of that relation over the next
    int normalizer  # the log of the sum of the relations' exponentials, or UNKNOWN


# A word's label is its arc. The root is its own head.
cdef inline label_t arc(int head, int relation) noexcept nogil:
    return head << RELATION_BITS | relation


cdef inline int head_of(label_t label) noexcept nogil:
    return label >> RELATION_BITS


cdef inline int relation_of(label_t label) noexcept nogil:
    return label & ((1 << RELATION_BITS) - 1)


@cython.final
cdef class TagHead:
    # Gives a word its coarse tag, and then one of the fine tags that go with that. Immutable.
    cdef Dense coarse
    cdef tuple owners
    cdef vector[void*] fine  # [coarse tags] each one's Dense
    cdef vector[int] firsts  # [coarse tags + 1] the number of each one's first fine tag
    cdef int widest

    # `more` [coarse tags] is added to the scores of `coarse`, `scale` times; it may be NULL.
    cdef int coarse_tag(self, int16_t* scores, const float* more, float scale) noexcept nogil
    cdef int fine_tag(self, int coarse, const uint8_t* units, int16_t* scratch) noexcept nogil


@cython.final
cdef class ArcHead:
    # Scores heads and relations; see docs/parser.md. Immutable.
    # `project` gives a word's query, its key, its scores of distances, and its terms of the
    # relation's hidden layer: first as the dependant, and then as the head.
    cdef Dense project, relations
    cdef int n_query, n_link
    cdef readonly int n_relations  # with the root's, which `relations` does not score
    cdef int factor  # of query · key, as in Dense
    cdef vector[int16_t] distances  # [N_DISTANCES, n_link]


@cython.final
cdef class ArcScores:
    # An ArcHead at work on one sentence. Scores are in steps, and comparable within a word only.
    cdef ArcHead head
    cdef vector[size_t] rows  # [T] where in `head_scores` the word's score for site 0 would be
    cdef Table[int16_t] head_scores  # each word's, for the words of its piece, padded
    cdef size_t n_head_scores
    cdef Table[int16_t] terms  # [T, 2, n_link]
    cdef vector[int] last_link  # [T] or -1
    cdef vector[Link] links
    cdef Table[int16_t] relation_scores  # [links, relations.n_out]
    cdef Table[int16_t] projected, sums
    cdef Table[uint8_t] levels, queries
    cdef Table[int8_t] keys  # laid out as the weights of a Dense
    cdef vector[int32_t] biases, factors

    cdef int clear(self, int n_sites) except -1 nogil
    # Score the heads of the words from `first` to `end`, among those words.
    cdef int score_piece(self, const uint8_t* units, int stride, int first, int end) except -1 nogil
    cdef void add_distances(self, int16_t* scores, const int16_t* by_bucket, int word,
                            int n) noexcept nogil
    cdef void pack_key(self, int word, const int16_t* key) noexcept nogil
    cdef inline const int16_t* heads(self, int site) noexcept nogil  # indexed by site
    cdef int link(self, int site, int head) except -1 nogil  # its number; scored on first use
    cdef inline const int16_t* relations_of(self, int link) noexcept nogil  # from relation 1 on
    cdef label_t best_arc(self, int site, int head) except -1 nogil
    # The head's score plus the relation's log probability.
    cdef int score(self, int site, label_t label) except? -1 nogil
