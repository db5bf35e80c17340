// Part of simtick.hpp: how a failure is thrown or reported.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_ERROR_HPP
#define SIMTICK_ERROR_HPP

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>
#if __has_include(<version>)
#include <version>
#endif

#include "../simtick.h"

// A linker keeps one copy of each inline function, so the two ways of failing need different names.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define SIMTICK_EXCEPTIONS_ 1
#define SIMTICK_NAMESPACE_ with_exceptions
#else
#define SIMTICK_NAMESPACE_ without_exceptions
#endif

// GCC makes an inline variable a "unique" symbol, which stops dlclose from unloading a plug-in.
#ifdef __ELF__
#define SIMTICK_VARIABLE_ __attribute__((weak))
#else
#define SIMTICK_VARIABLE_ inline
#endif

namespace simtick {

class error : public std::runtime_error {
public:
    explicit error(simtick_status code) : std::runtime_error(simtick_status_message(code)), status(code) {}
    simtick_status status;
};

inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

#ifdef SIMTICK_EXCEPTIONS_

// The exception of this thread's last callback that threw, and the status that stands for it. It is
// on the heap, because a thread's variable with a destructor would keep a plug-in loaded too.
SIMTICK_VARIABLE_ thread_local std::exception_ptr *thrown = nullptr;
SIMTICK_VARIABLE_ thread_local simtick_status thrown_as = SIMTICK_OK;

[[noreturn]] inline simtick_status fail(simtick_status status) {
    if (!thrown || status != thrown_as) throw error(status);
    const std::unique_ptr<std::exception_ptr> exception(std::exchange(thrown, nullptr));
    std::rethrow_exception(*exception);
}

// If `callback` throws, this returns `failure`, which makes the library fail the call with `status`.
template <class Result, class Callback>
Result shield(Result failure, simtick_status status, Callback callback) noexcept {
    try {
        return callback();
    } catch (...) {
        delete std::exchange(thrown, new (std::nothrow) std::exception_ptr(std::current_exception()));
        thrown_as = status;
        return failure;
    }
}

#else

SIMTICK_VARIABLE_ thread_local simtick_status first_error = SIMTICK_OK;

inline simtick_status fail(simtick_status status) {
    if (first_error == SIMTICK_OK) first_error = status;
    return status;
}

template <class Result, class Callback>
Result shield(Result, simtick_status, Callback callback) noexcept {
    return callback();
}

#endif

inline simtick_status check(simtick_status status) { return status < 0 ? fail(status) : status; }

inline simtick_status check_unless_refused(simtick_status status) {
    const bool refused = status == SIMTICK_ERR_FULL || status == SIMTICK_ERR_PAST || status == SIMTICK_ERR_CLOSED;
    return refused ? status : check(status);
}

// Calls a C function whose last argument is its answer.
template <class Answer, class Function, class... Inputs>
Answer query(Function function, Inputs... inputs) {
    Answer answer{};
    check(function(inputs..., &answer));
    return answer;
}

}  // namespace detail

#ifndef SIMTICK_EXCEPTIONS_
// This thread's first failure since the last call, or SIMTICK_OK.
inline simtick_status take_error() noexcept { return std::exchange(detail::first_error, SIMTICK_OK); }
#endif

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#undef SIMTICK_EXCEPTIONS_
#undef SIMTICK_VARIABLE_
#endif
