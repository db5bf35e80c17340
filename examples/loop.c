#include <stdio.h>

#include <simtick.h>

int main(void) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_step step;
    simtick_time end = {0, 50000000};
    simtick_ticker_new_periodic((simtick_duration){0, 10000000}, &ticker);
    simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer);
    while (simtick_pacer_wait(pacer, &end, NULL, &step) == SIMTICK_OK && step.cause != SIMTICK_CAUSE_LIMIT)
        printf("tick at %.2f s\n", simtick_time_to_secs(step.time));
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
