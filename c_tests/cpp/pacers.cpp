// One pacer and its controls.
#include "check.hpp"

#include <atomic>
#include <functional>
#include <thread>
#ifdef __cpp_lib_ranges
#include <ranges>
#endif

static simtick::pacer at_full_speed(const ticker &ticks) {
    simtick::pacer pacer(ticks);
    pacer.control().set_speed(INFINITY);
    return pacer;
}

// Time 0 belongs to a `wall` of 0.
static simtick::pacer on_fake_clock(const std::chrono::milliseconds &wall) {
    simtick::pacer pacer(ticker::periodic(10ms));
    pacer.set_clock([&wall] { return wall; });
    pacer.start_at(simtick::time());
    return pacer;
}

static void a_limit_and_a_timeout_each_have_a_name() {
    simtick::pacer pacer(ticker::periodic(1h));
    const auto began = simtick::now();
    CHECK(pacer.wait_for(2ms).status == SIMTICK_TIMEOUT && simtick::now() - began >= 2ms);
    const auto step = pacer.wait_until(3ms);
    CHECK(step.is_limit() && step.time == 3ms);
    CHECK(pacer.wait(simtick::time(4ms)).time == 4ms && pacer.wait(5ms, 1h).time == 5ms);
    CHECK(!pacer.wait({}, 1ms) && !pacer.wait(std::nullopt, 0s) && pacer.poll(simtick::time(5ms)).is_limit());
}

static void policies_have_scoped_names() {
    auto after_an_overrun = [](auto policy) {
        auto wall = 10ms;
        auto pacer = on_fake_clock(wall);
        pacer.set_overrun(policy);
        CHECK(pacer.poll().time == 10ms);
        wall = 45ms;
        const auto step = pacer.poll();
        CHECK(step.overrun && step.work == 35ms);
        return std::pair(step, pacer.poll());
    };
    CHECK(after_an_overrun(simtick::overrun::catch_up).second.time == 30ms);
    CHECK(after_an_overrun(simtick::overrun::skip).first.skipped == 2);
    CHECK(after_an_overrun(uint32_t{SIMTICK_OVERRUN_SKIP}).first.skipped == 2);
    CHECK(!after_an_overrun(simtick::overrun::slip).second);
    CHECK(after_an_overrun(simtick::overrun::fail).first.is_late());

    simtick::pacer pacer(ticker::periodic(1ms));
    pacer.set_wait_mode(SIMTICK_WAIT_SLEEP), pacer.set_wait_mode(simtick::wait_mode::adaptive), pacer.set_spin(1us, 5us);
    CHECK(pacer.wait().time == 1ms);
    CHECK_FAILS(pacer.set_spin(5us, 1us), ARGUMENT);
}

static void the_snapshot_has_cpp_types_and_is_still_the_c_one() {
    auto wall = 10ms;
    auto pacer = on_fake_clock(wall);
    const auto control = pacer.control();
    CHECK(pacer.poll());
    wall = 23ms;
    CHECK(pacer.poll());
    const simtick::snapshot seen = *control.snapshot();
    CHECK(seen.time == 20ms && seen.lateness_max == 3ms && seen.lateness_max_time == 20ms && seen.forgiven == 0s);
    CHECK(seen.lateness_p50 <= seen.lateness_p99 && seen.lateness_p99 >= 3ms && seen.is_running() && seen.started);
    const std::optional<simtick_snapshot> raw = control.snapshot();
    CHECK(raw->ticks == 2 && raw->lateness_max.nanos == 3 * MS && control.now() == 23ms);
    CHECK(control.pause() == SIMTICK_OK && control.snapshot()->is_paused());
    CHECK(control.halt() == SIMTICK_OK && control.snapshot()->is_halted());
}

static void a_control_is_a_value() {
    simtick::control kept;
    std::function<simtick_status()> halt;
    CHECK(!kept);
    {
        simtick::pacer pacer;
        const auto control = pacer.control();
        kept = control;
        halt = [control] { return control.halt(); };
        std::thread other(halt);
        CHECK_EQUAL(pacer.wait().status, SIMTICK_HALTED);
        other.join();
    }
    CHECK(halt() == SIMTICK_ERR_CLOSED && !kept.now() && kept.pause_at(1s) == SIMTICK_ERR_CLOSED);
}

