// The command line.
#pragma once

#include <chrono>
#include <string>

using seconds = std::chrono::duration<double>;

struct options {
    std::string timeline, broker, name;
    std::string core = "zmq";
    std::string listen = "127.0.0.1";
    seconds period{};
    seconds timeout{3};
    seconds tolerance{0.005};
};

// Exits after --help or --version, and with status 2 after a mistake.
options parse_options(int argc, char **argv);
