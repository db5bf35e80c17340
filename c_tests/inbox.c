// Cancelling events, and the largest inbox.
#include <sched.h>
#include <stdatomic.h>

#include "shorthand.h"

static fixture fake, *const r = &fake;

static uint64_t cancel(const uint64_t *token) {
    uint64_t cancelled;
    CHECK_OK(simtick_pacer_cancel(r->pacer, token, &cancelled));
    return cancelled;
}

static void cancelling_removes_one_tokens_events_and_keeps_the_order_of_the_rest(void) {
    open_fake(r, NULL);
    for (uint64_t token = 0; token < 9; token++) schedule(r, 10 * MS, token % 3);
    EXPECT_NOTHING(r, 0);
    schedule(r, 5 * MS, 1);
    inject(r, 1);
    inject(r, 2);
    CHECK_EQUAL(cancel(&(uint64_t){1}), 5);
    CHECK_EQUAL(cancel(&(uint64_t){1}), 0);
    GETS_EVENT(r, 0, 2);
    EXPECT_NOTHING(r, 10 * MS - 1);
    CHECK_EQUAL(now_of(r->control), 10 * MS - 1);
    for (uint64_t event = 0; event < 6; event++) EXPECT_EVENT(r, 10 * MS, 10 * MS, event % 2 * 2);
    GETS_NOTHING(r);
    close_fixture(r);
}

static void cancelling_everything_frees_the_room_and_leaves_the_ticks(void) {
    open_fake(r, every(SEC));
    for (int round = 0; round < 3; round++) {
        for (uint64_t token = 1; token <= SIMTICK_DEFAULT_INBOX; token++) schedule(r, token, token);
        CHECK_EQUAL(simtick_control_inject(r->control, 0), SIMTICK_ERR_FULL);
        if (round == 1) GETS_NOTHING(r);
        if (round < 2) CHECK_EQUAL(cancel(NULL), SIMTICK_DEFAULT_INBOX);
    }
    CHECK_OK(simtick_pacer_cancel(r->pacer, NULL, NULL));
    EXPECT_DEADLINE(r, SEC, SEC);
    CHECK_EQUAL(snapshot_of(r).events, 0);
    close_fixture(r);
}

enum { EVENTS = 20000 };
static _Atomic uint64_t accepted;

static void *inject_in_order(void *unused) {
    while (accepted < EVENTS)
        if (simtick_control_inject(r->control, accepted) == SIMTICK_OK) accepted++;
        else sched_yield();
    return unused;
}

static void cancelling_covers_every_event_accepted_before_it(void) {
    open_real(r, NULL);
    pthread_t sender = spawn(inject_in_order, NULL);
    for (uint64_t gone = 0; gone < EVENTS;) {
        uint64_t before = accepted;
        gone += cancel(NULL);
        CHECK(gone >= before);
        if (wait_for(r, 0) == SIMTICK_OK) CHECK(r->step.token >= before), gone++;
        CHECK(gone <= EVENTS);
        sched_yield();
    }
    join(sender);
    GETS_NOTHING(r);
    close_fixture(r);
}

// If a call's cost grew with the number pending, this would far outlast the test's time limit.
static void a_restart_costs_no_more_with_a_million_injections_pending(void) {
    CHECK_OK(simtick_pacer_new_with_inbox(NULL, at(0), SIMTICK_MAX_INBOX, &r->pacer));
    CHECK_OK(simtick_pacer_control(r->pacer, &r->control));
    for (uint64_t token = 0; token < SIMTICK_MAX_INBOX; token++) inject(r, token);
    for (uint64_t token = 0; token < SIMTICK_MAX_INBOX / 4; token++) {
        GETS(r, OK);
        CHECK_EQUAL(r->step.token, token);
        restart(r, 0);
    }
    CHECK_EQUAL(cancel(NULL), SIMTICK_MAX_INBOX / 4 * 3);
    close_fixture(r);
}

int main(void) {
    RUN(cancelling_removes_one_tokens_events_and_keeps_the_order_of_the_rest);
    RUN(cancelling_everything_frees_the_room_and_leaves_the_ticks);
    RUN(cancelling_covers_every_event_accepted_before_it);
    RUN(a_restart_costs_no_more_with_a_million_injections_pending);
    return 0;
}
