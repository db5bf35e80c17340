//! Which reading of the clock the current time gets tied to.

use std::time::SystemTime;

use super::plan::News;
use super::speed::Wall;
use crate::{Time, sys};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Start {
    pub instant: Instant,
    /// The dial's count of pauses and resumes when the instant was named.
    pub toggles: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Instant {
    #[default]
    FirstWait,
    Reading(Time),
    Calendar(Time),
}

impl Start {
    /// `real` is the monotonic clock at the moment of `news.now`.
    pub fn anchor(self, news: &News, real: u64) -> Wall {
        let named = match self.instant {
            Instant::FirstWait => news.now,
            Instant::Reading(reading) => reading.as_nanos() as Wall,
            Instant::Calendar(unix_time) => {
                unix_time.as_nanos() as Wall + calendar_offset() + news.now - Wall::from(real)
            }
        };
        if news.dial.toggles == self.toggles {
            return named;
        }
        // A pause since then has forgiven whatever backlog the start left.
        named.max(if news.stamped { news.now.min(news.dial.stamp.into()) } else { news.now })
    }
}

/// The monotonic clock less Unix time. Of a few tries the quickest counts, as it was not preempted.
fn calendar_offset() -> Wall {
    let attempts = [(); 3].map(|()| {
        let (before, calendar, after) = (sys::now(), SystemTime::now(), sys::now());
        let unix_time = match calendar.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(since) => since.as_nanos() as Wall,
            Err(until) => -(until.duration().as_nanos() as Wall),
        };
        (after - before, Wall::from(after) - unix_time)
    });
    attempts.into_iter().min().map_or(0, |(_, offset)| offset)
}
