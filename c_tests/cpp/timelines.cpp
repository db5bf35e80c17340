// Shared timelines. Most tests drive every member from one thread, at full speed.
#include "check.hpp"

#include <thread>
#ifdef __linux__
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

using simtick::timeline;

// A plant that goes before a controller, both at 1 Hz. Time has started.
struct rig {
    timeline shared = timeline::local(2);
    simtick::pacer plant = shared.join(ticker::rate(1), {"plant"});
    simtick::pacer controller = shared.join(ticker::rate(1), {"controller", {}, 1});

    rig() {
        shared.control().set_speed(INFINITY);
        plant.finish(), controller.finish();
    }
};

static void threads_take_turns_by_rank() {
    const auto shared = timeline::local(2, 10s);
    shared.control().set_speed(INFINITY);
    std::string order;
    auto run = [&](const char *name, int32_t rank, uint64_t hertz) {
        auto pacer = shared.join(ticker::rate(hertz), {name, {}, rank});
        for (auto step : pacer.until(12s))
            if (step.is_tick()) order += name;
    };
    std::thread controller(run, "C", 1, 1), plant(run, "p", 0, 2);
    controller.join(), plant.join();
    CHECK(order == "ppCppC" && shared.pacers().empty());
    CHECK_FAILS(shared.join(std::nullopt), CLOSED);
}

static void a_loop_that_ends_finishes_its_step() {
    rig r;
    for (auto step : r.plant) {
        CHECK(step.time == 1s && !r.controller.poll());
        break;
    }
    CHECK(r.controller.poll().time == 1s);
    r.controller.finish();

    // After its limit's step a member holds the others only from its next tick.
    CHECK_OK(r.controller.control().schedule(1700ms, 7));
    for (auto step : r.plant.until(1500ms)) CHECK(step.is_limit() && !r.controller.poll());
    CHECK(r.controller.poll().token == 7 && !r.controller.poll());
}

static void a_loop_that_is_left_early_keeps_its_limit() {
    rig r;
    CHECK_OK(r.controller.control().schedule(1700ms, 7));
    for (auto step : r.plant.until(1500ms))
        if (step.is_tick()) break;
    CHECK(r.controller.poll().time == 1s && !r.controller.poll());
    CHECK(r.plant.wait_until(1500ms).is_limit());
}

static void a_restart_ends_a_loop_and_gives_its_time() {
    rig r;
    r.plant.restart(5s);
    for (auto step : r.controller) CHECK(!step);
    CHECK(r.controller.ending().status == SIMTICK_RESTARTED && r.controller.ending().time == 5s);
    // Time stands until the controller has reset its model and asks again.
    CHECK(!r.plant.poll() && !r.controller.poll() && r.plant.poll().time == 6s);
}

static void the_list_names_who_holds_whom() {
    rig r;
    const auto display = r.shared.join(std::nullopt, {"дисплей", 3ms, -4, true, 1});
    CHECK(r.plant.poll() && !r.controller.poll());
    const auto rows = r.shared.pacers();
    CHECK_EQUAL(rows.size(), 3);
    CHECK(rows[0].name == "plant" && rows[0].activity == simtick::activity::working && rows[0].snapshot.time == 1s);
    CHECK(rows[1].activity == simtick::activity::held && rows[1].held_by == rows[0].id && rows[1].rank == 1);
    CHECK(rows[2].name == "дисплей" && rows[2].observer && !rows[1].observer && rows[2].process == rows[0].process);
}

static void a_role_sets_the_lookahead_and_the_inbox() {
    const auto shared = timeline::local(1);
    auto pacer = shared.join(std::nullopt, {"slow", 3ms, 0, false, 1});
    CHECK(shared.pacers()[0].lookahead == 3ms);
    CHECK(pacer.control().inject(1) == SIMTICK_OK && pacer.control().inject(2) == SIMTICK_ERR_FULL);
}

static void bad_arguments_fail() {
    using namespace std::string_literals;
    const auto shared = timeline::local(1);
    auto empty = ticker::rate(1), taken = std::move(empty);
    CHECK_FAILS(timeline::local(0), ARGUMENT);
    CHECK_FAILS(timeline::open("cut\0short"s, 1), ARGUMENT);
    CHECK_FAILS(timeline::attach("cut\0short"s), ARGUMENT);
    CHECK_FAILS(shared.join(taken, {"cut\0short"s}), ARGUMENT);
    CHECK_FAILS(shared.join(empty), NULL);
    CHECK_FAILS(shared.control().inject(0), UNSUPPORTED);
    CHECK(shared.pacers().empty());
}

static void a_loss_ends_a_loop() {
#ifdef __linux__
    const std::string name = "cpp-test-" + std::to_string(getpid());
    CHECK_FAILS(timeline::attach(name), NOT_FOUND);
    const pid_t child = fork();
    const auto shared = timeline::open(name, 2);
    auto pacer = shared.join(ticker::periodic(1ms), {"", {}, child ? 1 : 0});
    simtick::time last;
    for (auto step : pacer) {
        last = step.time;
        if (!child && last == 3ms) raise(SIGKILL);
    }
    CHECK(pacer.ending().status == SIMTICK_LOST && last == 2ms && waitpid(child, nullptr, 0) == child);
    CHECK(pacer.wait().time == 3ms);
    CHECK_FAILS(timeline::open(name, 3), MISMATCH);

    const auto tool = timeline::attach(name);
    CHECK_EQUAL(tool.pacers().size(), 2);
    for (const auto &row : tool.pacers()) {
        CHECK((row.activity == simtick::activity::lost) == (row.process == static_cast<uint32_t>(child)));
        uint64_t cursor = 0;
        CHECK(tool.read_trace(row.id, cursor).records.at(1).time == 2ms);
    }
#endif
}

int main() {
    RUN(threads_take_turns_by_rank);
    RUN(a_loop_that_ends_finishes_its_step);
    RUN(a_loop_that_is_left_early_keeps_its_limit);
    RUN(a_restart_ends_a_loop_and_gives_its_time);
    RUN(the_list_names_who_holds_whom);
    RUN(a_role_sets_the_lookahead_and_the_inbox);
    RUN(bad_arguments_fail);
    RUN(a_loss_ends_a_loop);
}
