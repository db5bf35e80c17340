//! How any thread wakes one listener, with no system call unless that is listening.
//!
//! The listener says that it listens, and then looks for news. A sender makes its news with a
//! `SeqCst` update or fence, and then looks for a listener. So one of them sees the other.

use crate::sys::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use crate::sys::atomic::{AtomicU32, fence};
use crate::sys::{Parker, atomics};

const PARKED: u32 = 1;
const POLLING: u32 = 2;
const ONE_WAKE: u32 = 4;

atomics! {
    pub(crate) struct Signal {
        /// The ways in which the listener listens, under a count of its calls and of wakes.
        word: AtomicU32,
        /// How often senders have begun to make the descriptor readable, and have done so.
        alerts_begun: AtomicU32,
        alerts_done: AtomicU32,
    }
}

impl Signal {
    /// Every sender does this until one has done it. Otherwise the first one's preemption would
    /// delay the rest.
    #[inline(always)]
    pub fn notify(&self, parker: &Parker, alert: impl FnOnce()) {
        let word = self.word.load(SeqCst);
        if word & (PARKED | POLLING) != 0 {
            self.wake(word, parker, alert);
        }
    }

    #[inline(never)]
    fn wake(&self, word: u32, parker: &Parker, alert: impl FnOnce()) {
        if word & PARKED != 0 {
            let woken = self.word.fetch_add(ONE_WAKE, Relaxed).wrapping_add(ONE_WAKE);
            parker.unpark(&self.word);
            // This spares later senders the call, unless the listener has parked again meanwhile.
            let _ = self.word.compare_exchange(woken, woken & !PARKED, Relaxed, Relaxed);
        }
        if word & POLLING != 0 {
            // Both pair with `alerts`, and keep the alert between them.
            self.alerts_begun.fetch_add(1, AcqRel);
            alert();
            self.alerts_done.fetch_add(1, AcqRel);
        }
    }

    /// Sleeps until a wake, for the nanoseconds that `timeout` gives, or less. It does not sleep
    /// unless `is_quiet`.
    #[inline]
    pub fn park(
        &self,
        parker: &Parker,
        is_quiet: impl FnOnce() -> bool,
        timeout: impl FnOnce() -> Option<u64>,
    ) {
        let word = self.listen(PARKED);
        if is_quiet() {
            parker.park(&self.word, word, timeout());
        }
        self.word.fetch_and(!PARKED, Relaxed);
    }

    /// Asks senders to alert the descriptor. Look for news afterwards.
    pub fn start_polling(&self) {
        self.listen(POLLING);
    }

    pub fn stop_polling(&self) {
        self.word.fetch_and(!POLLING, Relaxed);
    }

    /// Forgets a listener that died.
    pub fn reset(&self) {
        self.word.fetch_and(!(PARKED | POLLING), Relaxed);
    }

    /// How many alerts there have been, unless one is under way.
    pub fn alerts(&self) -> Option<u32> {
        let done = self.alerts_done.load(Acquire);
        (self.alerts_begun.load(Acquire) == done).then_some(done)
    }

    fn listen(&self, way: u32) -> u32 {
        let listening = |word: u32| (word | way).wrapping_add(ONE_WAKE);
        let (Ok(word) | Err(word)) =
            self.word.fetch_update(SeqCst, Relaxed, |word| Some(listening(word)));
        fence(SeqCst);
        listening(word)
    }
}
