//! The calling thread's scheduling.

use std::mem::MaybeUninit;

use super::guard::answer;
use super::status::simtick_status;
use super::time::simtick_duration;
use crate::{Boost, boost_thread};

/// The system allowed nothing.
pub const SIMTICK_BOOST_NONE: u32 = 0;
/// A short time slice: the thread's turn comes sooner, but its share of the processor is the same.
pub const SIMTICK_BOOST_SLICE: u32 = 1;
/// A higher priority than ordinary threads have.
pub const SIMTICK_BOOST_PRIORITY: u32 = 2;
/// Real-time scheduling: ordinary threads run only when this one waits.
pub const SIMTICK_BOOST_REAL_TIME: u32 = 3;

/// Gives the calling thread the most punctual scheduling that the system allows it, for a loop of this
/// period, and sets granted to the SIMTICK_BOOST_ value that it then has. Getting none is no error; a
/// period of zero is SIMTICK_ERR_PERIOD. It never lowers what the thread has, and threads and processes
/// that it starts later do not inherit the boost. No other call changes a thread's scheduling.
/// A real-time thread that never sleeps starves the others on its core. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_thread_boost(
    period: simtick_duration,
    granted: Option<&mut MaybeUninit<u32>>,
) -> simtick_status {
    answer(granted, || {
        Ok(match boost_thread(period.checked()?)? {
            Boost::None => SIMTICK_BOOST_NONE,
            Boost::Slice => SIMTICK_BOOST_SLICE,
            Boost::Priority => SIMTICK_BOOST_PRIORITY,
            Boost::RealTime => SIMTICK_BOOST_REAL_TIME,
        })
    })
}
