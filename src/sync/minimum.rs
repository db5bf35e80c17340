//! The smallest key among the messages that a receiver has been sent and has not yet accounted for.

use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sys::atomics;

atomics! {
    /// Keys are stored inverted, so that zero is none. `u64::MAX` is not a key.
    pub(crate) struct Minimum {
        /// Of the messages that the receiver has not taken.
        sent: AtomicU64,
        /// Of those that it has taken, until it has published what follows from them.
        taken: AtomicU64,
    }
}

impl Minimum {
    /// For senders. Says whether the key is the new minimum.
    #[inline]
    pub fn lower(&self, key: u64) -> bool {
        // Pairs with the loads of `sent`.
        self.sent.load(Acquire) < !key && self.sent.fetch_max(!key, AcqRel) < !key
    }

    /// For anybody. Read this before what the receiver publishes, and no message is missed.
    #[inline(always)]
    pub fn get(&self) -> Option<u64> {
        // These pair with `take` and with `forget`.
        let inverted = self.sent.load(Acquire).max(self.taken.load(Acquire));
        (inverted != 0).then_some(!inverted)
    }

    /// For the receiver, before it takes the messages.
    #[inline]
    pub fn take(&self) {
        let taken = self.taken.load(Relaxed);
        let _none_was_sent = self.sent.fetch_update(AcqRel, Acquire, |sent| {
            (sent != 0).then(|| self.taken.store(taken.max(sent), Release)).map(|()| 0)
        });
    }

    /// For the receiver, once it has published. Says whether there was a key.
    #[inline]
    pub fn forget(&self) -> bool {
        let had_key = self.taken.load(Relaxed) != 0;
        if had_key {
            self.taken.store(0, Release);
        }
        had_key
    }
}
