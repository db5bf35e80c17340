// Part of simtick.hpp: waiting for one loop's next step.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_PACER_HPP
#define SIMTICK_PACER_HPP

#include "control.hpp"
#include "steps.hpp"
#include "ticker.hpp"

#ifdef __cpp_lib_jthread
#include <concepts>
#include <stop_token>
#endif

namespace simtick {

enum class overrun : uint32_t {
    catch_up = SIMTICK_OVERRUN_CATCH_UP,
    skip = SIMTICK_OVERRUN_SKIP,
    slip = SIMTICK_OVERRUN_SLIP,
    fail = SIMTICK_OVERRUN_FAIL,
};

enum class wait_mode : uint32_t {
    adaptive = SIMTICK_WAIT_ADAPTIVE,
    sleep = SIMTICK_WAIT_SLEEP,
    spin = SIMTICK_WAIT_SPIN,
};

enum class boost_level : uint32_t {
    none = SIMTICK_BOOST_NONE,
    slice = SIMTICK_BOOST_SLICE,
    priority = SIMTICK_BOOST_PRIORITY,
    real_time = SIMTICK_BOOST_REAL_TIME,
};

inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

template <class Pair>
const Pair *pointer(const std::optional<exact<Pair>> &value) noexcept {
    return value ? &*value : nullptr;
}

}  // namespace detail

class pacer : public detail::handle<simtick_pacer, simtick_pacer_free> {
public:
    explicit pacer(const ticker &ticks, time start = {}, size_t inbox = SIMTICK_DEFAULT_INBOX)
        : handle(detail::is_valid(ticks) ? make(ticks.get(), start, inbox) : nullptr) {}

    // Without ticks.
    explicit pacer(time start = {}, size_t inbox = SIMTICK_DEFAULT_INBOX) : handle(make(nullptr, start, inbox)) {}
    template <class Length, detail::if_length<Length> = 0>
    explicit pacer(Length, size_t = 0) = delete;  // Write ticker::periodic(10ms) for ticks, or a simtick::time.

    pacer(pacer &&) noexcept = default;
    pacer &operator=(pacer &&) noexcept = default;
    ~pacer() { reset(); }  // The C pacer goes before its clock.

    // `limit` is a simulation time, and `timeout` is real time.
    step wait(const std::optional<time> &limit = {}, const std::optional<duration> &timeout = {}) {
        return wait_with(detail::pointer(limit), detail::pointer(timeout));
    }
    template <class Length, detail::if_length<Length> = 0>
    step wait(Length) = delete;  // Write wait_for(5ms) for a timeout, or wait_until(5ms) for a limit.
    step wait_for(duration timeout) { return wait_with(nullptr, &timeout); }
    step wait_until(time limit) { return wait_with(&limit, nullptr); }

    step poll(const std::optional<time> &limit = {}) { return wait(limit, duration()); }
    template <class Length, detail::if_length<Length> = 0>
    step poll(Length) = delete;  // Write wait_for(5ms) for a timeout, or poll(simtick::time(5ms)) for a limit.

    // A pacer is the range of its steps, until a halt, the last tick, a loss or a restart. With a limit,
    // the range ends after the limit's step. However a loop ends, its last step is finished.
    using iterator = detail::step_iterator<pacer, detail::no_stop>;
    using steps = detail::step_range<pacer, detail::no_stop>;
    iterator begin() noexcept { return {*this, {}, {}}; }
    detail::sentinel end() const noexcept { return {}; }
    steps until(time limit) & noexcept { return {*this, limit}; }

    // What the last loop's last wait returned: why it ended, unless the loop left by itself.
    step ending() const noexcept { return detail::to_step(loop_status_, loop_step_); }

#ifdef __cpp_lib_jthread
    // A request to stop halts the pacer, if it comes before or during one of these waits.
    template <std::same_as<std::stop_token> Stop>
    step wait(const Stop &stop) { return wait({}, {}, stop); }
    step wait_for(duration timeout, const std::stop_token &stop) { return wait({}, timeout, stop); }
    step wait_until(time limit, const std::stop_token &stop) { return wait(limit, {}, stop); }
    step wait(const std::optional<time> &limit, const std::optional<duration> &timeout, const std::stop_token &stop) {
        const auto halt = halt_on(stop);
        return wait(limit, timeout);
    }

    template <std::same_as<std::stop_token> Stop>
    detail::step_range<pacer, Stop> until(Stop stop) & noexcept { return {*this, {}, std::move(stop)}; }
    template <std::same_as<std::stop_token> Stop>
    detail::step_range<pacer, Stop> until(time limit, Stop stop) & noexcept { return {*this, limit, std::move(stop)}; }
#endif

    void finish(const std::optional<time> &limit = {}) { call(simtick_pacer_finish, detail::pointer(limit)); }

    // Empty if only a control or another member can bring about a step.
    std::optional<duration> time_left(const std::optional<time> &limit = {}) {
        duration left;
        if (call(simtick_pacer_time_left, detail::pointer(limit), &left) != SIMTICK_OK) return {};
        return left;
    }

    int descriptor() {
        int number = -1;
        call(simtick_pacer_descriptor, &number);
        return number;
    }

