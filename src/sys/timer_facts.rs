//! How each system's timer behaves. These are plain data, so that the spin can be tested against a
//! model of any system on any other. All times are in nanoseconds.

#[derive(Clone, Copy)]
pub struct TimerFacts {
    /// A shorter wait is not worth a sleep.
    pub shortest_sleep: u64,
    /// The least that a wait spins by default: the timer's resolution, where that is coarse.
    pub least_spin: u64,
    /// The most that a wait spins by default. A longer wake-up delay is a preemption.
    pub longest_spin: u64,
}

impl TimerFacts {
    /// Timers are exact once their slack is off, but a sleep costs about as much as a 16 µs spin.
    pub const LINUX: Self = Self { shortest_sleep: 16_000, least_spin: 0, longest_spin: 250_000 };

    /// [`less_macos_leeway`] undoes the kernel's usual leeway. The kernel doubles that leeway while
    /// the user is away, so up to 1 ms is left to spin for.
    pub const MACOS: Self = Self { longest_spin: 1_250_000, ..Self::LINUX };

    /// A high-resolution timer fires on a clock interrupt. Those are about 0.5 ms apart, and a
    /// sleep often lasts until the second one.
    pub const WINDOWS: Self =
        Self { shortest_sleep: 750_000, least_spin: 600_000, longest_spin: 1_250_000 };

    pub const HERE: Self = if cfg!(windows) {
        Self::WINDOWS
    } else if cfg!(target_os = "macos") {
        Self::MACOS
    } else {
        Self::LINUX
    };
}

/// The timeout that ends a sleep on macOS after at most `length`. To batch timers, the kernel adds
/// an eighth of the timeout, up to 1 ms, on real-time threads too (`timer_call_slop` in XNU).
#[cfg(any(test, target_os = "macos"))]
pub fn less_macos_leeway(length: u64) -> u64 {
    length - length.div_ceil(9).min(1_000_000)
}
