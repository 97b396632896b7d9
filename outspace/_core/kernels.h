// Row kernels, written once. simd.h includes this for each vector width, inside a namespace
// that defines WIDTH, Floats, swapped and TARGET. Each lane adds in the same order at every
// width, so all variants agree bit for bit.

TARGET static inline Floats load(const float* from) {
    Floats block;
    std::memcpy(&block, from, sizeof block);
    return block;
}

// `N_ROWS` is 0 if the compiler cannot be told `n_rows`.
template <int N_ROWS>
TARGET static inline void sum_some_rows(float* out, const float* const* rows, int n_rows, int n) {
    for (int at = 0; at < n; at += WIDTH) {
        Floats sum = {};
#pragma GCC unroll 4
        for (int row = 0; row < (N_ROWS ? N_ROWS : n_rows); ++row) sum += load(rows[row] + at);
        std::memcpy(out + at, &sum, sizeof sum);
    }
}

template <int N_ROWS>
TARGET static inline void sum_few_rows(float* out, const float* const* rows, int n) {
    const float* own[N_ROWS];  // in registers, where writing to `out` cannot change them
    for (int row = 0; row < N_ROWS; ++row) own[row] = rows[row];
    sum_some_rows<N_ROWS>(out, own, N_ROWS, n);
}

TARGET static void sum_rows(float* out, const float* const* rows, int n_rows, int stride) {
    switch (n_rows) {
        case 2: return sum_few_rows<2>(out, rows, stride);
        case 3: return sum_few_rows<3>(out, rows, stride);
        case 4: return sum_few_rows<4>(out, rows, stride);
        default: return sum_some_rows<0>(out, rows, n_rows, stride);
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

// The highest lane, in every lane.
TARGET static inline Floats highest(Floats lanes) {
#pragma GCC unroll 3
    for (int distance = WIDTH / 2; distance; distance /= 2) {
        const Floats other = swapped(lanes, distance);
        lanes = other > lanes ? other : lanes;
    }
    return lanes;
}

TARGET static int best_label(const float* scores, int stride, float* lead) {
    static const float from_zero[] = {0, -1, -2, -3, -4, -5, -6, -7};
    const Floats nothing = Floats{} - INFINITY;
    // A rank is minus a label, so that the highest is the first.
    Floats first = nothing, second = nothing, rank = load(from_zero), rank_of_first = rank;
    for (int at = 0; at < stride; at += WIDTH, rank -= float(WIDTH)) {
        const Floats block = load(scores + at);
        const Floats loser = block < first ? block : first;
        second = loser > second ? loser : second;
        rank_of_first = block > first ? rank : rank_of_first;
        first = block > first ? block : first;
    }
    const Floats top = highest(first), best = highest(first == top ? rank_of_first : nothing);
    const Floats gap = top - highest(rank_of_first == best ? second : first);
    float best_rank;
    std::memcpy(lead, &gap, sizeof *lead);
    std::memcpy(&best_rank, &best, sizeof best_rank);
    return int(-best_rank);
}
