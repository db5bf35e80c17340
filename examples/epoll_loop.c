// The pacer as one descriptor among others in an epoll loop. A pipe stands for the host's sockets.
#include <sys/epoll.h>
#include <unistd.h>

#include "try.h"

int main(void) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_control *control;
    int ticks, commands[2], loop = epoll_create1(0);
    TRY(simtick_ticker_new_rate(50, 1, (simtick_time){0, 0}, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    TRY(simtick_pacer_descriptor(pacer, &ticks));
    if (pipe(commands)) return perror("pipe"), 1;
    epoll_ctl(loop, EPOLL_CTL_ADD, ticks, &(struct epoll_event){EPOLLIN, {.fd = ticks}});
    epoll_ctl(loop, EPOLL_CTL_ADD, commands[0], &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {.fd = commands[0]}});

    const simtick_duration no_wait = {0, 0};
    for (simtick_status status = SIMTICK_OK; status != SIMTICK_HALTED;) {
        struct epoll_event ready;
        if (epoll_wait(loop, &ready, 1, -1) != 1) continue;
        if (ready.data.fd == commands[0]) {
            puts("the other end hung up");
            TRY(simtick_control_halt(control));
            continue;
        }
        // This drain ends even if the host falls behind: after a millisecond of steps, a wait times out.
        simtick_step step;
        while ((status = TRY(simtick_pacer_wait(pacer, NULL, &no_wait, &step))) == SIMTICK_OK) {
            printf("tick at %.2f s\n", simtick_time_to_secs(step.time));
            if (step.time.secs == 0 && step.time.nanos == 100000000) close(commands[1]);
        }
    }

    close(loop);
    close(commands[0]);
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
