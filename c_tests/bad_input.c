// Bad input gets its status, leaves the handle usable and loses nothing.
#include <math.h>

#include "fixture.h"

static const simtick_time bad_time = {0, 1000000000};
static const simtick_duration bad_duration = {0, 1000000000};

static void ticker_constructors(void) {
    simtick_ticker *made, *good = every(MS), *full;
    CHECK_REFUSED(simtick_ticker_new_periodic(span(0), &made), PERIOD);
    CHECK_REFUSED(simtick_ticker_new_periodic(bad_duration, &made), NANOS);
    CHECK_REFUSED(simtick_ticker_new_anchored(span(0), at(0), &made), PERIOD);
    CHECK_REFUSED(simtick_ticker_new_anchored(span(1), bad_time, &made), NANOS);
    CHECK_REFUSED(simtick_ticker_new_rate(0, 1, at(0), &made), ARGUMENT);
    CHECK_REFUSED(simtick_ticker_new_rate(1, 0, at(0), &made), PERIOD);
    CHECK_REFUSED(simtick_ticker_new_rate(SEC + 1, 1, at(0), &made), PERIOD);
    CHECK_REFUSED(simtick_ticker_new_rate(1, 1, bad_time, &made), NANOS);
    CHECK_REFUSED(simtick_ticker_new_custom(NULL, NULL, NULL, &made), NULL);
    CHECK_REFUSED(simtick_ticker_clone(NULL, &made), NULL);
    CHECK_NULL(simtick_ticker_new_periodic(span(1), NULL));

    const simtick_ticker *members[65];
    for (int member = 0; member < 65; member++) members[member] = good;
    CHECK_REFUSED(simtick_ticker_new_merged(members, 0, &made), ARGUMENT);
    CHECK_REFUSED(simtick_ticker_new_merged(members, 65, &made), ARGUMENT);
    CHECK_REFUSED(simtick_ticker_new_merged(NULL, 1, &made), NULL);
    CHECK_OK(simtick_ticker_new_merged(members, 64, &full));
    members[1] = full;
    CHECK_REFUSED(simtick_ticker_new_merged(members, 2, &made), ARGUMENT);
    members[1] = NULL;
    CHECK_REFUSED(simtick_ticker_new_merged(members, 2, &made), NULL);
    simtick_ticker_free(full);
    simtick_ticker_free(good);
    simtick_ticker_free(NULL);
}

