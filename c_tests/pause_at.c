// Pausing at an exact time, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

static void pause_at(uint64_t time) { CHECK_OK(simtick_control_pause_at(r->control, at(time))); }

#define CHECK_PAUSED_AT(nanos) \
    (CHECK_EQUAL(now_of(r->control), nanos), CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_PAUSED))

static void every_step_up_to_and_at_the_time_comes_at_any_speed(void) {
    const double speeds[] = {0.01, 1, 1e9, INFINITY};
    for (int row = 0; row < 4; row++)
        for (uint64_t time = 30 * MS; time <= 35 * MS; time += 5 * MS) {
            open_fake(r, every(10 * MS));
            CHECK_OK(simtick_control_set_speed(r->control, speeds[row]));
            pause_at(time);
            schedule(r, time, 1);
            schedule(r, time + 1, 2);
            finish(r);
            r->wall = HOUR;
            CHECK_EQUAL(drain(r), 4);
            CHECK_TIME(r->step.time, at(time));
            CHECK_PAUSED_AT(time);
            CHECK_EQUAL(time_left(r, NO_LIMIT), IDLE);
            close_fixture(r);
        }
}

static void a_limit_at_the_time_comes_too(void) {
    open_fake(r, every(10 * MS));
    pause_at(10 * MS);
    r->wall = SEC;
    CHECK_OK(poll_to(r, 10 * MS));
    CHECK_STEP(r, TICK, 10 * MS);
    GETS_LIMIT(r, 10 * MS);
    GETS_NOTHING(r);
    CHECK_PAUSED_AT(10 * MS);
    close_fixture(r);
}

static void with_resume_it_runs_until_the_time(void) {
    open_fake(r, every(10 * MS));
    pause_at(15 * MS);
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    EXPECT_NOTHING(r, 15 * MS - 1);
    CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_RUNNING);
    EXPECT_NOTHING(r, SEC);
    CHECK_PAUSED_AT(15 * MS);

    pause_at(25 * MS);
    CHECK_OK(simtick_control_resume(r->control));
    GETS_NOTHING(r);
    EXPECT_DEADLINE(r, SEC + 5 * MS, 20 * MS);
    EXPECT_NOTHING(r, 2 * SEC);
    CHECK_PAUSED_AT(25 * MS);

    pause_at(25 * MS);
    CHECK_OK(simtick_control_resume(r->control));
    GETS_NOTHING(r);
    EXPECT_NOTHING(r, 3 * SEC);
    CHECK_PAUSED_AT(25 * MS);

    CHECK_OK(simtick_control_resume(r->control));
    GETS_NOTHING(r);
    EXPECT_DEADLINE(r, 3 * SEC + 5 * MS, 30 * MS);
    close_fixture(r);
}

static void a_later_call_replaces_it_and_a_restart_clears_it(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    pause_at(20 * MS);
    pause_at(90 * MS);
    pause_at(50 * MS);
    CHECK_EQUAL(drain(r), 5);
    pause_at(70 * MS);
    CHECK_OK(simtick_control_resume(r->control));
    restart(r, 0);
    for (uint64_t time = 10 * MS; time <= 100 * MS; time += 10 * MS) GETS_TICK(r, time);
    close_fixture(r);
}

static void a_restart_to_where_time_already_stands_clears_it_too(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    restart(r, 50 * MS);
    pause_at(60 * MS);
    restart(r, 50 * MS);
    GETS_TICK(r, 60 * MS);
    GETS_TICK(r, 70 * MS);
    close_fixture(r);
}

static void neither_a_skip_nor_single_steps_pass_it(void) {
    open_fake(r, every(10 * MS));
    set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
    pause_at(35 * MS);
    EXPECT_TICK(r, SEC, 30 * MS);
    GETS_NOTHING(r);
    pause_at(55 * MS);
    CHECK_OK(simtick_control_step(r->control, 10));
    CHECK_EQUAL(drain(r), 2);
    CHECK_PAUSED_AT(55 * MS);
    pause_at(60 * MS);
    CHECK_OK(simtick_control_step(r->control, 10));
    CHECK_EQUAL(drain(r), 1);
    CHECK_PAUSED_AT(60 * MS);
    close_fixture(r);
}

static void a_single_step_that_lands_on_it_clears_it(void) {
    open_fake(r, every(10 * MS));
    GETS_NOTHING(r);
    CHECK_OK(simtick_control_pause(r->control));
    pause_at(20 * MS);
    CHECK_OK(simtick_control_step(r->control, 2));
    CHECK_EQUAL(drain(r), 2);
    CHECK_OK(simtick_control_resume(r->control));
    GETS_NOTHING(r);
    EXPECT_DEADLINE(r, 10 * MS, 30 * MS);
    close_fixture(r);
}

static void a_time_before_now_is_refused_and_the_earlier_call_stands(void) {
    open_fake(r, every(10 * MS));
    pause_at(25 * MS);
    EXPECT_NOTHING(r, 7 * MS);
    CHECK_EQUAL(simtick_control_pause_at(r->control, at(7 * MS - 1)), SIMTICK_ERR_PAST);
    r->wall = SEC;
    CHECK_EQUAL(drain(r), 2);
    CHECK_PAUSED_AT(25 * MS);
    close_fixture(r);
}

int main(void) {
    RUN(every_step_up_to_and_at_the_time_comes_at_any_speed);
    RUN(a_limit_at_the_time_comes_too);
    RUN(with_resume_it_runs_until_the_time);
    RUN(a_later_call_replaces_it_and_a_restart_clears_it);
    RUN(a_restart_to_where_time_already_stands_clears_it_too);
    RUN(neither_a_skip_nor_single_steps_pass_it);
    RUN(a_single_step_that_lands_on_it_clears_it);
    RUN(a_time_before_now_is_refused_and_the_earlier_call_stands);
    return 0;
}
