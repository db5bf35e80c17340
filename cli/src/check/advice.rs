//! From measurements to what limits the machine, and what to change.

use std::time::Duration;

use simtick::Boost;

use super::Measurements;
use crate::text::span;

/// A clock that costs more than this is read through a system call, or from a slow device.
const SLOW_CLOCK: Duration = Duration::from_nanos(400);

pub struct Finding {
    /// One word, for scripts.
    pub cause: &'static str,
    pub limit: String,
    pub change: &'static str,
}

/// There is always at least one.
pub fn findings(measured: &Measurements) -> Vec<Finding> {
    let mut findings = Vec::new();
    if measured.is_punctual(&measured.plain) {
        findings.push(margin(measured));
    } else {
        findings.extend([quota, contention, hypervisor].iter().filter_map(|find| find(measured)));
        if findings.is_empty() {
            findings.push(waking(measured));
        }
    }
    findings.extend(clock(measured));
    findings
}

/// Whether so much lost time can make more than one tick in a hundred late.
fn matters(measured: &Measurements, lost: Duration) -> bool {
    lost > measured.tolerance().mul_f64(measured.plain.ticks as f64 / 100.0)
}

fn margin(measured: &Measurements) -> Finding {
    let (waking, worst) = (span(measured.asleep.p50), span(measured.plain.max));
    Finding {
        cause: "none",
        limit: format!("Waking takes {waking}, and the worst tick was {worst} late."),
        change: "Nothing, if the machine is this quiet during a run. Check again under its load.",
    }
}

fn quota(measured: &Measurements) -> Option<Finding> {
    let throttled = measured.plain.losses.throttled;
    matters(measured, throttled).then(|| Finding {
        cause: "quota",
        limit: format!("A CPU quota stopped this control group for {}.", span(throttled)),
        change: "Lift the quota (cpu.max, docker --cpus), and share out cores with a cpuset.",
    })
}

fn contention(measured: &Measurements) -> Option<Finding> {
    let (plain, boosted) = (&measured.plain, &measured.boosted);
    // Time under a quota counts as queued too, and every wake-up queues for some microseconds.
    let usual = Duration::from_micros(5).mul_f64(plain.ticks as f64);
    let queued = plain.losses.queued.saturating_sub(plain.losses.throttled);
    let change = if measured.is_punctual(boosted) {
        "Call simtick_thread_boost on the loop's thread. That was enough here."
    } else if boosted.boost == Some(Boost::RealTime) {
        "Call simtick_thread_boost, and keep a core free for the loop (taskset, isolcpus)."
    } else {
        "Allow real-time priority (rtprio in limits.conf), and call simtick_thread_boost."
    };
    matters(measured, queued.saturating_sub(usual)).then(|| Finding {
        cause: "contention",
        limit: format!("Other threads kept the loop waiting for a core, {} in all.", span(queued)),
        change,
    })
}

fn hypervisor(measured: &Measurements) -> Option<Finding> {
    let stolen = measured.plain.losses.stolen;
    matters(measured, stolen).then(|| Finding {
        cause: "hypervisor",
        limit: format!("The hypervisor took each core away for {} in all.", span(stolen)),
        change: "Give the virtual machine dedicated cores, or run on bare metal.",
    })
}

fn waking(measured: &Measurements) -> Finding {
    let (usual, tail) = (span(measured.asleep.p50), span(measured.asleep.p99));
    Finding {
        cause: "waking",
        limit: format!("Waking takes {usual}, and one time in a hundred {tail} or more."),
        change: "Spin for longer (simtick_pacer_set_spin), or keep cores out of deep idle states.",
    }
}

fn clock(measured: &Measurements) -> Option<Finding> {
    (measured.clock_cost > SLOW_CLOCK).then(|| Finding {
        cause: "clock",
        limit: format!("Reading the clock takes {}.", span(measured.clock_cost)),
        change: "Choose a faster clock source, such as tsc, in /sys/devices/system/clocksource.",
    })
}

#[cfg(test)]
mod tests {
    use super::super::trial::Trial;
    use super::*;

    const LONG: Duration = Duration::from_millis(80);

    /// A second at 1 kHz, in which no loop was punctual and the system counted nothing.
    fn late_machine() -> Measurements {
        let trial = || Trial { ticks: 1000, p99: Duration::from_millis(3), ..Trial::default() };
        let (period, clock_cost) = (Duration::from_millis(1), Duration::from_nanos(30));
        Measurements { period, clock_cost, plain: trial(), boosted: trial(), asleep: trial() }
    }

    fn causes(change: impl Fn(&mut Measurements)) -> Vec<&'static str> {
        let mut measured = late_machine();
        change(&mut measured);
        findings(&measured).iter().map(|finding| finding.cause).collect()
    }

    #[test]
    fn each_limit_is_named_by_its_own_evidence() {
        assert_eq!(causes(|_| {}), ["waking"]);
        assert_eq!(causes(|m| m.plain.p99 = Duration::from_micros(100)), ["none"]);
        assert_eq!(causes(|m| m.plain.losses.queued = LONG), ["contention"]);
        assert_eq!(causes(|m| m.plain.losses.queued = Duration::from_millis(4)), ["waking"]);
        assert_eq!(causes(|m| m.plain.losses.stolen = LONG), ["hypervisor"]);
        assert_eq!(causes(|m| m.clock_cost = Duration::from_micros(2)), ["waking", "clock"]);
        let quota = causes(|m| (m.plain.losses.queued, m.plain.losses.throttled) = (LONG, LONG));
        assert_eq!(quota, ["quota"]);
    }

    #[test]
    fn the_cure_for_contention_depends_on_what_a_boost_did() {
        let change = |boost, p99| {
            let mut measured = late_machine();
            measured.plain.losses.queued = LONG;
            (measured.boosted.boost, measured.boosted.p99) = (Some(boost), p99);
            findings(&measured)[0].change
        };
        assert!(change(Boost::Slice, Duration::from_micros(2)).contains("enough"));
        assert!(change(Boost::Slice, LONG).contains("rtprio"));
        assert!(change(Boost::RealTime, LONG).contains("keep a core free"));
    }
}
