// The real clock and real threads. Only what holds on a busy machine is checked: nothing comes early,
// nothing is lost, and a wait that would last an hour ends before the test's timeout.
#include <math.h>
#include <sched.h>

#include "fixture.h"

static fixture real, *const r = &real;

static void no_step_is_early_in_any_mode(void) {
    for (uint32_t mode = SIMTICK_WAIT_ADAPTIVE; mode <= SIMTICK_WAIT_SPIN; mode++) {
        open_real(r, every(MS));
        uint64_t start = real_now() + 5 * MS;
        CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, mode));
        CHECK_OK(simtick_pacer_start_at(r->pacer, at(start)));
        for (uint64_t time = MS; time <= 50 * MS; time += MS) {
            CHECK_OK(wait_step(r));
            CHECK(real_now() >= start + time + NANOS(r->step.lag));
            CHECK_STEP(r, TICK, time);
        }
        close_fixture(r);
    }
}

static void a_timeout_is_not_early_and_a_halt_ends_a_wait_in_any_mode(void) {
    for (uint32_t mode = SIMTICK_WAIT_ADAPTIVE; mode <= SIMTICK_WAIT_SPIN; mode++)
        for (int state = 0; state < 3; state++) {
            open_real(r, state == 0 ? NULL : every(HOUR));
            CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, mode));
            if (state == 2) CHECK_OK(simtick_control_pause(r->control));
            uint64_t start = real_now();
            CHECK_EQUAL(wait_for(r, 3 * MS), SIMTICK_TIMEOUT);
            CHECK(real_now() >= start + 3 * MS);
            pthread_t halter = spawn(halt_soon, r);
            CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
            join(halter);
            close_fixture(r);
        }
}

static void *use_the_idle_window(void *unused) {
    nap(10 * MS);
    CHECK_OK(simtick_control_schedule(r->control, at(30 * MS), 1));
    while (snapshot_of(r).events < 1) nap(MS);
    CHECK_OK(simtick_control_inject(r->control, 2));
    while (snapshot_of(r).events < 2) nap(MS);
    CHECK_OK(simtick_control_set_speed(r->control, 1e6));
    return unused;
}

static void controls_act_in_the_middle_of_an_hour(void) {
    open_real(r, every(HOUR));
    uint64_t start = real_now();
    pthread_t sender = spawn(use_the_idle_window, NULL);
    CHECK_OK(wait_step(r));
    CHECK_STEP(r, EVENT, 30 * MS);
    CHECK_OK(wait_step(r));
    CHECK(r->step.token == 2 && NANOS(r->step.time) >= 30 * MS && NANOS(r->step.time) <= real_now() - start);
    CHECK_OK(wait_step(r));
    CHECK_STEP(r, TICK, HOUR);
    join(sender);
    close_fixture(r);
}

static void what_happens_while_the_host_works_is_dated_when_it_happens(void) {
    open_real(r, every(HOUR));
    uint64_t start = real_now();
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_TIMEOUT);
    nap(10 * MS);
    CHECK_OK(simtick_control_inject(r->control, 1));
    CHECK_OK(simtick_control_pause(r->control));
    uint64_t paused = real_now();
    nap(30 * MS);
    CHECK_OK(simtick_control_inject(r->control, 2));
    CHECK_OK(simtick_control_resume(r->control));
    nap(10 * MS);
    for (int event = 0; event < 2; event++) {
        CHECK_OK(wait_step(r));
        CHECK(NANOS(r->step.time) >= 5 * MS && NANOS(r->step.time) <= paused - start);
    }
    close_fixture(r);
}

static void no_distance_is_covered_before_a_start(void) {
    open_real(r, NULL);
    uint64_t start = real_now() + 30 * MS;
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(start)));
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_TIMEOUT);
    CHECK_OK(simtick_control_set_speed(r->control, 1000));
    while (real_now() < start) nap(MS);
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    CHECK_OK(simtick_control_inject(r->control, 1));
    CHECK_OK(wait_step(r));
    CHECK(NANOS(r->step.time) <= 1000 * (real_now() - start));
    close_fixture(r);
}

static void a_start_survives_changes_before_it_and_a_restart_cancels_it(void) {
    open_real(r, every(10 * MS));
    uint64_t start = real_now();
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(start + HOUR)));
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_TIMEOUT);
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_OK(simtick_control_resume(r->control));
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_TIMEOUT);
    CHECK_OK(simtick_control_set_speed(r->control, 2));
    CHECK_OK(wait_step(r));

    // Pausing forgives the backlog that a start in the past leaves.
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(0)));
    CHECK_OK(simtick_control_pause(r->control));
    start = real_now();
    CHECK_OK(simtick_control_resume(r->control));
    CHECK_OK(wait_step(r));
    CHECK(real_now() >= start + 5 * MS);

    start = real_now() + 30 * MS;
    CHECK_OK(simtick_pacer_start_at(r->pacer, at(start)));
    CHECK_OK(simtick_control_set_speed(r->control, INFINITY));
    CHECK_OK(wait_step(r));
    CHECK(real_now() >= start);
    close_fixture(r);
}

enum { SENDERS = 4, EACH = 10000 };

