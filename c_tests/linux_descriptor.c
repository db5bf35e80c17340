// The pollable descriptor.
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event_loop.h"

static fixture real, *const r = &real;

static void open_watched(simtick_ticker *ticker) {
    open_real(r, ticker);
    watch(r);
}

#define EXPECT_READABLE(status) CHECK_EQUAL((status) == SIMTICK_TIMEOUT ? turn() : next_status(), status)
#define EXPECT_QUIET() (end_drain(), CHECK(!wakes_within(2)))

// A timeout that cuts a drain short does not count as asking, so one more wake-up may follow it.
static void end_drain(void) {
    if (!loop.drains || !loop.after_step) return;
    CHECK_EQUAL(turn(), SIMTICK_TIMEOUT);
    if (wakes_within(0)) GETS_NOTHING(r);
}

static void it_follows_every_control_and_goes_quiet(void) {
    open_watched(every(HOUR));
    CHECK(fcntl(loop.descriptor, F_GETFD) & FD_CLOEXEC);
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    EXPECT_QUIET();

    CHECK_OK(simtick_control_inject(r->control, 1));
    CHECK_OK(simtick_control_inject(r->control, 2));
    EXPECT_READABLE(SIMTICK_OK);
    EXPECT_READABLE(SIMTICK_OK);
    EXPECT_QUIET();

    CHECK_OK(simtick_control_wake(r->control));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    EXPECT_QUIET();

    CHECK_OK(simtick_control_pause(r->control));
    CHECK_OK(simtick_control_set_speed(r->control, 1e9));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    EXPECT_QUIET();
    CHECK_OK(simtick_control_step(r->control, 1));
    EXPECT_READABLE(SIMTICK_OK);
    EXPECT_QUIET();
    CHECK_OK(simtick_control_set_speed(r->control, 1));
    CHECK_OK(simtick_control_resume(r->control));
    EXPECT_READABLE(SIMTICK_TIMEOUT);

    pthread_t halter = spawn(halt_soon, r);
    EXPECT_READABLE(SIMTICK_HALTED);
    join(halter);
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_HALTED);
    CHECK_OK(simtick_control_wake(r->control));
    EXPECT_QUIET();
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    EXPECT_QUIET();

    simtick_ticker *fast = every(1);
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, fast));
    EXPECT_READABLE(SIMTICK_OK);
    simtick_ticker_free(fast);
    close_fixture(r);
    CHECK_EQUAL(fcntl(loop.descriptor, F_GETFD), -1);
}

static void it_is_readable_for_each_tick_and_limit_and_for_nothing_else(void) {
    open_watched(every(2 * MS));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    for (uint64_t time = 2 * MS; time <= 40 * MS; time += 2 * MS) {
        EXPECT_READABLE(SIMTICK_OK);
        CHECK_STEP(r, TICK, time);
    }
    close_fixture(r);

    open_watched(NULL);
    loop.limit = 5 * MS;
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    CHECK_OK(simtick_control_schedule(r->control, at(1), 0));
    for (int step = 0; step < 2; step++) EXPECT_READABLE(SIMTICK_OK);
    CHECK_STEP(r, LIMIT, 5 * MS);
    loop.limit = NO_LIMIT;
    EXPECT_QUIET();
    close_fixture(r);
}

static void a_custom_ticker_is_not_asked_any_sooner(void) {
    uint64_t stride = MS;
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_custom(add_stride, &stride, NULL, &ticker));
    open_watched(ticker);
    CHECK_OK(wait_step(r));
    stride = HOUR;
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    EXPECT_QUIET();
    close_fixture(r);
}

static simtick_status tick_until_3_ms(void *unused, simtick_time time, simtick_time *tick) {
    (void)unused;
    return NANOS(time) < 3 * MS ? add_stride(&(uint64_t){MS}, time, tick) : SIMTICK_END;
}

static void whatever_goes_on_after_the_end_brings_an_edge(void) {
    simtick_ticker *ticker, *endless = every(MS);
    CHECK_OK(simtick_ticker_new_custom(tick_until_3_ms, NULL, NULL, &ticker));
    open_watched(ticker);
    for (int way = 0; way < 3; way++) {
        simtick_status status;
        while ((status = next_report()) == SIMTICK_OK) continue;
        CHECK_EQUAL(status, SIMTICK_END);
        CHECK(wakes_within(PATIENCE));
        if (way == 0) restart(r, 0);
        if (way == 1) inject(r, 1);
        if (way == 2) CHECK_OK(simtick_pacer_set_ticker(r->pacer, endless));
        CHECK_OK(next_report());
    }
    simtick_ticker_free(endless);
    close_fixture(r);
}

static void an_error_leaves_it_readable_until_it_is_mended(void) {
    uint64_t stride = 0;
    open_watched(custom_every(&stride));
    for (int round = 0; round < 3; round++) EXPECT_READABLE(SIMTICK_ERR_NOT_FUTURE);
    stride = MS;
    CHECK_OK(next_report());
    close_fixture(r);
}

