//! What a pacer and its controls share. Nothing here takes a lock or allocates.

use std::sync::OnceLock;

use super::plan::Event;
use crate::heap::Arc;
use crate::sync::{Flag, Slots};
use crate::sys::{Parker, Timer};
use crate::timeline::{
    Port, Private, Progress, ProgressGate, Shared, Span, TimelineRef, TraceRing,
};
use crate::{Error, Result, Time};

pub(super) struct Link {
    /// Carries events, halts and wakes to the pacer, and its progress back.
    pub gate: ProgressGate,
    /// The inbox. An event keeps its slot from being sent until it is delivered or cancelled.
    pub slots: Slots,
    pub home: Home,
    /// A named timeline has one in its shared memory instead.
    pub own_trace: OnceLock<Box<TraceRing>>,
}

/// The timeline that the pacer follows.
pub(super) enum Home {
    Private(Private),
    Shared { shared: Arc<Shared>, place: usize },
}

/// What the gate publishes: a snapshot finds the count there while steps go unclocked.
#[inline(always)]
pub(super) fn gate_words(progress: Progress, ticks: u64) -> [u64; 4] {
    let [secs, nanos, next] = progress.to_words();
    [secs, nanos, next, ticks]
}

#[inline(always)]
pub(super) fn from_gate_words([progress @ .., ticks]: [u64; 4]) -> (Progress, u64) {
    (Progress::from_words(progress), ticks)
}

impl Link {
    pub fn new(home: Home, slots: Slots, start: Time) -> Self {
        let gate = ProgressGate::new(gate_words(Progress::standing_at(start), 0));
        Self { gate, slots, home, own_trace: OnceLock::new() }
    }

    #[inline(always)]
    pub fn timeline(&self) -> TimelineRef<'_> {
        match &self.home {
            Home::Private(private) => TimelineRef::Private(private, &self.gate),
            Home::Shared { shared, .. } => TimelineRef::Shared(shared),
        }
    }

    #[inline(always)]
    pub fn shared(&self) -> Option<&Shared> {
        match &self.home {
            Home::Private(_) => None,
            Home::Shared { shared, .. } => Some(shared),
        }
    }

    #[inline(always)]
    pub fn port(&self) -> &Port {
        match &self.home {
            Home::Private(private) => private.port(),
            Home::Shared { shared, place } => shared.port(*place),
        }
    }

    pub fn parker(&self) -> &Parker {
        match &self.home {
            Home::Private(private) => private.parker(),
            Home::Shared { shared, place } => shared.parker(*place),
        }
    }

    pub fn timer(&self) -> &Timer {
        match &self.home {
            Home::Private(private) => &private.timer,
            Home::Shared { shared, place } => shared.timer(*place),
        }
    }

    #[inline(always)]
    pub fn trace(&self) -> Option<&TraceRing> {
        let in_file = match &self.home {
            Home::Private(_) => None,
            Home::Shared { shared, place } => shared.trace(*place),
        };
        in_file.or_else(|| self.own_trace.get().map(|ring| &**ring))
    }

    /// What to add to the timeline's instants to get this process's readings.
    #[inline(always)]
    pub fn clock_offset(&self) -> Span {
        self.shared().map_or(Span::ZERO, Shared::clock_offset)
    }

    #[inline(always)]
    pub fn check_process(&self) -> Result<()> {
        self.shared().map_or(Ok(()), Shared::check_process)
    }

    /// Fails once the pacer has been freed. Says whether it has a halt of its own.
    #[inline(always)]
    pub fn check(&self) -> Result<bool> {
        self.check_process()?;
        self.gate.is_halted()
    }

    #[inline]
    pub fn post(&self, flag: Flag) -> Result<()> {
        self.check_process()?;
        self.gate.post(flag).map(|()| self.notify())
    }

    #[inline]
    pub fn schedule(&self, time: Time, token: u64) -> Result<()> {
        self.check()?;
        let admit = |words| {
            if time > from_gate_words(words).0.time { Ok(()) } else { Err(Error::Past) }
        };
        admit(self.gate.read())?;
        let sent_late = self.timeline().clock_time().is_some_and(|clock_time| clock_time >= time);
        self.send(Event::Scheduled { time, sent_late }, token, |words| {
            admit(words)?;
            // From here on the present time and the other members wait for the event.
            if let (true, Some(shared)) = (self.port().scheduled.add(time), self.shared()) {
                shared.interrupt();
            }
            Ok(true)
        })
    }

    #[inline]
    pub fn inject(&self, token: u64) -> Result<()> {
        self.check()?;
        let sent_at = match self.shared() {
            Some(shared) => shared.timeline().now()?,
            None => self.timeline().clock_time().unwrap_or(Time::ZERO),
        };
        self.send(Event::Injected { sent_at }, token, |_| Ok(false))
    }

    #[inline(always)]
    fn send(
        &self,
        event: Event,
        token: u64,
        admit: impl FnMut([u64; 4]) -> Result<bool>,
    ) -> Result<()> {
        let slot = self.slots.claim().ok_or(Error::Full)?;
        self.slots[slot].set(event.to_message(token, 0));
        let pushed =
            self.gate.push(&self.slots, slot, admit).inspect_err(|_| self.slots.release(slot));
        // An event that lost the race with a step may have left its time behind, for the pacer to clear.
        self.notify();
        pushed
    }

    #[inline(always)]
    fn notify(&self) {
        match &self.home {
            Home::Private(private) => private.notify(),
            Home::Shared { shared, place } => shared.notify(*place),
        }
    }
}