// Every other event is scheduled just ahead, where it races the pacer. Its token holds its time.
static void *send_events(void *number) {
    for (uint64_t sent = 0; sent < EACH;) {
        uint64_t token = (uintptr_t)number * EACH + sent, time = NANOS(snapshot_of(r).time) + 1 + sent * 100;
        simtick_status status = sent % 2 ? simtick_control_schedule(r->control, at(time), time << 16 | token)
                                         : simtick_control_inject(r->control, token);
        CHECK(status == SIMTICK_OK || status == SIMTICK_ERR_FULL || status == SIMTICK_ERR_PAST);
        if (status == SIMTICK_OK) sent++;
        if (status == SIMTICK_ERR_FULL) sched_yield();
    }
    return NULL;
}

static void every_event_comes_once_and_time_never_goes_back(void) {
    open_real(r, every(100 * US));
    pthread_t senders[SENDERS];
    for (uintptr_t number = 0; number < SENDERS; number++) senders[number] = spawn(send_events, (void *)number);
    static char seen[SENDERS * EACH];
    uint64_t time = 0, ticks = 0;
    for (int events = 0; events < SENDERS * EACH;) {
        CHECK_OK(wait_step(r));
        CHECK(NANOS(r->step.time) >= time);
        time = NANOS(r->step.time);
        if (r->step.cause == SIMTICK_CAUSE_TICK) {
            CHECK_EQUAL(time, ++ticks * 100 * US);
            continue;
        }
        CHECK_EQUAL(seen[r->step.token & 0xffff]++, 0);
        if (r->step.token % 2) CHECK_EQUAL(time, r->step.token >> 16);
        events++;
    }
    for (int number = 0; number < SENDERS; number++) join(senders[number]);
    close_fixture(r);
}

static void *watch_snapshots(void *unused) {
    for (int look = 0; look < 20000; look++) {
        simtick_snapshot seen = snapshot_of(r);
        CHECK_EQUAL(NANOS(seen.time), seen.ticks * US);
        if (look % 100 == 0) CHECK_OK(simtick_control_set_speed(r->control, look % 200 ? INFINITY : 1000));
    }
    CHECK_OK(simtick_control_halt(r->control));
    return unused;
}

static void a_snapshot_shows_one_step(void) {
    open_real(r, every(US));
    pthread_t watcher = spawn(watch_snapshots, NULL);
    while (wait_step(r) == SIMTICK_OK) continue;
    join(watcher);
    close_fixture(r);
}

static void *watch_now(void *unused) {
    simtick_time before = at(0), now;
    for (int look = 0; look < 20000; look++, before = now) {
        simtick_time last_step = snapshot_of(r).time;
        CHECK_OK(simtick_control_now(r->control, &now));
        CHECK(NANOS(now) >= NANOS(before) && NANOS(now) >= NANOS(last_step));
        // One tick may be on its way out of the wait.
        CHECK(NANOS(now) <= NANOS(snapshot_of(r).time) + 20 * US);
        if (look % 100 == 0) CHECK_OK(simtick_control_set_speed(r->control, look % 300 ? 0.1 + look % 7 : INFINITY));
        if (look % 70 == 0) CHECK_OK((look % 140 ? simtick_control_pause : simtick_control_resume)(r->control));
    }
    CHECK_OK(simtick_control_halt(r->control));
    return unused;
}

static void now_stays_between_the_last_step_and_the_next_on_any_thread(void) {
    open_real(r, every(10 * US));
    pthread_t watcher = spawn(watch_now, NULL);
    while (wait_step(r) == SIMTICK_OK) continue;
    join(watcher);
    close_fixture(r);
}

static void *halt_until_closed(void *control) {
    while (simtick_control_halt(control) == SIMTICK_OK) continue;
    CHECK_EQUAL(simtick_control_inject(control, 0), SIMTICK_ERR_CLOSED);
    simtick_control_free(control);
    return NULL;
}

static void the_pacer_may_be_freed_under_a_control(void) {
    for (int round = 0; round < 100; round++) {
        open_real(r, NULL);
        pthread_t halter = spawn(halt_until_closed, r->control);
        CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
        simtick_pacer_free(r->pacer);
        join(halter);
    }
}

static simtick_time stalled_clock(void *readings) {
    ++*(int *)readings;
    return at(0);
}

static simtick_time fast_clock(void *unused) {
    (void)unused;
    return pair(real_now() / (10 * US), 0);
}

static void a_host_clock_may_stall_or_race(void) {
    int readings = 0;
    open_real(r, every(1));
    CHECK_OK(simtick_pacer_set_clock(r->pacer, stalled_clock, &readings));
    CHECK_EQUAL(wait_for(r, 200 * MS), SIMTICK_TIMEOUT);
    CHECK(readings < 150);
    close_fixture(r);

    open_real(r, every(HOUR));
    uint64_t start = fast_clock(NULL).secs;
    CHECK_OK(simtick_pacer_set_clock(r->pacer, fast_clock, NULL));
    CHECK_OK(wait_step(r));
    CHECK(fast_clock(NULL).secs >= start + 3600);
    close_fixture(r);
}

int main(void) {
    RUN(no_step_is_early_in_any_mode);
    RUN(a_timeout_is_not_early_and_a_halt_ends_a_wait_in_any_mode);
    RUN(controls_act_in_the_middle_of_an_hour);
    RUN(what_happens_while_the_host_works_is_dated_when_it_happens);
    RUN(no_distance_is_covered_before_a_start);
    RUN(a_start_survives_changes_before_it_and_a_restart_cancels_it);
    RUN(every_event_comes_once_and_time_never_goes_back);
    RUN(a_snapshot_shows_one_step);
    RUN(now_stays_between_the_last_step_and_the_next_on_any_thread);
    RUN(the_pacer_may_be_freed_under_a_control);
    RUN(a_host_clock_may_stall_or_race);
    return 0;
}
