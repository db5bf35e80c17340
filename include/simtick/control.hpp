// Part of simtick.hpp: steering from any thread.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_CONTROL_HPP
#define SIMTICK_CONTROL_HPP

#include "handle.hpp"
#include "reports.hpp"

namespace simtick {
inline namespace SIMTICK_NAMESPACE_ {

// Copies share one simtick_control, so a lambda can capture it by value.
class control {
public:
    // An empty control, to assign to.
    control() = default;

    // For the C functions. It stays owned by this object and its copies.
    simtick_control *get() const noexcept { return raw_.get(); }
    explicit operator bool() const noexcept { return raw_ != nullptr; }

    simtick_status halt() const noexcept { return simtick_control_halt(get()); }
    simtick_status wake() const noexcept { return simtick_control_wake(get()); }
    simtick_status pause() const { return call(simtick_control_pause); }
    [[nodiscard]] simtick_status pause_at(time at) const { return call(simtick_control_pause_at, at); }
    simtick_status resume() const { return call(simtick_control_resume); }
    simtick_status step(detail::integer count = 1) const { return call(simtick_control_step, count.value); }
    simtick_status set_speed(double speed) const { return call(simtick_control_set_speed, speed); }
    simtick_status reset_statistics() const { return call(simtick_control_reset_statistics); }
    [[nodiscard]] simtick_status inject(detail::integer token) const {
        return call(simtick_control_inject, token.value);
    }
    [[nodiscard]] simtick_status schedule(time at, detail::integer token) const {
        return call(simtick_control_schedule, at, token.value);
    }

    // Both are empty once the pacer is gone, or the timeline's run is over.
    std::optional<time> now() const { return read<simtick_time, time>(simtick_control_now); }
    std::optional<simtick::snapshot> snapshot() const {
        return read<simtick_snapshot, simtick::snapshot>(simtick_control_snapshot);
    }

    // The records from `cursor` on. A cursor starts at 0, and each read moves it.
    trace read_trace(uint64_t &cursor) const { return detail::read_trace(simtick_control_read_trace, get(), &cursor); }

private:
    friend class pacer;
    friend class timeline;
    control(detail::adopt, simtick_control *raw) : raw_(raw, simtick_control_free) {}

    template <class Function, class... Inputs>
    simtick_status call(Function function, Inputs... inputs) const {
        return detail::check_unless_refused(function(get(), inputs...));
    }

    template <class Raw, class Answer, class Function>
    std::optional<Answer> read(Function function) const {
        Raw raw;
        if (call(function, &raw) != SIMTICK_OK) return {};
        return raw;
    }

    std::shared_ptr<simtick_control> raw_;
};

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
