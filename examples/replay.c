// Records a run at full speed, and replays it exactly in real time. It also shows the way that goes
// wrong: scheduling the recorded injections again.
#include <math.h>

#include "try.h"

enum { MOST_STEPS = 64 };

static simtick_step recording[MOST_STEPS];
static size_t recorded;
static const simtick_time start = {0, 0}, end = {0, 100000000};

// The model: a level that events raise and ticks drain, so the order of its steps matters.
static double apply(double level, const simtick_step *step) {
    return step->cause == SIMTICK_CAUSE_EVENT ? level + (double)step->token : level * 0.9;
}

// Ticks at 100 Hz. A live run takes injections and is recorded; the other has them scheduled.
static double run(int live) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_control *control;
    TRY(simtick_ticker_new_rate(100, 1, start, &ticker));
    TRY(simtick_pacer_new(ticker, start, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    TRY(simtick_control_set_speed(control, INFINITY));
    for (size_t index = 0; !live && index < recorded; index++)
        if (recording[index].cause == SIMTICK_CAUSE_EVENT)
            TRY(simtick_control_schedule(control, recording[index].time, recording[index].token));

    double level = 0;
    simtick_step step;
    while (TRY(simtick_pacer_wait(pacer, &end, NULL, &step)) == SIMTICK_OK && step.cause != SIMTICK_CAUSE_LIMIT) {
        level = apply(level, &step);
        if (live && recorded < MOST_STEPS) recording[recorded++] = step;
        // This stands for input from outside, just after every third tick.
        if (live && step.cause == SIMTICK_CAUSE_TICK && step.time.nanos % 30000000 == 0)
            TRY(simtick_control_inject(control, 10));
    }
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return level;
}

static double replay(void) {
    simtick_pacer *pacer;
    simtick_step step;
    double level = 0;

    TRY(simtick_pacer_new(NULL, start, &pacer));
    for (size_t index = 0; index < recorded; index++) {
        if (TRY(simtick_pacer_wait(pacer, &recording[index].time, NULL, &step)) != SIMTICK_OK) break;
        level = apply(level, &recording[index]);
    }

    simtick_pacer_free(pacer);
    return level;
}

int main(void) {
    double live = run(1), replayed = replay(), rescheduled = run(0);
    printf("live %.3f, replayed %.3f, scheduled again %.3f\n", live, replayed, rescheduled);
    return replayed != live;
}
