// How soon a halt or an injected event is noticed, with 100 ms ticks.
#include <stdatomic.h>

#include "bench.h"
#include "peer.h"

enum { TRIES = 31 };

static fixture ours;
static void *remote;
static bool halting, theirs;
static _Atomic uint64_t sent;

static void *interrupt(void *unused) {
    nap(MS + random_below(98 * MS));
    sent = monotonic();
    if (theirs) (halting ? peer_halt : peer_inject)(remote);
    else CHECK_OK(halting ? simtick_control_halt(ours.control) : simtick_control_inject(ours.control, 0));
    return unused;
}

static double micros_to_react(void) {
    void *simulation = peer_simulation_new(100 * MS, true, &remote);
    open_real(&ours, every(100 * MS));
    uint64_t heard = peer_events_heard();
    pthread_t sender = spawn(interrupt, NULL);
    if (theirs) {
        while (peer_simulation_step(simulation) == 0 && peer_events_heard() == heard) continue;
    } else {
        while (wait_step(&ours) == SIMTICK_OK && ours.step.cause == SIMTICK_CAUSE_TICK) continue;
    }
    double delay = (double)(monotonic() - sent) / 1e3;
    join(sender);
    close_fixture(&ours);
    return delay;
}

int main(void) {
    puts("| median reaction in µs | simtick | nexosim | speed-up |\n|---|--:|--:|--:|");
    for (int kind = 0; kind < 2; kind++) {
        double delays[2][TRIES];
        halting = kind == 0;
        for (int turn = 0; turn < 2 * TRIES; turn++) {
            theirs = turn % 2;
            delays[theirs][turn / 2] = micros_to_react();
        }
        double our = percentile(delays[0], TRIES, 50), their = percentile(delays[1], TRIES, 50);
        printf("| %s | %.1f | %.0f | %.0f |\n", halting ? "a halt" : "an injected event", our, their, their / our);
    }
    return 0;
}
