// simtick for C++17: owning handles and std::chrono over simtick.h, which documents each call.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//     simtick::pacer pacer(simtick::ticker::periodic(1ms));
//     for (auto step : pacer) advance_model_to(step.time.seconds());
//
// - A failed call throws simtick::error. With exceptions off it leaves the status in
//   simtick::take_error() and returns an empty handle, a zero or that status.
// - Conditions are not failures, and neither are the refusals that a correct program can meet:
//   SIMTICK_ERR_FULL, SIMTICK_ERR_PAST and SIMTICK_ERR_CLOSED from a control are returned.
// - An exception from a ticker's or clock's lambda is carried around the C frames and thrown again.
#ifndef SIMTICK_HPP
#define SIMTICK_HPP

#include <chrono>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "simtick.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define SIMTICK_EXCEPTIONS_ 1
#endif

namespace simtick {

class error : public std::runtime_error {
public:
    explicit error(simtick_status code) : std::runtime_error(simtick_status_message(code)), status(code) {}
    simtick_status status;
};

namespace detail {

inline thread_local simtick_status first_error = SIMTICK_OK;
inline thread_local std::exception_ptr callback_exception;

inline simtick_status fail(simtick_status status) {
#ifdef SIMTICK_EXCEPTIONS_
    if (callback_exception) std::rethrow_exception(std::exchange(callback_exception, nullptr));
    throw error(status);
#else
    if (first_error == SIMTICK_OK) first_error = status;
    return status;
#endif
}

inline simtick_status check(simtick_status status) { return status < 0 ? fail(status) : status; }

// A callback that threw returns `failure`, which makes the library fail the call.
template <class Result, class Body>
Result shield([[maybe_unused]] Result failure, Body body) noexcept {
#ifdef SIMTICK_EXCEPTIONS_
    try {
        return body();
    } catch (...) {
        callback_exception = std::current_exception();
        return failure;
    }
#else
    return body();
#endif
}

template <class Raw, void (*Free)(Raw *)>
class handle {
public:
    // For the C functions. It stays owned by this object.
    Raw *get() const noexcept { return raw_.get(); }
    explicit operator bool() const noexcept { return raw_ != nullptr; }

protected:
    template <class Make, class... Inputs>
    void construct(Make make, Inputs... inputs) {
        Raw *raw = nullptr;
        check(make(inputs..., &raw));
        raw_.reset(raw);
    }

private:
    struct deleter {
        void operator()(Raw *raw) const noexcept { Free(raw); }
    };
    std::unique_ptr<Raw, deleter> raw_;
};

// The C pair, with conversions that cannot lose anything unnoticed.
template <class Pair>
struct exact : Pair {
    constexpr exact() noexcept : Pair{0, 0} {}
    constexpr exact(Pair pair) noexcept : Pair(pair) {}

    // Only whole nanoseconds convert; for 0.5s or 1/60 s, use std::chrono::round or ticker::rate.
    // A negative or too large value fails, and becomes one that every call refuses.
    template <class Rep, class Period,
              class = std::enable_if_t<std::is_integral_v<Rep> && 1000000000 % Period::den == 0>>
    constexpr exact(std::chrono::duration<Rep, Period> from) : Pair{0, 1000000000} {
        constexpr uint64_t num = Period::num, den = Period::den;
        const auto count = static_cast<uint64_t>(from.count());
        const uint64_t extra_secs = count % den * (num / den) + count % den * (num % den) / den;
        if (from < from.zero()) {
            fail(SIMTICK_ERR_ARGUMENT);
        } else if (count / den > (UINT64_MAX - extra_secs) / num) {
            fail(SIMTICK_ERR_OVERFLOW);
        } else {
            this->secs = count / den * num + extra_secs;
            this->nanos = count % den * (num % den) % den * (1000000000 / den);
        }
    }

