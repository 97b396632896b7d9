# The recurrence of a scan layer and its gradient, in floating point, for training.
from libc.stdint cimport int64_t

import numpy as np


cdef int check_scan(const float[:, ::1] terms, const int64_t[::1] starts) except -1:
    if (terms.shape[1] % 4 or not len(starts) or starts[0] != 0
            or starts[len(starts) - 1] != terms.shape[0] or (np.diff(starts) < 0).any()):
        raise ValueError("the sentences do not fit the rows")
    return 0


cdef inline float opened(float gate) noexcept nogil:
    return min(max(gate * <float>0.25 + <float>0.5, <float>0), <float>1)


def scan_states(const float[:, ::1] terms not None, const int64_t[::1] starts not None):
    """Return the state [T, 2 n] that reaches each word: n units from the left, n from the right.

    `terms` [T, 4 n] holds their gates and then their candidates. `starts` bounds the sentences.
    """
    check_scan(terms, starts)
    cdef Py_ssize_t sentence, side, step, site, unit, n = terms.shape[1] // 4
    cdef const float* gates
    cdef float* before
    cdef float* after
    states = np.zeros((terms.shape[0], 2 * n), np.float32)
    cdef float[:, ::1] out = states
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            for side in range(2):
                for step in range(starts[sentence + 1] - starts[sentence] - 1):
                    site = starts[sentence + 1] - 1 - step if side else starts[sentence] + step
                    gates, before = &terms[site, side * n], &out[site, side * n]
                    after = &out[site + 1 - 2 * side, side * n]
                    for unit in range(n):
                        after[unit] = before[unit] + opened(gates[unit]) * (gates[2 * n + unit]
                                                                            - before[unit])
    return states


def scan_slopes(const float[:, ::1] terms not None, const int64_t[::1] starts not None,
                const float[:, ::1] states not None, float[:, ::1] slopes not None):
    """Return the gradient of `terms`, given that of the states, which is overwritten."""
    check_scan(terms, starts)
    cdef Py_ssize_t sentence, side, step, site, unit, n = terms.shape[1] // 4
    if not (states.shape[0] == slopes.shape[0] == terms.shape[0]
            and states.shape[1] == slopes.shape[1] == 2 * n):
        raise ValueError("the states do not fit the rows")
    cdef const float* gates
    cdef const float* state
    cdef float* d_gates
    cdef float* d_before
    cdef float* d_after
    cdef float gate
    d_terms = np.zeros((terms.shape[0], 4 * n), np.float32)
    cdef float[:, ::1] out = d_terms
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            for side in range(2):
                for step in reversed(range(starts[sentence + 1] - starts[sentence] - 1)):
                    site = starts[sentence + 1] - 1 - step if side else starts[sentence] + step
                    gates, state = &terms[site, side * n], &states[site, side * n]
                    d_gates, d_before = &out[site, side * n], &slopes[site, side * n]
                    d_after = &slopes[site + 1 - 2 * side, side * n]
                    for unit in range(n):
                        d_gates[2 * n + unit] = d_after[unit] * opened(gates[unit])
                    for unit in range(n):
                        d_before[unit] += d_after[unit] - d_gates[2 * n + unit]
                    for unit in range(n):
                        gate = <float>0.25 if gates[unit] * gates[unit] < <float>4 else <float>0
                        d_gates[unit] = d_after[unit] * (gates[2 * n + unit] - state[unit]) * gate
    return d_terms
