// A plug-in that uses every part of the header with state, a shared pointer or text.
#include "check.hpp"

#include <sstream>

extern "C" void run() {
    CHECK_FAILS(ticker::periodic(0s), PERIOD);
#ifdef __cpp_exceptions
    CHECK_FAILS(ticker::custom([](simtick::time) -> simtick::time { return -1s; }).next(0s), ARGUMENT);
#endif
    simtick::pacer pacer(ticker::merged({ticker::rate(1), ticker::periodic(1ms)}));
    pacer.set_clock([] { return 1h; });
    pacer.enable_trace();
    const auto control = pacer.control();
    control.set_speed(INFINITY);
    std::ostringstream out;
    for (auto step : pacer.until(1ms)) out << step.time;
    uint64_t cursor = 0;
    CHECK(out.str() == "0.001s0.001s" && control.snapshot() && !control.read_trace(cursor).records.empty());

    const auto shared = simtick::timeline::local(1);
    const auto member = shared.join(ticker::rate(1), {"plug-in"});
    CHECK_EQUAL(shared.pacers().size(), 1);
}
