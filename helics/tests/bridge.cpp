// simtick-helics with a real broker, on loopback or between the hosts that namespaces.sh sets up.
// Usage: test_helics BRIDGE BROKER [NAMESPACE ADDRESS]...

#include <cmath>
#include <filesystem>
#include <iterator>
#include <random>
#include <set>

#include <helics/helics.h>

#include "machine.hpp"

static const words quick_timeout = {"--timeout", "1s"};
static std::string self;

static void keep_within_a_period(const char *core) {
    broker hub(3, core);
    machine all[] = {machine('a', INFINITY), machine('b', INFINITY), machine('c', INFINITY)};
    for (auto &one : all) {
        one.last = 400 * MS;
        one.connect(hub, "4ms");
        one.start([&, random = std::minstd_rand(unsigned(one.name[0]))](uint64_t time) mutable {
            if (random() % 50 == 0) nap(5 * MS);
            for (auto &other : all) CHECK(time <= other.finished + 4 * MS);
        });
    }
    for (auto &one : all) one.expect_quiet_end();
    hub.expect_end(0);
}

static void no_machine_gets_more_than_a_period_ahead() {
    keep_within_a_period("zmq");
    keep_within_a_period("tcp");
}

static void a_later_start_waits_and_an_earlier_end_holds_up_nobody() {
    const uint64_t today = 1800000000 * SEC;
    broker hub(2);
    machine a('a', INFINITY, 2, today), b('b', INFINITY, 2, today + 103 * MS);
    a.last = today + 150 * MS;
    b.last = today + 300 * MS;
    a.connect(hub, "0.01");
    b.connect(hub, "10 ms");
    a.start();
    b.start([&](uint64_t time) { CHECK(std::min(time, a.last) <= a.finished + 10 * MS); });
    a.expect_quiet_end();
    b.expect_quiet_end();
}

static void members_may_leave_while_another_machine_is_paused() {
    broker hub(2);
    machine a('a'), b('b');
    a.last = 50 * MS;
    b.last = 100 * MS;
    CHECK_OK(simtick_control_pause_at(b.control, at(45 * MS)));
    for (auto *one : {&a, &b}) one->connect(hub, "10ms"), one->start();
    a.expect_quiet_end();
    CHECK_OK(simtick_control_resume(b.control));
    b.expect_quiet_end();
}

static void a_pause_or_a_restart_may_come_before_the_start() {
    broker hub(2);
    machine a('a'), b('b');
    a.last = b.last = 60 * MS;
    CHECK_OK(simtick_control_pause(b.control));
    for (auto *one : {&a, &b}) one->connect(hub, "10ms");
    CHECK(eventually([&] { return a.bridge->said("joined") && b.bridge->said("joined"); }));
    nap(100 * MS);
    CHECK_OK(simtick_pacer_restart(a.pacer, at(20 * MS)));
    for (auto *one : {&a, &b}) one->start();
    CHECK_OK(simtick_control_step(b.control, 35));
    a.expect_to_reach(40 * MS);
    nap(50 * MS);
    CHECK_EQUAL(a.finished, 40 * MS);
    CHECK_OK(simtick_control_resume(b.control));
    for (auto *one : {&a, &b}) one->expect_quiet_end();
}

// The period is long, so that even one period's steps at once would show.
static void a_pause_holds_every_machine_and_no_burst_follows() {
    broker hub(2);
    machine a('a'), b('b');
    std::atomic<uint64_t> origin = 0;
    a.last = b.last = 500 * MS;
    CHECK_OK(simtick_control_pause_at(b.control, at(199 * MS)));
    for (auto *one : {&a, &b}) one->connect(hub, "200ms", quick_timeout);
    a.start([&](uint64_t time) { CHECK(time <= 200 * MS || (origin && wall() >= origin + time)); });
    b.start();
    a.expect_to_reach(200 * MS);
    // Longer than the timeout: a pause is not silence.
    nap(1500 * MS);
    CHECK_EQUAL(a.finished, 200 * MS);
    simtick_duration own_lateness = a.bridge_snapshot().lateness_max;
    origin = wall() - 200 * MS - NANOS(own_lateness);
    CHECK_OK(simtick_control_resume(b.control));
    a.expect_quiet_end();
    b.expect_quiet_end();
}

