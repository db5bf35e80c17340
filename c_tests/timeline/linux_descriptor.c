// The descriptor and time_left on a timeline, in one process and across several.
#include "../event_loop.h"
#include "named.h"

// At once, and not when the pacer would next look at the others by itself.
#define EXPECT_WOKEN(status) (CHECK(wakes_within(0)), GETS(loop.watched, status))

static void go_quiet(void) {
    for (int poll = 0; poll == 0 || wakes_within(0); poll++) {
        CHECK(poll < 10);
        GETS_NOTHING(loop.watched);
    }
}

static void what_another_pacer_does_makes_it_readable_at_once(void) {
    for (uint32_t observer = 0; observer < 2; observer++) {
        open_fast_rig(2 - observer);
        fixture *other = JOIN(10, .rank = 0), *r = JOIN(10, .rank = 1, .observer = observer);
        watch(r);
        go_quiet();
        GETS_TICK(other, 10);
        go_quiet();
        finish(other);
        EXPECT_WOKEN(OK);

        CHECK_OK(simtick_control_pause(other->control));
        go_quiet();
        restart(other, 0);
        EXPECT_WOKEN(RESTARTED);
        go_quiet();
        CHECK_OK(simtick_control_halt(rig.control));
        EXPECT_WOKEN(HALTED);
        GETS(other, HALTED);
        CHECK_OK(simtick_pacer_clear_halt(other->pacer));
        EXPECT_WOKEN(TIMEOUT);

        CHECK_OK(simtick_control_resume(rig.control));
        finish(other);
        GETS_TICK(other, 10);
        go_quiet();
        leave(other);
        EXPECT_WOKEN(OK);
        close_rig();
    }
}

enum { ROUNDS = 100 };
static uint64_t *latest;

// Ranks 0 and 1 take turns, and 2 observes them.
static void follow_in_an_event_loop(int rank) {
    size_t threads = count_files("/proc/self/task/*");
    open_rig(2);
    fixture *r = JOIN(200 * US, .name = rank == 2 ? "observer" : NULL, .rank = rank, .observer = rank == 2);
    watch(r);
    if (rank == 0) AWAIT(row_of("observer").id != 0);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        CHECK_OK(next_report());
        CHECK_STEP(r, TICK, (round + 1) * 200 * US);
        if (rank < 2) CHECK_EQUAL((*latest)++, 2 * round + (uint64_t)rank);
    }
    if (rank == 2)
        while (next_report() != SIMTICK_END) continue;
    CHECK_EQUAL(count_files("/proc/self/task/*"), threads);
    close_rig();
}

static void members_and_observers_run_in_event_loops_with_no_hidden_thread(void) {
    for (int infinite = 0; infinite < 2; infinite++) {
        pid_t children[3];
        latest = map_shared(sizeof *latest);
        open_rig(2);
        if (infinite) CHECK_OK(simtick_control_set_speed(rig.control, INFINITY));
        for (int rank = 0; rank < 3; rank++) children[rank] = start_process(follow_in_an_event_loop, rank);
        for (int rank = 0; rank < 3; rank++) check_exit(children[rank]);
        close_rig();
    }
}

static void resume_from_outside(int unused) {
    (void)unused;
    attach_rig();
    CHECK_OK(simtick_control_resume(rig.control));
    close_rig();
}

static void a_tool_in_another_process_wakes_it_and_changes_time_left(void) {
    open_fast_rig(1);
    fixture *member = JOIN(10, .rank = 0);
    CHECK_OK(simtick_control_pause(rig.control));
    watch(member);
    go_quiet();
    CHECK_EQUAL(time_left(member, NO_LIMIT), IDLE);
    check_exit(start_process(resume_from_outside, 0));
    CHECK_EQUAL(time_left(member, NO_LIMIT), 0);
    EXPECT_WOKEN(OK);
    close_rig();
}

static void it_reports_a_lost_member_and_the_end_of_the_run(void) {
    for (int observing = 0; observing < 2; observing++) {
        pid_t child;
        fixture *r = join_behind(get_stuck_in_a_step, &child);
        if (observing) {
            fixture *observer = JOIN(10, .observer = 1);
            leave(r);
            r = observer;
        }
        watch(r);
        CHECK_EQUAL(files_of_rig(), 2);
        go_quiet();
        kill_child(child);
        CHECK_EQUAL(next_report(), SIMTICK_LOST);
        CHECK_EQUAL(next_report(), observing ? SIMTICK_END : SIMTICK_OK);
        close_rig();
    }
}

static void watch_and_die(int unused) {
    (void)unused;
    attach_rig();
    watch(JOIN(10, .observer = 1));
    go_quiet();
    raise(SIGSTOP);
}

static void a_dead_observers_descriptor_raises_no_signal_and_leaves_no_file(void) {
    open_fast_rig(1);
    fixture *member = JOIN(10, .rank = 0);
    pid_t child = start_process(watch_and_die, 0);
    CHECK_EQUAL(waitpid(child, NULL, WUNTRACED), child);
    CHECK_EQUAL(files_of_rig(), 2);
    // Enough to fill any queue that the stopped one does not read.
    for (int step = 0; step < 2000; step++) {
        if (step == 1000) kill_child(child);
        CHECK_OK(simtick_control_pause(rig.control) | simtick_control_resume(rig.control));
        GETS(member, OK);
    }
    close_rig();
}

int main(void) {
    RUN_IN_EACH_LOOP(RUN_UNNAMED_AND_NAMED, what_another_pacer_does_makes_it_readable_at_once);
    RUN_IN_EACH_LOOP(RUN_NAMED, members_and_observers_run_in_event_loops_with_no_hidden_thread);
    RUN_IN_EACH_LOOP(RUN_NAMED, a_tool_in_another_process_wakes_it_and_changes_time_left);
    RUN_IN_EACH_LOOP(RUN_NAMED, it_reports_a_lost_member_and_the_end_of_the_run);
    RUN_NAMED(a_dead_observers_descriptor_raises_no_signal_and_leaves_no_file);
    return 0;
}
