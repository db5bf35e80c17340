// One member of a rig of two processes, in lockstep at 100 Hz. Try: ./rig demo 1 & ./rig demo 0
#include "try.h"

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: rig NAME RANK\n", stderr), 2;
    simtick_timeline *rig;
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_step step;
    simtick_status status;
    simtick_role role = {.rank = atoi(argv[2])};
    simtick_duration period = {0, 10000000};
    simtick_time end = {0, 30000000};
    uint32_t boost;

    TRY(simtick_thread_boost(period, &boost));
    fprintf(stderr, "rank %d got boost %u of %d\n", role.rank, boost, SIMTICK_BOOST_REAL_TIME);

    TRY(simtick_ticker_new_periodic(period, &ticker));
    TRY(simtick_timeline_open(argv[1], (simtick_time){0, 0}, 2, &rig));
    TRY(simtick_timeline_join(rig, ticker, &role, &pacer));
    while ((status = simtick_pacer_wait(pacer, &end, NULL, &step)) == SIMTICK_OK && step.cause != SIMTICK_CAUSE_LIMIT) {
        printf("%.2f s: rank %d\n", simtick_time_to_secs(step.time), role.rank);
        fflush(stdout);
    }
    if (status != SIMTICK_OK) fprintf(stderr, "%s\n", simtick_status_message(status));

    simtick_pacer_free(pacer);
    simtick_timeline_free(rig);
    simtick_ticker_free(ticker);
    return status != SIMTICK_OK;
}
