// A plant and a controller as two processes in lockstep. The checksum is the same at every speed,
// and however either of them stalls.
// Usage: rig_processes [speed, or inf] [stalls]
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cart.h"

static void run_member(const char *name, const member *who, cart *state, double speed, bool stalls) {
    simtick_timeline *rig;
    simtick_control *control;
    TRY(simtick_timeline_open(name, (simtick_time){0, 0}, 2, &rig));
    TRY(simtick_timeline_control(rig, &control));
    TRY(simtick_control_set_speed(control, speed));
    // A real-time thread that never sleeps would starve the rest of the machine.
    if (speed <= 1) boost_this_thread(who);

    simtick_pacer *pacer = join(rig, who);
    while (next_tick(pacer)) {
        if (stalls && rand() % 20 == 0) usleep((useconds_t)(rand() % 10000));
        who->work(state);
    }
    simtick_pacer_free(pacer);
    simtick_control_free(control);
    simtick_timeline_free(rig);
}

int main(int argc, char **argv) {
    char *rest = "";
    double speed = argc > 1 ? strtod(argv[1], &rest) : 1;
    bool stalls = argc > 2 && strcmp(argv[2], "stalls") == 0;
    if (*rest || !(speed > 0) || argc > 2 + stalls)
        return fputs("usage: rig_processes [speed, or inf] [stalls]\n", stderr), 2;

    // simtick carries only time, so the cart lives in shared memory of our own.
    cart *state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (state == MAP_FAILED) return perror("mmap"), 1;
    char name[32];
    snprintf(name, sizeof name, "cart-%d", getpid());

    pid_t child = fork();
    if (child < 0) return perror("fork"), 1;
    srand((unsigned)getpid());
    run_member(name, child ? &plant : &controller, state, speed, stalls);
    if (!child) return 0;

    int status;
    if (wait(&status) < 0 || status != 0) return 1;
    report(state);
    return 0;
}
