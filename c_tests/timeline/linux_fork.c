// What a forked child inherits from a timeline.
#include "named.h"

static void try_the_inherited_handles(int unused) {
    (void)unused;
    fixture *member = rig.pacers;
    simtick_pacer *pacer;
    simtick_control *control;
    simtick_snapshot seen;
    simtick_duration left;
    size_t count;
    int descriptor;
    const simtick_status statuses[] = {
        wait_for(member, 0),
        simtick_pacer_finish(member->pacer, NULL),
        simtick_pacer_time_left(member->pacer, NULL, &left),
        simtick_pacer_restart(member->pacer, at(0)),
        simtick_pacer_start_at(member->pacer, at(0)),
        simtick_pacer_start_at_utc(member->pacer, at(0)),
        simtick_pacer_set_ticker(member->pacer, NULL),
        simtick_pacer_set_overrun(member->pacer, SIMTICK_OVERRUN_SKIP, span(0)),
        simtick_pacer_cancel(member->pacer, NULL, NULL),
        simtick_pacer_clear_halt(member->pacer),
        simtick_pacer_descriptor(member->pacer, &descriptor),
        simtick_control_halt(member->control),
        simtick_control_inject(member->control, 0),
        simtick_control_schedule(member->control, at(15), 0),
        simtick_control_snapshot(member->control, &seen),
        simtick_control_reset_statistics(member->control),
        simtick_control_halt(rig.control),
        simtick_control_pause(rig.control),
        simtick_control_now(rig.control, &seen.time),
        simtick_timeline_join(rig.timeline, NULL, &(simtick_role){.rank = 0}, &pacer),
        simtick_timeline_control(rig.timeline, &control),
        simtick_timeline_list(rig.timeline, &(simtick_pacer_info){.id = 0}, 1, &count),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) {
        if (statuses[call] != SIMTICK_ERR_CLOSED) fprintf(stderr, "call %zu\n", call);
        CHECK_EQUAL(statuses[call], SIMTICK_ERR_CLOSED);
    }
    close_rig();
}

static void inherited_handles_are_closed_and_freeing_them_leaves_the_parent_alone(void) {
    int descriptor;
    open_fast_rig(2);
    fixture *member = JOIN(10, .name = "member"), *held = JOIN(10, .rank = 1);
    CHECK_OK(simtick_pacer_descriptor(member->pacer, &descriptor));
    finish_all();
    GETS_TICK(member, 10);
    size_t files = files_of_rig();
    check_exit(start_child(try_the_inherited_handles, 0));
    CHECK_EQUAL(wait_for(held, 300 * MS), SIMTICK_TIMEOUT);
    CHECK(IS("member", WORKING) && snapshot_of(member).ticks == 1 && files_of_rig() == files);
    finish(member);
    TAKES_TICK(held, 10);
    GETS_TICK(member, 20);
    close_rig();
}

static int lifeline[2];

// The grandchild keeps all that it inherited until the test closes the pipe.
static void fork_and_get_stuck(int unused) {
    (void)unused;
    close(lifeline[1]);
    open_rig(2);
    fixture *member = JOIN(10, .name = "stuck");
    if (fork() == 0) _exit(read(lifeline[0], &(char){0}, 1) != 0);
    AWAITS_TICK(member, 10);
    for (;;) pause();
}

static void a_child_does_not_hide_its_parents_death(void) {
    pid_t child;
    CHECK_EQUAL(pipe(lifeline), 0);
    fixture *held = join_behind(fork_and_get_stuck, &child);
    kill_child(child);
    CHECK_EQUAL(wait_for(held, 100 * SEC), SIMTICK_LOST);
    close_rig();
    open_rig(5);
    close_rig();
    close(lifeline[0]), close(lifeline[1]);
}

static char *wiped;

static void exit_with_the_byte(int unused) { (void)unused, _exit(*wiped); }

// The library relies on this advice, which qemu accepts and ignores.
static bool memory_is_wiped_on_fork(void) {
    int status;
    wiped = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *wiped = 1;
    madvise(wiped, 1, MADV_WIPEONFORK);
    return waitpid(start_child(exit_with_the_byte, 0), &status, 0) > 0 && status == 0;
}

int main(void) {
    skip_unless(memory_is_wiped_on_fork(), "MADV_WIPEONFORK");
    RUN_NAMED(inherited_handles_are_closed_and_freeing_them_leaves_the_parent_alone);
    RUN_NAMED(a_child_does_not_hide_its_parents_death);
    return 0;
}
