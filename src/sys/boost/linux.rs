//! Linux: `SCHED_FIFO`, or else a negative nice value, or else a short time slice.

use std::time::Duration;

use libc::sched_attr;

use super::Boost;

const LOWEST_NICE: i32 = -20;

pub fn boost(period: Duration) -> Boost {
    scheduling().map_or(Boost::None, |present| best_allowed(period, present, limits(), schedule))
}

/// Tries each kind of scheduling in turn, from the most punctual down.
fn best_allowed(
    period: Duration,
    present: sched_attr,
    [priority_limit, nice_limit]: [u32; 2],
    mut schedule: impl FnMut(sched_attr) -> bool,
) -> Boost {
    if is_real_time(&present) {
        return Boost::RealTime;
    }
    let own = sched_attr { sched_flags: libc::SCHED_FLAG_RESET_ON_FORK as u64, ..present };

    // A privileged thread gets the first of each pair. Others get what their limit allows.
    let fifo = sched_attr { sched_policy: libc::SCHED_FIFO as u32, sched_runtime: 0, ..own };
    let priority = real_time_priority(period);
    for sched_priority in [priority, priority.min(priority_limit)] {
        if schedule(sched_attr { sched_priority, ..fifo }) {
            return Boost::RealTime;
        }
    }

    // A kernel that has no slices to choose from reports zero, and ignores the field.
    let sched_runtime = slice(period).min(present.sched_runtime);
    let sliced = sched_attr { sched_policy: libc::SCHED_OTHER as u32, sched_runtime, ..own };
    for nice in [LOWEST_NICE, 20 - nice_limit.min(40) as i32] {
        let sched_nice = nice.min(present.sched_nice);
        if sched_nice < 0 && schedule(sched_attr { sched_nice, ..sliced }) {
            return Boost::Priority;
        }
    }
    if sched_runtime > 0 && schedule(sliced) { Boost::Slice } else { Boost::None }
}

pub fn is_real_time(thread: &sched_attr) -> bool {
    [libc::SCHED_FIFO, libc::SCHED_RR, libc::SCHED_DEADLINE].contains(&(thread.sched_policy as i32))
}

/// A faster loop preempts a slower one: 1 kHz gets 40, and each halving of the period one more.
/// All stay below 50, where the kernel's interrupt threads run.
fn real_time_priority(period: Duration) -> u32 {
    49 - period.as_micros().max(1).ilog2().min(48)
}

/// A waking thread goes first if its slice is the shorter, and the default is 700 µs or more. But
/// the thread loses its core when the slice ends, so a frame's work should fit into it.
fn slice(period: Duration) -> u64 {
    (period.as_nanos() * 2 / 5).clamp(100_000, 400_000) as u64
}

fn limits() -> [u32; 2] {
    [libc::RLIMIT_RTPRIO, libc::RLIMIT_NICE].map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to a local, which stays zero if the call fails.
        unsafe { libc::getrlimit(resource, &mut limit) };
        u8::try_from(limit.rlim_cur).unwrap_or(u8::MAX).into()
    })
}

pub fn scheduling() -> Option<sched_attr> {
    // SAFETY: the structure holds only integers, and the kernel writes at most the size that it is
    // told. Thread 0 is the caller.
    unsafe {
        let mut present: sched_attr = std::mem::zeroed();
        let size = size_of::<sched_attr>();
        let status = libc::syscall(libc::SYS_sched_getattr, 0usize, &raw mut present, size, 0usize);
        (status == 0).then_some(present)
    }
}

/// Changes all of the calling thread's scheduling, or none of it.
fn schedule(mut wanted: sched_attr) -> bool {
    // SAFETY: the pointer is to a local, whose `size` field the kernel filled in.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0usize, &raw mut wanted, 0usize) == 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Raising a limit needs a privilege that tests seldom have, so this applies the rules of
    /// getrlimit(2) in the kernel's place. Gives the boost, and the priority and nice value.
    fn as_ordinary_user(limits: [u32; 2], nice: i32, slice: u64) -> (Boost, u32, i32) {
        let ordinary = sched_attr { sched_policy: 0, sched_priority: 0, ..scheduling().unwrap() };
        let mut thread = sched_attr { sched_nice: nice, sched_runtime: slice, ..ordinary };
        let boost = best_allowed(Duration::from_millis(1), thread, limits, |wanted| {
            let allowed = if wanted.sched_policy == libc::SCHED_FIFO as u32 {
                (1..=limits[0]).contains(&wanted.sched_priority)
            } else {
                wanted.sched_nice >= nice.min(20 - limits[1] as i32)
            };
            thread = if allowed { wanted } else { thread };
            allowed
        });
        (boost, thread.sched_priority, thread.sched_nice)
    }

    #[test]
    fn a_boost_takes_what_the_users_limits_allow() {
        assert_eq!(as_ordinary_user([95, 0], 0, 700_000), (Boost::RealTime, 40, 0));
        assert_eq!(as_ordinary_user([5, 40], 0, 700_000), (Boost::RealTime, 5, 0));
        assert_eq!(as_ordinary_user([0, 255], 0, 700_000), (Boost::Priority, 0, -20));
        assert_eq!(as_ordinary_user([0, 30], 5, 0), (Boost::Priority, 0, -10));
        assert_eq!(as_ordinary_user([0, 30], -15, 0), (Boost::Priority, 0, -15));
        assert_eq!(as_ordinary_user([0, 0], 5, 700_000), (Boost::Slice, 0, 5));
        assert_eq!(as_ordinary_user([0, 0], 0, 0), (Boost::None, 0, 0));
    }
}