// Each wait is within the tolerance here, and only their sum is not.
static void the_slowest_speed_rules_and_no_burst_follows() {
    broker hub(2);
    machine a('a'), b('b', 0.25);
    std::atomic<uint64_t> origin = 0;
    uint64_t began = wall();
    a.last = b.last = 700 * MS;
    for (auto *one : {&a, &b}) one->connect(hub, "5ms", {"--tolerance", "30ms"});
    a.start([&](uint64_t time) { CHECK(wall() + 20 * MS >= (origin ? origin + time : began + 4 * time)); });
    b.start();
    a.expect_to_reach(200 * MS);
    // Without a slip, the backlog would be 600 ms by now.
    uint64_t changed = wall();
    origin = changed - a.finished - 100 * MS;
    CHECK_OK(simtick_control_set_speed(b.control, INFINITY));
    a.expect_quiet_end();
    b.expect_quiet_end();
}

// Two machines at 10 ms, which either run or stand still because the second is paused.
struct rig {
    broker hub;
    machine a, b{'b'};
    std::optional<process> third_member;

    rig(bool paused, const char *core) : hub(2, core), a('a', 1, 3) {
        third_member.emplace(words{self, "member", a.timeline_name});
        if (paused) CHECK_OK(simtick_control_pause_at(b.control, at(25 * MS)));
        for (auto *one : {&a, &b}) one->connect(hub, "10ms", quick_timeout), one->start();
        a.expect_to_reach(30 * MS);
    }
};

// It restarts its timeline when it is sent SIGUSR1.
static int be_a_member(const char *name) {
    static simtick_control *control;
    simtick_timeline *timeline;
    simtick_step step;
    CHECK_OK(simtick_timeline_attach(name, &timeline));
    simtick_pacer *pacer = join_plant(timeline, "controller");
    CHECK_OK(simtick_pacer_control(pacer, &control));
    std::signal(SIGUSR1, [](int) { simtick_control_halt(control); });
    while (simtick_pacer_wait(pacer, nullptr, nullptr, &step) != SIMTICK_HALTED) continue;
    simtick_snapshot whole;
    CHECK_OK(simtick_timeline_control(timeline, &control));
    CHECK_OK(simtick_control_snapshot(control, &whole));
    if (whole.state != SIMTICK_STATE_HALTED) CHECK_OK(simtick_pacer_restart(pacer, at(0)));
    simtick_pacer_free(pacer);
    return 0;
}

// `act` brings the end about, and checks the first machine. It returns the cause that the second must give.
static void expect_end_everywhere(std::string (*act)(rig &)) {
    for (auto [paused, core] : {std::pair(false, "zmq"), {true, "zmq"}, {true, "tcp"}}) {
        rig r(paused, core);
        uint64_t began = wall();
        r.b.expect_halt(act(r));
        uint64_t took = std::max(r.a.halted_at.load(), r.b.halted_at.load()) - began;
        printf("    %s, %s: halted in %.2f s\n", core, paused ? "paused" : "running", double(took) / 1e9);
        CHECK(!r.b.got(SIMTICK_LOST));
        CHECK(eventually([&] { return !r.hub.running(); }));
    }
}

static std::string halted_by(machine &one, const std::string &cause) {
    one.expect_halt(cause);
    return cause;
}

static void a_halt_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        CHECK_OK(simtick_control_halt(r.a.control));
        return halted_by(r.a, "a: timeline " + r.a.timeline_name + " was halted");
    });
}

static void a_lost_member_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        r.third_member->signal(SIGKILL);
        return halted_by(r.a, "lost its member 'controller', process " + std::to_string(r.third_member->id));
    });
}

