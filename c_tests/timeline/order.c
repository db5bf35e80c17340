// Which pacer's step comes when: ranks, lookahead, observers, events and limits.
#include "rig.h"

static void lower_ranks_finish_first_and_equal_ranks_run_together(void) {
    open_fast_rig(4);
    fixture *last = JOIN(10, .rank = INT32_MAX), *left = JOIN(10, .rank = 0), *right = JOIN(10, .rank = 0);
    fixture *first = JOIN(10, .rank = INT32_MIN);
    finish_all();
    for (uint64_t time = 10; time <= 30; time += 10) {
        GETS_NOTHING(left);
        GETS_TICK(first, time);
        GETS_NOTHING(right);
        GETS_NOTHING(first);
        GETS_TICK(left, time);
        GETS_TICK(right, time);
        GETS_NOTHING(left);
        GETS_NOTHING(last);
        finish(right);
        GETS_TICK(last, time);
        GETS_NOTHING(first);
        finish(last);
    }
    close_rig();
}

static void time_goes_before_rank(void) {
    open_fast_rig(2);
    fixture *threes = JOIN(3, .rank = 0), *twos = JOIN(2, .rank = 1);
    finish_all();
    const uint64_t steps[][2] = {{2, 2}, {3, 3}, {2, 4}, {3, 6}, {2, 6}, {2, 8}, {3, 9}};
    for (int step = 0; step < 7; step++) {
        fixture *due = steps[step][0] == 2 ? twos : threes, *other = due == twos ? threes : twos;
        GETS_NOTHING(other);
        GETS_TICK(due, steps[step][1]);
        GETS_NOTHING(other);
        finish(due);
    }
    close_rig();
}

static void the_others_run_ahead_of_a_member_by_less_than_its_lookahead(void) {
    for (uint64_t lookahead = 1; lookahead <= 1000; lookahead *= 10) {
        open_fast_rig(2);
        fixture *slow = JOIN(10, .rank = -1, .lookahead = span(lookahead)), *fast = JOIN(1, .rank = 0);
        finish_all();
        for (uint64_t time = 1; time < 10; time++) GETS_NOTHING(slow), TAKES_TICK(fast, time);
        GETS_TICK(slow, 10);
        drain(fast);
        CHECK_STEP(fast, TICK, 10 + lookahead - 1);
        finish(slow);
        CHECK_EQUAL(drain(fast), 10);
        close_rig();
    }
}

static void members_whose_lookahead_is_their_period_work_side_by_side(void) {
    open_fast_rig(2);
    fixture *low = JOIN(10, .rank = 0, .lookahead = span(10)), *high = JOIN(10, .rank = 1, .lookahead = span(10));
    finish_all();
    for (uint64_t time = 10; time <= 30; time += 10) {
        GETS_TICK(high, time);
        GETS_TICK(low, time);
        GETS_NOTHING(low);
    }
    close_rig();
}

static void the_longest_lookahead_holds_up_nobody(void) {
    open_fast_rig(2);
    fixture *member = JOIN(HOUR, .rank = 0), *loose = JOIN(1, .lookahead = {UINT64_MAX, SEC - 1});
    finish_all();
    GETS_TICK(loose, 1);
    for (uint64_t time = HOUR; time <= 100 * HOUR; time += HOUR) GETS_TICK(member, time);
    close_rig();
}

static void an_observer_ranks_last_and_holds_up_nobody(void) {
    open_fast_rig(1);
    fixture *observer = JOIN(10, .observer = 1, .rank = INT32_MIN), *member = JOIN(10, .rank = INT32_MAX);
    GETS_TICK(member, 10);
    GETS_NOTHING(observer);
    finish(member);
    GETS_TICK(observer, 10);
    for (uint64_t time = 20; time <= 100; time += 10) GETS_TICK(member, time);
    CHECK_EQUAL(drain(observer), 8);
    close_rig();
}

