//! `list` and `status`.

use anyhow::Result;
use serde_json::{Value, json};
use simtick::{Activity, PacerInfo, Timeline};

use crate::rig::{self, Rig, Status};
use crate::table::Column::{Hidden, Left, Right};
use crate::table::table;
use crate::{json, text};

pub fn list(as_json: bool) -> Result<String> {
    let mut rigs = Vec::new();
    for name in Timeline::names()? {
        // A run may end meanwhile, and one that cannot be read must not hide the rest.
        match Rig::find(&name).and_then(|rig| rig.map_or(Ok(None), |rig| rig.look())) {
            Ok(status) => rigs.extend(status.map(|status| (name, status))),
            Err(error) => text::tell(error),
        }
    }
    if as_json {
        let rigs = rigs.iter().map(|(name, status)| to_json(name, status));
        return Ok(json::document(&rigs.collect()));
    }
    if rigs.is_empty() {
        text::tell("you have no timelines");
        return Ok(String::new());
    }
    let columns = [Left("NAME"), Left("STATE"), Right("TIME"), Right("SPEED"), Right("MEMBERS")];
    let row = |(name, status): (String, Status)| {
        let speed = text::speed(status.snapshot.requested_speed);
        let members = status.present().count().to_string();
        [name, status.state().into(), status.time(status.snapshot.time), speed, members]
    };
    Ok(table(columns, rigs.into_iter().map(row)))
}

pub fn status(rig: &Rig, as_json: bool) -> Result<String> {
    let status = rig.status()?;
    if as_json {
        return Ok(json::document(&to_json(&rig.name, &status)));
    }
    let pacers = pacers(&status, usize::MAX);
    Ok(format!("{} is {} {}\n\n{pacers}", rig.name, status.state(), progress(&status)))
}

/// What follows the name and the state.
pub fn progress(status: &Status) -> String {
    let snapshot = &status.snapshot;
    let (time, speed) = (status.time(snapshot.time), text::speed(snapshot.requested_speed));
    let [achieved, recent] = [snapshot.achieved_speed, snapshot.recent_speed].map(text::rounded);
    let detail = match status.shortage() {
        Some(shortage) => format!(" ({shortage})"),
        None if status.state() == "paused" => String::new(),
        None => format!(" (achieved {achieved}, lately {recent})"),
    };
    format!("at {time}, speed {speed}{detail}")
}

/// A line of titles, and a line a pacer. Figures give way until the activity begins within `room`.
pub fn pacers(status: &Status, room: usize) -> String {
    let mut columns = [
        Left("PACER"),
        Right("TIME"),
        Right("LOAD"),
        Right("LATE MAX"),
        Right("p99"),
        Right("p50"),
        Right("OVERRUNS"),
        Left("ACTIVITY"),
    ];
    let row = |pacer: &PacerInfo| {
        let snapshot = &pacer.snapshot;
        [
            text::label(&status.pacers, pacer.id) + if pacer.observer { " (observer)" } else { "" },
            status.time(snapshot.time),
            text::percent(snapshot.load),
            text::span(snapshot.lateness_max),
            text::span(snapshot.lateness_p99),
            text::span(snapshot.lateness_p50),
            snapshot.overruns.to_string(),
            status.doing(pacer),
        ]
    };
    let mut least_needed = [5, 4, 2, 3, 6, 1].into_iter();
    loop {
        let table = table(columns, status.pacers.iter().map(row));
        match least_needed.next().filter(|_| table.find("ACTIVITY") > Some(room)) {
            Some(at) => columns[at] = Hidden,
            None => return table,
        }
    }
}

fn to_json(name: &str, status: &Status) -> Value {
    let snapshot = &status.snapshot;
    json!({
        "name": name,
        "state": status.state(),
        "started": snapshot.started,
        "time": snapshot.time.as_secs_f64(),
        "exact_time": text::seconds(snapshot.time),
        "requested_speed": json::speed(snapshot.requested_speed),
        "achieved_speed": snapshot.achieved_speed,
        "recent_speed": snapshot.recent_speed,
        "members": status.members,
        "pacers": status.pacers.iter().map(pacer_to_json).collect::<Value>(),
    })
}

fn pacer_to_json(pacer: &PacerInfo) -> Value {
    let snapshot = &pacer.snapshot;
    json!({
        "name": pacer.name(),
        "id": pacer.id,
        "process": pacer.process,
        "rank": pacer.rank,
        "lookahead": pacer.lookahead.as_secs_f64(),
        "observer": pacer.observer,
        "activity": rig::activity(pacer.activity),
        "held_by": if let Activity::Held { by } = pacer.activity { Some(by) } else { None },
        "time": snapshot.time.as_secs_f64(),
        "load": snapshot.load,
        "ticks": snapshot.ticks,
        "events": snapshot.events,
        "overruns": snapshot.overruns,
        "skipped": snapshot.skipped,
        "forgiven": snapshot.forgiven.as_secs_f64(),
        "lateness_p50": snapshot.lateness_p50.as_secs_f64(),
        "lateness_p99": snapshot.lateness_p99.as_secs_f64(),
        "lateness_max": snapshot.lateness_max.as_secs_f64(),
        "lateness_max_time": snapshot.lateness_max_time.as_secs_f64(),
    })
}
