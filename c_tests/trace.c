// One pacer's trace.
#include <sched.h>

#include "shorthand.h"

static fixture fake, *const r = &fake;
static simtick_trace_record records[SIMTICK_TRACE_LENGTH + 1];
static uint64_t cursor, missed;

static size_t read_trace(size_t capacity) {
    size_t count;
    CHECK_OK(simtick_control_read_trace(r->control, &cursor, records, capacity, &count, &missed));
    return count;
}

static void enable_trace(void) {
    CHECK_OK(simtick_pacer_enable_trace(r->pacer));
    cursor = 0;
}

static void a_step_is_recorded_when_it_is_finished(void) {
    open_fake(r, every(10 * MS));
    enable_trace();
    schedule(r, 25 * MS, 1);
    GETS_NOTHING(r);
    EXPECT_TICK(r, 11 * MS, 10 * MS);
    CHECK_EQUAL(read_trace(9), 0);
    EXPECT_TICK(r, 23 * MS, 20 * MS);
    EXPECT_NOTHING(r, 24 * MS);
    EXPECT_EVENT(r, 25 * MS, 25 * MS, 1);
    inject(r, 2);
    GETS_EVENT(r, 25 * MS, 2);
    r->wall = 27 * MS;
    GETS_LIMIT(r, 27 * MS);
    finish_at(r, 29 * MS);

    const struct {
        uint32_t cause, overrun;
        uint64_t time, deadline, release, end;
    } expected[] = {
        {SIMTICK_CAUSE_TICK, 0, 10, 10, 11, 23},  {SIMTICK_CAUSE_TICK, 1, 20, 20, 23, 24},
        {SIMTICK_CAUSE_EVENT, 0, 25, 25, 25, 25}, {SIMTICK_CAUSE_EVENT, 0, 25, 0, 25, 27},
        {SIMTICK_CAUSE_LIMIT, 0, 27, 27, 27, 29},
    };
    CHECK_EQUAL(read_trace(9), 5);
    CHECK(cursor == 5 && missed == 0);
    for (int row = 0; row < 5; row++) {
        CHECK(records[row].cause == expected[row].cause && records[row].overrun == expected[row].overrun);
        CHECK(records[row].speed == 1 && records[row].held_by == 0);
        CHECK_TIME(records[row].time, at(expected[row].time * MS));
#ifdef ON_DEFAULT_CLOCK
        CHECK_TIME(records[row].deadline, at(expected[row].deadline * MS));
        CHECK_TIME(records[row].release, at(expected[row].release * MS));
        CHECK_TIME(records[row].end, at(expected[row].end * MS));
#endif
    }
    close_fixture(r);
}

static void pauses_changes_of_speed_and_restarts_leave_marks(void) {
    open_fake(r, every(SEC));
    enable_trace();
    GETS_NOTHING(r);
    for (uint32_t mark = SIMTICK_MARK_PAUSE; mark <= SIMTICK_MARK_RESTART; mark++) {
        r->wall += 10 * MS;
        if (mark == SIMTICK_MARK_PAUSE) CHECK_OK(simtick_control_pause(r->control));
        if (mark == SIMTICK_MARK_RESUME) CHECK_OK(simtick_control_resume(r->control));
        if (mark == SIMTICK_MARK_SPEED) CHECK_OK(simtick_control_set_speed(r->control, 2));
        if (mark == SIMTICK_MARK_RESTART) restart(r, 500 * MS);
        EXPECT_NOTHING(r, r->wall + MS);
        CHECK_EQUAL(read_trace(9), 1);
        CHECK_EQUAL(records[0].cause, mark);
        CHECK(records[0].speed == (mark < SIMTICK_MARK_SPEED ? 1 : 2));
        CHECK_TIME(records[0].release, records[0].end);
#ifdef ON_DEFAULT_CLOCK
        CHECK_TIME(records[0].release, at(r->wall - MS));
        if (mark <= SIMTICK_MARK_RESUME) CHECK_TIME(records[0].time, at(10 * MS));
#endif
    }
    CHECK_TIME(records[0].time, at(500 * MS));
    close_fixture(r);
}

