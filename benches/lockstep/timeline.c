// simtick: the members of a named timeline, and a pacer that is alone.
#include <math.h>

#include "race.h"

static simtick_pacer *pacer;

static simtick_ticker *ticker_of(const race *r, unsigned member) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_anchored(span(stride_of(r, member) * ROUND), at(ROUND), &ticker));
    return ticker;
}

static void set_speed(const race *r) {
    simtick_control *control;
    CHECK_OK(simtick_pacer_control(pacer, &control));
    CHECK_OK(simtick_control_set_speed(control, r->paced ? 1 : INFINITY));
    simtick_control_free(control);
}

void join_timeline(const char *name, unsigned members, const race *r, unsigned member) {
    simtick_timeline *timeline;
    simtick_ticker *ticker = ticker_of(r, member);
    CHECK_OK(simtick_timeline_open(name, at(0), members, &timeline));
    CHECK_OK(simtick_timeline_join(timeline, ticker, &(simtick_role){.rank = r->ranked ? (int32_t)member : 0}, &pacer));
    simtick_timeline_free(timeline);
    simtick_ticker_free(ticker);
    set_speed(r);
}

static void enter_shared(const race *r, unsigned member) { join_timeline(race_name, r->members, r, member); }

static void enter_alone(const race *r, unsigned member) {
    simtick_ticker *ticker = ticker_of(r, member);
    CHECK_OK(simtick_pacer_new(ticker, at(0), &pacer));
    simtick_ticker_free(ticker);
    set_speed(r);
}

static void start_at(uint64_t origin) { CHECK_OK(simtick_pacer_start_at(pacer, at(origin))); }

void advance_pacer_to(uint64_t round) {
    simtick_step step;
    CHECK_OK(simtick_pacer_wait(pacer, NULL, NULL, &step));
    CHECK_EQUAL(NANOS(step.time), round * ROUND);
}

void free_pacer(void) { simtick_pacer_free(pacer); }

const contender shared_timeline = {NULL, enter_shared, start_at, advance_pacer_to, free_pacer};
const contender lone_pacer = {NULL, enter_alone, start_at, advance_pacer_to, free_pacer};
