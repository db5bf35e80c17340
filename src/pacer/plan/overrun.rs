//! What to do about a step that is behind.

use std::time::Duration;

/// The answer to an overrun: a step whose deadline had passed when the host first asked for it.
///
/// `Skip` and `Slip` also act on a step that was asked for in time, if it is delivered so late that
/// the step after it is due too. The tolerance then applies to its lag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overrun {
    /// Delivers every step, without waiting until the backlog is gone.
    #[default]
    CatchUp,
    /// Drops all but the latest due tick, if the first is later than this.
    Skip(Duration),
    /// Keeps this much backlog, and moves all later deadlines by the rest.
    Slip(Duration),
    /// Catches up, but marks each step as [`late`](crate::Step::late) whose lag, from any cause,
    /// is longer than this.
    Fail(Duration),
}

impl Overrun {
    /// Whether a late step depends on the steps after it.
    #[inline(always)]
    pub(in crate::pacer) fn looks_ahead(self) -> bool {
        matches!(self, Self::Skip(_) | Self::Slip(_))
    }

    #[inline(always)]
    pub(in crate::pacer) fn fails(self, lag: Duration) -> bool {
        matches!(self, Self::Fail(tolerance) if lag > tolerance)
    }
}
