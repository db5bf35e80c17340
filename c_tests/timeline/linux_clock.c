// Timelines at finite speeds, on a fake default clock.
#include "fake_wall.h"

static fixture *first, *second;

static void start_pair(uint64_t lookahead) {
    open_fake_rig(2);
    first = JOIN(10 * MS, .lookahead = span(lookahead));
    second = JOIN(10 * MS, .rank = 1, .lookahead = span(lookahead));
    finish_all();
}

static void both_tick_at(uint64_t reading, uint64_t time) {
    wall = reading - 1;
    GETS_NOTHING(second);
    TAKES_TICK_AT(first, reading, time);
    TAKES_TICK(second, time);
}

static void the_clock_is_tied_when_the_last_member_waits(void) {
    open_fake_rig(2);
    first = JOIN(10 * MS, .rank = 0), second = JOIN(10 * MS, .rank = 1);
    GETS_NOTHING(first);
    wall = HOUR;
    CHECK_NOW(0);
    GETS_NOTHING(second);
    CHECK(time_left(first, NO_LIMIT) == 10 * MS && time_left(second, NO_LIMIT) == 10 * MS);
    both_tick_at(HOUR + 10 * MS, 10 * MS);

    restart(second, 0);
    GETS_NOTHING(second);
    GETS_RESTART(first, 0);
    wall = 2 * HOUR;
    GETS_NOTHING(first);
    both_tick_at(2 * HOUR + 10 * MS, 10 * MS);
    CHECK(snapshot_of(first).overruns == 0 && snapshot_of(second).overruns == 0);
    close_rig();
}

static void speed_and_start_at_through_one_pacer_move_everybodys_deadlines(void) {
    start_pair(HOUR);
    wall = 4 * MS;
    CHECK_OK(simtick_control_set_speed(second->control, 2));
    CHECK(snapshot_of(first).requested_speed == 2 && rig_snapshot().requested_speed == 2);
    both_tick_at(7 * MS, 10 * MS);
    CHECK_OK(simtick_pacer_start_at(second->pacer, at(SEC)));
    both_tick_at(SEC + 5 * MS, 20 * MS);
    close_rig();
}

static void the_timelines_snapshot_has_the_time_state_and_speeds(void) {
    start_pair(0);
    CHECK_OK(simtick_control_set_speed(rig.control, 2));
    for (uint64_t tick = 1; tick <= 400; tick++) both_tick_at(tick * 5 * MS, tick * 10 * MS);
    wall += MS;
    simtick_snapshot seen = rig_snapshot();
    CHECK(NANOS(seen.time) == 4002 * MS && seen.state == SIMTICK_STATE_RUNNING && seen.requested_speed == 2);
    CHECK_BETWEEN(seen.achieved_speed, 1.99, 2.01);
    CHECK_BETWEEN(seen.recent_speed, 1.98, 2.02);
    close_rig();
}

static void one_members_slip_moves_everybodys_deadlines(void) {
    start_pair(0);
    set_policy(first, SIMTICK_OVERRUN_SLIP, 0);
    wall = 10 * MS;
    GETS_TICK(first, 10 * MS);
    wall = 45 * MS;
    finish(first);
    TAKES_TICK(second, 10 * MS);
    TAKES_TICK(first, 20 * MS);
    TAKES_TICK(second, 20 * MS);
    both_tick_at(55 * MS, 30 * MS);
    close_rig();
}

static void being_held_shows_in_the_lag_and_is_no_overrun(void) {
    start_pair(0);
    set_policy(second, SIMTICK_OVERRUN_FAIL, 5 * MS);
    wall = 10 * MS;
    GETS_TICK(first, 10 * MS);
    CHECK_EQUAL(time_left(second, NO_LIMIT), IDLE);
    wall = 17 * MS;
    finish(first);
    GETS(second, LATE);
    CHECK(NANOS(second->step.lag) == 7 * MS && !second->step.overrun && NANOS(second->step.work) == 0);
    close_rig();
}

static void a_skip_takes_only_ticks_that_the_order_allows(void) {
    const uint64_t tenth = SEC / 10;
    open_fake_rig(2);
    fixture *slow = JOIN(35 * tenth, .rank = 0), *skipping = JOIN(10 * tenth, .rank = 1);
    set_policy(skipping, SIMTICK_OVERRUN_SKIP, 0);
    finish_all();
    wall = 95 * tenth;
    const uint64_t skips[][2] = {{30, 2}, {60, 2}, {90, 2}};
    for (uint64_t row = 0; row < 3; row++) {
        if (row > 0) TAKES_TICK(slow, row * 35 * tenth);
        TAKES_TICK(skipping, skips[row][0] * tenth);
        CHECK_EQUAL(skipping->step.skipped, skips[row][1]);
    }
    close_rig();
}

