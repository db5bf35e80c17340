// Timelines on real threads and the real clock. Only what holds on a busy machine is checked.
#include <stdatomic.h>

#include "lockstep.h"

static uint64_t checksum;

static void *member_thread(void *member) {
    run_member(member, (int)((fixture *)member - rig.pacers), &checksum);
    return NULL;
}

static void *observe_to_the_end(void *observer) {
    fixture *r = observer;
    uint64_t time = 0;
    simtick_status status;
    while ((status = wait_step(r)) == SIMTICK_OK) CHECK_STEP(r, TICK, time += MS);
    CHECK(status == SIMTICK_END && time >= lockstep_end);
    return NULL;
}

static void threads_in_lockstep_get_one_result_at_any_speed_and_under_any_steering(void) {
    enum { REAL_TIME, FULL_SPEED, SLEEPING, STEERED, WAYS };
    for (int way = 0; way < WAYS; way++) {
        pthread_t threads[MEMBERS + 1];
        checksum = 0;
        open_rig(MEMBERS);
        if (way != REAL_TIME) CHECK_OK(simtick_control_set_speed(rig.control, INFINITY));
        for (int rank = 0; rank < MEMBERS; rank++) {
            fixture *member = JOIN(periods[rank], .rank = rank);
            if (way == SLEEPING) CHECK_OK(simtick_pacer_set_wait_mode(member->pacer, SIMTICK_WAIT_SLEEP));
        }
        threads[MEMBERS] = spawn(observe_to_the_end, JOIN(MS, .observer = 1));
        for (int rank = 0; rank < MEMBERS; rank++) threads[rank] = spawn(member_thread, &rig.pacers[rank]);
        if (way == STEERED) steer_until_the_run_is_over();
        for (int thread = 0; thread <= MEMBERS; thread++) join(threads[thread]);
        CHECK(checksum == checksum_in_order());
        close_rig();
    }
}

static void a_timeout_or_a_halt_ends_a_held_wait_in_any_mode(void) {
    for (uint32_t mode = SIMTICK_WAIT_ADAPTIVE; mode <= SIMTICK_WAIT_SPIN; mode++)
        for (int whole_timeline = 0; whole_timeline < 2; whole_timeline++) {
            open_fast_rig(2);
            fixture *holder = JOIN(10, .rank = 0), *held = JOIN(10, .rank = 1);
            CHECK_OK(simtick_pacer_set_wait_mode(held->pacer, mode));
            finish_all();
            GETS_TICK(holder, 10);
            uint64_t start = real_now();
            CHECK_EQUAL(wait_for(held, 3 * MS), SIMTICK_TIMEOUT);
            CHECK(real_now() >= start + 3 * MS);
            pthread_t halter = spawn(halt_soon, whole_timeline ? &(fixture){.control = rig.control} : held);
            CHECK_EQUAL(wait_step(held), SIMTICK_HALTED);
            join(halter);
            close_rig();
        }
}

static void *await_the_tick_at_10(void *member) {
    AWAITS_TICK((fixture *)member, 10);
    return NULL;
}

static void a_sleeping_member_is_woken_by_whatever_ends_its_hold(void) {
    enum { CANCEL, LATER_LIMIT, NEW_TICKER, LEAVE, WAYS };
    for (int way = 0; way < WAYS; way++) {
        open_fast_rig(2);
        fixture *sleeper = JOIN(10, .rank = 0), *holder = JOIN(way == NEW_TICKER ? 5 : 0, .rank = 1);
        CHECK_OK(simtick_pacer_set_wait_mode(sleeper->pacer, SIMTICK_WAIT_SLEEP));
        finish_to(holder, way == LATER_LIMIT ? 5 : NO_LIMIT);
        if (way == CANCEL || way == LEAVE) schedule(holder, 5, 1);
        pthread_t thread = spawn(await_the_tick_at_10, sleeper);
        AWAIT(rig_snapshot().started);
        nap(10 * MS);
        CHECK_EQUAL(snapshot_of(sleeper).ticks, 0);
        if (way == CANCEL) CHECK_OK(simtick_pacer_cancel(holder->pacer, NULL, NULL));
        if (way == LATER_LIMIT) finish_to(holder, 15);
        if (way == NEW_TICKER) CHECK_OK(simtick_pacer_set_ticker(holder->pacer, NULL)), finish(holder);
        if (way == LEAVE) leave(holder);
        join(thread);
        close_rig();
    }
}

static void *run_until_halted(void *member) {
    simtick_status status;
    while ((status = wait_step(member)) == SIMTICK_OK) continue;
    CHECK_EQUAL(status, SIMTICK_HALTED);
    return NULL;
}

static void free_running_threads_stop_at_one_instant_and_never_drift_apart(void) {
    const char *names[MEMBERS] = {"a", "b", "c"};
    const double speeds[] = {1, INFINITY, 20};
    pthread_t threads[MEMBERS];
    open_rig(MEMBERS);
    for (int rank = 0; rank < MEMBERS; rank++)
        threads[rank] = spawn(run_until_halted, JOIN(periods[rank], .name = names[rank], .lookahead = span(5 * MS)));
    for (int round = 0; round < 30; round++) {
        const simtick_control *control = rig.pacers[round % MEMBERS].control;
        uint64_t before = now_of(control);
        CHECK_OK(simtick_control_set_speed(control, speeds[round / 10]));
        CHECK_OK(simtick_control_resume(control));
        AWAIT(now_of(control) > before);
        before = now_of(control);
        CHECK_OK(simtick_control_pause(control));
        AWAIT(IS("a", PAUSED) && IS("b", PAUSED) && IS("c", PAUSED));
        uint64_t cut = now_of(rig.control);
        CHECK(cut >= before);
        for (int rank = 0; rank < MEMBERS; rank++) {
            simtick_snapshot seen = row_of(names[rank]).snapshot;
            CHECK_EQUAL(seen.ticks, cut / periods[rank]);
            CHECK_TIME(seen.time, at(seen.ticks * periods[rank]));
        }
    }
    CHECK_OK(simtick_control_halt(rig.control));
    for (int rank = 0; rank < MEMBERS; rank++) join(threads[rank]);
    close_rig();
}

