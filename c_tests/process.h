// Child processes, signals and the use of the processor, on Linux.
#ifndef PROCESS_H
#define PROCESS_H

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shorthand.h"

// The child ends with its parent, so a test that fails leaves no process behind.
static inline pid_t start_child(void (*body)(int), int argument) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child > 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body(argument);
    _exit(0);
}

static inline void check_exit(pid_t child) {
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

// Also checks that the child had not ended by itself.
static inline void kill_child(pid_t child) {
    int status;
    CHECK_EQUAL(kill(child, SIGKILL), 0);
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static inline void stop_child(pid_t child) {
    int status;
    CHECK_EQUAL(kill(child, SIGSTOP), 0);
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
}

// Zeroed memory that children share with their parent.
static inline void *map_shared(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static inline void handle(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    CHECK_EQUAL(sigaction(signal, &action, NULL), 0);
}

static inline void raise_every(long micros, void (*handler)(int)) {
    struct itimerval timer = {{0, micros}, {0, micros}};
    handle(SIGALRM, handler);
    CHECK_EQUAL(setitimer(ITIMER_REAL, &timer, NULL), 0);
}

static inline long sleeps_so_far(void) {
    // RUSAGE_THREAD, which has its name only with _GNU_SOURCE. A sanitizer's own thread must not count.
    const int this_thread = 1;
    struct rusage usage;
    getrusage(this_thread, &usage);
    return usage.ru_nvcsw;
}

// The processor time of a wait that must time out.
static inline uint64_t cost_of_waiting(fixture *r, uint64_t nanos) {
    uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    CHECK_EQUAL(wait_for(r, nanos), SIMTICK_TIMEOUT);
    return read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
}

#endif
