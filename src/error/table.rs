// Every status: its name and number in C, its error in Rust if it has one, and its message.
// mod.rs makes the constants and the errors from this, and build.rs the header's macros.
statuses! {
    SIMTICK_OK = 0, "success";
    SIMTICK_HALTED = 1, "the pacer is halted";
    SIMTICK_TIMEOUT = 2, "the timeout passed before a step was due";
    SIMTICK_LATE = 3, "the step is later than the tolerance allows";
    SIMTICK_END = 4 => End, "the ticker has no more ticks, or the run is over";
    SIMTICK_IDLE = 5, "no step will come unless a control or another member acts";
    SIMTICK_LOST = 6, "a member of the timeline has died";
    SIMTICK_RESTARTED = 7, "another pacer has restarted the timeline";
    SIMTICK_ERR_NULL = -1, "a required pointer is null";
    SIMTICK_ERR_NANOS = -2 => Nanos, "nanos must be below 1000000000";
    SIMTICK_ERR_PERIOD = -3 => Period, "a period must be at least 1 ns";
    SIMTICK_ERR_OVERFLOW = -4 => Overflow, "the answer lies outside the representable range";
    SIMTICK_ERR_ARGUMENT = -5 => Argument, "a speed, policy, mode, count, name or other value is out of range";
    SIMTICK_ERR_NOT_FUTURE = -6 => NotFuture, "a custom ticker must give a tick after the time asked";
    SIMTICK_ERR_PAST = -7 => Past, "the simulation has already passed that time";
    SIMTICK_ERR_FULL = -8 => Full, "the event inbox is full, or the timeline has 64 pacers";
    SIMTICK_ERR_CLOSED = -9 => Closed, "the pacer has been freed, the run is over, or the handle is a parent process's";
    SIMTICK_ERR_UNBOUNDED = -10 => Unbounded, "a custom or merged ticker cannot answer this in bounded time";
    SIMTICK_ERR_MEMORY = -11 => Memory, "out of memory";
    SIMTICK_ERR_RESOURCE = -12 => Resource, "the system refused a descriptor, a timer or shared memory";
    SIMTICK_ERR_UNSUPPORTED = -13 => Unsupported, "this call is not available on this system or this handle";
    SIMTICK_ERR_BUSY = -14, "a callback must not use the handle that is calling it";
    SIMTICK_ERR_INTERNAL = -15, "a fault in simtick itself; free the handle";
    SIMTICK_ERR_NOT_FOUND = -16 => NotFound, "there is no such timeline, or no such pacer on it";
    SIMTICK_ERR_MISMATCH = -17 => Mismatch, "that name is taken, with another start, number of members, version or owner";
}
