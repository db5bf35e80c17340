// Processes that end without leaving. Time limits are checked on a fake default clock.
#include "../default_clock.h"
#include "named.h"

static uint64_t stopped_at;

static simtick_time read_stopped_clock(void *unused) {
    (void)unused;
    return at(stopped_at);
}

// Polls on either side of this much time, which passes at once. It lasts until the next test.
static simtick_status poll_within(fixture *r, uint64_t nanos) {
    stopped_at = real_now();
    set_default_clock(read_stopped_clock, NULL);
    simtick_status status = wait_for(r, 0);
    if (status != SIMTICK_TIMEOUT) return status;
    stopped_at += nanos;
    return wait_for(r, 0);
}

#define RUN_ON_THE_REAL_CLOCK(test) (set_default_clock(NULL, NULL), RUN_NAMED(test))

static void every_pacer_is_told_once_before_any_step_that_the_lost_one_held(void) {
    pid_t child;
    fixture *held = join_behind(get_stuck_in_a_step, &child);
    fixture *idle = JOIN(0, .rank = 2), *observer = JOIN(20, .observer = 1);
    finish_all();
    GETS_NOTHING(held);
    kill_child(child);
    CHECK_EQUAL(poll_within(held, 250 * MS), SIMTICK_LOST);
    CHECK(IS("stuck", LOST) && row_of("stuck").process == (uint32_t)child);
    CHECK_EQUAL(time_left(idle, NO_LIMIT), 0);
    GETS(idle, LOST);
    GETS_NOTHING(idle);
    TAKES_TICK(held, 10);
    TAKES_TICK(held, 20);
    GETS(observer, LOST);
    GETS_TICK(observer, 20);

    // A newcomer has lost nobody, and the place is free.
    GETS_NOTHING(JOIN(0, .rank = 3));
    CHECK_EQUAL(free_places(), SIMTICK_MAX_PACERS - 4);
    close_rig();
}

static void exit_in_a_step(int unused) {
    (void)unused;
    open_rig(2);
    fixture *member = JOIN(10, .name = "stuck");
    AWAITS_TICK(member, 10);
    nap(20 * MS);
}

static void join_again(int unused) {
    (void)unused;
    open_rig(2);
    fixture *member = JOIN(10, .name = "again");
    AWAITS_TICK(member, 20);
    close_rig();
}

static void a_member_that_exits_is_lost_before_it_is_reaped_and_may_join_again(void) {
    pid_t child;
    fixture *held = join_behind(exit_in_a_step, &child);
    CHECK_EQUAL(wait_step(held), SIMTICK_LOST);
    check_exit(child);
    AWAITS_TICK(held, 10);
    child = start_process(join_again, 0);
    AWAIT(row_of("again").id != 0);
    AWAITS_TICK(held, 20);
    AWAITS_TICK(held, 30);
    check_exit(child);
    close_rig();
}

static void halted_lost_and_restarted_come_in_that_order_and_none_is_dropped(void) {
    pid_t child;
    fixture *held = join_behind(get_stuck_in_a_step, &child), *other = JOIN(0, .rank = 2);
    finish(other);
    kill_child(child);
    CHECK_EQUAL(wait_step(held), SIMTICK_LOST);
    restart(held, 500);
    CHECK_OK(simtick_control_halt(other->control));
    GETS(other, HALTED);
    GETS(other, HALTED);
    CHECK_OK(simtick_pacer_clear_halt(other->pacer));
    GETS(other, LOST);
    GETS_RESTART(other, 500);
    GETS_NOTHING(other);
    GETS_TICK(held, 510);
    close_rig();
}

enum { MEMBER, OBSERVER, OPENER };

static void arrive_and_stop(int kind) {
    open_rig(2);
    if (kind != OPENER) finish(JOIN(10, .observer = kind == OBSERVER));
    raise(SIGSTOP);
}

static pid_t start_stopped(int kind) {
    pid_t child = start_process(arrive_and_stop, kind);
    CHECK_EQUAL(waitpid(child, NULL, WUNTRACED), child);
    return child;
}

static void each_loss_is_reported_and_an_observers_or_a_tools_end_is_none(void) {
    open_fast_rig(2);
    fixture *survivor = JOIN(10, .rank = 1);
    const pid_t children[] = {start_stopped(MEMBER), start_stopped(OBSERVER), start_stopped(MEMBER),
                              start_stopped(OPENER)};
    finish(survivor);
    for (int child = 0; child < 4; child++) kill_child(children[child]);
    for (int loss = 0; loss < 2; loss++) CHECK_EQUAL(wait_step(survivor), SIMTICK_LOST);
    AWAITS_TICK(survivor, 10);
    CHECK_EQUAL(free_places(), SIMTICK_MAX_PACERS - 1);
    AWAITS_TICK(survivor, 20);
    close_rig();
}

