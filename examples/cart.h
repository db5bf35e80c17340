// What rig_threads.c and rig_processes.c share: a cart, a controller that drives it to 1 m, and their loop.
#ifndef CART_H
#define CART_H

#include <stdbool.h>
#include <string.h>

#include "try.h"

// It needs no lock: in lockstep the plant and the controller never run at once, and each sees what the other wrote.
typedef struct cart {
    double position, velocity, force;
    uint64_t checksum;  // Of every position so far.
} cart;

typedef struct member {
    simtick_role role;
    simtick_duration period;
    void (*work)(cart *);
} member;

static inline void move_cart(cart *state) {
    state->velocity += state->force * 0.001;
    state->position += state->velocity * 0.001;
    uint64_t bits;
    memcpy(&bits, &state->position, sizeof bits);
    state->checksum = state->checksum * 1099511628211u + bits;
}

static inline void steer_cart(cart *state) { state->force = 400 * (1 - state->position) - 40 * state->velocity; }

// When both tick at once, the plant goes first.
static const member plant = {{.name = "plant", .rank = 0}, {0, 1000000}, move_cart};
static const member controller = {{.name = "controller", .rank = 1}, {0, 4000000}, steer_cart};

static inline simtick_pacer *join(const simtick_timeline *rig, const member *who) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_periodic(who->period, &ticker));
    TRY(simtick_timeline_join(rig, ticker, &who->role, &pacer));
    simtick_ticker_free(ticker);
    return pacer;
}

static inline void boost_this_thread(const member *who) {
    static const char *const levels[] = {"no boost", "a short time slice", "a higher priority", "real-time priority"};
    uint32_t granted;
    TRY(simtick_thread_boost(who->period, &granted));
    printf("the %s got %s\n", who->role.name, levels[granted]);
}

// Waits for the next tick of a run of half a second. It exits if the run breaks off, as when a member is lost.
static inline bool next_tick(simtick_pacer *pacer) {
    simtick_step step;
    simtick_status status = simtick_pacer_wait(pacer, &(simtick_time){0, 500000000}, NULL, &step);
    if (status != SIMTICK_OK) fprintf(stderr, "%s\n", simtick_status_message(status)), exit(1);
    return step.cause == SIMTICK_CAUSE_TICK;
}

static inline void report(const cart *state) {
    printf("the cart ends at %.2f m, checksum %016llx\n", state->position, (unsigned long long)state->checksum);
}

#endif