static void a_restart_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        r.third_member->signal(SIGUSR1);
        return halted_by(r.a, "was restarted, which HELICS cannot follow");
    });
}

static void an_interrupted_bridge_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        r.a.bridge->signal(SIGTERM);
        return halted_by(r.a, "a: the bridge was interrupted");
    });
}

static void a_killed_bridge_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        r.a.bridge->signal(SIGKILL);
        r.a.expect(SIMTICK_LOST);
        return std::string("federate a does not answer");
    });
}

static void a_killed_broker_ends_the_run_everywhere() {
    expect_end_everywhere([](rig &r) {
        r.hub.signal(SIGKILL);
        return halted_by(r.a, "the broker at " + r.hub.address + " does not answer");
    });
}

// An ordinary federate. It follows machine a in steps of 10 ms, and stays at 50 ms until it is sent a signal.
static int be_a_federate(const std::string &options) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigaddset(&signals, SIGUSR2);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    HelicsError error = helicsErrorInitialize();
    HelicsFederateInfo info = helicsCreateFederateInfo();
    helicsFederateInfoSetCoreInitString(info, options.c_str(), &error);
    helicsFederateInfoSetFlagOption(info, HELICS_FLAG_UNINTERRUPTIBLE, HELICS_TRUE, &error);
    HelicsFederate federate = helicsCreateValueFederate("grid \"B\"", info, &error);
    HelicsInput clock = helicsFederateRegisterSubscription(federate, "a/time", "s", &error);
    helicsFederateEnterExecutingMode(federate, &error);
    for (int round = 1; round <= 10 && !error.error_code; round++) {
        double time = helicsFederateRequestTime(federate, round * 0.01, &error);
        double heard = helicsInputGetDouble(clock, &error);
        if (!error.error_code) CHECK(heard >= time - 0.0101 && heard <= time + 0.0001);
        int sent = 0;
        if (round == 5) sigwait(&signals, &sent);
        if (sent == SIGUSR2) helicsFederateLocalError(federate, -1, "diverged", &error);
    }
    puts(error.message);
    helicsFederateFinalize(federate, nullptr);
    helicsCloseLibrary();
    return error.error_code != 0;
}

static void beside_a_federate(void (*act)(machine &, process &federate)) {
    broker hub(2);
    machine a('a', INFINITY);
    std::string options = "--broker_address=" + hub.address + " --local_interface=" + hosts[2].address;
    process federate(hosts[2].run() + words{self, "federate", options});
    a.last = 200 * MS;
    a.connect(hub, "10ms", quick_timeout);
    a.start();
    a.expect_to_reach(60 * MS);
    nap(200 * MS);
    CHECK_EQUAL(a.finished, 60 * MS);
    act(a, federate);
}

static void an_ordinary_federate_takes_part() {
    beside_a_federate([](machine &a, process &federate) {
        // Longer than the timeout: work is not silence.
        nap(1300 * MS);
        federate.signal(SIGUSR1);
        federate.expect_end(0);
        a.expect_quiet_end();
    });
    beside_a_federate([](machine &a, process &federate) {
        CHECK_OK(simtick_control_halt(a.control));
        a.expect_halt("was halted");
        federate.signal(SIGUSR1);
        federate.expect_end(1, "was halted");
    });
    beside_a_federate([](machine &a, process &federate) {
        federate.signal(SIGUSR2);
        a.expect_halt("federate grid \"B\" has failed");
    });
    beside_a_federate([](machine &a, process &federate) {
        federate.signal(SIGKILL);
        a.expect_halt("federate grid \"B\" does not answer");
    });
}

