// An epoll loop around one pacer's descriptor, in each of the four ways that hosts write it.
#ifndef EVENT_LOOP_H
#define EVENT_LOOP_H

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "shorthand.h"

// In milliseconds. Only a hang lasts this long.
enum { PATIENCE = 100000 };

static struct {
    bool edge_triggered, drains;
    fixture *watched;
    int epoll, descriptor;
    uint64_t limit;
    bool after_step;
} loop = {.epoll = -1};

#define RUN_IN_EACH_LOOP(run, test) \
    for (int way = 0; way < 4; way++) { \
        loop.edge_triggered = way & 1, loop.drains = way & 2; \
        printf("%s, %s: ", way & 1 ? "edge" : "level", way & 2 ? "full drain" : "one step"); \
        run(test); \
    }

static inline void watch(fixture *r) {
    if (loop.epoll >= 0) close(loop.epoll);
    loop.epoll = epoll_create1(0);
    loop.watched = r, loop.limit = NO_LIMIT, loop.after_step = false;
    CHECK_OK(simtick_pacer_descriptor(r->pacer, &loop.descriptor));
    struct epoll_event event = {.events = loop.edge_triggered ? EPOLLIN | EPOLLET : EPOLLIN};
    CHECK_EQUAL(epoll_ctl(loop.epoll, EPOLL_CTL_ADD, loop.descriptor, &event), 0);
}

static inline bool wakes_within(int millis) {
    struct epoll_event event;
    int ready;
    // Being stopped and continued interrupts it.
    while ((ready = epoll_wait(loop.epoll, &event, 1, millis)) < 0) CHECK_EQUAL(errno, EINTR);
    return ready == 1;
}

// Sleeps until the descriptor is readable, unless a drain is under way, and polls once.
static inline simtick_status turn(void) {
    if (!(loop.drains && loop.after_step)) CHECK(wakes_within(PATIENCE));
    simtick_status status = poll_to(loop.watched, loop.limit);
    loop.after_step = status == SIMTICK_OK;
    return status;
}

// The next status, but for the one timeout that may end a drain.
static inline simtick_status next_status(void) {
    bool may_end_drain = loop.after_step;
    simtick_status status = turn();
    return may_end_drain && status == SIMTICK_TIMEOUT ? turn() : status;
}

// The next status that is not a timeout. On a timeline the descriptor may wake with nothing to report.
static inline simtick_status next_report(void) {
    simtick_status status;
    while ((status = turn()) == SIMTICK_TIMEOUT) continue;
    return status;
}

#endif
