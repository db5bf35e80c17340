// The cost of each call from C. Prints "name, tab, nanoseconds"; run.py puts the interfaces side by side.
#include <math.h>
#include <unistd.h>

#include "bench.h"

enum { CALLS = 2000 };

#define REPORT_CALLS(name, calls, per, body) \
    do { \
        double nanos; \
        TIME(nanos, (calls) * (per), for (uint64_t call = 0; call < (calls); call++) { body; }); \
        printf("%s\t%g\n", name, nanos); \
    } while (0)
#define REPORT(name, per, body) REPORT_CALLS(name, CALLS, per, body)
#define REPORT_SLOW(name, body) REPORT_CALLS(name, CALLS / 50, 1, body)

static simtick_status next_second(void *unused, simtick_time time, simtick_time *tick) {
    (void)unused;
    *tick = pair(time.secs + 1, 0);
    return SIMTICK_OK;
}

static simtick_time stopped_clock(void *unused) {
    (void)unused;
    return at(0);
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

static void steering(void) {
    fixture r;
    simtick_time now, far = pair(1u << 30, 0);
    uint64_t token = 0;
    open_real(&r, every(HOUR));
    wait_for(&r, 0);
    REPORT("now", 1, CHECK_OK(simtick_control_now(r.control, &now)));
    REPORT("pause_at", 1, CHECK_OK(simtick_control_pause_at(r.control, pair(far.secs + call, 0))));
    REPORT("schedule and cancel", 1,
           (CHECK_OK(simtick_control_schedule(r.control, far, token)), simtick_pacer_cancel(r.pacer, &token, NULL)));
    for (uint64_t other = 1; other <= 4000; other++)
        CHECK_OK(simtick_control_schedule(r.control, at(HOUR + random_below(HOUR)), other));
    REPORT_SLOW("cancel, 4000 others pending", CHECK_OK(simtick_pacer_cancel(r.pacer, &token, NULL)));
    REPORT("halt, wait and clear_halt", 1, (simtick_control_halt(r.control), wait_step(&r), simtick_pacer_clear_halt(r.pacer)));
    REPORT("set_spin", 1, simtick_pacer_set_spin(r.pacer, span(call), span(MS)));
    close_fixture(&r);
}

static void traces(void) {
    static simtick_trace_record records[SIMTICK_TRACE_LENGTH];
    fixture r;
    uint64_t cursor, missed;
    size_t count;
    open_real(&r, every(1));
    REPORT("finish and wait, a tick that is due", 1, (simtick_pacer_finish(r.pacer, NULL), wait_step(&r)));
    CHECK_OK(simtick_pacer_enable_trace(r.pacer));
    REPORT("wait, a tick that is due, traced", 1, wait_step(&r));
    REPORT_CALLS("read_trace, per record", 10, COUNT(records),
                 (cursor = 0, CHECK_OK(simtick_control_read_trace(r.control, &cursor, records, COUNT(records), &count, &missed))));
    close_fixture(&r);
}

static simtick_timeline *open_timeline(const char *name, uint32_t members) {
    simtick_timeline *timeline;
    CHECK_OK(simtick_timeline_open(name, at(0), members, &timeline));
    return timeline;
}

static simtick_pacer *join_with(const simtick_timeline *timeline, const simtick_ticker *ticker) {
    simtick_pacer *pacer;
    CHECK_OK(simtick_timeline_join(timeline, ticker, &(simtick_role){0}, &pacer));
    return pacer;
}

static void report_member(const char *row, const char *name, double speed) {
    simtick_timeline *timeline = open_timeline(name, 1);
    simtick_ticker *ticker = every(1);
    fixture r = {.pacer = join_with(timeline, ticker)};
    CHECK_OK(simtick_pacer_control(r.pacer, &r.control));
    CHECK_OK(simtick_control_set_speed(r.control, speed));
    REPORT(row, 1, CHECK_OK(wait_step(&r)));
    close_fixture(&r);
    simtick_ticker_free(ticker);
    simtick_timeline_free(timeline);
}

static void report_queries(const char *now_row, const char *list_row, uint32_t count) {
    static simtick_pacer_info listed[SIMTICK_MAX_PACERS];
    fixture members[SIMTICK_MAX_PACERS] = {0};
    simtick_timeline *timeline = open_timeline(NULL, count);
    simtick_ticker *hourly = every(HOUR);
    simtick_control *control;
    simtick_time now;
    size_t found;
    for (uint32_t member = 0; member < count; member++) members[member].pacer = join_with(timeline, hourly);
    for (uint32_t member = 0; member < count; member++) wait_for(&members[member], 0);
    CHECK_OK(simtick_timeline_control(timeline, &control));
    REPORT(now_row, 1, CHECK_OK(simtick_control_now(control, &now)));
    REPORT_SLOW(list_row, CHECK_OK(simtick_timeline_list(timeline, listed, count, &found)));
    for (uint32_t member = 0; member < count; member++) close_fixture(&members[member]);
    simtick_control_free(control);
    simtick_ticker_free(hourly);
    simtick_timeline_free(timeline);
}

static void timelines(void) {
    char name[32];
    snprintf(name, sizeof name, "bench-%d", getpid());
    REPORT_SLOW("timeline, open and free", simtick_timeline_free(open_timeline(NULL, 2)));
    REPORT_SLOW("named timeline, open and free", simtick_timeline_free(open_timeline(name, 2)));
    simtick_timeline *held = open_timeline(name, SIMTICK_MAX_PACERS), *attached;
    REPORT_SLOW("attach and free", (CHECK_OK(simtick_timeline_attach(name, &attached)), simtick_timeline_free(attached)));
    REPORT_SLOW("join and free", simtick_pacer_free(join_with(held, NULL)));
    simtick_timeline_free(held);
    report_member("member's wait, a tick that is due", NULL, 1);
    report_member("member's wait, infinite speed", NULL, INFINITY);
    report_member("member's wait, named timeline", name, 1);
    report_queries("now, 2 members", "list, 2 members", 2);
    report_queries("now, 64 members", "list, 64 members", 64);
}

int main(void) {
    uint32_t granted;
    tickers();
    pacers();
    steering();
    traces();
    timelines();
    // Last, since the boost lasts.
    REPORT_SLOW("thread_boost", simtick_thread_boost(span(MS), &granted));
    return 0;
}
