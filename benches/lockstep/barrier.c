// A process-shared pthread_barrier. It has no notion of time, so every member attends every round.
#include "race.h"

static pthread_barrier_t *gate;
static uint64_t passed;

static void prepare(const race *r) {
    pthread_barrierattr_t shared;
    gate = shared_memory(sizeof *gate);
    CHECK_EQUAL(pthread_barrierattr_init(&shared), 0);
    CHECK_EQUAL(pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED), 0);
    CHECK_EQUAL(pthread_barrier_init(gate, &shared, r->members), 0);
}

static void advance_to(uint64_t round) {
    for (; passed < round; passed++) pthread_barrier_wait(gate);
}

const contender barrier = {.prepare = prepare, .advance_to = advance_to};
