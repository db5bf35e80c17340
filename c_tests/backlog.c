// What changes of speed, pauses, SKIP and SLIP do with a backlog, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

static void fall_behind_after_the_first_of_10_ms_ticks(uint64_t wall) {
    open_fake(r, every(10 * MS));
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    r->wall = wall;
}

static void small_changes_of_speed_lose_no_time_in_a_frame_loop(void) {
    open_fake(r, every(MS));
    EXPECT_NOTHING(r, 0);
    for (int frame = 0; frame < 120; frame++) {
        r->wall += 16 * MS;
        CHECK_OK(simtick_control_set_speed(r->control, frame % 2 ? 1 : 1.000001));
        CHECK_EQUAL(drain(r), 16);
    }
    CHECK_STEP(r, TICK, 1920 * MS);
    CHECK_EQUAL(NANOS(snapshot_of(r).forgiven), 0);
    close_fixture(r);
}

static void slowing_down_after_a_speed_out_of_reach_brings_no_burst(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_set_speed(r->control, 100));
    EXPECT_NOTHING(r, 0);
    while (r->wall < 10 * SEC) CHECK_OK(poll_at(r, r->wall + 2 * MS));
    CHECK_STEP(r, TICK, 50 * SEC);
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    GETS_TICK(r, 50010 * MS);
    CHECK_EQUAL(drain(r), 25);
    EXPECT_DEADLINE(r, 10010 * MS, 50270 * MS);
    close_fixture(r);
}

static void a_change_keeps_250_ms_of_backlog_at_the_new_speed(void) {
    const struct {
        double speed;
        uint64_t kept, last_at_once, next_deadline;
    } cases[] = {{0.5, 125, 140, 10010}, {2, 500, 520, 10005}, {10, 2500, 2520, 10001}};
    for (int row = 0; row < 3; row++) {
        fall_behind_after_the_first_of_10_ms_ticks(10 * SEC);
        CHECK_OK(simtick_control_set_speed(r->control, cases[row].speed));
        GETS_TICK(r, 20 * MS);
        CHECK_EQUAL(NANOS(r->step.lag), 250 * MS);
        drain(r);
        CHECK_STEP(r, TICK, cases[row].last_at_once * MS);
        EXPECT_DEADLINE(r, cases[row].next_deadline * MS, (cases[row].last_at_once + 10) * MS);
        CHECK_EQUAL(NANOS(snapshot_of(r).forgiven), (10000 - 20 - cases[row].kept) * MS);
        close_fixture(r);
    }
}

static void setting_the_same_speed_keeps_the_whole_backlog(void) {
    fall_behind_after_the_first_of_10_ms_ticks(10 * SEC);
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    CHECK_EQUAL(drain(r), 999);
    close_fixture(r);
}

static void a_change_to_infinite_speed_keeps_no_backlog(void) {
    fall_behind_after_the_first_of_10_ms_ticks(100 * MS);
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    GETS_TICK(r, 20 * MS);
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    GETS_NOTHING(r);
    EXPECT_DEADLINE(r, 110 * MS, 30 * MS);
    close_fixture(r);
}

static void a_pause_forgives_the_whole_backlog_however_short_it_is(void) {
    for (int seen = 0; seen < 2; seen++) {
        fall_behind_after_the_first_of_10_ms_ticks(45 * MS);
        CHECK_OK(simtick_control_pause(r->control));
        if (seen) GETS_NOTHING(r);
        CHECK_OK(simtick_control_resume(r->control));
        GETS_TICK(r, 20 * MS);
        EXPECT_DEADLINE(r, 55 * MS, 30 * MS);
        CHECK_EQUAL(NANOS(snapshot_of(r).forgiven), 25 * MS);
        close_fixture(r);
    }
}

static void a_change_makes_no_overrun_of_a_step_that_was_asked_for_in_time(void) {
    fall_behind_after_the_first_of_10_ms_ticks(19 * MS);
    GETS_NOTHING(r);
    r->wall = 25 * MS;
    CHECK_OK(simtick_control_set_speed(r->control, 0.1));
    GETS_TICK(r, 20 * MS);
    CHECK(!r->step.overrun && snapshot_of(r).overruns == 0);
    close_fixture(r);
}

