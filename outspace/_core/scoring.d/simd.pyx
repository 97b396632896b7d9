# Chooses the row kernels.
from libcpp.vector cimport vector


cdef extern from "simd.h":
    vector[Kernels] usable_kernels() except +

cdef vector[Kernels] usable = usable_kernels()
kernels = usable.back()


def kernel_names():
    """The variants that this CPU can run, slowest first."""
    return [variant.name.decode() for variant in usable]


def use_kernels(name):
    """Switch the whole process to one of `kernel_names()`. They all give the same results."""
    global kernels
    kernels = usable[kernel_names().index(name)]
