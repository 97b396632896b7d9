# Between the decoder and Python's objects.
cimport cython
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport expf

import numpy as np


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* container)

cdef enum:
    LABELS_ONLY, CHOSEN_SHARES, ALL_SHARES

cdef float NEGLIGIBLE_ODDS = 16  # in nats


cdef inline void put(tuple to, Py_ssize_t at, item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(to, at, item)


cdef as_array(vector[double]* numbers):
    return np.frombuffer(bytearray((<char*>numbers.data())[:numbers.size() * sizeof(double)]))


@cython.final
cdef class Answers:
    def __cinit__(self, Decoder decoder not None, names, usual, adjacent, kinds):
        """A label's class is `usual`, or `adjacent` right after a label of the same kind."""
        self.decoder, self.source, self.names = decoder, decoder.source, tuple(names)
        self.usual, self.adjacent, self.kinds = usual, adjacent, kinds
        self.n_classes = len(self.names)
        if not (len(usual) == len(adjacent) == len(kinds) == self.source.mask.n_labels
                and 0 <= min(*usual, *adjacent) <= max(*usual, *adjacent) < len(self.names)):
            raise ValueError("the classes do not fit the labels")

    def rate_by(self, Rivals rivals not None, float temperature):
        """Probabilities are to be a softmax of these gaps, divided by `temperature`."""
        if rivals.cost.source is not self.source:
            raise ValueError("the rivals are of other inputs")
        self.rivals, self.temperature = rivals, temperature

    def labels(self):
        """A list of classes for each input."""
        self.decode(LABELS_ONLY)
        return self.listed()

    def numbers(self):
        """The [S] number of each site's class, through the whole batch."""
        cdef size_t site
        self.decode(LABELS_ONLY)
        cdef bytearray numbers = bytearray(self.classes.size() * sizeof(int))
        for site in range(self.classes.size()):
            (<int*><char*>numbers)[site] = self.classes[site]
        return np.frombuffer(numbers, np.int32)

    def rated(self):
        """Those, and the probabilities of all classes [S, C], of the chosen, and of its label."""
        self.decode(ALL_SHARES)
        shares = as_array(&self.shares).reshape(self.classes.size(), len(self.names))
        return self.listed(), shares, as_array(&self.chosen), as_array(&self.own)

    def tagged(self, list sentences not None, bint rated):
        """Each token of the batch as a tuple that ends in its class, and then its probability."""
        cdef Py_ssize_t index
        self.decode(CHOSEN_SHARES if rated else LABELS_ONLY)
        if len(sentences) != self.source.n_inputs:
            raise ValueError("the sentences are not those of the batch")
        return [self.rows(sentences[index], index, rated) for index in range(len(sentences))]

    def slashed(self, tuple names not None):
        """The batch, which must be text, as word/NAME, with these names for the classes."""
        cdef TextInput source = <TextInput?>self.source
        if len(names) != len(self.names):
            raise ValueError("the names do not fit the labels")
        self.decode(LABELS_ONLY)
        return source.tokens.slashed(self.classes.data(), names)

    cdef list listed(self):
        cdef size_t index, site
        return [
            [self.names[self.classes[site]]
             for site in range(self.starts[index], self.starts[index + 1])]
            for index in range(self.starts.size() - 1)
        ]

    cdef inline int class_of(self, label_t previous, label_t label) noexcept nogil:
        if (self.adjacent[label] != self.usual[label] and previous != NO_LABEL
                and self.kinds[previous] == self.kinds[label]):
            return self.adjacent[label]
        return self.usual[label]

    cdef int decode(self, int detail) except -1:
        cdef const label_t* labels
        cdef int index, site
        if detail != LABELS_ONLY and self.rivals is None:
            raise ValueError("there are no rivals to rate by")
        with nogil:
            self.starts.assign(1, 0)
            self.classes.clear()
            self.chosen.clear()
            self.own.clear()
            self.shares.clear()
            for index in range(self.source.n_inputs):
                labels = self.decoder.decode(index)
                for site in range(self.source.n_sites):
                    self.classes.push_back(self.class_of(labels[site - 1], labels[site]))
                if detail != LABELS_ONLY:
                    self.rate(labels, detail)
                self.starts.push_back(self.classes.size())
        return 0

    cdef int rate(self, const label_t* labels, int detail) except -1 nogil:
        cdef float farthest = NEGLIGIBLE_ODDS * self.temperature
        cdef const float* gaps
        cdef double* shares
        cdef double odds, total, chosen
        cdef int site, label, its_class
        self.rivals.measure(labels)
        for site in range(self.source.n_sites):
            gaps = &self.rivals.gaps[<size_t>site * self.source.mask.stride]
            if detail == ALL_SHARES:
                self.shares.resize(self.shares.size() + self.n_classes)
                shares = &self.shares[self.shares.size() - self.n_classes]
            total = chosen = 0
            for label in range(self.source.mask.n_labels):
                if gaps[label] > farthest:
                    continue
                # A rival that the search passed over is a tie, so the answer stays the likeliest.
                odds = expf(max(gaps[label], <float>0) / -self.temperature)
                its_class = self.class_of(labels[site - 1], label)
                total += odds
                chosen += odds * (its_class == self.classes[self.starts.back() + site])
                if detail == ALL_SHARES:
                    shares[its_class] += odds
            self.chosen.push_back(chosen / total)
            self.own.push_back(1 / total)
            for its_class in range(self.n_classes if detail == ALL_SHARES else 0):
                shares[its_class] /= total
        return 0

    cdef list rows(self, tuple tokens, size_t index, bint rated):
        cdef size_t first = self.starts[index]
        cdef Py_ssize_t position, column, width
        cdef tuple row, cells
        cdef bint only_strings
        if <size_t>len(tokens) != self.starts[index + 1] - first:
            raise ValueError("the sentences are not those of the batch")
        cdef list rows = PyList_New(len(tokens))
        for position in range(len(tokens)):
            token = tokens[position]
            width, only_strings = 1, type(token) is str
            if only_strings or not isinstance(token, (tuple, list)):
                row = PyTuple_New(2 + rated)
                put(row, 0, token)
            else:
                cells = tuple(token)
                width, only_strings = len(cells), True
                row = PyTuple_New(width + 1 + rated)
                for column in range(width):
                    only_strings &= type(cells[column]) is str
                    put(row, column, cells[column])
            put(row, width, self.names[self.classes[first + position]])
            if rated:
                put(row, width + 1, self.chosen[first + position])
            if only_strings:  # It can be in no cycle, so spare the collector the visit.
                PyObject_GC_UnTrack(<void*>row)
            Py_INCREF(row)
            PyList_SET_ITEM(rows, position, row)
        return rows
