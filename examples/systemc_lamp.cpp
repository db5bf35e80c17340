// A SystemC model in real time: a lamp blinks four times, a button is pressed from outside while the
// model is idle, and a halt ends the run. Usage: systemc_lamp [speed]
//
// SystemC keeps its event queue. Its next activity is the pacer's limit, so no ticker is needed.
#include <systemc>
#include <thread>

#include <simtick.hpp>

using namespace sc_core;
using namespace std::chrono_literals;

struct Lamp : sc_module {
    SC_HAS_PROCESS(Lamp);
    sc_event button;

    explicit Lamp(sc_module_name name) : sc_module(name) { SC_THREAD(blink); }

    void blink() {
        for (int flash = 1; flash <= 4; flash++) {
            wait(100, SC_MS);
            std::cout << "flash at " << sc_time_stamp() << std::endl;
        }
        wait(button);
        std::cout << "button at " << sc_time_stamp() << std::endl;
    }
};

int sc_main(int argc, char **argv) {
    sc_set_time_resolution(1, SC_NS);
    Lamp lamp("lamp");
    simtick::pacer pacer;
    auto control = pacer.control();
    control.set_speed(argc > 1 ? std::stod(argv[1]) : 1);

    std::thread outside([control] {
        while (control.snapshot()->time < 400ms) std::this_thread::sleep_for(10ms);
        if (control.inject(0) != SIMTICK_OK) std::abort();
        while (control.snapshot()->events == 0) std::this_thread::sleep_for(10ms);
        control.halt();
    });

    auto began = simtick::now();
    for (sc_start(SC_ZERO_TIME);;) {
        while (sc_pending_activity_at_current_time()) sc_start(SC_ZERO_TIME);
        std::optional<simtick::time> next;
        if (sc_pending_activity())
            next = std::chrono::nanoseconds((sc_time_stamp() + sc_time_to_pending_activity()).value());

        auto step = pacer.wait(next);
        if (!step) break;
        auto ahead = sc_time::from_value(static_cast<uint64_t>(step.time.chrono().count())) - sc_time_stamp();
        if (ahead != SC_ZERO_TIME) sc_start(ahead);
        if (step.is_event()) lamp.button.notify(SC_ZERO_TIME);
    }
    outside.join();
    std::cout << "halted while idle after " << simtick::now() - began << std::endl;
    return 0;
}
