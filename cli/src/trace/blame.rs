//! Whose fault was a late frame?
//!
//! A late step waited for its pacer's step before, or for the members that held it, and those may
//! have been late in turn. So each step inherits the delays of the steps that it waited for, and
//! the blame goes to the one that stands out. One stall thus explains the whole backlog after it.

use std::collections::BTreeMap;
use std::time::Duration;

use simtick::{Time, TraceRecord};

use super::{Step, Track, between, lateness};

/// Wall time that one pacer cost at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Delay {
    pub length: Duration,
    pub pacer: u64,
    pub time: Time,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Work,
    /// The step was free to go, but its thread did not take it.
    Waking,
    /// A member held another while it was joining, halted or lost, or before its trace begins.
    Holding,
    /// The step before is not in the trace.
    Unknown,
}

/// The frames that one delay made late.
pub struct Incident {
    pub delay: Delay,
    pub frames: u64,
    /// The worst of them.
    pub lateness: Duration,
    pub pacer: u64,
    pub time: Time,
}

/// The worst first.
pub fn incidents(tracks: &[Track]) -> Vec<Incident> {
    let mut order: Vec<_> = (tracks.iter().enumerate())
        .flat_map(|(at, track)| track.steps.iter().map(move |step| (at, step)))
        .collect();
    order.sort_by_key(|(_, step)| step.record.release);

    let mut pacers: Vec<_> = tracks.iter().map(Pacer::new).collect();
    let mut incidents = BTreeMap::new();
    for (at, step) in order {
        let suspects = suspects(&pacers, &pacers[at], step);
        pacers[at].past.push((&step.record, suspects));
        let (Some(suspects), Some(lateness)) = (suspects, lateness(&step.record)) else { continue };
        let delay = suspects.culprit(lateness);
        let frame =
            Incident { delay, frames: 0, lateness, pacer: tracks[at].id, time: step.record.time };
        let mut worst = match incidents.remove(&delay) {
            Some(known @ Incident { lateness: most, .. }) if most >= lateness => known,
            Some(Incident { frames, .. }) => Incident { frames, ..frame },
            None => frame,
        };
        worst.frames += 1;
        incidents.insert(delay, worst);
    }
    let mut incidents: Vec<_> = incidents.into_values().collect();
    incidents.sort_by_key(|incident| std::cmp::Reverse(incident.lateness));
    incidents
}

/// The two delays that stand out on the way to a step.
#[derive(Clone, Copy)]
struct Suspects {
    longest: Delay,
    /// The one that is furthest above what is usual for its pacer, and by how much.
    oddest: (Duration, Delay),
}

impl Suspects {
    fn new(delay: Delay, usual: Duration) -> Self {
        Self { longest: delay, oddest: (delay.length.saturating_sub(usual), delay) }
    }

    fn merge(self, other: Self) -> Self {
        Self { longest: self.longest.max(other.longest), oddest: self.oddest.max(other.oddest) }
    }

    /// A member that always works long is to blame only if nothing unusual explains much.
    fn culprit(self, lateness: Duration) -> Delay {
        let (excess, oddest) = self.oddest;
        if excess >= lateness / 4 { oddest } else { self.longest }
    }
}

/// A step, with its suspects if it was late.
type Judged<'a> = (&'a TraceRecord, Option<Suspects>);

struct Pacer<'a> {
    track: &'a Track,
    usual_work: Duration,
    /// Its steps that were released before the one being judged.
    past: Vec<Judged<'a>>,
}

impl<'a> Pacer<'a> {
    fn new(track: &'a Track) -> Self {
        let mut work: Vec<_> = track.steps.iter().map(|step| work(&step.record)).collect();
        work.sort_unstable();
        let usual_work = work.get(work.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        Self { track, usual_work, past: Vec::new() }
    }

    /// What a step inherits from having waited for this one.
    fn pass_on(&self, &(step, earlier): &Judged) -> Suspects {
        let (length, pacer) = (work(step), self.track.id);
        let delay = Delay { length, pacer, time: step.time, kind: Kind::Work };
        earlier.into_iter().fold(Suspects::new(delay, self.usual_work), Suspects::merge)
    }

    /// Its last step that the order puts before `other`'s `step`, if that ended after `ready`.
    fn in_the_way(&self, other: &Track, step: &TraceRecord, ready: Time) -> Option<&Judged<'a>> {
        let mine = self.track;
        let wins_ties = !mine.lookahead.is_zero() || other.observer || mine.rank < other.rank;
        let goes_first = |earlier: &TraceRecord| {
            let reach = earlier.time.checked_add(mine.lookahead).unwrap_or(Time::MAX);
            reach < step.time || reach == step.time && wins_ties
        };
        let mut recent = self.past.iter().rev().take_while(|(earlier, _)| earlier.end > ready);
        recent.find(|(earlier, _)| goes_first(earlier)).filter(|_| !mine.observer)
    }
}

/// None if the step was not late.
fn suspects(
    pacers: &[Pacer],
    own: &Pacer,
    Step { record: step, asked }: &Step,
) -> Option<Suspects> {
    let deadline = step.deadline.filter(|&deadline| deadline < step.release)?;
    let ready = deadline.max(asked.unwrap_or_default());
    let own_last = own.past.last().filter(|_| ready > deadline);
    let mut inherited = Vec::from_iter(own_last.map(|last| own.pass_on(last)));

    // Whatever is left after the last step in its way is a delay of its own.
    let (mut free, mut holder) = (ready, step.held_by);
    for other in pacers.iter().filter(|_| step.held_by.is_some()) {
        if let Some(earlier) = other.in_the_way(own.track, step, ready) {
            inherited.push(other.pass_on(earlier));
            free = free.max(earlier.0.end);
            holder.take_if(|holder| *holder == other.track.id);
        }
    }
    let (pacer, kind) = match holder {
        Some(holder) => (holder, Kind::Holding),
        None if asked.is_none() && step.overrun => (own.track.id, Kind::Unknown),
        None => (own.track.id, Kind::Waking),
    };
    let rest = Delay { length: between(free, step.release), pacer, time: step.time, kind };
    Some(inherited.into_iter().fold(Suspects::new(rest, Duration::ZERO), Suspects::merge))
}

pub fn work(step: &TraceRecord) -> Duration {
    between(step.release, step.end)
}
