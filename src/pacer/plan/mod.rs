//! One pacer's decisions. This code is handed clock readings, and never reads a clock or sleeps.
//!
//! `sequence` orders the ticks, events and limits, `choice` says whether the next is due, and
//! `delivery` applies the overrun policy and moves on.

mod agenda;
mod choice;
mod delivery;
mod overrun;
mod sequence;

pub(super) use agenda::Event;
pub(super) use choice::{Choice, Verdict, Wait};
pub(super) use delivery::Delivery;
pub use overrun::Overrun;

pub(super) use sequence::Source;

use sequence::Sequence;

use super::participant::Participant;
use crate::sync::Slots;
use crate::timeline::{Follower, Instant, State, Timing};
use crate::{AnyTicker, Result, Time};

pub(super) struct Planner {
    pub sequence: Sequence,
    pub overrun: Overrun,
    /// When the host first asked for the next step.
    asked: Option<Instant>,
    /// When it first asked for the last one. Steps at one time share a deadline, so that counts.
    asked_before: Option<Instant>,
    /// While a due step waits behind injections: the serial number of the first that waits for it.
    cutoff: Option<u64>,
    /// Whether the last step was an injection.
    pub follows_injection: bool,
}

/// All that a decision depends on, besides the planner itself.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub state: &'a State,
    /// The one that the pacer is in, which on a shared timeline may have ended.
    pub generation: u64,
    pub clock: Instant,
    pub limit: Option<Time>,
    pub slots: &'a Slots,
    /// On a shared timeline.
    pub follower: Option<&'a Follower>,
}

impl<'a> Situation<'a> {
    #[inline(always)]
    pub fn of(
        state: &'a State,
        slots: &'a Slots,
        participant: &'a Option<Participant>,
        limit: Option<Time>,
        clock: Instant,
    ) -> Self {
        let follower = participant.as_ref().map(|participant| &participant.follower);
        let generation = follower.map_or(state.generation, Follower::generation);
        Self { state, generation, clock, limit, slots, follower }
    }
}

impl Planner {
    pub fn new(ticker: Option<AnyTicker>, capacity: usize) -> Result<Self> {
        Ok(Self {
            sequence: Sequence::new(ticker, capacity)?,
            overrun: Overrun::default(),
            asked: None,
            asked_before: None,
            cutoff: None,
            follows_injection: false,
        })
    }

    /// Notes that the host is ready for the next step.
    #[inline(always)]
    pub fn ask(&mut self, clock: Instant) {
        self.asked.get_or_insert(clock);
    }

    pub fn has_asked(&self) -> bool {
        self.asked.is_some()
    }

    /// Comes before the line changes. A step that was asked for in time stays so, wherever the
    /// change puts its deadline.
    pub fn leave_line(&mut self, state: &State, generation: u64, limit: Option<Time>) {
        let next = self.sequence.planned(limit).map(|planned| planned.time);
        for (asked, time) in
            [(&mut self.asked, next), (&mut self.asked_before, Some(self.sequence.time))]
        {
            let timing = time.map(|time| state.timing(time, generation));
            if !matches!((*asked, timing), (Some(asked), Some(Timing::Deadline(due))) if asked > due)
            {
                *asked = asked.and(Some(Instant::DISTANT_PAST));
            }
        }
    }

    /// For when time is unanchored.
    pub fn forget_clock(&mut self) {
        (self.asked, self.asked_before, self.cutoff) = (None, None, None);
        self.sequence.agenda.forget_dates();
    }

    pub fn restart(&mut self, time: Time) {
        self.forget_clock();
        self.sequence.restart(time);
        self.follows_injection = false;
    }

    /// Whether ticks and limits need nothing but the timeline's leave.
    pub fn is_plain(&self) -> bool {
        self.cutoff.is_none() && !self.sequence.agenda.has_injected()
    }
}
