// Part of simtick.hpp: times and durations, and how they mix with std::chrono.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_TIME_HPP
#define SIMTICK_TIME_HPP

#include <chrono>
#include <cstdio>
#include <iosfwd>
#include <limits>
#include <optional>
#include <type_traits>

#include "error.hpp"

#ifdef __cpp_lib_three_way_comparison
#include <compare>
#endif

namespace simtick {
inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

enum : uint64_t { nanos_per_sec = 1000000000 };

template <class Rep, class Period>
using if_whole_nanos = std::enable_if_t<std::numeric_limits<Rep>::is_integer && nanos_per_sec % Period::den == 0>;

// A signed length of time: what every std::chrono duration in whole nanoseconds is read as.
struct offset {
    uint64_t secs = 0, nanos = 0;
    bool negative = false, too_long = false;

    template <class Length, std::enable_if_t<std::is_convertible_v<Length, simtick_duration>, int> = 0>
    constexpr offset(Length length) noexcept {
        const simtick_duration pair = length;
        secs = pair.secs, nanos = pair.nanos;
    }

    template <class Rep, class Period, class = if_whole_nanos<Rep, Period>>
    constexpr offset(std::chrono::duration<Rep, Period> length) noexcept : negative(length < length.zero()) {
        // Every `den` counts make `num` whole seconds. The count may have more than 64 bits.
        using wide = std::common_type_t<Rep, int64_t>;
        constexpr uint64_t num = Period::num, den = Period::den;
        constexpr wide two_to_the_32 = wide{1} << 32;
        const wide count = length.count(), all_groups = count / wide{den};
        const uint64_t groups = magnitude(all_groups), rest = magnitude(count % wide{den});
        const uint64_t rest_secs = rest * (num / den) + rest * (num % den) / den;
        too_long = all_groups / two_to_the_32 / two_to_the_32 != 0 || groups > (UINT64_MAX - rest_secs) / num;
        secs = groups * num + rest_secs;
        nanos = rest * (num % den) % den * (nanos_per_sec / den);
    }

    constexpr offset operator-() const noexcept {
        offset opposite = *this;
        opposite.negative = !negative;
        return opposite;
    }

private:
    template <class Integer>
    constexpr uint64_t magnitude(Integer value) const noexcept {
        return negative ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    }
};

// Without exceptions, a value that failed becomes one that every call refuses.
template <class Pair>
Pair invalid(simtick_status status) {
    fail(status);
    return Pair({0, nanos_per_sec});
}

template <class Pair>
constexpr Pair add(Pair to, offset by) {
    if (to.nanos >= nanos_per_sec || by.nanos >= nanos_per_sec) return invalid<Pair>(SIMTICK_ERR_NANOS);
    const bool carry = by.negative ? to.nanos < by.nanos : to.nanos + by.nanos >= nanos_per_sec;
    const uint64_t room = by.negative ? to.secs : UINT64_MAX - to.secs;
    if (by.too_long || by.secs > room || (carry && by.secs == room)) return invalid<Pair>(SIMTICK_ERR_OVERFLOW);
    if (by.negative) return {to.secs - by.secs - carry, to.nanos + carry * nanos_per_sec - by.nanos};
    return {to.secs + by.secs + carry, to.nanos + by.nanos - carry * nanos_per_sec};
}

template <class Pair>
constexpr uint64_t total_nanos(Pair pair, uint64_t most = UINT64_MAX) {
    if (pair.nanos >= nanos_per_sec) return invalid<Pair>(SIMTICK_ERR_NANOS).secs;
    if (pair.secs > (most - pair.nanos) / nanos_per_sec) return invalid<Pair>(SIMTICK_ERR_OVERFLOW).secs;
    return pair.secs * nanos_per_sec + pair.nanos;
}

// The C pair, with conversions that cannot lose anything unnoticed.
template <class Pair>
struct exact : Pair {
    constexpr exact() noexcept : Pair{0, 0} {}
    constexpr exact(const Pair &pair) noexcept : Pair(pair) {}

