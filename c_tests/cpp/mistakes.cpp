// Calls that would be misread. Each must not compile, and the compiler must quote the header's advice.
// With SHOW_ERRORS the mistakes are compiled. Without, it is shown that each is refused and its cure is not.
#include <simtick.hpp>

using namespace std::chrono_literals;
using simtick::pacer, simtick::ticker, simtick::timeline;

// `call` has an `x` in it, which must not be `wrong` and may be `right`.
#ifdef SHOW_ERRORS
#define REFUSE(call, wrong, right) [&](auto x) { (void)call; }(wrong)
#else
#define REFUSE(call, wrong, right) \
    do { \
        auto with = [&](auto x) -> decltype((void)call) {}; \
        static_assert(!std::is_invocable_v<decltype(with), decltype(wrong)>); \
        static_assert(std::is_invocable_v<decltype(with), decltype(right)>); \
    } while (0)
#endif

void mistakes([[maybe_unused]] pacer &p, [[maybe_unused]] simtick::control &c, [[maybe_unused]] ticker &t) {
    REFUSE(ticker::rate(x), 59.94, 60);
    REFUSE(ticker::rate(60, x), 1.001f, 1);
    REFUSE(ticker::rate(x, 1, 1s), 0.5, 1u);
    REFUSE(c.step(x), 0.5, 1);
    REFUSE(c.inject(x), 1.5, 'k');
    REFUSE(c.schedule(1s, x), 1.5, 1);
    REFUSE(p.cancel(x), 1.5, 1);
    REFUSE(t.nth(0s, x), 2.5, 2);

    REFUSE(pacer(x), 10ms, simtick::time(10ms));
    REFUSE(pacer(x, 16), simtick::duration(10ms), simtick::time(10ms));
    REFUSE(p.wait(x), 5ms, simtick::time(5ms));
    REFUSE(p.wait(x), std::optional(5ms), std::optional<simtick::time>());
    REFUSE(p.poll(x), 5ms, simtick::time(5ms));
    REFUSE(p.start_at(x), 200ms, simtick::now() + 200ms);
    REFUSE(timeline::open(x, 2), nullptr, "rig");

    REFUSE(p.set_overrun(x), simtick::wait_mode::spin, simtick::overrun::slip);
    REFUSE(p.set_wait_mode(x), simtick::overrun::slip, simtick::wait_mode::spin);
    REFUSE((simtick::now() + x), simtick::now(), 1s);
    REFUSE((simtick::now() + x), 0.5s, 500ms);
    REFUSE((simtick::now() < x), simtick::duration(), simtick::time());
}
