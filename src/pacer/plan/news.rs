//! Taking in what the controls did since the pacer last looked.

use super::{Planner, Timeline};
use crate::pacer::dial::Dial;
use crate::pacer::shared::{SlotId, Slots};
use crate::pacer::speed::{Distance, FRACTION_BITS, Wall, distance_to, time_at};
use crate::{Error, Result, Time};

pub(in crate::pacer) struct News {
    pub dial: Dial,
    /// The newest event, which links to the older ones.
    pub events: Option<SlotId>,
    pub resets: u64,
    /// Whether the senders' stamps are from the pacer's clock. If not, all is dated `now`.
    pub stamped: bool,
    /// A reading of the pacer's clock, taken after the rest.
    pub now: Wall,
}

impl Planner {
    /// Finds what would make a wait fail, before that wait changes anything.
    #[inline]
    pub fn check(&mut self, limit: Option<Time>) -> Result<()> {
        if limit.is_some_and(|limit| limit < self.sequence.time) {
            return Err(Error::Past);
        }
        self.sequence.ask_ticker()
    }

    /// Ties the current time to the clock reading `wall`. The news so far is how things start.
    pub fn anchor(&mut self, wall: Wall, news: &News, slots: &Slots) {
        let time = self.sequence.time;
        self.adopt(news.dial);
        self.timeline = Timeline { wall, position: distance_to(time), pace: news.dial.pace() };
        (self.anchored, self.started, self.settled) = (true, false, news.now);
        for slot in slots.oldest_first(news.events) {
            self.sequence.agenda.add(slots, slot, time);
        }
        self.stats.follow_resets(news.resets);
        self.set_baseline(news.now);
    }

    /// For an anchored pacer that has passed `check`.
    pub fn absorb(&mut self, news: &News, slots: &Slots, limit: Option<Time>) {
        // The old line holds up to `known`. From there on, the odometer says how far time went.
        let known = match (news.stamped, self.started) {
            (true, _) => self.timeline.wall.max(self.settled),
            (false, true) => news.now,
            (false, false) => self.timeline.wall.max(news.now),
        };
        let position = self.position_at(known);

        let odometer = self.dial.odometer_at(known);
        let position_by_dial = |wall| {
            let since =
                if news.stamped { news.dial.odometer_at(wall).wrapping_sub(odometer) } else { 0 };
            (position + (since as i128).max(0) as Distance).min(distance_to(Time::MAX))
        };

        let (present, mileage) = (position_by_dial(news.now), news.dial.mileage_at(news.now));
        for slot in slots.oldest_first(news.events) {
            let age =
                if news.stamped { mileage.wrapping_sub(slots[slot].mark()) as i64 } else { 0 };
            let sent_at = present.saturating_sub((age.max(0) as Distance) << FRACTION_BITS);
            self.sequence.agenda.add(slots, slot, time_at(sent_at.max(position)));
        }

        if self.stats.follow_resets(news.resets) {
            self.set_baseline(news.now);
        }
        if news.dial != self.dial {
            let stamp = if news.stamped { news.dial.stamp.into() } else { known };
            let line = Timeline {
                wall: known.max(stamp),
                position: position_by_dial(stamp),
                pace: news.dial.pace(),
            };
            self.change_course(line, known, news.dial, limit);
        }
    }

    /// Goes on along `line`, less any backlog.
    fn change_course(&mut self, mut line: Timeline, known: Wall, dial: Dial, limit: Option<Time>) {
        if let Some(planned) = self.sequence.planned(limit)
            && let next = distance_to(planned.time)
            && let Some(backlog) = line.position.checked_sub(next)
        {
            let deadline = self.timeline.deadline(planned.time);
            // A host that is merely still waking up for its step is not behind. Forgiving that
            // would make a dragged slider lose a little time at every tick.
            let waking = dial.toggles == self.dial.toggles
                && self.asked.is_some_and(|asked| asked <= deadline)
                && backlog < next - distance_to(self.sequence.time);
            if !waking && line.position > self.timeline.position {
                line.position = next;
                // The speed may have changed more than once, and then the wall time is the bound.
                let at_old_speed =
                    self.dial.speed.finite().map_or(0, |speed| speed.time_for(backlog));
                self.stats.forgive(at_old_speed.min(line.wall - known.min(deadline)));
            }
        }
        (self.timeline, self.asked_before) = (line, None);
        self.adopt(dial);
        self.set_baseline(line.wall);
    }

    fn adopt(&mut self, dial: Dial) {
        if dial.toggles != self.dial.toggles {
            self.steps_taken = 0;
        }
        self.dial = dial;
    }

    fn set_baseline(&mut self, wall: Wall) {
        self.stats.set_baseline(wall.max(self.timeline.wall), time_at(self.position_at(wall)));
    }

    /// Where the clock puts the simulation, or where steps have taken it if that is further.
    pub(super) fn position_at(&self, wall: Wall) -> Distance {
        self.timeline.position_at(wall).max(distance_to(self.sequence.time))
    }
}
