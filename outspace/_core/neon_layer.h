// A layer in NEON registers. neon.h includes this for each way to multiply bytes, inside a
// namespace that defines TARGET and add_products.

// PARTS times four outputs of a row. ARM multiplies only bytes of one kind, so each weight gets 128
// added, and `excess` is what that adds to every sum.
template <int PARTS>
TARGET static void multiply_row(int16_t* out, const Matrix& panel, const uint8_t* levels,
                                uint32_t excess) {
    const uint8_t* weights = reinterpret_cast<const uint8_t*>(panel.weights);
    uint32x4_t sums[PARTS];
#pragma GCC unroll 16
    for (int part = 0; part < PARTS; ++part) {
        const uint32x4_t biases = vreinterpretq_u32_s32(vld1q_s32(panel.biases + 4 * part));
        sums[part] = vsubq_u32(biases, vdupq_n_u32(excess));
    }
    for (int at = 0; at < panel.n_in; at += 4, weights += 4 * PANEL) {
        const uint8x16_t repeated = vreinterpretq_u8_s32(vdupq_n_s32(four_at(levels + at)));
#pragma GCC unroll 16
        for (int part = 0; part < PARTS; ++part) {
            const uint8x16_t raised = veorq_u8(vld1q_u8(weights + 16 * part), vdupq_n_u8(128));
            sums[part] = add_products(sums[part], repeated, raised);
        }
    }
#pragma GCC unroll 16
    for (int part = 0; part < PARTS; ++part) {
        const uint32x4_t factors = vreinterpretq_u32_s32(vld1q_s32(panel.factors + 4 * part));
        const uint16x4_t scaled = vshrn_n_u32(vmulq_u32(sums[part], factors), 16);
        vst1_s16(out + 4 * part, vreinterpret_s16_u16(scaled));
    }
}

static void multiply(int16_t* out, const Matrix& matrix, const uint8_t* levels, size_t stride,
                     size_t n_rows) {
    static constexpr decltype(&multiply_row<2>) by_eights[] = {
        multiply_row<2>,  multiply_row<4>,  multiply_row<6>,  multiply_row<8>,
        multiply_row<10>, multiply_row<12>, multiply_row<14>, multiply_row<16>};
    for (; n_rows; --n_rows, levels += stride, out += matrix.n_out) {
        uint32_t total = 0;
        for (int at = 0; at < matrix.n_in; at += 16) total += vaddlvq_u8(vld1q_u8(levels + at));
        for (int at = 0; at < matrix.n_out; at += PANEL) {
            const Matrix panel = matrix.panel(at);
            by_eights[panel.n_out / 8 - 1](out + at, panel, levels, 128 * total);
        }
    }
}
