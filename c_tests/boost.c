// simtick_thread_boost, judged by what the system then says of the thread. Each case has a thread or a
// process of its own, since a boost lasts.
#define _GNU_SOURCE
#include "fixture.h"

static uint32_t boost(uint64_t period) {
    uint32_t granted = 99;
    CHECK_OK(simtick_thread_boost(span(period), &granted));
    CHECK(granted <= SIMTICK_BOOST_REAL_TIME);
    return granted;
}

static void *pace_boosted(void *period) {
    uint32_t granted = boost(*(uint64_t *)period);
    CHECK_EQUAL(boost(*(uint64_t *)period), granted);
    fixture f;
    open_real(&f, every(MS));
    uint64_t began = real_now();
    for (uint64_t tick = 1; tick <= 5; tick++) {
        CHECK_OK(wait_step(&f));
        CHECK(real_now() - began >= tick * MS);
    }
    close_fixture(&f);
    return NULL;
}

static void any_period_is_boosted_twice_alike_and_no_step_is_early(void) {
    uint64_t periods[] = {1, 100 * US, MS, SEC / 60, UINT64_MAX};
    for (size_t index = 0; index < sizeof periods / sizeof *periods; index++) join(spawn(pace_boosted, &periods[index]));
}

static void bad_input_to_boost_is_refused(void) {
    uint32_t granted = 99;
    CHECK_EQUAL(simtick_thread_boost(span(0), &granted), SIMTICK_ERR_PERIOD);
    CHECK_EQUAL(simtick_thread_boost((simtick_duration){0, SEC}, &granted), SIMTICK_ERR_NANOS);
    CHECK_EQUAL(simtick_thread_boost(span(MS), NULL), SIMTICK_ERR_NULL);
    CHECK_EQUAL(granted, 99);
}

#ifdef _WIN32
#include <windows.h>

static void *expect_normal_priority(void *unused) {
    CHECK_EQUAL(GetThreadPriority(GetCurrentThread()), THREAD_PRIORITY_NORMAL);
    return unused;
}

static void windows_raises_the_calling_thread_alone(void) {
    CHECK_EQUAL(boost(MS), SIMTICK_BOOST_PRIORITY);
    CHECK_EQUAL(GetThreadPriority(GetCurrentThread()), THREAD_PRIORITY_TIME_CRITICAL);
    // Not spawn, for the pthread layer hands a thread's priority on by itself.
    HANDLE thread = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(void (*)(void))expect_normal_priority, NULL, 0, NULL);
    CHECK_EQUAL(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
}
#endif

#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// The kernel's sched_attr, which older C libraries do not declare.
typedef struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
} scheduling;

static scheduling my_scheduling(void) {
    scheduling mine = {0};
    CHECK_EQUAL(syscall(SYS_sched_getattr, 0, &mine, sizeof mine, 0), 0);
    return mine;
}

static int try_scheduling(scheduling wanted) {
    wanted.size = sizeof wanted;
    return syscall(SYS_sched_setattr, 0, &wanted, 0) == 0;
}

