//! Which step comes next, if any is due.

use super::agenda::Source;
use super::{Model, Phase};
use crate::calls::{Id, Ms, NEVER, Policy};

impl Model {
    pub(super) fn choose(&mut self, id: Id) -> Option<(Ms, Source)> {
        let agenda = &self.pacers[&id].agenda;
        let (time, source) = agenda.next();
        let due = self.is_due(id, time);
        let due_but_for_the_order =
            time < NEVER && (self.single_steps > 0 || time <= self.horizon(id));
        let injection = self.due_injection(id).filter(|&(at, index)| {
            let sent_earlier = matches!(source, Source::Event(event) if event < index);
            let gives_way = agenda.events[index].gives_way || sent_earlier && at == time;
            !(due_but_for_the_order && gives_way && self.either())
        });
        let is_held = || self.pacers[&id].injection().is_some_and(|at| !self.order_allows(id, at));
        let chosen = match injection {
            Some((at, index)) => (at, Source::Event(index)),
            // It may keep its place behind an injection that is held.
            None if due && self.shared() && is_held() && self.either() => {
                return None;
            }
            None if due => (self.skip(id, time, source), source),
            None => return None,
        };
        if self.may_yield(id, chosen.0, injection.is_some()) && self.either() {
            self.pacer(id).yielded = true;
            return None;
        }
        self.pacer(id).passed_over = injection.is_some() && due_but_for_the_order;
        Some(chosen)
    }

    pub(super) fn is_due(&self, id: Id, time: Ms) -> bool {
        time < NEVER && time <= self.horizon(id) && self.order_allows(id, time)
    }

    /// The latest time at which the clock and the controls let this pacer have a step.
    fn horizon(&self, id: Id) -> Ms {
        let pacer = &self.pacers[&id];
        if let Some((cut, _)) = pacer.restart {
            return cut;
        }
        match self.phase {
            Phase::Starting | Phase::Restarting | Phase::Untied => -NEVER,
            Phase::Over => self.now,
            Phase::Going => self.pause_at.min(match self.position() {
                Some(position) => position,
                None if self.is_before_start() && !self.pace.paused => -NEVER,
                None if pacer.role.observer => self.cut(),
                None if !self.pace.paused => NEVER,
                None if self.shared() => self.next_cut().unwrap_or(self.cut()),
                None if self.single_steps > 0 => NEVER,
                None => -NEVER,
            }),
        }
    }

    /// The time of the first injection and its place in the inbox, if it can come now.
    fn due_injection(&self, id: Id) -> Option<(Ms, usize)> {
        let pacer = &self.pacers[&id];
        let index = pacer.agenda.next_injection()?;
        let time = self.time_of_injection(id, index);
        let is_going = self.phase == Phase::Going && pacer.restart.is_none();
        // It may pass the steps that the others have yet to begin, but none that is under way.
        let comes = self.members_in_the_way(id, time).next().is_none()
            && (is_going || self.either())
            && (self.order_allows(id, time) || self.either());
        comes.then_some((time, index))
    }

    /// "Where the simulation stood" is `now` or the clock, and is held between two steps.
    fn time_of_injection(&self, id: Id, index: usize) -> Ms {
        let agenda = &self.pacers[&id].agenda;
        let event = agenda.events[index];
        let clock = event.sent_at.filter(|&at| at > -NEVER).unwrap_or(event.time);
        let mut times =
            vec![event.time, clock, clock.min(self.pause_at), self.now.min(clock.max(event.time))];
        if self.on_host_clock() || self.is_irregular || !self.follows_clock() {
            times.push(self.position().unwrap_or(self.cut()).min(self.pause_at));
        }
        if self.pace.speed.is_infinite() && self.pause_at < agenda.next().0 {
            times.push(self.pause_at);
        }
        let time =
            self.one_among(times.into_iter().map(|time| agenda.between_steps(time))).unwrap();
        match agenda.next() {
            // It needs an earlier nanosecond to pass an event that was sent before it.
            (at, Source::Event(other)) if at == time && other < index => {
                self.one_of(time, agenda.between_steps((time * 1e6 - 1.0) / 1e6))
            }
            _ => time,
        }
    }

    /// The time of the tick that comes in place of this step.
    fn skip(&self, id: Id, mut time: Ms, source: Source) -> Ms {
        let pacer = &self.pacers[&id];
        let skips = match (pacer.policy, source, self.lag(id, time)) {
            (Policy::Skip(tolerance), Source::Tick, Some(lag)) => lag > tolerance,
            (Policy::Skip(_), Source::Tick, None) => {
                pacer.role.observer && (self.pace.speed.is_infinite() || self.either())
            }
            _ => false,
        };
        if !skips {
            return time;
        }
        // It may stop short of an injection, its own or another member's.
        let agenda = &pacer.agenda;
        let injected = agenda.next_injection().map(|index| agenda.events[index]);
        let stops = injected.into_iter().flat_map(|event| [event.time, event.sent_at.unwrap()]);
        let last = self.one_among(stops.chain([NEVER])).unwrap().min(agenda.limit);
        let yields_to: Vec<_> = self
            .members()
            .filter(|&(other, m)| other != id && m.injection().is_some() && self.either())
            .collect();
        loop {
            let later = agenda.tick_after(time).0;
            let passes_a_step = later > last || later >= agenda.next_scheduled().0;
            if passes_a_step
                || !self.is_due(id, later)
                || yields_to
                    .iter()
                    .any(|(_, member)| member.injection_goes_before(pacer.role, later))
            {
                return time;
            }
            time = later;
        }
    }
}
