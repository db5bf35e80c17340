// How a run starts and ends, and who may join it.
#include "rig.h"

static void time_starts_when_the_members_are_present_and_have_waited(void) {
    open_fast_rig(2);
    fixture *first = JOIN(10, .rank = 0), *observer = JOIN(10, .observer = 1), *leaver = JOIN(10, .rank = 0);
    GETS_NOTHING(leaver);
    leave(leaver);
    GETS_NOTHING(first);
    GETS_NOTHING(observer);
    CHECK_EQUAL(time_left(first, NO_LIMIT), IDLE);
    fixture *second = JOIN(10, .rank = 1, .lookahead = span(HOUR));
    GETS_NOTHING(first);
    CHECK_EQUAL(rig_snapshot().started, 0);
    GETS_NOTHING(second);
    CHECK_EQUAL(rig_snapshot().started, 1);
    GETS_TICK(first, 10);
    close_rig();
}

static void a_late_joiner_starts_at_now_on_the_same_grid(void) {
    CHECK_OK(simtick_timeline_open(rig.name, at(1003), 1, &rig.timeline));
    CHECK_OK(simtick_timeline_control(rig.timeline, &rig.control));
    CHECK_OK(simtick_control_set_speed(rig.control, INFINITY));
    CHECK_NOW(1003);
    fixture *early = JOIN(10, .rank = 0);
    for (uint64_t time = 1013; time <= 1053; time += 10) GETS_TICK(early, time);

    fixture *late = JOIN(20, .rank = 1);
    CHECK_TIME(snapshot_of(late).time, at(1053));
    // It counts as working until its first wait.
    GETS_NOTHING(early);
    GETS_NOTHING(late);
    TAKES_TICK(early, 1063);
    GETS_TICK(late, 1063);
    close_rig();
}

static void a_timeline_holds_64_pacers_and_a_place_can_be_used_again(void) {
    simtick_pacer *made;
    open_fast_rig(SIMTICK_MAX_PACERS);
    for (int32_t rank = 0; rank < SIMTICK_MAX_PACERS; rank++) JOIN(10, .rank = -rank, .inbox = 1);
    CHECK_REFUSED(simtick_timeline_join(rig.timeline, NULL, &(simtick_role){.observer = 1}, &made), FULL);
    finish_all();
    for (int place = SIMTICK_MAX_PACERS - 1; place >= 0; place--) {
        if (place > 0) GETS_NOTHING(&rig.pacers[place - 1]);
        TAKES_TICK(&rig.pacers[place], 10);
    }
    for (int round = 0; round < 200; round++) {
        leave(&rig.pacers[round % SIMTICK_MAX_PACERS]);
        CHECK_EQUAL(free_places(), 1);
        JOIN(10, .inbox = 1);
    }
    close_rig();
}

static void a_role_sets_the_size_of_the_inbox(void) {
    open_rig(2);
    const uint32_t sizes[][2] = {{3, 3}, {0, SIMTICK_DEFAULT_INBOX}};
    for (int row = 0; row < 2; row++) {
        fixture *member = JOIN(0, .inbox = sizes[row][0]);
        for (uint32_t event = 0; event < sizes[row][1]; event++) inject(member, event);
        CHECK_EQUAL(simtick_control_inject(member->control, 0), SIMTICK_ERR_FULL);
    }
    close_rig();
}

static void a_member_leaves_quietly_in_the_middle_of_its_step(void) {
    open_fast_rig(2);
    fixture *leaver = JOIN(10, .rank = 0), *stayer = JOIN(10, .rank = 1);
    finish_all();
    GETS_TICK(leaver, 10);
    GETS_NOTHING(stayer);
    leave(leaver);
    GETS_TICK(stayer, 10);
    GETS_TICK(stayer, 20);
    close_rig();
}

