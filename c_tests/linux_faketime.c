// Runs with libfaketime preloaded, which shifts the C library's clocks and leaves the kernel's alone.
#include <sys/syscall.h>

#include "event_loop.h"

static fixture real, *const r = &real;

static void waits_timeouts_and_the_descriptor_work_under_libfaketime(void) {
    open_real(r, every(5 * MS));
    uint64_t start = real_now();
    for (uint64_t time = 5 * MS; time <= 40 * MS; time += 5 * MS) {
        if (time == 25 * MS) watch(r);
        CHECK_OK(time < 25 * MS ? wait_step(r) : next_report());
        CHECK_STEP(r, TICK, time);
        CHECK(real_now() >= start + time);
    }
    CHECK_OK(simtick_pacer_set_ticker(r->pacer, NULL));
    CHECK_EQUAL(wait_for(r, 5 * MS), SIMTICK_TIMEOUT);
    close_fixture(r);
}

int main(void) {
    struct timespec kernels;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &kernels);
    CHECK(read_clock(CLOCK_MONOTONIC) / SEC > (uint64_t)kernels.tv_sec + 3600);
    RUN(waits_timeouts_and_the_descriptor_work_under_libfaketime);
    return 0;
}
