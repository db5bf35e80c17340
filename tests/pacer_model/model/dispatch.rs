//! Hands each call to its rule.

use simtick::{Error, Result};

use super::agenda::Event;
use super::{Model, Phase};
use crate::calls::ControlCall::*;
use crate::calls::PacerCall::*;
use crate::calls::{Answer, Call, ControlCall, Id, Ms, PacerCall, Policy, Ticks};

impl Model {
    /// Whether a run may make this call next.
    pub fn can_take(&self, call: &Call) -> bool {
        let (id, is_over) = match call {
            Call::Clock(reading) => return *reading >= self.clock || self.on_host_clock(),
            Call::Join(..) => return self.shared() || self.pacers.is_empty(),
            Call::Timeline(_) => return self.shared(),
            Call::Pacer(id, _) | Call::Control(id, _) => (id, self.phase == Phase::Over),
        };
        self.pacers.get(id).is_some_and(|pacer| match call {
            Call::Pacer(_, List | Leave) => self.shared(),
            Call::Pacer(_, Wait(_) | TimeLeft(_)) => true,
            Call::Pacer(_, Readable) => pacer.descriptor.is_some(),
            _ if is_over => false,
            // Under a host's clock the descriptor is only a hint.
            Call::Pacer(_, OpenDescriptor) => !self.on_host_clock(),
            // Deadlines counted from an odd nanosecond would need rounding.
            Call::Pacer(_, SetTicker(_) | StartAt(_)) => (pacer.agenda.time * 4.0).fract() == 0.0,
            _ => true,
        })
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<Answer> {
        let answer = match call {
            Call::Clock(reading) => {
                self.clock = *reading;
                Answer::Done
            }
            Call::Join(..) | Call::Timeline(_) if self.phase == Phase::Over => Err(Error::Closed)?,
            Call::Join(id, ticks, role) => self.join(*id, ticks, *role),
            Call::Pacer(id, call) => self.call_pacer(*id, call)?,
            Call::Control(id, call) => self.call_control(Some(*id), *call)?,
            Call::Timeline(call) => self.call_control(None, *call)?,
        };
        if !call.is_query() {
            if !self.on_host_clock() {
                self.read_clock();
            }
            self.advance_now();
            self.returned = self.returned.max(self.floor);
            match (call, &answer) {
                (Call::Pacer(id, _), Answer::Timeout) => self.pacer(*id).has_polled = true,
                _ => self
                    .pacers
                    .values_mut()
                    .for_each(|p| (p.has_polled, p.yielded) = (false, false)),
            }
        }
        Ok(answer)
    }

    fn call_pacer(&mut self, id: Id, call: &PacerCall) -> Result<Answer> {
        match *call {
            Wait(limit) => return self.poll(id, limit),
            TimeLeft(limit) => return self.time_left(id, limit).map(Answer::Left),
            List => return self.list(id),
            Readable => return Ok(Answer::Readable(self.is_readable(id))),
            Cancel(token) => {
                self.date_by_last_reading(id);
                return Ok(Answer::Cancelled(self.pacer(id).agenda.cancel(token)));
            }
            Finish(limit) => {
                self.finish(id, limit)?;
                self.maybe_single_step(id);
                self.maybe_reach_pause_at();
                self.note_finish(id);
            }
            OpenDescriptor => _ = self.pacer(id).descriptor.get_or_insert_default(),
            ClearHalt => self.clear_halt(id),
            Restart(time) => self.restart(id, time),
            StartAt(reading) => self.start_at(id, reading),
            SetTicker(ref ticks) => self.set_ticker(id, ticks),
            SetOverrun(Policy::Slip(_)) if self.pacers[&id].role.observer => {
                Err(Error::Unsupported)?
            }
            SetOverrun(policy) => self.pacer(id).policy = policy,
            Leave => self.leave(id),
        }
        Ok(Answer::Done)
    }

    /// `id` is `None` for the timeline's control.
    fn call_control(&mut self, id: Option<Id>, call: ControlCall) -> Result<Answer> {
        if matches!(call, Pause | Resume | Step(_)) {
            self.reach_pause_at();
        }
        match call {
            Now => return Ok(Answer::Now(self.read_now())),
            Snapshot => {
                if id.is_none() {
                    self.maybe_reach_by_reading();
                    self.maybe_fix_now();
                }
                return Ok(self.snapshot(id, false));
            }
            Halt => self.halt(id),
            Wake => {}
            Pause => self.pause(),
            PauseAt(time) => self.set_pause_at(time)?,
            Resume => (self.wanted.paused, self.single_steps) = (false, 0),
            Step(count) if self.wanted.paused => self.single_steps += count,
            Step(_) => {}
            SetSpeed(speed) => self.set_speed(speed),
            Schedule(time, token) => self.send(id, Some(time), token)?,
            Inject(token) => self.send(id, None, token)?,
            ResetStatistics => self.reset_statistics(id),
        }
        Ok(Answer::Done)
    }

    pub(super) fn set_ticker(&mut self, id: Id, ticks: &[Ticks]) {
        let (shared, start) = (self.shared(), self.setup.start);
        self.pacer(id).agenda.set_ticker(ticks);
        if shared {
            self.pacer(id).agenda.count_from(start);
        }
        self.pacer(id).halted_idle = false;
        // The new ticker may be left unasked until the next wait.
        self.pacer(id).known = self.pacers[&id].known && self.either();
    }

    fn send(&mut self, id: Option<Id>, time: Option<Ms>, token: u64) -> Result<()> {
        let (id, injected) = (id.ok_or(Error::Unsupported)?, time.is_none());
        if injected {
            self.maybe_reach_by_reading();
            self.maybe_fix_now();
        }
        let (time, gives_way) = (time.unwrap_or(self.now), self.pacers[&id].passed_over);
        let event = Event { token, time, injected, sent_at: None, was_late: false, gives_way };
        self.pacer(id).agenda.send(event)
    }
}