static void an_observer_follows_the_members_steps_and_may_skip_at_infinite_speed(void) {
    open_fast_rig(1);
    fixture *observer = JOIN(10, .observer = 1), *member = JOIN(35, .lookahead = span(HOUR));
    set_policy(observer, SIMTICK_OVERRUN_SKIP, 0);
    finish_all();
    GETS_NOTHING(observer);
    for (uint64_t time = 35; time <= 105; time += 35) GETS_TICK(member, time);
    GETS_TICK(observer, 100);
    CHECK_EQUAL(observer->step.skipped, 9);
    GETS_NOTHING(observer);
    close_rig();
}

static void limits_and_scheduled_events_take_part(void) {
    open_fast_rig(3);
    fixture *ticking = JOIN(10, .rank = 1), *limited = JOIN(0, .rank = 0), *scheduled = JOIN(0, .rank = 2);
    schedule(scheduled, 10, 1);
    finish(ticking), finish(scheduled), finish_to(limited, 10);
    GETS_NOTHING(ticking);
    GETS_LIMIT(limited, 10);
    GETS_NOTHING(ticking);
    CHECK_EQUAL(poll_to(limited, 15), SIMTICK_TIMEOUT);
    TAKES_TICK(ticking, 10);
    CHECK_EQUAL(poll_to(limited, 15), SIMTICK_TIMEOUT);
    GETS_EVENT(scheduled, 10, 1);
    finish(scheduled);
    GETS_NOTHING(ticking);
    GETS_LIMIT(limited, 15);
    close_rig();
}

static void an_event_scheduled_during_a_step_takes_its_place_in_the_order(void) {
    for (int32_t rank = -1; rank <= 1; rank += 2) {
        open_fast_rig(2);
        fixture *sender = JOIN(10, .rank = 0), *receiver = JOIN(0, .rank = rank);
        finish_all();
        GETS_TICK(sender, 10);
        schedule(receiver, 20, 2);
        schedule(receiver, 11, 1);
        // The receiver has not looked at its inbox, and still holds the sender.
        GETS_NOTHING(sender);
        GETS_EVENT(receiver, 11, 1);
        finish(receiver);
        if (rank > 0) GETS_NOTHING(receiver), TAKES_TICK(sender, 20);
        GETS_NOTHING(sender);
        GETS_EVENT(receiver, 20, 2);
        close_rig();
    }
}

static void a_cancelled_event_holds_up_nobody(void) {
    open_fast_rig(2);
    fixture *ticking = JOIN(10, .rank = 0), *other = JOIN(0, .rank = 1);
    schedule(other, 5, 1);
    finish_all();
    GETS_NOTHING(ticking);
    CHECK_OK(simtick_pacer_cancel(other->pacer, NULL, NULL));
    GETS_NOTHING(other);
    GETS_TICK(ticking, 10);
    close_rig();
}

static void a_step_that_comes_out_of_turn_never_runs_beside_another(void) {
    enum { INJECTION, INJECTION_IN_A_PAUSE, OLD_EVENT, EARLIER_LIMIT, WAYS };
    for (int way = 0; way < WAYS; way++)
        for (int32_t rank = -1; rank <= 1; rank += 2) {
            open_fast_rig(2);
            fixture *ticking = JOIN(10, .name = "ticking"), *other = JOIN(0, .name = "other", .rank = rank);
            finish(ticking), finish_to(other, 1000);
            GETS_TICK(ticking, 10);
            GETS_TICK(ticking, 20);
            if (way == INJECTION_IN_A_PAUSE) CHECK_OK(simtick_control_pause(rig.control));
            if (way <= INJECTION_IN_A_PAUSE) inject(other, 1);
            if (way == OLD_EVENT) schedule(other, 5, 1);
            uint64_t limit = way == EARLIER_LIMIT ? 5 : 1000;
            CHECK_EQUAL(poll_to(other, limit), SIMTICK_TIMEOUT);
            CHECK_EQUAL(time_left(other, limit), IDLE);
            if (way != INJECTION_IN_A_PAUSE) CHECK_EQUAL(row_of("other").held_by, row_of("ticking").id);
            finish(ticking);
            CHECK_OK(poll_to(other, limit));
            CHECK_TIME(other->step.time, at(way <= INJECTION_IN_A_PAUSE ? 20 : 5));
            CHECK_OK(simtick_control_resume(rig.control));
            GETS_NOTHING(ticking);
            finish(other);
            GETS_TICK(ticking, 30);
            close_rig();
        }
}

