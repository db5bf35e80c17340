// Runs one contender as several processes that go through numbered rounds together.
#ifndef RACE_H
#define RACE_H

#include <stdbool.h>
#include <sys/types.h>

#include "../bench.h"

// The simulation time between rounds.
#define ROUND MS

typedef struct race {
    unsigned members;
    // How many other processes spin meanwhile, in a race at full speed.
    unsigned busy;
    // Each member has a rank of its own. Only simtick has ranks.
    bool ranked;
    // Rounds follow the clock. Otherwise they come as fast as they can.
    bool paced;
    // If this is not 0, the last member has a step only once in so many rounds.
    uint64_t stride;
    // The type of HELICS's core. If it is null, ipc.
    const char *core;
} race;

// A member's first step is round 1. Only `advance_to` is required.
typedef struct contender {
    // In the parent, before the members start.
    void (*prepare)(const race *);
    // The rest run in each member's own process.
    void (*enter)(const race *, unsigned member);
    // Makes `origin` the clock reading of round 0. Without it, the member sleeps by itself.
    void (*start_at)(uint64_t origin);
    void (*advance_to)(uint64_t round);
    void (*leave)(void);
} contender;

extern const contender lone_pacer, shared_timeline, barrier, federates, bridged;

// What a member saw in a paced race, from its first step to its last.
typedef struct pacing {
    double median_lateness_us, cpu_percent, wakes_per_step;
} pacing;

double micros_per_round(const contender *, race);

// The figures are those of the last member.
pacing pace(const contender *, race, uint64_t rounds);

static inline uint64_t stride_of(const race *r, unsigned member) {
    return r->stride && member == r->members - 1 ? r->stride : 1;
}

// Like fork. The child dies with its parent, and the race that is under way waits for its end.
bool in_child(void);

// Zeroed memory that later children share.
void *shared_memory(size_t size);

// A name for this race alone, the same in all its processes.
extern char race_name[48];

// A member of a timeline, for contenders that have more than one.
void join_timeline(const char *name, unsigned members, const race *, unsigned member);
void advance_pacer_to(uint64_t round);
void free_pacer(void);

#endif
