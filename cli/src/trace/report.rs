//! What `trace` prints.

use super::blame::{Delay, Incident, Kind, incidents, work};
use super::{Track, label};
use crate::table::Column::{Left, Right};
use crate::table::table;
use crate::text;

const WORST: usize = 5;

pub fn report(tracks: &[Track]) -> String {
    format!("{}\n{}", worst_frames(tracks), totals(tracks))
}

fn worst_frames(tracks: &[Track]) -> String {
    let incidents = incidents(tracks);
    if incidents.is_empty() {
        return "No frame was late.\n".into();
    }
    let columns = [Right("LATE BY"), Left("PACER"), Right("AT"), Right("FRAMES"), Left("CAUSE")];
    let row = |incident: &Incident| {
        [
            text::span(incident.lateness),
            label(tracks, incident.pacer),
            text::time(incident.time),
            incident.frames.to_string(),
            cause(tracks, incident.delay),
        ]
    };
    let table = table(columns, incidents.iter().take(WORST).map(row));
    format!("The worst frames, one for each cause:\n{table}")
}

fn cause(tracks: &[Track], delay: Delay) -> String {
    let name = label(tracks, delay.pacer);
    let (length, time) = (text::span(delay.length), text::time(delay.time));
    match delay.kind {
        Kind::Work => format!("{name} worked {length} on its step at {time}"),
        Kind::Waking => format!("{name} woke {length} late for its step at {time}"),
        Kind::Holding => format!("{name} held it {length}, but by no step in this trace"),
        Kind::Unknown => format!("{name} was already behind where its trace begins"),
    }
}

fn totals(tracks: &[Track]) -> String {
    let columns = [
        Left("PACER"),
        Right("PROCESS"),
        Right("STEPS"),
        Right("MISSED"),
        Right("OVERRUNS"),
        Right("LONGEST WORK"),
        Right("AT"),
    ];
    let row = |track: &Track| {
        let steps = track.steps.iter().map(|step| &step.record);
        let longest = steps.clone().max_by_key(|step| work(step));
        [
            track.label.clone(),
            track.process.to_string(),
            track.steps.len().to_string(),
            track.missed.to_string(),
            steps.filter(|step| step.overrun).count().to_string(),
            longest.map_or_else(String::new, |step| text::span(work(step))),
            longest.map_or_else(String::new, |step| text::time(step.time)),
        ]
    };
    table(columns, tracks.iter().map(row))
}
