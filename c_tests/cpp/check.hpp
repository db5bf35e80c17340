// What the C++ tests share.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <simtick.hpp>

#include <cmath>

#include "../check.h"

using namespace std::chrono_literals;
using simtick::ticker;

template <class Call>
static simtick_status failure_of(Call call) {
#ifdef __cpp_exceptions
    try {
        call();
    } catch (const simtick::error &error) {
        return error.status;
    }
    return SIMTICK_OK;
#else
    call();
    return simtick::take_error();
#endif
}

#define CHECK_FAILS(expression, status) CHECK_EQUAL(failure_of([&] { (void)(expression); }), SIMTICK_ERR_##status)

#endif
