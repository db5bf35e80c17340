#include "member.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <thread>

namespace {

simtick_duration duration_of(seconds length) {
    simtick_duration duration{};
    simtick_duration_from_secs(length.count(), &duration);
    return duration;
}

}  // namespace

member::member(const options &given) : name(given.timeline), period(given.period) {
    simtick_status status = simtick_timeline_attach(name.c_str(), &timeline);
    if (status == SIMTICK_ERR_NOT_FOUND)
        std::cerr << "simtick-helics: waiting for timeline " + name + " to be opened\n";
    while (status == SIMTICK_ERR_NOT_FOUND) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        status = simtick_timeline_attach(name.c_str(), &timeline);
    }
    if (status == SIMTICK_ERR_ARGUMENT)
        throw std::runtime_error("'" + name + "' is no timeline's name: use 1 to 63 letters, digits, _, - and ., "
                                              "with no dot first");
    check(status);
    check(simtick_timeline_control(timeline, &timeline_control));
    check_not_started();
}

void member::check_not_started() const {
    if (snapshot().started)
        throw std::runtime_error("timeline " + name + " has started without the bridge: count it among the members");
}

void member::join() {
    check_not_started();
    for (const auto &other : pacers())
        if (other.activity == SIMTICK_ACTIVITY_LOST) lost_earlier.insert(other.id);
    simtick_role role{};
    role.name = "simtick-helics";
    role.rank = INT32_MAX;
    // Counted from zero, so that all machines meet at the same times wherever their timelines start.
    simtick_ticker *rounds;
    check(simtick_ticker_new_anchored(duration_of(period), simtick_time{}, &rounds));
    simtick_status status = simtick_timeline_join(timeline, rounds, &role, &pacer);
    simtick_ticker_free(rounds);
    check(status);
    check(simtick_pacer_control(pacer, &own_control));
}

simtick_step member::first_step() {
    simtick_step step{};
    step.time = snapshot().time;
    simtick_status status;
    // A restart before the start only moves it.
    do {
        simtick_time start = step.time;
        status = simtick_pacer_wait(pacer, &start, nullptr, &step);
    } while (status == SIMTICK_RESTARTED);
    check(status);
    if (is_alone())
        throw std::runtime_error("timeline " + name + " has only the bridge: count it among the members");
    started = true;
    return step;
}

simtick_step member::next_step(const simtick_step &last, seconds wait, seconds tolerance) {
    seconds lag{simtick_duration_to_secs(last.lag)};
    if (lag + wait <= tolerance) return wait_until(nullptr);
    simtick_snapshot now = snapshot();
    bool paced = now.state == SIMTICK_STATE_RUNNING && std::isfinite(now.requested_speed);
    seconds round = period / now.requested_speed;
    // Short waits add up when another machine is only a little slower.
    bool behind = wait > tolerance || lag + wait > round + tolerance;
    if (paced && behind) {
        // The lag is the members' own work. If that were forgiven too, this machine would next be the late one,
        // and the machines would slip by turns for ever.
        simtick_step step = slip(last.time, std::min(lag, round));
        if (step.cause == SIMTICK_CAUSE_TICK) return step;
    }
    return wait_until(nullptr);
}

// A timeline slips when a step is delivered. One a nanosecond later comes ahead of the other members' backlog.
simtick_step member::slip(simtick_time after, seconds kept) {
    check(simtick_time_add(after, simtick_duration{0, 1}, &after));
    check(simtick_pacer_set_overrun(pacer, SIMTICK_OVERRUN_SLIP, duration_of(kept)));
    simtick_step step = wait_until(&after);
    check(simtick_pacer_set_overrun(pacer, SIMTICK_OVERRUN_CATCH_UP, simtick_duration{}));
    return step;
}

simtick_step member::wait_until(const simtick_time *limit) {
    simtick_step step;
    check(simtick_pacer_wait(pacer, limit, nullptr, &step));
    return step;
}

// While another machine is paused the bridge stays inside its step, where no wait can tell it of these.
bool member::has_company() {
    // In this order, so that a halt just before the last member left is not missed.
    bool had_started = started, alone = had_started && is_alone();
    simtick_snapshot now = snapshot();
    // A loss goes first, since the members may have answered it with a halt.
    check_losses();
    if (now.state == SIMTICK_STATE_HALTED) check(SIMTICK_HALTED);
    if (had_started && !now.started) check(SIMTICK_RESTARTED);
    return !alone;
}

void member::halt_timeline() { simtick_control_halt(timeline_control); }

void member::halt_self() { simtick_control_halt(own_control); }

void member::leave() {
    simtick_pacer_free(pacer);
    simtick_control_free(own_control);
    simtick_control_free(timeline_control);
    simtick_timeline_free(timeline);
}

simtick_snapshot member::snapshot() const {
    simtick_snapshot now;
    check(simtick_control_snapshot(timeline_control, &now));
    return now;
}

std::vector<simtick_pacer_info> member::pacers() const {
    std::vector<simtick_pacer_info> all(SIMTICK_MAX_PACERS);
    size_t count;
    check(simtick_timeline_list(timeline, all.data(), all.size(), &count));
    all.resize(count);
    return all;
}

bool member::is_alone() const {
    auto all = pacers();
    auto counts = [&](const auto &other) { return !other.observer && !lost_earlier.count(other.id); };
    return std::count_if(all.begin(), all.end(), counts) == 1;
}

void member::check_losses() const {
    for (const auto &other : pacers())
        if (other.activity == SIMTICK_ACTIVITY_LOST && !other.observer && !lost_earlier.count(other.id))
            throw std::runtime_error("timeline " + name + " lost its member '" + other.name + "', process " +
                                     std::to_string(other.process));
}

void member::check(simtick_status status) const {
    if (status == SIMTICK_OK) return;
    if (status == SIMTICK_LOST) check_losses();
    std::string what = status == SIMTICK_HALTED      ? " was halted"
                       : status == SIMTICK_RESTARTED ? " was restarted, which HELICS cannot follow"
                                                     : std::string(": ") + simtick_status_message(status);
    throw std::runtime_error("timeline " + name + what);
}
