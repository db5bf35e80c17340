// Pauses, single steps, halts and restarts act on the whole timeline.
#include "rig.h"

static fixture *first, *second, *observer;

// Leaves `first` at work on its tick at 10, with the others' ticks at 10 still to come.
static void start_lockstep(void) {
    open_fast_rig(2);
    first = JOIN(10, .rank = 0), second = JOIN(10, .rank = 1), observer = JOIN(10, .observer = 1);
    finish_all();
    GETS_TICK(first, 10);
}

static void a_pause_through_any_control_is_a_clean_cut(void) {
    for (int way = 0; way < 4; way++) {
        start_lockstep();
        const simtick_control *controls[] = {rig.control, first->control, second->control, observer->control};
        CHECK_OK(simtick_control_pause(controls[way]));
        CHECK_EQUAL(drain_all(), 2);
        CHECK(NANOS(second->step.time) == 10 && NANOS(observer->step.time) == 10);
        for (int other = 0; other < 4; other++) {
            CHECK_EQUAL(now_of(controls[other]), 10);
            CHECK_EQUAL(snapshot_of(&(fixture){.control = (void *)controls[other]}).state, SIMTICK_STATE_PAUSED);
        }
        CHECK_OK(simtick_control_resume(controls[3 - way]));
        GETS_TICK(first, 20);
        close_rig();
    }
}

static void a_member_that_is_behind_gets_its_steps_up_to_the_cut(void) {
    open_fast_rig(2);
    fixture *ahead = JOIN(10, .rank = 0), *behind = JOIN(4, .lookahead = span(1000));
    finish_all();
    for (uint64_t time = 10; time <= 60; time += 10) GETS_TICK(ahead, time);
    CHECK_NOW(60);
    CHECK_OK(simtick_control_pause(behind->control));
    CHECK_EQUAL(drain_all(), 15);
    CHECK_STEP(behind, TICK, 60);
    close_rig();
}

static void single_steps_count_the_times_at_which_a_member_has_a_step(void) {
    open_rig(2);
    fixture *twos = JOIN(2 * HOUR, .rank = 0), *threes = JOIN(3 * HOUR, .rank = 1), *ones = JOIN(HOUR, .observer = 1);
    CHECK_OK(simtick_control_pause(rig.control));
    CHECK_EQUAL(drain_all(), 0);
    const struct {
        uint64_t count, cut;
    } cases[] = {{1, 2}, {2, 4}, {0, 4}, {1, 6}, {4, 12}};
    for (int row = 0; row < 5; row++) {
        uint64_t cut = cases[row].cut;
        CHECK_OK(simtick_control_step(row % 2 ? ones->control : rig.control, cases[row].count));
        drain_all();
        CHECK_NOW(cut * HOUR);
        CHECK_EQUAL(snapshot_of(twos).ticks, cut / 2);
        CHECK_EQUAL(snapshot_of(threes).ticks, cut / 3);
        CHECK_EQUAL(snapshot_of(ones).ticks, cut);
    }
    close_rig();
}

static void a_single_step_waits_to_see_what_a_working_member_does_next(void) {
    open_fast_rig(2);
    fixture *limited = JOIN(0, .rank = 0), *ticking = JOIN(100, .rank = 1);
    finish(ticking);
    GETS_LIMIT(limited, 10);
    CHECK_OK(simtick_control_pause(rig.control));
    CHECK_OK(simtick_control_step(rig.control, 1));
    GETS_NOTHING(ticking);
    GETS_LIMIT(limited, 15);
    CHECK_EQUAL(drain_all(), 0);
    CHECK_NOW(15);
    close_rig();
}

static void pause_at_gives_every_pacer_its_steps_up_to_the_time(void) {
    start_lockstep();
    CHECK_EQUAL(simtick_control_pause_at(rig.control, at(9)), SIMTICK_ERR_PAST);
    CHECK_OK(simtick_control_pause_at(observer->control, at(50)));
    CHECK_EQUAL(drain_all(), 14);
    CHECK(NANOS(rig_snapshot().time) == 50 && rig_snapshot().state == SIMTICK_STATE_PAUSED);
    CHECK_OK(simtick_control_pause_at(rig.control, at(75)));
    CHECK_OK(simtick_control_resume(rig.control));
    CHECK_EQUAL(drain_all(), 6);
    CHECK_NOW(75);
    close_rig();
}

