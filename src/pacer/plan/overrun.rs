//! What to do about a step that the host asked for too late.

use std::time::Duration;

use crate::pacer::speed::Wall;

/// The answer to an overrun: a step whose deadline had passed when the host first asked for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overrun {
    /// Delivers every step, without waiting until the backlog is gone.
    #[default]
    CatchUp,
    /// Drops all but the latest due tick, if the overrun is longer than this.
    Skip(Duration),
    /// Keeps this much backlog, and moves all later deadlines by the rest.
    Slip(Duration),
    /// Catches up, but reports each step whose lag, from any cause, is longer than this.
    Fail(Duration),
}

impl Overrun {
    #[inline]
    pub(super) fn skips(self, overrun: Wall) -> bool {
        matches!(self, Self::Skip(tolerance) if overrun > nanos(tolerance))
    }

    #[inline]
    pub(super) fn slip(self, overrun: Wall) -> Wall {
        match self {
            Self::Slip(tolerance) => (overrun - nanos(tolerance)).max(0),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn fails(self, lag: Wall) -> bool {
        matches!(self, Self::Fail(tolerance) if lag > nanos(tolerance))
    }
}

fn nanos(tolerance: Duration) -> Wall {
    tolerance.as_nanos() as Wall
}
