//! Bringing the pacer up to date: the clock, the timeline's state and new events.

use super::Pacer;
use super::link::{Home, gate_words};
use crate::sync::SlotId;
use crate::timeline::{Instant, Next, Progress, Stage};
use crate::{Result, Time, sys};

/// Filing more events than this takes long enough to show in a lag.
const MANY_EVENTS: u64 = 8;

/// The monotonic clock, and the timeline's at about the same moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub real: u64,
    pub clock: Instant,
}

impl Pacer {
    /// Takes in the news, and finishes the last step. `known` stands in for a new reading. Returns
    /// the reading, and whether so much has happened since that it is out of date.
    #[inline(always)]
    pub(super) fn observe(
        &mut self,
        limit: Option<Time>,
        known: Option<Reading>,
    ) -> Result<(Reading, bool)> {
        if let Some(participant) = &mut self.participant {
            participant.follower.note_interrupts();
        }
        // The news comes first, so that none of it is from after the reading.
        let has_mail = self.has_mail();
        let mail = if has_mail { self.take_mail() } else { None };
        self.refresh_state();
        let reading = match known {
            Some(known) => Ok(known),
            None => self.read_clock(),
        };
        let mut is_stale = false;
        if let (Some(_), Ok(now), Home::Private(private)) = (&self.clock, reading, &self.link.home)
        {
            private.publish_reading(now.clock);
        }
        // The mail is taken, so it is filed even if the reading has failed.
        if mail.is_some() {
            is_stale = self.file(mail) > MANY_EVENTS;
        }
        let now = reading.inspect_err(|_| self.announce_again())?;
        if self.planner.sequence.agenda.has_undated() {
            self.planner.sequence.agenda.date(&self.link.slots, self.state.clock_time(now.clock));
        }
        if self.tracer.is_open() {
            self.tracer.end(self.link.trace(), now.clock);
        }
        // A lone pacer's last step has mostly announced this one.
        if has_mail
            || self.participant.is_some()
            || self.next == Next::Unknown
            || limit != self.limit
        {
            self.limit = limit;
            let next = self.planner.sequence.next(limit);
            is_stale |= self.announce(next, Stage::Asking);
        }
        if self.state.needs_resolving(now.clock) || self.state.awaits_start() {
            is_stale |= self.resolve_and_start(now)?;
        }
        let was_reset = self.stats.follow_resets(self.link.port());
        if was_reset || self.counts != self.state.counts {
            self.follow_change(now, was_reset)?;
        }
        Ok((now, is_stale))
    }

    /// Whether anything has happened that a pacer which is waiting should look at.
    #[inline(always)]
    pub(super) fn has_news(&self) -> bool {
        self.has_mail()
            || self.link.timeline().version() != self.version
            || self.participant.as_ref().is_some_and(|participant| participant.follower.has_halt())
    }

    #[inline(always)]
    fn has_mail(&self) -> bool {
        self.link.gate.has_news() || self.link.port().scheduled.keys.get().is_some()
    }

    #[inline]
    fn take_mail(&self) -> Option<SlotId> {
        self.link.port().scheduled.keys.take();
        self.link.gate.take()
    }

    #[inline]
    fn file(&mut self, newest: Option<SlotId>) -> u64 {
        let by_host = self.clock.as_ref().filter(|_| newest.is_some());
        let by_host =
            by_host.map(|_| self.state.clock_time(self.link.timeline().clock(self.state.clock)));
        self.planner.sequence.agenda.add(&self.link.slots, newest, by_host)
    }

    /// Files every event that has been accepted, outside a wait. Announce the next step afterwards.
    pub(super) fn file_mail(&mut self) {
        if self.has_mail() {
            let newest = self.take_mail();
            self.file(newest);
        }
    }

    /// Publishes the next step. Says whether that took a system call.
    #[inline(always)]
    pub(super) fn announce(&mut self, next: Next, stage: Stage) -> bool {
        let woke = match &mut self.participant {
            Some(participant) => participant.follower.publish(next, stage),
            None if next == self.next => false,
            None => {
                let progress = Progress { time: self.time(), next };
                self.link.gate.publish(gate_words(progress, self.stats.figures.ticks));
                false
            }
        };
        self.next = next;
        self.forget_filed() | woke
    }

    /// Once the next step is published, the filed events need not hold anybody up by themselves.
    #[inline(always)]
    pub(super) fn forget_filed(&self) -> bool {
        self.link.port().scheduled.keys.forget()
            && self
                .participant
                .as_ref()
                .is_some_and(|participant| participant.follower.wake_unheld())
    }

    /// Publishes the next step after a change outside a wait. One that was unknown stays so.
    #[inline(never)]
    pub(super) fn announce_again(&mut self) {
        let stage = self
            .participant
            .as_ref()
            .map_or(Stage::Working, |participant| participant.follower.stage());
        let next = if self.next == Next::Unknown {
            self.next
        } else {
            self.planner.sequence.next(self.limit)
        };
        self.announce(next, stage);
    }

    #[inline(always)]
    pub(super) fn refresh_state(&mut self) {
        if self.link.timeline().version() != self.version {
            self.read_state();
        }
    }

    #[inline(never)]
    fn read_state(&mut self) {
        let (version, state) = self.link.timeline().read();
        if state.counts.changes != self.state.counts.changes {
            let generation = self.generation();
            self.planner.leave_line(&self.state, generation, self.limit);
        }
        if state.awaits_start() && !self.state.awaits_start() {
            self.stats.time_load_from(state.paced);
        }
        (self.version, self.state) = (version, state);
    }

    #[inline(always)]
    pub(super) fn read_clock(&mut self) -> Result<Reading> {
        let real = sys::now();
        let clock = match &mut self.clock {
            Some(clock) => clock.read()?,
            None => Instant::from_nanos(real) - self.link.clock_offset(),
        };
        Ok(Reading { real, clock })
    }
}
