// Checks that stay on in release builds, and shorthand for times.
#ifndef CHECK_H
#define CHECK_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <simtick.h>

#define CHECK(condition) check_that((condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(found, expected) \
    check_equal((int64_t)(found), (int64_t)(expected), #found, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_EQUAL(call, SIMTICK_OK)
#define CHECK_TIME(found, expected) check_time(found, expected, #found, __FILE__, __LINE__)
#define CHECK_BETWEEN(found, least, most) check_between((double)(found), least, most, #found, __FILE__, __LINE__)
#define CHECK_NULL(call) CHECK_EQUAL(call, SIMTICK_ERR_NULL)
// For a constructor whose output is a variable called `made`.
#define CHECK_REFUSED(call, status) \
    (made = (void *)&made, CHECK_EQUAL(call, SIMTICK_ERR_##status), CHECK(made == NULL))
#define RUN(test) (puts(#test), fflush(stdout), test())

static inline void check_that(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(1);
}

static inline void check_equal(int64_t found, int64_t expected, const char *text, const char *file, int line) {
    if (found != expected) fprintf(stderr, "found %" PRId64 ", expected %" PRId64 "\n", found, expected);
    check_that(found == expected, text, file, line);
}

static inline void check_between(double found, double least, double most, const char *text, const char *file,
                                 int line) {
    int holds = found >= least && found <= most;
    if (!holds) fprintf(stderr, "found %.9g, expected %.9g to %.9g\n", found, least, most);
    check_that(holds, text, file, line);
}

static inline void check_time(simtick_time found, simtick_time expected, const char *text, const char *file,
                              int line) {
    check_equal((int64_t)found.secs, (int64_t)expected.secs, text, file, line);
    check_equal((int64_t)found.nanos, (int64_t)expected.nanos, text, file, line);
}

// Ends a program that this machine cannot run, with the code that CTest reports as a skip.
static inline void skip_unless(int possible, const char *need) {
    if (possible) return;
    printf("skipped: this needs %s\n", need);
    exit(77);
}

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SEC (1000 * MS)
#define HOUR (3600 * SEC)

static inline simtick_time pair(uint64_t secs, uint64_t nanos) {
    simtick_time time = {secs, nanos};
    return time;
}

static inline simtick_time at(uint64_t nanos) { return pair(nanos / SEC, nanos % SEC); }

static inline simtick_duration span(uint64_t nanos) {
    simtick_duration duration = {nanos / SEC, nanos % SEC};
    return duration;
}

#define NANOS(time_or_duration) ((time_or_duration).secs * SEC + (time_or_duration).nanos)

#endif
