# Prediction, a batch at a time.
cimport cython
from libc.stdint cimport int32_t

import numpy as np


@cython.final
cdef class Decoder:
    def __cinit__(self, Space space=None, Search search=None, Level cascade=None):
        if space is None and cascade is None:
            raise ValueError("a decoder needs a space or a cascade")
        self.source = cascade.potentials.source if space is None else space.source
        if (search is not None and search.frontier.space is not space
                or cascade is not None and cascade.potentials.source is not self.source):
            raise ValueError("the parts of the decoder look at different inputs")
        self.space, self.search, self.cascade = space, search, cascade

    def output(self, int index):
        """The labels of one input of the batch, which becomes the current one."""
        cdef const label_t* labels
        with nogil:
            labels = self.decode(index)
        return [labels[site] for site in range(self.source.n_sites)]

    def outputs(self):
        """[S] the labels of the whole batch."""
        with nogil:
            self.decode_batch()
        if self.labels.empty():
            return np.empty(0, np.int32)
        return np.array(<label_t[:self.labels.size()]>self.labels.data())

    def loss(self, Scorer loss not None, const int32_t[::1] indices not None):
        """The sum of `loss` over the outputs for these inputs of the batch."""
        cdef const label_t* labels
        cdef double total = 0
        cdef Py_ssize_t i
        if loss.source is not self.source:
            raise ValueError("the loss looks at other inputs")
        with nogil:
            for i in range(indices.shape[0]):
                labels = self.decode(indices[i])
                loss.reset()
                total += loss.total(labels)
        return total

    cdef const label_t* decode(self, int index) except NULL nogil:
        if not 0 <= index < self.source.n_inputs:
            with gil:
                raise IndexError(index)
        if self.search is not None:
            self.search.start_clock()
        self.source.select(index)
        if self.space is None:
            return self.cascade.predict()
        if self.cascade is not None:
            self.cascade.restrict_mask()
        self.space.start(NULL)
        if self.search is not None:
            self.search.run()
        return self.space.state.current

    cdef int decode_batch(self) except -1 nogil:
        cdef const label_t* labels
        cdef int index, site
        self.labels.clear()
        for index in range(self.source.n_inputs):
            labels = self.decode(index)
            for site in range(self.source.n_sites):
                self.labels.push_back(labels[site])
        return 0


@cython.final
cdef class TextDecoder:
    """From strings to strings, with no array in between."""

    def __cinit__(self, Decoder decoder not None, names):
        self.decoder, self.source, self.names = decoder, decoder.source, tuple(names)
        if len(self.names) != self.source.mask.n_labels:
            raise ValueError("the names do not fit the labels")

    def tag(self, sentence):
        self.source.tokens.clear()
        self.source.tokens.add(sentence)
        self.decode()
        return self.source.tokens.labelled(0, self.decoder.labels.data(), self.names)

    def tag_sents(self, sentences):
        cdef size_t index
        self.source.load(sentences)
        self.decode()
        return [
            self.source.tokens.labelled(
                index, self.decoder.labels.data() + self.source.tokens.starts[index], self.names)
            for index in range(<size_t>self.source.n_inputs)
        ]

    def tag_lines(self, str text not None, tuple names not None):
        """Tag whole lines of tokens between blanks, and return them as word/NAME."""
        if len(names) != len(self.names):
            raise ValueError("the names do not fit the labels")
        self.source.tokens.split(text)
        self.decode()
        return self.source.tokens.slashed(self.decoder.labels.data(), names)

    cdef int decode(self) except -1:
        self.source.refresh()
        self.most_sites = max(self.most_sites, self.source.tokens.starts.back())
        with nogil:
            self.decoder.decode_batch()
        return 0
