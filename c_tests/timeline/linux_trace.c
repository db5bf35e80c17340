// Reading the traces of a named timeline's pacers, on a fake default clock.
#include "fake_wall.h"

static simtick_trace_record records[SIMTICK_TRACE_LENGTH];
static size_t count;
static uint64_t missed;

static simtick_status read_whole_trace(uint64_t id) {
    uint64_t cursor = 0;
    return simtick_timeline_read_trace(rig.timeline, id, &cursor, records, SIMTICK_TRACE_LENGTH, &count, &missed);
}

static void a_stall_is_pinned_on_its_member_and_its_step(void) {
    const char *names[] = {"sensor", "plant", "logger"};
    open_fake_rig(3);
    for (int rank = 0; rank < 3; rank++) JOIN(10 * MS, .name = names[rank], .rank = rank);
    finish_all();
    for (uint64_t time = 10 * MS; time <= 50 * MS; time += 10 * MS) {
        wall = time;
        for (int rank = 0; rank < 3; rank++) {
            GETS_TICK(&rig.pacers[rank], time);
            for (int later = rank + 1; later < 3; later++) GETS_NOTHING(&rig.pacers[later]);
            wall += rank == 1 && time == 30 * MS ? 7 * MS : 100 * US;
            finish(&rig.pacers[rank]);
        }
    }
    CHECK_OK(read_whole_trace(row_of("plant").id));
    CHECK(count == 5 && missed == 0 && NANOS(records[2].time) == 30 * MS);
    CHECK(NANOS(records[2].release) == 30100 * US && NANOS(records[2].end) == 37100 * US);
    CHECK_OK(read_whole_trace(row_of("logger").id));
    CHECK(NANOS(records[2].deadline) == 30 * MS && NANOS(records[2].release) == 37100 * US && !records[2].overrun);
    CHECK_EQUAL(records[2].held_by, row_of("plant").id);
    CHECK_OK(read_whole_trace(row_of("sensor").id));
    CHECK_EQUAL(records[2].held_by, 0);
    close_rig();
}

static void every_pacer_records_the_timelines_marks(void) {
    open_fake_rig(1);
    JOIN(SEC, .name = "member"), JOIN(SEC, .name = "observer", .observer = 1);
    finish_all();
    wall = 10 * MS;
    CHECK_OK(simtick_control_pause(rig.control));
    wall = 20 * MS;
    drain_all();
    CHECK_OK(simtick_control_resume(rig.control));
    drain_all();
    for (int observer = 0; observer < 2; observer++) {
        CHECK_OK(read_whole_trace(row_of(observer ? "observer" : "member").id));
        CHECK(count == 2 && records[0].cause == SIMTICK_MARK_PAUSE && records[1].cause == SIMTICK_MARK_RESUME);
        CHECK(NANOS(records[0].release) == 10 * MS && NANOS(records[1].release) == 20 * MS);
    }
    close_rig();
}

static void a_trace_outlasts_its_pacer_until_the_place_is_used_again(void) {
    open_fake_rig(1);
    fixture *stayer = JOIN(0, .name = "stayer"), *leaver = JOIN(1, .name = "leaver");
    uint64_t stayer_id = row_of("stayer").id, leaver_id = row_of("leaver").id;
    finish_all();
    wall = SIMTICK_TRACE_LENGTH + 9;
    drain(leaver);
    // Leaving finishes a step too.
    wall++;
    GETS(leaver, OK);
    leave(leaver);
    CHECK_OK(read_whole_trace(leaver_id));
    CHECK(count == SIMTICK_TRACE_LENGTH && missed == 10 && NANOS(records[count - 1].time) == wall);
    free_places();
    CHECK_EQUAL(read_whole_trace(leaver_id), SIMTICK_ERR_NOT_FOUND);

    JOIN(0, .name = "newcomer", .observer = 1);
    CHECK_OK(read_whole_trace(row_of("newcomer").id));
    CHECK(count == 0 && missed == 0);
    GETS_LIMIT(stayer, wall);
    leave(stayer);
    CHECK_OK(read_whole_trace(stayer_id));
    CHECK(count == 1 && records[0].cause == SIMTICK_CAUSE_LIMIT);
    close_rig();
}

static void bad_input(void) {
    uint64_t cursor = 0;
    open_fake_rig(1);
    JOIN(0, .rank = 0);
    uint64_t id = row_of("").id;
    CHECK_EQUAL(read_whole_trace(0), SIMTICK_ERR_NOT_FOUND);
    CHECK_EQUAL(read_whole_trace(UINT64_MAX), SIMTICK_ERR_NOT_FOUND);
    CHECK_NULL(simtick_timeline_read_trace(NULL, id, &cursor, records, 1, &count, &missed));
    CHECK_NULL(simtick_timeline_read_trace(rig.timeline, id, NULL, records, 1, &count, &missed));
    CHECK_NULL(simtick_timeline_read_trace(rig.timeline, id, &cursor, NULL, 1, &count, &missed));
    CHECK_NULL(simtick_timeline_read_trace(rig.timeline, id, &cursor, records, 1, NULL, &missed));
    CHECK_EQUAL(simtick_control_read_trace(rig.control, &cursor, records, 1, &count, &missed), SIMTICK_ERR_UNSUPPORTED);
    close_rig();
}

int main(void) {
    name_rig();
    RUN(a_stall_is_pinned_on_its_member_and_its_step);
    RUN(every_pacer_records_the_timelines_marks);
    RUN(a_trace_outlasts_its_pacer_until_the_place_is_used_again);
    RUN(bad_input);
    return 0;
}
