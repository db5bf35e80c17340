// A boosted loop that stays on one core and is never paged out, on Linux. Most hosts need only the boost.
// Each part that is not permitted says so, and the loop runs all the same.
#define _GNU_SOURCE
#include <sched.h>
#include <sys/mman.h>

#include "try.h"

static void pin_and_lock(int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores)) perror("pinning");
    if (mlockall(MCL_CURRENT | MCL_FUTURE)) perror("locking memory");
}

int main(void) {
    const simtick_duration period = {0, 1000000};
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_periodic(period, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    pin_and_lock(sched_getcpu());

    uint32_t granted;
    TRY(simtick_thread_boost(period, &granted));
    if (granted < SIMTICK_BOOST_PRIORITY) puts("no priority: steps will be late while the machine is busy");

    simtick_step step;
    for (int tick = 0; tick < 10; tick++) TRY(simtick_pacer_wait(pacer, NULL, NULL, &step));
    printf("the last step was %.2f us late\n", 1e6 * simtick_duration_to_secs(step.lag));
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
