// Runs part of a test in new Linux namespaces. Define _GNU_SOURCE first.
#ifndef NAMESPACES_H
#define NAMESPACES_H

#include <sched.h>

#include "process.h"

static void (*isolated_body)(int);
static long long clock_offset_secs;

static inline void isolate(int kinds) {
    if (unshare(kinds) != 0) _exit(77);
    if (kinds & CLONE_NEWTIME) {
        FILE *offsets = fopen("/proc/self/timens_offsets", "w");
        CHECK(offsets && fprintf(offsets, "monotonic %lld 0\n", clock_offset_secs) > 0 && fclose(offsets) == 0);
    }
    // Only a child enters new time and process namespaces.
    check_exit(start_child(isolated_body, kinds));
}

// With CLONE_NEWTIME, the body's monotonic clock is ahead by the offset.
static inline pid_t start_isolated(void (*body)(int), int kinds, long long offset_secs) {
    isolated_body = body, clock_offset_secs = offset_secs;
    return start_child(isolate, kinds);
}

static inline void do_nothing(int unused) { (void)unused; }

static inline void skip_without_namespaces(int kinds) {
    int status;
    CHECK(waitpid(start_isolated(do_nothing, kinds, 0), &status, 0) > 0);
    skip_unless(status == 0, "the privilege to make namespaces");
}

#endif
