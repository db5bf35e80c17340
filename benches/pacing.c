// Lateness and CPU beside the peers, by the caller's own clock. Usage: bench_pacing [curves.csv [scenario]]
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "bench.h"
#include "peer.h"

enum { ADAPTIVE, SLEEP, SPIN, DESCRIPTOR, NEXOSIM, NANOSLEEP, TIMERFD, CONTENDERS };

static const char *const names[CONTENDERS] = {
    "simtick", "simtick sleep mode", "simtick spin mode", "simtick descriptor", "nexosim", "clock_nanosleep", "timerfd",
};

typedef struct scenario {
    const char *name;
    uint64_t period;
    size_t turns, ticks_per_turn;
    bool busy, every_mode;
} scenario;

typedef struct contender {
    fixture fixture;
    void *clock;
    int descriptor;
    uint64_t start, cpu, wall;
    double *lateness;
    size_t count;
} contender;

static void begin_turn(int who, contender *c) {
    c->start = monotonic();
    if (who == NEXOSIM) c->clock = peer_clock_new(&c->start);
    if (who > DESCRIPTOR) return;
    CHECK_OK(simtick_pacer_restart(c->fixture.pacer, at(0)));
    CHECK_OK(simtick_pacer_start_at(c->fixture.pacer, at(c->start)));
}

static void wait_until(int who, contender *c, uint64_t time) {
    struct itimerspec timer = {.it_value = {(time_t)((c->start + time) / SEC), (long)((c->start + time) % SEC)}};
    struct pollfd watched = {c->descriptor, POLLIN, 0};
    uint64_t expirations;
    switch (who) {
    case NEXOSIM:
        peer_clock_wait(c->clock, at(time));
        break;
    case NANOSLEEP:
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &timer.it_value, NULL);
        break;
    case TIMERFD:
        timerfd_settime(c->descriptor, TFD_TIMER_ABSTIME, &timer, NULL);
        CHECK(read(c->descriptor, &expirations, sizeof expirations) > 0);
        break;
    case DESCRIPTOR:
        while (wait_for(&c->fixture, 0) == SIMTICK_TIMEOUT) poll(&watched, 1, -1);
        break;
    default:
        wait_step(&c->fixture);
    }
}

static void take_turn(int who, contender *c, const scenario *s) {
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    begin_turn(who, c);
    for (uint64_t tick = 1; tick <= s->ticks_per_turn; tick++) {
        wait_until(who, c, tick * s->period);
        int64_t late = (int64_t)(monotonic() - c->start - tick * s->period);
        CHECK(late >= 0 || who == NEXOSIM);
        c->lateness[c->count++] = (double)late / 1e3;
    }
    c->cpu += read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    c->wall += monotonic() - c->start;
}

static atomic_bool busy;

static void *burn(void *unused) {
    while (busy) continue;
    return unused;
}

static bool takes_part(int who, const scenario *s) { return s->every_mode || who == ADAPTIVE || who >= NEXOSIM; }

static void report(int who, contender *c, const scenario *s, FILE *curves) {
    printf("| %s | %s | %.2f | %.2f | %.2f | %.1f |\n", who == 0 ? s->name : "", names[who],
           percentile(c->lateness, c->count, 50), percentile(c->lateness, c->count, 90),
           percentile(c->lateness, c->count, 99), 100.0 * (double)c->cpu / (double)c->wall);
    for (int step = 0; curves && step <= 60; step++) {
        double percent = 100 - 100 * pow(10, -step / 20.0);
        fprintf(curves, "%s,%s,%g,%g\n", s->name, names[who], percent, percentile(c->lateness, c->count, percent));
    }
}

static void run(const scenario *s, FILE *curves) {
    size_t burners = s->busy ? 2 * (size_t)sysconf(_SC_NPROCESSORS_ONLN) : 0;
    pthread_t *threads = calloc(burners + 1, sizeof *threads);
    busy = true;
    for (size_t burner = 0; burner < burners; burner++) threads[burner] = spawn(burn, NULL);

    contender all[CONTENDERS] = {0};
    for (int who = 0; who < CONTENDERS; who++) {
        all[who].lateness = malloc(s->turns * s->ticks_per_turn * sizeof(double));
        open_real(&all[who].fixture, every(s->period));
    }
    CHECK_OK(simtick_pacer_set_wait_mode(all[SLEEP].fixture.pacer, SIMTICK_WAIT_SLEEP));
    CHECK_OK(simtick_pacer_set_wait_mode(all[SPIN].fixture.pacer, SIMTICK_WAIT_SPIN));
    CHECK_OK(simtick_pacer_descriptor(all[DESCRIPTOR].fixture.pacer, &all[DESCRIPTOR].descriptor));
    all[TIMERFD].descriptor = timerfd_create(CLOCK_MONOTONIC, 0);

    for (size_t turn = 0; turn < s->turns; turn++)
        for (int who = 0; who < CONTENDERS; who++)
            if (takes_part(who, s)) take_turn(who, &all[who], s);

    busy = false;
    for (size_t burner = 0; burner < burners; burner++) join(threads[burner]);
    for (int who = 0; who < CONTENDERS; who++) {
        if (takes_part(who, s)) report(who, &all[who], s, curves);
        close_fixture(&all[who].fixture);
        free(all[who].lateness);
    }
    close(all[TIMERFD].descriptor);
    free(threads);
}

int main(int argc, char **argv) {
    const scenario scenarios[] = {
        {"1 kHz", MS, 12, 500, false, true},
        {"10 kHz", 100 * US, 8, 2500, false, false},
        {"60 Hz", SEC / 60, 8, 40, false, false},
        {"1 kHz under load", MS, 8, 500, true, false},
    };
    FILE *curves = argc > 1 ? fopen(argv[1], "w") : NULL;
    puts("| lateness in µs | | p50 | p90 | p99 | CPU % |\n|---|---|--:|--:|--:|--:|");
    for (size_t index = 0; index < COUNT(scenarios); index++)
        if (argc < 3 || (size_t)atoi(argv[2]) == index) run(&scenarios[index], curves);
    return 0;
}
