// The overrun policies and the statistics, on a fake clock.
#include "fixture.h"

static fixture fake, *const r = &fake;

static void open_with_policy(simtick_ticker *ticker, uint32_t policy, uint64_t tolerance) {
    open_fake(r, ticker);
    CHECK_OK(simtick_pacer_set_overrun(r->pacer, policy, span(tolerance)));
}

static void take_the_first_of_10_ms_ticks(uint32_t policy, uint64_t tolerance) {
    open_with_policy(every(10 * MS), policy, tolerance);
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
}

static void catching_up_delivers_every_tick(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_CATCH_UP, 0);
    for (uint64_t time = 20 * MS; time <= 40 * MS; time += 10 * MS) EXPECT_TICK(r, 45 * MS, time);
    EXPECT_DEADLINE(r, 50 * MS, 50 * MS);
    CHECK_EQUAL(snapshot_of(r).overruns, 3);
    close_fixture(r);
}

static void skipping_delivers_the_latest_tick(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SKIP, 0);
    EXPECT_TICK(r, 45 * MS, 40 * MS);
    CHECK(r->step.skipped == 2 && NANOS(r->step.lag) == 5 * MS);
    EXPECT_DEADLINE(r, 50 * MS, 50 * MS);
    CHECK_EQUAL(snapshot_of(r).skipped, 2);
    close_fixture(r);

    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SKIP, 25 * MS);
    EXPECT_TICK(r, 45 * MS, 20 * MS);
    close_fixture(r);
}

static void skipping_stops_at_an_event_and_keeps_the_due_bits(void) {
    simtick_ticker *members[] = {every(10 * MS), every(25 * MS)}, *merged;
    CHECK_OK(simtick_ticker_new_merged((const simtick_ticker *const *)members, 2, &merged));
    simtick_ticker_free(members[0]);
    simtick_ticker_free(members[1]);
    open_with_policy(merged, SIMTICK_OVERRUN_SKIP, 0);
    CHECK_OK(simtick_control_schedule(r->control, at(50 * MS), 1));
    EXPECT_TICK(r, 65 * MS, 40 * MS);
    CHECK(r->step.skipped == 4 && r->step.due == 3);
    EXPECT_EVENT(r, 65 * MS, 50 * MS, 1);
    EXPECT_TICK(r, 65 * MS, 60 * MS);
    CHECK(r->step.skipped == 2 && r->step.due == 3);
    close_fixture(r);
}

static void a_year_of_nanosecond_ticks_is_skipped_in_one_step(void) {
    const uint64_t year = 8766 * HOUR;
    open_with_policy(every(1), SIMTICK_OVERRUN_SKIP, 0);
    EXPECT_TICK(r, year, year);
    CHECK_EQUAL(r->step.skipped, year - 1);
    close_fixture(r);
}

static void slipping_forgives_the_backlog(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SLIP, 0);
    EXPECT_TICK(r, 45 * MS, 20 * MS);
    EXPECT_DEADLINE(r, 55 * MS, 30 * MS);
    close_fixture(r);
}

static void a_stall_does_not_freeze_a_slipping_host(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SLIP, 50 * MS);
    const uint64_t wall = 8 * HOUR + 10 * MS;
    EXPECT_TICK(r, wall, 20 * MS);
    CHECK_EQUAL(NANOS(r->step.lag), 8 * HOUR - 10 * MS);
    for (uint64_t time = 30 * MS; time <= 70 * MS; time += 10 * MS) EXPECT_TICK(r, wall, time);
    EXPECT_DEADLINE(r, wall + 10 * MS, 80 * MS);
    CHECK_EQUAL(NANOS(snapshot_of(r).forgiven), 8 * HOUR - 60 * MS);
    close_fixture(r);
}

static void failing_still_delivers_the_step(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_FAIL, 0);
    CHECK_EQUAL(poll_at(r, 45 * MS), SIMTICK_LATE);
    CHECK_STEP(r, TICK, 20 * MS);
    CHECK_EQUAL(poll_at(r, 45 * MS), SIMTICK_LATE);
    CHECK_STEP(r, TICK, 30 * MS);
    CHECK_OK(simtick_pacer_set_overrun(r->pacer, SIMTICK_OVERRUN_FAIL, span(5 * MS)));
    EXPECT_TICK(r, 45 * MS, 40 * MS);
    EXPECT_NOTHING(r, 45 * MS);
    CHECK_EQUAL(poll_at(r, 55 * MS + 1), SIMTICK_LATE);
    close_fixture(r);
}

