// The calls of calls.c through simtick.hpp, under the same names.
#include <simtick.hpp>

#include <cmath>

#include <unistd.h>

#include "bench.h"

using namespace std::chrono_literals;
using simtick::ticker, simtick::timeline;

enum : uint64_t { many = 2000, few = 40 };

template <class Body>
static void report(const char *name, Body body, uint64_t calls = many, double per = 1) {
    double nanos;
    TIME(nanos, static_cast<double>(calls) * per, for (uint64_t call = 0; call < calls; call++) body(call));
    printf("%s\t%g\n", name, nanos);
}

static ticker every(simtick::duration period) { return ticker::anchored(period, {}); }

static void report_next(const char *name, ticker ticks) {
    report(name, [&ticks, time = simtick::time()](uint64_t) mutable { time = *ticks.next(time); });
}

static ticker merged(int count) {
    std::vector<ticker> members;
    for (int member = 0; member < count; member++) members.push_back(every(1ms + 140009ns * member));
    return ticker::merged(members);
}

static void tickers() {
    auto rate = ticker::rate(30000, 1001);
    static simtick::time ticks[1024];
    report_next("next, periodic", every(1ms));
    report_next("next, rate", rate);
    report_next("next, custom", ticker::custom([](simtick::time time) { return simtick::time(pair(time.secs + 1, 0)); }));
    report_next("next, merge of 2", merged(2));
    report_next("next, merge of 8", merged(8));
    report_next("next, merge of 64", merged(64));
    report("next, past the year 2242", [&](uint64_t call) { rate.next(pair(UINT64_MAX / 2 + call, 0)); });
    report("fill of 8, per tick", [&](uint64_t call) { rate.fill(pair(call, 0), ticks, 8); }, many, 8);
    report("fill of 1024, per tick", [&](uint64_t call) { rate.fill(pair(call, 0), ticks, 1024); }, many, 1024);
    report("due", [&](uint64_t call) { rate.due(pair(call, 0)); });
    report("count", [&](uint64_t call) { rate.count({}, pair(call << 20, 0)); });
    report("nth", [&](uint64_t call) { rate.nth({}, call << 20 | 1); });
    report("delay_until", [&](uint64_t call) { rate.delay_until(at(call)); });
    report("ticker, new and free", [](uint64_t call) { every(simtick::duration(span(MS + call))); });
}

static void pacers() {
    report("pacer, new and free", [](uint64_t) { simtick::pacer().control(); });
    simtick::pacer busy(every(1ns));
    report("wait, a tick that is due", [&](uint64_t) { busy.wait(); });
    busy.control().set_speed(INFINITY);
    // As a range, which is how a loop takes its steps.
    auto loop = [&](uint64_t) {
        uint64_t left = many;
        for (auto step : busy)
            if (!step.is_tick() || --left == 0) break;
    };
    report("wait, infinite speed", loop, 1, many);

    const ticker hourly = every(1h);
    simtick::pacer idle(hourly);
    const auto control = idle.control();
    simtick::time time;
    report("poll, nothing due", [&](uint64_t) { idle.poll(); });
    report("time_left", [&](uint64_t) { idle.time_left(); });
    report("inject and wait", [&](uint64_t call) { (void)control.inject(call), time = idle.wait().time; });
    report("schedule and wait", [&](uint64_t) { (void)control.schedule(time + 1ns, 0), time = idle.wait().time; });
    report("set_speed", [&](uint64_t call) { control.set_speed(static_cast<double>(1 + call % 2)); });
    report("pause, step and resume", [&](uint64_t) { control.pause(), control.step(), control.resume(); });
    report("snapshot", [&](uint64_t) { control.snapshot(); });
    report("reset_statistics and poll", [&](uint64_t) { control.reset_statistics(), idle.poll(); });
    report("halt, wait and restart", [&](uint64_t) { control.halt(), idle.wait(), idle.restart({}); });
    const auto never = std::chrono::system_clock::time_point::max();
    report("start_at_utc and poll", [&](uint64_t) { idle.start_at(never), idle.poll(); });
    report("set_ticker", [&](uint64_t) { idle.set_ticker(hourly); });
    report("set_overrun and set_wait_mode", [&](uint64_t) {
        idle.set_overrun(simtick::overrun::catch_up), idle.set_wait_mode(simtick::wait_mode::adaptive);
    });
    idle.restart({}), idle.descriptor();
    report("poll, with a descriptor", [&](uint64_t) { idle.poll(); });

    simtick::pacer clocked(hourly);
    clocked.set_clock([] { return simtick::time(); });
    report("wake and poll, host clock", [&, own = clocked.control()](uint64_t) { own.wake(), clocked.poll(); });
}

