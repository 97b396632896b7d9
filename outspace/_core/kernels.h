// Row kernels, written once. simd.h includes this for each vector width, inside a namespace
// that defines WIDTH, Floats, Ints and TARGET. Each lane adds in the same order at every
// width, so all variants agree bit for bit.

TARGET static inline Floats load(const float* from) {
    Floats block;
    std::memcpy(&block, from, sizeof block);
    return block;
}

TARGET static void sum_rows(float* out, const float* const* rows, int n_rows, int stride) {
    for (int at = 0; at < stride; at += WIDTH) {
        Floats sum = {};
        for (int row = 0; row < n_rows; ++row) sum += load(rows[row] + at);
        std::memcpy(out + at, &sum, sizeof sum);
    }
}

TARGET static void add_row(float* out, const float* row, float scale, int stride) {
    for (int at = 0; at < stride; at += WIDTH) {
        const Floats sum = load(out + at) + load(row + at) * scale;
        std::memcpy(out + at, &sum, sizeof sum);
    }
}

// These three are plain enough for compilers to vectorize.
TARGET static void add_steps(int16_t* __restrict out, const int16_t* __restrict steps, int n) {
    for (int at = 0; at < (n & -8); ++at) out[at] += steps[at];
}

TARGET static void to_scores(float* __restrict out, const int16_t* __restrict steps, float step,
                             int n) {
    for (int at = 0; at < (n & -8); ++at) out[at] = steps[at] * step;
}

TARGET static void add_scores(float* __restrict out, const int16_t* __restrict steps, float step,
                              int n) {
    for (int at = 0; at < (n & -8); ++at) out[at] += steps[at] * step;
}

TARGET static int best_label(const float* scores, int stride, float* lead) {
    Floats first = Floats{} - INFINITY, second = first;
    Ints block_of_first = {};
    for (int at = 0; at < stride; at += WIDTH) {
        const Floats block = load(scores + at);
        const Floats loser = block < first ? block : first;
        second = loser > second ? loser : second;
        block_of_first = block > first ? Ints{} + at : block_of_first;
        first = block > first ? block : first;
    }
    float firsts[WIDTH], seconds[WIDTH];
    int blocks[WIDTH];
    std::memcpy(firsts, &first, sizeof first);
    std::memcpy(seconds, &second, sizeof second);
    std::memcpy(blocks, &block_of_first, sizeof block_of_first);

    // Which lane wins is unpredictable, so both loops avoid branching on it.
    float top = -INFINITY, next = -INFINITY;
    for (int lane = 0; lane < WIDTH; ++lane) {
        const float loser = firsts[lane] < top ? firsts[lane] : top;
        const float rival = seconds[lane] > loser ? seconds[lane] : loser;
        next = rival > next ? rival : next;
        top = firsts[lane] > top ? firsts[lane] : top;
    }
    unsigned best = ~0u;
    for (int lane = 0; lane < WIDTH; ++lane) {
        const unsigned label = unsigned(blocks[lane] + lane) | -unsigned(firsts[lane] != top);
        best = label < best ? label : best;
    }
    *lead = top - next;
    return int(best);
}
