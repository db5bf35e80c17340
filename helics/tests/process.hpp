// Child processes whose output is kept, and waits that end.
#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "../../c_tests/check.h"

using words = std::vector<std::string>;

inline words operator+(words first, const words &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline void nap(uint64_t nanos) { std::this_thread::sleep_for(std::chrono::nanoseconds(nanos)); }

inline uint64_t wall() {
    simtick_time now = simtick_time_now();
    return NANOS(now);
}

// Ample on a busy machine, and short of the 30 s after which HELICS would give up by itself.
template <class Condition>
bool eventually(Condition holds) {
    for (int naps = 0; naps < 3000; naps++, nap(5 * MS))
        if (holds()) return true;
    return false;
}

class process {
public:
    explicit process(words command) : log(memfd_create("log", MFD_CLOEXEC)) {
        std::vector<char *> argv;
        for (auto &word : command) argv.push_back(word.data());
        argv.push_back(nullptr);
        id = fork();
        CHECK(log >= 0 && id >= 0);
        if (id) return;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        execvp(argv[0], argv.data());
        _exit(127);
    }
    process(const process &) = delete;

    ~process() {
        if (running() && !kill(id, SIGKILL)) waitpid(id, nullptr, 0);
        close(log);
    }

    bool running() { return !(ended = ended || waitpid(id, &status, WNOHANG) == id); }

    void signal(int number) {
        if (!running()) fprintf(stderr, "it has ended, after:\n%s", output().c_str());
        CHECK(running() && !kill(id, number));
    }

    bool said(const std::string &text) const { return output().find(text) != std::string::npos; }

    void expect_end(int code, const std::string &text = "") {
        bool as_expected = eventually([&] { return !running(); }) && status == W_EXITCODE(code, 0) && said(text);
        if (!as_expected)
            fprintf(stderr, "expected %d and \"%s\", found %#x and:\n%s", code, text.c_str(), status, output().c_str());
        CHECK(as_expected);
    }

    pid_t id;

private:
    std::string output() const {
        std::ostringstream text;
        text << std::ifstream("/proc/self/fd/" + std::to_string(log)).rdbuf();
        return text.str();
    }

    int log, status = -1;
    bool ended = false;
};
