// A long run at 1 kHz with four senders, random pauses and changes of speed. Usage: soak [seconds]
//
// The main thread turns the dial between waits and reads the clock on both sides of each turn. That
// gives it two bounds on the simulation's position which owe nothing to the library.
#include <dirent.h>
#include <malloc.h>
#include <stdatomic.h>

#include "fixture.h"

enum { SENDERS = 4 };

static fixture real, *const r = &real;
static atomic_bool done;
// Per sender and kind of event: how many tokens, and their sum.
static uint64_t sent[2 * SENDERS][2], received[2 * SENDERS][2];

static void *send_events(void *number) {
    unsigned seed = (unsigned)(uintptr_t)number;
    while (!done) {
        nap((uint64_t)rand_r(&seed) % (4 * MS));
        uint64_t scheduled = (uint64_t)rand_r(&seed) % 2, stream = 2 * (uintptr_t)number + scheduled;
        uint64_t time = NANOS(snapshot_of(r).time) + (uint64_t)rand_r(&seed) % (5 * MS);
        uint64_t token = (scheduled ? time : sent[stream][0]) << 3 | stream;
        simtick_status status = scheduled ? simtick_control_schedule(r->control, at(time), token)
                                          : simtick_control_inject(r->control, token);
        CHECK(status == SIMTICK_OK || status == SIMTICK_ERR_PAST);
        if (status == SIMTICK_OK) sent[stream][0]++, sent[stream][1] += token;
    }
    return NULL;
}

// Simulated nanoseconds, as of the clock reading `since`.
static double speed = 1, at_least, at_most;
static uint64_t since;

static void change_speed(double next) {
    uint64_t before = real_now();
    if (next > 0) CHECK_OK(simtick_control_set_speed(r->control, next));
    CHECK_OK(next > 0 ? simtick_control_resume(r->control) : simtick_control_pause(r->control));
    uint64_t after = real_now();
    double certain = speed * (double)(before - since), turning = (double)(after - before);
    at_least += certain + turning * (next < speed ? next : speed);
    at_most += certain + turning * (next > speed ? next : speed);
    speed = next, since = after;
}

static void check_step(void) {
    static uint64_t time, ticks;
    CHECK(NANOS(r->step.time) >= time);
    time = NANOS(r->step.time);
    CHECK((double)time <= at_most + speed * (double)(real_now() - since) + 1);
    if (r->step.cause == SIMTICK_CAUSE_TICK) {
        CHECK_EQUAL(time, ++ticks * MS);
        return;
    }
    uint64_t stream = r->step.token % 8;
    CHECK_EQUAL(r->step.token >> 3, stream % 2 ? time : received[stream][0]);
    received[stream][0]++, received[stream][1] += r->step.token;
}

static int open_descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

int main(int argc, char **argv) {
    uint64_t length = (argc > 1 ? strtoull(argv[1], NULL, 10) : 600) * SEC, start = since = real_now();
    open_real(r, every(MS));
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(start)));
    CHECK_OK(wait_step(r));
    check_step();
    pthread_t senders[SENDERS];
    for (uintptr_t number = 0; number < SENDERS; number++) senders[number] = spawn(send_events, (void *)number);
    int descriptors = open_descriptors();
    size_t heap = mallinfo2().uordblks;

    for (unsigned seed = 1; real_now() < start + length;) {
        for (uint64_t until = real_now() + (uint64_t)rand_r(&seed) % (200 * MS); real_now() < until;)
            if (wait_for(r, 10 * MS) == SIMTICK_OK) check_step();
        change_speed(rand_r(&seed) % 5 == 0 ? 0 : 0.25 + rand_r(&seed) % 2000 / 1000.0);
    }
    CHECK_EQUAL(mallinfo2().uordblks, heap);
    CHECK_EQUAL(open_descriptors(), descriptors);
    done = 1;
    for (int number = 0; number < SENDERS; number++) join(senders[number]);
    change_speed(1);
    for (uint64_t until = NANOS(snapshot_of(r).time) + 10 * MS; NANOS(r->step.time) < until; check_step())
        CHECK_OK(wait_step(r));
    for (int stream = 0; stream < 2 * SENDERS; stream++)
        CHECK(sent[stream][0] == received[stream][0] && sent[stream][1] == received[stream][1]);

    // Time may trail the bound only by what was forgiven, at a speed of 2.25 at most.
    simtick_snapshot seen = snapshot_of(r);
    double position = (double)(NANOS(r->step.time) + NANOS(r->step.lag)), forgiven = (double)NANOS(seen.forgiven);
    double behind = at_least + (double)(real_now() - since) - position;
    printf("%" PRIu64 " ticks, %" PRIu64 " events; %.3f ms forgiven, %.3f ms behind an ideal clock\n", seen.ticks,
           seen.events, forgiven / 1e6, behind / 1e6);
    CHECK(behind <= 2.25 * forgiven + MS);
    close_fixture(r);
    return 0;
}
