// Life inside someone else's process: signals, fork, stops and limits.
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "process.h"

static fixture real, *const r = &real;

static volatile sig_atomic_t signals;

static void count_signal(int signal) { (void)signal, signals++; }

static void wake_on_signal(int signal) { count_signal(signal), simtick_control_wake(r->control); }

static void halt_on_signal(int signal) { count_signal(signal), simtick_control_halt(r->control); }

static void a_storm_of_signals_does_not_end_a_wait(void) {
    for (int storm = 0; storm < 2; storm++) {
        open_real(r, every(200 * MS));
        signals = 0;
        raise_every(storm ? 200 : 1000, storm ? wake_on_signal : count_signal);
        uint64_t start = real_now();
        CHECK_OK(wait_step(r));
        CHECK(real_now() >= start + 200 * MS && signals > 0);
        CHECK_STEP(r, TICK, 200 * MS);
        raise_every(0, SIG_IGN);
        close_fixture(r);
    }
}

static void a_handler_may_halt_in_the_middle_of_any_call(void) {
    open_real(r, every(HOUR));
    signals = 0;
    raise_every(200, halt_on_signal);
    errno = EDOM;
    while (signals < 200) CHECK_OK(simtick_control_set_speed(r->control, 1 + signals));
    CHECK_EQUAL(errno, EDOM);
    for (int round = 0; round < 200; round++) {
        CHECK_EQUAL(wait_step(r), SIMTICK_HALTED);
        CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    }
    raise_every(0, SIG_IGN);
    close_fixture(r);
}

static void a_wait_leaves_the_thread_as_it_was(void) {
    CHECK_EQUAL(prctl(PR_SET_TIMERSLACK, 123456), 0);
    int slack = prctl(PR_GET_TIMERSLACK), policy = sched_getscheduler(0);
    sigset_t before, after;
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    open_real(r, every(5 * MS));
    CHECK_OK(wait_step(r));
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    CHECK(prctl(PR_GET_TIMERSLACK) == slack && sched_getscheduler(0) == policy);
    for (int signal = 1; signal < 32; signal++) CHECK(sigismember(&before, signal) == sigismember(&after, signal));
    close_fixture(r);
}

static void a_pause_uses_no_processor_and_no_burst_follows(void) {
    open_real(r, every(MS));
    CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, SIMTICK_WAIT_SPIN));
    CHECK_OK(wait_step(r));
    CHECK_OK(simtick_control_pause(r->control));
    CHECK_EQUAL(wait_for(r, MS), SIMTICK_TIMEOUT);
    uint64_t used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    CHECK_EQUAL(wait_for(r, 2 * SEC), SIMTICK_TIMEOUT);
    CHECK(read_clock(CLOCK_THREAD_CPUTIME_ID) - used < 20 * MS);
    uint64_t resumed = real_now();
    CHECK_OK(simtick_control_resume(r->control));
    for (uint64_t tick = 0; tick < 20; tick++) {
        CHECK_OK(wait_step(r));
        CHECK(real_now() >= resumed + tick * MS);
    }
    close_fixture(r);
}

static void a_wait_sleeps_unless_told_to_spin(void) {
    for (uint32_t mode = SIMTICK_WAIT_ADAPTIVE; mode <= SIMTICK_WAIT_SPIN; mode++)
        for (int ticking = 0; ticking < 2; ticking++) {
            open_real(r, ticking ? every(8 * MS) : NULL);
            CHECK_OK(simtick_pacer_set_wait_mode(r->pacer, mode));
            CHECK(wait_for(r, 10 * MS) >= 0);
            uint64_t used = read_clock(CLOCK_THREAD_CPUTIME_ID);
            long sleeps = sleeps_so_far();
            for (int round = 0; round < 20; round++) CHECK(wait_for(r, 5 * MS) >= 0);
            if (mode == SIMTICK_WAIT_SPIN) CHECK(sleeps_so_far() - sleeps < 10);
            else CHECK(read_clock(CLOCK_THREAD_CPUTIME_ID) - used < 20 * MS);
            close_fixture(r);
        }
}

static void a_forked_child_halts_alone(void) {
    open_real(r, every(HOUR));
    CHECK_EQUAL(wait_for(r, MS), SIMTICK_TIMEOUT);
    pid_t child = fork();
    if (child == 0) {
        raise_every(20000, halt_on_signal);
        _exit(wait_step(r) != SIMTICK_HALTED);
    }
    CHECK_EQUAL(wait_for(r, 50 * MS), SIMTICK_TIMEOUT);
    check_exit(child);
    CHECK_EQUAL(wait_for(r, 0), SIMTICK_TIMEOUT);
    close_fixture(r);
}