static void oversleeping_is_not_blamed_on_the_model(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SLIP, 0);
    CHECK_OK(simtick_control_schedule(r->control, at(20 * MS), 1));
    EXPECT_NOTHING(r, 12 * MS);
    EXPECT_EVENT(r, 27 * MS, 20 * MS, 1);
    EXPECT_TICK(r, 27 * MS, 20 * MS);
    CHECK_EQUAL(NANOS(r->step.lag), 7 * MS);
    CHECK_OK(simtick_control_schedule(r->control, at(21 * MS), 2));
    EXPECT_EVENT(r, 27 * MS, 21 * MS, 2);
    EXPECT_DEADLINE(r, 30 * MS, 30 * MS);
    CHECK_EQUAL(snapshot_of(r).overruns, 0);
    close_fixture(r);
}

static void injections_neither_cause_an_overrun_nor_are_skipped(void) {
    take_the_first_of_10_ms_ticks(SIMTICK_OVERRUN_SKIP, 0);
    EXPECT_NOTHING(r, 10 * MS);
    for (uint64_t token = 1; token <= 2; token++) CHECK_OK(simtick_control_inject(r->control, token));
    for (uint64_t token = 1; token <= 2; token++) EXPECT_EVENT(r, 22 * MS, 20 * MS, token);
    EXPECT_TICK(r, 22 * MS, 20 * MS);
    CHECK_EQUAL(snapshot_of(r).overruns, 0);

    for (uint64_t token = 3; token <= 4; token++) CHECK_OK(simtick_control_inject(r->control, token));
    EXPECT_EVENT(r, 35 * MS, 30 * MS, 3);
    CHECK_OK(simtick_control_inject(r->control, 5));
    EXPECT_EVENT(r, 45 * MS, 30 * MS, 4);
    EXPECT_TICK(r, 95 * MS, 40 * MS);
    EXPECT_EVENT(r, 95 * MS, 45 * MS, 5);
    close_fixture(r);
}

static void a_snapshot_adds_up_and_can_be_reset(void) {
    open_fake(r, every(20 * MS));
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    for (uint64_t tick = 1; tick <= 200; tick++) {
        EXPECT_NOTHING(r, r->wall + 2500 * US);
        EXPECT_TICK(r, tick * 10 * MS + (tick == 7 ? 5 * MS : tick % 50 == 1 ? 15 : 0), tick * 20 * MS);
    }
    simtick_snapshot seen = snapshot_of(r);
    CHECK_TIME(seen.time, at(4 * SEC));
    CHECK(seen.state == SIMTICK_STATE_RUNNING && seen.requested_speed == 2 && seen.achieved_speed == 2);
    CHECK(seen.ticks == 200 && seen.events == 0 && seen.overruns == 0);
    CHECK(NANOS(seen.lateness_p50) == 0 && NANOS(seen.lateness_p99) == 15 && NANOS(seen.lateness_max) == 5 * MS);
    CHECK(seen.load > 0.248 && seen.load <= 0.25);

    CHECK_OK(simtick_control_reset_statistics(r->control));
    seen = snapshot_of(r);
    CHECK(seen.ticks == 0 && NANOS(seen.lateness_max) == 0 && seen.load == 0 && NANOS(seen.time) == 4 * SEC);
    EXPECT_NOTHING(r, r->wall);
    EXPECT_TICK(r, 2020 * MS, 4020 * MS);
    seen = snapshot_of(r);
    CHECK(seen.ticks == 1 && NANOS(seen.lateness_p50) == 10 * MS && seen.achieved_speed == 1);
    close_fixture(r);
}

int main(void) {
    RUN(catching_up_delivers_every_tick);
    RUN(skipping_delivers_the_latest_tick);
    RUN(skipping_stops_at_an_event_and_keeps_the_due_bits);
    RUN(a_year_of_nanosecond_ticks_is_skipped_in_one_step);
    RUN(slipping_forgives_the_backlog);
    RUN(a_stall_does_not_freeze_a_slipping_host);
    RUN(failing_still_delivers_the_step);
    RUN(oversleeping_is_not_blamed_on_the_model);
    RUN(injections_neither_cause_an_overrun_nor_are_skipped);
    RUN(a_snapshot_adds_up_and_can_be_reset);
    return 0;
}
