// Which step comes when, on a fake clock.
#include "fixture.h"

static fixture fake, *const r = &fake;

static simtick_status poll_until(uint64_t wall, uint64_t limit_nanos) {
    simtick_time limit = at(limit_nanos);
    simtick_duration zero = span(0);
    r->wall = wall;
    return simtick_pacer_wait(r->pacer, &limit, &zero, &r->step);
}

static void late_wake_ups_do_not_add_up(void) {
    open_fake(r, every(2 * MS));
    for (uint64_t tick = 1; tick < 5000; tick++) {
        EXPECT_NOTHING(r, r->wall);
        EXPECT_TICK(r, tick * 2 * MS + 300 * US, tick * 2 * MS);
        CHECK_EQUAL(NANOS(r->step.lag), 300 * US);
    }
    EXPECT_DEADLINE(r, 10 * SEC, 10 * SEC);
    CHECK(r->step.due == 1 && r->step.skipped == 0 && r->step.token == 0);
    close_fixture(r);
}

static void at_one_time_the_order_is_events_as_sent_then_the_tick_then_the_limit(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_schedule(r->control, at(10 * MS), 2));
    CHECK_OK(simtick_control_inject(r->control, 9));
    EXPECT_EVENT(r, 0, 0, 9);
    CHECK_OK(simtick_control_inject(r->control, 3));
    CHECK_OK(simtick_control_schedule(r->control, at(10 * MS), 1));
    const uint64_t tokens[] = {2, 3, 1};
    for (int event = 0; event < 3; event++) EXPECT_EVENT(r, 10 * MS, 10 * MS, tokens[event]);
    CHECK_OK(poll_until(10 * MS, 10 * MS));
    CHECK_STEP(r, TICK, 10 * MS);
    CHECK_OK(poll_until(10 * MS, 10 * MS));
    CHECK_STEP(r, LIMIT, 10 * MS);
    close_fixture(r);
}

static void an_injection_follows_an_event_that_was_sent_before_it_for_its_time(void) {
    open_fake(r, NULL);
    CHECK_OK(simtick_control_schedule(r->control, at(5 * MS), 1));
    CHECK_OK(simtick_control_schedule(r->control, at(10 * MS), 2));
    EXPECT_EVENT(r, 10 * MS, 5 * MS, 1);
    CHECK_OK(simtick_control_inject(r->control, 3));
    EXPECT_EVENT(r, 10 * MS, 10 * MS, 2);
    EXPECT_EVENT(r, 10 * MS, 10 * MS, 3);
    close_fixture(r);
}

static void an_injection_has_the_time_of_its_arrival_and_jumps_no_tick(void) {
    open_fake(r, every(10 * MS));
    EXPECT_NOTHING(r, 0);
    CHECK_OK(simtick_control_inject(r->control, 1));
    EXPECT_EVENT(r, 4 * MS, 4 * MS, 1);
    CHECK_OK(simtick_control_inject(r->control, 2));
    EXPECT_EVENT(r, 45 * MS, 10 * MS, 2);
    EXPECT_TICK(r, 45 * MS, 10 * MS);
    close_fixture(r);
}

static void a_flood_of_injections_and_a_backlog_of_ticks_take_turns(void) {
    open_fake(r, every(MS));
    EXPECT_NOTHING(r, 0);
    CHECK_OK(simtick_control_inject(r->control, 1));
    for (uint64_t turn = 1; turn < 100; turn++) {
        EXPECT_EVENT(r, SEC, turn * MS, turn);
        CHECK_OK(simtick_control_inject(r->control, turn + 1));
        EXPECT_TICK(r, SEC, turn * MS);
    }
    close_fixture(r);
}

static void a_restart_anchors_anew_and_keeps_events_and_phase(void) {
    open_fake(r, every(20 * MS));
    EXPECT_TICK(r, 20 * MS, 20 * MS);
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    EXPECT_NOTHING(r, 50 * SEC);
    EXPECT_DEADLINE(r, 50 * SEC + 20 * MS, 20 * MS);
    CHECK_EQUAL(snapshot_of(r).overruns, 0);

    CHECK_OK(simtick_control_schedule(r->control, at(25 * MS), 1));
    CHECK_OK(simtick_control_schedule(r->control, at(120 * MS), 2));
    CHECK_OK(simtick_pacer_restart(r->pacer, at(105 * MS)));
    EXPECT_EVENT(r, HOUR, 105 * MS, 1);
    EXPECT_EVENT(r, HOUR + 15 * MS, 120 * MS, 2);
    CHECK_OK(simtick_pacer_restart(r->pacer, at(120 * MS)));
    EXPECT_TICK(r, 2 * HOUR, 120 * MS);
    close_fixture(r);
}

static void a_restart_clears_only_a_reported_halt(void) {
    open_fake(r, every(HOUR));
    CHECK_OK(simtick_control_halt(r->control));
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
    CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
    CHECK_OK(simtick_control_halt(r->control));
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
    CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_HALTED);
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    EXPECT_NOTHING(r, 0);
    close_fixture(r);
}

