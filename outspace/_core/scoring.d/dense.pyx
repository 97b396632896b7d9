# A fully connected layer, in integers.
cimport cython


@cython.final
cdef class Dense:
    def __cinit__(self, const int8_t[:, ::1] weights not None, const int32_t[::1] biases not None,
                  const int32_t[::1] factors not None):
        """`weights` is [outputs, inputs]. Outputs that only pad a row come out as 0."""
        cdef size_t out, at, n_out = weights.shape[0]
        self.n_in, self.n_out, self.n_units = weights.shape[1], padded(n_out), n_out
        if not (0 < self.n_in <= 1 << 14 and self.n_in % 32 == 0
                and 0 < n_out == <size_t>biases.shape[0] == <size_t>factors.shape[0] <= 1 << 14):
            raise ValueError("a layer has an impossible shape")
        self.weights.resize((n_out + PANEL - 1) // PANEL * PANEL * self.n_in)
        self.biases.resize(self.n_out)
        self.factors.resize(self.n_out)
        for out in range(n_out):
            self.biases[out], self.factors[out] = biases[out], factors[out]
            for at in range(<size_t>self.n_in):
                if not -64 <= weights[out, at] <= 63:  # A processor's pairwise sums could overflow.
                    raise ValueError("a layer's weight has more than seven bits")
                self.weights[out // PANEL * PANEL * self.n_in + at // 4 * 4 * PANEL
                             + out % PANEL * 4 + at % 4] = weights[out, at]
        self.is_light = is_light(&weights[0, 0], n_out * self.n_in)
        self.matrix = Matrix(self.weights.data(), self.biases.data(), self.factors.data(),
                             self.n_in, self.n_out, self.is_light)

    cdef inline void apply(self, int16_t* out, const uint8_t* levels) noexcept nogil:
        kernels.multiply(out, self.matrix, levels, 0, 1)

    cdef inline void apply_rows(self, int16_t* out, const uint8_t* levels, size_t stride,
                                size_t n_rows) noexcept nogil:
        kernels.multiply(out, self.matrix, levels, stride, n_rows)


cdef bint is_light(const int8_t* weights, size_t n_weights) noexcept:
    cdef size_t first, pair, at
    cdef int weight, positive, negative
    for first in range(0, n_weights, 16):
        for pair in range(2):
            positive = negative = 0
            for at in range(8):
                weight = weights[first + at // 2 * 4 + 2 * pair + at % 2]
                positive, negative = positive + max(weight, 0), negative - min(weight, 0)
            if max(positive, negative) * 255 > 0x7FFF:
                return False
    return True
