//! macOS: the time-constraint policy, which needs no privilege and is not inherited.

use std::time::Duration;

use libc::{
    KERN_SUCCESS, THREAD_TIME_CONSTRAINT_POLICY, THREAD_TIME_CONSTRAINT_POLICY_COUNT,
    thread_time_constraint_policy,
};

use super::Boost;

const FLAVOUR: u32 = THREAD_TIME_CONSTRAINT_POLICY as u32;

pub fn boost(period: Duration) -> Boost {
    // The kernel takes a computation of 50 µs to 50 ms, and makes it at least half the constraint.
    let period = period.clamp(Duration::from_micros(120), Duration::from_millis(96));
    let period = mach_ticks(period);
    let mut wanted = thread_time_constraint_policy {
        period,
        computation: period / 2,
        constraint: period,
        preemptible: 1,
    };
    let (mut present, mut count, mut is_default) = (wanted, THREAD_TIME_CONSTRAINT_POLICY_COUNT, 0);
    // SAFETY: the port is the calling thread's, and is only borrowed. The pointers are to locals,
    // and the count is the size of the policy.
    let real_time = unsafe {
        let thread = libc::pthread_mach_thread_np(libc::pthread_self());
        let [present, wanted] = [&raw mut present, &raw mut wanted].map(|policy| policy.cast());
        let read = libc::thread_policy_get(thread, FLAVOUR, present, &mut count, &mut is_default);
        // A thread that is real-time already keeps its own constraints.
        (read == KERN_SUCCESS && is_default == 0)
            || libc::thread_policy_set(thread, FLAVOUR, wanted, count) == KERN_SUCCESS
    };
    if real_time { Boost::RealTime } else { Boost::None }
}

#[allow(deprecated, reason = "libc points to another crate, but the system call is current")]
fn mach_ticks(length: Duration) -> u32 {
    let mut nanos_per_tick = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::mach_timebase_info(&mut nanos_per_tick) };
    (length.as_nanos() * u128::from(nanos_per_tick.denom) / u128::from(nanos_per_tick.numer)) as u32
}
