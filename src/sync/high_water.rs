//! A wide number that only grows within an epoch, and that any thread raises with one exchange.
//!
//! A register holds the epoch and a base, and one word what has been added since. The base moves
//! only when the epoch changes, or the word would overflow.

use super::register::{Register, Writer};
use crate::Result;
use crate::sys::atomic::AtomicU64;
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::{self, atomics};

const RISE_BITS: u32 = 40;
const RISE_MASK: u64 = (1 << RISE_BITS) - 1;

atomics! {
    pub(crate) struct HighWater {
        /// The rise above the base, under the number of the write that set that base.
        rise: AtomicU64,
        base: Register<3>,
    }
}

/// One look at it, from which it can be raised.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// Zero in an epoch in which it has not been raised.
    pub value: u128,
    epoch: u64,
    base: Option<u128>,
    /// `rise` as it was, and as it would be at the base.
    words: [u64; 2],
}

impl HighWater {
    #[inline(always)]
    pub fn read(&self, epoch: u64) -> Level {
        // Pairs with the exchange in `raise`. It is read first, so it is of this base or an older one.
        let word = self.rise.load(SeqCst);
        let (version, words) = self.base.read();
        let at_base = Register::<3>::writes_at(version) << RISE_BITS;
        let base = base_in(words, epoch);
        let rise = if word & !RISE_MASK == at_base { word & RISE_MASK } else { 0 };
        let value = base.map_or(0, |base| base.saturating_add(rise.into()));
        Level { value, epoch, base, words: [word, at_base] }
    }

    /// False if it must be read and raised again. `is_current` says that the epoch has not ended
    /// since it was read.
    #[inline(always)]
    pub fn raise(
        &self,
        from: Level,
        to: u128,
        writer: &impl Writer,
        is_current: impl Fn() -> bool,
    ) -> Result<bool> {
        let [word, at_base] = from.words;
        match from.base.map(|base| to.saturating_sub(base)) {
            _ if to <= from.value && word & !RISE_MASK == at_base => Ok(true),
            Some(rise) if rise <= u128::from(RISE_MASK) => {
                let raised =
                    self.rise.compare_exchange(word, at_base | rise as u64, SeqCst, Relaxed);
                sys::after_update();
                Ok(raised.is_ok())
            }
            _ => self.rebase(from, to, writer, &is_current),
        }
    }

    #[cold]
    fn rebase(
        &self,
        from: Level,
        to: u128,
        writer: &impl Writer,
        is_current: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let moved = self.base.update(writer, |words| {
            (base_in(words, from.epoch) == from.base && is_current()).then_some([
                from.epoch,
                to as u64,
                (to >> 64) as u64,
            ])
        })?;
        if moved {
            // That makes the word out of date, but not so old that its number could come round again.
            let _ = self.rise.compare_exchange(from.words[0], from.words[1], SeqCst, Relaxed);
        }
        Ok(moved)
    }
}

#[inline(always)]
fn base_in([base_epoch, low, high]: [u64; 3], epoch: u64) -> Option<u128> {
    (base_epoch == epoch).then_some(u128::from(high) << 64 | u128::from(low))
}
