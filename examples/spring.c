// A mass on a spring, simulated at 1 kHz in real time. Another thread kicks it, and Ctrl-C stops it.
// Usage: spring [seconds]
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "try.h"

static simtick_control *control;

static void on_interrupt(int signal) {
    (void)signal;
    simtick_control_halt(control);
}

static void *kick_soon(void *unused) {
    nanosleep(&(struct timespec){0, 400500000}, NULL);
    simtick_control_inject(control, 2);  // The token is ours to define: here, metres a second.
    return unused;
}

static const char *const boosts[] = {
    [SIMTICK_BOOST_NONE] = "ordinary scheduling",
    [SIMTICK_BOOST_SLICE] = "a short time slice",
    [SIMTICK_BOOST_PRIORITY] = "high priority",
    [SIMTICK_BOOST_REAL_TIME] = "real-time priority",
};

int main(int argc, char **argv) {
    simtick_time end;
    char *rest = "";
    TRY(simtick_time_from_secs(argc > 1 ? strtod(argv[1], &rest) : 3, &end));
    if (*rest) return fputs("usage: spring [seconds, such as 2.5]\n", stderr), 2;

    const simtick_duration period = {0, 1000000};
    uint32_t granted;
    TRY(simtick_thread_boost(period, &granted));
    printf("A mass on a spring, simulated at 1 kHz in real time, with %s.\n", boosts[granted]);
    puts("Each line shows where the mass is, every 100 ticks. Ctrl-C stops it.\n");

    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_periodic(period, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    signal(SIGINT, on_interrupt);
    pthread_t kicker;
    pthread_create(&kicker, NULL, kick_soon, NULL);

    double time = 0, position = 1, velocity = 0;
    simtick_time began = simtick_time_now();
    clock_t cpu_before = clock();
    simtick_step step;
    while (TRY(simtick_pacer_wait(pacer, &end, NULL, &step)) == SIMTICK_OK && step.cause != SIMTICK_CAUSE_LIMIT) {
        double dt = simtick_time_to_secs(step.time) - time;
        velocity += (-40 * position - 0.5 * velocity) * dt;
        position += velocity * dt;
        time += dt;
        if (step.cause == SIMTICK_CAUSE_EVENT) {
            velocity += (double)step.token;
            printf("%6.4f s  kicked by another thread\n", time);
        } else if (step.time.nanos % 100000000 == 0) {
            printf("%6.4f s  %*s\n", time, (int)(30 + 20 * position), "o");
        }
    }

    double cpu = (double)(clock() - cpu_before) / CLOCKS_PER_SEC;
    double wall = simtick_time_to_secs(simtick_time_now()) - simtick_time_to_secs(began);
    simtick_snapshot seen;
    TRY(simtick_control_snapshot(control, &seen));
    printf("\n%s after %llu ticks. Lateness: p50 %.2f us, p99 %.2f us, max %.2f us. CPU: %.1f%%\n",
           seen.state == SIMTICK_STATE_HALTED ? "Halted" : "Finished", (unsigned long long)seen.ticks,
           1e6 * simtick_duration_to_secs(seen.lateness_p50), 1e6 * simtick_duration_to_secs(seen.lateness_p99),
           1e6 * simtick_duration_to_secs(seen.lateness_max), 100 * cpu / wall);

    signal(SIGINT, SIG_IGN);
    pthread_join(kicker, NULL);
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
