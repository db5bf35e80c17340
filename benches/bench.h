// What the benchmarks share: the clock, percentiles and seeded random numbers.
#ifndef BENCH_H
#define BENCH_H

#include "../c_tests/fixture.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline uint64_t monotonic(void) { return read_clock(CLOCK_MONOTONIC); }

static inline int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// Sorts the samples.
static inline double percentile(double *samples, size_t count, double percent) {
    qsort(samples, count, sizeof *samples, ascending);
    return samples[(size_t)((double)(count - 1) * percent / 100)];
}

static inline uint64_t random_below(uint64_t bound) {
    return ((uint64_t)random() << 31 ^ (uint64_t)random()) % bound;
}

// The periods are unrelated, so one member is due at a time. The other interfaces' benchmarks use the same.
static inline simtick_ticker *merge_of(size_t count) {
    simtick_ticker *members[64], *merged;
    for (size_t member = 0; member < count; member++) members[member] = every(MS + 140009 * member);
    CHECK_OK(simtick_ticker_new_merged((const simtick_ticker *const *)members, count, &merged));
    for (size_t member = 0; member < count; member++) simtick_ticker_free(members[member]);
    return merged;
}

// The median cost in nanoseconds of `body`, which does `per` operations.
#define TIME(result, per, body) \
    do { \
        double samples[21]; \
        for (size_t sample = 0; sample < COUNT(samples); sample++) { \
            uint64_t began = monotonic(); \
            body; \
            samples[sample] = (double)(monotonic() - began) / (per); \
        } \
        result = percentile(samples, COUNT(samples), 50); \
    } while (0)

#endif
