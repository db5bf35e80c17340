// time_left, now and snapshots change nothing, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

static void time_left_does_not_fix_a_periodic_tickers_origin(void) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_periodic(span(10 * MS), &ticker));
    open_fake(r, ticker);
    time_left(r, NO_LIMIT);
    restart(r, 3 * MS);
    EXPECT_NOTHING(r, 0);
    EXPECT_DEADLINE(r, 10 * MS, 13 * MS);
    close_fixture(r);
}

static void time_left_at_the_top_of_a_frame_hides_no_work(void) {
    open_fake(r, every(10 * MS));
    set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    for (int frame = 0; frame < 100; frame++) {
        CHECK_EQUAL(time_left(r, NO_LIMIT), 10 * MS);
        CHECK_OK(poll_at(r, r->wall + 30 * MS));
    }
    simtick_snapshot seen = snapshot_of(r);
    CHECK(seen.overruns == 100 && seen.skipped == 200);
    CHECK_BETWEEN(seen.load, 0.99, 1);
    close_fixture(r);
}

static void time_left_looks_ahead_to_what_controls_have_done(void) {
    open_fake(r, every(10 * MS));
    EXPECT_NOTHING(r, 2 * MS);
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    CHECK_EQUAL(time_left(r, NO_LIMIT), 4 * MS);
    schedule(r, 8 * MS, 1);
    CHECK_EQUAL(time_left(r, NO_LIMIT), 3 * MS);
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_EQUAL(time_left(r, NO_LIMIT), IDLE);
    inject(r, 2);
    CHECK_EQUAL(time_left(r, NO_LIMIT), 0);
    close_fixture(r);
}

static void make_a_random_call(uint64_t *seed) {
    uint64_t ahead = NANOS(snapshot_of(r).time) + 1 + draw(seed, 30 * MS);
    const double speeds[] = {0.5, 1, 3, INFINITY};
    switch (draw(seed, 24)) {
    case 0: CHECK_OK(simtick_control_set_speed(r->control, speeds[draw(seed, 4)])); break;
    case 1: CHECK_OK(simtick_control_pause(r->control)); break;
    case 2:
    case 3: CHECK_OK(simtick_control_resume(r->control)); break;
    case 4: CHECK_OK(simtick_control_step(r->control, 2)); break;
    case 5: CHECK_OK(simtick_control_pause_at(r->control, at(ahead + 10 * MS))); break;
    case 6: schedule(r, ahead, 1); break;
    case 7: inject(r, 2); break;
    case 8: restart(r, draw(seed, ahead)); break;
    case 9: set_policy(r, (uint32_t)draw(seed, 4), draw(seed, 2) * 5 * MS); break;
    case 10: finish_to(r, ahead); break;
    case 11: CHECK(poll_to(r, ahead) >= 0); break;
    default: CHECK(wait_for(r, 0) >= 0);
    }
}

enum { CALLS = 300 };

typedef struct history {
    simtick_step steps[CALLS];
    simtick_snapshot end;
} history;

static void play(uint64_t seed, bool with_queries, history *seen) {
    static uint64_t stride = 10 * MS;
    uint64_t query_seed = ~seed;
    open_fake(r, seed % 2 ? every(stride) : custom_every(&stride));
    memset(&r->step, 0, sizeof r->step);
    for (int call = 0; call < CALLS; call++) {
        r->wall += draw(&seed, 5 * MS);
        if (with_queries) {
            uint64_t limit = now_of(r->control) + draw(&query_seed, 20 * MS);
            time_left(r, draw(&query_seed, 2) ? limit : NO_LIMIT);
        }
        r->wall += draw(&seed, call % 40 ? 5 * MS : SEC);
        make_a_random_call(&seed);
        seen->steps[call] = r->step;
    }
    seen->end = snapshot_of(r);
    close_fixture(r);
}

static void a_run_is_the_same_with_and_without_queries(void) {
    static history plain, queried;
    uint64_t ticks = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        play(seed, false, &plain);
        play(seed, true, &queried);
        CHECK(memcmp(&plain, &queried, sizeof plain) == 0);
        ticks += plain.end.ticks;
    }
    CHECK(ticks > 1000);
}

int main(void) {
    RUN(time_left_does_not_fix_a_periodic_tickers_origin);
    RUN(time_left_at_the_top_of_a_frame_hides_no_work);
    RUN(time_left_looks_ahead_to_what_controls_have_done);
    RUN(a_run_is_the_same_with_and_without_queries);
    return 0;
}
