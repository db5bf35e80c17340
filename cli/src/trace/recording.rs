//! Copying the pacers' traces out before they are overwritten.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use simtick::PacerInfo;

use super::Track;
use crate::interrupt::Interrupt;
use crate::rig::Rig;
use crate::text;

/// A trace lasts this long at 400 kHz.
const POLL: Duration = Duration::from_millis(10);
/// About 400 MB of JSON, which a browser can still open.
const MOST_STEPS: usize = 1_000_000;

/// The recent steps, or those that are finished during the coming `length`.
pub fn record(rig: &Rig, length: Option<Duration>) -> Result<Vec<Track>> {
    let interrupt = length.map(|_| Interrupt::catch()).transpose()?;
    let mut recording = Recording::default();
    recording.read(rig, rig.status()?.pacers)?;
    // What was overwritten before now was never asked for.
    recording.tracks.iter_mut().for_each(|(_, track)| track.missed = 0);
    if let Some((length, interrupt)) = length.zip(interrupt) {
        recording.tracks.iter_mut().for_each(|(_, track)| *track = Track::default());
        recording.follow(rig, length, &interrupt)?;
    }
    Ok(recording.into_tracks())
}

#[derive(Default)]
struct Recording {
    /// Every pacer that has been seen.
    pacers: Vec<PacerInfo>,
    /// For each of them, the cursor into its trace and what has been read.
    tracks: Vec<(u64, Track)>,
}

impl Recording {
    fn follow(&mut self, rig: &Rig, length: Duration, interrupt: &Interrupt) -> Result<()> {
        let began = Instant::now();
        let why = loop {
            sleep(POLL.min(length.saturating_sub(began.elapsed())));
            let status = rig.look()?;
            let is_over = status.is_none();
            self.read(rig, status.map_or_else(Vec::new, |status| status.pacers))?;
            let steps: usize = self.tracks.iter().map(|(_, track)| track.steps.len()).sum();
            if began.elapsed() >= length || interrupt.happened() {
                return Ok(());
            } else if is_over {
                break "the run is over".into();
            } else if steps >= MOST_STEPS {
                break format!("a trace holds about {MOST_STEPS} steps");
            }
        };
        text::tell(format_args!("stopped after {}: {why}", text::span(began.elapsed())));
        Ok(())
    }

    /// Reads those that have left as well: their last steps may not have been read yet.
    fn read(&mut self, rig: &Rig, present: Vec<PacerInfo>) -> Result<()> {
        for pacer in present {
            if self.pacers.iter().all(|known| known.id != pacer.id) {
                self.pacers.push(pacer);
                self.tracks.push(Default::default());
            }
        }
        for (pacer, (cursor, track)) in self.pacers.iter().zip(&mut self.tracks) {
            rig.read_trace(pacer.id, cursor, |record, missed| track.add(record, missed))?;
        }
        Ok(())
    }

    fn into_tracks(self) -> Vec<Track> {
        let describe = |(pacer, (_, track)): (&PacerInfo, (u64, Track))| Track {
            id: pacer.id,
            label: text::label(&self.pacers, pacer.id),
            process: pacer.process,
            rank: pacer.rank,
            lookahead: pacer.lookahead,
            observer: pacer.observer,
            ..track
        };
        self.pacers.iter().zip(self.tracks).map(describe).collect()
    }
}
