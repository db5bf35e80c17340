//! Keeping the pollable descriptor readable exactly when the host should call `wait`.

use crate::Result;
use crate::pacer::shared::Shared;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::pacer) enum Watch {
    /// The host has not asked for the descriptor, so there is none to look after.
    #[default]
    Closed,
    /// Known to be readable, which saves a system call for each step of a backlog.
    Ready,
    Waiting,
}

impl Watch {
    pub fn open(&mut self, shared: &Shared) -> Result<i32> {
        let descriptor = shared.alarm.open()?;
        *self = Self::Waiting;
        self.ready(shared);
        Ok(descriptor)
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self != Self::Closed
    }

    pub fn ready(&mut self, shared: &Shared) {
        if *self == Self::Waiting {
            *self = Self::Ready;
            shared.alarm.set(Some(0));
        }
    }

    /// Readable when there is news or the monotonic clock reaches `deadline`.
    pub fn until(&mut self, shared: &Shared, deadline: u64) {
        *self = Self::Waiting;
        shared.watch((deadline < u64::MAX).then_some(deadline));
    }

    pub fn silence(&mut self, shared: &Shared) {
        *self = Self::Waiting;
        shared.alarm.set(None);
    }
}
