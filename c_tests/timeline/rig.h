// A timeline with its control and its pacers.
#ifndef RIG_H
#define RIG_H

#include <unistd.h>

#include "../shorthand.h"

static struct rig {
    // Null for a timeline of threads.
    const char *name;
    simtick_timeline *timeline;
    simtick_control *control;
    fixture pacers[SIMTICK_MAX_PACERS];
} rig;

// Children inherit the name, and no other test that is running has it.
static inline void name_rig(void) {
    static char name[64];
    snprintf(name, sizeof name, "test-%ld-%" PRIu64, (long)getpid(), read_clock(CLOCK_REALTIME));
    rig.name = name;
}

#ifdef __linux__
#define RUN_UNNAMED_AND_NAMED(test) (rig.name = NULL, RUN(test), name_rig(), fputs("named: ", stdout), RUN(test))
#else
#define RUN_UNNAMED_AND_NAMED RUN
#endif

static inline void leave(fixture *r) {
    close_fixture(r);
    r->pacer = NULL, r->control = NULL;
}

static inline void close_rig(void) {
    simtick_control_free(rig.control);
    simtick_timeline_free(rig.timeline);
    rig.control = NULL, rig.timeline = NULL;
    for (int place = 0; place < SIMTICK_MAX_PACERS; place++) leave(&rig.pacers[place]);
}

static inline void open_rig(uint32_t members) {
    CHECK_OK(simtick_timeline_open(rig.name, at(0), members, &rig.timeline));
    CHECK_OK(simtick_timeline_control(rig.timeline, &rig.control));
}

static inline void attach_rig(void) {
    close_rig();
    CHECK_OK(simtick_timeline_attach(rig.name, &rig.timeline));
    CHECK_OK(simtick_timeline_control(rig.timeline, &rig.control));
}

// The clock plays no part at infinite speed, so one thread can poll every pacer and know what it must get.
static inline void open_fast_rig(uint32_t members) {
    open_rig(members);
    CHECK_OK(simtick_control_set_speed(rig.control, INFINITY));
}

// A period of 0 gives a pacer with no ticker.
static inline fixture *join_rig(uint64_t period, simtick_role role) {
    fixture *r = rig.pacers;
    while (r->pacer) r++;
    simtick_ticker *ticker = NULL;
    if (period) CHECK_OK(simtick_ticker_new_periodic(span(period), &ticker));
    CHECK_OK(simtick_timeline_join(rig.timeline, ticker, &role, &r->pacer));
    CHECK_OK(simtick_pacer_control(r->pacer, &r->control));
    simtick_ticker_free(ticker);
    return r;
}

#define JOIN(period, ...) join_rig(period, (simtick_role){__VA_ARGS__})

static inline void finish_all(void) {
    for (int place = 0; place < SIMTICK_MAX_PACERS; place++)
        if (rig.pacers[place].pacer) finish(&rig.pacers[place]);
}

// Polls the pacers in turn until a whole round brings no step, and counts the steps.
static inline uint64_t drain_all(void) {
    uint64_t steps = 0, before;
    finish_all();
    do {
        before = steps;
        for (int place = 0; place < SIMTICK_MAX_PACERS; place++)
            if (rig.pacers[place].pacer) steps += drain(&rig.pacers[place]);
    } while (steps > before);
    return steps;
}

// Gives a row with an id of 0 if no pacer has that name. Of several, it gives the last to have joined.
static inline simtick_pacer_info row_of(const char *name) {
    simtick_pacer_info rows[SIMTICK_MAX_PACERS], found = {.id = 0};
    size_t count;
    CHECK_OK(simtick_timeline_list(rig.timeline, rows, SIMTICK_MAX_PACERS, &count));
    for (size_t row = 0; row < count; row++)
        if (strcmp(rows[row].name, name) == 0 && rows[row].id > found.id) found = rows[row];
    return found;
}

// How many more pacers can join.
static inline int free_places(void) {
    simtick_pacer *joined[SIMTICK_MAX_PACERS + 1];
    const simtick_role role = {.observer = 1, .inbox = 1};
    simtick_status status;
    int count = 0;
    while ((status = simtick_timeline_join(rig.timeline, NULL, &role, &joined[count])) == SIMTICK_OK)
        CHECK(++count <= SIMTICK_MAX_PACERS);
    CHECK_EQUAL(status, SIMTICK_ERR_FULL);
    for (int place = 0; place < count; place++) simtick_pacer_free(joined[place]);
    return count;
}

static inline simtick_snapshot rig_snapshot(void) { return snapshot_of(&(fixture){.control = rig.control}); }

#define CHECK_NOW(nanos) CHECK_EQUAL(now_of(rig.control), nanos)
#define IS(name, doing) (row_of(name).id != 0 && row_of(name).activity == SIMTICK_ACTIVITY_##doing)
#define TAKES_TICK(r, nanos) (GETS_TICK(r, nanos), finish(r))
#define GETS_RESTART(r, nanos) (GETS(r, RESTARTED), CHECK_TIME((r)->step.time, at(nanos)))
#define AWAITS_TICK(r, nanos) (CHECK_OK(wait_step(r)), CHECK_STEP(r, TICK, nanos))

#endif