    simtick::control control() { return own_control(); }

    // Each returns how many events it removed.
    uint64_t cancel(detail::integer token) {
        return detail::query<uint64_t>(simtick_pacer_cancel, get(), &token.value);
    }
    uint64_t cancel_all() { return detail::query<uint64_t>(simtick_pacer_cancel, get(), nullptr); }

    void start_at(time reading) { call(simtick_pacer_start_at, reading); }
    template <class Length, detail::if_length<Length> = 0>
    void start_at(Length) = delete;  // Write simtick::now() + 200ms for a delay, or simtick::time(200ms) for a reading.
    void start_at(std::chrono::system_clock::time_point instant) {
        call(simtick_pacer_start_at_utc, time(instant.time_since_epoch()));
    }

    // For the default clock. Only on Linux is that known to be the steady clock itself.
    void start_at(std::chrono::steady_clock::time_point instant) {
#ifdef __linux__
        start_at(time(instant.time_since_epoch()));
#else
        const auto ahead = instant - std::chrono::steady_clock::now();
        start_at(simtick::now() + ahead);
#endif
    }

    void restart(time at) { call(simtick_pacer_restart, at); }
    void clear_halt() { call(simtick_pacer_clear_halt); }
    void enable_trace() { call(simtick_pacer_enable_trace); }

    void set_ticker(const ticker &ticks) {
        if (detail::is_valid(ticks)) call(simtick_pacer_set_ticker, ticks.get());
    }
    void set_ticker(std::nullopt_t) { call(simtick_pacer_set_ticker, nullptr); }
    void set_overrun(overrun policy, duration tolerance = {}) { set_overrun(static_cast<uint32_t>(policy), tolerance); }
    void set_overrun(uint32_t policy, duration tolerance = {}) { call(simtick_pacer_set_overrun, policy, tolerance); }
    void set_wait_mode(wait_mode mode) { set_wait_mode(static_cast<uint32_t>(mode)); }
    void set_wait_mode(uint32_t mode) { call(simtick_pacer_set_wait_mode, mode); }
    void set_spin(duration least, duration most) { call(simtick_pacer_set_spin, least, most); }

    // `clock()` returns a simtick::time or a std::chrono duration. The pacer keeps it.
    template <class Clock>
    void set_clock(Clock clock) {
        owned_clock owned(new Clock(std::move(clock)), [](void *user) { delete static_cast<Clock *>(user); });
        auto read = [](void *user) {
            return detail::shield(simtick_time{0, detail::nanos_per_sec}, SIMTICK_ERR_NANOS,
                                  [&]() -> simtick_time { return time((*static_cast<Clock *>(user))()); });
        };
        if (call(simtick_pacer_set_clock, +read, owned.get()) == SIMTICK_OK) clock_ = std::move(owned);
    }

private:
    friend class timeline;
    template <class, class>
    friend class detail::step_iterator;
    using owned_clock = std::unique_ptr<void, void (*)(void *)>;

    pacer(detail::adopt, simtick_pacer *raw) noexcept : handle(raw) {}

    static simtick_pacer *make(const simtick_ticker *ticks, time start, size_t inbox) {
        return detail::query<simtick_pacer *>(simtick_pacer_new_with_inbox, ticks, start, inbox);
    }

    template <class Function, class... Inputs>
    simtick_status call(Function function, Inputs... inputs) {
        return detail::check(function(get(), inputs...));
    }

    step wait_with(const simtick_time *limit, const simtick_duration *timeout) {
        simtick_step raw;
        const simtick_status status = call(simtick_pacer_wait, limit, timeout, &raw);
        return detail::to_step(status, raw);
    }

    // The C step stays here for ending().
    template <class Stop>
    SIMTICK_INLINE_ step wait_in_loop(std::optional<time> limit, const Stop &stop) {
        [[maybe_unused]] const auto halt = halt_on(stop);
        loop_status_ = simtick_pacer_wait(get(), detail::pointer(limit), nullptr, &loop_step_);
        return detail::to_step(detail::check(loop_status_), loop_step_);
    }

    // A failure here is the next wait's to report.
    void finish_loop(std::optional<time> limit) noexcept { simtick_pacer_finish(get(), detail::pointer(limit)); }

    static detail::no_stop halt_on(detail::no_stop) noexcept { return {}; }
#ifdef __cpp_lib_jthread
    struct halter {
        const simtick_control *target;
        void operator()() const noexcept { simtick_control_halt(target); }
    };
    std::stop_callback<halter> halt_on(const std::stop_token &stop) {
        return std::stop_callback(stop, halter{own_control().get()});
    }
#endif

    const simtick::control &own_control() {
        if (!control_) control_ = {detail::adopt(), detail::query<simtick_control *>(simtick_pacer_control, get())};
        return control_;
    }

    owned_clock clock_{nullptr, nullptr};
    simtick::control control_;
    simtick_status loop_status_ = SIMTICK_TIMEOUT;
    simtick_step loop_step_{};
};

// Gives this thread the most punctual scheduling that the system allows, and says which.
inline boost_level boost_thread(duration period) {
    return static_cast<boost_level>(detail::query<uint32_t>(simtick_thread_boost, period));
}

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