    // Fails past about 292 years.
    std::chrono::nanoseconds chrono() const {
        using rep = std::chrono::nanoseconds::rep;
        uint64_t total = 0;
        check(simtick_time_to_nanos({this->secs, this->nanos}, &total));
        if (total > static_cast<uint64_t>((std::numeric_limits<rep>::max)())) {
            fail(SIMTICK_ERR_OVERFLOW);
            return {};
        }
        return std::chrono::nanoseconds(static_cast<rep>(total));
    }

    // The nearest double.
    double seconds() const noexcept { return simtick_time_to_secs({this->secs, this->nanos}); }

    friend bool operator==(exact a, exact b) noexcept { return a.secs == b.secs && a.nanos == b.nanos; }
    friend bool operator<(exact a, exact b) noexcept { return a.secs != b.secs ? a.secs < b.secs : a.nanos < b.nanos; }
    friend bool operator!=(exact a, exact b) noexcept { return !(a == b); }
    friend bool operator>(exact a, exact b) noexcept { return b < a; }
    friend bool operator<=(exact a, exact b) noexcept { return !(b < a); }
    friend bool operator>=(exact a, exact b) noexcept { return !(a < b); }
};

template <class Pair>
const Pair *pointer(const std::optional<exact<Pair>> &value) noexcept {
    return value ? &*value : nullptr;
}

using time = exact<simtick_time>;
using duration = exact<simtick_duration>;

inline time operator+(time start, duration length) {
    time sum;
    check(simtick_time_add(start, length, &sum));
    return sum;
}

inline duration operator-(time later, time earlier) {
    duration difference;
    check(simtick_time_subtract(later, earlier, &difference));
    return difference;
}

}  // namespace detail

#ifndef SIMTICK_EXCEPTIONS_
// This thread's first failure since the last call, or SIMTICK_OK.
inline simtick_status take_error() noexcept { return std::exchange(detail::first_error, SIMTICK_OK); }
#endif

using detail::duration;
using detail::time;

inline time now() noexcept { return simtick_time_now(); }

class ticker : public detail::handle<simtick_ticker, simtick_ticker_free> {
public:
    static ticker periodic(duration period) { return make(simtick_ticker_new_periodic, period); }
    static ticker anchored(duration period, time origin) { return make(simtick_ticker_new_anchored, period, origin); }
    static ticker rate(uint64_t ticks, uint64_t per_secs = 1, time origin = {}) {
        return make(simtick_ticker_new_rate, ticks, per_secs, origin);
    }

    static ticker merged(const std::vector<ticker> &members) {
        std::vector<const simtick_ticker *> raw;
        for (const ticker &member : members) raw.push_back(member.get());
        const simtick_ticker *const none = nullptr;
        return make(simtick_ticker_new_merged, raw.empty() ? &none : raw.data(), raw.size());
    }

    // `rule(time)` returns the first tick after that time, or std::nullopt. Copies share the rule.
    template <class Rule>
    static ticker custom(Rule rule) {
        auto owned = std::make_unique<Rule>(std::move(rule));
        auto call = [](void *user, simtick_time after, simtick_time *tick) {
            return detail::shield<simtick_status>(SIMTICK_ERR_ARGUMENT, [&] {
                std::optional<time> answer = (*static_cast<Rule *>(user))(time(after));
                if (answer) *tick = *answer;
                return answer ? SIMTICK_OK : SIMTICK_END;
            });
        };
        auto release = [](void *user) { delete static_cast<Rule *>(user); };
        ticker made = make(simtick_ticker_new_custom, +call, owned.get(), +release);
        if (made) owned.release();
        return made;
    }

    ticker(const ticker &other) : handle() { construct(simtick_ticker_clone, other.get()); }
    ticker(ticker &&) noexcept = default;
    ticker &operator=(const ticker &other) { return *this = ticker(other); }
    ticker &operator=(ticker &&) noexcept = default;

