// The bridge's place in the HELICS federation. What ends the run is thrown as a std::runtime_error.
#pragma once

#include <list>
#include <mutex>
#include <stdexcept>

#include <helics/helics.h>

#include "options.hpp"

// How often the bridge looks for trouble.
constexpr std::chrono::milliseconds beat{100};

// HELICS has ended the run already, for the reason given.
struct federation_error : std::runtime_error {
    using runtime_error::runtime_error;
};

// Its threads use it until the process ends, so it must never be destroyed.
class federate {
public:
    // Connects to the broker.
    explicit federate(const options &);

    // The thread that runs the rounds calls these. They block until every other federate has got as far.
    void enter();
    void advance_to(double time);
    // The quickest answer so far from the farthest federate.
    seconds round_trip();

    // One other thread calls this once a beat.
    void check_pulse();

    // These block for as long as the broker is silent.
    void fail(const std::string &cause);
    void leave();

private:
    struct peer {
        std::string name;
        // Counted in beats and not by the clock, so that a bridge which was suspended blames nobody on waking.
        unsigned silence = 0;
        bool left = false;
        seconds round_trip{};
    };

    std::string ask(const std::string &target, const std::string &question);
    void probe_broker();
    void probe(peer &);
    void check(const HelicsError &);
    std::string own_period() const;

    const options given;
    HelicsCore core;
    HelicsFederate handle;
    HelicsPublication clock;
    std::mutex requesting;

    // It guards the rest.
    std::mutex mutex;
    unsigned broker_silence = 0;
    std::list<peer> peers;
    std::string failed_peer, logged_error;
};
