//! Windows: the highest thread priority, which needs no privilege and is not inherited.
//!
//! The multimedia scheduler goes higher, but drops a thread below ordinary ones once it has used
//! its quota of a core. A fast loop would, because on Windows it spins.

use std::time::Duration;

use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetPriorityClass, REALTIME_PRIORITY_CLASS,
    SetThreadPriority, THREAD_PRIORITY_TIME_CRITICAL,
};

use super::Boost;

pub fn boost(_period: Duration) -> Boost {
    // SAFETY: the handles stand for the caller's thread and process, and are always valid.
    let (raised, class) = unsafe {
        (
            SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL) != 0,
            GetPriorityClass(GetCurrentProcess()),
        )
    };
    match class {
        REALTIME_PRIORITY_CLASS => Boost::RealTime,
        _ if raised => Boost::Priority,
        _ => Boost::None,
    }
}
