// Times and durations, against what std::chrono says about the same values.
#include "check.hpp"

#include <iomanip>
#include <random>
#include <sstream>

using simtick::duration;
using sim_time = simtick::time;
using std::chrono::nanoseconds;

template <class Expected, class Found>
constexpr bool is(Found) {
    return std::is_same_v<Expected, Found>;
}

static_assert(is<sim_time>(sim_time(1s) + 1ms) && is<sim_time>(1ms + sim_time(1s)));
static_assert(is<sim_time>(sim_time(1s) - duration(1ms)) && is<sim_time>(duration(1ms) + sim_time(1s)));
static_assert(is<sim_time>(sim_time(1s) - 1ms + duration(1ms)) && is<duration>(sim_time(1s) - sim_time(1ms)));
static_assert(is<duration>(duration(1s) + 1ms) && is<duration>(1ms + duration(1s)) && is<duration>(1s - duration(1ms)));
static_assert(is<duration>(duration(1s) + duration(1s)) && is<duration>(duration(1s) - duration(1s)));
static_assert(3 * duration(500ms) / 2 == 750ms && sim_time(1s) / 3ms == 333 && sim_time(1s) % 3ms == 1ms);
static_assert(duration(1500us) / 1.0ms == 1.5 && 1s / duration(400ms) == 2 && duration::zero() == 0s);

template <class A, class B>
static void check_order(A a, B b, nanoseconds x, nanoseconds y) {
    CHECK((a == b) == (x == y) && (a != b) == (x != y) && (a < b) == (x < y));
    CHECK((a > b) == (x > y) && (a <= b) == (x <= y) && (a >= b) == (x >= y));
#ifdef __cpp_lib_three_way_comparison
    CHECK((a <=> b) == (x <=> y));
#endif
}

static void arithmetic_agrees_with_chrono() {
    std::mt19937_64 random(13);
    // Values at and beside whole seconds, where the carries are.
    auto pick = [&] { return nanoseconds(1 + random() % 8 * 500'000'000 + (random() % 2 ? random() % 3 : 499'999'999)); };
    for (int round = 0; round < 2000; round++) {
        const nanoseconds x = pick(), y = pick();
        const int n = 1 + static_cast<int>(random() % 1000);
        const sim_time time = x;
        const duration a = x, b = y;
        check_order(a, b, x, y), check_order(time, sim_time(y), x, y), check_order(time, y, x, y);
        check_order(x, b, x, y), check_order(a, -y, x, -y), check_order(-x, b, -x, y);
        CHECK((time + b).chrono() == x + y && (a + y).chrono() == x + y && (time - -y).chrono() == x + y);
        CHECK((a * n).chrono() == x * n && (a / n).chrono() == x / n);
        CHECK(a / b == static_cast<uint64_t>(x / y) && (time % b).chrono() == x % y);
        if (x >= y) {
            CHECK((time - sim_time(y)).chrono() == x - y && (a - b).chrono() == x - y && (time + -y).chrono() == x - y);
        } else {
            CHECK_FAILS(time - sim_time(y), OVERFLOW);
            CHECK_FAILS(a - b, OVERFLOW);
            CHECK_FAILS(time + -y, OVERFLOW);
        }
    }

    duration length = 10ms;
    length += 2ms, length -= duration(3ms), length *= 4, length /= 3, length %= 5ms;
    CHECK(length == 2ms && length * 0.25 == 0.5ms && length / 4.0 == 0.5ms);
}

static void a_time_less_a_chrono_value_is_a_time_or_a_length() {
    const sim_time time = 3s, earlier = time - 1s;
    const duration since = time - 1s, direct(time - 1s);
    const simtick_duration raw = time - 1s;
    CHECK(earlier == 2s && since == 2s && direct == since && raw == since);
    CHECK(time + (time - 1s) == 5s && time - (time - 1s) == 1s && time - 1s - 1s == 1s);
    CHECK(time - 1s == since && time - 1s == earlier && (time - 1s) / 2 == 1s && (time - 1s) / 1s == 2);
}

static void comparisons_take_any_chrono_value() {
    using frames = std::chrono::duration<int, std::ratio<1, 60>>;
    const duration lag = 500us;
    CHECK(lag == 0.5ms && lag < 0.6ms && 0.4ms < lag && lag > -1.0s);
    CHECK(duration(50ms) == frames(3) && duration(16'666'666ns) < frames(1) && duration(16'666'667ns) > frames(1));
    CHECK(sim_time::max() < std::chrono::hours::max() && sim_time() > std::chrono::hours::min());
    const std::chrono::duration<double> unknown(NAN);
    CHECK(lag != unknown && !(lag < unknown) && !(lag >= unknown));
}

static void a_result_out_of_range_fails() {
    CHECK(sim_time::max() - 1ns + 1ns == sim_time::max());
    CHECK_FAILS(sim_time::max() + 1ns, OVERFLOW);
    CHECK_FAILS(sim_time(1s) + std::chrono::seconds::min(), OVERFLOW);
    CHECK_FAILS(duration(1h) * UINT64_C(10'000'000), OVERFLOW);
    CHECK_FAILS(duration::max() / 2, OVERFLOW);
    CHECK_FAILS(duration(1s) * -1, ARGUMENT);
    CHECK_FAILS(duration(1s) / 0, ARGUMENT);
    CHECK_FAILS(duration(1s) / 0s, ARGUMENT);
    CHECK_FAILS(duration(1s) % 0s, ARGUMENT);
    CHECK_FAILS(sim_time(pair(0, SEC)) + 1s, NANOS);
    // Without exceptions the program goes on, and the failed value must not become a period.
    CHECK_FAILS(CHECK(!ticker::periodic(duration(1s) - 2s + 5s)), OVERFLOW);
}

static void a_count_of_more_than_64_bits_is_exact() {
#ifdef __SIZEOF_INT128__
    __extension__ using wide = __int128;
    __extension__ using unsigned_wide = unsigned __int128;
    using wide_nanos = std::chrono::duration<wide, std::nano>;
    CHECK_TIME(sim_time(wide_nanos(wide{31'536'000'000} * SEC + 7)), pair(31'536'000'000, 7));
    const wide_nanos last(wide{UINT64_MAX} * SEC + (SEC - 1));
    CHECK(sim_time(last) == sim_time::max() && sim_time::max() + -last == 0s && sim_time::max() < last + 1ns);
    CHECK_FAILS(sim_time(last + 1ns), OVERFLOW);
    CHECK_FAILS(sim_time(std::chrono::duration<unsigned_wide>(unsigned_wide{1} << 127)), OVERFLOW);
    CHECK_FAILS(sim_time(-last), ARGUMENT);
#endif
}

static void streams_show_exact_seconds() {
    std::ostringstream out;
    out << sim_time() << ' ' << sim_time(10s) << ' ' << duration(1500ms) << ' ' << duration(1ns) << ' ' << sim_time::max();
    out << std::hex << std::setw(7) << sim_time(17s) - 1s << '.';
    CHECK(out.str() == "0s 10s 1.5s 0.000000001s 18446744073709551615.999999999s    16s.");
}

int main() {
    RUN(arithmetic_agrees_with_chrono);
    RUN(a_time_less_a_chrono_value_is_a_time_or_a_length);
    RUN(comparisons_take_any_chrono_value);
    RUN(a_result_out_of_range_fails);
    RUN(a_count_of_more_than_64_bits_is_exact);
    RUN(streams_show_exact_seconds);
}
