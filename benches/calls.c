// The cost of each call from C. Prints "name, tab, nanoseconds"; run.py puts the interfaces side by side.
#include <math.h>

#include "bench.h"

enum { CALLS = 2000 };

#define REPORT(name, per, body) \
    do { \
        double nanos; \
        TIME(nanos, CALLS * (per), for (uint64_t call = 0; call < CALLS; call++) { body; }); \
        printf("%s\t%g\n", name, nanos); \
    } while (0)

static simtick_status next_second(void *unused, simtick_time time, simtick_time *tick) {
    (void)unused;
    *tick = pair(time.secs + 1, 0);
    return SIMTICK_OK;
}

static simtick_time stopped_clock(void *unused) {
    (void)unused;
    return at(0);
}

static simtick_ticker *merge_of(size_t count) {
    simtick_ticker *members[64], *merged;
    for (size_t member = 0; member < count; member++) members[member] = every(MS + 140009 * member);
    CHECK_OK(simtick_ticker_new_merged((const simtick_ticker *const *)members, count, &merged));
    for (size_t member = 0; member < count; member++) simtick_ticker_free(members[member]);
    return merged;
}

static void report_next(const char *name, simtick_ticker *ticker) {
    simtick_time time = at(0);
    REPORT(name, 1, simtick_ticker_next(ticker, time, &time));
    simtick_ticker_free(ticker);
}

static void tickers(void) {
    simtick_ticker *rate, *custom;
    simtick_time ticks[1024], time = at(0);
    uint64_t answer;
    CHECK_OK(simtick_ticker_new_rate(30000, 1001, at(0), &rate));
    CHECK_OK(simtick_ticker_new_custom(next_second, NULL, NULL, &custom));
    report_next("next, periodic", every(MS));
    REPORT("next, rate", 1, simtick_ticker_next(rate, time, &time));
    report_next("next, custom", custom);
    report_next("next, merge of 2", merge_of(2));
    report_next("next, merge of 8", merge_of(8));
    report_next("next, merge of 64", merge_of(64));
    REPORT("next, past the year 2242", 1, simtick_ticker_next(rate, pair(UINT64_MAX / 2 + call, 0), &time));
    REPORT("fill of 8, per tick", 8, simtick_ticker_fill(rate, pair(call, 0), ticks, 8, NULL));
    REPORT("fill of 1024, per tick", 1024, simtick_ticker_fill(rate, pair(call, 0), ticks, 1024, NULL));
    REPORT("due", 1, simtick_ticker_due(rate, pair(call, 0), &answer));
    REPORT("count", 1, simtick_ticker_count(rate, at(0), pair(call << 20, 0), &answer));
    REPORT("nth", 1, simtick_ticker_nth(rate, at(0), call << 20 | 1, &time));
    REPORT("delay_until", 1, simtick_ticker_delay_until(rate, at(call)));
    REPORT("ticker, new and free", 1, simtick_ticker_free(every(MS + call)));
    REPORT("time_from_secs and to_secs", 1, simtick_time_from_secs(simtick_time_to_secs(at(call * MS)), &time));
    simtick_ticker_free(rate);
}

static void pacers(void) {
    fixture r;
    simtick_snapshot seen;
    simtick_duration left;
    int descriptor;
    REPORT("pacer, new and free", 1, (open_real(&r, NULL), close_fixture(&r)));
    open_real(&r, every(1));
    REPORT("wait, a tick that is due", 1, wait_step(&r));
    CHECK_OK(simtick_control_set_speed(r.control, INFINITY));
    REPORT("wait, infinite speed", 1, wait_step(&r));
    close_fixture(&r);

    simtick_ticker *hourly = every(HOUR);
    open_real(&r, every(HOUR));
    REPORT("poll, nothing due", 1, wait_for(&r, 0));
    REPORT("time_left", 1, simtick_pacer_time_left(r.pacer, NULL, &left));
    REPORT("inject and wait", 1, (simtick_control_inject(r.control, call), wait_step(&r)));
    REPORT("schedule and wait", 1, (simtick_control_schedule(r.control, at(NANOS(r.step.time) + 1), 0), wait_step(&r)));
    REPORT("set_speed", 1, simtick_control_set_speed(r.control, (double)(1 + call % 2)));
    REPORT("pause, step and resume", 1,
           (simtick_control_pause(r.control), simtick_control_step(r.control, 1), simtick_control_resume(r.control)));
    REPORT("snapshot", 1, simtick_control_snapshot(r.control, &seen));
    REPORT("reset_statistics and poll", 1, (simtick_control_reset_statistics(r.control), wait_for(&r, 0)));
    REPORT("halt, wait and restart", 1, (simtick_control_halt(r.control), wait_step(&r), simtick_pacer_restart(r.pacer, at(0))));
    REPORT("start_at_utc and poll", 1, (simtick_pacer_start_at_utc(r.pacer, pair(UINT64_MAX, 0)), wait_for(&r, 0)));
    REPORT("set_ticker", 1, simtick_pacer_set_ticker(r.pacer, hourly));
    REPORT("set_overrun and set_wait_mode", 1,
           (simtick_pacer_set_overrun(r.pacer, 0, span(0)), simtick_pacer_set_wait_mode(r.pacer, 0)));
    CHECK_OK(simtick_pacer_restart(r.pacer, at(0)));
    CHECK_OK(simtick_pacer_descriptor(r.pacer, &descriptor));
    REPORT("poll, with a descriptor", 1, wait_for(&r, 0));
    close_fixture(&r);

    open_real(&r, hourly);
    CHECK_OK(simtick_pacer_set_clock(r.pacer, stopped_clock, NULL));
    REPORT("wake and poll, host clock", 1, (simtick_control_wake(r.control), wait_for(&r, 0)));
    close_fixture(&r);
}

int main(void) {
    tickers();
    pacers();
    return 0;
}
