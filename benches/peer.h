// The functions of peer.rs. Its handles live until the program ends.
#ifndef PEER_H
#define PEER_H

#include <stdbool.h>

#include <simtick.h>

int32_t peer_empty(void *unused, simtick_time time, simtick_time *tick);

void *peer_ticker_new(uint64_t period, simtick_time origin);
int32_t peer_ticker_next(void *ticker, simtick_time time, simtick_time *tick);

void *peer_clock_new(uint64_t *start);
void peer_clock_wait(void *clock, simtick_time time);
void peer_spin_sleep(void *clock, uint64_t nanos);

void *peer_simulation_new(uint64_t period, bool paced, void **remote);
int32_t peer_simulation_step(void *simulation);
void peer_halt(void *remote);
void peer_inject(void *remote);
uint64_t peer_events_heard(void);

#endif
