// HELICS: a broker, and federates that subscribe to each other in a ring and publish nothing.
// Or the same broker, with half of the members behind each of two bridges.
#include <unistd.h>

#include <helics/helics.h>

#include "race.h"

static HelicsFederate federate;
static HelicsError error = {0, ""};

static void check_helics(void) {
    if (error.error_code) fprintf(stderr, "HELICS: %s\n", error.message);
    CHECK_EQUAL(error.error_code, 0);
}

static char address[64];

static const char *core_of(const race *r) { return r->core ? r->core : "ipc"; }

static void start_broker(const race *r, unsigned count) {
    static int brokers;
    // An IPC broker's address is the name of a queue. The others get one on loopback that no other program uses.
    int id = getpid(), port = 10000 + (id + brokers++) % 400 * 50;
    if (r->core) snprintf(address, sizeof address, "127.%d.%d.%d:%d", 1 + (id >> 16), id >> 8 & 255, id & 255, port);
    else snprintf(address, sizeof address, "%s", race_name);
    if (!in_child()) {
        // A TCP core prints a complaint if it comes before its broker.
        nap(20 * MS);
        return;
    }
    char options[160];
    snprintf(options, sizeof options, "--federates=%u --local_interface=%s --loglevel=error", count, address);
    HelicsBroker broker = helicsCreateBroker(core_of(r), race_name, options, &error);
    helicsBrokerWaitForDisconnect(broker, -1, &error);
    check_helics();
    helicsCloseLibrary();
    exit(0);
}

static void prepare(const race *r) { start_broker(r, r->members); }

static void enter(const race *r, unsigned member) {
    char options[160], name[24], neighbour[24];
    snprintf(options, sizeof options, "--broker=%s --loglevel=error %s", address,
             r->core ? "--local_interface=127.0.0.1" : "");
    snprintf(name, sizeof name, "member%u", member);
    snprintf(neighbour, sizeof neighbour, "member%u", (member + 1) % r->members);
    HelicsFederateInfo info = helicsCreateFederateInfo();
    helicsFederateInfoSetCoreTypeFromString(info, core_of(r), &error);
    helicsFederateInfoSetCoreInitString(info, options, &error);
    helicsFederateInfoSetFlagOption(info, HELICS_FLAG_UNINTERRUPTIBLE, HELICS_TRUE, &error);
    federate = helicsCreateValueFederate(name, info, &error);
    helicsFederateRegisterGlobalPublication(federate, name, HELICS_DATA_TYPE_DOUBLE, "", &error);
    helicsFederateRegisterSubscription(federate, neighbour, "", &error);
    helicsFederateEnterExecutingMode(federate, &error);
    check_helics();
}

static void advance_to(uint64_t round) {
    helicsFederateRequestTime(federate, simtick_time_to_secs(at(round * ROUND)), &error);
    check_helics();
}

static void leave(void) {
    helicsFederateFinalize(federate, &error);
    check_helics();
    helicsCloseLibrary();
}

static const char *timeline_of(unsigned member) {
    static char name[64];
    snprintf(name, sizeof name, "%s-%u", race_name, member % 2);
    return name;
}

static void prepare_bridges(const race *r) {
    start_broker(r, 2);
    for (unsigned machine = 0; machine < 2; machine++) {
        if (!in_child()) continue;
        CHECK(freopen("/dev/null", "w", stderr));
        execl(BRIDGE, BRIDGE, timeline_of(machine), address, "1ms", "--core", r->core, (char *)NULL);
        exit(1);
    }
}

static void enter_bridged(const race *r, unsigned member) {
    join_timeline(timeline_of(member), r->members / 2 + 1, r, member);
}

const contender federates = {prepare, enter, NULL, advance_to, leave};
const contender bridged = {prepare_bridges, enter_bridged, NULL, advance_pacer_to, free_pacer};