static void a_flood_of_injections_starves_no_other_member(void) {
    open_fast_rig(2);
    fixture *flooded = JOIN(0, .rank = 0), *ticking = JOIN(10, .rank = 1);
    finish_all();
    int ticks = 0, events = 0;
    for (int round = 0; round < 100; round++) {
        inject(flooded, 0), inject(flooded, 0);
        events += wait_for(flooded, 0) == SIMTICK_OK;
        finish(flooded);
        ticks += wait_for(ticking, 0) == SIMTICK_OK;
        finish(ticking);
    }
    CHECK(ticks >= 45 && events >= 45);
    close_rig();
}

static void a_member_with_no_step_to_come_holds_up_nobody_unless_it_is_halted(void) {
    open_fast_rig(2);
    fixture *ticking = JOIN(10, .rank = 1), *idle = JOIN(0, .rank = 0);
    finish_all();
    GETS_TICK(ticking, 10);
    CHECK_OK(simtick_control_halt(idle->control));
    GETS(idle, HALTED);
    GETS_NOTHING(ticking);
    CHECK_OK(simtick_pacer_clear_halt(idle->pacer));
    GETS_NOTHING(idle);
    GETS_TICK(ticking, 20);
    close_rig();
}

static void a_halted_member_holds_the_others_from_its_next_step_until_it_is_freed(void) {
    open_fast_rig(2);
    fixture *halted = JOIN(30, .rank = 0), *other = JOIN(10, .rank = 1);
    finish_all();
    CHECK_EQUAL(drain(other), 2);
    GETS_TICK(halted, 30);
    CHECK_OK(simtick_control_halt(halted->control));
    GETS(halted, HALTED);
    CHECK_EQUAL(drain(other), 3);
    leave(halted);
    GETS_TICK(other, 60);
    close_rig();
}

static void time_left_is_idle_while_another_member_is_in_the_way_and_finishes_nothing(void) {
    open_fast_rig(2);
    fixture *first = JOIN(10, .rank = 0), *second = JOIN(10, .rank = 1);
    finish_all();
    CHECK(time_left(first, NO_LIMIT) == 0 && time_left(second, NO_LIMIT) == IDLE);
    GETS_TICK(first, 10);
    CHECK(time_left(first, NO_LIMIT) == IDLE && time_left(second, NO_LIMIT) == IDLE);
    finish(first);
    CHECK_EQUAL(time_left(second, NO_LIMIT), 0);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(lower_ranks_finish_first_and_equal_ranks_run_together);
    RUN_UNNAMED_AND_NAMED(time_goes_before_rank);
    RUN_UNNAMED_AND_NAMED(the_others_run_ahead_of_a_member_by_less_than_its_lookahead);
    RUN_UNNAMED_AND_NAMED(members_whose_lookahead_is_their_period_work_side_by_side);
    RUN_UNNAMED_AND_NAMED(the_longest_lookahead_holds_up_nobody);
    RUN_UNNAMED_AND_NAMED(an_observer_ranks_last_and_holds_up_nobody);
    RUN_UNNAMED_AND_NAMED(an_observer_follows_the_members_steps_and_may_skip_at_infinite_speed);
    RUN_UNNAMED_AND_NAMED(limits_and_scheduled_events_take_part);
    RUN_UNNAMED_AND_NAMED(an_event_scheduled_during_a_step_takes_its_place_in_the_order);
    RUN_UNNAMED_AND_NAMED(a_cancelled_event_holds_up_nobody);
    RUN_UNNAMED_AND_NAMED(a_step_that_comes_out_of_turn_never_runs_beside_another);
    RUN_UNNAMED_AND_NAMED(a_flood_of_injections_starves_no_other_member);
    RUN_UNNAMED_AND_NAMED(a_member_with_no_step_to_come_holds_up_nobody_unless_it_is_halted);
    RUN_UNNAMED_AND_NAMED(a_halted_member_holds_the_others_from_its_next_step_until_it_is_freed);
    RUN_UNNAMED_AND_NAMED(time_left_is_idle_while_another_member_is_in_the_way_and_finishes_nothing);
    return 0;
}
