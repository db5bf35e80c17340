// A plant at 1 kHz and a controller at 250 Hz in lockstep, and a display that follows them: three
// threads on one timeline.
#include <pthread.h>

#include "cart.h"

static simtick_timeline *rig;
static cart state;
static _Atomic double shown_position;  // An observer holds up nobody, so it reads while the members write.

static void *run_member(void *argument) {
    const member *who = argument;
    boost_this_thread(who);
    simtick_pacer *pacer = join(rig, who);
    while (next_tick(pacer)) {
        who->work(&state);
        shown_position = state.position;
    }
    simtick_pacer_free(pacer);  // A member that kept its pacer would hold up the others.
    return NULL;
}

int main(void) {
    TRY(simtick_timeline_open(NULL, (simtick_time){0, 0}, 2, &rig));
    const member screen = {.role = {.name = "display", .observer = 1}, .period = {0, 50000000}};
    simtick_pacer *display = join(rig, &screen);
    TRY(simtick_pacer_set_overrun(display, SIMTICK_OVERRUN_SKIP, (simtick_duration){0, 0}));

    pthread_t threads[2];
    pthread_create(&threads[0], NULL, run_member, (void *)&plant);
    pthread_create(&threads[1], NULL, run_member, (void *)&controller);

    // An observer's steps end, with SIMTICK_END, when the last member has left.
    simtick_step step;
    while (TRY(simtick_pacer_wait(display, NULL, NULL, &step)) == SIMTICK_OK)
        printf("%.2f s |%*s\n", simtick_time_to_secs(step.time), 1 + (int)(50 * shown_position), "o");

    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    report(&state);
    simtick_pacer_free(display);
    simtick_timeline_free(rig);
    return 0;
}
