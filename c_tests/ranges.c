// Extreme speeds, ages and readings give exact answers.
#include "shorthand.h"

static fixture fake, *const r = &fake;
static simtick_time reading;

static const uint64_t millennium = UINT64_C(31536000000);

static simtick_time read_reading(void *unused) {
    (void)unused;
    return reading;
}

static void start(simtick_duration period, double speed, simtick_time first_reading) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_periodic(period, &ticker));
    open_real(r, ticker);
    reading = first_reading;
    CHECK_OK(simtick_pacer_set_clock(r->pacer, read_reading, NULL));
    CHECK_OK(simtick_control_set_speed(r->control, speed));
    GETS_NOTHING(r);
}

static void deadlines_are_exact_at_any_speed_and_reading(void) {
    const struct {
        uint64_t period_secs;
        double speed;
        uint64_t wait_secs;
    } cases[] = {
        {millennium, 1, millennium}, {UINT64_C(1) << 60, 0x1p60, 1}, {1, 0x1p-50, UINT64_C(1) << 50}, {86400, 86400, 1},
    };
    const uint64_t origins[] = {0, UINT64_C(1) << 31, millennium, UINT64_C(1) << 63};
    for (int row = 0; row < 4; row++)
        for (int origin = 0; origin < 4; origin++) {
            simtick_duration left;
            start((simtick_duration){cases[row].period_secs, 0}, cases[row].speed, pair(origins[origin], 0));
            CHECK_OK(simtick_pacer_time_left(r->pacer, NULL, &left));
            CHECK(left.secs == cases[row].wait_secs && left.nanos == 0);
            reading = pair(origins[origin] + left.secs - 1, SEC - 1);
            GETS_NOTHING(r);
            reading = pair(origins[origin] + left.secs, 0);
            GETS(r, OK);
            CHECK_TIME(r->step.time, pair(cases[row].period_secs, 0));
            close_fixture(r);
        }
}

static void a_lag_of_a_thousand_years_is_reported_and_slipped_exactly(void) {
    start(span(SEC), 1, at(0));
    set_policy(r, SIMTICK_OVERRUN_SLIP, 0);
    reading = pair(millennium + 1, 7);
    GETS_TICK(r, SEC);
    CHECK(r->step.lag.secs == millennium && r->step.lag.nanos == 7);
    CHECK_EQUAL(time_left(r, NO_LIMIT), SEC);
    close_fixture(r);
}

static void now_and_an_injection_are_exact_after_a_thousand_years(void) {
    simtick_time now;
    start((simtick_duration){9 * millennium, 0}, 2, at(0));
    reading = pair(millennium, 7);
    inject(r, 1);
    GETS(r, OK);
    CHECK_TIME(r->step.time, pair(2 * millennium, 14));
    CHECK_OK(simtick_control_now(r->control, &now));
    CHECK_TIME(now, r->step.time);
    close_fixture(r);
}

static void the_longest_timeout_and_tolerance_do_not_wrap(void) {
    const simtick_duration longest = {UINT64_MAX, SEC - 1};
    open_real(r, every(2 * MS));
    CHECK_OK(simtick_pacer_set_overrun(r->pacer, SIMTICK_OVERRUN_FAIL, longest));
    CHECK_OK(simtick_pacer_wait(r->pacer, NULL, &longest, &r->step));
    close_fixture(r);
}

static void now_returns_at_any_speed(void) {
    for (double speed = 1; speed < 1e30; speed *= 10) {
        simtick_time before = at(0), now;
        open_real(r, NULL);
        CHECK_OK(simtick_control_set_speed(r->control, speed));
        finish(r);
        for (int look = 0; look < 100; look++, before = now) {
            CHECK_OK(simtick_control_now(r->control, &now));
            CHECK(simtick_time_compare(before, now) <= 0);
        }
        close_fixture(r);
    }
}

int main(void) {
    RUN(deadlines_are_exact_at_any_speed_and_reading);
    RUN(a_lag_of_a_thousand_years_is_reported_and_slipped_exactly);
    RUN(now_and_an_injection_are_exact_after_a_thousand_years);
    RUN(the_longest_timeout_and_tolerance_do_not_wrap);
    RUN(now_returns_at_any_speed);
    return 0;
}
