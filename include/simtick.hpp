// simtick for C++17 and later: owning handles and std::chrono over simtick.h, which documents each call.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//     simtick::pacer pacer(simtick::ticker::periodic(1ms));
//     for (auto step : pacer) advance_model_to(step.time.seconds());
//
// - A failed call throws simtick::error. With exceptions off it leaves the status in
//   simtick::take_error() and returns an empty handle, a zero or that status.
// - Conditions are not failures, and neither are the refusals that a correct program can meet:
//   SIMTICK_ERR_FULL, SIMTICK_ERR_PAST and SIMTICK_ERR_CLOSED from a control are returned.
// - An exception from a ticker's or clock's lambda is carried around the C frames and thrown again.
// - A call that would be misread is deleted. Its advice is on the same line, which compilers quote.
#ifndef SIMTICK_HPP
#define SIMTICK_HPP

#include "simtick/control.hpp"
#include "simtick/error.hpp"
#include "simtick/pacer.hpp"
#include "simtick/ticker.hpp"
#include "simtick/time.hpp"
#include "simtick/timeline.hpp"

#endif
