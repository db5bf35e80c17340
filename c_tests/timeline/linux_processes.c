// A rig across processes, on the real clock: order, signals, stops and the use of the processor.
#include "lockstep.h"
#include "named.h"

static uint64_t *checksum;

static void member_process(int rank) {
    open_rig(MEMBERS);
    run_member(JOIN(periods[rank], .rank = rank), rank, checksum);
    close_rig();
}

static void stop_and_continue_until_the_run_is_over(const pid_t *children) {
    for (uint64_t seed = 1; simtick_control_resume(rig.control) == SIMTICK_OK; nap(draw(&seed, 2 * MS))) {
        pid_t child = children[draw(&seed, MEMBERS)];
        kill(child, SIGSTOP);
        nap(draw(&seed, 2 * MS));
        kill(child, SIGCONT);
    }
}

static void processes_in_lockstep_get_one_result_at_any_speed_steered_or_stopped(void) {
    enum { REAL_TIME, FULL_SPEED, STEERED, STOPPED, WAYS };
    checksum = map_shared(sizeof *checksum);
    for (int way = 0; way < WAYS; way++) {
        pid_t children[MEMBERS];
        *checksum = 0;
        open_rig(MEMBERS);
        if (way == FULL_SPEED) CHECK_OK(simtick_control_set_speed(rig.control, INFINITY));
        for (int rank = 0; rank < MEMBERS; rank++) children[rank] = start_process(member_process, rank);
        if (way == STEERED) steer_until_the_run_is_over();
        if (way == STOPPED) stop_and_continue_until_the_run_is_over(children);
        for (int rank = 0; rank < MEMBERS; rank++) check_exit(children[rank]);
        CHECK(*checksum == checksum_in_order());
        close_rig();
    }
}

static void a_stopped_member_is_waited_for_and_named(void) {
    pid_t child;
    fixture *held = join_behind(get_stuck_in_a_step, &child);
    stop_child(child);
    CHECK_EQUAL(wait_for(held, 600 * MS), SIMTICK_TIMEOUT);
    CHECK_EQUAL(time_left(held, NO_LIMIT), IDLE);
    CHECK(IS("stuck", WORKING) && row_of("stuck").process == (uint32_t)child);
    CHECK(IS("held", HELD) && row_of("held").held_by == row_of("stuck").id);
    kill_child(child);
    close_rig();
}

static void a_long_hold_uses_next_to_no_processor(void) {
    pid_t child;
    fixture *held = join_behind(get_stuck_in_a_step, &child), *observer = JOIN(1, .observer = 1);
    cost_of_waiting(held, 200 * MS);
    CHECK(cost_of_waiting(held, SEC) < 20 * MS);
    cost_of_waiting(observer, 10 * MS);
    CHECK(cost_of_waiting(observer, SEC) < 20 * MS);
    kill_child(child);
    close_rig();
}

static atomic_int *rested;

static void sit_out_a_pause(int role) {
    open_rig(2);
    fixture *r = JOIN(MS, .rank = role, .observer = role == 2);
    CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, SIMTICK_WAIT_SPIN));
    finish(r);
    AWAIT(rig_snapshot().started);
    cost_of_waiting(r, 10 * MS);
    long sleeps = sleeps_so_far();
    CHECK(cost_of_waiting(r, 2 * SEC) < 20 * MS && sleeps_so_far() - sleeps < 20);
    // The run must outlast the others' waits.
    (*rested)++;
    AWAIT(*rested == 3);
    close_rig();
}

static void a_pause_uses_no_processor_in_any_process(void) {
    pid_t children[3];
    rested = map_shared(sizeof *rested);
    open_rig(2);
    CHECK_OK(simtick_control_pause(rig.control));
    for (int role = 0; role < 3; role++) children[role] = start_process(sit_out_a_pause, role);
    for (int role = 0; role < 3; role++) check_exit(children[role]);
    close_rig();
}

static void tick_at_1_khz(int rank) {
    open_rig(2);
    fixture *fast = JOIN(MS, .rank = rank);
    while (wait_step(fast) == SIMTICK_OK) continue;
    close_rig();
}

static void a_slow_member_is_woken_only_for_its_own_steps(void) {
    pid_t child = start_process(tick_at_1_khz, 0);
    open_rig(2);
    fixture *slow = JOIN(SEC, .rank = 1);
    AWAITS_TICK(slow, SEC);
    long sleeps = sleeps_so_far();
    uint64_t start = real_now();
    AWAITS_TICK(slow, 2 * SEC);
    // If a busy machine keeps the other behind, this one looks up now and then to see that it is alive.
    CHECK(sleeps_so_far() - sleeps < 20 + (long)((real_now() - start) / (50 * MS)));
    CHECK_OK(simtick_control_halt(rig.control));
    check_exit(child);
    close_rig();
}

static const simtick_control *halting;
static volatile sig_atomic_t signals;

static void halt_on_signal(int signal) { (void)signal, signals++, simtick_control_halt(halting); }

static void be_halted_at_last(int unused) {
    (void)unused;
    open_rig(2);
    CHECK_EQUAL(wait_step(JOIN(2 * HOUR, .rank = 1)), SIMTICK_HALTED);
    close_rig();
}

static void a_handler_may_halt_a_member_or_the_timeline_in_the_middle_of_any_call(void) {
    pid_t child = start_process(be_halted_at_last, 0);
    open_rig(2);
    fixture *member = JOIN(HOUR, .name = "member");
    finish(member);
    AWAIT(rig_snapshot().started);
    for (int whole_timeline = 0; whole_timeline < 2; whole_timeline++) {
        halting = whole_timeline ? rig.control : member->control;
        signals = 0;
        raise_every(200, halt_on_signal);
        while (signals < 300) {
            CHECK_OK(simtick_control_set_speed(rig.control, signals % 2 ? 0.5 : 1));
            CHECK(now_of(rig.control) < HOUR && row_of("member").id != 0);
            finish(member);
        }
        for (int round = 0; round < 100; round++) {
            CHECK_EQUAL(wait_step(member), SIMTICK_HALTED);
            CHECK_OK(simtick_pacer_clear_halt(member->pacer));
        }
        raise_every(0, SIG_IGN);
    }
    check_exit(child);
    close_rig();
}

int main(void) {
    RUN_NAMED(processes_in_lockstep_get_one_result_at_any_speed_steered_or_stopped);
    RUN_NAMED(a_stopped_member_is_waited_for_and_named);
    RUN_NAMED(a_long_hold_uses_next_to_no_processor);
    RUN_NAMED(a_pause_uses_no_processor_in_any_process);
    RUN_NAMED(a_slow_member_is_woken_only_for_its_own_steps);
    RUN_NAMED(a_handler_may_halt_a_member_or_the_timeline_in_the_middle_of_any_call);
    return 0;
}
