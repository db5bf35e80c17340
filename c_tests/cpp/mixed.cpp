// Compiled twice into one program, with and without exceptions, and not optimised: the linker then
// chooses between the two files' copies of every function that has the same name in both.
#include "check.hpp"

#ifdef __cpp_exceptions
void failures_are_thrown(simtick_control *control)
#else
void failures_are_reported(simtick_control *control)
#endif
{
    simtick::pacer pacer(simtick::time(1s));
    std::vector<simtick::time> times;
    CHECK_FAILS(ticker::periodic(0s), PERIOD);
    CHECK_FAILS(pacer.wait_until(0s), PAST);
    CHECK_FAILS(pacer.control().set_speed(0), ARGUMENT);
    CHECK_FAILS(times.emplace_back(-1s), ARGUMENT);
    CHECK_OK(simtick_control_inject(control, 1));
}

#ifdef __cpp_exceptions
void failures_are_reported(simtick_control *control);

int main() {
    simtick::pacer pacer;
    failures_are_thrown(pacer.control().get());
    failures_are_reported(pacer.control().get());
    CHECK(pacer.poll() && pacer.poll() && !pacer.poll());
}
#endif
