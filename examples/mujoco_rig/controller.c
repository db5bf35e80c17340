// Holds the pendulum of plant.py at a lean of 0.1 rad, 200 times a second.
// Usage: controller TIMELINE WIRES_FILE
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../try.h"

// As in plant.py. The two take turns, so they need no lock.
typedef struct {
    double angle, velocity, torque;
} wires;

static wires *connect_wires(const char *path) {
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0 || ftruncate(file, sizeof(wires))) return MAP_FAILED;
    return mmap(NULL, sizeof(wires), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("usage: controller TIMELINE WIRES_FILE\n", stderr), 2;
    wires *io = connect_wires(arguments[2]);
    if (io == MAP_FAILED) return perror(arguments[2]), 1;

    simtick_timeline *rig;
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_timeline_open(arguments[1], (simtick_time){0, 0}, 2, &rig));
    TRY(simtick_ticker_new_rate(200, 1, (simtick_time){0, 0}, &ticker));
    // At equal times the plant goes first, so that each reading is fresh.
    TRY(simtick_timeline_join(rig, ticker, &(simtick_role){.name = "controller", .rank = 1}, &pacer));

    simtick_step step;
    simtick_status status;
    double summed_error = 0;
    while ((status = TRY(simtick_pacer_wait(pacer, NULL, NULL, &step))) == SIMTICK_OK) {
        double error = 0.1 - io->angle;
        summed_error += error / 200;
        io->torque = 8 * error + 8 * summed_error - io->velocity;
    }
    printf("controller: %s\n", simtick_status_message(status));

    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    simtick_timeline_free(rig);
    return status != SIMTICK_HALTED;
}
