// Steps and snapshots agree with what the host measures itself, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

// Works for this long, asks for the next step, and takes it as soon as it is due.
static void work_and_wait(uint64_t work) {
    finish_at(r, r->wall + work);
    CHECK_OK(poll_at(r, r->wall + time_left(r, NO_LIMIT)));
}

static void run_steps(int steps, uint64_t work) {
    for (int step = 0; step < steps; step++) work_and_wait(work);
}

static void the_achieved_speed_is_right_after_a_reset_in_a_backlog(void) {
    open_fake(r, every(10 * MS));
    run_steps(100, 20 * MS);
    CHECK_OK(simtick_control_reset_statistics(r->control));
    run_steps(50, 20 * MS);
    CHECK_BETWEEN(snapshot_of(r).achieved_speed, 0.49, 0.51);
    CHECK_BETWEEN(snapshot_of(r).load, 0.99, 1);
    CHECK_EQUAL(snapshot_of(r).ticks, 50);
    close_fixture(r);
}

static void the_achieved_speed_is_right_after_a_change_in_a_backlog(void) {
    open_fake(r, every(10 * MS));
    run_steps(100, 20 * MS);
    CHECK_OK(simtick_control_set_speed(r->control, 3));
    run_steps(200, 5 * MS);
    CHECK_BETWEEN(snapshot_of(r).achieved_speed, 1.97, 2.03);
    close_fixture(r);
}

static void the_achieved_speed_counts_skipped_time_once(void) {
    open_fake(r, every(10 * MS));
    set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
    GETS_NOTHING(r);
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    GETS_NOTHING(r);
    EXPECT_TICK(r, 100 * MS, 200 * MS);
    EXPECT_TICK(r, 110 * MS, 220 * MS);
    CHECK_BETWEEN(snapshot_of(r).achieved_speed, 1.9, 2.1);
    close_fixture(r);
}

static void a_speed_slider_does_not_change_the_load(void) {
    open_fake(r, every(100 * MS));
    for (uint64_t millis = 0, busy_until = 0; millis <= 10000; millis++) {
        r->wall = millis * MS;
        if (millis % 16 == 0) CHECK_OK(simtick_control_set_speed(r->control, millis % 32 ? 1 : 1.000001));
        if (millis >= busy_until && wait_for(r, 0) == SIMTICK_OK) busy_until = millis + 10;
    }
    CHECK_BETWEEN(snapshot_of(r).load, 0.098, 0.102);
    close_fixture(r);
}

static void the_load_leaves_out_pauses_halts_and_infinite_speed(void) {
    open_fake(r, every(10 * MS));
    run_steps(100, 2 * MS);
    CHECK_OK(simtick_control_pause(r->control));
    GETS_NOTHING(r);
    EXPECT_NOTHING(r, r->wall + HOUR);
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    CHECK_OK(simtick_control_resume(r->control));
    for (int step = 0; step < 100; step++, r->wall += SEC) GETS(r, OK);
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    GETS_NOTHING(r);
    run_steps(100, 2 * MS);
    CHECK_OK(simtick_control_halt(r->control));
    GETS(r, HALTED);
    r->wall += HOUR;
    restart(r, 0);
    GETS_NOTHING(r);
    run_steps(100, 2 * MS);
    CHECK_BETWEEN(snapshot_of(r).load, 0.19, 0.21);
    close_fixture(r);
}

static void a_snapshot_after_a_halt_sums_up_the_run(void) {
    open_fake(r, every(10 * MS));
    run_steps(200, 20 * MS);
    CHECK_OK(simtick_control_halt(r->control));
    for (int look = 0; look < 3; look++) {
        simtick_snapshot seen = snapshot_of(r);
        CHECK(seen.state == SIMTICK_STATE_HALTED && seen.ticks == 200);
        CHECK_BETWEEN(seen.achieved_speed, 0.49, 0.51);
        CHECK_BETWEEN(seen.recent_speed, 0.49, 0.51);
        GETS(r, HALTED);
        r->wall += HOUR;
    }
    close_fixture(r);
}

static void the_recent_speed_follows_the_last_second(void) {
    open_fake(r, every(10 * MS));
    run_steps(1000, MS);
    CHECK_BETWEEN(snapshot_of(r).recent_speed, 0.99, 1.01);
    run_steps(50, 40 * MS);
    CHECK_BETWEEN(snapshot_of(r).recent_speed, 0.24, 0.26);
    CHECK_BETWEEN(snapshot_of(r).achieved_speed, 0.87, 0.88);
    CHECK_OK(simtick_control_pause(r->control));
    GETS_NOTHING(r);
    CHECK(snapshot_of(r).recent_speed == 0 && snapshot_of(r).achieved_speed == 0);
    close_fixture(r);
}