static void steering() {
    simtick::pacer pacer(every(1h));
    const auto control = pacer.control();
    const simtick::time far = pair(1u << 30, 0);
    pacer.poll();
    report("now", [&](uint64_t) { CHECK(control.now()); });
    report("pause_at", [&](uint64_t call) { CHECK_OK(control.pause_at(pair(far.secs + call, 0))); });
    report("schedule and cancel", [&](uint64_t) { CHECK_OK(control.schedule(far, 0)), pacer.cancel(0); });
    for (uint64_t other = 1; other <= 4000; other++) CHECK_OK(control.schedule(at(HOUR + random_below(HOUR)), other));
    report("cancel, 4000 others pending", [&](uint64_t) { pacer.cancel(0); }, few);
    report("halt, wait and clear_halt", [&](uint64_t) { control.halt(), pacer.wait(), pacer.clear_halt(); });
    report("set_spin", [&](uint64_t call) { pacer.set_spin(span(call), 1ms); });
}

static void traces() {
    simtick::pacer pacer(every(1ns));
    report("finish and wait, a tick that is due", [&](uint64_t) { pacer.finish(), pacer.wait(); });
    pacer.enable_trace();
    report("wait, a tick that is due, traced", [&](uint64_t) { pacer.wait(); });
    auto read_all = [control = pacer.control()](uint64_t) {
        uint64_t cursor = 0;
        control.read_trace(cursor);
    };
    report("read_trace, per record", read_all, 10, SIMTICK_TRACE_LENGTH);
}

static void report_member(const char *row, const timeline &shared, double speed) {
    auto pacer = shared.join(every(1ns));
    pacer.control().set_speed(speed);
    report(row, [&](uint64_t) { CHECK(pacer.wait()); });
}

static void report_queries(const char *now_row, const char *list_row, uint32_t count) {
    const auto shared = timeline::local(count);
    std::vector<simtick::pacer> members;
    while (members.size() < count) members.push_back(shared.join(every(1h)));
    for (auto &member : members) member.poll();
    report(now_row, [control = shared.control()](uint64_t) { CHECK(control.now()); });
    report(list_row, [&](uint64_t) { shared.pacers(); }, few);
}

static void timelines() {
    const std::string name = "bench-" + std::to_string(getpid());
    report("timeline, open and free", [](uint64_t) { timeline::local(2); }, few);
    report("named timeline, open and free", [&](uint64_t) { timeline::open(name, 2); }, few);
    {
        const auto held = timeline::open(name, SIMTICK_MAX_PACERS);
        report("attach and free", [&](uint64_t) { timeline::attach(name); }, few);
        report("join and free", [&](uint64_t) { held.join(std::nullopt); }, few);
    }
    report_member("member's wait, a tick that is due", timeline::local(1), 1);
    report_member("member's wait, infinite speed", timeline::local(1), INFINITY);
    report_member("member's wait, named timeline", timeline::open(name, 1), 1);
    report_queries("now, 2 members", "list, 2 members", 2);
    report_queries("now, 64 members", "list, 64 members", 64);
}

int main() {
    tickers(), pacers(), steering(), traces(), timelines();
    // Last, since the boost lasts.
    report("thread_boost", [](uint64_t) { simtick::boost_thread(1ms); }, few);
}
