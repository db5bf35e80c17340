// A program that was compiled against 1.0.0. Later fields must neither move its own nor outgrow its structs.
#include <assert.h>
#include <string.h>

#include "simtick.h"

#define MS 1000000
#define OK(call) assert((call) == SIMTICK_OK)

static simtick_time read_clock(void *now) { return *(simtick_time *)now; }

int main(void) {
    struct {
        simtick_step step;
        char after_step[8];
        simtick_snapshot seen;
        char after_snapshot[8];
    } out = {.after_step = "intact", .after_snapshot = "intact"};
    simtick_time now = {100, 0}, limit = {0, 15 * MS};
    simtick_duration poll = {0, 0};
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_control *control;
    assert(simtick_version() / 1000000 == SIMTICK_VERSION_MAJOR);
    OK(simtick_ticker_new_periodic((simtick_duration){0, 10 * MS}, &ticker));
    OK(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    OK(simtick_pacer_set_clock(pacer, read_clock, &now));
    OK(simtick_pacer_control(pacer, &control));
    OK(simtick_control_schedule(control, (simtick_time){0, 12 * MS}, 7));
    assert(simtick_pacer_wait(pacer, &limit, &poll, &out.step) == SIMTICK_TIMEOUT);

    now.nanos = 16 * MS;
    OK(simtick_pacer_wait(pacer, &limit, &poll, &out.step));
    assert(out.step.cause == SIMTICK_CAUSE_TICK && out.step.time.nanos == 10 * MS);
    assert(out.step.lag.nanos == 6 * MS && out.step.due == 1 && out.step.skipped == 0);
    OK(simtick_pacer_wait(pacer, &limit, &poll, &out.step));
    assert(out.step.cause == SIMTICK_CAUSE_EVENT && out.step.token == 7);
    OK(simtick_pacer_wait(pacer, &limit, &poll, &out.step));
    assert(out.step.cause == SIMTICK_CAUSE_LIMIT);

    OK(simtick_control_halt(control));
    assert(simtick_pacer_wait(pacer, NULL, &poll, &out.step) == SIMTICK_HALTED);
    OK(simtick_control_snapshot(control, &out.seen));
    assert(out.seen.time.nanos == 15 * MS && out.seen.ticks == 1 && out.seen.events == 1);
    assert(out.seen.requested_speed == 1 && out.seen.state == SIMTICK_STATE_HALTED);
    assert(!strcmp(out.after_step, "intact") && !strcmp(out.after_snapshot, "intact"));

    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