static void a_run_pauses_at_a_time_and_goes_on_after_a_halt() {
    auto pacer = at_full_speed(ticker::periodic(10ms));
    const auto control = pacer.control();
    CHECK_OK(control.pause_at(25ms));
    CHECK(pacer.wait().time == 10ms && pacer.wait().time == 20ms && !pacer.poll() && control.now() == 25ms);
    CHECK_EQUAL(control.pause_at(5ms), SIMTICK_ERR_PAST);
    control.halt(), control.resume();
    CHECK_EQUAL(pacer.wait().status, SIMTICK_HALTED);
    pacer.clear_halt();
    CHECK(pacer.wait().time == 30ms);
}

static void events_are_cancelled_by_token_or_all_at_once() {
    enum { door = 1 };
    const std::atomic<uint64_t> lamp{2};
    auto pacer = at_full_speed(ticker::periodic(1s));
    const auto control = pacer.control();
    for (auto at : {1ms, 2ms, 3ms}) CHECK_OK(control.schedule(at, door) | control.schedule(at, lamp));
    CHECK(pacer.cancel(door) == 3 && pacer.cancel(0) == 0 && pacer.wait().token == 2);
    CHECK(pacer.cancel_all() == 2 && pacer.wait().is_tick());
}

static void time_starts_at_a_steady_clock_instant() {
    using std::chrono::steady_clock;
    simtick::pacer pacer(ticker::periodic(1ms));
    const auto start = steady_clock::now() + 20ms;
    pacer.start_at(start);
    CHECK(pacer.wait_for(1min).time == 1ms && steady_clock::now() >= start + 1ms);
}

static void a_trace_is_read_from_a_cursor() {
    simtick::pacer pacer(ticker::periodic(1ms));
    const auto control = pacer.control();
    uint64_t cursor = 0;
    CHECK_FAILS(control.read_trace(cursor), UNSUPPORTED);
    pacer.enable_trace();
    for (auto step : pacer.until(1ms)) CHECK(step.time == 1ms);
    auto trace = control.read_trace(cursor);
    CHECK(trace.records.size() == 2 && trace.missed == 0 && trace.records[1].kind == simtick::trace_kind::limit);
    const auto tick = trace.records[0];
    CHECK(tick.kind == simtick::trace_kind::tick && tick.time == 1ms && tick.speed == 1 && tick.held_by == 0);
    CHECK(tick.deadline && *tick.deadline <= tick.release && tick.release <= tick.end);

    control.set_speed(INFINITY);
    for (auto step : pacer.until(5001ms)) CHECK(step);
    trace = control.read_trace(cursor);
    // The change of speed, 5,000 ticks and the limit.
    CHECK(trace.missed > 0 && trace.records.size() + trace.missed == 5002);
    CHECK(trace.records.back().time == 5001ms && !trace.records.back().deadline);
    CHECK(control.read_trace(cursor).records.empty());
}

static void a_loop_says_why_it_ended() {
    auto pacer = at_full_speed(ticker::custom([](simtick::time after) {
        return after < 4s ? std::optional(after + 1s) : std::nullopt;
    }));
    for (auto step : pacer.until(1s)) CHECK(step.time == 1s);
    CHECK(pacer.ending().is_limit());
    for (auto step : pacer)
        if (step.time == 2s) break;
    CHECK(pacer.ending().is_tick() && pacer.ending().time == 2s);
    for (auto step : pacer) CHECK(step.time == 3s && pacer.control().halt() == SIMTICK_OK);
    CHECK_EQUAL(pacer.ending().status, SIMTICK_HALTED);
    pacer.clear_halt();
    for (auto step : pacer) CHECK(step.time == 4s);
    CHECK_EQUAL(pacer.ending().status, SIMTICK_END);
}

static void a_loop_sees_late_steps() {
    auto wall = 35ms;
    auto pacer = on_fake_clock(wall);
    pacer.set_overrun(simtick::overrun::fail);
    int late = 0;
    for (auto step : pacer.until(30ms)) late += step.is_tick() && step.is_late();
    CHECK_EQUAL(late, 3);
}

