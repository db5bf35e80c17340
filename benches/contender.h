// One way of pacing a loop, and a turn at it. Lateness is by the caller's own clock.
#ifndef CONTENDER_H
#define CONTENDER_H

#include <linux/capability.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "bench.h"
#include "peer.h"

// simtick's come first.
typedef enum method {
    ADAPTIVE, SLEEP, SPIN, FIXED_SPIN, MATCHED_SPIN, DESCRIPTOR,
    NEXOSIM, SPIN_SLEEP, NANOSLEEP, TIMERFD, CYCLICTEST,
} method;

typedef enum boosting { UNBOOSTED, BOOSTED_WITHOUT_PRIVILEGE, BOOSTED } boosting;

typedef struct loop {
    uint64_t period, work;
    size_t turns, ticks_per_turn;
} loop;

typedef struct contender {
    method method;
    boosting boosting;
    uint64_t spin;

    loop loop;
    fixture fixture;
    void *clock;
    int descriptor;
    uint32_t granted;
    uint64_t start, cpu, wall, sum_of_spins;
    double *lateness;
    size_t count;
} contender;

static void enter(contender *c, loop l) {
    c->loop = l;
    c->lateness = malloc(l.turns * l.ticks_per_turn * sizeof *c->lateness);
    open_real(&c->fixture, every(l.period));
    simtick_pacer *pacer = c->fixture.pacer;
    if (c->method == SLEEP) CHECK_OK(simtick_pacer_set_wait_mode(pacer, SIMTICK_WAIT_SLEEP));
    if (c->method == SPIN) CHECK_OK(simtick_pacer_set_wait_mode(pacer, SIMTICK_WAIT_SPIN));
    if (c->method == DESCRIPTOR) CHECK_OK(simtick_pacer_descriptor(pacer, &c->descriptor));
    if (c->method == TIMERFD) c->descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
}

static void leave(contender *c) {
    if (c->method == TIMERFD) close(c->descriptor);
    close_fixture(&c->fixture);
    free(c->lateness);
}

// Capabilities belong to a thread, so the other contenders keep theirs.
static void give_up_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    CHECK_EQUAL(syscall(SYS_capset, &header, none), 0);
}

static void begin_turn(contender *c) {
    simtick_pacer *pacer = c->fixture.pacer;
    if (c->boosting == BOOSTED_WITHOUT_PRIVILEGE) give_up_capabilities();
    if (c->boosting != UNBOOSTED) CHECK_OK(simtick_thread_boost(span(c->loop.period), &c->granted));
    if (c->method == FIXED_SPIN || c->method == MATCHED_SPIN)
        CHECK_OK(simtick_pacer_set_spin(pacer, span(c->spin), span(c->spin)));
    CHECK_OK(simtick_pacer_restart(pacer, at(0)));
    c->clock = peer_clock_new(&c->start);
    CHECK_OK(simtick_pacer_start_at(pacer, at(c->start)));
}

static void wait_until(contender *c, uint64_t time) {
    struct itimerspec timer = {.it_value = {(time_t)((c->start + time) / SEC), (long)((c->start + time) % SEC)}};
    struct pollfd watched = {c->descriptor, POLLIN, 0};
    uint64_t expirations;
    switch (c->method) {
    case NEXOSIM:
        peer_clock_wait(c->clock, at(time));
        break;
    case SPIN_SLEEP:
        peer_spin_sleep(c->clock, time);
        break;
    case NANOSLEEP:
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &timer.it_value, NULL);
        break;
    case TIMERFD:
        timerfd_settime(c->descriptor, TFD_TIMER_ABSTIME, &timer, NULL);
        CHECK(read(c->descriptor, &expirations, sizeof expirations) > 0);
        break;
    case DESCRIPTOR:
        while (wait_for(&c->fixture, 0) == SIMTICK_TIMEOUT) poll(&watched, 1, -1);
        break;
    default:
        wait_step(&c->fixture);
    }
}

// A long gap between two readings is time off the core, which gets no work done.
static void work_for(uint64_t length, uint64_t now) {
    for (uint64_t done = 0; done < length;) {
        uint64_t gap = monotonic() - now;
        done += gap < 20 * US ? gap : 0;
        now += gap;
    }
}

static void *run_loop(void *argument) {
    contender *c = argument;
    begin_turn(c);
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    // The first tick is not counted: it finds the caches as the last contender left them.
    for (uint64_t tick = 1; tick <= c->loop.ticks_per_turn + 1; tick++) {
        wait_until(c, tick * c->loop.period);
        uint64_t now = monotonic();
        int64_t late = (int64_t)(now - c->start - tick * c->loop.period);
        CHECK(late >= 0 || c->method >= NEXOSIM);
        if (tick > 1) c->lateness[c->count++] = (double)late / 1e3;
        work_for(c->loop.work, now);
    }
    c->cpu += read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    c->wall += monotonic() - c->start;
    return NULL;
}

// It gives no samples unless rt-tests is installed and real-time priority is permitted.
static void run_cyclictest(contender *c) {
    char line[200];
    snprintf(line, sizeof line, "cyclictest --verbose --nsecs --default-system -p 40 -i %" PRIu64 " -l %zu 2>/dev/null",
             c->loop.period / US, c->loop.ticks_per_turn);
    FILE *output = popen(line, "r");
    size_t end = c->count + c->loop.ticks_per_turn;
    for (double nanos; fgets(line, sizeof line, output);)
        if (sscanf(line, "%*d: %*d: %lf", &nanos) == 1 && c->count < end) c->lateness[c->count++] = nanos / 1e3;
    pclose(output);
}

// A boost lasts, so it gets a thread of its own.
static void take_turn(contender *c) {
    if (c->method == CYCLICTEST) run_cyclictest(c);
    else if (c->boosting == UNBOOSTED) run_loop(c);
    else join(spawn(run_loop, c));
}

#endif
