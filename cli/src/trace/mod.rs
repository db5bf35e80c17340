//! `trace`: `recording` gathers the steps, `chrome` writes them for Perfetto, `blame` finds out why
//! they were late, and `report` says so.

mod blame;
mod chrome;
mod recording;
mod report;
#[cfg(test)]
pub mod tests;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use simtick::{Time, TraceKind, TraceRecord};

use crate::rig::Rig;
use crate::text;
use recording::record;
use report::report;

/// One pacer's records.
#[derive(Default)]
struct Track {
    id: u64,
    label: String,
    process: u32,
    rank: i32,
    lookahead: Duration,
    observer: bool,
    steps: Vec<Step>,
    marks: Vec<TraceRecord>,
    /// Records that were overwritten before they could be read.
    missed: u64,
    /// When the last step ended, unless records have been missed since.
    last_end: Option<Time>,
}

impl Track {
    fn add(&mut self, record: TraceRecord, missed: u64) {
        if missed > 0 {
            (self.missed, self.last_end) = (self.missed.saturating_add(missed), None);
        }
        if is_step(&record) {
            self.steps.push(Step { record, asked: self.last_end.replace(record.end) });
        } else {
            self.marks.push(record);
        }
    }
}

struct Step {
    record: TraceRecord,
    /// When the step before it ended, if the trace has that one.
    asked: Option<Time>,
}

pub fn trace(rig: &Rig, output: Option<&Path>, length: Option<Duration>) -> Result<String> {
    let Some(path) = output else { return Ok(report(&record(rig, length)?)) };
    if path == Path::new("-") {
        let tracks = record(rig, length)?;
        chrome::write(io::stdout().lock(), &rig.name, &tracks)?;
        io::stderr().write_all(report(&tracks).as_bytes())?;
        return Ok(String::new());
    }
    let cannot_write = || format!("cannot write {}", text::printable(&path.to_string_lossy()));
    // A bad path fails before the recording, and an old file keeps its contents until after it.
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.with_context(cannot_write)?;
    let tracks = record(rig, length)?;
    if file.metadata()?.is_file() {
        file.set_len(0).with_context(cannot_write)?;
    }
    chrome::write(file, &rig.name, &tracks).with_context(cannot_write)?;
    Ok(report(&tracks))
}

pub fn is_step(record: &TraceRecord) -> bool {
    matches!(record.kind, TraceKind::Event | TraceKind::Tick | TraceKind::Limit)
}

/// None for a step that had no deadline.
pub fn lateness(step: &TraceRecord) -> Option<Duration> {
    step.deadline.map(|deadline| between(deadline, step.release))
}

fn between(earlier: Time, later: Time) -> Duration {
    later.duration_since(earlier).unwrap_or_default()
}

/// What to call a pacer, which may have left before the recording began.
fn label(tracks: &[Track], id: u64) -> String {
    let track = tracks.iter().find(|track| track.id == id);
    track.map_or_else(|| text::label(&[], id), |track| track.label.clone())
}
