// Lateness and CPU beside the peers. Usage: bench_pacing curves.tsv SCENARIO...
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "contender.h"

typedef struct scenario {
    const char *key, *title;
    loop loop;
    bool busy;
    contender *contenders;
    size_t count;
} scenario;

#define CONTENDERS(...) (contender[]){__VA_ARGS__}, COUNT(((contender[]){__VA_ARGS__}))
#define PLAIN(how) {.method = how}
#define WITH(how, boost) {.method = how, .boosting = boost}
#define SPINNING(micros) {.method = FIXED_SPIN, .spin = micros * US}
#define PEERS PLAIN(NEXOSIM), PLAIN(SPIN_SLEEP), PLAIN(NANOSLEEP), PLAIN(TIMERFD)

static const scenario scenarios[] = {
    {"1000", "1 kHz", {MS, 0, 35, 100}, false,
     CONTENDERS(PLAIN(ADAPTIVE), PLAIN(SLEEP), PLAIN(SPIN), PLAIN(DESCRIPTOR), PEERS, PLAIN(CYCLICTEST))},
    {"10000", "10 kHz", {100 * US, 0, 32, 500}, false, CONTENDERS(PLAIN(ADAPTIVE), PEERS)},
    {"60", "60 Hz", {SEC / 60, 0, 12, 20}, false, CONTENDERS(PLAIN(ADAPTIVE), PEERS)},
    {"busy", "1 kHz with work, on a busy machine", {MS, 200 * US, 7, 500}, true,
     CONTENDERS(WITH(ADAPTIVE, BOOSTED), WITH(ADAPTIVE, BOOSTED_WITHOUT_PRIVILEGE), PLAIN(ADAPTIVE),
                WITH(NEXOSIM, BOOSTED), PLAIN(NEXOSIM), WITH(SPIN_SLEEP, BOOSTED), PLAIN(SPIN_SLEEP),
                WITH(TIMERFD, BOOSTED), PLAIN(TIMERFD), PLAIN(CYCLICTEST))},
    {"spin", "1 kHz", {MS, 0, 90, 50}, false,
     CONTENDERS(SPINNING(0), SPINNING(30), SPINNING(50), SPINNING(100), SPINNING(150), PLAIN(ADAPTIVE),
                {.method = MATCHED_SPIN, .spin = 75 * US}, PLAIN(NEXOSIM), PLAIN(SPIN_SLEEP))},
};

static const char *name_of(const contender *c) {
    static const char *const methods[] = {
        "simtick", "simtick sleep mode", "simtick spin mode", "simtick", "simtick at nexosim's CPU", "simtick descriptor",
        "nexosim", "spin_sleep", "clock_nanosleep", "timerfd", "cyclictest",
    };
    static const char *const boosts[] = {"none", "slice", "priority", "real-time"};
    static char name[100];
    const char *base = methods[c->method];
    if (c->method == FIXED_SPIN || c->method == MATCHED_SPIN)
        snprintf(name, sizeof name, "%s, %" PRIu64 " µs spin", base, c->spin / US);
    else if (c->boosting != UNBOOSTED)
        snprintf(name, sizeof name, "%s, boosted: %s", base, boosts[c->granted]);
    else
        return base;
    return name;
}

static void report(const scenario *s, contender *c, FILE *curves) {
    printf("| %s | %s |", c == s->contenders ? s->title : "", name_of(c));
    if (c->count == 0) {
        puts(" did not run | | | |");
        return;
    }
    double cpu = 100.0 * (double)c->cpu / (double)c->wall, percents[] = {50, 90, 99};
    for (size_t index = 0; index < COUNT(percents); index++)
        printf(" %.2f |", percentile(c->lateness, c->count, percents[index]));
    printf(c->wall ? " %.1f |\n" : " |\n", cpu);
    for (int step = 0; step <= 60; step++) {
        double percent = 100 - 100 * pow(10, -step / 20.0);
        fprintf(curves, "%s\t%s\t%g\t%g\t%g\n", s->title, name_of(c), cpu, percent, percentile(c->lateness, c->count, percent));
    }
}

// Sets the spin that would have used the rival's CPU, over all the turns so far.
static void match_cpu(contender *ours, const contender *rival, size_t turns) {
    double excess = ((double)ours->cpu - (double)rival->cpu) / (double)(ours->loop.ticks_per_turn + 1);
    ours->sum_of_spins += ours->spin;
    ours->spin = (uint64_t)fmax(0, ((double)ours->sum_of_spins - excess) / (double)turns);
}

static atomic_bool busy;

static void *burn(void *unused) {
    while (busy) continue;
    return unused;
}

static void run(const scenario *s, FILE *curves) {
    size_t burners = s->busy ? 2 * (size_t)sysconf(_SC_NPROCESSORS_ONLN) : 0;
    pthread_t *threads = calloc(burners + 1, sizeof *threads);
    busy = true;
    for (size_t burner = 0; burner < burners; burner++) threads[burner] = spawn(burn, NULL);

    contender *first = s->contenders, *end = first + s->count;
    for (contender *c = first; c < end; c++) enter(c, s->loop);
    for (size_t turn = 0; turn < s->loop.turns; turn++) {
        for (contender *c = first; c < end; c++) take_turn(c);
        // The rival is the next in the list.
        for (contender *c = first; c < end; c++)
            if (c->method == MATCHED_SPIN) match_cpu(c, c + 1, turn + 1);
    }

    busy = false;
    for (size_t burner = 0; burner < burners; burner++) join(threads[burner]);
    free(threads);
    for (contender *c = first; c < end; c++) report(s, c, curves), leave(c);
}

int main(int argc, char **argv) {
    FILE *curves = argc > 2 ? fopen(argv[1], "w") : NULL;
    if (!curves) return fputs("usage: bench_pacing curves.tsv {1000|10000|60|busy|spin}...\n", stderr), 2;
    puts("| lateness in µs | | p50 | p90 | p99 | CPU % |\n|---|---|--:|--:|--:|--:|");
    for (int argument = 2; argument < argc; argument++)
        for (size_t index = 0; index < COUNT(scenarios); index++)
            if (strcmp(argv[argument], scenarios[index].key) == 0) run(&scenarios[index], curves);
    return fclose(curves);
}
