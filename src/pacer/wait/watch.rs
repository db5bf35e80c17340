//! Keeping the pollable descriptor readable when the host should call `wait`, in few system calls.

use crate::Result;
use crate::pacer::shared::Shared;

/// What the pacer knows about the descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::pacer) enum Watch {
    /// The host has not asked for it, so there is none to look after.
    #[default]
    Closed,
    Readable,
    /// Set to this deadline, with no news taken since.
    JustSet(u64),
    Unknown,
}

impl Watch {
    pub fn open(&mut self, shared: &Shared) -> Result<i32> {
        let descriptor = shared.alarm.open()?;
        *self = Self::Unknown;
        self.ready(shared);
        Ok(descriptor)
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self != Self::Closed
    }

    pub fn ready(&mut self, shared: &Shared) {
        if !matches!(self, Self::Closed | Self::Readable) {
            *self = Self::Readable;
            shared.alarm.set(Some(0));
        }
    }

    /// Readable when there is news or the monotonic clock reaches `deadline`.
    pub fn until(&mut self, shared: &Shared, deadline: u64) {
        if *self == Self::JustSet(deadline) {
            // This spares the poll that ends a drain, but only one: a slow sender may ring at any time.
            *self = Self::Unknown;
        } else {
            *self = Self::JustSet(deadline);
            shared.watch((deadline < u64::MAX).then_some(deadline));
        }
    }

    /// The senders of that news have rung.
    pub fn news_taken(&mut self) {
        if let Self::JustSet(_) = self {
            *self = Self::Unknown;
        }
    }

    pub fn silence(&mut self, shared: &Shared) {
        *self = Self::Unknown;
        shared.alarm.set(None);
    }
}
