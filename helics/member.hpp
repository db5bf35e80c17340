// The bridge's place on this machine's timeline. What ends the run is thrown as a std::runtime_error.
#pragma once

#include <atomic>
#include <cstdint>
#include <set>
#include <vector>

#include <simtick.h>

#include "options.hpp"

class member {
public:
    // Waits until the timeline exists.
    explicit member(const options &);
    void join();

    // The thread that runs the rounds calls these. The bridge ranks last and has no lookahead, so a step comes
    // when the other members have finished theirs up to its time, and holds their later ones until the next call.
    simtick_step first_step();
    // The other machines kept the bridge inside `last` for `wait`. The timeline slips if that was beyond
    // the tolerance, so that its members get no burst.
    simtick_step next_step(const simtick_step &last, seconds wait, seconds tolerance);

    // One other thread calls these, at any moment. The first throws if the run must end.
    bool has_company();
    void halt_timeline();
    void halt_self();

    // No other call may be under way.
    void leave();

private:
    simtick_step wait_until(const simtick_time *limit);
    simtick_step slip(simtick_time after, seconds kept);
    simtick_snapshot snapshot() const;
    std::vector<simtick_pacer_info> pacers() const;
    bool is_alone() const;
    void check_not_started() const;
    void check_losses() const;
    void check(simtick_status) const;

    std::string name;
    seconds period;
    simtick_timeline *timeline = nullptr;
    simtick_control *timeline_control = nullptr, *own_control = nullptr;
    simtick_pacer *pacer = nullptr;
    std::set<uint64_t> lost_earlier;
    std::atomic<bool> started = false;
};
