// Compares each variant of the kernels with the portable one, on random numbers of every size.
// It needs no Python, so .ci/arm can run it for other processors.
#include <cstdio>
#include <random>

#include "simd.h"

template <class T>
std::vector<T> drawn(std::mt19937& random, size_t n, int64_t low, int64_t high) {
    std::uniform_int_distribution<int64_t> any(low, high);
    std::vector<T> numbers(n);
    for (T& number : numbers) number = T(random() % 8 ? any(random) : random() % 2 ? low : high);
    return numbers;
}

// What one variant makes of the inputs that a seed gives.
std::vector<double> results(const Kernels& kernels, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<double> all;
    const auto keep = [&](const auto& row) { all.insert(all.end(), row.begin(), row.end()); };
    const int n_in = 32 * (1 + random() % 9), n_out = 8 * (1 + random() % 20), n_rows = 1 + seed % 5;
    const int most = seed % 2 ? 0x7FFF : 400;

    auto levels = drawn<uint8_t>(random, n_rows * n_in, 0, 255);
    const auto weights = drawn<int8_t>(random, (n_out + PANEL) * n_in, -64, 63);
    const auto biases = drawn<int32_t>(random, n_out, -most * 0x10000LL, most * 0x10000LL);
    const auto factors = drawn<int32_t>(random, n_out, 0, most);
    std::vector<int16_t> products(n_rows * n_out), sums(n_in);
    kernels.multiply(products.data(), {weights.data(), biases.data(), factors.data(), n_in, n_out},
                     levels.data(), n_in, n_rows);
    keep(products);

    std::vector<const uint8_t*> rows;
    for (int row = 0; row < n_rows; ++row) rows.push_back(&levels[row * n_in]);
    kernels.sum_levels(sums.data(), rows.data(), n_rows, n_in);
    keep(sums);

    auto states = drawn<int16_t>(random, n_in, -most - 1, most);
    const auto gates = drawn<int16_t>(random, n_in, -most - 1, most);
    const auto candidates = drawn<int16_t>(random, n_in, -most - 1, most);
    kernels.add_rectified(levels.data(), gates.data(), n_in);
    keep(levels);
    kernels.to_levels(levels.data(), gates.data(), seed % 3 ? 128 : 0, n_in);
    keep(levels);
    kernels.scan_step(levels.data(), states.data(), gates.data(), candidates.data(), n_in);
    keep(levels);
    kernels.add_steps(states.data(), sums.data(), n_in);
    keep(states);

    std::vector<float> scores(n_in), other = drawn<float>(random, n_in, -3, 3), lead(1);
    const float* both[] = {scores.data(), other.data()};
    kernels.to_scores(scores.data(), gates.data(), 0.3f, n_in);
    kernels.add_scores(scores.data(), candidates.data(), 0.7f, n_in);
    kernels.add_row(scores.data(), other.data(), 0.1f, n_in);
    kernels.sum_rows(scores.data(), both, 2, n_in);
    keep(scores);
    for (const float* row : both) {
        all.push_back(kernels.best_label(row, n_in, lead.data()));
        keep(lead);
    }
    return all;
}

int main() {
    const std::vector<Kernels> variants = usable_kernels();
    for (unsigned seed = 0; seed < 500; ++seed) {
        const std::vector<double> expected = results(variants[0], seed);
        for (const Kernels& variant : variants) {
            if (results(variant, seed) != expected) {
                std::printf("%s differs at seed %u\n", variant.name, seed);
                return 1;
            }
        }
    }
    std::printf("These agree:");
    for (const Kernels& variant : variants) std::printf(" %s", variant.name);
    std::printf("\n");
}
