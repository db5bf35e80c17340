//! A named timeline, seen from outside. Attaching joins nothing, so it holds up nobody.

use anyhow::{Result, anyhow};
use simtick::{Activity, Control, Error, PacerInfo, Snapshot, State, Time, Timeline, TraceRecord};

use crate::text;

pub struct Rig {
    pub name: String,
    timeline: Timeline,
    control: Control,
}

/// One look at a rig.
pub struct Status {
    pub snapshot: Snapshot,
    /// How many members time waits for before it starts.
    pub members: u32,
    /// Members by rank, and then observers.
    pub pacers: Vec<PacerInfo>,
}

impl Rig {
    /// None if no run has this name.
    pub fn find(name: &str) -> Result<Option<Self>> {
        match Timeline::attach(name).and_then(|timeline| Ok((timeline.control()?, timeline))) {
            Ok((control, timeline)) => Ok(Some(Self { name: name.into(), timeline, control })),
            Err(Error::NotFound | Error::Closed | Error::Argument) => Ok(None),
            Err(error) => Err(explain(name, error)),
        }
    }

    pub fn attach(name: &str) -> Result<Self> {
        if let Some(rig) = Self::find(name)? {
            return Ok(rig);
        }
        let names = Timeline::names()?;
        let others = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(anyhow!("no timeline is named \"{}\"; you have {others}", text::printable(name)))
    }

    pub fn ask<T>(&self, call: impl FnOnce(&Control) -> simtick::Result<T>) -> Result<T> {
        call(&self.control).map_err(|error| explain(&self.name, error))
    }

    /// None once the run is over.
    pub fn look(&self) -> Result<Option<Status>> {
        match self.read_status() {
            Err(Error::Closed) => Ok(None),
            status => status.map(Some).map_err(|error| explain(&self.name, error)),
        }
    }

    pub fn status(&self) -> Result<Status> {
        self.read_status().map_err(|error| explain(&self.name, error))
    }

    /// The pacers go first: if they had all come to rest, the time is where they did.
    fn read_status(&self) -> simtick::Result<Status> {
        let mut pacers: Vec<_> = self.timeline.pacers()?.collect();
        pacers.sort_by_key(|pacer| (pacer.observer, pacer.rank, pacer.id));
        Ok(Status { snapshot: self.control.snapshot()?, members: self.timeline.members(), pacers })
    }

    /// Visits a pacer's records since `cursor`, each with the number that were overwritten just
    /// before it. There are none once another pacer has taken its place.
    pub fn read_trace(
        &self,
        id: u64,
        cursor: &mut u64,
        mut visit: impl FnMut(TraceRecord, u64),
    ) -> Result<()> {
        // One at a time, to know where each gap is; and not for ever, however fast the pacer is.
        for _ in 0..simtick::Pacer::TRACE_LENGTH {
            let mut next = None;
            match (self.timeline.read_trace(id, cursor, |record| next = Some(record), 1), next) {
                (Ok(missed), Some(record)) => visit(record, missed),
                (Ok(_) | Err(Error::NotFound), _) => break,
                (Err(error), _) => return Err(explain(&self.name, error)),
            }
        }
        Ok(())
    }
}

fn explain(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::Closed => anyhow!("the run of {name} is over"),
        Error::Unsupported => anyhow!("named timelines need Linux"),
        Error::Mismatch => anyhow!("{name} is not a timeline of this version of simtick"),
        _ => anyhow!("{name}: {error}"),
    }
}

impl Status {
    pub fn state(&self) -> &'static str {
        match self.snapshot.state {
            State::Halted => "halted",
            State::Paused => "paused",
            _ if self.snapshot.started => "running",
            _ => "starting",
        }
    }

    /// A time of this rig: exact, unless its last digits are changing too fast to read.
    pub fn time(&self, time: Time) -> String {
        if self.state() == "running" && self.snapshot.requested_speed >= 0.01 {
            return format!("{}.{:03} s", time.secs(), time.subsec_nanos() / 1_000_000);
        }
        text::time(time)
    }

    /// The members that are still there.
    pub fn present(&self) -> impl Iterator<Item = &PacerInfo> {
        self.pacers.iter().filter(|pacer| !pacer.observer && pacer.activity != Activity::Lost)
    }

    /// Says so if time cannot start until more members join.
    pub fn shortage(&self) -> Option<String> {
        let (present, needed) = (self.present().count(), self.members as usize);
        let is_short = !self.snapshot.started && present < needed;
        is_short.then(|| format!("{present} of {needed} members have joined"))
    }

    /// What a pacer is doing, naming the one that holds it.
    pub fn doing(&self, pacer: &PacerInfo) -> String {
        match pacer.activity {
            Activity::Held { by } => format!("held by {}", text::label(&self.pacers, by)),
            other => activity(other).into(),
        }
    }
}

pub fn activity(activity: Activity) -> &'static str {
    match activity {
        Activity::Working => "working",
        Activity::Waiting => "waiting",
        Activity::Held { .. } => "held",
        Activity::Paused => "paused",
        Activity::Idle => "idle",
        Activity::Starting => "starting",
        Activity::Halted => "halted",
        Activity::Lost => "lost",
        _ => "unknown",
    }
}