static simtick_status no_ticks(void *user, simtick_time time, simtick_time *tick) {
    (void)user, (void)time, (void)tick;
    return SIMTICK_END;
}

static void events_and_limits_outlive_the_ticker(void) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_custom(no_ticks, NULL, NULL, &ticker));
    open_fake(r, ticker);
    CHECK_OK(simtick_control_schedule(r->control, at(MS), 1));
    EXPECT_EVENT(r, MS, MS, 1);
    CHECK_EQUAL(wait_step(r), SIMTICK_END);
    CHECK_OK(poll_until(SEC, SEC));
    CHECK_STEP(r, LIMIT, SEC);
    close_fixture(r);

    open_fake(r, every(SEC));
    CHECK_OK(simtick_pacer_restart(r->pacer, pair(UINT64_MAX, 0)));
    CHECK_OK(simtick_control_schedule(r->control, pair(UINT64_MAX, 5), 1));
    EXPECT_NOTHING(r, 0);
    CHECK_OK(poll_at(r, 5));
    CHECK_TIME(r->step.time, pair(UINT64_MAX, 5));
    CHECK_EQUAL(wait_step(r), SIMTICK_ERR_OVERFLOW);
    close_fixture(r);
}

static void a_new_ticker_doubles_and_loses_no_tick(void) {
    simtick_ticker *five = every(5 * MS), *three = every(3 * MS);
    open_fake(r, every(10 * MS));
    EXPECT_TICK(r, SEC, 10 * MS);
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, five));
    CHECK_OK(simtick_control_schedule(r->control, at(20 * MS), 1));
    EXPECT_TICK(r, SEC, 15 * MS);
    EXPECT_EVENT(r, SEC, 20 * MS, 1);
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, three));
    EXPECT_TICK(r, SEC, 20 * MS);
    EXPECT_TICK(r, SEC, 21 * MS);
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, NULL));
    EXPECT_NOTHING(r, SEC);
    simtick_ticker_free(five);
    simtick_ticker_free(three);
    close_fixture(r);
}

static void time_does_not_follow_a_clock_backwards(void) {
    open_fake(r, every(10 * MS));
    EXPECT_TICK(r, 25 * MS, 10 * MS);
    CHECK_OK(simtick_control_inject(r->control, 1));
    EXPECT_EVENT(r, 2 * MS, 10 * MS, 1);
    EXPECT_DEADLINE(r, 20 * MS, 20 * MS);
    close_fixture(r);
}

static void the_time_left_does_not_count_as_asking(void) {
    simtick_duration left;
    simtick_time limit = at(7 * MS);
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_pacer_time_left(r->pacer, NULL, &left));
    CHECK_EQUAL(NANOS(left), 0);
    EXPECT_NOTHING(r, 3 * MS);
    CHECK_OK(simtick_pacer_time_left(r->pacer, &limit, &left));
    CHECK_EQUAL(NANOS(left), 4 * MS);
    EXPECT_TICK(r, 10 * MS, 10 * MS);
    CHECK_OK(simtick_pacer_time_left(r->pacer, NULL, &left));
    CHECK_EQUAL(NANOS(left), 10 * MS);
    EXPECT_TICK(r, 23 * MS, 20 * MS);
    CHECK_EQUAL(snapshot_of(r).overruns, 1);
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_EQUAL(simtick_pacer_time_left(r->pacer, NULL, &left), SIMTICK_IDLE);
    close_fixture(r);
}

static void a_century_ends_on_the_nanosecond(void) {
    simtick_ticker *seven_a_day;
    CHECK_OK(simtick_ticker_new_rate(7, 86400, at(0), &seven_a_day));
    open_fake(r, seven_a_day);
    const uint64_t day = 24 * HOUR, days = 36525;
    for (uint64_t tick = 1; tick <= 7 * days; tick++) {
        uint64_t time = tick / 7 * day + (tick % 7 * day + 6) / 7;
        EXPECT_NOTHING(r, time - 1);
        EXPECT_TICK(r, time + tick % 1000 * US, time);
    }
    CHECK_TIME(snapshot_of(r).time, at(days * day));
    CHECK_EQUAL(snapshot_of(r).overruns, 0);
    close_fixture(r);
}

int main(void) {
    RUN(late_wake_ups_do_not_add_up);
    RUN(at_one_time_the_order_is_events_as_sent_then_the_tick_then_the_limit);
    RUN(an_injection_follows_an_event_that_was_sent_before_it_for_its_time);
    RUN(an_injection_has_the_time_of_its_arrival_and_jumps_no_tick);
    RUN(a_flood_of_injections_and_a_backlog_of_ticks_take_turns);
    RUN(a_restart_anchors_anew_and_keeps_events_and_phase);
    RUN(a_restart_clears_only_a_reported_halt);
    RUN(events_and_limits_outlive_the_ticker);
    RUN(a_new_ticker_doubles_and_loses_no_tick);
    RUN(time_does_not_follow_a_clock_backwards);
    RUN(the_time_left_does_not_count_as_asking);
    RUN(a_century_ends_on_the_nanosecond);
    return 0;
}