// The local addresses of a process's listening TCP sockets and of its UDP ones, as /proc prints them.
static words listeners_of(pid_t id) {
    std::string folder = "/proc/" + std::to_string(id);
    std::set<std::string> own;
    for (const auto &entry : std::filesystem::directory_iterator(folder + "/fd")) own.insert(read_symlink(entry));
    words found;
    for (std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
        std::ifstream rows(folder + "/net/" + table);
        for (std::string row; getline(rows, row);) {
            std::istringstream text(row);
            words cells{std::istream_iterator<std::string>(text), {}};
            if (own.count("socket:[" + cells[9] + ']') && (table[0] == 'u' || cells[3] == "0A"))
                found.push_back(cells[1]);
        }
    }
    return found;
}

static void it_listens_only_where_it_is_told_to() {
    for (const char *core : {"zmq", "tcp"}) {
        broker hub(2, core);
        machine a('a'), b('b');
        std::string told = b.place.space.empty() ? own_loopback() : b.place.address;
        a.connect(hub, "10ms");
        b.connect(hub, "10ms", {"--listen", told + ':' + std::to_string(hub.port + 15)});
        a.start();
        b.start();
        a.expect_to_reach(20 * MS);
        char expected[16];
        snprintf(expected, sizeof expected, "%08X:%04X", inet_addr(told.c_str()), hub.port + 15);
        CHECK(listeners_of(b.bridge->id) == words{expected});
        snprintf(expected, sizeof expected, "%08X:", inet_addr(a.place.address.c_str()));
        words found = listeners_of(a.bridge->id);
        CHECK(found.size() == 1 && found[0].find(expected) == 0);
    }
}

static void different_periods_are_refused() {
    broker hub(2);
    machine a('a'), b('b');
    a.connect(hub, "10ms");
    b.connect(hub, "1ms");
    for (auto *one : {&a, &b}) one->start();
    for (auto *one : {&a, &b}) one->expect_halt("its period is");
    CHECK_EQUAL(a.finished + b.finished, 0);
}

static void the_programs_start_in_any_order() {
    std::string name = "helics-test-" + std::to_string(getpid());
    int port = fresh_ports();
    process bridge(hosts[1].run() + words{bridge_program, name, hosts[0].address + ':' + std::to_string(port), "10ms",
                                          "--listen", hosts[1].address});
    CHECK(eventually([&] { return bridge.said("waiting for timeline " + name); }));
    simtick_timeline *timeline;
    simtick_step step;
    CHECK_OK(simtick_timeline_open(name.c_str(), at(0), 2, &timeline));
    simtick_pacer *pacer = join_plant(timeline, "plant");
    nap(300 * MS);
    broker hub(1, "zmq", port);
    CHECK(eventually([&] { return bridge.said(" as " + name + '@'); }));
    CHECK_OK(simtick_pacer_wait(pacer, nullptr, nullptr, &step));
    simtick_pacer_free(pacer);
    simtick_timeline_free(timeline);
    bridge.expect_end(0);
}

static void a_bridge_that_cannot_join_leaves_the_timeline_alone() {
    broker hub(2);
    machine a('a'), b('b'), uncounted('c', 1, 1);
    uncounted.start();
    uncounted.expect_to_reach(MS);
    uncounted.connect(hub, "10ms");
    uncounted.bridge->expect_end(1, "count it among the members");
    uncounted.expect_to_reach(uncounted.finished + 10 * MS);

    a.last = b.last = 30 * MS;
    a.connect(hub, "10ms");
    for (auto *one : {&a, &b}) one->start();
    CHECK(eventually([&] { return a.bridge->said("joined"); }));
    b.connect(hub, "10ms", {"--name", "a"});
    b.bridge->expect_end(1, "duplicate");
    b.connect(hub, "10ms");
    for (auto *one : {&a, &b}) one->expect_quiet_end();
}

