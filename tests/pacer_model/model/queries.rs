//! The calls that only look.

use simtick::{Error, Result, State};

use super::pacer::{Doing, Halt, Pacer};
use super::{Model, Phase};
use crate::calls::{Activity, Answer, Id, Ms, NEVER, Settings};

impl Model {
    /// Makes the wait on a copy.
    pub(super) fn try_wait(&self, id: Id, limit: Option<Ms>) -> (Result<Answer>, Self) {
        let mut copy = self.clone();
        let answer = copy.wait(id, limit);
        self.choices.met.set(copy.choices.met.get());
        (answer, copy)
    }

    pub(super) fn time_left(&self, id: Id, limit: Option<Ms>) -> Result<Ms> {
        let pacer = &self.pacers[&id];
        let (answer, copy) = self.try_wait(id, limit);
        // A wait may be called for that only starts time, or tells the others what is to come.
        let starts = self.phase != copy.phase;
        let tells = pacer.doing == Doing::Stopped || pacer.restart.is_some();
        if pacer.doing == Doing::Joining || (starts || tells || !pacer.ready) && self.either() {
            return self.one_of(Ok(0.0), answer.map(|_| 0.0));
        }
        // Only a wait gives an injection its place in the order, or moves it to an earlier limit.
        let has_news = answer? != Answer::Timeout;
        let is_unplaced = pacer.injection().is_some()
            && (!has_news || limit.is_some_and(|limit| limit < pacer.next()));
        if self.shared() && is_unplaced && self.either() {
            return Ok(self.one_of(0.0, NEVER));
        }
        if has_news {
            return Ok(0.0);
        }
        let next = copy.pacers[&id].next();
        let is_allowed = next < NEVER && next <= copy.pause_at;
        let is_running = copy.phase == Phase::Going && !copy.pace.paused;
        Ok(match copy.position() {
            Some(position) if is_allowed && position < next => (next - position) / copy.pace.speed,
            None if is_allowed && is_running && copy.is_before_start() => {
                copy.anchor.0 - copy.reading
            }
            _ => NEVER,
        })
    }

    /// It never goes back. On a shared timeline that binds the next pause too.
    pub(super) fn read_now(&mut self) -> Ms {
        if self.shared() {
            self.fix_now();
        }
        if self.is_at_pause_at() {
            self.returned = self.returned.max(self.pause_at);
            self.maybe_reach_by_reading();
        }
        self.returned = self.returned.max(self.now);
        self.returned
    }

    pub(super) fn snapshot(&self, id: Option<Id>, listed: bool) -> Answer {
        let pacer = id.map(|id| &self.pacers[&id]);
        let reached = self.is_at_pause_at();
        let state = match pacer.map_or(self.halted, |pacer| self.shows_halted(pacer, listed)) {
            true => State::Halted,
            false if self.wanted.paused || reached => State::Paused,
            false => State::Running,
        };
        let time =
            pacer.map_or(if reached { self.pause_at } else { self.now }, |pacer| pacer.agenda.time);
        let started = self.phase == Phase::Going || self.phase == Phase::Untied && self.either();
        Answer::Snapshot(
            Settings { time, state, speed: self.wanted.speed, started },
            pacer.map(|pacer| self.statistics(pacer, state == State::Paused)),
        )
    }

    /// A halt that has been cleared may or may not show for a pacer that is yet to be told of it. A
    /// list may learn of a pacer's own halt, and of its clearing, only from that pacer's next wait.
    fn shows_halted(&self, pacer: &Pacer, listed: bool) -> bool {
        let in_force = self.halted || pacer.own_halt != Halt::None;
        let last_wait = self.halted || pacer.doing == Doing::Stopped;
        self.one_of(pacer.is_halted(), if listed { last_wait } else { in_force })
    }

    pub(super) fn list(&self, id: Id) -> Result<Answer> {
        if self.phase == Phase::Over {
            return Err(Error::Closed);
        }
        let all = self.pacers.keys().copied().collect();
        Ok(Answer::Listed {
            all,
            activity: self.activity(id),
            snapshot: Box::new(self.snapshot(Some(id), true)),
        })
    }

    fn activity(&self, id: Id) -> Activity {
        let pacer = &self.pacers[&id];
        let next = pacer.next();
        let at_rest = self.pace.paused && self.single_steps == 0 && next > self.cut()
            || self.is_at_pause_at() && next > self.pause_at;
        let is_early = next > self.position().unwrap_or(NEVER).min(self.pause_at)
            || self.is_before_start() && !self.pace.paused;
        // An injection, or a ticker that has not been asked yet, has no fixed place in the order.
        let is_unsure =
            !pacer.known || self.pacers.values().any(|pacer| pacer.injection().is_some());
        match pacer.doing {
            // A halt may show before a wait has reported it.
            _ if pacer.is_halted() && self.either() => Activity::Halted,
            Doing::Stopped => self.one_of(Activity::Halted, Activity::Working),
            Doing::Joining | Doing::Working => Activity::Working,
            _ if pacer.restart.is_some_and(|(cut, _)| next > cut) => {
                self.one_of(Activity::Waiting, Activity::Starting)
            }
            _ if self.phase != Phase::Going && pacer.restart.is_none() => Activity::Starting,
            _ if is_unsure && self.either() => {
                let others = self.members().filter(|&(other, _)| other != id);
                others.fold(Activity::Waiting, |so_far, (by, _)| {
                    self.one_of(so_far, Activity::HeldBy(by))
                })
            }
            _ if at_rest && pacer.restart.is_none() => Activity::Paused,
            _ if next == NEVER => Activity::Idle,
            _ if is_early && pacer.restart.is_none() => Activity::Waiting,
            _ => self.holder(id, next).map_or(Activity::Waiting, Activity::HeldBy),
        }
    }

    /// One of the earliest members that hold this pacer's step at `time`.
    fn holder(&self, id: Id, time: Ms) -> Option<Id> {
        let earliest = self.earlier_members(id, time).map(|(_, from)| from).fold(NEVER, Ms::min);
        let holders = self.earlier_members(id, time).filter(|&(_, from)| from == earliest);
        let holders = holders.map(|(holder, _)| holder).chain(self.members_in_the_way(id, time));
        holders.reduce(|first, second| self.one_of(first, second))
    }
}
