// Two processes that start at different moments and tick together. All they share is a UTC instant,
// so they could be on two machines. On one machine, a timeline also shares pauses and speed: see rig.c.
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "try.h"

static simtick_time utc_now(void) {
    struct timespec spec;
    simtick_time now;
    clock_gettime(CLOCK_REALTIME, &spec);
    TRY(simtick_time_from_timespec(&spec, &now));
    return now;
}

static void simulate(const char *name, simtick_time start) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_rate(10, 1, (simtick_time){0, 0}, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    TRY(simtick_pacer_start_at_utc(pacer, start));
    for (int tick = 1; tick <= 3; tick++) {
        simtick_step step;
        simtick_duration elapsed;
        TRY(simtick_pacer_wait(pacer, NULL, NULL, &step));
        TRY(simtick_time_subtract(utc_now(), start, &elapsed));
        printf("%s: tick %d at the start + %.6f s\n", name, tick, simtick_duration_to_secs(elapsed));
        fflush(stdout);
    }
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
}

int main(void) {
    simtick_time start;
    TRY(simtick_time_add(utc_now(), (simtick_duration){0, 100000000}, &start));
    if (fork() == 0) {
        usleep(37000);
        simulate("second", start);
        return 0;
    }
    simulate("first ", start);
    int status;
    return wait(&status) < 0 || status != 0;
}
