//! Choosing what comes next: a planned step, an injection, or waiting.

use super::Planner;
use super::agenda::Injected;
use super::sequence::{Planned, Source};
use crate::pacer::shared::{SlotId, Slots};
use crate::pacer::speed::{Wall, time_at};
use crate::{Error, Result, Time};

#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Verdict {
    /// This step can be delivered now.
    Due(Choice),
    /// This step falls due at this clock reading, unless there is news first.
    Until(Wall, Choice),
    /// Nothing happens unless there is news.
    Idle,
    /// The ticker has ended and nothing else is left.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::pacer) enum Choice {
    /// Single steps and steps at infinite speed have no deadline.
    Planned {
        planned: Planned,
        deadline: Option<Wall>,
    },
    Injected {
        time: Time,
        slot: SlotId,
        delays_a_due_step: bool,
    },
}

impl Planner {
    #[inline(always)]
    pub fn decide(&mut self, now: Wall, limit: Option<Time>, slots: &Slots) -> Result<Verdict> {
        self.sequence.ask_ticker()?;
        let planned = self.sequence.planned(limit);
        let verdict = planned.map(|planned| self.timing(planned, now));
        if let Some(injected) = self.sequence.agenda.first_injected(slots) {
            let latest =
                time_at(self.position_at(now)).min(planned.map_or(Time::MAX, |next| next.time));
            let time = injected.position.min(latest).max(self.sequence.time);
            let rival = planned.filter(|_| matches!(verdict, Some(Verdict::Due(_))));
            if rival.is_none_or(|rival| self.goes_first(injected, time, rival)) {
                // In a pause it overtakes an event that was sent first, so it must not share its time.
                let overtakes = planned.is_some_and(|next| next.precedes(injected, time));
                let time = time
                    .just_before()
                    .filter(|_| overtakes)
                    .unwrap_or(time)
                    .max(self.sequence.time);
                let (slot, delays_a_due_step) = (injected.slot, rival.is_some());
                return Ok(Verdict::Due(Choice::Injected { time, slot, delays_a_due_step }));
            }
        }
        match (verdict, self.sequence.ending) {
            (Some(verdict), _) => Ok(verdict),
            (None, None) => Ok(Verdict::Idle),
            (None, Some(Error::End)) => Ok(Verdict::End),
            (None, Some(error)) => Err(error),
        }
    }

    #[inline(always)]
    fn timing(&self, planned: Planned, now: Wall) -> Verdict {
        if self.dial.is_paused() {
            let granted = self.steps_taken < self.dial.granted_steps;
            return if granted {
                Verdict::Due(Choice::Planned { planned, deadline: None })
            } else {
                Verdict::Idle
            };
        }
        let deadline = self.timeline.deadline(planned.time);
        let paced = self.timeline.pace.is_some();
        let choice = Choice::Planned { planned, deadline: paced.then_some(deadline) };
        if now < deadline && (paced || !self.started) {
            Verdict::Until(deadline, choice)
        } else {
            Verdict::Due(choice)
        }
    }

    /// Injections that were here when `rival` fell due go before it, and later ones after it.
    fn goes_first(&self, injected: Injected, time: Time, rival: Planned) -> bool {
        let sent_before_rival =
            matches!(rival.source, Source::Event(event) if injected.serial < event.serial());
        let in_time = self.cutoff.is_none_or(|cutoff| injected.serial < cutoff);
        sent_before_rival || in_time && !rival.precedes(injected, time)
    }

    /// Whether ticks and limits are due whatever the clock reads, until there is news.
    pub fn can_sprint(&self) -> bool {
        self.timeline.pace.is_none()
            && !self.dial.is_paused()
            && self.started
            && self.cutoff.is_none()
            && !self.sequence.agenda.has_injected()
    }
}

impl Planned {
    /// Whether this is an event for the injection's time that was sent before it.
    fn precedes(self, injected: Injected, time: Time) -> bool {
        self.time == time
            && matches!(self.source, Source::Event(event) if event.serial() < injected.serial)
    }
}