static void start_at_infinite_speed(void) {
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    finish(r);
    enable_trace();
}

static void a_reader_that_falls_behind_is_told_how_many_it_missed(void) {
    open_fake(r, every(1));
    start_at_infinite_speed();
    for (int step = 0; step < SIMTICK_TRACE_LENGTH + 100; step++) GETS(r, OK);
    finish(r);
    CHECK_OK(simtick_pacer_enable_trace(r->pacer));
    CHECK_EQUAL(read_trace(10), 10);
    CHECK(missed == 100 && cursor == 110 && NANOS(records[0].time) == 101);
    CHECK_EQUAL(read_trace(SIMTICK_TRACE_LENGTH), SIMTICK_TRACE_LENGTH - 10);
    CHECK(missed == 0 && NANOS(records[0].time) == 111 && NANOS(records[0].deadline) == 0);
    CHECK_EQUAL(read_trace(10), 0);

    // Reading takes nothing away from another reader.
    cursor = 100;
    CHECK_EQUAL(read_trace(SIMTICK_TRACE_LENGTH + 1), SIMTICK_TRACE_LENGTH);
    close_fixture(r);
}

// Each step's time is its number, and its cause alternates, so a torn or misplaced record shows.
static void *read_while_written(void *unused) {
    uint64_t seed = 1, read = 0, last_end = 0;
    while (read < 20000) {
        uint64_t before = cursor;
        size_t count = read_trace(1 + (size_t)draw(&seed, 500));
        CHECK_EQUAL(cursor, before + missed + count);
        for (size_t index = 0; index < count; index++) {
            uint64_t number = before + missed + index;
            CHECK_TIME(records[index].time, at(number / 2 + 1));
            CHECK_EQUAL(records[index].cause, number % 2 ? SIMTICK_CAUSE_LIMIT : SIMTICK_CAUSE_TICK);
            CHECK(last_end <= NANOS(records[index].release));
            last_end = NANOS(records[index].end);
            CHECK(NANOS(records[index].release) <= last_end);
        }
        read += count;
        if (count == 0 || draw(&seed, 8) == 0) nap(MS);
    }
    CHECK_OK(simtick_control_halt(r->control));
    return unused;
}

static void a_reader_that_races_the_writer_gets_whole_records_in_order(void) {
#ifdef ON_DEFAULT_CLOCK
    set_default_clock(NULL, NULL);
#endif
    open_real(r, every(1));
    start_at_infinite_speed();
    pthread_t reader = spawn(read_while_written, NULL);
    for (uint64_t number = 0; poll_to(r, number / 2 + 1) == SIMTICK_OK; number++) continue;
    join(reader);
    close_fixture(r);
}

static void bad_input_leaves_the_cursor_alone(void) {
    size_t count;
    open_fake(r, every(1));
    cursor = 0;
    CHECK_EQUAL(simtick_control_read_trace(r->control, &cursor, records, 1, &count, &missed), SIMTICK_ERR_UNSUPPORTED);
    CHECK_NULL(simtick_pacer_enable_trace(NULL));
    start_at_infinite_speed();
    GETS(r, OK);
    finish(r);
    CHECK_NULL(simtick_control_read_trace(NULL, &cursor, records, 1, &count, &missed));
    CHECK_NULL(simtick_control_read_trace(r->control, NULL, records, 1, &count, &missed));
    CHECK_NULL(simtick_control_read_trace(r->control, &cursor, NULL, 1, &count, &missed));
    CHECK_NULL(simtick_control_read_trace(r->control, &cursor, records, 1, NULL, &missed));
    CHECK_EQUAL(read_trace(0), 0);
    CHECK_EQUAL(read_trace(9), 1);
    cursor = UINT64_MAX;
    CHECK_EQUAL(read_trace(9), 0);
    close_fixture(r);
}

int main(void) {
    RUN(a_step_is_recorded_when_it_is_finished);
    RUN(pauses_changes_of_speed_and_restarts_leave_marks);
    RUN(a_reader_that_falls_behind_is_told_how_many_it_missed);
    RUN(a_reader_that_races_the_writer_gets_whole_records_in_order);
    RUN(bad_input_leaves_the_cursor_alone);
    return 0;
}
