// Lockstep between processes, beside a pthread_barrier and HELICS. It prints Markdown.
// Usage: bench_lockstep [2 | 4 | 16 | 64 | busy | paced | slow | lone | bridge]...
#include <math.h>
#include <string.h>

#include "race.h"

#ifdef WITH_HELICS
#define IF_HELICS(contender) (&contender)
#else
#define IF_HELICS(contender) NULL
#endif

enum { TURNS = 3 };

typedef struct entry {
    const char *title;
    const contender *who;
    race race;
} entry;

static char **wanted;
static const char *current_head;

static bool is_wanted(const char *row) {
    for (char **name = wanted; *name; name++)
        if (!strcmp(*name, row)) return true;
    return !*wanted;
}

// Starts a table, unless it is the one that is under way.
static void table(const char *head) {
    if (head == current_head) return;
    printf("%s%s\n|---|", current_head ? "\n" : "", head);
    for (const char *bar = strchr(head + 1, '|'); (bar = strchr(bar + 1, '|'));) printf("--:|");
    puts("");
    current_head = head;
}

// About three digits, or a blank for what was not measured.
static void cell(double value) {
    if (isnan(value)) printf(" |");
    else printf(" %.*f |", value < 10 ? 2 : value < 100, value);
}

static void row(const char *title, const double *cells, size_t count) {
    printf("| %s |", title);
    for (size_t i = 0; i < count; i++) cell(cells[i]);
    puts("");
}

#define ROW(title, ...) row(title, (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))

// The median cost of a round for each entry. They take turns.
static void compare(const entry *entries, size_t count, double *micros) {
    double samples[count][TURNS];
    for (size_t turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < count; i++)
            samples[i][turn] = entries[i].who ? micros_per_round(entries[i].who, entries[i].race) : NAN;
    for (size_t i = 0; i < count; i++) micros[i] = percentile(samples[i], TURNS, 50);
}

static void full_speed(const char *title, unsigned members, unsigned busy) {
    entry entries[] = {
        {"equal ranks", &shared_timeline, {.members = members, .busy = busy}},
        {"different ranks", &shared_timeline, {.members = members, .busy = busy, .ranked = true}},
        {.who = &barrier, .race = {.members = members, .busy = busy}},
        {.who = IF_HELICS(federates), .race = {.members = members, .busy = busy}},
    };
    double micros[COUNT(entries)];
    compare(entries, COUNT(entries), micros);
    table("| µs a round at full speed | simtick | barrier | HELICS | speed-up on the barrier | on HELICS |");
    for (int i = 0; i < 2; i++) {
        char both[80];
        snprintf(both, sizeof both, "%s, %s", title, entries[i].title);
        ROW(both, micros[i], micros[2], micros[3], micros[2] / micros[i], micros[3] / micros[i]);
    }
}

static void real_time(void) {
    entry entries[] = {
        {"a lone pacer", &lone_pacer, {.members = 1}},
        {"simtick, 2 processes of equal rank", &shared_timeline, {.members = 2}},
        {"simtick, the later of 2 ranks", &shared_timeline, {.members = 2, .ranked = true}},
        {"`clock_nanosleep` and the barrier", &barrier, {.members = 2}},
        {"`clock_nanosleep` and HELICS", IF_HELICS(federates), {.members = 2}},
    };
    double lateness[COUNT(entries)][TURNS], cpu[COUNT(entries)][TURNS];
    for (size_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < COUNT(entries); i++) {
            if (!entries[i].who) continue;
            pacing seen = pace(entries[i].who, entries[i].race, 600);
            lateness[i][turn] = seen.median_lateness_us;
            cpu[i][turn] = seen.cpu_percent;
        }
    }
    table("| 1 kHz in real time | median lateness in µs | % of a core, for one process |");
    for (size_t i = 0; i < COUNT(entries); i++)
        if (entries[i].who) ROW(entries[i].title, percentile(lateness[i], TURNS, 50), percentile(cpu[i], TURNS, 50));
}

static double slow_member_wakes(const contender *who) {
    return who ? pace(who, (race){.members = 2, .stride = 1000}, 2000).wakes_per_step : NAN;
}

static void slow_member(void) {
    table("| members at 1 kHz and 1 Hz | simtick | barrier | HELICS |");
    ROW("wake-ups of the slow one for each of its steps", slow_member_wakes(&shared_timeline),
        slow_member_wakes(&barrier), slow_member_wakes(IF_HELICS(federates)));
}

static void alone(void) {
    entry entries[] = {
        {"a lone pacer", &lone_pacer, {.members = 1}},
        {"the only member of a named timeline", &shared_timeline, {.members = 1}},
    };
    double micros[COUNT(entries)];
    compare(entries, COUNT(entries), micros);
    table("| one process at full speed | ns a step |");
    for (size_t i = 0; i < COUNT(entries); i++) ROW(entries[i].title, 1e3 * micros[i]);
}

static void through_a_broker(unsigned members, const char *core) {
    entry entries[] = {
        {.who = IF_HELICS(bridged), .race = {.members = members, .core = core}},
        {.who = IF_HELICS(federates), .race = {.members = members, .core = core}},
    };
    if (!entries[0].who) return;
    double micros[COUNT(entries)];
    compare(entries, COUNT(entries), micros);
    table("| rounds a second through a broker on loopback | behind two bridges | each a federate | ratio |");
    char title[40];
    snprintf(title, sizeof title, "%u processes, `%s` core", members, core);
    ROW(title, 1e6 / micros[0], 1e6 / micros[1], micros[1] / micros[0]);
}

static void across_machines(void) {
    through_a_broker(2, "zmq");
    through_a_broker(2, "tcp");
    through_a_broker(16, "zmq");
    through_a_broker(16, "tcp");
}

int main(int argc, char **argv) {
    wanted = argv + (argc > 0);
    if (is_wanted("2")) full_speed("2 processes", 2, 0);
    if (is_wanted("4")) full_speed("4 processes", 4, 0);
    if (is_wanted("16")) full_speed("16 processes", 16, 0);
    if (is_wanted("64")) full_speed("64 processes", 64, 0);
    if (is_wanted("busy")) full_speed("2 processes beside 4 busy ones", 2, 4);
    if (is_wanted("paced")) real_time();
    if (is_wanted("slow")) slow_member();
    if (is_wanted("lone")) alone();
    if (is_wanted("bridge")) across_machines();
    if (!current_head) fputs("There is no such row in this build.\n", stderr);
    return !current_head;
}
