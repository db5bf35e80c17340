// The C++ header as 1.0.0's programs use it, built with and without exceptions. cpp/ has the other tests.
#include "cpp/check.hpp"

static_assert(std::is_convertible_v<std::chrono::hours, simtick::time>);
static_assert(!std::is_constructible_v<simtick::time, std::chrono::duration<double>>);
static_assert(!std::is_constructible_v<simtick::time, std::chrono::duration<int, std::pico>>);
static_assert(!std::is_constructible_v<simtick::duration, std::chrono::duration<int, std::ratio<1, 60>>>);
static_assert(!std::is_convertible_v<simtick::duration, simtick::time>);
static_assert(simtick::time(1500ms).nanos == 500000000);

static void chrono_converts_exactly_or_fails() {
    CHECK_TIME(simtick::time(std::chrono::duration<int, std::ratio<7, 4>>(7)), pair(12, 250 * MS));
    CHECK_TIME(simtick::time(std::chrono::duration<uint64_t>(UINT64_MAX)), pair(UINT64_MAX, 0));
    CHECK((simtick::time(600ms) + 400ms).chrono() == 1s);
    CHECK(simtick::time(2s) - 1999ms == 1ms && simtick::time(4100ms).seconds() == 4.1);
    CHECK(simtick::time(999ms) < 1s && simtick::time(1s) >= 1s && simtick::time(1s) != 1ns);
    CHECK_EQUAL(failure_of([] { ticker::periodic(-1ms); }), SIMTICK_ERR_ARGUMENT);
    CHECK_EQUAL(failure_of([] { ticker::periodic(std::chrono::hours::max()); }), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(failure_of([] { simtick::time(10'000'000'000s).chrono(); }), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(failure_of([] { CHECK(!simtick::pacer(ticker::periodic(0s))); }), SIMTICK_ERR_PERIOD);
    CHECK_EQUAL(failure_of([] { ticker::merged({}); }), SIMTICK_ERR_ARGUMENT);
}

static void tickers_are_values() {
    auto both = ticker::merged({ticker::rate(120), ticker::rate(40)});
    auto copy = both;
    CHECK(both.delay_until(1s).next(0s) == simtick::time(1s));
    CHECK(copy.next(20ms) == simtick::time(25ms) && copy.due(25ms) == 3);
    CHECK(ticker::rate(60).nth(0s, 216000) == 1h && ticker::anchored(1s, 1ms).count(0s, 1min) == 60);
}

static void a_lambda_is_a_ticker_until_its_last_copy_goes() {
    auto last = std::make_shared<simtick::time>(3s);
    {
        auto custom = ticker::custom([last](simtick::time after) -> std::optional<simtick::time> {
            if (after >= *last) return std::nullopt;
            return after + 1s;
        });
        simtick::time ticks[5];
        CHECK(custom.fill(0s, ticks, 5) == 3 && ticks[2] == 3s && !custom.next(3s));

        simtick::pacer pacer(custom);
        custom = ticker::rate(1);
        pacer.control().set_speed(INFINITY);
        int steps = 0;
        for (auto step : pacer) CHECK(step.is_tick() && step.time == std::chrono::seconds(++steps));
        CHECK(steps == 3 && last.use_count() == 2);
    }
    CHECK_EQUAL(last.use_count(), 1);
}

static void a_loop_runs_to_its_limit_or_a_halt() {
    simtick::pacer pacer(ticker::periodic(1ms), {}, 1);
    auto control = pacer.control();
    CHECK_OK(control.schedule(1500us, 7));
    CHECK_EQUAL(control.inject(8), SIMTICK_ERR_FULL);
    CHECK_EQUAL(failure_of([&] { control.set_speed(0); }), SIMTICK_ERR_ARGUMENT);
    uint64_t causes = 0;
    pacer.start_at(std::chrono::system_clock::now());
    for (auto step : pacer.until(2ms)) causes = causes * 10 + step.cause + step.token;
    CHECK_EQUAL(causes, 2823);
    for (auto step : pacer)
        if (step.time == 5ms) control.halt();
    CHECK(control.snapshot()->ticks == 5 && pacer.wait().status == SIMTICK_HALTED);
    pacer = simtick::pacer();
    CHECK(!control.snapshot() && control.pause() == SIMTICK_ERR_CLOSED && !pacer.poll() && !pacer.time_left());
}

static void a_lambda_is_a_clock() {
    auto wall = 0ms;
    simtick::pacer pacer(ticker::periodic(10ms));
    pacer.set_clock([&] { return wall; });
    pacer.set_overrun(SIMTICK_OVERRUN_FAIL, 1ms);
    CHECK(!pacer.poll() && pacer.time_left() == simtick::duration(10ms));
    wall = 13ms;
    auto step = pacer.poll();
    CHECK(step && step.status == SIMTICK_LATE && step.lag == 3ms);
}

static void an_exception_goes_around_the_library() {
#ifdef __cpp_exceptions
    bool ticker_throws = true;
    simtick::pacer pacer(ticker::custom([&](simtick::time after) { return ticker_throws ? throw 1 : after + 1s; }));
    pacer.set_clock([]() -> simtick::time { throw 2; });
    for (int expected : {1, 2}) {
        int caught = 0;
        try {
            pacer.wait();
        } catch (int thrown) {
            caught = thrown;
        }
        CHECK_EQUAL(caught, expected);
        ticker_throws = false;
    }

    // A reading that fails loses no event.
    pacer.set_clock([readings = 0]() mutable { return ++readings == 1 ? throw 3 : 0s; });
    CHECK_OK(pacer.control().inject(7));
    int caught = 0;
    try {
        pacer.poll();
    } catch (int thrown) {
        caught = thrown;
    }
    CHECK(caught == 3 && pacer.poll().token == 7);
#endif
}

int main() {
    RUN(chrono_converts_exactly_or_fails);
    RUN(tickers_are_values);
    RUN(a_lambda_is_a_ticker_until_its_last_copy_goes);
    RUN(a_loop_runs_to_its_limit_or_a_halt);
    RUN(a_lambda_is_a_clock);
    RUN(an_exception_goes_around_the_library);
}