static void a_pacers_control_halts_it_alone(void) {
    start_lockstep();
    CHECK_OK(simtick_control_halt(first->control));
    CHECK_OK(simtick_control_halt(observer->control));
    GETS(first, HALTED);
    GETS(observer, HALTED);
    GETS_TICK(second, 10);
    CHECK(rig_snapshot().state == SIMTICK_STATE_RUNNING && snapshot_of(second).state == SIMTICK_STATE_RUNNING);
    CHECK_OK(simtick_pacer_clear_halt(second->pacer));
    CHECK_OK(simtick_pacer_clear_halt(observer->pacer));
    GETS(first, HALTED);
    close_rig();
}

static void the_timelines_control_halts_them_all_and_has_no_inbox(void) {
    start_lockstep();
    CHECK_EQUAL(simtick_control_schedule(rig.control, at(HOUR), 0), SIMTICK_ERR_UNSUPPORTED);
    CHECK_EQUAL(simtick_control_inject(rig.control, 0), SIMTICK_ERR_UNSUPPORTED);
    CHECK_OK(simtick_control_halt(rig.control));
    JOIN(10, .rank = 2);
    for (int poll = 0; poll < 8; poll++) GETS(&rig.pacers[poll % 4], HALTED);
    simtick_snapshot seen = rig_snapshot();
    CHECK(seen.state == SIMTICK_STATE_HALTED && NANOS(seen.time) == 10 && seen.requested_speed == INFINITY);
    close_rig();
}

static void one_pacer_clears_the_timelines_halt_and_each_is_still_told_once(void) {
    start_lockstep();
    CHECK_OK(simtick_control_halt(rig.control));
    CHECK_OK(simtick_pacer_clear_halt(first->pacer));
    GETS(first, HALTED);
    GETS(observer, HALTED);
    CHECK_OK(simtick_pacer_clear_halt(first->pacer));
    CHECK_EQUAL(rig_snapshot().state, SIMTICK_STATE_RUNNING);
    GETS(second, HALTED);
    TAKES_TICK(second, 10);
    GETS_TICK(observer, 10);
    GETS_TICK(first, 20);
    GETS_NOTHING(JOIN(10, .rank = 2));

    // Having been told of an old halt does not let it clear a new one.
    CHECK_OK(simtick_control_halt(rig.control));
    CHECK_OK(simtick_pacer_clear_halt(second->pacer));
    GETS(first, HALTED);
    GETS(first, HALTED);
    close_rig();
}

static void a_restart_is_a_clean_cut(void) {
    for (uint64_t time = 0; time <= 1000; time += 1000) {
        start_lockstep();
        restart(first, time);
        GETS_NOTHING(first);
        GETS_TICK(second, 10);
        GETS_NOTHING(first);
        GETS_RESTART(second, time);
        // Time goes on only when it has waited again, and no observer is waited for.
        GETS_NOTHING(first);
        CHECK_EQUAL(rig_snapshot().started, 0);
        GETS_NOTHING(second);
        CHECK_NOW(time);
        TAKES_TICK(first, time + 10);
        TAKES_TICK(second, time + 10);
        GETS_TICK(observer, 10);
        GETS_RESTART(observer, time);
        GETS_TICK(observer, time + 10);
        close_rig();
    }
}

static void the_steps_before_a_restart_keep_their_order(void) {
    start_lockstep();
    restart(observer, 0);
    GETS_NOTHING(second);
    GETS_RESTART(first, 0);
    GETS_NOTHING(first);
    GETS_TICK(second, 10);
    GETS_RESTART(second, 0);
    finish(second);
    GETS_TICK(first, 10);
    close_rig();
}

static void a_restart_to_the_same_time_joins_the_first(void) {
    for (int told = 0; told < 2; told++) {
        start_lockstep();
        restart(first, 500);
        if (told) GETS_TICK(second, 10), GETS_RESTART(second, 500);
        restart(second, 500);
        GETS_NOTHING(second);
        TAKES_TICK(first, 510);
        GETS_TICK(second, 510);
        close_rig();
    }
}

static void a_restart_that_joins_another_leaves_a_pause_at_that_came_between(void) {
    start_lockstep();
    restart(first, 500);
    CHECK_OK(simtick_control_pause_at(rig.control, at(520)));
    restart(second, 500);
    finish_all();
    TAKES_TICK(first, 510), TAKES_TICK(second, 510), TAKES_TICK(first, 520), TAKES_TICK(second, 520);
    GETS_NOTHING(first);
    close_rig();
}

