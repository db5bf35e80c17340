// Members in other namespaces, as in containers, and other users. It needs root.
#define _GNU_SOURCE
#include <fcntl.h>

#include "../event_loop.h"
#include "../namespaces.h"
#include "named.h"

enum { EVERY_KIND = CLONE_NEWTIME | CLONE_NEWPID | CLONE_NEWNET, NOBODY = 65534 };
static const long long offset_secs = 1000000;

// Readings of the test's own clock.
static struct {
    uint64_t start, turn;
} *shared;

static void take_turns(fixture *r, uint64_t rank, uint64_t offset) {
    watch(r);
    for (uint64_t round = 0; round < 20; round++) {
        CHECK_OK(round < 10 ? wait_step(r) : next_report());
        CHECK_STEP(r, TICK, (round + 1) * 2 * MS);
        CHECK_EQUAL(shared->turn++, 2 * round + rank);
        CHECK(real_now() - offset >= shared->start + NANOS(r->step.time) + NANOS(r->step.lag));
    }
}

static void take_turns_and_get_lost(int kinds) {
    uint64_t offset = kinds & CLONE_NEWTIME ? (uint64_t)offset_secs * SEC : 0;
    open_rig(2);
    fixture *r = JOIN(2 * MS, .name = "isolated");
    take_turns(r, 0, offset);

    // Readings that it gives and gets are those of its own clock.
    simtick_trace_record record;
    size_t count;
    CHECK_OK(simtick_control_read_trace(r->control, &(uint64_t){0}, &record, 1, &count, &(uint64_t){0}));
    CHECK(count == 1 && NANOS(record.release) >= shared->start + offset && NANOS(record.release) <= real_now());
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(real_now())));
    AWAITS_TICK(r, 42 * MS);
    nap(300 * MS);
    shared->turn = 0;
}

static void a_member_in_other_namespaces_keeps_time_and_is_lost_only_when_it_ends(void) {
    const int kinds[] = {CLONE_NEWTIME, CLONE_NEWPID, CLONE_NEWNET, EVERY_KIND};
    shared = map_shared(sizeof *shared);
    for (int row = 0; row < 4; row++) {
        shared->start = real_now();
        pid_t child = start_isolated(take_turns_and_get_lost, kinds[row], offset_secs);
        // The timeline is made on either side.
        if (row % 2) AWAIT(files_of_rig() > 0);
        open_rig(2);
        fixture *r = JOIN(2 * MS, .rank = 1);
        take_turns(r, 1, 0);
        CHECK_EQUAL(wait_step(r), SIMTICK_LOST);
        CHECK_EQUAL(shared->turn, 0);
        AWAITS_TICK(r, 42 * MS);
        AWAITS_TICK(r, 44 * MS);
        check_exit(child);
        close_rig();
    }
}

static void look_as_another_user(int unused) {
    (void)unused;
    simtick_timeline *made;
    const char *path = rig_path();
    CHECK_EQUAL(setuid(NOBODY), 0);
    CHECK_EQUAL(open(path, O_RDONLY), -1);
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), NOT_FOUND);
    open_rig(9);
    CHECK_OK(simtick_control_halt(rig.control));
    close_rig();
}

static void another_user_has_a_timeline_of_their_own_under_the_name(void) {
    open_fast_rig(1);
    check_exit(start_process(look_as_another_user, 0));
    fixture *member = JOIN(10, .rank = 0);
    GETS_TICK(member, 10);
    close_rig();
}

static void a_timeline_that_another_user_owns_is_refused(void) {
    simtick_timeline *made;
    open_rig(1);
    CHECK_EQUAL(chown(rig_path(), NOBODY, NOBODY), 0);
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(0), 1, &made), MISMATCH);
    CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), MISMATCH);
    CHECK_EQUAL(chown(rig_path(), geteuid(), getegid()), 0);
    close_rig();
}

int main(void) {
    skip_without_namespaces(EVERY_KIND);
    RUN_NAMED(a_member_in_other_namespaces_keeps_time_and_is_lost_only_when_it_ends);
    RUN_NAMED(another_user_has_a_timeline_of_their_own_under_the_name);
    RUN_NAMED(a_timeline_that_another_user_owns_is_refused);
    return 0;
}
