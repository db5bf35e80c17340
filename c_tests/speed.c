// Speed, pause and single steps, on a fake clock.
#include <float.h>
#include <math.h>

#include "fixture.h"

static fixture fake, *const r = &fake;

static void set_speed(double speed) { CHECK_OK(simtick_control_set_speed(r->control, speed)); }

static void a_change_of_speed_does_not_reach_back(void) {
    open_fake(r, every(SEC));
    for (uint64_t time = SEC; time <= 10 * SEC; time += SEC) EXPECT_DEADLINE(r, time, time);
    set_speed(2);
    EXPECT_NOTHING(r, 10 * SEC);
    EXPECT_DEADLINE(r, 10500 * MS, 11 * SEC);
    set_speed(0.5);
    EXPECT_NOTHING(r, 10750 * MS);
    EXPECT_DEADLINE(r, 11750 * MS, 12 * SEC);
    close_fixture(r);
}

static void a_dragged_slider_loses_no_time(void) {
    open_fake(r, every(MS));
    EXPECT_NOTHING(r, 0);
    // Speeds are in 1024ths, so the distance covered is a whole number of 1024ths of a nanosecond.
    uint64_t covered = 0, speed = 1024;
    for (uint64_t change = 0; change < 20000; change++) {
        r->wall += 37001;
        covered += 37001 * speed;
        speed = 1 + change * 7919 % 4096;
        set_speed((double)speed / 1024);
        while (wait_for(r, 0) == SIMTICK_OK) continue;
    }
    CHECK_OK(simtick_control_inject(r->control, 1));
    EXPECT_EVENT(r, r->wall, covered / 1024, 1);
    CHECK_EQUAL(snapshot_of(r).ticks, covered / 1024 / MS);
    close_fixture(r);
}

static void infinite_speed_has_the_same_ticks_and_ends_without_a_stall(void) {
    open_fake(r, every(10 * MS));
    set_speed(INFINITY);
    for (uint64_t tick = 1; tick <= 5000; tick++) {
        EXPECT_TICK(r, tick, tick * 10 * MS);
        CHECK(isfinite((float)snapshot_of(r).achieved_speed));
        CHECK(NANOS(r->step.lag) == 0 && snapshot_of(r).ticks == tick);
        CHECK_TIME(snapshot_of(r).time, r->step.time);
    }
    CHECK(fabs(snapshot_of(r).achieved_speed - 1e7) < 1e4 && snapshot_of(r).overruns == 0);
    set_speed(1);
    EXPECT_NOTHING(r, SEC);
    EXPECT_DEADLINE(r, SEC + 10 * MS, 50010 * MS);
    close_fixture(r);
}

static simtick_time count_reading(void *readings) { return at(++*(uint64_t *)readings); }

static void infinite_speed_seldom_reads_the_clock(void) {
    uint64_t readings = 0;
    open_real(r, every(MS));
    CHECK_OK(simtick_pacer_set_clock(r->pacer, count_reading, &readings));
    set_speed(INFINITY);
    for (uint64_t step = 1; step <= 4000; step++) {
        simtick_time limit = at((step + 1) / 2 * MS);
        CHECK_OK(simtick_pacer_wait(r->pacer, &limit, NULL, &r->step));
    }
    CHECK_STEP(r, LIMIT, 2 * SEC);
    CHECK(readings < 20);
    close_fixture(r);
}

static void achieved_speed_and_load_start_again_at_a_change_and_leave_out_pauses(void) {
    open_fake(r, every(700 * MS));
    EXPECT_NOTHING(r, 0);
    EXPECT_TICK(r, 1400 * MS, 700 * MS);
    CHECK(snapshot_of(r).achieved_speed == 0.5);
    CHECK_OK(simtick_control_pause(r->control));
    EXPECT_NOTHING(r, 1400 * MS);
    CHECK_OK(simtick_control_step(r->control, 1));
    EXPECT_TICK(r, 2 * SEC, 1400 * MS);
    EXPECT_NOTHING(r, 3 * SEC);
    set_speed(7);
    CHECK_OK(simtick_control_resume(r->control));
    CHECK_OK(simtick_control_inject(r->control, 1));
    EXPECT_EVENT(r, 4 * SEC, 1400 * MS, 1);
    CHECK(snapshot_of(r).achieved_speed == 0 && snapshot_of(r).load == 0);
    EXPECT_TICK(r, 4200 * MS, 2100 * MS);
    CHECK(snapshot_of(r).achieved_speed == 3.5 && snapshot_of(r).load == 0.125);
    close_fixture(r);
}

static void any_positive_speed_is_safe(void) {
    open_fake(r, every(SEC));
    set_speed(DBL_MIN / 1024);
    EXPECT_NOTHING(r, 0);
    EXPECT_NOTHING(r, 100000 * HOUR);
    set_speed(DBL_MAX);
    EXPECT_NOTHING(r, 100000 * HOUR);
    for (uint64_t time = SEC; time < 9 * SEC; time += SEC) EXPECT_TICK(r, 100000 * HOUR + 1, time);
    set_speed(1);
    EXPECT_TICK(r, 100001 * HOUR, 9 * SEC);
    EXPECT_DEADLINE(r, 100001 * HOUR + 750 * MS, 10 * SEC);
    close_fixture(r);
}

static void a_pause_freezes_time_but_for_injections_and_single_steps(void) {
    open_fake(r, every(10 * MS));
    EXPECT_NOTHING(r, 0);
    CHECK_OK(simtick_control_pause(r->control));
    EXPECT_NOTHING(r, 3 * MS);
    CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_PAUSED);
    CHECK_OK(simtick_control_inject(r->control, 1));
    EXPECT_EVENT(r, SEC, 3 * MS, 1);
    CHECK_OK(simtick_control_resume(r->control));
    EXPECT_NOTHING(r, 2 * SEC);
    EXPECT_DEADLINE(r, 2007 * MS, 10 * MS);

    CHECK_OK(simtick_control_step(r->control, 5));
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_OK(simtick_control_schedule(r->control, at(15 * MS), 2));
    EXPECT_NOTHING(r, 2007 * MS);
    CHECK_OK(simtick_control_step(r->control, 2));
    EXPECT_EVENT(r, 3 * SEC, 15 * MS, 2);
    EXPECT_TICK(r, 3 * SEC, 20 * MS);
    CHECK_EQUAL(NANOS(r->step.lag), 0);
    EXPECT_NOTHING(r, 3 * SEC);
    CHECK_OK(simtick_control_step(r->control, UINT64_MAX));
    CHECK_OK(simtick_control_resume(r->control));
    EXPECT_NOTHING(r, 4 * SEC);
    EXPECT_DEADLINE(r, 4010 * MS, 30 * MS);
    close_fixture(r);
}

int main(void) {
    RUN(a_change_of_speed_does_not_reach_back);
    RUN(a_dragged_slider_loses_no_time);
    RUN(infinite_speed_has_the_same_ticks_and_ends_without_a_stall);
    RUN(infinite_speed_seldom_reads_the_clock);
    RUN(achieved_speed_and_load_start_again_at_a_change_and_leave_out_pauses);
    RUN(any_positive_speed_is_safe);
    RUN(a_pause_freezes_time_but_for_injections_and_single_steps);
    return 0;
}