static void a_member_that_dies_before_the_start_does_not_count_towards_it(void) {
    open_fast_rig(2);
    kill_child(start_stopped(MEMBER));
    fixture *survivor = JOIN(10, .rank = 1);
    simtick_status status = poll_within(survivor, 2 * SEC);
    CHECK(status == SIMTICK_LOST || status == SIMTICK_TIMEOUT);
    GETS_NOTHING(survivor);
    CHECK_EQUAL(rig_snapshot().started, 0);
    finish(JOIN(10, .rank = 2));
    GETS_TICK(survivor, 10);
    close_rig();
}

static void an_observer_in_a_pause_is_told_of_the_end_within_a_second(void) {
    pid_t child;
    fixture *held = join_behind(get_stuck_in_a_step, &child), *observer = JOIN(HOUR, .observer = 1);
    CHECK_OK(simtick_control_pause(rig.control));
    leave(held);
    GETS_NOTHING(observer);
    kill_child(child);
    CHECK_EQUAL(poll_within(observer, SEC), SIMTICK_LOST);
    GETS(observer, END);
    CHECK_EQUAL(simtick_control_resume(rig.control), SIMTICK_ERR_CLOSED);
    close_rig();
}

static void attached_handles_and_observers_do_not_keep_a_dead_openers_name(void) {
    simtick_timeline *next;
    pid_t opener = start_stopped(OPENER);
    attach_rig();
    fixture *observer = JOIN(10, .observer = 1);
    GETS_NOTHING(observer);
    kill_child(opener);
    CHECK_OK(simtick_timeline_open(rig.name, at(7), 5, &next));
    CHECK_EQUAL(wait_step(observer), SIMTICK_END);
    simtick_timeline_free(next);
    close_rig();
}

static void a_name_whose_every_process_was_killed_starts_afresh(void) {
    simtick_timeline *made;
    for (int attaching = 0; attaching < 2; attaching++) {
        const pid_t children[] = {start_stopped(MEMBER), start_stopped(MEMBER)};
        for (int child = 0; child < 2; child++) kill_child(children[child]);
        if (attaching) CHECK_REFUSED(simtick_timeline_attach(rig.name, &made), NOT_FOUND);
        open_fast_rig(1);
        CHECK_EQUAL(row_of("").id, 0);
        fixture *member = JOIN(10, .rank = 0);
        GETS_TICK(member, 10);
        close_rig();
    }
}

static void the_next_run_of_any_name_removes_what_a_dead_run_left(void) {
    char other_name[64];
    simtick_timeline *other;
    pid_t child = start_stopped(MEMBER);
    CHECK_EQUAL(files_of_rig(), 1);
    kill_child(child);
    snprintf(other_name, sizeof other_name, "%s.other", rig.name);
    CHECK_OK(simtick_timeline_open(other_name, at(0), 1, &other));
    simtick_timeline_free(other);
    // Another process may have begun to remove it first.
    AWAIT(files_of_rig() == 0);
}

int main(void) {
    RUN_ON_THE_REAL_CLOCK(every_pacer_is_told_once_before_any_step_that_the_lost_one_held);
    RUN_ON_THE_REAL_CLOCK(a_member_that_exits_is_lost_before_it_is_reaped_and_may_join_again);
    RUN_ON_THE_REAL_CLOCK(halted_lost_and_restarted_come_in_that_order_and_none_is_dropped);
    RUN_ON_THE_REAL_CLOCK(each_loss_is_reported_and_an_observers_or_a_tools_end_is_none);
    RUN_ON_THE_REAL_CLOCK(a_member_that_dies_before_the_start_does_not_count_towards_it);
    RUN_ON_THE_REAL_CLOCK(an_observer_in_a_pause_is_told_of_the_end_within_a_second);
    RUN_ON_THE_REAL_CLOCK(attached_handles_and_observers_do_not_keep_a_dead_openers_name);
    RUN_ON_THE_REAL_CLOCK(a_name_whose_every_process_was_killed_starts_afresh);
    RUN_ON_THE_REAL_CLOCK(the_next_run_of_any_name_removes_what_a_dead_run_left);
    return 0;
}
