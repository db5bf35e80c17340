//! Chrome's trace-event JSON. The timeline is a process, and each pacer a thread of it.

use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};
use simtick::{Time, TraceKind, TraceRecord};

use super::{Step, Track, between, label, lateness};
use crate::{json, text};

/// Far from the threads' numbers: the thread that shares it would be shown as the main one.
const PROCESS: u32 = 1_000_000;

pub fn write(file: impl Write, name: &str, tracks: &[Track]) -> io::Result<()> {
    let firsts = tracks.iter().flat_map(|track| {
        track.steps.first().map(|step| &step.record).into_iter().chain(track.marks.first())
    });
    let origin = firsts.map(|record| record.release).min().unwrap_or_default();
    let process =
        json!({"ph": "M", "pid": PROCESS, "name": "process_name", "args": {"name": name}});
    let mut file = BufWriter::new(file);
    write!(file, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{process}")?;
    for (track, thread) in tracks.iter().zip(1..) {
        Thread { file: &mut file, number: thread, origin, track, tracks }.write()?;
    }
    writeln!(file, "\n]}}")?;
    file.flush()
}

struct Thread<'a> {
    file: &'a mut dyn Write,
    number: u32,
    /// The clock reading at which the file's time is zero.
    origin: Time,
    track: &'a Track,
    tracks: &'a [Track],
}

impl Thread<'_> {
    fn write(&mut self) -> io::Result<()> {
        let track = self.track;
        self.event(json!({"ph": "M", "name": "thread_name", "args": {"name": track.label}}))?;
        track.steps.iter().try_for_each(|step| self.step(step))?;
        track.marks.iter().try_for_each(|mark| {
            let name = match mark.kind {
                TraceKind::Speed => format!("speed {}", text::speed(mark.speed)),
                kind => kind_name(kind).into(),
            };
            self.mark(&name, mark)
        })
    }

    fn step(&mut self, Step { record: step, asked }: &Step) -> io::Result<()> {
        let holder = step.held_by.map(|id| label(self.tracks, id));
        if let Some(asked) = asked.filter(|&asked| asked < step.release) {
            let held_from = self.held_from(step).clamp(asked, step.release);
            if asked < held_from {
                self.slice("waiting", asked, held_from, json!({}))?;
            }
            if held_from < step.release {
                self.slice("held", held_from, step.release, json!({"by": holder}))?;
            }
        }
        let lateness = lateness(step).map(|lateness| lateness.as_nanos() as f64 / 1e3);
        let details = json!({
            "time": step.time.as_secs_f64(),
            "cause": kind_name(step.kind),
            "lateness_us": lateness,
            "overrun": step.overrun,
            "held_by": holder,
            "speed": json::speed(step.speed),
        });
        self.slice("work", step.release, step.end, details)?;
        if let Some(lateness) = lateness {
            let (name, at) =
                (format!("lateness of {}", self.track.label), self.micros(step.release));
            self.event(json!({"ph": "C", "name": name, "ts": at, "args": {"µs": lateness}}))?;
        }
        if step.overrun { self.mark("overrun", step) } else { Ok(()) }
    }

    /// From when nothing but another member was in the way.
    fn held_from(&self, step: &TraceRecord) -> Time {
        let Some(holder) = step.held_by else { return step.release };
        if step.deadline.is_some() || step.speed.is_infinite() {
            return step.deadline.unwrap_or_default();
        }
        // A single step has no deadline, but the pause before it was no hold.
        let holder = self.tracks.iter().find(|track| track.id == holder);
        let steps = holder.map_or(&[][..], |holder| &holder.steps);
        let earlier = &steps[..steps.partition_point(|other| other.record.release < step.release)];
        earlier.last().map_or(step.release, |other| other.record.release)
    }

    fn slice(&mut self, name: &str, from: Time, to: Time, details: Value) -> io::Result<()> {
        let (at, length) = (self.micros(from), between(from, to).as_nanos() as f64 / 1e3);
        self.event(json!({"ph": "X", "name": name, "ts": at, "dur": length, "args": details}))
    }

    fn mark(&mut self, name: &str, record: &TraceRecord) -> io::Result<()> {
        let (at, time) = (self.micros(record.release), record.time.as_secs_f64());
        self.event(json!({"ph": "i", "s": "t", "name": name, "ts": at, "args": {"time": time}}))
    }

    fn event(&mut self, mut event: Value) -> io::Result<()> {
        (event["pid"], event["tid"]) = (PROCESS.into(), self.number.into());
        write!(self.file, ",\n{event}")
    }

    fn micros(&self, reading: Time) -> f64 {
        between(self.origin, reading).as_nanos() as f64 / 1e3
    }
}

fn kind_name(kind: TraceKind) -> &'static str {
    match kind {
        TraceKind::Event => "event",
        TraceKind::Tick => "tick",
        TraceKind::Limit => "limit",
        TraceKind::Pause => "pause",
        TraceKind::Resume => "resume",
        TraceKind::Speed => "speed",
        TraceKind::Restart => "restart",
        _ => "unknown",
    }
}
