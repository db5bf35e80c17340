#include "options.hpp"

#include <arpa/inet.h>
#include <getopt.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <regex>

#include <simtick.h>

namespace {

const char help[] = R"(Usage: simtick-helics [OPTIONS] TIMELINE BROKER PERIOD

Keeps a named timeline within PERIOD of the other federates of a HELICS broker. Run one on each
machine, and count it among the timeline's members.

  TIMELINE              the timeline's name
  BROKER                the broker's HOST or HOST:PORT
  PERIOD                simulation time between rounds, the same on every machine: 10ms, 0.5s

  --listen ADDRESS      this machine's IPv4 ADDRESS or ADDRESS:PORT, for the broker to connect to
                        [127.0.0.1]
  --name NAME           the federate's name [TIMELINE@HOSTNAME]
  --core zmq|tcp        the broker's core type [zmq]
  --timeout TIME        end the run if the broker or a federate is silent for so long [3s]
  --tolerance TIME      catch up after a wait this short, and forgive a longer one [5ms]
  --help, --version
)";

[[noreturn]] void refuse(const std::string &why) {
    std::cerr << "simtick-helics: " << why << "\nTry simtick-helics --help.\n";
    std::exit(2);
}

seconds parse_time(const std::string &what, const std::string &text) {
    static const std::map<std::string, double> units = {
        {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"", 1}, {"min", 60},
    };
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex(R"(((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?(\S*))")) ||
        !units.count(parts[2]))
        refuse(what + " '" + text + "' is not a time: write seconds, or a number with ns, us, ms, s or min");
    seconds time{std::strtod(text.c_str(), nullptr) * units.at(parts[2])};
    if (time > std::chrono::hours(24 * 365)) refuse(what + " '" + text + "' is longer than a year");
    return time;
}

std::string host_of(const std::string &what, const std::string &address) {
    std::smatch parts;
    if (!std::regex_match(address, parts, std::regex(R"((?:tcp://)?(\w[\w.-]*)(?::([1-9]\d{0,4}))?)")) ||
        (parts[2].matched && std::stoi(parts[2]) > 65535))
        refuse(what + " '" + address + "' is not HOST or HOST:PORT");
    return parts[1];
}

// In the host's byte order. Anything but an IPv4 address gives 0.
uint32_t number_of(const std::string &host) {
    in_addr address{};
    inet_pton(AF_INET, host == "localhost" ? "127.0.0.1" : host.c_str(), &address);
    return ntohl(address.s_addr);
}

bool is_loopback(const std::string &host) { return number_of(host) >> 24 == IN_LOOPBACKNET; }

void check_addresses(const options &given) {
    std::string broker = host_of("the broker", given.broker), own = host_of("--listen", given.listen);
    // HELICS hands this address to the broker as it is, so a wildcard would lead nowhere.
    if (!number_of(own)) refuse("--listen needs one of this machine's IPv4 addresses, not '" + own + "'");
    if (is_loopback(own) && !is_loopback(broker))
        refuse("a broker at " + broker + " cannot connect back to loopback: give this machine's address with --listen");
}

std::string host_name() {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return name;
}

}  // namespace

options parse_options(int argc, char **argv) {
    static const option known[] = {
        {"listen", required_argument, nullptr, 'l'},  {"name", required_argument, nullptr, 'n'},
        {"core", required_argument, nullptr, 'c'},    {"timeout", required_argument, nullptr, 't'},
        {"tolerance", required_argument, nullptr, 'o'}, {"help", no_argument, nullptr, 'h'},
        {"version", no_argument, nullptr, 'v'},       {},
    };
    options given;
    for (int letter; (letter = getopt_long(argc, argv, ":h", known, nullptr)) != -1;) {
        switch (letter) {
        case 'l': given.listen = optarg; break;
        case 'n': given.name = optarg; break;
        case 'c': given.core = optarg; break;
        case 't': given.timeout = parse_time("--timeout", optarg); break;
        case 'o': given.tolerance = parse_time("--tolerance", optarg); break;
        case 'h': std::cout << help; std::exit(0);
        case 'v':
            std::cout << "simtick-helics " << SIMTICK_VERSION_MAJOR << '.' << SIMTICK_VERSION_MINOR << '.'
                      << SIMTICK_VERSION_PATCH << '\n';
            std::exit(0);
        case ':': refuse(std::string(argv[optind - 1]) + " needs a value");
        default: refuse("unknown option " + (optopt ? std::string{'-', char(optopt)} : argv[optind - 1]));
        }
    }
    if (argc - optind != 3) refuse("expected a timeline, a broker and a period");
    given.timeline = argv[optind];
    given.broker = argv[optind + 1];
    given.period = parse_time("the period", argv[optind + 2]);
    if (given.name.empty()) given.name = given.timeline + '@' + host_name();

    // HELICS takes times as doubles, which at today's Unix time are a quarter of a microsecond apart.
    if (given.period < seconds(0.999e-6)) refuse("the period must be at least 1us");
    if (given.timeout < seconds(0.5)) refuse("--timeout must be at least 0.5s");
    if (given.core != "zmq" && given.core != "tcp") refuse("--core is zmq or tcp, not '" + given.core + "'");
    check_addresses(given);
    return given;
}
