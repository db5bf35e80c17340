// Part of simtick.hpp: which tick comes after a time.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_TICKER_HPP
#define SIMTICK_TICKER_HPP

#include <vector>

#include "handle.hpp"
#include "time.hpp"

namespace simtick {
inline namespace SIMTICK_NAMESPACE_ {

class ticker : public detail::handle<simtick_ticker, simtick_ticker_free> {
public:
    static ticker periodic(duration period) { return make(simtick_ticker_new_periodic, period); }
    static ticker anchored(duration period, time origin) { return make(simtick_ticker_new_anchored, period, origin); }
    static ticker rate(uint64_t ticks, uint64_t per_secs = 1, time origin = {}) {
        return make(simtick_ticker_new_rate, ticks, per_secs, origin);
    }
    template <class A, class B = int, class = std::enable_if_t<std::is_floating_point_v<std::common_type_t<A, B>>>>
    static ticker rate(A, B = 1, time = {}) = delete;  // Write whole ticks per whole seconds: rate(60000, 1001).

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
            constexpr simtick_status threw = INT32_MIN;  // No other call fails with this.
            return detail::shield(threw, threw, [&] {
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

    ticker(const ticker &other) : ticker(make(simtick_ticker_clone, other.get())) {}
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
        if (detail::check(simtick_ticker_next(get(), after, &tick)) != SIMTICK_OK) return {};
        return time(tick);
    }

    // Returns how many it wrote, which is fewer than `count` if the ticker has ended.
    size_t fill(time after, time *ticks, size_t count) {
        static_assert(sizeof(time) == sizeof(simtick_time));
        return detail::query<size_t>(simtick_ticker_fill, get(), after, ticks, count);
    }

    uint64_t due(time at) { return detail::query<uint64_t>(simtick_ticker_due, get(), at); }
    uint64_t count(time after, time until) {
        return detail::query<uint64_t>(simtick_ticker_count, get(), after, until);
    }
    time nth(time after, detail::integer n) { return detail::query<time>(simtick_ticker_nth, get(), after, n.value); }

private:
    ticker(detail::adopt, simtick_ticker *raw) noexcept : handle(raw) {}

    template <class... Arguments>
    static ticker make(Arguments... arguments) {
        return ticker(detail::adopt(), detail::query<simtick_ticker *>(arguments...));
    }
};

namespace detail {

// C would take an empty ticker to mean "no ticks".
inline bool is_valid(const ticker &ticks) { return check(ticks ? SIMTICK_OK : SIMTICK_ERR_NULL) == SIMTICK_OK; }

}  // namespace detail

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
