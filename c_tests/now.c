// The present simulation time, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

#define CHECK_NOW(nanos) CHECK_EQUAL(now_of(r->control), nanos)

static void now_runs_with_the_clock_and_stands_in_a_pause(void) {
    open_fake(r, every(SEC));
    EXPECT_NOTHING(r, 3 * MS);
    CHECK_NOW(3 * MS);
    r->wall = 7 * MS;
#ifdef ON_DEFAULT_CLOCK
    CHECK_NOW(7 * MS);
#else
    // Only the pacer reads a host's clock.
    CHECK_NOW(3 * MS);
#endif
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    GETS_NOTHING(r);
    EXPECT_NOTHING(r, 10 * MS);
    CHECK_NOW(13 * MS);
    CHECK_OK(simtick_control_pause(r->control));
    GETS_NOTHING(r);
    EXPECT_NOTHING(r, HOUR);
    CHECK_NOW(13 * MS);
    CHECK_OK(simtick_control_resume(r->control));
    GETS_NOTHING(r);
    EXPECT_NOTHING(r, HOUR + MS);
    CHECK_NOW(15 * MS);
    close_fixture(r);
}

static void now_waits_at_a_tick_an_event_and_a_limit(void) {
    open_fake(r, every(10 * MS));
    schedule(r, 14 * MS, 1);
    EXPECT_NOTHING(r, 0);
    finish_at(r, 45 * MS);
    CHECK_NOW(10 * MS);
    GETS_TICK(r, 10 * MS);
    CHECK_NOW(14 * MS);
    CHECK_OK(poll_to(r, 17 * MS));
    CHECK_NOW(17 * MS);
    GETS_LIMIT(r, 17 * MS);
    CHECK_NOW(17 * MS);
    finish(r);
    CHECK_NOW(20 * MS);
    CHECK_EQUAL(drain(r), 3);
    CHECK_NOW(45 * MS);
    close_fixture(r);
}

static void now_stands_while_a_custom_tickers_next_tick_is_unknown(void) {
    uint64_t stride = 10 * MS;
    open_fake(r, custom_every(&stride));
    EXPECT_TICK(r, 15 * MS, 10 * MS);
    CHECK_NOW(10 * MS);
    GETS_NOTHING(r);
    CHECK_NOW(15 * MS);
    close_fixture(r);
}

static void now_moves_with_the_steps_at_infinite_speed_and_in_single_steps(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    for (uint64_t time = 10 * MS; time <= 30 * SEC; time += 10 * MS) {
        GETS_TICK(r, time);
        r->wall += SEC;
        CHECK_NOW(time);
    }
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_OK(simtick_control_step(r->control, 2));
    CHECK_EQUAL(drain(r), 2);
    CHECK_NOW(30020 * MS);
    close_fixture(r);
}

static void only_a_restart_takes_now_back(void) {
    simtick_ticker *fast = every(MS);
    open_fake(r, every(SEC));
    EXPECT_NOTHING(r, 500 * MS);
    CHECK_NOW(500 * MS);

    schedule(r, 100 * MS, 1);
    CHECK_NOW(500 * MS);
    GETS_EVENT(r, 100 * MS, 1);
    CHECK_NOW(500 * MS);
    GETS_LIMIT(r, 200 * MS);
    CHECK_NOW(500 * MS);
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, fast));
    GETS_TICK(r, 201 * MS);
    CHECK_NOW(500 * MS);
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(HOUR)));
    GETS_NOTHING(r);
    CHECK_NOW(500 * MS);

    restart(r, 50 * MS);
    r->wall += SEC;
    CHECK_NOW(50 * MS);
    simtick_ticker_free(fast);
    close_fixture(r);
}

static void now_stands_in_a_pause_whatever_the_limit(void) {
    open_fake(r, NULL);
    CHECK_EQUAL(poll_to(r, 45 * MS), SIMTICK_TIMEOUT);
    r->wall = 43 * MS;
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_EQUAL(poll_to(r, 45 * MS), SIMTICK_TIMEOUT);
    CHECK_EQUAL(poll_to(r, 39 * MS), SIMTICK_TIMEOUT);
    CHECK_NOW(43 * MS);
    close_fixture(r);
}

int main(void) {
    RUN(now_runs_with_the_clock_and_stands_in_a_pause);
    RUN(now_waits_at_a_tick_an_event_and_a_limit);
    RUN(now_stands_while_a_custom_tickers_next_tick_is_unknown);
    RUN(now_moves_with_the_steps_at_infinite_speed_and_in_single_steps);
    RUN(only_a_restart_takes_now_back);
    RUN(now_stands_in_a_pause_whatever_the_limit);
    return 0;
}
