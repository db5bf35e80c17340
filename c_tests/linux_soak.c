// A long run at 1 kHz with four senders, random pauses and changes of speed. Usage: soak [seconds]
//
// A lone pacer does it, and beside it a member of a rig, whose other members and observer are processes of their own.
//
// The main thread steers between waits and reads the clock on both sides of each change. That gives it two
// bounds on the simulation's position which owe nothing to the library.
#include <dirent.h>
#include <malloc.h>

#include "timeline/named.h"

enum { SENDERS = 4 };
// The rig's pacers. The leader steers, and the others follow at a higher rank.
enum { LOCKSTEP, LOOSE, OBSERVER, LEADER, FOLLOWERS = LEADER };

static fixture *const r = rig.pacers;
static uint64_t length;
static _Atomic uint64_t *last_ticks;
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
        if (rig.timeline) CHECK(last_ticks[LOCKSTEP] == time - MS && last_ticks[LOOSE] + 14 * MS > time);
        if (rig.timeline) last_ticks[LEADER] = time;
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

static void follow(int role) {
    const uint64_t periods[] = {MS, 7 * MS, 16 * MS}, lookahead = role == LOOSE ? 7 * MS : 0;
    open_rig(3);
    JOIN(periods[role], .name = role == OBSERVER ? "observer" : NULL, .rank = 1, .lookahead = span(lookahead),
         .observer = role == OBSERVER);
    simtick_status status;
    for (uint64_t time = periods[role]; (status = wait_step(r)) == SIMTICK_OK; time += periods[role]) {
        CHECK_STEP(r, TICK, time);
        CHECK(role == LOCKSTEP ? last_ticks[LEADER] == time : last_ticks[LEADER] >= time);
        last_ticks[role] = time;
    }
    CHECK_EQUAL(status, SIMTICK_HALTED);
    close_rig();
}

static void soak(int in_rig) {
    if (in_rig) {
        open_rig(3);
        AWAIT(row_of("observer").id != 0);
        JOIN(MS, .rank = 0);
    } else {
        open_real(r, every(MS));
    }
    uint64_t start = since = real_now();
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
    uint64_t asked = real_now();
    CHECK_OK(wait_step(r));
    check_step();
    simtick_snapshot seen = snapshot_of(r);
    double position = (double)(NANOS(r->step.time) + NANOS(r->step.lag)), forgiven = (double)NANOS(seen.forgiven);
    double behind = at_least + (double)(asked - since) - position;
    printf("%s: %" PRIu64 " ticks, %" PRIu64 " events; %.3f ms forgiven, %.3f ms behind an ideal clock\n",
           in_rig ? "rig" : "alone", seen.ticks, seen.events, forgiven / 1e6, behind / 1e6);
    fflush(stdout);
    CHECK(behind <= 2.25 * forgiven + MS);
    if (in_rig) CHECK_OK(simtick_control_halt(rig.control));
    close_rig();
}

int main(int argc, char **argv) {
    pid_t children[FOLLOWERS + 2];
    length = (argc > 1 ? strtoull(argv[1], NULL, 10) : 600) * SEC;
    last_ticks = map_shared((LEADER + 1) * sizeof *last_ticks);
    name_rig();
    for (int child = 0; child < FOLLOWERS + 2; child++)
        children[child] = child < 2 ? start_process(soak, child) : start_process(follow, child - 2);
    for (int child = 0; child < FOLLOWERS + 2; child++) check_exit(children[child]);
    CHECK_EQUAL(files_of_rig(), 0);
    return 0;
}
