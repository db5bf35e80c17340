// finish and clear_halt, on a fake clock.
#include "shorthand.h"

static fixture fake, *const r = &fake;

static void finishing_ends_the_work_and_asks_for_the_next_step(void) {
    open_fake(r, every(10 * MS));
    set_policy(r, SIMTICK_OVERRUN_SLIP, 0);
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    finish_at(r, 12 * MS);
    finish_at(r, 15 * MS);
    EXPECT_TICK(r, 27 * MS, 20 * MS);
    CHECK(!r->step.overrun && NANOS(r->step.work) == 2 * MS && NANOS(r->step.lag) == 7 * MS);
    EXPECT_DEADLINE(r, 30 * MS, 30 * MS);

    finish_at(r, 41 * MS);
    CHECK_EQUAL(snapshot_of(r).ticks, 3);
    EXPECT_TICK(r, 42 * MS, 40 * MS);
    CHECK(r->step.overrun && NANOS(r->step.work) == 11 * MS);
    close_fixture(r);
}

static void finishing_asks_for_its_limit(void) {
    open_fake(r, NULL);
    finish_to(r, 5 * MS);
    r->wall = 9 * MS;
    GETS_LIMIT(r, 5 * MS);
    CHECK(!r->step.overrun && NANOS(r->step.lag) == 4 * MS);
    CHECK_EQUAL(simtick_pacer_finish(r->pacer, LIMIT(5 * MS - 1)), SIMTICK_ERR_PAST);
    close_fixture(r);
}

static void finishing_starts_time_and_leaves_statuses_to_the_next_wait(void) {
    open_fake(r, every(10 * MS));
    restart(r, 0);
    finish_at(r, SEC);
    EXPECT_DEADLINE(r, SEC + 10 * MS, 10 * MS);
    CHECK_OK(simtick_control_halt(r->control));
    finish(r);
    CHECK_OK(simtick_pacer_clear_halt(r->pacer));
    GETS(r, HALTED);
    close_fixture(r);
}

static void clearing_a_halt_neither_moves_nor_anchors_time(void) {
    open_fake(r, every(10 * MS));
    EXPECT_DEADLINE(r, 10 * MS, 10 * MS);
    schedule(r, 25 * MS, 1);
    CHECK_OK(simtick_control_halt(r->control));
    GETS(r, HALTED);
    r->wall = 35 * MS;
    CHECK_OK(simtick_pacer_clear_halt(r->pacer));
    CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_RUNNING);
    GETS_TICK(r, 20 * MS);
    GETS_EVENT(r, 25 * MS, 1);
    GETS_TICK(r, 30 * MS);
    EXPECT_DEADLINE(r, 40 * MS, 40 * MS);
    close_fixture(r);
}

static void only_a_reported_halt_is_cleared_and_a_pause_stays(void) {
    open_fake(r, every(10 * MS));
    CHECK_OK(simtick_pacer_clear_halt(r->pacer));
    CHECK_OK(simtick_control_pause(r->control));
    for (int halt = 0; halt < 2; halt++) {
        CHECK_OK(simtick_control_halt(r->control));
        CHECK_OK(simtick_pacer_clear_halt(r->pacer));
        GETS(r, HALTED);
    }
    CHECK_OK(simtick_pacer_clear_halt(r->pacer));
    EXPECT_NOTHING(r, SEC);
    CHECK_EQUAL(snapshot_of(r).state, SIMTICK_STATE_PAUSED);
    close_fixture(r);
}

int main(void) {
    RUN(finishing_ends_the_work_and_asks_for_the_next_step);
    RUN(finishing_asks_for_its_limit);
    RUN(finishing_starts_time_and_leaves_statuses_to_the_next_wait);
    RUN(clearing_a_halt_neither_moves_nor_anchors_time);
    RUN(only_a_reported_halt_is_cleared_and_a_pause_stays);
    return 0;
}
