#define _GNU_SOURCE
#include "race.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define WARM_UP (30 * MS)
#define SAMPLE (150 * MS)

// The counter has a cache line to itself, so that counting costs the other members nothing.
static struct scoreboard {
    _Alignas(128) _Atomic uint64_t round;
    _Alignas(128) _Atomic uint64_t last_round;
    _Atomic uint64_t origin;
    _Atomic unsigned entered;
    _Atomic bool stop;
    pacing result;
} *board;

static pid_t children[128];
static size_t child_count;
char race_name[48];

void *shared_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

bool in_child(void) {
    fflush(stdout);
    pid_t child = fork();
    CHECK(child >= 0 && child_count < COUNT(children));
    if (child == 0) CHECK_EQUAL(prctl(PR_SET_PDEATHSIG, SIGKILL), 0);
    else children[child_count++] = child;
    return child == 0;
}

static void begin(const contender *who, const race *r) {
    static unsigned races;
    // A race that hangs ends the benchmark.
    alarm(30);
    snprintf(race_name, sizeof race_name, "lockstep-%d-%u", (int)getpid(), races++);
    board = shared_memory(sizeof *board);
    board->last_round = UINT64_MAX;
    if (who->prepare) who->prepare(r);
}

static void end(void) {
    while (child_count) {
        int status;
        CHECK(waitpid(children[--child_count], &status, 0) > 0);
        CHECK_EQUAL(status, 0);
    }
    alarm(0);
}

static void run_flat_out(const contender *who, unsigned member) {
    for (uint64_t round = 1; round <= board->last_round; round++) {
        who->advance_to(round);
        if (member != 0) continue;
        atomic_store_explicit(&board->round, round, memory_order_relaxed);
        // Nobody is past the next round yet, so all stop after the same one.
        if (board->stop && board->last_round == UINT64_MAX) board->last_round = round + 2;
    }
}

double micros_per_round(const contender *who, race r) {
    begin(who, &r);
    for (unsigned member = 0; member < r.members; member++) {
        if (!in_child()) continue;
        if (who->enter) who->enter(&r, member);
        run_flat_out(who, member);
        if (who->leave) who->leave();
        exit(0);
    }
    while (board->round < 2) nap(MS);
    for (unsigned i = 0; i < r.busy; i++) {
        if (!in_child()) continue;
        while (!board->stop) continue;
        exit(0);
    }
    nap(WARM_UP);
    uint64_t first = board->round, began = monotonic();
    do nap(SAMPLE);
    while (board->round == first);
    double micros = (double)(monotonic() - began) / 1e3 / (double)(board->round - first);
    board->stop = true;
    end();
    return micros;
}

static long wakes(void) {
    struct rusage usage;
    CHECK_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_nvcsw;
}

// Returns how late the step was, in microseconds.
static double step_on_time(const contender *who, uint64_t round, bool sleeps) {
    uint64_t deadline = board->origin + round * ROUND;
    struct timespec until = {(time_t)(deadline / SEC), (long)(deadline % SEC)};
    if (sleeps) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    who->advance_to(round);
    return (double)(int64_t)(monotonic() - deadline) / 1e3;
}

static pacing run_paced(const contender *who, uint64_t stride, uint64_t rounds) {
    size_t steps = rounds / stride;
    double *lateness = calloc(steps, sizeof *lateness);
    CHECK(lateness);
    while (!board->origin) nap(MS);
    if (who->start_at) who->start_at(board->origin);
    // A peer's slow member is paced by its fast one, which would stall if the slow one slept.
    bool sleeps = !who->start_at && stride == 1;
    step_on_time(who, 1, sleeps);
    uint64_t began = monotonic(), cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    long woken = wakes();
    for (size_t step = 0; step < steps; step++) lateness[step] = step_on_time(who, 1 + (step + 1) * stride, sleeps);
    pacing result = {
        .cpu_percent = 100 * (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (double)(monotonic() - began),
        .wakes_per_step = (double)(wakes() - woken) / (double)steps,
    };
    result.median_lateness_us = percentile(lateness, steps, 50);
    free(lateness);
    return result;
}

pacing pace(const contender *who, race r, uint64_t rounds) {
    r.paced = true;
    begin(who, &r);
    for (unsigned member = 0; member < r.members; member++) {
        if (!in_child()) continue;
        if (who->enter) who->enter(&r, member);
        board->entered++;
        pacing result = run_paced(who, stride_of(&r, member), rounds);
        if (member == r.members - 1) board->result = result;
        if (who->leave) who->leave();
        exit(0);
    }
    while (board->entered < r.members) nap(MS);
    board->origin = monotonic() + 10 * MS;
    end();
    return board->result;
}