static void ticker_queries(void) {
    simtick_ticker *ticker;
    simtick_time tick;
    uint64_t count;
    CHECK_OK(simtick_ticker_new_periodic(span(SEC), &ticker));
    CHECK_NULL(simtick_ticker_next(NULL, at(0), &tick));
    CHECK_NULL(simtick_ticker_next(ticker, at(0), NULL));
    CHECK_NULL(simtick_ticker_fill(ticker, at(0), NULL, 1, NULL));
    CHECK_NULL(simtick_ticker_due(ticker, at(0), NULL));
    CHECK_NULL(simtick_ticker_delay_until(NULL, at(0)));
    CHECK_EQUAL(simtick_ticker_next(ticker, bad_time, &tick), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_ticker_fill(ticker, bad_time, &tick, 1, NULL), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_ticker_fill(ticker, at(0), &tick, SIZE_MAX, NULL), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_ticker_delay_until(ticker, bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_ticker_nth(ticker, at(0), 0, &tick), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_ticker_count(ticker, at(1), at(0), &count), SIMTICK_ERR_ARGUMENT);
    CHECK_OK(simtick_ticker_next(ticker, at(3), &tick));
    CHECK_TIME(tick, pair(1, 3));
    CHECK_EQUAL(simtick_ticker_next(ticker, bad_time, &tick), SIMTICK_ERR_NANOS);
    simtick_ticker_free(ticker);
}

static void pacer_calls(void) {
    simtick_pacer *made;
    CHECK_REFUSED(simtick_pacer_new(NULL, bad_time, &made), NANOS);
    CHECK_REFUSED(simtick_pacer_new_with_inbox(NULL, at(0), 0, &made), ARGUMENT);
    CHECK_REFUSED(simtick_pacer_new_with_inbox(NULL, at(0), SIMTICK_MAX_INBOX + 1, &made), ARGUMENT);

    fixture r;
    open_fake(&r, every(10 * MS));
    EXPECT_TICK(&r, 10 * MS, 10 * MS);
    r.wall = 45 * MS;
    simtick_time past = at(10 * MS - 1);
    CHECK_NULL(simtick_pacer_wait(NULL, NULL, NULL, &r.step));
    CHECK_NULL(simtick_pacer_wait(r.pacer, NULL, NULL, NULL));
    CHECK_NULL(simtick_pacer_set_clock(r.pacer, NULL, NULL));
    CHECK_NULL(simtick_pacer_control(r.pacer, NULL));
    CHECK_NULL(simtick_pacer_descriptor(r.pacer, NULL));
    CHECK_NULL(simtick_pacer_time_left(r.pacer, NULL, NULL));
    CHECK_NULL(simtick_pacer_finish(NULL, NULL));
    CHECK_NULL(simtick_pacer_cancel(NULL, NULL, NULL));
    CHECK_NULL(simtick_pacer_clear_halt(NULL));
    CHECK_NULL(simtick_pacer_set_spin(NULL, span(0), span(0)));
    CHECK_NULL(simtick_control_now(NULL, &past));
    CHECK_NULL(simtick_control_now(r.control, NULL));
    CHECK_NULL(simtick_control_pause_at(NULL, at(HOUR)));
    CHECK_NULL(simtick_control_halt(NULL));
    CHECK_NULL(simtick_control_snapshot(r.control, NULL));
    CHECK_EQUAL(simtick_pacer_wait(r.pacer, &bad_time, NULL, &r.step), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_wait(r.pacer, NULL, &bad_duration, &r.step), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_wait(r.pacer, &past, NULL, &r.step), SIMTICK_ERR_PAST);
    CHECK_EQUAL(simtick_pacer_start_at(r.pacer, bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_start_at_utc(r.pacer, bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_restart(r.pacer, bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_set_overrun(r.pacer, SIMTICK_OVERRUN_SKIP, bad_duration), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_set_overrun(r.pacer, 4, span(0)), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_pacer_set_wait_mode(r.pacer, 3), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_pacer_set_spin(r.pacer, span(2), span(1)), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_pacer_set_spin(r.pacer, span(0), bad_duration), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_finish(r.pacer, &bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_finish(r.pacer, &past), SIMTICK_ERR_PAST);
    CHECK_EQUAL(simtick_control_pause_at(r.control, bad_time), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_control_pause_at(r.control, past), SIMTICK_ERR_PAST);
    CHECK_EQUAL(simtick_control_schedule(r.control, bad_time, 0), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_control_schedule(r.control, at(10 * MS), 0), SIMTICK_ERR_PAST);
    const double speeds[] = {0.0, -0.0, -1.0, -INFINITY, NAN};
    for (int speed = 0; speed < 5; speed++)
        CHECK_EQUAL(simtick_control_set_speed(r.control, speeds[speed]), SIMTICK_ERR_ARGUMENT);
    CHECK_STEP(&r, TICK, 10 * MS);
    EXPECT_TICK(&r, 45 * MS, 20 * MS);
    EXPECT_TICK(&r, 45 * MS, 30 * MS);

    simtick_pacer_free(r.pacer);
    CHECK_EQUAL(simtick_control_halt(r.control), SIMTICK_ERR_CLOSED);
    CHECK_EQUAL(simtick_control_pause(r.control), SIMTICK_ERR_CLOSED);
    CHECK_EQUAL(simtick_control_pause_at(r.control, at(HOUR)), SIMTICK_ERR_CLOSED);
    CHECK_EQUAL(simtick_control_now(r.control, &past), SIMTICK_ERR_CLOSED);
    CHECK_EQUAL(simtick_control_inject(r.control, 0), SIMTICK_ERR_CLOSED);
    CHECK_EQUAL(simtick_control_schedule(r.control, at(0), 0), SIMTICK_ERR_CLOSED);
    simtick_control_free(r.control);
    simtick_pacer_free(NULL);
    simtick_control_free(NULL);
}

static void a_full_inbox_loses_nothing(void) {
    fixture r;
    open_fake(&r, NULL);
    for (uint64_t token = 1; token <= SIMTICK_DEFAULT_INBOX; token++)
        CHECK_OK(simtick_control_schedule(r.control, at(token), token));
    EXPECT_NOTHING(&r, 0);
    CHECK_EQUAL(simtick_control_inject(r.control, 0), SIMTICK_ERR_FULL);
    CHECK_EQUAL(simtick_control_schedule(r.control, at(SEC), 0), SIMTICK_ERR_FULL);
    EXPECT_EVENT(&r, 1, 1, 1);
    CHECK_OK(simtick_control_schedule(r.control, at(SIMTICK_DEFAULT_INBOX + 1), SIMTICK_DEFAULT_INBOX + 1));
    for (uint64_t token = 2; token <= SIMTICK_DEFAULT_INBOX + 1; token++) EXPECT_EVENT(&r, SEC, token, token);
    EXPECT_NOTHING(&r, HOUR);
    close_fixture(&r);
}

static simtick_time read_pair(void *time) { return *(simtick_time *)time; }

static void a_broken_ticker_or_clock_fails_the_wait_until_it_is_mended(void) {
    fixture r;
    uint64_t stride = 0;
    simtick_time reading = bad_time;
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_custom(add_stride, &stride, NULL, &ticker));
    open_real(&r, ticker);
    CHECK_OK(simtick_pacer_set_clock(r.pacer, read_pair, &reading));
    CHECK_OK(simtick_control_inject(r.control, 7));
    CHECK_EQUAL(wait_step(&r), SIMTICK_ERR_NOT_FUTURE);
    stride = MS;
    CHECK_EQUAL(wait_step(&r), SIMTICK_ERR_NANOS);
    reading = at(HOUR);
    EXPECT_EVENT(&r, 0, 0, 7);
    EXPECT_NOTHING(&r, 0);
    reading = at(HOUR + MS);
    EXPECT_TICK(&r, 0, MS);
    close_fixture(&r);
}

static simtick_time meddling_clock(void *user) {
    fixture *r = user;
    CHECK_EQUAL(wait_step(r), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_pacer_restart(r->pacer, at(0)), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_pacer_finish(r->pacer, NULL), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_pacer_cancel(r->pacer, NULL, NULL), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_pacer_clear_halt(r->pacer), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_pacer_enable_trace(r->pacer), SIMTICK_ERR_BUSY);
    simtick_pacer_free(r->pacer);
    CHECK_OK(simtick_control_wake(r->control));
    CHECK_OK(simtick_control_now(r->control, &(simtick_time){0, 0}));
    return at(r->wall);
}

static simtick_status meddling_ticker(void *user, simtick_time time, simtick_time *tick) {
    simtick_ticker *self = *(simtick_ticker **)user, *copy, *other = every(MS);
    CHECK_EQUAL(simtick_ticker_next(self, time, tick), SIMTICK_ERR_BUSY);
    CHECK_EQUAL(simtick_ticker_clone(self, &copy), SIMTICK_ERR_BUSY);
    simtick_ticker_free(self);
    simtick_status status = simtick_ticker_next(other, time, tick);
    simtick_ticker_free(other);
    return status;
}

static void meddling_release(void *self) {
    CHECK_EQUAL(simtick_ticker_delay_until(*(simtick_ticker **)self, at(0)), SIMTICK_ERR_BUSY);
    simtick_ticker_free(*(simtick_ticker **)self);
}

static void a_callback_may_use_every_handle_but_its_own(void) {
    fixture r;
    open_fake(&r, every(MS));
    CHECK_OK(simtick_pacer_set_clock(r.pacer, meddling_clock, &r));
    EXPECT_DEADLINE(&r, MS, MS);
    close_fixture(&r);

    simtick_ticker *ticker;
    simtick_time tick;
    CHECK_OK(simtick_ticker_new_custom(meddling_ticker, &ticker, meddling_release, &ticker));
    CHECK_OK(simtick_ticker_next(ticker, at(0), &tick));
    CHECK_TIME(tick, at(MS));
    simtick_ticker_free(ticker);
}

int main(void) {
    RUN(ticker_constructors);
    RUN(ticker_queries);
    RUN(pacer_calls);
    RUN(a_full_inbox_loses_nothing);
    RUN(a_broken_ticker_or_clock_fails_the_wait_until_it_is_mended);
    RUN(a_callback_may_use_every_handle_but_its_own);
    return 0;
}
