// Ticks beside nexosim and an empty call. Usage: bench_ticks [seed]
#include <math.h>

#include "bench.h"
#include "peer.h"

enum { CALLS = 4096, ROUNDS = 41, PERIODS = 12 };
enum { OURS, PEER, EMPTY, CONTENDERS };
enum { INSIDE, JUMPS, RANDOM, TICK_TO_TICK, FILL, PATTERNS };

static simtick_time times[CALLS], ticks[CALLS];

// Each contender gets loops of its own, with a direct call in them.
#define CONTENDER(name, next) \
    __attribute__((noinline, aligned(64))) static void name##_listed(void *ticker) { \
        simtick_time tick; \
        for (int call = 0; call < CALLS; call++) next(ticker, times[call], &tick); \
    } \
    __attribute__((noinline, aligned(64))) static void name##_chained(void *ticker) { \
        simtick_time time = times[0]; \
        for (int call = 0; call < CALLS; call++) next(ticker, time, &time); \
    }
CONTENDER(our, simtick_ticker_next)
CONTENDER(their, peer_ticker_next)
CONTENDER(empty, peer_empty)

static void our_fill(void *ticker) { simtick_ticker_fill(ticker, times[0], ticks, CALLS, NULL); }

static void their_fill(void *ticker) {
    simtick_time time = times[0];
    for (int call = 0; call < CALLS; call++) peer_ticker_next(ticker, time, &ticks[call]), time = ticks[call];
}

static void (*const loops[PATTERNS][CONTENDERS])(void *) = {
    {our_listed, their_listed, empty_listed}, {our_listed, their_listed, empty_listed},
    {our_listed, their_listed, empty_listed}, {our_chained, their_chained, empty_chained},
    {our_fill, their_fill, empty_chained},
};

static void list_times(int pattern, uint64_t period) {
    uint64_t today = 1800000000 * SEC, time = today + random_below(1000000 * SEC);
    for (int call = 0; call < CALLS; call++) {
        time += pattern == INSIDE ? period / 16 : period * (2 + random_below(1000)) + random_below(period);
        times[call] = at(pattern == RANDOM ? today + random_below(100 * 8766 * HOUR) : time);
    }
}

static double cost(void (*loop)(void *), void *ticker) {
    uint64_t began = monotonic();
    for (int repeat = 0; repeat < 4; repeat++) loop(ticker);
    return (double)(monotonic() - began) / (4 * CALLS);
}

// Periods from 1 us to 100 s, every other one round, at random origins.
static void compare_next(int pattern, const char *name) {
    double costs[CONTENDERS][PERIODS], ratios[PERIODS];
    for (int index = 0; index < PERIODS; index++) {
        uint64_t period = (uint64_t)pow(10, 3 + index * 2 / 3);
        period += index % 2 ? random_below(9 * period) : 0;
        simtick_time origin = at(random_below(2000000000 * SEC));
        simtick_ticker *ours;
        CHECK_OK(simtick_ticker_new_anchored(span(period), origin, &ours));
        void *tickers[CONTENDERS] = {ours, peer_ticker_new(period, origin), NULL};
        double samples[CONTENDERS][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            list_times(pattern, period);
            for (int who = 0; who < CONTENDERS; who++) samples[who][round] = cost(loops[pattern][who], tickers[who]);
        }
        for (int who = 0; who < CONTENDERS; who++) costs[who][index] = percentile(samples[who], ROUNDS, 50);
        ratios[index] = costs[PEER][index] / costs[OURS][index];
        simtick_ticker_free(ours);
    }
    printf("| %s |", name);
    for (int who = 0; who < CONTENDERS; who++) printf(" %.2f |", percentile(costs[who], PERIODS, 50));
    printf(" %.2f | %.2f |\n", percentile(ratios, PERIODS, 50), percentile(ratios, PERIODS, 0));
}

static void our_steps(void *pacer) {
    simtick_step step;
    for (int call = 0; call < CALLS; call++) simtick_pacer_wait(pacer, NULL, NULL, &step);
}

static void their_steps(void *simulation) {
    for (int call = 0; call < CALLS; call++) peer_simulation_step(simulation);
}

static void race(void (*first)(void *), void *a, void (*second)(void *), void *b, double medians[2]) {
    double samples[2][5 * ROUNDS];
    for (int round = 0; round < 5 * ROUNDS; round++) samples[0][round] = cost(first, a), samples[1][round] = cost(second, b);
    for (int who = 0; who < 2; who++) medians[who] = percentile(samples[who], 5 * ROUNDS, 50);
}

static void compare_unpaced_steps(void) {
    fixture r;
    void *remote;
    double costs[2];
    open_real(&r, every(MS));
    CHECK_OK(simtick_control_set_speed(r.control, INFINITY));
    race(our_steps, r.pacer, their_steps, peer_simulation_new(MS, false, &remote), costs);
    printf("| a step at infinite speed | %.2f | %.2f | | %.2f | |\n", costs[0], costs[1], costs[1] / costs[0]);
    close_fixture(&r);
}

static void compare_kinds(const char *name, int pattern, simtick_ticker *ticker, simtick_ticker *baseline) {
    double costs[2];
    list_times(pattern, 33 * MS);
    race(loops[pattern][OURS], ticker, loops[pattern][OURS], baseline, costs);
    printf("| %s | %.2f | %.2f | %.2f |\n", name, costs[0], costs[1], costs[0] / costs[1]);
    simtick_ticker_free(ticker);
    simtick_ticker_free(baseline);
}

static simtick_ticker *camera(void) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_rate(30000, 1001, at(random_below(HOUR)), &ticker));
    return ticker;
}

int main(int argc, char **argv) {
    srandom(argc > 1 ? (unsigned)atoi(argv[1]) : 1);
    puts("| ns per tick | simtick | nexosim | empty call | speed-up | worst period |\n|---|--:|--:|--:|--:|--:|");
    compare_next(INSIDE, "`next`, inside a period");
    compare_next(JUMPS, "`next`, jumps of many periods");
    compare_next(RANDOM, "`next`, random times over a century");
    compare_next(TICK_TO_TICK, "`next`, tick to tick");
    compare_next(FILL, "`fill`");
    compare_unpaced_steps();

    puts("\n| ns per tick | first | second | ratio |\n|---|--:|--:|--:|");
    compare_kinds("30000/1001 Hz and 33 ms, tick to tick", TICK_TO_TICK, camera(), every(33 * MS));
    compare_kinds("30000/1001 Hz and 33 ms, random times", RANDOM, camera(), every(33 * MS));
    compare_kinds("30000/1001 Hz and 33 ms, `fill`", FILL, camera(), every(33 * MS));
    compare_kinds("merges of 64 and of 2, tick to tick", TICK_TO_TICK, merge_of(64), merge_of(2));
    return 0;
}
