# How much more the nearest output with another label would cost.
from libcpp.vector cimport vector

import numpy as np


def cost_gaps(Scorer cost not None, labels, *spaces):
    """[T, K] the least extra cost of a move from `labels` that gives a site a label.

    The moves are those of all the `spaces`, on the current input. A gap is 0 for the labels
    given, and infinite where no move leads.
    """
    gaps = np.full((cost.source.n_sites, cost.source.mask.n_labels), np.inf, np.float32)
    cdef float[:, ::1] out = gaps
    cdef vector[label_t] offered
    cdef int site, changed
    cdef label_t label
    cdef float gap
    cdef Space space
    cost.reset()
    for space in spaces:
        if space is None or space.source is not cost.source:
            raise ValueError("the space and the cost look at different inputs")
        space.restart(labels)
        with nogil:
            # A discrepancy would stop a move from running its course.
            for site in range(space.source.n_sites):
                space.pins[site] = 0
                out[site, space.state.current[site]] = 0
            cost.begin(space.state)
            for site in range(space.source.n_sites):
                space.offer(site, &offered)
                for label in offered:
                    if space.try_move(site, label):
                        gap = cost.delta(space.state)
                        for changed in space.state.changed:
                            label = space.state.trial[changed]
                            out[changed, label] = min(out[changed, label], gap)
                    space.state.retract()
    return gaps