    ticker &delay_until(time start) {
        detail::check(simtick_ticker_delay_until(get(), start));
        return *this;
    }

    // Empty once the ticker has ended.
    std::optional<time> next(time after) {
        simtick_time tick;
        if (detail::check(simtick_ticker_next(get(), after, &tick)) != SIMTICK_OK) return std::nullopt;
        return time(tick);
    }

    // Returns how many it wrote, which is fewer than `count` if the ticker has ended.
    size_t fill(time after, time *ticks, size_t count) {
        static_assert(sizeof(time) == sizeof(simtick_time));
        size_t written = 0;
        detail::check(simtick_ticker_fill(get(), after, ticks, count, &written));
        return written;
    }

    uint64_t due(time at) { return query<uint64_t>(simtick_ticker_due, at); }
    uint64_t count(time after, time until) { return query<uint64_t>(simtick_ticker_count, after, until); }
    time nth(time after, uint64_t n) { return query<time>(simtick_ticker_nth, after, n); }

private:
    ticker() = default;

    template <class... Arguments>
    static ticker make(Arguments... arguments) {
        ticker made;
        made.construct(arguments...);
        return made;
    }

    template <class Answer, class Query, class... Inputs>
    Answer query(Query call, Inputs... inputs) {
        Answer answer{};
        detail::check(call(get(), inputs..., &answer));
        return answer;
    }
};

// A simtick_step with the status of its wait. It is true if a step was delivered.
struct step {
    simtick_status status = SIMTICK_TIMEOUT;
    simtick::time time;
    simtick::duration lag;
    uint64_t due = 0, skipped = 0, token = 0;
    uint32_t cause = 0;

    explicit operator bool() const noexcept { return status == SIMTICK_OK || status == SIMTICK_LATE; }
    bool is_tick() const noexcept { return cause == SIMTICK_CAUSE_TICK; }
    bool is_event() const noexcept { return cause == SIMTICK_CAUSE_EVENT; }
    bool is_limit() const noexcept { return cause == SIMTICK_CAUSE_LIMIT; }
};

class control : public detail::handle<simtick_control, simtick_control_free> {
public:
    simtick_status halt() const noexcept { return simtick_control_halt(get()); }
    simtick_status wake() const noexcept { return simtick_control_wake(get()); }
    simtick_status pause() const { return reply(simtick_control_pause(get())); }
    simtick_status resume() const { return reply(simtick_control_resume(get())); }
    simtick_status step(uint64_t count = 1) const { return reply(simtick_control_step(get(), count)); }
    simtick_status set_speed(double speed) const { return reply(simtick_control_set_speed(get(), speed)); }
    simtick_status reset_statistics() const { return reply(simtick_control_reset_statistics(get())); }
    [[nodiscard]] simtick_status inject(uint64_t token) const { return reply(simtick_control_inject(get(), token)); }
    [[nodiscard]] simtick_status schedule(time at, uint64_t token) const {
        return reply(simtick_control_schedule(get(), at, token));
    }

    // Empty once the pacer is gone.
    std::optional<simtick_snapshot> snapshot() const {
        simtick_snapshot seen;
        if (reply(simtick_control_snapshot(get(), &seen)) != SIMTICK_OK) return std::nullopt;
        return seen;
    }

private:
    friend class pacer;
    explicit control(simtick_pacer *of) { construct(simtick_pacer_control, of); }

    static simtick_status reply(simtick_status status) {
        bool refusal = status == SIMTICK_ERR_FULL || status == SIMTICK_ERR_PAST || status == SIMTICK_ERR_CLOSED;
        return refusal ? status : detail::check(status);
    }
};

class pacer : public detail::handle<simtick_pacer, simtick_pacer_free> {
public:
    explicit pacer(const ticker &ticks, time start = {}, size_t inbox = SIMTICK_DEFAULT_INBOX) {
        if (is_valid(ticks)) construct(simtick_pacer_new_with_inbox, ticks.get(), start, inbox);
    }

