// Kills a rig's members, observer and steering tool at random moments. Usage: crash [rounds]
//
// Each round has two waves of kills: one while the processes are opening and joining, and one in full run. Each
// victim is started again. All rounds use one name.
#include "../event_loop.h"
#include "lockstep.h"
#include "named.h"

enum { OBSERVER = MEMBERS, TOOL, PROCESSES };

static struct board {
    // The time and rank of the members' latest step, which only ever rise.
    _Atomic uint64_t latest;
    _Atomic uint64_t steps[PROCESSES], losses[PROCESSES];
} *board;

static uint64_t seed = 1;
static pid_t children[PROCESSES];

static void check_order(uint64_t time, int rank) {
    uint64_t mine = time * MEMBERS + (uint64_t)rank;
    CHECK(atomic_exchange(&board->latest, mine) < mine);
    if (draw(&seed, 100) == 0) nap(10 * US);
    CHECK(board->latest == mine);
}

static void follow(int who) {
    uint64_t period = periods[who % MEMBERS], next = 0;
    open_rig(MEMBERS);
    fixture *r = JOIN(period, .rank = who, .observer = who == OBSERVER, .inbox = 1);
    if (who == OBSERVER) set_policy(r, SIMTICK_OVERRUN_SKIP, 0);
    bool in_event_loop = draw(&seed, 3) == 0;
    if (in_event_loop) watch(r);
    for (simtick_status status; (status = in_event_loop ? next_report() : wait_step(r)) != SIMTICK_HALTED;) {
        uint64_t time = NANOS(r->step.time);
        if (status == SIMTICK_LOST) board->losses[who]++;
        else if (status == SIMTICK_RESTARTED) next = 0;
        else if (status == SIMTICK_END && who == OBSERVER) break;
        else {
            CHECK_OK(status);
            if (next) CHECK_EQUAL(time, next + r->step.skipped * period);
            next = time + period;
            if (who != OBSERVER) check_order(time, who);
            board->steps[who]++;
            if (who == 0 && draw(&seed, 50) == 0) restart(r, time + MS), next = 0;
        }
    }
    close_rig();
}

// It is nearly always inside a call.
static void steer(int who) {
    for (;; board->steps[who]++) {
        if (simtick_timeline_attach(rig.name, &rig.timeline) != SIMTICK_OK) continue;
        if (simtick_timeline_control(rig.timeline, &rig.control) == SIMTICK_OK)
            for (int call = 0; call < 100; call++) {
                simtick_pacer_info rows[PROCESSES];
                size_t count;
                simtick_status status = call % 10 ? steer_at_random(&seed)
                                                  : simtick_timeline_list(rig.timeline, rows, PROCESSES, &count);
                CHECK(status == SIMTICK_OK || status == SIMTICK_ERR_CLOSED);
            }
        close_rig();
        nap(draw(&seed, 100 * US));
    }
}

static void start(int who) {
    draw(&seed, 2);
    children[who] = start_process(who == TOOL ? steer : follow, who);
}

// One member is spared, so that the run goes on. Gives the victims as bits.
static uint64_t kill_some(int spared) {
    uint64_t victims = draw(&seed, 1 << PROCESSES) & ~(UINT64_C(1) << spared);
    for (int who = 0; who < PROCESSES; who++)
        if (victims >> who & 1) {
            nap(draw(&seed, MS));
            kill_child(children[who]);
            start(who);
        }
    return victims;
}

static void await_progress(void) {
    for (int who = 0; who < PROCESSES; who++) {
        uint64_t before = board->steps[who];
        AWAIT(board->steps[who] >= before + 3);
    }
}

static void end_the_run(void) {
    bool by_halt = draw(&seed, 2);
    if (by_halt) CHECK_OK(simtick_control_halt(rig.control));
    close_rig();
    for (int who = TOOL; who >= 0; who--)
        if (by_halt && who != TOOL) check_exit(children[who]);
        else kill_child(children[who]);
}

static void play_a_round(void) {
    int spared = (int)draw(&seed, MEMBERS);
    *board = (struct board){.latest = 0};
    for (int who = 0; who < PROCESSES; who++) start(who);
    kill_some(spared);
    await_progress();

    uint64_t losses = board->losses[spared], victims = kill_some(spared);
    for (int who = 0; who < MEMBERS; who++) losses += victims >> who & 1;
    await_progress();
    CHECK_EQUAL(board->losses[spared], losses);

    attach_rig();
    CHECK_EQUAL(free_places(), SIMTICK_MAX_PACERS - MEMBERS - 1);
    CHECK(files_of_rig() > 0);
    end_the_run();

    // Whatever was left behind, the name serves another run, and goes with it.
    open_fast_rig(1);
    fixture *member = JOIN(10, .rank = 0);
    GETS_TICK(member, 10);
    close_rig();
    CHECK_EQUAL(files_of_rig(), 0);
}

static int rounds;

static void killing_anybody_at_any_moment_brings_no_hang_disorder_or_leak(void) {
    board = map_shared(sizeof *board);
    for (int round = 0; round < rounds; round++) play_a_round();
}

int main(int argc, char **argv) {
    rounds = argc > 1 ? atoi(argv[1]) : 1000;
    CHECK(rounds > 0);
    RUN_NAMED(killing_anybody_at_any_moment_brings_no_hang_disorder_or_leak);
    return 0;
}
