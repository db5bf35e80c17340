// How the cost of an event grows with the number pending and with the senders, and what handles weigh.
#define _GNU_SOURCE
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>

#include "bench.h"

enum { EVENTS = 400000 };

static fixture r;

// Holds the inbox full: each event delivered is replaced by one at a random time ahead.
static void report_pending(size_t pending) {
    static uint64_t offsets[1 << 14];
    for (size_t index = 0; index < COUNT(offsets); index++) offsets[index] = 1 + random_below(SEC);
    CHECK_OK(simtick_pacer_new_with_inbox(NULL, at(0), pending, &r.pacer));
    CHECK_OK(simtick_pacer_control(r.pacer, &r.control));
    CHECK_OK(simtick_control_set_speed(r.control, INFINITY));
    for (size_t event = 0; event < pending; event++)
        CHECK_OK(simtick_control_schedule(r.control, at(1 + random_below(SEC)), 0));
    double nanos;
    TIME(nanos, COUNT(offsets), for (size_t index = 0; index < COUNT(offsets); index++) {
        CHECK_OK(wait_step(&r));
        CHECK_OK(simtick_control_schedule(r.control, at(NANOS(r.step.time) + offsets[index]), 0));
    });
    printf("| schedule and deliver, %zu pending | %.0f ns |\n", pending, nanos);
    close_fixture(&r);
}

static cpu_set_t allowed;
static size_t senders_core;

// Keeps the calling thread on the nth of the cores that the program may use, or on the last.
static void pin(size_t nth) {
    cpu_set_t one;
    for (size_t core = 0, seen = 0; core < CPU_SETSIZE && seen <= nth; core++) {
        if (!CPU_ISSET(core, &allowed)) continue;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        seen++;
    }
    CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
}

static void *send_events(void *count) {
    pin(senders_core);
    for (uintptr_t sent = 0; sent < (uintptr_t)count; sent++)
        while (simtick_control_inject(r.control, 0) == SIMTICK_ERR_FULL) sched_yield();
    return NULL;
}

static void report_senders(uintptr_t senders) {
    pthread_t threads[8];
    open_real(&r, NULL);
    uint64_t began = monotonic();
    for (uintptr_t sender = 0; sender < senders; sender++) threads[sender] = spawn(send_events, (void *)(EVENTS / senders));
    for (int event = 0; event < EVENTS; event++) CHECK_OK(wait_step(&r));
    printf("| inject and deliver, senders on %s core: %zu | %.0f ns |\n", senders_core ? "another" : "the same", (size_t)senders,
           (double)(monotonic() - began) / EVENTS);
    for (uintptr_t sender = 0; sender < senders; sender++) join(threads[sender]);
    close_fixture(&r);
}

static _Alignas(128) atomic_uint counter;

// Both threads count up, one from each odd number and the other from each even one.
static void count_from(unsigned first) {
    for (unsigned count = first; count < EVENTS; count += 2) {
        for (unsigned looks = 1; counter != count; looks++)
            if (looks % 1000 == 0) sched_yield();
        counter = count + 1;
    }
}

static void *count_odd(void *unused) { return pin(1), count_from(1), unused; }

// What sending to another core must pay, a few times over. A virtual machine's cores move about.
static void report_distance(void) {
    uint64_t began = monotonic();
    pthread_t other = spawn(count_odd, NULL);
    count_from(0);
    join(other);
    printf("| moving a cache line to another core | %.0f ns |\n", (double)(monotonic() - began) / EVENTS);
}

static double heap_in_use(void) { return (double)(mallinfo2().uordblks + mallinfo2().hblkhd); }

static void report_sizes(void) {
    static simtick_ticker *tickers[1000];
    simtick_ticker *merged;
    double before = heap_in_use();
    for (size_t index = 0; index < COUNT(tickers); index++) tickers[index] = every(MS);
    printf("| heap: a ticker | %.0f bytes |\n", (heap_in_use() - before) / COUNT(tickers));
    before = heap_in_use();
    CHECK_OK(simtick_ticker_new_merged((const simtick_ticker *const *)tickers, 64, &merged));
    printf("| heap: a merge of 64, per member | %.0f bytes |\n", (heap_in_use() - before) / 64);
    before = heap_in_use();
    CHECK_OK(simtick_pacer_new(tickers[0], at(0), &r.pacer));
    printf("| heap: a pacer with the default inbox | %.0f KiB |\n", (heap_in_use() - before) / 1024);
}

int main(void) {
    puts("| scale | |\n|---|--:|");
    report_pending(16);
    report_pending(4096);
    report_pending(40960);
    CHECK_EQUAL(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    pin(0);
    for (senders_core = 0; senders_core < 2; senders_core++) report_senders(1), report_senders(8);
    report_distance();
    report_sizes();
    return 0;
}
