// Lets a test on Linux set the default clock. The library reads it with clock_gettime, and a program's own
// definition of that takes the place of the C library's.
#ifndef DEFAULT_CLOCK_H
#define DEFAULT_CLOCK_H

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <simtick.h>

static simtick_time (*default_clock)(void *user);
static void *default_clock_user;

// Null brings back the real clock.
static inline void set_default_clock(simtick_time (*now)(void *user), void *user) {
    default_clock = now;
    default_clock_user = user;
}

int clock_gettime(clockid_t clock, struct timespec *reading) {
    if (clock != CLOCK_MONOTONIC || !default_clock) return (int)syscall(SYS_clock_gettime, clock, reading);
    return simtick_time_to_timespec(default_clock(default_clock_user), reading);
}

#endif
