// Four rates in one loop, for one simulated hour at full speed.
#include <math.h>

#include "try.h"

enum { PARTS = 4 };

static const struct {
    const char *name;
    uint64_t ticks, per_secs;
} parts[PARTS] = {{"physics", 1000, 1}, {"controller", 400, 1}, {"display", 60, 1}, {"camera", 30000, 1001}};

int main(void) {
    const simtick_time start = {0, 0}, end = {3600, 0};
    simtick_ticker *members[PARTS], *merged;
    for (int part = 0; part < PARTS; part++)
        TRY(simtick_ticker_new_rate(parts[part].ticks, parts[part].per_secs, start, &members[part]));
    TRY(simtick_ticker_new_merged((const simtick_ticker *const *)members, PARTS, &merged));

    simtick_pacer *pacer;
    simtick_control *control;
    TRY(simtick_pacer_new(merged, start, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    TRY(simtick_control_set_speed(control, INFINITY));

    unsigned long long runs[PARTS] = {0};
    simtick_step step;
    while (TRY(simtick_pacer_wait(pacer, &end, NULL, &step)) == SIMTICK_OK && step.cause == SIMTICK_CAUSE_TICK)
        for (int part = 0; part < PARTS; part++) runs[part] += step.due >> part & 1;

    int wrong = 0;
    for (int part = 0; part < PARTS; part++) {
        printf("%-10s ran %7llu times\n", parts[part].name, runs[part]);
        wrong |= runs[part] != end.secs * parts[part].ticks / parts[part].per_secs;
        simtick_ticker_free(members[part]);
    }
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(merged);
    return wrong;
}