    // Only whole nanoseconds convert; for 0.5s or 1/60 s, use std::chrono::round or ticker::rate.
    // A negative or too large value fails.
    template <class Rep, class Period, class = if_whole_nanos<Rep, Period>>
    constexpr exact(std::chrono::duration<Rep, Period> from)
        : Pair(from < from.zero() ? invalid<Pair>(SIMTICK_ERR_ARGUMENT) : add(Pair{0, 0}, from)) {}

    static constexpr exact zero() noexcept { return {}; }
    static constexpr exact(max)() noexcept { return Pair{UINT64_MAX, nanos_per_sec - 1}; }

    // Fails past about 292 years.
    constexpr std::chrono::nanoseconds chrono() const {
        return std::chrono::nanoseconds(static_cast<int64_t>(total_nanos<Pair>(*this, INT64_MAX)));
    }

    // The nearest double.
    double seconds() const noexcept { return simtick_time_to_secs({this->secs, this->nanos}); }

    constexpr exact &operator+=(offset by) { return *this = add<Pair>(*this, by); }
    constexpr exact &operator-=(offset by) { return *this += -by; }

    // Prints the seconds exactly, as in "1.5s".
    template <class Char, class Traits>
    friend std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, exact value) {
        using number = unsigned long long;
        char text[48];
        int end = std::snprintf(text, sizeof text, "%llu.%09llu", number{value.secs}, number{value.nanos});
        while (text[end - 1] == '0') end--;
        if (text[end - 1] == '.') end--;
        text[end] = 's', text[end + 1] = '\0';
        return out << text;
    }
};

using time = exact<simtick_time>;
using duration = exact<simtick_duration>;

template <class Type>
struct is_length : std::is_same<Type, duration> {};
template <class Rep, class Period>
struct is_length<std::chrono::duration<Rep, Period>> : std::true_type {};
template <class Type>
struct is_length<std::optional<Type>> : is_length<Type> {};

template <class Type>
using if_length = std::enable_if_t<is_length<Type>::value, int>;

template <class Float, class Pair>
constexpr std::chrono::duration<Float, std::nano> approximate(Pair pair) noexcept {
    return std::chrono::duration<Float>(pair.secs) + std::chrono::duration<Float, std::nano>(pair.nanos);
}

// `compare` is below, at or above zero as its first argument is less, equal or greater.
template <class First, class Second>
constexpr int compare_parts(First a, Second b) noexcept {
    if (a.secs != b.secs) return a.secs < b.secs ? -1 : 1;
    return (a.nanos > b.nanos) - (a.nanos < b.nanos);
}
constexpr int compare(time a, time b) noexcept { return compare_parts(a, b); }
constexpr int compare(duration a, duration b) noexcept { return compare_parts(a, b); }

template <class Pair, class Rep, class Period>
constexpr auto compare(exact<Pair> a, std::chrono::duration<Rep, Period> b) noexcept {
    if constexpr (std::is_convertible_v<decltype(b), offset>) {
        const offset other = b;
        return other.negative ? 1 : other.too_long ? -1 : compare_parts(a, other);
    } else {
        return (approximate<long double>(a) - b).count();
    }
}

template <class Rep, class Period, class Pair>
constexpr auto compare(std::chrono::duration<Rep, Period> a, exact<Pair> b) noexcept {
    return -compare(b, a);
}

template <class A, class B>
using if_comparable = decltype(compare(std::declval<A>(), std::declval<B>()));

template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator==(const A &a, const B &b) noexcept { return compare(a, b) == 0; }
template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator!=(const A &a, const B &b) noexcept { return compare(a, b) != 0; }
template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator<(const A &a, const B &b) noexcept { return compare(a, b) < 0; }
template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator>(const A &a, const B &b) noexcept { return compare(a, b) > 0; }
template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator<=(const A &a, const B &b) noexcept { return compare(a, b) <= 0; }
template <class A, class B, class = if_comparable<A, B>>
constexpr bool operator>=(const A &a, const B &b) noexcept { return compare(a, b) >= 0; }
#ifdef __cpp_lib_three_way_comparison
template <class A, class B, class = if_comparable<A, B>>
constexpr auto operator<=>(const A &a, const B &b) noexcept { return compare(a, b) <=> 0; }
#endif

