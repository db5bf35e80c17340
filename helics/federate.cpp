#include "federate.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <thread>
#include <vector>

namespace {

const char period_tag[] = "simtick_period";

// Answers are JSON: here a string, or an array of them.
std::vector<std::string> strings_in(const std::string &json) {
    std::vector<std::string> strings;
    std::istringstream text(json);
    for (std::string one; text.ignore(INT32_MAX, '"') && !text.eof() && text.unget() >> std::quoted(one);)
        strings.push_back(one);
    return strings;
}

}  // namespace

federate::federate(const options &options) : given(options) {
    // Left to itself, HELICS chooses an interface that reaches the broker.
    std::string listen = "--local_interface=" + given.listen, broker = "--broker_address=" + given.broker;
    const char *arguments[] = {"simtick-helics", listen.c_str(), broker.c_str(), "--federates=1", "--loglevel=error"};
    HelicsError error = helicsErrorInitialize();
    core = helicsCreateCoreFromArgs(given.core.c_str(), "", int(std::size(arguments)), arguments, &error);
    HelicsFederateInfo info = helicsCreateFederateInfo();
    helicsFederateInfoSetCoreTypeFromString(info, given.core.c_str(), &error);
    helicsFederateInfoSetCoreName(info, helicsCoreGetIdentifier(core), &error);
    helicsFederateInfoSetFlagOption(info, HELICS_FLAG_UNINTERRUPTIBLE, HELICS_TRUE, &error);
    handle = helicsCreateValueFederate(given.name.c_str(), info, &error);
    helicsFederateInfoFree(info);
    clock = helicsFederateRegisterPublication(handle, "time", HELICS_DATA_TYPE_DOUBLE, "s", &error);
    helicsFederateSetTag(handle, period_tag, own_period().c_str(), &error);
    if (error.error_code) {
        std::runtime_error failure("cannot join a " + given.core + " broker at " + given.broker + " as " + given.name +
                                   ", listening on " + given.listen + ": " + error.message);
        // Otherwise the broker would wait for this core for ever, even if the bridge were started again.
        helicsCloseLibrary();
        throw failure;
    }

    // When another federate ends the run, only this log says why to a federate that is not asking for a time.
    auto log = [](int level, const char *source, const char *message, void *user) {
        auto &self = *static_cast<federate *>(user);
        std::lock_guard lock(self.mutex);
        // Connections break as the others go, which is an effect and not the cause.
        if (level == HELICS_LOG_LEVEL_ERROR && !std::strstr(source, "commERROR")) self.logged_error = message;
    };
    helicsCoreSetLoggingCallback(core, log, this, nullptr);
    std::thread(&federate::probe_broker, this).detach();
}

void federate::enter() {
    HelicsError error = helicsErrorInitialize();
    // This returns when all have registered, and while dependencies can still be added.
    helicsFederateEnterInitializingModeIterative(handle, &error);
    check(error);
    std::vector<std::string> names = strings_in(ask("root", "federates"));
    names.erase(std::remove(names.begin(), names.end(), given.name), names.end());
    for (const auto &name : names) {
        std::lock_guard lock(mutex);
        std::thread(&federate::probe, this, std::ref(peers.emplace_back(peer{name}))).detach();
    }
    for (const auto &name : names) {
        // Bridges with different periods would wait for each other by turns, and run at half speed.
        auto period = strings_in(ask(name, std::string("tag/") + period_tag));
        if (period.size() == 1 && !period[0].empty() && period[0] != own_period())
            throw std::runtime_error("its period is " + own_period() + ", but that of " + name + " is " + period[0]);
        helicsFederateAddDependency(handle, name.c_str(), &error);
    }
    helicsFederateEnterExecutingMode(handle, &error);
    check(error);
}

