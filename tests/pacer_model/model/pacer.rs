//! What the model knows of one pacer.

use super::agenda::Agenda;
use super::descriptor::Descriptor;
use super::statistics::Record;
use crate::calls::{Ms, NANOSECOND, NEVER, Policy, Role};

#[derive(Clone, Debug, PartialEq)]
pub struct Pacer {
    pub role: Role,
    pub agenda: Agenda,
    pub policy: Policy,
    pub doing: Doing,
    /// Whether its next step is known: it is not after a limit's step or a custom ticker's tick.
    pub known: bool,
    /// It has called `wait` or `finish` since it joined or was restarted.
    pub ready: bool,
    /// When it first asked for its next step, and for the last.
    pub asked: Option<Ask>,
    asked_before: Option<Ask>,
    /// Asks that an injection has answered. They may still count for the step that it came before.
    answered: Vec<Ask>,
    /// A wait has found a step due, and delivered an injection first.
    pub passed_over: bool,
    /// Since the last thing that happened it has waited in vain, and has done so for another's sake.
    pub has_polled: bool,
    pub yielded: bool,
    /// It had no step to come when it was last told of a halt.
    pub halted_idle: bool,
    pub own_halt: Halt,
    pub timeline_halt: Halt,
    /// A restart that it has not been told of: its last instant before that, and the new time.
    pub restart: Option<(Ms, Ms)>,
    pub descriptor: Option<Descriptor>,
    pub record: Record,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ask {
    pub reading: Ms,
    pub position: Ms,
    pub deadlines_have_moved: bool,
    /// New deadlines may make it late: its limit was already past, or the clock has been brought up.
    pub may_become_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doing {
    /// It has joined or been restarted, and has not asked for a step since.
    Joining,
    Working,
    Asking,
    /// Its last wait reported a halt.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    None,
    Sent,
    Reported,
}

impl Pacer {
    pub fn new(role: Role, time: Ms, timeline_is_halted: bool) -> Self {
        Self {
            role,
            agenda: Agenda::new(time, role.inbox),
            policy: Policy::CatchUp,
            doing: Doing::Joining,
            known: false,
            ready: false,
            asked: None,
            asked_before: None,
            answered: vec![],
            passed_over: false,
            has_polled: false,
            yielded: false,
            halted_idle: false,
            own_halt: Halt::None,
            timeline_halt: if timeline_is_halted { Halt::Sent } else { Halt::None },
            restart: None,
            descriptor: None,
            record: Record::default(),
        }
    }

    pub fn begin_again(&mut self, time: Ms) {
        self.agenda.restart(time);
        (self.restart, self.ready, self.known) = (None, false, false);
        self.forget_asks();
        self.doing = Doing::Joining;
        self.record.interrupt();
    }

    pub fn is_halted(&self) -> bool {
        self.own_halt != Halt::None || self.timeline_halt != Halt::None
    }

    /// The asks that can count for its step at `time`, which a skip has moved there from `first`.
    /// Steps at one time share a deadline, so asking for one counts for the rest.
    pub fn take_asks(&mut self, first: Ms, time: Ms, injected: bool) -> Vec<Ask> {
        if first > self.agenda.time && self.asked_before.take().is_some() {
            self.answered.clear();
        }
        let latest = self.asked.take().unwrap();
        let ask = self.asked_before.take().unwrap_or(latest);
        match injected {
            true => self.answered.extend([ask, latest]),
            false if time == first => self.asked_before = Some(ask),
            // Nobody asked for the time that a skip lands on, so it may count as asked for late.
            false => {
                self.asked_before = Some(Ask { reading: NEVER, may_become_late: true, ..latest })
            }
        }
        [&[ask], &self.answered[..]].concat()
    }

    pub fn forget_asks(&mut self) {
        (self.asked, self.asked_before, self.answered) = (None, None, vec![]);
    }

    pub fn deadlines_move(&mut self) {
        for ask in self.asked.iter_mut().chain(&mut self.asked_before).chain(&mut self.answered) {
            ask.deadlines_have_moved = true;
        }
    }

    pub fn at_work(&self) -> Option<Ms> {
        matches!(self.doing, Doing::Joining | Doing::Working).then_some(self.agenda.time)
    }

    /// The time of its earliest step that is not finished, or that it may yet have.
    pub fn unfinished(&self) -> Ms {
        let unknown = !self.known
            || self.doing == Doing::Stopped && (self.halted_idle || self.next() == NEVER);
        let earliest = if unknown { self.agenda.time + NANOSECOND } else { NEVER };
        self.at_work().unwrap_or(earliest.min(self.next()))
    }

    /// The time of its next step, other than an injection.
    pub fn next(&self) -> Ms {
        self.agenda.next().0
    }

    /// The earliest time that its first injection can have.
    pub fn injection(&self) -> Option<Ms> {
        let agenda = &self.agenda;
        agenda.next_injection().map(|index| agenda.between_steps(agenda.events[index].time))
    }
}
