// Whatever a callback or another thread does with a control, no step starves, no timeout is outlasted and
// no error is dropped.
#include <sched.h>
#include <stdatomic.h>

#include "shorthand.h"

static fixture busy, *const r = &busy;

enum { WAKE, SCHEDULE, SPEED, PAUSE_AT, STEP, RESET, PAUSE_AND_RESUME, ACTIONS };
static int action;
static uint64_t calls;

static void act(void) {
    calls++;
    if (action == WAKE) CHECK_OK(simtick_control_wake(r->control));
    if (action == SCHEDULE) simtick_control_schedule(r->control, at(2 * HOUR), 0);
    if (action == SPEED) CHECK_OK(simtick_control_set_speed(r->control, calls % 2 ? 1 : 1.000001));
    if (action == PAUSE_AT) CHECK_OK(simtick_control_pause_at(r->control, at(2 * HOUR + calls)));
    if (action == STEP) CHECK_OK(simtick_control_step(r->control, 1));
    if (action == RESET) CHECK_OK(simtick_control_reset_statistics(r->control));
    if (action == PAUSE_AND_RESUME) CHECK_OK(simtick_control_pause(r->control) | simtick_control_resume(r->control));
}

// By its own account it takes a millisecond to read, and two calls arrive meanwhile.
static simtick_time slow_clock(void *unused) {
    (void)unused;
    act(), act();
    return at(r->wall += MS);
}

static simtick_status acting_ticker(void *stride, simtick_time time, simtick_time *tick) {
    act();
    return add_stride(stride, time, tick);
}

static void open_acting(uint64_t period, simtick_time (*clock)(void *)) {
    static uint64_t stride;
    simtick_ticker *ticker;
    stride = period;
    CHECK_OK(simtick_ticker_new_custom(acting_ticker, &stride, NULL, &ticker));
    open_fake(r, ticker);
    CHECK_OK(simtick_pacer_set_clock(r->pacer, clock, NULL));
}

static void no_call_from_a_callback_starves_a_step(void) {
    for (action = 0; action < ACTIONS; action++) {
        open_acting(10 * MS, slow_clock);
        CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, SIMTICK_WAIT_SPIN));
        for (uint64_t time = 10 * MS; time <= 1500 * MS; time += 10 * MS) {
            CHECK_OK(wait_step(r));
            CHECK_STEP(r, TICK, time);
            // Each pause may forgive the reading in which the tick fell due.
            CHECK(r->wall < time + 10 * MS + NANOS(snapshot_of(r).forgiven));
        }
        close_fixture(r);
    }
}

static int readings;

static simtick_time sleeping_clock(void *unused) {
    // Each lasts a millisecond or more, so only a few can follow the twentieth.
    CHECK(++readings < 25);
    for (uint64_t until = real_now() + MS; real_now() < until;) nap(MS);
    return slow_clock(unused);
}

static void no_call_from_a_callback_outlasts_a_timeout(void) {
    for (action = 0; action < ACTIONS; action++) {
        open_acting(HOUR, sleeping_clock);
        readings = 0;
        CHECK_EQUAL(wait_for(r, 20 * MS), SIMTICK_TIMEOUT);
        readings = 0;
        GETS_NOTHING(r);
        finish(r);
        CHECK(time_left(r, NO_LIMIT) > 0);
        close_fixture(r);
    }
}

static atomic_bool done;

static void *act_until_done(void *unused) {
    while (!done) act();
    return unused;
}

static void no_flood_from_a_thread_starves_a_step_or_outlasts_a_timeout(void) {
    for (action = 0; action < ACTIONS; action++) {
        open_real(r, every(MS));
        done = false;
        pthread_t actor = spawn(act_until_done, NULL);
        for (uint64_t time = MS; time <= 10 * MS; time += MS) {
            CHECK_OK(wait_step(r));
            CHECK_STEP(r, TICK, time);
        }
        CHECK_OK(simtick_pacer_set_ticker(r->pacer, NULL));
        CHECK_EQUAL(wait_for(r, 5 * MS), SIMTICK_TIMEOUT);
        done = true;
        join(actor);
        close_fixture(r);
    }
}

static uint64_t failing_call;

static simtick_status failing_ticker(void *unused, simtick_time time, simtick_time *tick) {
    (void)unused;
    return ++calls == failing_call ? -1000 : add_stride(&(uint64_t){MS}, time, tick);
}

static simtick_time failing_clock(void *unused) {
    (void)unused;
    return ++calls == failing_call ? pair(0, SEC) : at(r->wall);
}

// The error must come out once, from the call in which it happened.
static void run_into(simtick_status error, bool finishing) {
    int errors = 0;
    for (uint64_t ticks = 0; ticks < 40;) {
        r->wall += 3 * MS;
        simtick_status status = finishing ? simtick_pacer_finish(r->pacer, NULL) : SIMTICK_OK;
        if (status == SIMTICK_OK) status = wait_for(r, 0);
        if (status == error) errors++;
        if (status == SIMTICK_OK) CHECK_STEP(r, TICK, (ticks += 1 + r->step.skipped) * MS);
        CHECK(status == error || status == SIMTICK_OK || status == SIMTICK_TIMEOUT);
        CHECK_EQUAL(errors, calls >= failing_call);
    }
    CHECK_EQUAL(errors, 1);
    close_fixture(r);
}

static void a_passing_error_is_reported_once_and_loses_no_tick(void) {
    enum { PACED, SKIPPING, SLIPPING, INFINITE, SINGLE_STEPS, WAYS };
    for (failing_call = 1; failing_call <= 12; failing_call++)
        for (int way = 0; way < 2 * WAYS; way++) {
            simtick_ticker *ticker;
            CHECK_OK(simtick_ticker_new_custom(failing_ticker, NULL, NULL, &ticker));
            open_fake(r, ticker);
            if (way / 2 == SKIPPING) set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
            if (way / 2 == SLIPPING) set_policy(r, SIMTICK_OVERRUN_SLIP, 0);
            if (way / 2 == INFINITE) CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
            if (way / 2 == SINGLE_STEPS)
                CHECK_OK(simtick_control_pause(r->control) | simtick_control_step(r->control, 40));
            calls = 0;
            run_into(-1000, way % 2);
        }
}

static void a_passing_bad_reading_is_reported_once_and_loses_no_tick(void) {
    for (failing_call = 1; failing_call <= 12; failing_call++)
        for (int finishing = 0; finishing < 2; finishing++) {
            open_real(r, every(MS));
            CHECK_OK(simtick_pacer_set_clock(r->pacer, failing_clock, NULL));
            calls = 0;
            run_into(SIMTICK_ERR_NANOS, finishing);
        }
}

int main(void) {
    RUN(no_call_from_a_callback_starves_a_step);
    RUN(no_call_from_a_callback_outlasts_a_timeout);
    RUN(no_flood_from_a_thread_starves_a_step_or_outlasts_a_timeout);
    RUN(a_passing_error_is_reported_once_and_loses_no_tick);
    RUN(a_passing_bad_reading_is_reported_once_and_loses_no_tick);
    return 0;
}
