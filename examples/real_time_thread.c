// Gives the simulation's thread a core and real-time priority on Linux. Each step that is not
// permitted says so, and the loop runs all the same.
#define _GNU_SOURCE
#include <sched.h>
#include <sys/mman.h>

#include "try.h"

static void make_real_time(int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores)) perror("pinning");
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 50})) perror("priority");
    if (mlockall(MCL_CURRENT | MCL_FUTURE)) perror("locking memory");
}

int main(void) {
    simtick_pacer *pacer;
    simtick_step step;
    TRY(simtick_pacer_new(NULL, (simtick_time){0, 0}, &pacer));
    make_real_time(sched_getcpu());
    TRY(simtick_pacer_wait(pacer, &(simtick_time){0, 10000000}, NULL, &step));
    printf("%.2f us late\n", 1e6 * simtick_duration_to_secs(step.lag));
    simtick_pacer_free(pacer);
    return 0;
}
