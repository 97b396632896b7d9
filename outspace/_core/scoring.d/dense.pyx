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

    cdef inline void apply(self, int16_t* out, const uint8_t* levels) noexcept nogil:
        kernels.multiply(out, levels, self.weights.data(), self.biases.data(), self.factors.data(),
                         self.n_in, self.n_out)

    cdef void apply_rows(self, int16_t* out, const uint8_t* levels, size_t stride,
                         size_t n_rows) noexcept nogil:
        cdef size_t row
        cdef int panel, first
        for panel in range((self.n_out + PANEL - 1) // PANEL):  # Each stays in the nearest cache.
            first = panel * PANEL
            for row in range(n_rows):
                kernels.multiply(out + row * self.n_out + first, levels + row * stride,
                                 &self.weights[<size_t>first * self.n_in], &self.biases[first],
                                 &self.factors[first], self.n_in, min(self.n_out - first, PANEL))
