//! A timeline that several pacers follow: on the heap for threads, or in a file for processes.
//!
//! The same code runs on both. `memory` is the layout, `naming` finds and makes named timelines,
//! `membership` has pacers join, leave and die, and `follower` takes one pacer's turns in the `order`.

mod follower;
mod listing;
mod membership;
mod memory;
mod naming;
mod order;
mod waking;

pub(crate) use follower::{Follower, Hold};
pub use listing::Activity;
pub(crate) use memory::{PLACES, Stage};
pub(crate) use order::Rank;

use memory::{Contents, Memory, Place};

use super::access::TimelineRef;
use super::port::{Port, TraceRing};
use super::progress::Extent;
use super::state::State;
use super::units::{Instant, Span};
use crate::sync::Writer;
use crate::sys::atomic::AtomicU32;
use crate::sys::atomic::Ordering::SeqCst;
use crate::sys::{self, Lock, Parker, SharedFile, Timer};
use crate::{Error, Result, Time};

/// One `open` or `attach`: this process's way to the timeline, which its handles share.
pub(crate) struct Shared {
    storage: Storage,
    /// Numbers this connection among all that the timeline has had. It is not zero.
    number: u64,
    /// For the descriptors of this connection's pacers, by place.
    timers: [Timer; PLACES],
}

enum Storage {
    Heap {
        memory: Box<Memory>,
        /// By place.
        parkers: Vec<Parker>,
        /// 1 until the handle from `open` is freed.
        is_open: AtomicU32,
    },
    File {
        file: SharedFile<Contents>,
        parker: Parker,
        /// On the connection's number. Others can tell by it that this process lives.
        alive: Option<Lock>,
    },
}

impl Shared {
    #[inline(always)]
    pub fn timeline(&self) -> TimelineRef<'_> {
        TimelineRef::Shared(self)
    }

    /// Fails in a forked child, whose parent's place this is.
    #[inline(always)]
    pub fn check_process(&self) -> Result<()> {
        if self.file().is_some_and(SharedFile::is_inherited) { Err(Error::Closed) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn is_named(&self) -> bool {
        self.file().is_some()
    }

    /// Processes in different time namespaces read the monotonic clock with different offsets.
    #[inline(always)]
    pub fn clock_offset(&self) -> Span {
        Span::from_nanos(self.file().map_or(0, SharedFile::clock_offset).into())
    }

    #[inline(always)]
    pub fn instant(&self, monotonic: u64) -> Instant {
        Instant::from_nanos(monotonic) - self.clock_offset()
    }

    /// The time that the timeline was opened with, and how many members it waits for.
    pub fn opened_with(&self) -> (Time, u32) {
        let [secs, nanos, members] = self.memory().opened_with.read();
        (Time::new(secs, nanos).unwrap_or_default(), members as u32)
    }

    #[inline(always)]
    pub fn port(&self, place: usize) -> &Port {
        &self.place(place).port
    }

    /// Only a named timeline has them.
    #[inline]
    pub fn trace(&self, place: usize) -> Option<&TraceRing> {
        self.file().map(|file| &file.traces[place % PLACES])
    }

    #[inline(always)]
    pub(super) fn memory(&self) -> &Memory {
        match &self.storage {
            Storage::Heap { memory, .. } => memory,
            Storage::File { file, .. } => &file.memory,
        }
    }

    #[inline(always)]
    fn file(&self) -> Option<&SharedFile<Contents>> {
        match &self.storage {
            Storage::Heap { .. } => None,
            Storage::File { file, .. } => Some(file),
        }
    }

    #[inline(always)]
    fn place(&self, place: usize) -> &Place {
        &self.memory().places[place % PLACES]
    }

    #[inline(never)]
    pub(super) fn read(&self) -> (u64, State) {
        let (version, words) = self.memory().state.read();
        (version, State::from_shared_words(words))
    }

    #[inline(never)]
    pub(super) fn write(&self, change: &mut dyn FnMut(&mut State) -> bool) -> Result<bool> {
        self.memory().state.update(self, |words| {
            let mut state = State::from_shared_words(words);
            change(&mut state).then(|| state.to_shared_words())
        })
    }

    /// Makes each pacer that is about to take a step check it again. Returns the count before.
    #[inline]
    pub fn interrupt(&self) -> u64 {
        // Pairs with the fence in `Follower::claim`: that sees this, or what follows sees the claim.
        let before = self.memory().signals.interrupts.fetch_add(1, SeqCst);
        sys::atomic::fence(SeqCst);
        before
    }

    #[inline(never)]
    pub(super) fn extent(&self, state: &State) -> Extent {
        let (roster, mut extent) = (state.roster.unwrap_or_default(), Extent::EMPTY);
        for index in places_in(roster.members | roster.observers) {
            let place = self.place(index);
            let (sent, status) = (place.port.scheduled.earliest(), place.status());
            if status.generation != state.generation {
                continue;
            }
            if roster.members >> index & 1 != 0 {
                extent.add_member(status.progress, sent, place.rank().lookahead());
            }
            extent.reached = extent.reached.max(status.progress.time);
        }
        extent
    }

    fn is_alive(&self, connection: u64) -> bool {
        connection == self.number
            || connection != 0 && self.file().is_some_and(|file| file.is_locked(connection))
    }
}

impl Writer for Shared {
    #[inline]
    fn number(&self) -> u64 {
        self.number
    }

    fn is_gone(&self, number: u64) -> bool {
        !self.is_alive(number)
    }

    /// Damaged memory could make every copy look as if it were in use.
    fn is_patient(&self, tries: u32) -> bool {
        self.file().is_none() || tries < 100
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Storage::File { file, alive, .. } = &mut self.storage
            && file.is_inherited()
        {
            std::mem::forget(alive.take());
        }
    }
}

/// The places in a set.
#[inline(always)]
fn places_in(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(set)?.trailing_zeros();
        set &= set - 1;
        Some(lowest as usize)
    })
}