// Not atomic: only the order keeps the members apart.
static int at_work;

static void *work_alone(void *member) {
    fixture *r = member;
    simtick_status status;
    for (uint64_t time = 0; (status = wait_step(r)) == SIMTICK_OK; time = NANOS(r->step.time)) {
        CHECK(at_work++ == 0 && NANOS(r->step.time) >= time);
        if (r->step.cause == SIMTICK_CAUSE_EVENT) nap(10 * US);
        at_work--;
    }
    CHECK_EQUAL(status, SIMTICK_HALTED);
    return NULL;
}

static void events_from_outside_never_run_beside_another_ranks_step(void) {
    pthread_t threads[MEMBERS];
    uint64_t seed = 1, sent[MEMBERS] = {0};
    open_fast_rig(MEMBERS);
    for (int rank = 0; rank < MEMBERS; rank++) JOIN(rank ? periods[rank] : 0, .rank = rank);
    for (int rank = 0; rank < MEMBERS; rank++) threads[rank] = spawn(work_alone, &rig.pacers[rank]);
    for (int event = 0; event < 300; event++) {
        uint64_t rank = draw(&seed, MEMBERS);
        fixture *member = &rig.pacers[rank];
        simtick_time soon = at(NANOS(snapshot_of(member).time) + draw(&seed, MS));
        if (event % 2) inject(member, 0), sent[rank]++;
        else sent[rank] += simtick_control_schedule(member->control, soon, 0) == SIMTICK_OK;
        if (event % 4 == 0) nap(100 * US);
    }
    for (int rank = 0; rank < MEMBERS; rank++) AWAIT(snapshot_of(&rig.pacers[rank]).events == sent[rank]);
    CHECK_OK(simtick_control_halt(rig.control));
    for (int rank = 0; rank < MEMBERS; rank++) join(threads[rank]);
    close_rig();
}

static void *come_and_go(void *rank) {
    for (int visit = 0; visit < 30; visit++) {
        fixture visitor;
        simtick_ticker *ticker = every(MS);
        CHECK_OK(simtick_timeline_join(rig.timeline, ticker, &(simtick_role){.rank = *(int *)rank}, &visitor.pacer));
        CHECK_OK(simtick_timeline_control(rig.timeline, &visitor.control));
        CHECK_OK(wait_step(&visitor));
        CHECK(at_work++ == 0 && now_of(visitor.control) == NANOS(visitor.step.time));
        CHECK(row_of("host").id != 0);
        at_work--;
        close_fixture(&visitor);
        simtick_ticker_free(ticker);
    }
    return NULL;
}

static void any_thread_may_join_and_leave_through_one_handle(void) {
    open_fast_rig(1);
    fixture *host = JOIN(MS, .name = "host");
    finish(host);
    pthread_t stayer = spawn(work_alone, host);
    pthread_t before = spawn(come_and_go, &(int){-1}), after = spawn(come_and_go, &(int){1});
    join(before), join(after);
    CHECK_OK(simtick_control_halt(rig.control));
    join(stayer);
    CHECK_EQUAL(free_places(), SIMTICK_MAX_PACERS - 1);
    close_rig();
}

static void *follow_restarts(void *member) {
    fixture *r = member;
    for (uint64_t episode = 1; episode <= 50; episode++) {
        for (uint64_t time = 10; time <= 30; time += 10) AWAITS_TICK(r, (episode - 1) % 2 * 1000 + time);
        CHECK_EQUAL(wait_step(r), SIMTICK_RESTARTED);
        CHECK_TIME(r->step.time, at(episode % 2 * 1000));
    }
    return NULL;
}

static void members_follow_restart_after_restart(void) {
    open_fast_rig(3);
    fixture *leader = JOIN(10, .rank = 1);
    pthread_t before = spawn(follow_restarts, JOIN(10, .rank = 0)), after = spawn(follow_restarts, JOIN(10, .rank = 2));
    for (uint64_t episode = 1; episode <= 50; episode++) {
        for (uint64_t time = 10; time <= 30; time += 10) AWAITS_TICK(leader, (episode - 1) % 2 * 1000 + time);
        restart(leader, episode % 2 * 1000);
    }
    finish(leader);
    join(before), join(after);
    close_rig();
}

int main(void) {
    RUN_UNNAMED_AND_NAMED(threads_in_lockstep_get_one_result_at_any_speed_and_under_any_steering);
    RUN_UNNAMED_AND_NAMED(a_timeout_or_a_halt_ends_a_held_wait_in_any_mode);
    RUN_UNNAMED_AND_NAMED(a_sleeping_member_is_woken_by_whatever_ends_its_hold);
    RUN_UNNAMED_AND_NAMED(free_running_threads_stop_at_one_instant_and_never_drift_apart);
    RUN_UNNAMED_AND_NAMED(events_from_outside_never_run_beside_another_ranks_step);
    RUN_UNNAMED_AND_NAMED(any_thread_may_join_and_leave_through_one_handle);
    RUN_UNNAMED_AND_NAMED(members_follow_restart_after_restart);
    return 0;
}
