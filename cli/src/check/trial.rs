//! One paced loop, on a thread of its own so that a boost ends with it.

use std::thread;
use std::time::{Duration, Instant};

use simtick::{Boost, Pacer, Periodic, Result, Time, WaitMode, boost_thread};

use super::system::Losses;

#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    /// As a host runs that sets nothing.
    Plain,
    Boosted,
    /// Boosted, and with no spin: its lateness is the time that waking up takes.
    Asleep,
}

#[derive(Default)]
pub struct Trial {
    pub boost: Option<Boost>,
    pub ticks: u64,
    pub overruns: u64,
    pub p50: Duration,
    pub p99: Duration,
    pub max: Duration,
    pub losses: Losses,
}

impl Trial {
    pub fn run(setup: Setup, period: Duration, length: Duration) -> Result<Self> {
        let trial = thread::spawn(move || Self::pace(setup, period, length));
        trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn pace(setup: Setup, period: Duration, length: Duration) -> Result<Self> {
        let boost = (setup != Setup::Plain).then(|| boost_thread(period)).transpose()?;
        let mut pacer = Pacer::new(Some(Periodic::new(period)?.into()), Time::ZERO)?;
        if setup == Setup::Asleep {
            pacer.set_wait_mode(WaitMode::Sleep);
        }
        let before = Losses::so_far();
        for step in pacer.until(length.into()) {
            step?;
            // The scheduler favours a thread that does no work, and no simulator is one.
            let began = Instant::now();
            while began.elapsed() < period / 5 {}
        }
        let losses = Losses::so_far().since(&before);
        let snapshot = pacer.control().snapshot()?;
        Ok(Self {
            boost,
            ticks: snapshot.ticks,
            overruns: snapshot.overruns,
            p50: snapshot.lateness_p50,
            p99: snapshot.lateness_p99,
            max: snapshot.lateness_max,
            losses,
        })
    }
}
