# Lending workers to calls. In Python this took longer than tagging a short sentence does.
cimport cython

from outspace._core.scoring import NoLabelling

MOST_SITES = 200_000  # A worker that has grown to fit more is not worth its memory.


@cython.final
cdef class Pool:
    """Lends each call a warm Worker, so that threads need no locks."""
    cdef object new_worker
    cdef bint has_dictionary
    cdef list idle

    def __cinit__(self, new_worker, bint has_dictionary):
        self.new_worker, self.has_dictionary, self.idle = new_worker, has_dictionary, []

    def add(self):
        self.idle.append(self.new_worker())

    def run(self, job, inputs, allowed=None, first=0):
        """Load `inputs` into a worker and call `job` on it. Errors count the inputs from `first`.

        A worker that an exception cut short is not used again.
        """
        worker = self.idle.pop() if self.idle else self.new_worker()
        cdef list batch = worker.inputs
        cdef Input source = worker.source
        batch.extend(inputs)
        worker.load(inputs, first)
        if allowed or self.has_dictionary:
            worker.constraints.apply(source, inputs, allowed, first)
        try:
            result = job(worker)
        except NoLabelling as error:
            worker.constraints.explain_contradiction(source, error.args[1], inputs, allowed, first)
            raise
        del batch[:]
        if source.most_sites <= <long>MOST_SITES:
            self.idle.append(worker)
        return result