static void it_follows_finish_cancel_clear_halt_and_pause_at(void) {
    open_watched(NULL);
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    finish_to(r, loop.limit = 3 * MS);
    CHECK_OK(next_report());
    loop.limit = NO_LIMIT;

    schedule(r, 4 * MS, 1);
    schedule(r, 9 * MS, 2);
    CHECK_OK(simtick_pacer_cancel(r->pacer, &(uint64_t){1}, NULL));
    CHECK_OK(next_report());
    CHECK_STEP(r, EVENT, 9 * MS);

    CHECK_OK(simtick_control_halt(r->control));
    EXPECT_READABLE(SIMTICK_HALTED);
    inject(r, 3);
    EXPECT_QUIET();
    CHECK_OK(simtick_pacer_clear_halt(r->pacer));
    EXPECT_READABLE(SIMTICK_OK);

    schedule(r, HOUR, 4);
    CHECK_OK(simtick_control_pause_at(r->control, at(HOUR - 1)));
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    if (wakes_within(0)) GETS_NOTHING(r);
    EXPECT_QUIET();
    CHECK_OK(simtick_control_resume(r->control));
    EXPECT_READABLE(SIMTICK_OK);
    close_fixture(r);
}

static void time_left_does_not_set_it(void) {
    open_watched(NULL);
    loop.limit = 50 * MS;
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    CHECK_EQUAL(time_left(r, NO_LIMIT), IDLE);
    CHECK(time_left(r, HOUR) > SEC);
    EXPECT_READABLE(SIMTICK_OK);

    loop.limit = NO_LIMIT;
    CHECK_EQUAL(time_left(r, 50 * MS), 0);
    EXPECT_QUIET();
    close_fixture(r);
}

static void a_drain_ends_and_loses_no_tick(void) {
    for (int infinite = 0; infinite < 2; infinite++) {
        open_watched(every(MS));
        if (infinite) CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
        for (uint64_t time = MS, in_a_row = 0; time <= 30 * MS;) {
            if (turn() == SIMTICK_TIMEOUT) {
                in_a_row = 0;
                continue;
            }
            CHECK_STEP(r, TICK, time);
            CHECK(++in_a_row <= 2);
            time += MS;
            nap(1100 * US);
        }
        close_fixture(r);
    }
}

static atomic_bool done;

static void *wake_in_bursts(void *unused) {
    for (uint64_t seed = 1; !done; nap(draw(&seed, 3 * MS)))
        for (uint64_t call = draw(&seed, 200); call > 0; call--) CHECK_OK(simtick_control_wake(r->control));
    return unused;
}

static void *wake_once(void *unused) {
    CHECK_OK(simtick_control_wake(r->control));
    return unused;
}

// Once the sender has stopped, nothing else would hide a deadline that its last call had overwritten.
static void a_sender_that_races_the_loop_does_not_stop_the_ticks(void) {
    open_watched(every(100 * US));
    for (uint64_t round = 0, time = 0; round < 20; round++) {
        done = false;
        pthread_t sender = spawn(round % 2 ? wake_once : wake_in_bursts, NULL);
        for (int tick = 0; tick < 20; tick++) {
            if (tick == 10) done = true;
            CHECK_OK(next_report());
            CHECK_STEP(r, TICK, time += 100 * US);
        }
        join(sender);
    }
    close_fixture(r);
}

static void a_forked_child_gets_its_own(void) {
    open_watched(every(HOUR));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    pid_t child = fork();
    if (child == 0) {
        CHECK_OK(simtick_control_wake(r->control));
        watch(r);
        EXPECT_READABLE(SIMTICK_TIMEOUT);
        CHECK_OK(simtick_control_halt(r->control));
        CHECK(wakes_within(PATIENCE));
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    EXPECT_QUIET();
    close_fixture(r);
}

static void pacers_need_none_and_running_out_is_a_status(void) {
    struct rlimit usual, none;
    getrlimit(RLIMIT_NOFILE, &usual);
    none = usual;
    none.rlim_cur = 0;
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &none), 0);
    static fixture many[500];
    int descriptor;
    for (int pacer = 0; pacer < 500; pacer++) {
        open_real(&many[pacer], every(100 * US));
        CHECK_OK(wait_step(&many[pacer]));
    }
    CHECK_EQUAL(simtick_pacer_descriptor(many[0].pacer, &descriptor), SIMTICK_ERR_RESOURCE);
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &usual), 0);
    CHECK_OK(simtick_pacer_descriptor(many[0].pacer, &descriptor));
    for (int pacer = 0; pacer < 500; pacer++) close_fixture(&many[pacer]);
}

int main(void) {
    RUN_IN_EACH_LOOP(RUN, it_follows_every_control_and_goes_quiet);
    RUN_IN_EACH_LOOP(RUN, it_is_readable_for_each_tick_and_limit_and_for_nothing_else);
    RUN_IN_EACH_LOOP(RUN, a_custom_ticker_is_not_asked_any_sooner);
    RUN_IN_EACH_LOOP(RUN, whatever_goes_on_after_the_end_brings_an_edge);
    RUN_IN_EACH_LOOP(RUN, an_error_leaves_it_readable_until_it_is_mended);
    RUN_IN_EACH_LOOP(RUN, it_follows_finish_cancel_clear_halt_and_pause_at);
    RUN_IN_EACH_LOOP(RUN, time_left_does_not_set_it);
    RUN_IN_EACH_LOOP(RUN, a_drain_ends_and_loses_no_tick);
    RUN_IN_EACH_LOOP(RUN, a_sender_that_races_the_loop_does_not_stop_the_ticks);
    RUN_IN_EACH_LOOP(RUN, a_forked_child_gets_its_own);
    RUN(pacers_need_none_and_running_out_is_a_status);
    return 0;
}
