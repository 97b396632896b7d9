cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

cdef struct Piece:
    int first
    int end


@cython.final
cdef class TreeInput(Input):
    # Sentences to be parsed. `load` runs the trunk, and `select` the heads. A very long sentence is
    # cut into pieces, which keeps time linear. The engine sees a tree for each piece, and
    # `write_tree` joins those.
    cdef TextInput words
    cdef TagHead tag_head
    cdef WeightTable weights  # of the words' templates, for the coarse tags; or None
    cdef float scale  # from those to steps
    cdef Table[float] template_scores  # [T, stride]
    cdef ArcScores arcs
    cdef int joining_relation  # of a piece's root to the sentence's
    cdef vector[Piece] pieces  # [T] the one that each word is in
    cdef vector[int] coarse_tags, fine_tags  # [T]
    cdef Table[int16_t] scratch
    # [S] the arcs that the user allows each word of the batch, if not all; or empty.
    cdef vector[vector[label_t]] allowed
    cdef vector[label_t] gold_arcs  # [S] or empty

    cdef int tag_piece(self, const uint8_t* units, int first, int end) except -1 nogil
    cdef int cut(self) except -1 nogil
    cdef inline const vector[label_t]* allowed_at(self, int site) noexcept nogil  # or NULL
    # heads[T] = `offset` plus each word's head, or -1 for the root.
    cdef void write_tree(self, const label_t* labels, int64_t offset, int32_t* heads,
                         int32_t* relations) noexcept nogil
