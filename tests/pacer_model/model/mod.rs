//! The documented rules, run as plainly as they can be. It shares no code with the library.
//!
//! Where the rules allow more than one answer the model calls `either`, and is run both ways.

mod agenda;
mod choosing;
mod delivering;
mod descriptor;
mod dispatch;
mod halting;
mod order;
mod pacer;
mod pausing;
mod queries;
mod starting;
mod statistics;
mod time;
mod waiting;

use std::cell::Cell;
use std::collections::BTreeMap;

use pacer::Pacer;

use crate::calls::{Answer, Call, FIRST_READING, Id, Kind, Ms, NEVER, Setup};

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    setup: Setup,
    pub pacers: BTreeMap<Id, Pacer>,
    pub clock: Ms,
    /// The clock as the timeline last saw it. Only a host's clock can differ from that.
    reading: Ms,
    /// The clock has gone back, or a step has come before the start. The speed and the load then
    /// have no one right value.
    is_irregular: bool,
    phase: Phase,
    pub now: Ms,
    /// What `now` may not fall below: the last step, or where a control has found it.
    floor: Ms,
    /// The last `now` that was returned, or the floor.
    returned: Ms,
    /// Reading `now` may have mattered: it would have fallen back, or has found `pause_at` reached.
    pub reads_matter: bool,
    /// A reading, and the simulation time that belongs to it.
    anchor: (Ms, Ms),
    /// The anchor is one that `start_at` gave, and the clock has not got there yet.
    anchor_is_start: bool,
    /// The reading that `start_at` has given, until it is used.
    start_at: Option<Ms>,
    /// What the controls have asked for, and what has taken effect.
    wanted: Pace,
    pace: Pace,
    single_steps: u64,
    pause_at: Ms,
    halted: bool,
    choices: Choices,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Starting,
    Restarting,
    /// After `start_at`, until any pacer asks for a step.
    Untied,
    Going,
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pace {
    speed: f64,
    paused: bool,
    /// These count the calls, so that one which has been undone since is still seen.
    pauses: u32,
    speed_changes: u32,
}

/// The way to go at each choice that a call meets, a bit each, and how many it has met.
#[derive(Clone, Debug, Default, PartialEq)]
struct Choices {
    ways: u32,
    met: Cell<u32>,
}

impl Model {
    pub fn new(setup: Setup) -> Self {
        let pace = Pace { speed: 1.0, paused: false, pauses: 0, speed_changes: 0 };
        Self {
            setup,
            pacers: BTreeMap::new(),
            clock: FIRST_READING,
            reading: FIRST_READING,
            is_irregular: false,
            phase: Phase::Starting,
            now: setup.start,
            floor: setup.start,
            returned: setup.start,
            reads_matter: false,
            anchor: (FIRST_READING, setup.start),
            anchor_is_start: false,
            start_at: None,
            wanted: pace,
            pace,
            single_steps: 0,
            pause_at: NEVER,
            halted: false,
            choices: Choices::default(),
        }
    }

    /// Every answer that the rules allow, each with the state that it leaves.
    pub fn outcomes(&self, call: &Call) -> Vec<(Answer, Self)> {
        let (mut outcomes, mut untried) = (Vec::new(), vec![(0, 0)]);
        while let Some((ways, decided)) = untried.pop() {
            let mut model = self.clone();
            model.choices.ways = ways;
            let answer = model.call(call).unwrap_or_else(Answer::Failed);
            let met = std::mem::take(&mut model.choices).met.get();
            untried.extend((decided..met).map(|choice| (ways | 1 << choice, choice + 1)));
            outcomes.push((answer, model));
        }
        outcomes
    }

    /// Marks a place where the rules allow both answers.
    fn either(&self) -> bool {
        let choice = self.choices.met.replace(self.choices.met.get() + 1);
        self.choices.ways >> choice & 1 == 1
    }

    fn one_of<T: PartialEq>(&self, first: T, second: T) -> T {
        if first != second && self.either() { second } else { first }
    }

    fn one_among(&self, times: impl IntoIterator<Item = Ms>) -> Option<Ms> {
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by(Ms::total_cmp);
        times.dedup();
        let last = times.pop();
        times.into_iter().find(|_| self.either()).or(last)
    }

    fn pacer(&mut self, id: Id) -> &mut Pacer {
        self.pacers.get_mut(&id).unwrap()
    }

    fn members(&self) -> impl Iterator<Item = (Id, &Pacer)> {
        self.pacers.iter().filter(|(_, pacer)| !pacer.role.observer).map(|(&id, pacer)| (id, pacer))
    }

    fn shared(&self) -> bool {
        matches!(self.setup.kind, Kind::Unnamed | Kind::Named)
    }

    fn on_host_clock(&self) -> bool {
        self.setup.kind == Kind::LoneOnHostClock
    }
}
