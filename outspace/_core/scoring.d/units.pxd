cimport cython
from libc.stdint cimport int16_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    PIECE_WORDS = 200  # A longer sentence is scanned and parsed in pieces.


cdef inline int piece_size(int n_words) noexcept nogil:
    """The length of all of a sentence's pieces but the last, which may be a little shorter."""
    cdef int n_pieces = max(1, (n_words + PIECE_WORDS - 1) // PIECE_WORDS)
    return (n_words + n_pieces - 1) // n_pieces


@cython.final
cdef class Units:
    # What a trunk makes of one sentence. Immutable once a TrunkPass has filled it.
    cdef tuple sentence  # kept alive, so that its identity stays its own
    cdef Table[uint8_t] rows  # [T, n_hidden + n_word] a word's hidden units, and then its vector
    cdef vector[uint32_t] written  # [T] the key of each word as written


cdef struct Stretch:  # a piece that waits for the scans
    size_t first  # among the waiting rows
    size_t n_words
    uint8_t* out  # its rows in its Units


@cython.final
cdef class TrunkPass:
    # All of a Trunk's layers at work on a batch: the scratch memory and word types of one thread.
    cdef Trunk trunk
    cdef TextInput words
    cdef size_t stride, n_waiting
    cdef Table[uint8_t] waiting  # [n_waiting, stride] hidden units, and then a scan's states
    cdef vector[Stretch] stretches
    cdef Table[int16_t] products, states

    cdef int add(self, int index, Units units) except -1 nogil  # a sentence of `words`
    cdef int flush(self) except -1 nogil
    cdef int scan(self, Scan layer) except -1 nogil


@cython.final
cdef class SharedTrunk:
    # Gives all the heads on a Trunk their units, on any thread. The GIL guards these fields.
    cdef Trunk trunk
    cdef list idle  # TrunkPasses
    cdef dict recent, older  # Units, by the identity of their sentences
    cdef size_t n_recent  # words
    cdef readonly size_t n_read  # words that have gone through the trunk

    cdef list read(self, Tokens tokens)  # the Units of each sentence
    cdef int fill(self, list missing, Tokens tokens, vector[size_t]& indices) except -1
    cdef int remember(self, Units units) except -1
