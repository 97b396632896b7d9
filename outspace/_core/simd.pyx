"""Chooses the row kernels."""
from libcpp.vector cimport vector


cdef extern from "simd.h":
    struct Kernels:
        const char* name
        void* sum_rows
        void* add_row
        void* add_steps
        void* to_scores
        void* best_label

    vector[Kernels] usable_kernels() except +

ctypedef void (*SumRows)(float*, const float**, int, int) noexcept nogil
ctypedef void (*AddRow)(float*, const float*, float, int) noexcept nogil
ctypedef void (*AddSteps)(int16_t*, const int16_t*, int) noexcept nogil
ctypedef void (*ToScores)(float*, const int16_t*, float, int) noexcept nogil
ctypedef int (*BestLabel)(const float*, int, float*) noexcept nogil

cdef vector[Kernels] usable = usable_kernels()


def variants():
    """The names of the kernels that this CPU can run, slowest first."""
    return [kernels.name.decode() for kernels in usable]


def use(name):
    """Switch the whole process to one of `variants()`. They all give the same results."""
    global sum_rows, add_row, add_steps, to_scores, best_label
    cdef Kernels kernels = usable[variants().index(name)]
    sum_rows = <SumRows>kernels.sum_rows
    add_row = <AddRow>kernels.add_row
    add_steps = <AddSteps>kernels.add_steps
    to_scores = <ToScores>kernels.to_scores
    best_label = <BestLabel>kernels.best_label


use(variants().pop())
