// A real broker, and machines around it. Each is a named timeline with a bridge and one member, a thread of the test.
#pragma once

#include <arpa/inet.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <utility>

#include "process.hpp"

// Where a program runs: on loopback, or in a network namespace with an address of its own.
struct host {
    std::string space, address = "127.0.0.1";

    words run() const { return space.empty() ? words{} : words{"ip", "netns", "exec", space}; }
};

inline std::string bridge_program, broker_program;
// The broker's comes first.
inline std::vector<host> hosts(4);

// An address on loopback that no other run of the tests uses.
inline std::string own_loopback() {
    return inet_ntoa({htonl(0x7F010000 + uint32_t(getpid()))});
}

// Below the ephemeral ports, and new for each broker, since TCP keeps a closed port for a while.
inline int fresh_ports() {
    static int brokers;
    return 10000 + (getpid() % 20 * 50 + brokers++ % 50) * 20;
}

struct broker : process {
    std::string core, address;
    int port;

    explicit broker(int federates, const std::string &type = "zmq", int first_port = fresh_ports())
        : process(hosts[0].run() +
                  words{broker_program, "--coretype=" + type, "--federates=" + std::to_string(federates),
                        "--local_interface=" + hosts[0].address, "--port=" + std::to_string(first_port),
                        "--portstart=" + std::to_string(first_port + 2)}),
          core(type), address(hosts[0].address + ':' + std::to_string(first_port)), port(first_port) {}
};

// A member whose ticks are a millisecond apart.
inline simtick_pacer *join_plant(simtick_timeline *timeline, const char *name) {
    simtick_ticker *ticker;
    simtick_pacer *pacer;
    simtick_role role{};
    role.name = name;
    CHECK_OK(simtick_ticker_new_periodic(span(MS), &ticker));
    CHECK_OK(simtick_timeline_join(timeline, ticker, &role, &pacer));
    simtick_ticker_free(ticker);
    return pacer;
}

struct machine {
    std::string name, timeline_name;
    host place;
    simtick_timeline *timeline;
    simtick_control *control;
    simtick_pacer *pacer;
    std::optional<process> bridge;
    // The member leaves after its step at this time.
    uint64_t last = UINT64_MAX;
    // The time of the member's last finished step.
    std::atomic<uint64_t> finished;
    // Bit n is set when a wait has returned status n.
    std::atomic<unsigned> statuses = 0;
    std::atomic<uint64_t> halted_at = 0;
    std::thread thread;

    // The names are a, b and c.
    explicit machine(char letter, double speed = 1, uint32_t members = 2, uint64_t start = 0)
        : name(1, letter), timeline_name("helics-test-" + std::to_string(getpid()) + letter),
          place(hosts.at(size_t(letter - 'a' + 1))), finished(start) {
        CHECK_OK(simtick_timeline_open(timeline_name.c_str(), at(start), members, &timeline));
        CHECK_OK(simtick_timeline_control(timeline, &control));
        CHECK_OK(simtick_control_set_speed(control, speed));
        pacer = join_plant(timeline, "plant");
    }

    ~machine() {
        simtick_control_halt(control);
        if (thread.joinable()) thread.join();
        simtick_pacer_free(pacer);
        bridge.reset();
        simtick_control_free(control);
        simtick_timeline_free(timeline);
    }

    void connect(const broker &to, const std::string &period, words options = {}) {
        if (!place.space.empty()) options = words{"--listen", place.address} + options;
        if (to.core != "zmq") options = options + words{"--core", to.core};
        bridge.emplace(place.run() + words{bridge_program, timeline_name, to.address, period, "--name", name} + options);
    }

    void start(std::function<void(uint64_t time)> work = [](uint64_t) {}) {
        thread = std::thread([this, work] {
            while (finished < last && !got(SIMTICK_HALTED)) {
                simtick_step step;
                simtick_status status = simtick_pacer_wait(pacer, nullptr, nullptr, &step);
                CHECK(status >= 0);
                if (status == SIMTICK_HALTED) halted_at = wall();
                statuses |= 1u << status;
                if (status != SIMTICK_OK) continue;
                work(NANOS(step.time));
                finished = NANOS(step.time);
            }
            simtick_pacer_free(std::exchange(pacer, nullptr));
        });
    }

    bool got(simtick_status status) const { return statuses >> status & 1; }

    void expect(simtick_status status) const { CHECK(eventually([&] { return got(status); })); }

    void expect_to_reach(uint64_t time) const { CHECK(eventually([&] { return finished >= time; })); }

    void expect_quiet_end() {
        bridge->expect_end(0, "the other members have left");
        CHECK_EQUAL(finished, last);
        CHECK_EQUAL(statuses, 1 << SIMTICK_OK);
    }

    void expect_halt(const std::string &cause) {
        expect(SIMTICK_HALTED);
        bridge->expect_end(1, cause);
    }

    simtick_snapshot bridge_snapshot() const {
        simtick_pacer_info all[SIMTICK_MAX_PACERS];
        size_t count;
        CHECK_OK(simtick_timeline_list(timeline, all, SIMTICK_MAX_PACERS, &count));
        auto found = std::find_if(all, all + count, [&](const auto &one) { return pid_t(one.process) == bridge->id; });
        CHECK(found != all + count);
        return found->snapshot;
    }
};
