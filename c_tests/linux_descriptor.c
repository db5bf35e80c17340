// The pollable descriptor.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static fixture real, *const r = &real;
static int descriptor;

static void open_watched(simtick_ticker *ticker) {
    open_real(r, ticker);
    CHECK_OK(simtick_pacer_descriptor(r->pacer, &descriptor));
}

static int turns_readable_within(int millis) {
    struct pollfd watched = {descriptor, POLLIN, 0};
    return poll(&watched, 1, millis) == 1;
}

#define EXPECT_READABLE(status) (CHECK(turns_readable_within(60000)), CHECK_EQUAL(wait_for(r, 0), status))
#define EXPECT_QUIET() CHECK(!turns_readable_within(2))

static void it_follows_every_control_and_goes_quiet(void) {
    open_watched(every(HOUR));
    CHECK(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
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
    CHECK_EQUAL(fcntl(descriptor, F_GETFD), -1);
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
    simtick_time limit = at(5 * MS);
    simtick_duration zero = span(0);
    CHECK_EQUAL(simtick_pacer_wait(r->pacer, &limit, &zero, &r->step), SIMTICK_TIMEOUT);
    CHECK_OK(simtick_control_schedule(r->control, at(1), 0));
    for (int step = 0; step < 2; step++) {
        CHECK(turns_readable_within(60000));
        CHECK_OK(simtick_pacer_wait(r->pacer, &limit, &zero, &r->step));
    }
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

static void a_forked_child_gets_its_own(void) {
    open_watched(every(HOUR));
    EXPECT_READABLE(SIMTICK_TIMEOUT);
    pid_t child = fork();
    if (child == 0) {
        CHECK_OK(simtick_control_wake(r->control));
        CHECK_OK(simtick_pacer_descriptor(r->pacer, &descriptor));
        EXPECT_READABLE(SIMTICK_TIMEOUT);
        CHECK_OK(simtick_control_halt(r->control));
        CHECK(turns_readable_within(60000));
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
    RUN(it_follows_every_control_and_goes_quiet);
    RUN(it_is_readable_for_each_tick_and_limit_and_for_nothing_else);
    RUN(a_custom_ticker_is_not_asked_any_sooner);
    RUN(a_forked_child_gets_its_own);
    RUN(pacers_need_none_and_running_out_is_a_status);
    return 0;
}
