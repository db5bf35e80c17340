// Rules about real time, checked on clocks that a busy machine cannot disturb.
#define ON_DEFAULT_CLOCK
#include "shorthand.h"

static fixture fake, *const r = &fake;

static void open_behind(bool with_descriptor) {
    int descriptor;
    open_fake(r, every(MS));
    if (with_descriptor) CHECK_OK(simtick_pacer_descriptor(r->pacer, &descriptor));
    EXPECT_TICK(r, SEC, MS);
}

static void a_drain_ends_after_a_millisecond_and_only_with_the_descriptor_open(void) {
    open_behind(true);
    EXPECT_TICK(r, SEC + MS - 1, 2 * MS);
    EXPECT_NOTHING(r, SEC + MS + 1);
    EXPECT_TICK(r, SEC + 5 * MS, 3 * MS);
    EXPECT_TICK(r, SEC + 6 * MS - 1, 4 * MS);
    r->wall += SEC;
    CHECK_OK(wait_for(r, 1));
    close_fixture(r);

    open_behind(false);
    EXPECT_TICK(r, 2 * SEC, 2 * MS);
    close_fixture(r);
}

static void the_end_of_a_drain_does_not_count_as_asking(void) {
    int descriptor;
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_pacer_descriptor(r->pacer, &descriptor));
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    EXPECT_NOTHING(r, 25 * MS);
    EXPECT_TICK(r, 28 * MS, 20 * MS);
    CHECK(r->step.overrun && NANOS(r->step.work) == 18 * MS);
    close_fixture(r);
}

// As if the thread that reads the clock were preempted just afterwards, while the pacer takes ten steps.
static simtick_time read_and_fall_behind(void *unused) {
    (void)unused;
    uint64_t reading = r->wall;
    set_default_clock(read_wall, r);
    r->wall += 10 * MS;
    CHECK_EQUAL(drain(r), 10);
    return at(reading);
}

static void steps_that_overtake_a_change_of_speed_bring_no_stall(void) {
    open_fake(r, every(SEC));
    CHECK_OK(simtick_control_set_speed(r->control, 1000));
    EXPECT_DEADLINE(r, MS, SEC);
    set_default_clock(read_and_fall_behind, NULL);
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    EXPECT_NOTHING(r, 11 * MS);
    EXPECT_DEADLINE(r, 11 * MS + SEC, 12 * SEC);
    close_fixture(r);
}

static simtick_time run_and_stall_at_9_ms(void *unused) {
    (void)unused;
    return at(r->wall = r->wall < 9 * MS ? r->wall + 10 * US : 45 * MS);
}

static void a_stall_in_the_middle_of_the_spin_is_skipped(void) {
    open_fake(r, every(10 * MS));
    set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
    CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, SIMTICK_WAIT_SPIN));
    set_default_clock(run_and_stall_at_9_ms, NULL);
    CHECK_OK(wait_step(r));
    CHECK_STEP(r, TICK, 40 * MS);
    CHECK(r->step.skipped == 3 && !r->step.overrun);
    close_fixture(r);
}

// It stands still while the thread is preempted.
static simtick_time processor_time(void *unused) {
    (void)unused;
    return at(read_clock(CLOCK_THREAD_CPUTIME_ID));
}

static void the_lag_includes_the_time_spent_on_new_events(void) {
    for (int on_host_clock = 0; on_host_clock < 2; on_host_clock++) {
        CHECK_OK(simtick_pacer_new_with_inbox(NULL, at(0), SIMTICK_MAX_INBOX, &r->pacer));
        CHECK_OK(simtick_pacer_control(r->pacer, &r->control));
        set_default_clock(on_host_clock ? NULL : processor_time, NULL);
        if (on_host_clock) CHECK_OK(simtick_pacer_set_clock(r->pacer, processor_time, NULL));
        set_policy(r, SIMTICK_OVERRUN_FAIL, 5 * MS);
        for (uint64_t event = SIMTICK_MAX_INBOX; event > 0; event--) schedule(r, event, 0);

        uint64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
        CHECK_OK(simtick_pacer_start_at(r->pacer, at(start)));
        simtick_status status = wait_for(r, 0);
        double late = (double)(read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
        CHECK_STEP(r, EVENT, 1);
        CHECK_BETWEEN(NANOS(r->step.lag), 0.9 * late - MS, late);
        CHECK_EQUAL(status, NANOS(r->step.lag) > 5 * MS ? SIMTICK_LATE : SIMTICK_OK);
        close_fixture(r);
    }
}

static uint64_t rate, origin;

static simtick_time racing_clock(void *unused) {
    (void)unused;
    uint64_t nanos = real_now() - origin;
    return pair(nanos / SEC * rate + nanos % SEC * rate / SEC, nanos % SEC * rate % SEC);
}

// A busy machine can make any tick late, but not one in every ten for ever.
static void a_host_clock_is_followed_as_closely_at_any_rate(void) {
    const uint64_t rates[] = {1, 86400, 31536000};
    set_default_clock(NULL, NULL);
    for (int row = 0; row < 3; row++) {
        rate = rates[row], origin = real_now();
        open_real(r, every(rate * MS));
        CHECK_OK(simtick_pacer_set_clock(r->pacer, racing_clock, NULL));
        for (int punctual = 0; punctual < 10;) {
            CHECK(real_now() < origin + 100 * SEC);
            CHECK_OK(wait_step(r));
            punctual = simtick_duration_to_secs(r->step.lag) / (double)rate < 0.0005 ? punctual + 1 : 0;
        }
        close_fixture(r);
    }
}

int main(void) {
    RUN(a_drain_ends_after_a_millisecond_and_only_with_the_descriptor_open);
    RUN(the_end_of_a_drain_does_not_count_as_asking);
    RUN(steps_that_overtake_a_change_of_speed_bring_no_stall);
    RUN(a_stall_in_the_middle_of_the_spin_is_skipped);
    RUN(the_lag_includes_the_time_spent_on_new_events);
    RUN(a_host_clock_is_followed_as_closely_at_any_rate);
    return 0;
}
