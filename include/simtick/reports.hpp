// Part of simtick.hpp: what the library says about steps, statistics and traces.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_REPORTS_HPP
#define SIMTICK_REPORTS_HPP

#include <vector>

#include "time.hpp"

namespace simtick {

enum class trace_kind : uint32_t {
    event = SIMTICK_CAUSE_EVENT,
    tick = SIMTICK_CAUSE_TICK,
    limit = SIMTICK_CAUSE_LIMIT,
    pause = SIMTICK_MARK_PAUSE,
    resume = SIMTICK_MARK_RESUME,
    speed = SIMTICK_MARK_SPEED,
    restart = SIMTICK_MARK_RESTART,
};

inline namespace SIMTICK_NAMESPACE_ {

// A simtick_step with the status of its wait. It is true if a step was delivered.
struct step {
    simtick_status status = SIMTICK_TIMEOUT;
    simtick::time time;  // With SIMTICK_RESTARTED, the new time.
    simtick::duration lag;
    uint64_t due = 0, skipped = 0, token = 0;
    uint32_t cause = 0;
    bool overrun = false;
    simtick::duration work{};

    explicit operator bool() const noexcept { return status == SIMTICK_OK || status == SIMTICK_LATE; }
    bool is_tick() const noexcept { return cause == SIMTICK_CAUSE_TICK; }
    bool is_event() const noexcept { return cause == SIMTICK_CAUSE_EVENT; }
    bool is_limit() const noexcept { return cause == SIMTICK_CAUSE_LIMIT; }
    bool is_late() const noexcept { return status == SIMTICK_LATE; }
};

// A simtick_snapshot, whose times and durations are hidden by copies of the C++ types.
struct snapshot : simtick_snapshot {
    simtick::time time, lateness_max_time;
    simtick::duration forgiven, lateness_p50, lateness_p99, lateness_max;

    snapshot(const simtick_snapshot &raw = {}) noexcept
        : simtick_snapshot(raw), time(raw.time), lateness_max_time(raw.lateness_max_time), forgiven(raw.forgiven),
          lateness_p50(raw.lateness_p50), lateness_p99(raw.lateness_p99), lateness_max(raw.lateness_max) {}

    bool is_running() const noexcept { return state == SIMTICK_STATE_RUNNING; }
    bool is_paused() const noexcept { return state == SIMTICK_STATE_PAUSED; }
    bool is_halted() const noexcept { return state == SIMTICK_STATE_HALTED; }
};

struct trace_record {
    trace_kind kind;
    simtick::time time;
    std::optional<simtick::time> deadline;  // This, `release` and `end` are readings of the pacer's clock.
    simtick::time release, end;
    uint64_t held_by;  // An id, or 0.
    double speed;
    bool overrun;
};

// What one read of a trace found.
struct trace {
    simtick_status status = SIMTICK_OK;  // SIMTICK_ERR_CLOSED once a control's pacer is gone.
    std::vector<trace_record> records;
    uint64_t missed = 0;  // Overwritten before they were read.
};

namespace detail {

inline step to_step(simtick_status status, const simtick_step &raw) noexcept {
    if (status == SIMTICK_OK || status == SIMTICK_LATE)
        return {status, raw.time, raw.lag, raw.due, raw.skipped, raw.token, raw.cause, raw.overrun != 0, raw.work};
    return {status, status == SIMTICK_RESTARTED ? time(raw.time) : time(), {}};
}

// Reads at most one trace's length, so that a fast pacer cannot keep the reader here.
template <class Read, class... Inputs>
trace read_trace(Read read, Inputs... inputs) {
    constexpr size_t capacity = 64;
    trace found;
    for (size_t count = capacity; count == capacity && found.records.size() < SIMTICK_TRACE_LENGTH;) {
        simtick_trace_record batch[capacity];
        uint64_t missed = 0;
        found.status = check_unless_refused(read(inputs..., batch, capacity, &count, &missed));
        if (found.status != SIMTICK_OK) break;
        found.missed += missed;
        if (count == capacity) found.records.reserve(SIMTICK_TRACE_LENGTH);
        for (const simtick_trace_record *raw = batch; raw != batch + count; raw++) {
            std::optional<time> deadline;
            if (raw->deadline != time()) deadline = raw->deadline;
            found.records.push_back({static_cast<trace_kind>(raw->cause), raw->time, deadline, raw->release, raw->end,
                                     raw->held_by, raw->speed, raw->overrun != 0});
        }
    }
    return found;
}

}  // namespace detail

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