static void an_exception_comes_from_the_wait_that_met_it() {
#ifdef __cpp_exceptions
    bool throws = false;
    auto rule = ticker::custom([&](simtick::time after) { return std::exchange(throws, false) ? throw 1 : after + 1s; });
    auto pacer = at_full_speed(rule);
    int steps = 0, caught = 0;
    try {
        for (auto step : pacer) throws = step.time == 2s, CHECK(++steps <= 2);
    } catch (int thrown) {
        caught = thrown;
    }
    CHECK(caught == 1 && pacer.wait().time == 3s);

    // A C caller gets only a status, and the exception must not come out of an unrelated failure.
    throws = true;
    simtick_time tick;
    CHECK(simtick_ticker_next(rule.get(), at(0), &tick) < 0);
    CHECK_FAILS(pacer.control().set_speed(0), ARGUMENT);
#endif
}

static void the_steps_are_a_range() {
#ifdef __cpp_lib_ranges
    static_assert(std::ranges::input_range<simtick::pacer> && std::ranges::input_range<simtick::pacer::steps>);
    auto pacer = at_full_speed(ticker::periodic(1s));
    int steps = 0;
    for (auto step : pacer | std::views::take(3)) CHECK(step.time == std::chrono::seconds(++steps));
    CHECK(steps == 3 && pacer.wait().time == 4s);

    CHECK_OK(pacer.control().schedule(4500ms, 0));
    std::vector<simtick::time> times;
    auto ticks = pacer.until(6s) | std::views::filter(&simtick::step::is_tick) | std::views::transform(&simtick::step::time);
    for (auto time : ticks) times.push_back(time);
    CHECK(times == std::vector<simtick::time>({5s, 6s}));
#endif
}

static void a_stop_token_ends_a_wait() {
#ifdef __cpp_lib_jthread
    auto is_stopped = [](auto wait) {
        simtick::pacer pacer(ticker::periodic(1h));
        const auto control = pacer.control();
        simtick_status status = SIMTICK_OK;
        {
            std::jthread waiter([&](std::stop_token stop) { status = wait(pacer, stop).status; });
            while (!control.snapshot()->started) std::this_thread::yield();
        }
        return status == SIMTICK_HALTED;
    };
    CHECK(is_stopped([](auto &pacer, auto stop) { return pacer.wait(stop); }));
    CHECK(is_stopped([](auto &pacer, auto stop) { return pacer.wait_for(1h, stop); }));
    CHECK(is_stopped([](auto &pacer, auto stop) { return pacer.wait_until(1h, stop); }));

    // A request between two steps ends the loop. Once the loop is over, a request does nothing.
    auto pacer = at_full_speed(ticker::periodic(1s));
    static std::stop_source first, second;  // GCC 12 takes a local one to be uninitialised.
    for (auto step : pacer.until(first.get_token())) CHECK(step.time == 1s && first.request_stop());
    CHECK_EQUAL(pacer.ending().status, SIMTICK_HALTED);
    pacer.clear_halt();
    for (auto step : pacer.until(2s, second.get_token())) CHECK(step.time == 2s);
    CHECK(second.request_stop() && pacer.wait().time == 3s && pacer.wait({}).time == 4s);
#endif
}

static void a_thread_asks_for_punctual_scheduling() {
    std::thread([] { CHECK(simtick::boost_thread(1ms) <= simtick::boost_level::real_time); }).join();
    CHECK_FAILS(simtick::boost_thread(span(0)), PERIOD);
}

int main() {
    RUN(a_limit_and_a_timeout_each_have_a_name);
    RUN(policies_have_scoped_names);
    RUN(the_snapshot_has_cpp_types_and_is_still_the_c_one);
    RUN(a_control_is_a_value);
    RUN(a_run_pauses_at_a_time_and_goes_on_after_a_halt);
    RUN(events_are_cancelled_by_token_or_all_at_once);
    RUN(time_starts_at_a_steady_clock_instant);
    RUN(a_trace_is_read_from_a_cursor);
    RUN(a_loop_says_why_it_ended);
    RUN(a_loop_sees_late_steps);
    RUN(an_exception_comes_from_the_wait_that_met_it);
    RUN(the_steps_are_a_range);
    RUN(a_stop_token_ends_a_wait);
    RUN(a_thread_asks_for_punctual_scheduling);
}
