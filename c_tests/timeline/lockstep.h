// Three members that write one checksum with no lock of their own, as threads or as processes.
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

#include "rig.h"

enum { MEMBERS = 3 };
static const uint64_t periods[MEMBERS] = {200 * US, 300 * US, 100 * US}, lockstep_end = 60 * MS;

static inline uint64_t mix(uint64_t checksum, uint64_t time, int rank) {
    return (checksum ^ (time + (uint64_t)rank)) * UINT64_C(1099511628211);
}

static inline uint64_t checksum_in_order(void) {
    uint64_t checksum = 0;
    for (uint64_t time = 100 * US; time <= lockstep_end; time += 100 * US)
        for (int rank = 0; rank < MEMBERS; rank++)
            if (time % periods[rank] == 0) checksum = mix(checksum, time, rank);
    return checksum;
}

// Stalls at random between reading the checksum and writing it, and leaves at the end.
static inline void run_member(fixture *member, int rank, uint64_t *checksum) {
    uint64_t seed = (uint64_t)rank;
    for (uint64_t time = periods[rank]; time <= lockstep_end; time += periods[rank]) {
        AWAITS_TICK(member, time);
        CHECK(now_of(member->control) >= time);
        uint64_t before = *checksum;
        if (draw(&seed, 50) == 0) nap(draw(&seed, 2 * MS));
        *checksum = mix(before, time, rank);
    }
    leave(member);
}

static inline simtick_status steer_at_random(uint64_t *seed) {
    const double speeds[] = {0.5, 1, 30, INFINITY};
    simtick_time now;
    simtick_status status;
    switch (draw(seed, 6)) {
    case 0: return simtick_control_set_speed(rig.control, speeds[draw(seed, 4)]);
    case 1: return simtick_control_pause(rig.control);
    case 2: return simtick_control_step(rig.control, draw(seed, 5));
    case 3:
        status = simtick_control_now(rig.control, &now);
        if (status == SIMTICK_OK) status = simtick_control_pause_at(rig.control, at(NANOS(now) + draw(seed, 2 * MS)));
        return status == SIMTICK_ERR_PAST ? SIMTICK_OK : status;
    default: return simtick_control_resume(rig.control);
    }
}

// Also checks that `now` never goes back.
static inline void steer_until_the_run_is_over(void) {
    simtick_status status;
    simtick_time now;
    for (uint64_t seed = 1, before = 0; (status = steer_at_random(&seed)) == SIMTICK_OK; nap(draw(&seed, 500 * US)))
        if (simtick_control_now(rig.control, &now) == SIMTICK_OK) CHECK(NANOS(now) >= before), before = NANOS(now);
    CHECK_EQUAL(status, SIMTICK_ERR_CLOSED);
}

#endif