static void mistakes_on_the_command_line_are_named() {
    broker hub(1);
    auto expect = [&](const words &arguments, int code, const std::string &text) {
        process(hosts[0].run() + words{bridge_program} + arguments).expect_end(code, text);
    };
    const words right = {"--listen", hosts[0].address, "rig", hub.address};
    expect({"--help"}, 0, "Usage");
    expect(right, 2, "expected a timeline, a broker and a period");
    for (std::string period : {"", "ms", "10 days", "1/60", "nan", "10ms "})
        expect(right + words{period}, 2, '\'' + period + "' is not a time");
    expect(right + words{"0"}, 2, "at least 1us");
    expect(right + words{"1e999"}, 2, "longer than a year");
    expect(right + words{"1", "--timeout", "1ms"}, 2, "at least 0.5s");
    expect(right + words{"1", "--core", "mpi"}, 2, "zmq or tcp");
    expect(right + words{"1", "--name"}, 2, "--name needs a value");
    expect(right + words{"1", "--speed=2"}, 2, "unknown option --speed");
    expect({"rig", hub.address + "000", "1"}, 2, "is not HOST or HOST:PORT");
    expect({"--listen", hosts[0].address, "my rig", hub.address, "1"}, 1, "no timeline's name");
    if (hosts[0].space.empty()) return;
    expect({"rig", hub.address, "1"}, 2, "give this machine's address with --listen");
    expect(right + words{"1", "--listen", "0.0.0.0"}, 2, "one of this machine's IPv4 addresses");
}

static void a_cut_cable_ends_the_run_everywhere() {
    auto set_link = [](const char *state) {
        process({"ip", "-n", hosts[1].space, "link", "set", "eth0", state}).expect_end(0);
    };
    rig r(false, "zmq");
    set_link("down");
    r.a.expect_halt("the broker at " + r.hub.address + " does not answer");
    r.b.expect_halt("federate a does not answer");
    set_link("up");
}

// A figure and not a check, since it depends on the machine. Slips that fed on each other would show in it.
static void print_the_speed_of_machines_in_step() {
    broker hub(2);
    machine a('a'), b('b');
    for (auto *one : {&a, &b}) one->connect(hub, "50ms"), one->start();
    a.expect_to_reach(500 * MS);
    uint64_t began = wall();
    a.expect_to_reach(5500 * MS);
    printf("    %.3f\n", 5e9 / double(wall() - began));
}

int main(int argc, char **argv) {
    words given(argv, argv + argc);
    CHECK(argc == 3 || argc == 11);
    if (given[1] == "member") return be_a_member(argv[2]);
    if (given[1] == "federate") return be_a_federate(given[2]);
    self = given[0];
    bridge_program = given[1];
    broker_program = given[2];
    hosts[0].address = own_loopback();
    for (size_t i = 0; 3 + 2 * i < given.size(); i++) hosts[i] = {given[3 + 2 * i], given[4 + 2 * i]};

    RUN(no_machine_gets_more_than_a_period_ahead);
    RUN(a_later_start_waits_and_an_earlier_end_holds_up_nobody);
    RUN(members_may_leave_while_another_machine_is_paused);
    RUN(a_pause_or_a_restart_may_come_before_the_start);
    RUN(a_pause_holds_every_machine_and_no_burst_follows);
    RUN(the_slowest_speed_rules_and_no_burst_follows);
    RUN(a_halt_ends_the_run_everywhere);
    RUN(a_lost_member_ends_the_run_everywhere);
    RUN(a_restart_ends_the_run_everywhere);
    RUN(an_interrupted_bridge_ends_the_run_everywhere);
    RUN(a_killed_bridge_ends_the_run_everywhere);
    RUN(a_killed_broker_ends_the_run_everywhere);
    RUN(an_ordinary_federate_takes_part);
    RUN(it_listens_only_where_it_is_told_to);
    RUN(different_periods_are_refused);
    RUN(the_programs_start_in_any_order);
    RUN(a_bridge_that_cannot_join_leaves_the_timeline_alone);
    RUN(mistakes_on_the_command_line_are_named);
    if (hosts[0].space.empty()) return 0;
    RUN(print_the_speed_of_machines_in_step);
    RUN(a_cut_cable_ends_the_run_everywhere);
}
