// The documented drain inside libuv, with a model that cannot keep up.
#include <uv.h>

#include "shorthand.h"

static fixture real, *const r = &real;
static uint64_t ticks;
static int timer_calls;

static void on_readable(uv_poll_t *watcher, int error, int events) {
    (void)watcher;
    CHECK(error == 0 && events == UV_READABLE);
    simtick_status status;
    while ((status = wait_for(r, 0)) == SIMTICK_OK) {
        CHECK_STEP(r, TICK, ++ticks * MS);
        // The timer is due after ten of these at the latest.
        CHECK(ticks < 20 * ((uint64_t)timer_calls + 1));
        nap(1100 * US);
    }
    CHECK_EQUAL(status, SIMTICK_TIMEOUT);
}

static void on_timer(uv_timer_t *timer) {
    timer_calls++;
    if (ticks >= 100) uv_stop(timer->loop);
}

static void a_timer_gets_its_turn_beside_an_overloaded_drain(void) {
    uv_loop_t loop;
    uv_poll_t watcher;
    uv_timer_t timer;
    int descriptor;
    open_real(r, every(MS));
    CHECK_OK(simtick_pacer_descriptor(r->pacer, &descriptor));
    CHECK(!uv_loop_init(&loop) && !uv_poll_init(&loop, &watcher, descriptor) && !uv_timer_init(&loop, &timer));
    CHECK(!uv_poll_start(&watcher, UV_READABLE, on_readable) && !uv_timer_start(&timer, on_timer, 10, 10));
    uv_run(&loop, UV_RUN_DEFAULT);
    CHECK(timer_calls >= 5);

    uv_close((uv_handle_t *)&watcher, NULL);
    uv_close((uv_handle_t *)&timer, NULL);
    CHECK(!uv_run(&loop, UV_RUN_DEFAULT) && !uv_loop_close(&loop));
    close_fixture(r);
}

int main(void) {
    RUN(a_timer_gets_its_turn_beside_an_overloaded_drain);
    return 0;
}
