// Part of simtick.hpp: one time for many threads or processes.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_TIMELINE_HPP
#define SIMTICK_TIMELINE_HPP

#include <string>

#include "pacer.hpp"

namespace simtick {

enum class activity : uint32_t {
    working = SIMTICK_ACTIVITY_WORKING,
    waiting = SIMTICK_ACTIVITY_WAITING,
    held = SIMTICK_ACTIVITY_HELD,
    paused = SIMTICK_ACTIVITY_PAUSED,
    idle = SIMTICK_ACTIVITY_IDLE,
    starting = SIMTICK_ACTIVITY_STARTING,
    halted = SIMTICK_ACTIVITY_HALTED,
    lost = SIMTICK_ACTIVITY_LOST,
};

inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

// C would take a name to end at a NUL.
inline bool is_valid(const std::string &name) {
    return check(name.find('\0') == name.npos ? SIMTICK_OK : SIMTICK_ERR_ARGUMENT) == SIMTICK_OK;
}

}  // namespace detail

struct pacer_info {
    std::string name;
    uint64_t id;
    uint32_t process;
    simtick::duration lookahead;
    int32_t rank;
    bool observer;
    simtick::activity activity;
    uint64_t held_by;  // An id, or 0.
    simtick::snapshot snapshot;
};

// A pacer's part in a timeline. The default is in lockstep, at rank 0.
struct role {
    std::string name{};
    duration lookahead{};
    int32_t rank = 0;
    bool observer = false;
    uint32_t inbox = SIMTICK_DEFAULT_INBOX;
};

// Any thread may use it. Its pacers and controls may outlive it.
class timeline : public detail::handle<simtick_timeline, simtick_timeline_free> {
public:
    // For this process's threads. Time starts when `members` members have asked for a step.
    static timeline local(uint32_t members, time start = {}) {
        return make(simtick_timeline_open, nullptr, start, members);
    }

    // For this user's processes. `open` makes it or finds it, and `attach` only finds it.
    static timeline open(const std::string &name, uint32_t members, time start = {}) {
        return detail::is_valid(name) ? make(simtick_timeline_open, name.c_str(), start, members) : timeline(nullptr);
    }
    static timeline open(std::nullptr_t, uint32_t, time = {}) = delete;  // Write timeline::local(members) for threads.
    static timeline attach(const std::string &name) {
        return detail::is_valid(name) ? make(simtick_timeline_attach, name.c_str()) : timeline(nullptr);
    }

    pacer join(const ticker &ticks, const role &as = {}) const {
        return {detail::adopt(), detail::is_valid(ticks) ? join_with(ticks.get(), as) : nullptr};
    }

    // Without ticks.
    pacer join(std::nullopt_t, const role &as = {}) const { return {detail::adopt(), join_with(nullptr, as)}; }

    simtick::control control() const {
        return {detail::adopt(), detail::query<simtick_control *>(simtick_timeline_control, get())};
    }

    // Empty once the run is over.
    std::vector<pacer_info> pacers() const {
        const std::unique_ptr<simtick_pacer_info[]> rows(new simtick_pacer_info[SIMTICK_MAX_PACERS]);
        size_t count = 0;
        detail::check_unless_refused(simtick_timeline_list(get(), rows.get(), SIMTICK_MAX_PACERS, &count));
        std::vector<pacer_info> listed;
        listed.reserve(count);
        for (const simtick_pacer_info *raw = rows.get(); raw != rows.get() + count; raw++)
            listed.push_back({raw->name, raw->id, raw->process, raw->lookahead, raw->rank, raw->observer != 0,
                              static_cast<activity>(raw->activity), raw->held_by, raw->snapshot});
        return listed;
    }

    // The records of the pacer with this id, as control::read_trace gives them.
    trace read_trace(uint64_t id, uint64_t &cursor) const {
        return detail::read_trace(simtick_timeline_read_trace, get(), id, &cursor);
    }

private:
    explicit timeline(simtick_timeline *raw) noexcept : handle(raw) {}

    template <class... Arguments>
    static timeline make(Arguments... arguments) {
        return timeline(detail::query<simtick_timeline *>(arguments...));
    }

    simtick_pacer *join_with(const simtick_ticker *ticks, const role &as) const {
        if (!detail::is_valid(as.name)) return nullptr;
        simtick_role raw{};
        raw.name = as.name.c_str(), raw.lookahead = as.lookahead, raw.rank = as.rank;
        raw.observer = as.observer, raw.inbox = as.inbox;
        return detail::query<simtick_pacer *>(simtick_timeline_join, get(), ticks, &raw);
    }
};

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