static void in_child(void (*body)(void)) {
    int status;
    pid_t child = fork();
    if (child == 0) body(), _exit(0);
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

#define RUN_IN_CHILD(test) (puts(#test), fflush(stdout), in_child(test))
// Ends a case that this user has no right to set up.
#define NEEDS(condition) \
    if (!(condition)) fputs("  skipped, for want of " #condition "\n", stderr), _exit(0)

static int become_ordinary_user(rlim_t rtprio, rlim_t nice) {
    if (setrlimit(RLIMIT_RTPRIO, &(struct rlimit){rtprio, rtprio})) return 0;
    if (setrlimit(RLIMIT_NICE, &(struct rlimit){nice, nice})) return 0;
    return geteuid() != 0 || setuid(65534) == 0;
}

static int real_time_is_permitted(void) {
    scheduling before = my_scheduling();
    return try_scheduling((scheduling){.policy = SCHED_FIFO, .priority = 49}) && try_scheduling(before);
}

static uint64_t default_slice;

static void expect_no_boost(void) {
    scheduling mine = my_scheduling();
    CHECK(mine.policy == SCHED_OTHER && mine.nice >= 0 && mine.slice == default_slice);
}

static void *expect_no_boost_on_thread(void *unused) { return expect_no_boost(), unused; }

static void expect_nobody_to_inherit(void) {
    join(spawn(expect_no_boost_on_thread, NULL));
    in_child(expect_no_boost);
}

static void *priority_for(void *period) {
    CHECK_EQUAL(boost((uintptr_t)period), SIMTICK_BOOST_REAL_TIME);
    CHECK_EQUAL(my_scheduling().policy, SCHED_FIFO);
    expect_nobody_to_inherit();
    return (void *)(uintptr_t)my_scheduling().priority;
}

static void a_faster_loop_gets_a_higher_real_time_priority(void) {
    NEEDS(real_time_is_permitted());
    uintptr_t periods[] = {1, 100 * US, MS, SEC}, above = 50;
    for (size_t index = 0; index < sizeof periods / sizeof *periods; index++) {
        void *priority;
        CHECK_EQUAL(pthread_join(spawn(priority_for, (void *)periods[index]), &priority), 0);
        CHECK((uintptr_t)priority < above);
        above = (uintptr_t)priority;
    }
    CHECK_EQUAL(my_scheduling().policy, SCHED_OTHER);
}

static void a_boost_stays_within_the_rtprio_limit(void) {
    NEEDS(real_time_is_permitted() && become_ordinary_user(5, 0));
    CHECK_EQUAL((uintptr_t)priority_for((void *)MS), 5);
}

static void a_boost_stays_within_the_nice_limit(void) {
    NEEDS(become_ordinary_user(0, 30));
    CHECK_EQUAL(boost(MS), SIMTICK_BOOST_PRIORITY);
    CHECK_EQUAL(my_scheduling().nice, -10);
    expect_nobody_to_inherit();
}

static void without_privilege_a_boost_is_a_short_slice(void) {
    int nice = my_scheduling().nice;
    NEEDS(nice >= 0 && become_ordinary_user(0, 0));
    CHECK_EQUAL(boost(MS), default_slice ? SIMTICK_BOOST_SLICE : SIMTICK_BOOST_NONE);
    CHECK(my_scheduling().slice < default_slice || default_slice == 0);
    CHECK_EQUAL(my_scheduling().nice, nice);
    expect_nobody_to_inherit();
}

static void a_boost_never_lowers_a_real_time_priority(void) {
    NEEDS(try_scheduling((scheduling){.policy = SCHED_RR, .priority = 80}));
    CHECK_EQUAL(boost(SEC), SIMTICK_BOOST_REAL_TIME);
    CHECK(my_scheduling().policy == SCHED_RR && my_scheduling().priority == 80);
}

static void a_boost_never_raises_a_nice_value_or_a_slice(void) {
    NEEDS(try_scheduling((scheduling){.nice = -15, .slice = 100 * US}) && become_ordinary_user(0, 0));
    CHECK_EQUAL(boost(SEC), SIMTICK_BOOST_PRIORITY);
    CHECK(my_scheduling().nice == -15 && my_scheduling().slice <= 100 * US);
}

enum { ROUNDS = 20 };

// An ordinary member, each of whose steps takes 5 ms of the core.
static void *work_each_step(void *member) {
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(wait_step(member));
        uint64_t done = read_clock(CLOCK_THREAD_CPUTIME_ID) + 5 * MS;
        while (read_clock(CLOCK_THREAD_CPUTIME_ID) < done) continue;
    }
    close_fixture(member);
    return NULL;
}

// The measure is processor time, which a busy machine does not add to.
static void wait_boosted_behind_a_worker(uint32_t mode) {
    simtick_timeline *timeline;
    simtick_ticker *ticker = every(MS);
    fixture worker = {0}, boosted = {0};
    CHECK_OK(simtick_timeline_open(NULL, at(0), 2, &timeline));
    CHECK_OK(simtick_timeline_join(timeline, ticker, &(simtick_role){.rank = 0}, &worker.pacer));
    CHECK_OK(simtick_timeline_join(timeline, ticker, &(simtick_role){.rank = 1}, &boosted.pacer));
    CHECK_OK(simtick_pacer_set_wait_mode(boosted.pacer, mode));
    pthread_t thread = spawn(work_each_step, &worker);
    uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    for (int round = 0; round < ROUNDS; round++) CHECK_OK(wait_step(&boosted));
    CHECK(read_clock(CLOCK_THREAD_CPUTIME_ID) - before < ROUNDS * 10 * MS);
    join(thread);
    close_fixture(&boosted);
    simtick_ticker_free(ticker);
    simtick_timeline_free(timeline);
}

static void a_boosted_member_does_not_starve_the_one_that_it_waits_for(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    NEEDS(boost(MS) == SIMTICK_BOOST_REAL_TIME);
    wait_boosted_behind_a_worker(SIMTICK_WAIT_ADAPTIVE);
    wait_boosted_behind_a_worker(SIMTICK_WAIT_SLEEP);
    wait_boosted_behind_a_worker(SIMTICK_WAIT_SPIN);
}
#endif

int main(void) {
    RUN(bad_input_to_boost_is_refused);
#ifdef __linux__
    default_slice = my_scheduling().slice;
    RUN_IN_CHILD(a_faster_loop_gets_a_higher_real_time_priority);
    RUN_IN_CHILD(a_boost_stays_within_the_rtprio_limit);
    RUN_IN_CHILD(a_boost_stays_within_the_nice_limit);
    RUN_IN_CHILD(without_privilege_a_boost_is_a_short_slice);
    RUN_IN_CHILD(a_boost_never_lowers_a_real_time_priority);
    RUN_IN_CHILD(a_boost_never_raises_a_nice_value_or_a_slice);
    RUN_IN_CHILD(a_boosted_member_does_not_starve_the_one_that_it_waits_for);
#endif
    RUN(any_period_is_boosted_twice_alike_and_no_step_is_early);
#ifdef _WIN32
    RUN(windows_raises_the_calling_thread_alone);
#endif
    return 0;
}
