// simtick-helics: a member of this machine's timeline that is also a HELICS federate.
//
// One thread runs the rounds, and may block on either side for as long as a pause lasts. The main thread watches
// both sides meanwhile, and ends the run.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>
#include <thread>

#include "federate.hpp"
#include "member.hpp"

namespace {

std::atomic<bool> interrupted = false;

// Held by the thread that may use the pacer. The rounds let go of it while they wait for HELICS.
std::mutex pacer_mutex;

void say(const std::string &message) { std::cerr << "simtick-helics: " + message + '\n'; }

void run_rounds(member &local, federate &remote, seconds tolerance) {
    remote.enter();
    std::unique_lock lock(pacer_mutex);
    for (simtick_step step = local.first_step();;) {
        lock.unlock();
        auto asked = std::chrono::steady_clock::now();
        remote.advance_to(simtick_time_to_secs(step.time));
        seconds wait = std::chrono::steady_clock::now() - asked;
        lock.lock();
        // Machines that are in step still wait for the network.
        step = local.next_step(step, wait, tolerance + 2 * remote.round_trip());
    }
}

// Returns when the other members have left. Any other ending is thrown.
void watch(member &local, federate &remote, std::future<void> &rounds) {
    while (local.has_company()) {
        if (rounds.wait_for(beat) == std::future_status::ready) rounds.get();
        if (interrupted) throw std::runtime_error("the bridge was interrupted");
        remote.check_pulse();
    }
}

// A thread may be stuck inside HELICS, so nothing is joined or destroyed.
template <class Farewell>
[[noreturn]] void finish(member &local, const std::string &message, int status, Farewell farewell) {
    say(message);
    pacer_mutex.lock();
    local.leave();
    auto sent = std::async(std::launch::async, farewell);
    sent.wait_for(std::chrono::seconds(1));
    std::_Exit(status);
}

[[noreturn]] void bridge(member &local, federate &remote, const options &given) {
    std::future<void> rounds;
    try {
        for (int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = true; });
        local.join();
        say("joined the broker at " + given.broker + " as " + given.name);
        rounds = std::async(std::launch::async, run_rounds, std::ref(local), std::ref(remote), given.tolerance);
        watch(local, remote, rounds);
        local.halt_self();
        finish(local, "the other members have left timeline " + given.timeline, 0, [&] { remote.leave(); });
    } catch (const federation_error &error) {
        local.halt_timeline();
        finish(local, error.what(), 1, [&] { remote.fail(given.name + ": " + error.what()); });
    } catch (const std::exception &error) {
        local.halt_timeline();
        std::string cause = given.name + ": " + error.what();
        finish(local, cause, 1, [&] { remote.fail(cause); });
    }
}

}  // namespace

int main(int argc, char **argv) {
    options given = parse_options(argc, argv);
    try {
        member local(given);
        federate remote(given);
        bridge(local, remote, given);
    } catch (const std::exception &error) {
        say(error.what());
        std::_Exit(1);
    }
}
