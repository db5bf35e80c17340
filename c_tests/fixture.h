// A pacer with its control, on the real clock or on one that the test sets.
#ifndef FIXTURE_H
#define FIXTURE_H

#include <pthread.h>
#include <time.h>

#include "check.h"
#ifdef ON_DEFAULT_CLOCK
#include "default_clock.h"
#endif

typedef struct fixture {
    simtick_pacer *pacer;
    simtick_control *control;
    simtick_step step;
    uint64_t wall;
} fixture;

static inline simtick_ticker *every(uint64_t period) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_anchored(span(period), at(0), &ticker));
    return ticker;
}

// A custom ticker's callback.
static inline simtick_status add_stride(void *stride, simtick_time time, simtick_time *tick) {
    return simtick_time_add(time, span(*(uint64_t *)stride), tick);
}

// Frees the ticker, which may be null.
static inline void open_real(fixture *r, simtick_ticker *ticker) {
    CHECK_OK(simtick_pacer_new(ticker, at(0), &r->pacer));
    CHECK_OK(simtick_pacer_control(r->pacer, &r->control));
    simtick_ticker_free(ticker);
}

static inline simtick_time read_wall(void *r) { return at(((fixture *)r)->wall); }

// Time 0 belongs to wall 0. The fake is a host's clock, or the default one in a build with ON_DEFAULT_CLOCK.
static inline void open_fake(fixture *r, simtick_ticker *ticker) {
    open_real(r, ticker);
    r->wall = 0;
#ifdef ON_DEFAULT_CLOCK
    set_default_clock(read_wall, r);
#else
    CHECK_OK(simtick_pacer_set_clock(r->pacer, read_wall, r));
#endif
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(0)));
}

static inline void close_fixture(fixture *r) {
    simtick_pacer_free(r->pacer);
    simtick_control_free(r->control);
}

static inline simtick_status wait_step(fixture *r) { return simtick_pacer_wait(r->pacer, NULL, NULL, &r->step); }

static inline simtick_status wait_for(fixture *r, uint64_t nanos) {
    simtick_duration timeout = span(nanos);
    return simtick_pacer_wait(r->pacer, NULL, &timeout, &r->step);
}

static inline simtick_status poll_at(fixture *r, uint64_t wall) {
    r->wall = wall;
    return wait_for(r, 0);
}

static inline simtick_snapshot snapshot_of(const fixture *r) {
    simtick_snapshot snapshot;
    CHECK_OK(simtick_control_snapshot(r->control, &snapshot));
    return snapshot;
}

#define CHECK_STEP(r, kind, nanos) \
    (CHECK_EQUAL((r)->step.cause, SIMTICK_CAUSE_##kind), CHECK_TIME((r)->step.time, at(nanos)))
#define EXPECT_NOTHING(r, wall) CHECK_EQUAL(poll_at(r, wall), SIMTICK_TIMEOUT)
#define EXPECT_TICK(r, wall, nanos) (CHECK_OK(poll_at(r, wall)), CHECK_STEP(r, TICK, nanos))
#define EXPECT_EVENT(r, wall, nanos, value) \
    (CHECK_OK(poll_at(r, wall)), CHECK_STEP(r, EVENT, nanos), CHECK_EQUAL((r)->step.token, value))
// The tick comes at this reading, and not a nanosecond sooner.
#define EXPECT_DEADLINE(r, wall, nanos) (EXPECT_NOTHING(r, (wall)-1), EXPECT_TICK(r, wall, nanos))

static inline uint64_t real_now(void) {
    simtick_time now = simtick_time_now();
    return NANOS(now);
}

static inline uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SEC + (uint64_t)now.tv_nsec;
}

static inline void nap(uint64_t nanos) {
    struct timespec length = {(time_t)(nanos / SEC), (long)(nanos % SEC)};
    nanosleep(&length, NULL);
}

static inline pthread_t spawn(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

static inline void join(pthread_t thread) { CHECK_EQUAL(pthread_join(thread, NULL), 0); }

static inline void *halt_soon(void *r) {
    nap(20 * MS);
    CHECK_OK(simtick_control_halt(((fixture *)r)->control));
    return NULL;
}

#endif
