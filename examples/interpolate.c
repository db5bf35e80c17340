// A falling ball, simulated at 10 Hz and drawn smoothly at 60 frames a second.
#include <math.h>

#include "try.h"

static const double dt = 0.1, gravity = 9.81;

typedef struct ball {
    double time, depth, speed;
} ball;

static ball advance(ball from) {
    return (ball){from.time + dt, from.depth + (from.speed + gravity * dt / 2) * dt, from.speed + gravity * dt};
}

static simtick_pacer *pacer_at(uint64_t hertz) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_rate(hertz, 1, (simtick_time){0, 0}, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    simtick_ticker_free(ticker);
    return pacer;
}

int main(void) {
    simtick_pacer *physics = pacer_at(10), *screen = pacer_at(60);  // The second stands for the vertical sync.
    simtick_control *control;
    TRY(simtick_pacer_control(physics, &control));
    const simtick_duration no_wait = {0, 0};
    simtick_step step;
    simtick_time now;
    double worst_error = 0;
    int between_ticks = 0;

    ball last = {0, 0, 0}, next = advance(last);
    for (int frame = 0; frame < 30; frame++) {
        TRY(simtick_pacer_wait(screen, NULL, NULL, &step));

        while (TRY(simtick_pacer_wait(physics, NULL, &no_wait, &step)) == SIMTICK_OK) last = next, next = advance(next);
        TRY(simtick_control_now(control, &now));
        double time = simtick_time_to_secs(now), share = (time - last.time) / dt;
        double depth = last.depth + share * (next.depth - last.depth);

        printf("%.3f s  %.3f m\n", time, depth);
        worst_error = fmax(worst_error, fabs(depth - gravity * time * time / 2));
        between_ticks += share > 0.01 && share < 0.99;
    }

    // A straight line between two ticks strays from the true path by at most gravity * dt^2 / 8, or 12.3 mm.
    printf("%d frames fell between ticks, at most %.1f mm from the true path\n", between_ticks, 1000 * worst_error);
    simtick_control_free(control);
    simtick_pacer_free(physics);
    simtick_pacer_free(screen);
    return worst_error > 0.0123;
}
