// The calls of calls.c through simtick.hpp.
#include <simtick.hpp>

#include <cmath>

#include "bench.h"

using namespace std::chrono_literals;
using simtick::ticker;

template <class Body>
static void report(const char *name, Body body, double per = 1) {
    double nanos;
    TIME(nanos, 2000 * per, for (uint64_t call = 0; call < 2000; call++) body(call));
    printf("%s\t%g\n", name, nanos);
}

static void report_next(const char *name, ticker ticks) {
    double nanos;
    simtick::time time;
    TIME(nanos, 2000, for (int call = 0; call < 2000; call++) time = *ticks.next(time));
    printf("%s\t%g\n", name, nanos);
}

static ticker merge_of(int count) {
    std::vector<ticker> members;
    for (int member = 0; member < count; member++) members.push_back(ticker::anchored(1ms + 140009ns * member, {}));
    return ticker::merged(members);
}

int main() {
    auto rate = ticker::rate(30000, 1001);
    static simtick::time ticks[1024];
    report_next("next, periodic", ticker::periodic(1ms));
    report_next("next, rate", rate);
    report_next("next, custom", ticker::custom([](simtick::time time) { return simtick::time(pair(time.secs + 1, 0)); }));
    report_next("next, merge of 2", merge_of(2));
    report_next("next, merge of 8", merge_of(8));
    report_next("next, merge of 64", merge_of(64));
    report("fill of 8, per tick", [&](uint64_t call) { rate.fill(pair(call, 0), ticks, 8); }, 8);
    report("fill of 1024, per tick", [&](uint64_t call) { rate.fill(pair(call, 0), ticks, 1024); }, 1024);
    report("due", [&](uint64_t call) { rate.due(pair(call, 0)); });
    report("count", [&](uint64_t call) { rate.count({}, pair(call << 20, 0)); });
    report("nth", [&](uint64_t call) { rate.nth({}, call << 20 | 1); });
    report("ticker, new and free", [](uint64_t call) { ticker::anchored(span(MS + call), {}); });
    report("pacer, new and free", [](uint64_t) { simtick::pacer().control(); });

    simtick::pacer busy(ticker::periodic(1ns)), idle(ticker::periodic(1h));
    report("wait, a tick that is due", [&](uint64_t) { busy.wait(); });
    busy.control().set_speed(INFINITY);
    report("wait, infinite speed", [&](uint64_t) { busy.wait(); });

    auto control = idle.control();
    simtick::step step;
    report("poll, nothing due", [&](uint64_t) { idle.poll(); });
    report("time_left", [&](uint64_t) { idle.time_left(); });
    report("inject and wait", [&](uint64_t call) { (void)control.inject(call), step = idle.wait(); });
    report("schedule and wait", [&](uint64_t) { (void)control.schedule(step.time + 1ns, 0), step = idle.wait(); });
    report("set_speed", [&](uint64_t call) { control.set_speed(static_cast<double>(1 + call % 2)); });
    report("pause, step and resume", [&](uint64_t) { control.pause(), control.step(), control.resume(); });
    report("snapshot", [&](uint64_t) { control.snapshot(); });
    report("halt, wait and restart", [&](uint64_t) { control.halt(), idle.wait(), idle.restart({}); });
    idle.descriptor();
    report("poll, with a descriptor", [&](uint64_t) { idle.poll(); });
}