static void a_restart_before_the_start_waits_for_members_beyond_the_quorum(void) {
    open_fast_rig(1);
    first = JOIN(10, .rank = 0), second = JOIN(10, .rank = 1);
    restart(second, 500);
    GETS_NOTHING(second);
    GETS_RESTART(first, 500);
    CHECK_EQUAL(first->step.cause, 0);
    TAKES_TICK(first, 510);
    GETS_TICK(second, 510);
    close_rig();
}

static void a_restart_just_after_start_at_does_not_reach_a_pause_at(void) {
    open_rig(1);
    first = JOIN(0, .rank = 0);
    GETS_NOTHING(first);
    CHECK_OK(simtick_control_pause_at(rig.control, at(1000 * SEC)));
    CHECK_OK(simtick_pacer_start_at(first->pacer, simtick_time_now()));
    restart(first, 500);
    CHECK_EQUAL(rig_snapshot().state, SIMTICK_STATE_RUNNING);
    close_rig();
}

static void restarts_that_a_pacer_has_not_seen_give_one_status_with_the_last_time(void) {
    start_lockstep();
    restart(first, 500);
    restart(first, 700);
    GETS_TICK(second, 10);
    GETS_RESTART(second, 700);
    GETS_NOTHING(second);
    GETS_TICK(first, 710);
    close_rig();
}

static void a_halt_is_reported_before_the_restart_that_cleared_it(void) {
    start_lockstep();
    finish(first);
    GETS_TICK(second, 10);
    CHECK_OK(simtick_control_halt(rig.control));
    GETS(first, HALTED);
    restart(first, 0);
    GETS(second, HALTED);
    GETS_RESTART(second, 0);
    GETS_NOTHING(second);
    GETS_TICK(first, 10);
    close_rig();
}

static void a_restart_keeps_a_pause_and_does_not_wait_for_a_member_that_leaves(void) {
    start_lockstep();
    CHECK_OK(simtick_control_pause(rig.control));
    restart(first, 100);
    GETS_TICK(second, 10);
    leave(second);
    GETS_NOTHING(first);
    CHECK_NOW(100);
    CHECK_OK(simtick_control_resume(rig.control));
    GETS_TICK(first, 110);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(a_pause_through_any_control_is_a_clean_cut);
    RUN_UNNAMED_AND_NAMED(a_member_that_is_behind_gets_its_steps_up_to_the_cut);
    RUN_UNNAMED_AND_NAMED(single_steps_count_the_times_at_which_a_member_has_a_step);
    RUN_UNNAMED_AND_NAMED(a_single_step_waits_to_see_what_a_working_member_does_next);
    RUN_UNNAMED_AND_NAMED(pause_at_gives_every_pacer_its_steps_up_to_the_time);
    RUN_UNNAMED_AND_NAMED(a_pacers_control_halts_it_alone);
    RUN_UNNAMED_AND_NAMED(the_timelines_control_halts_them_all_and_has_no_inbox);
    RUN_UNNAMED_AND_NAMED(one_pacer_clears_the_timelines_halt_and_each_is_still_told_once);
    RUN_UNNAMED_AND_NAMED(a_restart_is_a_clean_cut);
    RUN_UNNAMED_AND_NAMED(the_steps_before_a_restart_keep_their_order);
    RUN_UNNAMED_AND_NAMED(a_restart_to_the_same_time_joins_the_first);
    RUN_UNNAMED_AND_NAMED(a_restart_that_joins_another_leaves_a_pause_at_that_came_between);
    RUN_UNNAMED_AND_NAMED(a_restart_before_the_start_waits_for_members_beyond_the_quorum);
    RUN_UNNAMED_AND_NAMED(a_restart_just_after_start_at_does_not_reach_a_pause_at);
    RUN_UNNAMED_AND_NAMED(restarts_that_a_pacer_has_not_seen_give_one_status_with_the_last_time);
    RUN_UNNAMED_AND_NAMED(a_halt_is_reported_before_the_restart_that_cleared_it);
    RUN_UNNAMED_AND_NAMED(a_restart_keeps_a_pause_and_does_not_wait_for_a_member_that_leaves);
    return 0;
}