static void stopping_and_continuing_loses_no_tick(void) {
    open_real(r, every(MS));
    pid_t child = fork();
    if (child == 0) {
        uint64_t start = real_now();
        for (uint64_t time = MS; time <= 200 * MS; time += MS) {
            CHECK_OK(wait_step(r));
            CHECK_STEP(r, TICK, time);
            CHECK(real_now() >= start + time);
        }
        _exit(0);
    }
    for (int round = 0; round < 6; round++) {
        nap(20 * MS);
        CHECK_EQUAL(kill(child, round % 2 ? SIGCONT : SIGSTOP), 0);
    }
    check_exit(child);
    close_fixture(r);
}

static void a_calendar_start_is_not_early(void) {
    open_real(r, every(10 * MS));
    uint64_t start = read_clock(CLOCK_REALTIME) + 30 * MS;
    CHECK_OK(simtick_pacer_start_at_utc(r->pacer, at(start)));
    CHECK_OK(wait_step(r));
    CHECK(read_clock(CLOCK_REALTIME) >= start + 10 * MS + NANOS(r->step.lag));

    // With time 0 in 1970, long before the monotonic clock's zero, simulation time is Unix time.
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    CHECK_OK(simtick_pacer_start_at_utc(r->pacer, at(0)));
    CHECK_OK(simtick_pacer_set_overrun(r->pacer, SIMTICK_OVERRUN_SKIP, span(0)));
    CHECK_OK(wait_step(r));
    CHECK(NANOS(r->step.time) >= start - SEC && NANOS(r->step.time) <= read_clock(CLOCK_REALTIME));

    // On the host's clock, the start lies as far back as it does on the calendar.
    r->wall = 1000 * HOUR;
    CHECK_OK(simtick_pacer_set_clock(r->pacer, read_wall, r));
    CHECK_OK(simtick_pacer_restart(r->pacer, at(0)));
    CHECK_OK(simtick_pacer_start_at_utc(r->pacer, at(start - HOUR)));
    CHECK_OK(wait_step(r));
    CHECK(NANOS(r->step.time) >= HOUR - SEC && NANOS(r->step.time) <= HOUR + read_clock(CLOCK_REALTIME) - start);
    close_fixture(r);
}

static sem_t frozen, thawed;
static atomic_bool done;

static void freeze(int signal) {
    (void)signal;
    sem_post(&frozen);
    sem_wait(&thawed);
}

static void *use_every_control(void *unused) {
    for (uint64_t round = 0; !done; round++) {
        CHECK_OK(simtick_control_set_speed(r->control, (double)(1 + round % 2)));
        simtick_control_inject(r->control, 0);
        simtick_control_schedule(r->control, at(NANOS(snapshot_of(r).time) + US), 0);
    }
    return unused;
}

// A signal handler holds the sender wherever it happens to be, as a preemption would.
static void a_sender_frozen_inside_a_call_holds_nobody_up(void) {
    open_real(r, every(100 * US));
    sem_init(&frozen, 0, 0);
    sem_init(&thawed, 0, 0);
    handle(SIGUSR1, freeze);
    pthread_t sender = spawn(use_every_control, NULL);
    for (uint64_t round = 1; round <= 50; round++) {
        nap(100 * US);
        pthread_kill(sender, SIGUSR1);
        sem_wait(&frozen);
        CHECK_OK(simtick_control_set_speed(r->control, 3));
        while (simtick_control_inject(r->control, round) == SIMTICK_ERR_FULL) CHECK_OK(wait_step(r));
        do CHECK_OK(wait_step(r)); while (r->step.token != round);
        do CHECK_OK(wait_step(r)); while (r->step.cause != SIMTICK_CAUSE_TICK);
        sem_post(&thawed);
    }
    done = 1;
    join(sender);
    close_fixture(r);
}

int main(void) {
    RUN(a_storm_of_signals_does_not_end_a_wait);
    RUN(a_handler_may_halt_in_the_middle_of_any_call);
    RUN(a_wait_leaves_the_thread_as_it_was);
    RUN(a_pause_uses_no_processor_and_no_burst_follows);
    RUN(a_wait_sleeps_unless_told_to_spin);
    RUN(a_forked_child_halts_alone);
    RUN(stopping_and_continuing_loses_no_tick);
    RUN(a_calendar_start_is_not_early);
    RUN(a_sender_frozen_inside_a_call_holds_nobody_up);
    return 0;
}