void federate::advance_to(double time) {
    if (time >= HELICS_TIME_MAXTIME) throw std::runtime_error("HELICS counts no further than 292 years");
    std::lock_guard lock(requesting);
    HelicsError error = helicsErrorInitialize();
    if (helicsFederateRequestTime(handle, time, &error) >= HELICS_TIME_MAXTIME && !error.error_code)
        throw federation_error("the broker has ended the federation");
    helicsPublicationPublishDouble(clock, time, &error);
    check(error);
}

seconds federate::round_trip() {
    std::lock_guard lock(mutex);
    seconds longest{};
    for (const auto &other : peers) longest = std::max(longest, other.round_trip);
    return longest;
}

// A wait for a grant says nothing, since a pause may last for hours. But HELICS answers queries on threads of its
// own, whatever the federates are doing. These two keep asking, and check_pulse counts how long an answer takes.

void federate::probe_broker() {
    while (ask("root", "isconnected") == "true") {
        std::unique_lock lock(mutex);
        broker_silence = 0;
        for (auto &other : peers) {
            lock.unlock();
            // The broker answers this one itself, so it also does for a federate that has gone.
            std::string state = ask(other.name, "state");
            lock.lock();
            broker_silence = 0;
            if (state == R"("disconnected")") other.left = true;
            if (state == R"("error")") failed_peer = other.name;
        }
        lock.unlock();
        std::this_thread::sleep_for(beat);
    }
}

void federate::probe(peer &other) {
    for (;; std::this_thread::sleep_for(beat)) {
        auto asked = std::chrono::steady_clock::now();
        // An error is an object.
        bool answered = ask(other.name, "version")[0] == '"';
        seconds took = std::chrono::steady_clock::now() - asked;
        std::lock_guard lock(mutex);
        if (other.left) return;
        if (!answered) continue;
        other.silence = 0;
        if (other.round_trip == seconds::zero() || took < other.round_trip) other.round_trip = took;
    }
}

void federate::check_pulse() {
    bool connected = helicsCoreIsConnected(core);
    std::lock_guard lock(mutex);
    if (!connected) throw federation_error(logged_error.empty() ? "the broker has ended the federation" : logged_error);
    if (!failed_peer.empty()) throw std::runtime_error("federate " + failed_peer + " has failed");

    double patience = given.timeout / beat;
    auto silent = std::find_if(peers.begin(), peers.end(), [&](peer &other) {
        return !other.left && ++other.silence > patience;
    });
    // Without the broker nobody answers, and the others may have fallen silent a little sooner.
    if (++broker_silence > (silent == peers.end() ? patience : patience / 2))
        throw federation_error("the broker at " + given.broker + " does not answer");
    if (silent != peers.end()) throw std::runtime_error("federate " + silent->name + " does not answer");
}

void federate::fail(const std::string &cause) {
    helicsCoreGlobalError(core, HELICS_ERROR_USER_ABORT, cause.c_str(), nullptr);
    helicsCoreWaitForDisconnect(core, -1, nullptr);
    // Nothing acknowledges an error, and ZeroMQ's thread may still be sending it.
    std::this_thread::sleep_for(2 * beat);
}

void federate::leave() {
    // This ends a request that is waiting. Disconnecting the core instead would leave the others waiting for us.
    helicsCoreSendCommand(core, given.name.c_str(), "terminate", nullptr);
    std::lock_guard lock(requesting);
    helicsFederateDisconnect(handle, nullptr);
    helicsCoreWaitForDisconnect(core, -1, nullptr);
}

std::string federate::ask(const std::string &target, const std::string &question) {
    HelicsQuery query = helicsCreateQuery(target.c_str(), question.c_str());
    std::string answer = helicsQueryCoreExecute(query, core, nullptr);
    helicsQueryFree(query);
    return answer;
}

void federate::check(const HelicsError &error) {
    if (error.error_code) throw federation_error(error.message);
}

std::string federate::own_period() const {
    return std::to_string(std::chrono::round<std::chrono::nanoseconds>(given.period).count()) + "ns";
}
