# From an input to its answer.
cimport cython
from libc.stdint cimport int32_t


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

    def output(self, int index, bint is_brief=False):
        """The labels of one input of the batch, which becomes the current one.

        A call that `is_brief` keeps the GIL: winning it back would take longer than the work.
        """
        cdef const label_t* labels
        if is_brief:
            labels = self.decode(index)
        else:
            with nogil:
                labels = self.decode(index)
        return [labels[site] for site in range(self.source.n_sites)]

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

    cdef bint has_doubt(self) noexcept nogil:
        cdef int site
        for site in range(self.source.n_sites):
            if self.space.may_offer(site):
                return True
        return False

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
        if self.search is not None and (self.search.sweep is not None or self.has_doubt()):
            self.search.run()
        return self.space.state.current