static void now_waits_for_each_member_plus_its_lookahead(void) {
    open_fake_rig(2);
    fixture *tight = JOIN(50 * MS, .rank = 0), *loose = JOIN(10 * MS, .lookahead = span(25 * MS));
    JOIN(MS, .observer = 1);
    finish_all();
    wall = 7 * MS;
    CHECK_NOW(7 * MS);
    wall = SEC;
    CHECK_NOW(35 * MS);
    TAKES_TICK(loose, 10 * MS);
    CHECK_NOW(45 * MS);
    TAKES_TICK(loose, 20 * MS);
    CHECK(now_of(tight->control) == 50 * MS && now_of(loose->control) == 50 * MS);
    close_rig();
}

static void a_pause_is_not_before_a_now_that_was_returned(void) {
    start_pair(25 * MS);
    wall = SEC;
    CHECK_NOW(35 * MS);
    CHECK_OK(simtick_control_pause(rig.control));
    CHECK_EQUAL(drain_all(), 6);
    CHECK_NOW(35 * MS);
    wall = HOUR;
    CHECK_OK(simtick_control_resume(rig.control));
    both_tick_at(HOUR + 5 * MS, 40 * MS);
    close_rig();
}

static void a_change_of_speed_keeps_250_ms_of_the_timelines_backlog(void) {
    start_pair(0);
    wall = 10 * SEC;
    CHECK_OK(simtick_control_set_speed(rig.control, 2));
    CHECK_EQUAL(drain_all(), 2 * 51);
    both_tick_at(10005 * MS, 520 * MS);
    close_rig();
}

static void a_late_joiner_does_not_wait_out_the_time_that_has_passed(void) {
    open_fake_rig(1);
    first = JOIN(HOUR, .rank = 0);
    finish(first);
    wall = 1234 * MS;
    second = JOIN(10 * MS, .rank = 1);
    CHECK_TIME(snapshot_of(second).time, at(1234 * MS));
    TAKES_TICK_AT(second, 1240 * MS, 1240 * MS);
    CHECK(NANOS(second->step.lag) == 0 && !second->step.overrun);
    close_rig();
}

static void an_injection_is_dated_by_the_timeline(void) {
    start_pair(0);
    wall = 4 * MS;
    inject(second, 1);
    wall = 6 * MS;
    GETS_EVENT(second, 4 * MS, 1);
    close_rig();
}

static void an_observer_gets_its_steps_up_to_the_final_now(void) {
    open_fake_rig(1);
    fixture *member = JOIN(SEC, .rank = 0), *observer = JOIN(10 * MS, .observer = 1);
    finish_all();
    TAKES_TICK_AT(observer, 10 * MS, 10 * MS);
    wall = 35 * MS;
    leave(member);
    wall = HOUR;
    GETS_TICK(observer, 20 * MS);
    GETS_TICK(observer, 30 * MS);
    GETS(observer, END);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(the_clock_is_tied_when_the_last_member_waits);
    RUN_UNNAMED_AND_NAMED(speed_and_start_at_through_one_pacer_move_everybodys_deadlines);
    RUN_UNNAMED_AND_NAMED(the_timelines_snapshot_has_the_time_state_and_speeds);
    RUN_UNNAMED_AND_NAMED(one_members_slip_moves_everybodys_deadlines);
    RUN_UNNAMED_AND_NAMED(being_held_shows_in_the_lag_and_is_no_overrun);
    RUN_UNNAMED_AND_NAMED(a_skip_takes_only_ticks_that_the_order_allows);
    RUN_UNNAMED_AND_NAMED(now_waits_for_each_member_plus_its_lookahead);
    RUN_UNNAMED_AND_NAMED(a_pause_is_not_before_a_now_that_was_returned);
    RUN_UNNAMED_AND_NAMED(a_change_of_speed_keeps_250_ms_of_the_timelines_backlog);
    RUN_UNNAMED_AND_NAMED(a_late_joiner_does_not_wait_out_the_time_that_has_passed);
    RUN_UNNAMED_AND_NAMED(an_injection_is_dated_by_the_timeline);
    RUN_UNNAMED_AND_NAMED(an_observer_gets_its_steps_up_to_the_final_now);
    return 0;
}
