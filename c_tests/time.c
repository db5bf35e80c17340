// The helpers for times, and the library's own description.
#include <math.h>
#include <string.h>
#include <time.h>

#include "check.h"

static void arithmetic_is_checked(void) {
    simtick_time sum;
    simtick_duration difference;
    CHECK_OK(simtick_time_add(at(600 * MS), span(400 * MS), &sum));
    CHECK_EQUAL(simtick_time_add(pair(UINT64_MAX, SEC - 1), span(1), &sum), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(simtick_time_add(pair(0, SEC), span(1), &sum), SIMTICK_ERR_NANOS);
    CHECK_TIME(sum, pair(1, 0));
    CHECK_OK(simtick_time_subtract(pair(2, 1), pair(0, 2), &difference));
    CHECK_EQUAL(simtick_time_subtract(at(1), at(2), &difference), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(NANOS(difference), 2 * SEC - 1);
    CHECK_EQUAL(simtick_time_compare(pair(1, SEC - 1), pair(2, 0)), -1);
    CHECK_EQUAL(simtick_time_compare(pair(1, SEC), pair(2, 0)), 0);
    CHECK_EQUAL(simtick_time_compare(pair(UINT64_MAX, 1), pair(UINT64_MAX, 0)), 1);
}

static void doubles_round_to_nearest(void) {
    simtick_time time;
    simtick_duration duration;
    CHECK_OK(simtick_time_from_secs(-0.0, &time));
    CHECK_TIME(time, at(0));
    CHECK_OK(simtick_time_from_secs(0.9999999996, &time));
    CHECK_TIME(time, pair(1, 0));
    CHECK_OK(simtick_time_from_secs(4.1, &time));
    CHECK_EQUAL(simtick_time_from_secs(NAN, &time), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_time_from_secs(-1e-30, &time), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_time_from_secs(18446744073709551616.0, &time), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(simtick_time_from_secs(INFINITY, &time), SIMTICK_ERR_OVERFLOW);
    CHECK_TIME(time, pair(4, 100000000));
    CHECK(simtick_time_to_secs(time) == 4.1);
    CHECK(isnan((float)simtick_time_to_secs(pair(0, SEC))));
    CHECK_OK(simtick_duration_from_secs(0.035, &duration));
    CHECK_EQUAL(NANOS(duration), 35 * MS);
    CHECK(simtick_duration_to_secs(duration) == 0.035);
}

static void nanoseconds_and_timespecs_convert_or_refuse(void) {
    uint64_t nanos;
    CHECK_OK(simtick_time_to_nanos(simtick_time_from_nanos(UINT64_MAX), &nanos));
    CHECK_EQUAL(simtick_time_to_nanos(pair(18446744073, 709551616), &nanos), SIMTICK_ERR_OVERFLOW);
    CHECK(nanos == UINT64_MAX);

    struct timespec spec, before_zero = {-1, 0}, negative_nanos = {0, -1};
    simtick_time time;
    CHECK_OK(simtick_time_to_timespec(pair(3, 4), &spec));
    CHECK_EQUAL(simtick_time_to_timespec(pair(UINT64_MAX, 0), &spec), SIMTICK_ERR_OVERFLOW);
    CHECK(spec.tv_sec == 3 && spec.tv_nsec == 4);
    CHECK_OK(simtick_time_from_timespec(&spec, &time));
    CHECK_EQUAL(simtick_time_from_timespec(&before_zero, &time), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_time_from_timespec(&negative_nanos, &time), SIMTICK_ERR_NANOS);
    CHECK_TIME(time, pair(3, 4));
}

static void each_status_has_its_own_message(void) {
    for (simtick_status status = SIMTICK_ERR_INTERNAL; status <= SIMTICK_IDLE; status++)
        for (simtick_status other = status + 1; other <= SIMTICK_IDLE + 1; other++)
            CHECK(strcmp(simtick_status_message(status), simtick_status_message(other)) != 0);
    CHECK(strlen(simtick_status_message(INT32_MIN)) > 0);
    CHECK_EQUAL(simtick_version(), SIMTICK_VERSION);
}

int main(void) {
    RUN(arithmetic_is_checked);
    RUN(doubles_round_to_nearest);
    RUN(nanoseconds_and_timespecs_convert_or_refuse);
    RUN(each_status_has_its_own_message);
    return 0;
}
