//! What the system says about the time that it kept from a thread. Only Linux says; a count that
//! is not there reads as zero.

use std::fs::read_to_string;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

/// The unit of /proc/stat.
const JIFFY: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Losses {
    /// The calling thread was ready, and had no core.
    pub queued: Duration,
    /// Its control group, or one above, had used up its quota.
    pub throttled: Duration,
    /// The hypervisor ran something else, for the average core.
    pub stolen: Duration,
}

impl Losses {
    pub fn so_far() -> Self {
        Self {
            queued: queued().unwrap_or_default(),
            throttled: throttled().unwrap_or_default(),
            stolen: stolen().unwrap_or_default(),
        }
    }

    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            queued: self.queued.saturating_sub(earlier.queued),
            throttled: self.throttled.saturating_sub(earlier.throttled),
            stolen: self.stolen.saturating_sub(earlier.stolen),
        }
    }
}

fn queued() -> Option<Duration> {
    field(&read_to_string("/proc/thread-self/schedstat").ok()?, 1).map(Duration::from_nanos)
}

fn throttled() -> Option<Duration> {
    let groups = read_to_string("/proc/self/cgroup").ok()?;
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let micros = |group: &Path| {
        let counts =
            read_to_string(Path::new("/sys/fs/cgroup").join(group).join("cpu.stat")).ok()?;
        field(counts.lines().find(|line| line.starts_with("throttled_usec"))?, 1)
    };
    Some(Duration::from_micros(Path::new(group).ancestors().filter_map(micros).sum()))
}

fn stolen() -> Option<Duration> {
    let counts = read_to_string("/proc/stat").ok()?;
    let cores = counts.lines().skip(1).take_while(|line| line.starts_with("cpu")).count();
    Some(JIFFY.mul_f64(field(&counts, 8)? as f64 / cores.max(1) as f64))
}

fn field(line: &str, index: usize) -> Option<u64> {
    line.split_whitespace().nth(index)?.parse().ok()
}

/// The best of several tries, since any one may be interrupted.
pub fn clock_cost() -> Duration {
    let hundred_readings = |_| {
        let began = Instant::now();
        for _ in 0..100 {
            black_box(simtick::monotonic_now());
        }
        began.elapsed()
    };
    (0..20).map(hundred_readings).min().unwrap_or_default() / 100
}