static void the_run_is_over_when_the_last_member_has_gone(void) {
    for (int paused = 0; paused < 2; paused++) {
        simtick_pacer *made;
        simtick_snapshot seen;
        size_t count;
        open_fast_rig(1);
        fixture *member = JOIN(10, .rank = 0), *observer = JOIN(15, .observer = 1);
        for (uint64_t time = 10; time <= 30; time += 10) GETS_TICK(member, time);
        if (paused) CHECK_OK(simtick_control_pause(rig.control));
        leave(member);

        GETS_TICK(observer, 15);
        GETS_TICK(observer, 30);
        CHECK_EQUAL(time_left(observer, NO_LIMIT), 0);
        GETS(observer, END);
        CHECK_EQUAL(poll_to(observer, HOUR), SIMTICK_END);
        CHECK_REFUSED(simtick_timeline_join(rig.timeline, NULL, &(simtick_role){.rank = 0}, &made), CLOSED);
        const simtick_status statuses[] = {
            simtick_control_halt(rig.control),         simtick_control_pause(rig.control),
            simtick_control_resume(rig.control),       simtick_control_step(rig.control, 1),
            simtick_control_set_speed(rig.control, 1), simtick_control_pause_at(rig.control, at(HOUR)),
            simtick_control_now(rig.control, &seen.time), simtick_control_snapshot(rig.control, &seen),
            simtick_timeline_list(rig.timeline, &(simtick_pacer_info){.id = 0}, 1, &count),
        };
        for (int call = 0; call < 9; call++) CHECK_EQUAL(statuses[call], SIMTICK_ERR_CLOSED);
        close_rig();
    }
}

static void before_the_start_a_member_or_an_open_handle_keeps_the_run(void) {
    for (int handle_first = 0; handle_first < 2; handle_first++) {
        open_rig(2);
        fixture *member = JOIN(10, .rank = 0), *observer = JOIN(10, .observer = 1);
        GETS_NOTHING(member);
        for (int turn = 0; turn < 2; turn++) {
            GETS_NOTHING(observer);
            if (turn == handle_first) leave(member);
            else simtick_timeline_free(rig.timeline), rig.timeline = NULL;
        }
        GETS(observer, END);
        CHECK_EQUAL(simtick_control_pause(rig.control), SIMTICK_ERR_CLOSED);
        close_rig();
    }
}

static void handles_are_freed_in_any_order(void) {
    for (int order = 0; order < 8; order++) {
        open_fast_rig(1);
        fixture *member = JOIN(10, .rank = 0);
        GETS_TICK(member, 10);
        for (int turn = 0; turn < 4; turn++) {
            int which = (order + (order < 4 ? turn : 4 - turn)) % 4;
            if (which == 0) simtick_timeline_free(rig.timeline), rig.timeline = NULL;
            if (which == 1) simtick_control_free(rig.control), rig.control = NULL;
            if (which == 2) simtick_pacer_free(member->pacer), member->pacer = NULL;
            if (which == 3) simtick_control_free(member->control), member->control = NULL;
            simtick_status expected = member->pacer ? SIMTICK_OK : SIMTICK_ERR_CLOSED;
            if (member->pacer) GETS(member, OK);
            if (member->control) CHECK_EQUAL(simtick_control_resume(member->control), expected);
            if (rig.control) CHECK_EQUAL(simtick_control_resume(rig.control), expected);
        }
    }
}

static void time_left_is_zero_for_a_pacer_that_has_not_asked_yet(void) {
    open_rig(1);
    fixture *early = JOIN(HOUR, .rank = 0);
    finish(early);
    fixture *late = JOIN(0, .rank = 1);
    CHECK_EQUAL(time_left(late, NO_LIMIT), 0);
    finish(late);
    CHECK_EQUAL(time_left(late, NO_LIMIT), IDLE);
    restart(early, 0);
    GETS_RESTART(late, 0);
    CHECK_EQUAL(time_left(late, NO_LIMIT), 0);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(time_starts_when_the_members_are_present_and_have_waited);
    RUN_UNNAMED_AND_NAMED(a_late_joiner_starts_at_now_on_the_same_grid);
    RUN_UNNAMED_AND_NAMED(a_timeline_holds_64_pacers_and_a_place_can_be_used_again);
    RUN_UNNAMED_AND_NAMED(a_role_sets_the_size_of_the_inbox);
    RUN_UNNAMED_AND_NAMED(a_member_leaves_quietly_in_the_middle_of_its_step);
    RUN_UNNAMED_AND_NAMED(the_run_is_over_when_the_last_member_has_gone);
    RUN_UNNAMED_AND_NAMED(before_the_start_a_member_or_an_open_handle_keeps_the_run);
    RUN_UNNAMED_AND_NAMED(handles_are_freed_in_any_order);
    RUN_UNNAMED_AND_NAMED(time_left_is_zero_for_a_pacer_that_has_not_asked_yet);
    return 0;
}
