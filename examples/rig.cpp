// C++20: a tank and its valve in lockstep, on two threads. The valve runs until it is told to stop.
#include <iostream>
#include <ranges>
#include <thread>

#include <simtick.hpp>

using namespace std::chrono_literals;

int main() {
    auto rig = simtick::timeline::local(2);
    auto tank = rig.join(simtick::ticker::periodic(1ms), {.name = "tank"});
    auto valve = rig.join(simtick::ticker::rate(100), {.name = "valve", .rank = 1});
    int litres = 0;
    bool open = true;

    std::jthread thread([&](std::stop_token stop) {
        for (auto step : valve.until(stop))
            if (open && litres >= 25) open = false, std::cout << "closed at " << step.time << '\n';
    });

    for (auto step : tank.until(50ms) | std::views::filter(&simtick::step::is_tick)) {
        litres += open;
        if (step.time % 25ms == 0ms) std::cout << litres << " litres at " << step.time << '\n';
    }
    if (!tank.ending().is_limit()) std::cerr << simtick_status_message(tank.ending().status) << '\n';
}
