//! Draws a run's calls from a seed.

use fastrand::Rng;

use crate::calls::ControlCall::*;
use crate::calls::PacerCall::*;
use crate::calls::{Call, ControlCall, Id, Kind, Ms, NEVER, PacerCall, Policy, Role, Setup, Ticks};
use crate::model::Model;

const SPEEDS: [f64; 7] = [0.25, 0.5, 1.0, 1.0, 2.0, 8.0, f64::INFINITY];
const MOST_PACERS: usize = 4;

pub struct Caller {
    random: Rng,
    pub setup: Setup,
    seed: u64,
    joins: Id,
}

impl Caller {
    pub fn new(kind: Kind, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let start = [0.0, 103.0][random.usize(..2)];
        let setup = Setup { kind, start, members: random.u32(1..4) };
        Self { random, setup, seed, joins: 0 }
    }

    /// The model only keeps the arguments near the present, where they matter.
    pub fn next(&mut self, model: &Model) -> Call {
        loop {
            if let Some(call) = self.draw(model).filter(|call| model.can_take(call)) {
                return call;
            }
        }
    }

    fn draw(&mut self, model: &Model) -> Option<Call> {
        let present: Vec<Id> = model.pacers.keys().copied().collect();
        let joins_in = if present.len() < self.setup.members as usize { 3 } else { 60 };
        if present.is_empty() || present.len() < MOST_PACERS && self.one_in(joins_in) {
            self.joins += 1;
            return Some(Call::Join(self.joins - 1, self.ticks(), self.role()));
        }
        let id = self.pick(&present);
        let pacer = &model.pacers[&id];
        let near = self.pick(&[pacer.agenda.time, model.now]).ceil();
        let soon = (near + self.whole(12) * 5.0 - self.pick(&[0.0, 0.0, 0.0, 1.0, 3.0])).max(0.0);
        let limit = (self.uses("limits") && self.one_in(3)).then_some(soon);
        let token = self.random.u64(..20);
        let on_pacer = |call: PacerCall| Call::Pacer(id, call);
        let on_timeline = self.shared() && self.one_in(4);
        let on_control = |call: ControlCall| match on_timeline {
            true => Call::Timeline(call),
            false => Call::Control(id, call),
        };
        let clock = model.clock;

        Some(match self.random.u8(..200) {
            0..24 => Call::Clock(clock + self.whole(12)),
            24..27 if self.uses("stalls") => Call::Clock(clock + self.whole(100)),
            27 if self.uses("long stalls") => Call::Clock(clock + self.whole(600)),
            28 if self.uses("going back") => Call::Clock(clock - self.whole(40)),
            29..35 if self.uses("inject") => on_control(Inject(token)),
            35..41 if self.uses("schedule") => on_control(Schedule(soon, token)),
            41..45 if self.uses("speed") => on_control(SetSpeed(self.pick(&SPEEDS))),
            45..47 if self.uses("pause") => on_control(Pause),
            47..49 if self.uses("pause_at") => on_control(PauseAt(soon)),
            49..53 => on_control(Resume),
            53..57 if self.uses("step") => on_control(Step(self.random.u64(..4))),
            57 if self.uses("halt") => on_control(Halt),
            58 if self.uses("reset") => on_control(ResetStatistics),
            59 => on_control(Wake),
            60..68 if pacer.is_halted() || self.one_in(8) => on_pacer(ClearHalt),
            68..70 if self.uses("restart") => {
                on_pacer(Restart(self.pick(&[near, soon, self.setup.start])))
            }
            70 if self.uses("start_at") => on_pacer(StartAt(clock + self.whole(60) - 30.0)),
            71 if self.uses("set_ticker") => on_pacer(SetTicker(self.ticks())),
            72..76 if self.uses("policies") => on_pacer(SetOverrun(self.policy())),
            76..78 if self.uses("cancel") => on_pacer(Cancel((!self.one_in(3)).then_some(token))),
            78..86 if self.uses("finish") => on_pacer(Finish(limit)),
            86 if self.uses("leave") => on_pacer(Leave),
            87..99 => on_control(Now),
            99..107 => on_control(Snapshot),
            107..115 => on_pacer(TimeLeft(limit)),
            115..121 => on_pacer(List),
            121..125 if self.uses("descriptor") && self.one_in(4) => on_pacer(OpenDescriptor),
            125..140 if pacer.descriptor.is_some() => on_pacer(Readable),
            125.. => on_pacer(Wait(limit)),
            _ => return None,
        })
    }

    fn ticks(&mut self) -> Vec<Ticks> {
        let single = |this: &mut Self| {
            let period = 5.0 + this.whole(6) * 5.0;
            let last = if this.one_in(2) { this.whole(400) } else { NEVER };
            match this.random.u8(..4) {
                0 if this.uses("custom tickers") => Ticks::Custom { period, last },
                1 => Ticks::Periodic { period },
                _ => Ticks::Anchored { period, origin: this.pick(&[0.0, 0.0, 2.0]) },
            }
        };
        (0..self.pick(&[0, 1, 1, 1, 2, 3])).map(|_| single(self)).collect()
    }

    fn role(&mut self) -> Role {
        let inbox = self.random.usize(1..8);
        if !self.shared() {
            return Role { inbox, ..Role::default() };
        }
        let lookahead =
            if self.uses("lookahead") { self.pick(&[0.0, 0.0, 5.0, 10.0, 200.0]) } else { 0.0 };
        let observer = self.uses("observers") && self.one_in(4);
        Role { rank: self.random.i32(-1..2), lookahead, observer, inbox }
    }

    fn policy(&mut self) -> Policy {
        let tolerance = self.pick(&[0.0, 0.0, 4.0, 20.0]);
        let [skip, slip, fail] = [Policy::Skip, Policy::Slip, Policy::Fail].map(|p| p(tolerance));
        self.pick(&[Policy::CatchUp, skip, slip, fail])
    }

    fn shared(&self) -> bool {
        matches!(self.setup.kind, Kind::Unnamed | Kind::Named)
    }

    /// Each run leaves out a quarter or a half of the features, so that the others meet more often.
    fn uses(&self, feature: &str) -> bool {
        let hash =
            feature.bytes().fold(self.seed, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
        Rng::with_seed(hash).u64(..4) > self.seed % 2
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn whole(&mut self, below: u32) -> Ms {
        self.random.u32(..below).into()
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }
}