static void ask_in_time_for_the_second_of_300_ms_ticks(uint32_t policy, uint64_t tolerance) {
    open_fake(r, every(300 * MS));
    set_policy(r, policy, tolerance);
    EXPECT_DEADLINE(r, 300 * MS, 300 * MS);
    EXPECT_NOTHING(r, 310 * MS);
}

static void skipping_drops_a_stale_tick_that_was_asked_for_in_time(void) {
    const uint64_t tolerances[] = {0, 350 * MS - 1};
    for (int row = 0; row < 2; row++) {
        ask_in_time_for_the_second_of_300_ms_ticks(SIMTICK_OVERRUN_SKIP, tolerances[row]);
        EXPECT_TICK(r, 950 * MS, 900 * MS);
        CHECK(r->step.skipped == 1 && NANOS(r->step.lag) == 50 * MS);
        EXPECT_DEADLINE(r, 1200 * MS, 1200 * MS);
        CHECK(snapshot_of(r).overruns == 0 && snapshot_of(r).skipped == 1);
        close_fixture(r);
    }
}

static void slipping_spaces_out_a_stale_tick_that_was_asked_for_in_time(void) {
    for (uint64_t tolerance = 0; tolerance <= 100 * MS; tolerance += 100 * MS) {
        ask_in_time_for_the_second_of_300_ms_ticks(SIMTICK_OVERRUN_SLIP, tolerance);
        EXPECT_TICK(r, 950 * MS, 600 * MS);
        EXPECT_DEADLINE(r, 1250 * MS - tolerance, 900 * MS);
        CHECK(snapshot_of(r).overruns == 0 && NANOS(snapshot_of(r).forgiven) == 350 * MS - tolerance);
        close_fixture(r);
    }
}

static void an_event_or_a_limit_that_is_due_makes_a_tick_slip_too(void) {
    for (int limited = 0; limited < 2; limited++) {
        uint64_t limit = limited ? 700 * MS : NO_LIMIT;
        ask_in_time_for_the_second_of_300_ms_ticks(SIMTICK_OVERRUN_SLIP, 0);
        if (!limited) schedule(r, 700 * MS, 1);
        CHECK_EQUAL(poll_to(r, limit), SIMTICK_TIMEOUT);
        r->wall = 750 * MS;
        CHECK_OK(poll_to(r, limit));
        CHECK_STEP(r, TICK, 600 * MS);
        CHECK_EQUAL(time_left(r, limit), 100 * MS);
        close_fixture(r);
    }
}

static void a_late_tick_is_left_alone_within_the_tolerance_or_until_the_next_is_due(void) {
    for (uint32_t policy = SIMTICK_OVERRUN_SKIP; policy <= SIMTICK_OVERRUN_SLIP; policy++) {
        ask_in_time_for_the_second_of_300_ms_ticks(policy, 350 * MS);
        EXPECT_TICK(r, 950 * MS, 600 * MS);
        GETS_TICK(r, 900 * MS);
        close_fixture(r);

        ask_in_time_for_the_second_of_300_ms_ticks(policy, 0);
        EXPECT_TICK(r, 900 * MS - 1, 600 * MS);
        EXPECT_DEADLINE(r, 900 * MS, 900 * MS);
        close_fixture(r);
    }
}

int main(void) {
    RUN(small_changes_of_speed_lose_no_time_in_a_frame_loop);
    RUN(slowing_down_after_a_speed_out_of_reach_brings_no_burst);
    RUN(a_change_keeps_250_ms_of_backlog_at_the_new_speed);
    RUN(setting_the_same_speed_keeps_the_whole_backlog);
    RUN(a_change_to_infinite_speed_keeps_no_backlog);
    RUN(a_pause_forgives_the_whole_backlog_however_short_it_is);
    RUN(a_change_makes_no_overrun_of_a_step_that_was_asked_for_in_time);
    RUN(skipping_drops_a_stale_tick_that_was_asked_for_in_time);
    RUN(slipping_spaces_out_a_stale_tick_that_was_asked_for_in_time);
    RUN(an_event_or_a_limit_that_is_due_makes_a_tick_slip_too);
    RUN(a_late_tick_is_left_alone_within_the_tolerance_or_until_the_next_is_due);
    return 0;
}
