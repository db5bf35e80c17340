// The list of a timeline's pacers.
#include "rig.h"

static void a_row_has_the_pacers_name_role_time_and_statistics(void) {
    char name[] = "r\xc3\xa9gulateur \"1\"\n", kept[sizeof name];
    strcpy(kept, name);
    open_fast_rig(1);
    fixture *member = JOIN(10, .name = name, .rank = -7, .lookahead = span(3 * SEC + 5));
    JOIN(10, .observer = 1);
    name[0] = 0;
    schedule(member, 25, 1);
    for (int step = 0; step < 3; step++) GETS(member, OK);

    simtick_pacer_info row = row_of(kept);
    CHECK(row.id != 0 && row.process == (uint32_t)getpid() && row.rank == -7 && row.observer == 0);
    CHECK(NANOS(row.lookahead) == 3 * SEC + 5 && NANOS(row.snapshot.time) == 25);
    CHECK(row.snapshot.ticks == 2 && row.snapshot.events == 1 && row.snapshot.requested_speed == INFINITY);
    CHECK(row_of("").observer == 1 && row_of("").id != row.id);
    close_rig();
}

static void a_row_says_what_the_pacer_is_doing_and_who_holds_it(void) {
    open_fast_rig(3);
    fixture *plant = JOIN(HOUR, .name = "plant"), *controller = JOIN(HOUR, .name = "controller", .rank = 1);
    CHECK(IS("plant", WORKING));
    finish_all();
    CHECK(IS("plant", STARTING));
    fixture *logger = JOIN(0, .name = "logger", .rank = 2);
    GETS_NOTHING(logger);
    GETS_TICK(plant, HOUR);
    GETS_NOTHING(controller);
    CHECK(IS("plant", WORKING) && IS("controller", HELD) && IS("logger", IDLE));
    CHECK(row_of("controller").held_by == row_of("plant").id && row_of("plant").held_by == 0);

    // Only the member with a step up to the cut is not paused yet.
    CHECK_OK(simtick_control_pause(rig.control));
    finish(plant);
    CHECK(IS("plant", PAUSED) && !IS("controller", PAUSED));
    GETS_TICK(controller, HOUR);
    CHECK(IS("controller", WORKING));
    finish(controller);
    CHECK(IS("controller", PAUSED) && IS("logger", PAUSED));

    CHECK_OK(simtick_control_set_speed(rig.control, 1));
    CHECK_OK(simtick_control_resume(rig.control));
    CHECK_EQUAL(drain_all(), 0);
    CHECK(IS("plant", WAITING) && IS("controller", WAITING));
    CHECK_OK(simtick_control_halt(plant->control));
    GETS(plant, HALTED);
    CHECK(IS("plant", HALTED));
    close_rig();
}

static void a_chain_of_held_members_names_the_one_at_its_head(void) {
    open_fast_rig(3);
    JOIN(10, .name = "last", .rank = 2), JOIN(10, .name = "middle", .rank = 1);
    JOIN(10, .name = "observer", .observer = 1);
    fixture *culprit = JOIN(10, .name = "culprit");
    finish_all();
    GETS_TICK(culprit, 10);
    const char *held[] = {"last", "middle", "observer"};
    for (int row = 0; row < 3; row++) CHECK_EQUAL(row_of(held[row]).held_by, row_of("culprit").id);
    close_rig();
}

static void a_short_array_gets_the_count_and_ids_are_not_used_again(void) {
    simtick_pacer_info rows[2] = {{.id = 0}, {.id = 0}};
    size_t count;
    open_rig(9);
    CHECK_OK(simtick_timeline_list(rig.timeline, rows, 2, &count));
    CHECK_EQUAL(count, 0);
    JOIN(0, .rank = 0), JOIN(0, .rank = 0);
    fixture *visitor = JOIN(0, .name = "visitor");
    CHECK_OK(simtick_timeline_list(rig.timeline, rows, 1, &count));
    CHECK(count == 3 && rows[0].id != 0 && rows[1].id == 0);
    CHECK_OK(simtick_timeline_list(rig.timeline, rows, 0, &count));
    CHECK_EQUAL(count, 3);

    uint64_t id = row_of("visitor").id;
    leave(visitor);
    CHECK_EQUAL(row_of("visitor").id, 0);
    JOIN(0, .name = "visitor");
    CHECK(row_of("visitor").id != 0 && row_of("visitor").id != id);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(a_row_has_the_pacers_name_role_time_and_statistics);
    RUN_UNNAMED_AND_NAMED(a_row_says_what_the_pacer_is_doing_and_who_holds_it);
    RUN_UNNAMED_AND_NAMED(a_chain_of_held_members_names_the_one_at_its_head);
    RUN_UNNAMED_AND_NAMED(a_short_array_gets_the_count_and_ids_are_not_used_again);
    return 0;
}
