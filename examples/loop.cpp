#include <cstdio>

#include <simtick.hpp>

int main() {
    using namespace std::chrono_literals;
    simtick::pacer pacer(simtick::ticker::periodic(10ms));
    for (auto step : pacer.until(50ms))
        if (step.is_tick()) std::printf("tick at %.2f s\n", step.time.seconds());
}