    // Without ticks.
    explicit pacer(time start = {}, size_t inbox = SIMTICK_DEFAULT_INBOX) {
        construct(simtick_pacer_new_with_inbox, nullptr, start, inbox);
    }

    step wait(const std::optional<time> &limit = {}, const std::optional<duration> &timeout = {}) {
        simtick_step raw;
        step next;
        next.status = detail::check(simtick_pacer_wait(get(), detail::pointer(limit), detail::pointer(timeout), &raw));
        if (next) next = {next.status, raw.time, raw.lag, raw.due, raw.skipped, raw.token, raw.cause};
        return next;
    }

    step poll(const std::optional<time> &limit = {}) { return wait(limit, duration()); }

    // The steps until a halt or the ticker's end; with a limit, up to and including its step.
    class steps {
    public:
        struct sentinel {};
        steps(pacer &of, std::optional<time> limit) : pacer_(&of), limit_(limit) {}
        steps begin() { return ++*this; }
        sentinel end() const noexcept { return {}; }
        const step &operator*() const noexcept { return step_; }
        bool operator!=(sentinel) const noexcept { return static_cast<bool>(step_); }
        steps &operator++() {
            step_ = step_.is_limit() ? step() : pacer_->wait(limit_);
            return *this;
        }

    private:
        pacer *pacer_;
        std::optional<time> limit_;
        step step_;
    };

    steps begin() { return steps(*this, std::nullopt).begin(); }
    steps::sentinel end() const noexcept { return {}; }
    steps until(time limit) & { return steps(*this, limit); }

    simtick::control control() { return simtick::control(get()); }
    void start_at(time reading) { detail::check(simtick_pacer_start_at(get(), reading)); }
    void start_at(std::chrono::system_clock::time_point instant) {
        detail::check(simtick_pacer_start_at_utc(get(), time(instant.time_since_epoch())));
    }
    void restart(time at) { detail::check(simtick_pacer_restart(get(), at)); }
    void set_ticker(const ticker &ticks) {
        if (is_valid(ticks)) detail::check(simtick_pacer_set_ticker(get(), ticks.get()));
    }
    void set_ticker(std::nullopt_t) { detail::check(simtick_pacer_set_ticker(get(), nullptr)); }
    void set_overrun(uint32_t policy, duration tolerance = {}) {
        detail::check(simtick_pacer_set_overrun(get(), policy, tolerance));
    }
    void set_wait_mode(uint32_t mode) { detail::check(simtick_pacer_set_wait_mode(get(), mode)); }

    // `clock()` returns a simtick::time or a std::chrono duration. The pacer keeps it.
    template <class Clock>
    void set_clock(Clock clock) {
        auto owned = std::make_shared<Clock>(std::move(clock));
        auto read = [](void *user) {
            return detail::shield(simtick_time{0, 1000000000},
                                  [&]() -> simtick_time { return time((*static_cast<Clock *>(user))()); });
        };
        if (detail::check(simtick_pacer_set_clock(get(), +read, owned.get())) == SIMTICK_OK) clock_ = owned;
    }

    int descriptor() {
        int number = -1;
        detail::check(simtick_pacer_descriptor(get(), &number));
        return number;
    }

    // Empty if only a control can bring about a step.
    std::optional<duration> time_left(const std::optional<time> &limit = {}) {
        duration left;
        if (detail::check(simtick_pacer_time_left(get(), detail::pointer(limit), &left)) != SIMTICK_OK) return {};
        return left;
    }

private:
    // C would take an empty ticker to mean "no ticks".
    static bool is_valid(const ticker &ticks) { return detail::check(ticks ? SIMTICK_OK : SIMTICK_ERR_NULL) == SIMTICK_OK; }

    std::shared_ptr<void> clock_;
};

}  // namespace simtick

#undef SIMTICK_EXCEPTIONS_
#endif