static void one_slow_frame_can_be_told_from_the_late_ones_after_it(void) {
    open_fake(r, every(10 * MS));
    run_steps(10, MS);
    CHECK(!r->step.overrun && NANOS(r->step.work) == MS);
    work_and_wait(75 * MS);
    CHECK(r->step.overrun == 1 && NANOS(r->step.work) == 75 * MS);
    for (int late = 0; late < 7; late++) {
        work_and_wait(MS);
        CHECK(r->step.overrun == 1 && NANOS(r->step.work) == MS);
    }
    work_and_wait(MS);
    CHECK(!r->step.overrun);
    simtick_snapshot seen = snapshot_of(r);
    CHECK(seen.overruns == 8 && NANOS(seen.lateness_max) == 65 * MS && NANOS(seen.lateness_max_time) == 110 * MS);
    CHECK_OK(simtick_control_reset_statistics(r->control));
    CHECK_EQUAL(NANOS(snapshot_of(r).lateness_max_time), 0);
    close_fixture(r);
}

static void a_step_that_is_not_paced_has_no_work_and_is_no_overrun(void) {
    open_fake(r, every(10 * MS));
    run_steps(2, MS);
    for (int kind = 0; kind < 3; kind++) {
        r->wall += SEC;
        if (kind == 0) inject(r, 1);
        if (kind == 1) CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
        if (kind == 2) CHECK_OK(simtick_control_pause(r->control) | simtick_control_step(r->control, 1));
        GETS(r, OK);
        CHECK(!r->step.overrun && NANOS(r->step.work) == 0 && NANOS(r->step.lag) == 0);
    }
    close_fixture(r);
}

static void time_has_started_from_the_first_wait_until_a_restart(void) {
    open_real(r, every(HOUR));
    for (int run = 0; run < 2; run++) {
        CHECK_EQUAL(snapshot_of(r).started, 0);
        GETS_NOTHING(r);
        CHECK_EQUAL(snapshot_of(r).started, 1);
        restart(r, 0);
    }
    close_fixture(r);
}

static void every_statistic_agrees_with_the_hosts_own_count(void) {
    enum { STEPS = 2000 };
    static uint64_t lags[STEPS];
    uint64_t seed = 1, worked = 0, overruns = 0, worst = 0;
    open_fake(r, every(10 * MS));
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t deadline = (step + 1) * 10 * MS, work = step ? draw(&seed, step % 50 ? 9 * MS : 90 * MS) : 0;
        bool overrun = (r->wall += work) > deadline;
        if (r->wall < deadline) {
            GETS_NOTHING(r);
            r->wall = deadline + draw(&seed, MS);
        }
        GETS_TICK(r, deadline);
        lags[step] = r->wall - deadline;
        CHECK(r->step.overrun == overrun && NANOS(r->step.work) == work && NANOS(r->step.lag) == lags[step]);
        worked += work, overruns += overrun;
        if (lags[step] > lags[worst]) worst = step;
    }
    simtick_snapshot seen = snapshot_of(r);
    CHECK(seen.ticks == STEPS && seen.overruns == overruns && NANOS(seen.lateness_max) == lags[worst]);
    CHECK_EQUAL(NANOS(seen.lateness_max_time), (worst + 1) * 10 * MS);
    CHECK_BETWEEN(seen.load * (double)r->wall / (double)worked, 0.999, 1.001);
    CHECK_BETWEEN(seen.achieved_speed * (double)r->wall / (STEPS * 10 * MS), 0.999, 1.001);

    // A percentile may be a sixteenth too high.
    const uint64_t percentiles[][2] = {{50, NANOS(seen.lateness_p50)}, {99, NANOS(seen.lateness_p99)}};
    for (int row = 0; row < 2; row++) {
        uint64_t within = 0, well_below = 0, share = STEPS * percentiles[row][0] / 100;
        for (int step = 0; step < STEPS; step++) {
            within += lags[step] <= percentiles[row][1];
            well_below += lags[step] + lags[step] / 16 < percentiles[row][1];
        }
        CHECK(well_below <= share && share <= within);
    }
    close_fixture(r);
}

static void the_load_is_counted_again_after_a_pause_at_that_was_reached_late(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_control_pause_at(r->control, at(15 * MS)));
    GETS_NOTHING(r);
    EXPECT_TICK(r, SEC, 10 * MS);
    CHECK_OK(simtick_control_resume(r->control));
    run_steps(900, 5 * MS);
    CHECK_BETWEEN(snapshot_of(r).load, 0.44, 0.51);
    close_fixture(r);
}

int main(void) {
    RUN(the_achieved_speed_is_right_after_a_reset_in_a_backlog);
    RUN(the_achieved_speed_is_right_after_a_change_in_a_backlog);
    RUN(the_achieved_speed_counts_skipped_time_once);
    RUN(a_speed_slider_does_not_change_the_load);
    RUN(the_load_leaves_out_pauses_halts_and_infinite_speed);
    RUN(a_snapshot_after_a_halt_sums_up_the_run);
    RUN(the_recent_speed_follows_the_last_second);
    RUN(one_slow_frame_can_be_told_from_the_late_ones_after_it);
    RUN(a_step_that_is_not_paced_has_no_work_and_is_no_overrun);
    RUN(time_has_started_from_the_first_wait_until_a_restart);
    RUN(every_statistic_agrees_with_the_hosts_own_count);
    RUN(the_load_is_counted_again_after_a_pause_at_that_was_reached_late);
    return 0;
}
