// A monotonic clock past 2^31 seconds, in a time namespace.
#define _GNU_SOURCE
#include "event_loop.h"
#include "namespaces.h"

static fixture real, *const r = &real;

static void wait_in_each_way(int unused) {
    (void)unused;
    CHECK(simtick_time_now().secs >> 31);
    open_real(r, every(HOUR));
    cost_of_waiting(r, MS);
    CHECK(cost_of_waiting(r, 200 * MS) < 20 * MS);
    schedule(r, now_of(r->control) + 200 * MS, 1);
    watch(r);
    for (int turns = 0; turn() == SIMTICK_TIMEOUT; turns++) CHECK(turns < 3);
    CHECK_EQUAL(r->step.token, 1);
    close_fixture(r);
}

static void a_wait_sleeps_however_long_the_machine_has_been_up(void) {
    check_exit(start_isolated(wait_in_each_way, CLONE_NEWTIME, 1LL << 31));
    check_exit(start_isolated(wait_in_each_way, CLONE_NEWTIME, 1LL << 32));
}

int main(void) {
    skip_without_namespaces(CLONE_NEWTIME);
    RUN(a_wait_sleeps_however_long_the_machine_has_been_up);
    return 0;
}
