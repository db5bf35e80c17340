// A cooling cup of tea at 100 Hz, steered from the keyboard. With a pipe for output it prints a line
// a second, and it stops when its input ends.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <termios.h>
#include <unistd.h>

#include "try.h"

static simtick_control *control;
static atomic_bool quitting;

// A halt is safe in a signal handler. The loop then quits, or for Ctrl-Z suspends the program.
static void on_signal(int signal) {
    if (signal != SIGTSTP) quitting = true;
    simtick_control_halt(control);
}

static void *read_keys(void *unused) {
    simtick_snapshot seen;
    for (char key; read(STDIN_FILENO, &key, 1) == 1 && key != 'q';) {
        TRY(simtick_control_snapshot(control, &seen));
        bool paused = seen.state == SIMTICK_STATE_PAUSED;
        if (key == ' ' || key == 'p') (paused ? simtick_control_resume : simtick_control_pause)(control);
        if (key == 's') simtick_control_pause(control), simtick_control_step(control, 1);
        if ((key == '+' || key == '=') && seen.requested_speed < 4096)
            simtick_control_set_speed(control, seen.requested_speed * 2);
        if (key == '-') simtick_control_set_speed(control, seen.requested_speed / 2);
    }
    quitting = true;
    simtick_control_halt(control);
    return unused;
}

static void show(double celsius, bool in_place) {
    static const char *const states[] = {"running", "paused", "halted"};
    simtick_snapshot seen;
    TRY(simtick_control_snapshot(control, &seen));
    printf("%s%9.2f s  %5.2f C  %-7s  speed %g (achieved %.2f)  p99 %.0f us%s", in_place ? "\r" : "",
           simtick_time_to_secs(seen.time), celsius, states[seen.state], seen.requested_speed,
           seen.recent_speed, 1e6 * simtick_duration_to_secs(seen.lateness_p99), in_place ? "\033[K" : "\n");
    fflush(stdout);
}

int main(void) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    TRY(simtick_ticker_new_rate(100, 1, (simtick_time){0, 0}, &ticker));
    TRY(simtick_pacer_new(ticker, (simtick_time){0, 0}, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    TRY(simtick_pacer_set_overrun(pacer, SIMTICK_OVERRUN_SLIP, (simtick_duration){0, 100000000}));

    // Each of these goes through the loop, so that the terminal is put back.
    signal(SIGINT, on_signal), signal(SIGTERM, on_signal), signal(SIGPIPE, on_signal), signal(SIGTSTP, on_signal);
    struct termios cooked, raw;
    bool keyboard = tcgetattr(STDIN_FILENO, &cooked) == 0, screen = isatty(STDOUT_FILENO);
    if (keyboard) {
        raw = cooked;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    pthread_t reader;
    pthread_create(&reader, NULL, read_keys, NULL);
    puts("space: pause   s: step   +: faster   -: slower   q: quit");

    double celsius = 90, shown = 0;
    const simtick_duration redraw = {0, 50000000};  // The timeout keeps the line alive in a pause.
    simtick_step step;
    for (;;) {
        simtick_status status = TRY(simtick_pacer_wait(pacer, NULL, &redraw, &step));
        if (status == SIMTICK_OK) {
            celsius -= (celsius - 20) * 0.01 / 600;
            TRY(simtick_pacer_finish(pacer, NULL));  // Drawing is no part of the step's work.
        } else if (status == SIMTICK_HALTED) {
            if (quitting) break;
            TRY(simtick_pacer_clear_halt(pacer));
            if (keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
            raise(SIGSTOP);  // SIMTICK_OVERRUN_SLIP forgives the time away.
            if (keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
        }
        double now = simtick_time_to_secs(simtick_time_now());
        if (now - shown >= (screen ? 0.04 : 1)) show(celsius, screen), shown = now;
    }
    show(celsius, screen);
    if (screen) putchar('\n');

    pthread_cancel(reader);
    pthread_join(reader, NULL);
    if (keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
    signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN), signal(SIGPIPE, SIG_IGN), signal(SIGTSTP, SIG_IGN);
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    simtick_ticker_free(ticker);
    return 0;
}
