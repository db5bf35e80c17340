// Short forms of the calls that tests make most. Times are in nanoseconds.
#ifndef SHORTHAND_H
#define SHORTHAND_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "fixture.h"

#define NO_LIMIT UINT64_MAX
// What time_left gives for SIMTICK_IDLE.
#define IDLE UINT64_MAX

// The `limit` argument for a number of nanoseconds, or for NO_LIMIT.
#define LIMIT(nanos) ((nanos) == NO_LIMIT ? NULL : &(simtick_time){(nanos) / SEC, (nanos) % SEC})

static inline simtick_status poll_to(fixture *r, uint64_t limit) {
    return simtick_pacer_wait(r->pacer, LIMIT(limit), &(simtick_duration){0, 0}, &r->step);
}

static inline void finish_to(fixture *r, uint64_t limit) { CHECK_OK(simtick_pacer_finish(r->pacer, LIMIT(limit))); }

static inline void finish(fixture *r) { finish_to(r, NO_LIMIT); }

static inline void finish_at(fixture *r, uint64_t wall) {
    r->wall = wall;
    finish(r);
}

// Takes every step that is due, and counts them.
static inline uint64_t drain(fixture *r) {
    uint64_t steps = 0;
    simtick_status status;
    while ((status = wait_for(r, 0)) == SIMTICK_OK) steps++;
    CHECK_EQUAL(status, SIMTICK_TIMEOUT);
    return steps;
}

static inline uint64_t time_left(fixture *r, uint64_t limit) {
    simtick_duration left;
    simtick_status status = simtick_pacer_time_left(r->pacer, LIMIT(limit), &left);
    if (status == SIMTICK_IDLE) return IDLE;
    CHECK_OK(status);
    return NANOS(left);
}

static inline uint64_t now_of(const simtick_control *control) {
    simtick_time now;
    CHECK_OK(simtick_control_now(control, &now));
    return NANOS(now);
}

static inline void set_policy(fixture *r, uint32_t policy, uint64_t tolerance) {
    CHECK_OK(simtick_pacer_set_overrun(r->pacer, policy, span(tolerance)));
}

static inline void restart(fixture *r, uint64_t time) { CHECK_OK(simtick_pacer_restart(r->pacer, at(time))); }

static inline void schedule(fixture *r, uint64_t time, uint64_t token) {
    CHECK_OK(simtick_control_schedule(r->control, at(time), token));
}

static inline void inject(fixture *r, uint64_t token) { CHECK_OK(simtick_control_inject(r->control, token)); }

// A ticker whose ticks the pacer cannot know without asking.
static inline simtick_ticker *custom_every(uint64_t *stride) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_custom(add_stride, stride, NULL, &ticker));
    return ticker;
}

// The same numbers on every system, from any seed.
static inline uint64_t draw(uint64_t *seed, uint64_t bound) {
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (*seed >> 24) % bound;
}

// Waits for another thread or process. Only a hang lasts this long.
#define AWAIT(condition) \
    for (uint64_t give_up = real_now() + 100 * SEC; !(condition); nap(200 * US)) \
        check_that(real_now() < give_up, #condition, __FILE__, __LINE__)

#define GETS(r, status) CHECK_EQUAL(wait_for(r, 0), SIMTICK_##status)
#define GETS_NOTHING(r) GETS(r, TIMEOUT)
#define GETS_TICK(r, nanos) (GETS(r, OK), CHECK_STEP(r, TICK, nanos))
#define GETS_EVENT(r, nanos, value) (GETS(r, OK), CHECK_STEP(r, EVENT, nanos), CHECK_EQUAL((r)->step.token, value))
#define GETS_LIMIT(r, nanos) (CHECK_OK(poll_to(r, nanos)), CHECK_STEP(r, LIMIT, nanos))

#endif