constexpr time operator+(time start, offset by) { return start += by; }
constexpr time operator-(time start, offset by) { return start -= by; }
constexpr duration operator+(duration length, offset by) { return length += by; }
constexpr duration operator-(duration length, offset by) { return length -= by; }
constexpr duration operator-(time later, time earlier) {
    return duration({later.secs, later.nanos}) -= simtick_duration{earlier.secs, earlier.nanos};
}

template <class Length, class Pair, if_length<Length> = 0>
constexpr exact<Pair> operator+(Length by, exact<Pair> start) { return start += by; }
template <class Rep, class Period>
constexpr duration operator-(std::chrono::duration<Rep, Period> length, duration by) { return duration(length) -= by; }

// In `step.time - 1s`, the 1s can be a length or a time. So the answer serves as a time or a length.
struct time_or_duration : time {
    using time::time;
    constexpr time_or_duration(time value) noexcept : time(value) {}
    constexpr operator duration() const noexcept { return simtick_duration{secs, nanos}; }
};

template <class Rep, class Period>
constexpr time_or_duration operator-(time start, std::chrono::duration<Rep, Period> by) { return start -= by; }

// Products and quotients count in 64 bits of nanoseconds, so they fail past about 584 years. With a
// floating-point operand the answer is floating-point too, as in std::chrono.
template <class Number>
using if_number = std::enable_if_t<std::is_arithmetic_v<Number> && sizeof(Number) <= sizeof(uint64_t), int>;

constexpr duration from_nanos(uint64_t nanos) { return simtick_duration{nanos / nanos_per_sec, nanos % nanos_per_sec}; }

template <class Number, if_number<Number> = 0>
constexpr auto operator*(duration length, Number factor) {
    if constexpr (std::is_floating_point_v<Number>) {
        return approximate<double>(length) * factor;
    } else {
        const uint64_t nanos = total_nanos(length), times = static_cast<uint64_t>(factor);
        if (factor == 0) return duration();
        if (factor < 1) return invalid<duration>(SIMTICK_ERR_ARGUMENT);
        return nanos > UINT64_MAX / times ? invalid<duration>(SIMTICK_ERR_OVERFLOW) : from_nanos(nanos * times);
    }
}

template <class Number, if_number<Number> = 0>
constexpr auto operator*(Number factor, duration length) { return length * factor; }

template <class Number, if_number<Number> = 0>
constexpr auto operator/(duration length, Number divisor) {
    if constexpr (std::is_floating_point_v<Number>) {
        return approximate<double>(length) / divisor;
    } else {
        if (divisor < 1) return invalid<duration>(SIMTICK_ERR_ARGUMENT);
        return from_nanos(total_nanos(length) / static_cast<uint64_t>(divisor));
    }
}

// A time is divided as the length since zero, so `step.time / 1ms` numbers the ticks.
struct dividend {
    uint64_t nanos;
    template <class Pair>
    constexpr dividend(exact<Pair> value) : nanos(total_nanos(value)) {}
    template <class Rep, class Period, class = if_whole_nanos<Rep, Period>>
    constexpr dividend(std::chrono::duration<Rep, Period> value) : dividend(duration(value)) {}
};

constexpr uint64_t operator/(dividend whole, duration part) {
    const uint64_t nanos = total_nanos(part);
    return nanos ? whole.nanos / nanos : invalid<duration>(SIMTICK_ERR_ARGUMENT).secs;
}

constexpr duration operator%(dividend whole, duration part) {
    return from_nanos(whole.nanos - whole / part * total_nanos(part));
}

template <class Pair, class Rep, class Period, class = std::enable_if_t<std::is_floating_point_v<Rep>>>
constexpr auto operator/(exact<Pair> whole, std::chrono::duration<Rep, Period> part) {
    return approximate<double>(whole) / part;
}

template <class Number, class = std::enable_if_t<std::is_integral_v<Number>>>
constexpr duration &operator*=(duration &length, Number factor) { return length = length * factor; }
template <class Number, class = std::enable_if_t<std::is_integral_v<Number>>>
constexpr duration &operator/=(duration &length, Number divisor) { return length = length / divisor; }
constexpr duration &operator%=(duration &length, duration part) { return length = length % part; }

}  // namespace detail

using detail::duration;
using detail::time;

inline time now() noexcept { return simtick_time_now(); }

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
