// Bad input to a timeline gets its status, and takes no place.
#include "rig.h"

static void opening(void) {
    simtick_timeline *made;
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(0), 0, &made), ARGUMENT);
    CHECK_REFUSED(simtick_timeline_open(rig.name, at(0), SIMTICK_MAX_PACERS + 1, &made), ARGUMENT);
    CHECK_REFUSED(simtick_timeline_open(rig.name, pair(0, SEC), 1, &made), NANOS);
    CHECK_REFUSED(simtick_timeline_attach(NULL, &made), NULL);
    CHECK_NULL(simtick_timeline_open(rig.name, at(0), 1, NULL));
    CHECK_NULL(simtick_timeline_attach("rig", NULL));
    simtick_timeline_free(NULL);
}

static void names_of_timelines(void) {
    simtick_timeline *made;
#ifdef __linux__
    char too_long[65] = {0};
    memset(too_long, 'a', 64);
    const char *names[] = {"", ".", ".rig", "a/b", "my rig", "a+b", "r\xc3\xa9gie", "\xff", "rig\n", too_long};
    for (int row = 0; row < 10; row++) {
        CHECK_REFUSED(simtick_timeline_open(names[row], at(0), 1, &made), ARGUMENT);
        CHECK_REFUSED(simtick_timeline_attach(names[row], &made), ARGUMENT);
    }
#else
    CHECK_REFUSED(simtick_timeline_open("rig", at(0), 1, &made), UNSUPPORTED);
    CHECK_REFUSED(simtick_timeline_attach("rig", &made), UNSUPPORTED);
#endif
}

static void joining(void) {
    simtick_pacer *made;
    char name[65] = {0};
    memset(name, 'a', 64);
    open_rig(1);
    simtick_role roles[] = {
        {.name = name}, {.name = "\xff"}, {.name = "cut \xc3"}, {.observer = 2}, {.inbox = SIMTICK_MAX_INBOX + 1},
        {.rank = 0},
    };
    memset(roles[5].reserved, 1, 1);
    for (int row = 0; row < 6; row++)
        CHECK_REFUSED(simtick_timeline_join(rig.timeline, NULL, &roles[row], &made), ARGUMENT);
    CHECK_REFUSED(simtick_timeline_join(rig.timeline, NULL, &(simtick_role){.lookahead = {0, SEC}}, &made), NANOS);
    CHECK_REFUSED(simtick_timeline_join(NULL, NULL, &(simtick_role){.rank = 0}, &made), NULL);
    CHECK_NULL(simtick_timeline_join(rig.timeline, NULL, &(simtick_role){.rank = 0}, NULL));
    CHECK_EQUAL(free_places(), SIMTICK_MAX_PACERS);
    CHECK_OK(simtick_timeline_join(rig.timeline, NULL, NULL, &made));
    CHECK(row_of("").id != 0 && row_of("").rank == 0 && !row_of("").observer);
    simtick_pacer_free(made);
    JOIN(0, .name = name + 1);
    CHECK(row_of(name + 1).id != 0);
    close_rig();
}

static void calls_on_a_timeline_and_its_pacers(void) {
    simtick_control *made;
    simtick_pacer_info row;
    size_t count;
    open_fast_rig(2);
    fixture *member = JOIN(10, .rank = 0), *other = JOIN(10, .rank = 1), *observer = JOIN(10, .observer = 1);
    finish_all();
    GETS_TICK(member, 10);
    CHECK_REFUSED(simtick_timeline_control(NULL, &made), NULL);
    CHECK_NULL(simtick_timeline_control(rig.timeline, NULL));
    CHECK_NULL(simtick_timeline_list(NULL, &row, 1, &count));
    CHECK_NULL(simtick_timeline_list(rig.timeline, NULL, 1, &count));
    CHECK_NULL(simtick_timeline_list(rig.timeline, &row, 1, NULL));
    CHECK_EQUAL(simtick_control_set_speed(rig.control, NAN), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(simtick_control_pause_at(rig.control, pair(9, SEC)), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_pacer_set_clock(member->pacer, read_wall, member), SIMTICK_ERR_UNSUPPORTED);
    CHECK_EQUAL(simtick_pacer_set_clock(observer->pacer, read_wall, member), SIMTICK_ERR_UNSUPPORTED);
    CHECK_EQUAL(simtick_pacer_set_overrun(observer->pacer, SIMTICK_OVERRUN_SLIP, span(0)), SIMTICK_ERR_UNSUPPORTED);

    // A call that fails does not finish the step.
    CHECK_EQUAL(simtick_pacer_finish(member->pacer, LIMIT(9)), SIMTICK_ERR_PAST);
    CHECK_EQUAL(poll_to(member, 9), SIMTICK_ERR_PAST);
    GETS_NOTHING(other);
    finish(member);
    GETS_TICK(other, 10);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(opening);
    RUN(names_of_timelines);
    RUN_UNNAMED_AND_NAMED(joining);
    RUN_UNNAMED_AND_NAMED(calls_on_a_timeline_and_its_pacers);
    return 0;
}
