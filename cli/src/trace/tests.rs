//! Blame, on traces that are written out by hand. All times are in milliseconds.

use std::time::Duration;

use simtick::{Pacer, Time, TraceRecord};

use super::Track;
use super::blame::{Kind, incidents};

pub fn ms(millis: u64) -> Time {
    Duration::from_millis(millis).into()
}

/// A step at speed 1, so that its time is its deadline.
pub fn step(time: u64, release: u64, end: u64, held_by: Option<u64>) -> TraceRecord {
    // Only the library makes records.
    let mut pacer = Pacer::new(None, Time::ZERO).unwrap();
    pacer.enable_trace().unwrap();
    pacer.until(Time::from_nanos(1)).for_each(drop);
    let mut records = Vec::new();
    pacer.control().read_trace(&mut 0, |record| records.push(record), 1).unwrap();

    let mut record = records[0];
    (record.time, record.deadline) = (ms(time), Some(ms(time)));
    (record.release, record.end, record.held_by) = (ms(release), ms(end), held_by);
    record.overrun = false;
    record
}

/// A pacer whose rank is its id. Each step is its time, release, end, and holder or 0.
fn track(id: u64, steps: &[[u64; 4]]) -> Track {
    let mut track = Track { id, rank: id as i32, ..Track::default() };
    for &[time, release, end, holder] in steps {
        track.add(step(time, release, end, Some(holder).filter(|&id| id > 0)), 0);
    }
    track
}

/// The pacer, step and kind of delay that are blamed for the worst frame.
fn culprit(tracks: &[Track]) -> (u64, Time, Kind) {
    let delay = incidents(tracks)[0].delay;
    (delay.pacer, delay.time, delay.kind)
}

#[test]
fn a_stall_answers_for_the_backlog_of_every_member() {
    let first =
        [[10, 10, 11, 0], [20, 20, 21, 0], [30, 46, 47, 2], [40, 48, 49, 2], [50, 50, 51, 0]];
    let second =
        [[10, 11, 12, 1], [20, 21, 46, 1], [30, 47, 48, 1], [40, 49, 50, 1], [50, 51, 52, 1]];
    let tracks = [track(1, &first), track(2, &second)];
    assert_eq!(culprit(&tracks), (2, ms(20), Kind::Work));
    let [worst, next, ..] = &incidents(&tracks)[..] else { panic!("rank 2 is always late") };
    assert_eq!((worst.pacer, worst.time, worst.lateness), (2, ms(30), ms(17).into()));
    assert_eq!(worst.frames, 4);
    assert_eq!((next.delay.pacer, next.lateness), (1, ms(1).into()));
}

#[test]
fn a_short_stall_is_not_pinned_on_a_member_that_always_works_long() {
    let steady = [[10, 10, 18, 0], [20, 20, 28, 0], [30, 34, 42, 2], [40, 42, 50, 0]];
    let stalled = [[10, 18, 18, 1], [20, 28, 34, 1], [30, 42, 42, 1], [40, 50, 50, 1]];
    assert_eq!(culprit(&[track(1, &steady), track(2, &stalled)]), (2, ms(20), Kind::Work));
}

#[test]
fn a_member_that_wakes_late_answers_for_those_that_it_holds() {
    let sleeper = track(1, &[[10, 10, 10, 0], [20, 27, 28, 0]]);
    let held = track(2, &[[10, 10, 10, 0], [20, 28, 28, 1]]);
    assert_eq!(culprit(&[sleeper, held]), (1, ms(20), Kind::Waking));
}

#[test]
fn a_member_with_a_lookahead_is_blamed_only_for_the_step_that_held() {
    let held = track(1, &[[10, 10, 10, 0], [20, 25, 25, 2], [30, 30, 30, 0]]);
    let mut beside = track(2, &[[0, 0, 1, 0], [10, 10, 24, 0], [20, 24, 90, 0], [30, 90, 91, 0]]);
    beside.lookahead = Duration::from_millis(10);
    let incidents = incidents(&[held, beside]);
    let incident = incidents.iter().find(|incident| incident.pacer == 1).unwrap();
    assert_eq!((incident.delay.pacer, incident.delay.time), (2, ms(10)));
}

#[test]
fn a_slow_observer_answers_for_itself_alone() {
    let holder = track(1, &[[10, 10, 10, 0], [20, 20, 26, 0]]);
    let held = track(2, &[[10, 10, 10, 0], [20, 26, 26, 1]]);
    let mut observer = track(3, &[[5, 5, 5, 0], [10, 10, 25, 0]]);
    observer.observer = true;
    assert_eq!(culprit(&[holder, held, observer]), (1, ms(20), Kind::Work));
}

#[test]
fn a_cause_outside_the_trace_is_not_made_up() {
    assert_eq!(culprit(&[track(1, &[[10, 90, 91, 7]])]), (7, ms(10), Kind::Holding));
    let mut behind = track(1, &[[10, 90, 91, 0], [20, 91, 92, 0]]);
    behind.steps[0].record.overrun = true;
    assert_eq!(culprit(&[behind]), (1, ms(10), Kind::Unknown));
}
