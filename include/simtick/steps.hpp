// Part of simtick.hpp: a pacer's steps as a range.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_STEPS_HPP
#define SIMTICK_STEPS_HPP

#include <iterator>

#include "reports.hpp"

// Only if all of an iterator is inlined can the compiler leave out the fields of a step that a loop
// does not read.
#ifdef __GNUC__
#define SIMTICK_INLINE_ __attribute__((always_inline))
#else
#define SIMTICK_INLINE_
#endif

namespace simtick {
inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

// In place of a std::stop_token.
struct no_stop {};

struct sentinel {};

// It waits when it is next looked at, and not in ++. Otherwise std::views::take would wait for one
// step too many, and lose it.
template <class Pacer, class Stop>
class step_iterator {
public:
    using iterator_concept = std::input_iterator_tag;
    using value_type = step;
    using difference_type = std::ptrdiff_t;

    step_iterator(Pacer &of, std::optional<time> limit, Stop stop) noexcept
        : pacer_(&of), limit_(limit), stop_(std::move(stop)) {}
    step_iterator(step_iterator &&other) noexcept { swap(other); }
    step_iterator &operator=(step_iterator &&other) noexcept { return swap(other), *this; }
    SIMTICK_INLINE_ ~step_iterator() { finish(); }

    SIMTICK_INLINE_ const step &operator*() const { return current(); }
    SIMTICK_INLINE_ const step *operator->() const { return &current(); }
    SIMTICK_INLINE_ step_iterator &operator++() { return current(), stale_ = true, *this; }
    void operator++(int) { ++*this; }
    SIMTICK_INLINE_ bool operator==(sentinel) const { return !current(); }
#ifndef __cpp_impl_three_way_comparison
    SIMTICK_INLINE_ bool operator!=(sentinel end) const { return !(*this == end); }
#endif

private:
    SIMTICK_INLINE_ const step &current() const {
        if (!std::exchange(stale_, false)) return step_;
        if (!step_.is_limit()) return step_ = pacer_->wait_in_loop(limit_, stop_);
        finish();
        return step_ = {};
    }

    // A wait that delivered nothing has finished the step itself. After a restart, asking again would
    // tell the others that the host is ready.
    SIMTICK_INLINE_ void finish() const noexcept {
        if (step_) pacer_->finish_loop(step_.is_limit() ? std::optional<time>() : limit_);
    }

    void swap(step_iterator &other) noexcept {
        std::swap(pacer_, other.pacer_), std::swap(limit_, other.limit_), std::swap(stop_, other.stop_);
        std::swap(step_, other.step_), std::swap(stale_, other.stale_);
    }

    Pacer *pacer_ = nullptr;
    std::optional<time> limit_;
    Stop stop_;
    mutable step step_;
    mutable bool stale_ = true;
};

template <class Pacer, class Stop>
class step_range {
public:
    step_range(Pacer &of, std::optional<time> limit, Stop stop = {}) noexcept
        : pacer_(&of), limit_(limit), stop_(std::move(stop)) {}
    step_iterator<Pacer, Stop> begin() const noexcept { return {*pacer_, limit_, stop_}; }
    sentinel end() const noexcept { return {}; }

private:
    Pacer *pacer_;
    std::optional<time> limit_;
    Stop stop_;
};

}  // namespace detail

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
