use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::Value;

use crate::rig::{Rig, ticks};
use crate::shell::{HOSTILE, HOSTILE_AS_TEXT, Process, assert_is_text, eventually, row};

/// The events of one pacer's track in trace.json.
fn track(rig: &Rig, name: &str) -> Vec<Value> {
    let file: Value = serde_json::from_slice(&fs::read(rig.file("trace.json")).unwrap()).unwrap();
    let events = file["traceEvents"].as_array().unwrap();
    let title = events.iter().find(|event| event["args"]["name"] == name).unwrap();
    events.iter().filter(|event| event["tid"] == title["tid"]).cloned().collect()
}

fn named<'a>(track: &'a [Value], name: &'a str) -> impl Iterator<Item = &'a Value> {
    track.iter().filter(move |event| event["name"] == name)
}

/// The simulation times of the events of that name, in milliseconds.
fn times(track: &[Value], name: &str) -> Vec<u64> {
    named(track, name).map(|event| thousandths(&event["args"]["time"])).collect()
}

fn thousandths(number: &Value) -> u64 {
    (number.as_f64().unwrap() * 1e3).round() as u64
}

#[test]
fn a_planted_stall_is_pinned_on_the_right_member_and_step() {
    for (rank, name) in ["plant", "controller", "logger"].into_iter().enumerate() {
        let mut rig = Rig::new(3);
        rig.control().pause().unwrap();
        let settings = |member| if member == rank { "BLOCK=50ms" } else { "" };
        rig.join("plant", settings(0)).join("controller", settings(1)).join("logger", settings(2));
        let began = Instant::now();
        let running = rig.start("run-until 100ms");
        rig.until_blocked(rank, 0.05);
        // Longer than anything that a busy machine can have done to the rig so far.
        let planted = began.elapsed() * 2 + Duration::from_millis(200);
        sleep(planted);
        let released = Instant::now();
        rig.release(rank);
        running.reply().succeeds();
        // The stall comes first, unless the machine has since made a worse one.
        let rows = if released.elapsed() < planted / 2 { 1 } else { 5 };

        let report = rig.run("trace -o trace.json").succeeds();
        let is_right = |row: &str| {
            row.contains(&format!("  {name} worked ")) && row.ends_with("on its step at 0.050 s")
        };
        assert!(report.lines().skip(2).take(rows).any(is_right), "{report}");

        let is_long = |slice: &&Value| slice["dur"].as_f64() >= Some(planted.as_secs_f64() * 0.5e6);
        let own = track(&rig, name);
        assert!(named(&own, "work").filter(is_long).any(|work| work["args"]["time"] == 0.05));
        assert!(times(&own, "overrun").contains(&60));
        let victim = track(&rig, if rank == 0 { "controller" } else { "plant" });
        assert!(named(&victim, "held").filter(is_long).any(|held| held["args"]["by"] == name));
    }
}

#[test]
fn the_file_has_slices_that_tile_a_counter_and_marks() {
    let rig = Rig::paused("WORK=1ms", "PERIOD=20ms");
    for line in ["run-until 50ms", "speed 2.5", "step", "run-until 100ms", "trace -o trace.json"] {
        rig.run(line).succeeds();
    }
    for (name, period) in [("plant", 10), ("controller", 20)] {
        let track = track(&rig, name);
        assert_eq!(times(&track, "work"), ticks(period, 100));
        let slices: Vec<_> = track.iter().filter(|event| event["ph"] == "X").collect();
        for pair in slices.windows(2) {
            let end = thousandths(&pair[0]["ts"]) + thousandths(&pair[0]["dur"]);
            assert_eq!(end, thousandths(&pair[1]["ts"]), "{pair:?}");
        }
        // The single step had no deadline.
        let counts = named(&track, &format!("lateness of {name}")).count();
        assert_eq!(counts, ticks(period, 100).len() - 1);
        assert!(named(&track, "waiting").count() > 0);
        assert!(times(&track, "pause").contains(&50), "{track:?}");
        assert_eq!(times(&track, "speed 2.5"), [50]);
        assert_eq!(times(&track, "resume"), [0, 60]);
    }
}

/// A `trace --for` that has begun to record.
fn recording(rig: &Rig) -> Process {
    let command = rig.start("trace --for 1d -o trace.json");
    // It sleeps for the first time once it has skipped the past.
    let status = format!("/proc/{}/status", command.0.id());
    let is_asleep = || fs::read_to_string(&status).unwrap().contains("State:\tS");
    eventually(|| rig.file("trace.json").exists() && is_asleep());
    command
}

#[test]
fn a_recording_has_the_coming_steps_and_is_saved_at_ctrl_c() {
    let mut rig = Rig::paused("LEAVE=50ms", "");
    rig.run("step 2").succeeds();
    let command = recording(&rig);
    rig.join("latecomer", "").run("run-until 70ms").succeeds();
    command.signal(Signal::INT);
    assert_eq!(row(&command.reply().succeeds(), "controller")[2..4], ["5", "0"]);
    assert_eq!(times(&track(&rig, "plant"), "work"), [30, 40, 50]);
    assert_eq!(times(&track(&rig, "latecomer"), "work"), [30, 40, 50, 60, 70]);
}

#[test]
fn a_recording_ends_with_the_run_and_has_its_last_steps() {
    let rig = Rig::paused("LEAVE=30ms", "LEAVE=40ms");
    let command = recording(&rig);
    rig.run("resume").succeeds();
    let reply = command.reply();
    assert!(reply.err.contains("the run is over"), "{reply:?}");
    reply.succeeds();
    assert_eq!(times(&track(&rig, "controller"), "work"), ticks(10, 40));
}

#[test]
fn a_recording_that_falls_behind_says_how_much_it_missed() {
    let rig = Rig::paused("PERIOD=1ms", "PERIOD=1s");
    rig.run("speed max").succeeds();
    let command = recording(&rig);
    command.signal(Signal::STOP);
    rig.run("step 6000").succeeds();
    command.signal(Signal::INT);
    command.signal(Signal::CONT);
    let report = command.reply().succeeds();
    let [steps, missed] =
        [2, 3].map(|column| row(&report, "plant")[column].parse::<u64>().unwrap());
    assert!(missed > 1000 && (6000..6003).contains(&(steps + missed)), "{report}");
    assert_eq!(times(&track(&rig, "plant"), "work").last(), Some(&6000));
}

#[test]
fn a_recording_ends_in_time_and_replaces_an_old_file_only_then() {
    let rig = Rig::paused("", "");
    let old = "an old trace".repeat(1000);
    fs::write(rig.file("trace.json"), &old).unwrap();
    drop(recording(&rig));
    assert_eq!(fs::read_to_string(rig.file("trace.json")).unwrap(), old);
    assert!(rig.run("trace --for 20ms -o trace.json").succeeds().starts_with("No frame was late."));
    assert_eq!(track(&rig, "plant").len(), 1);
}

#[test]
fn a_bad_path_fails_before_the_recording() {
    Rig::new(1).run("trace --for 1d -o no/such.json").fails(1, "cannot write no/such.json");
}

#[test]
fn names_stay_text_in_the_trace() {
    let mut rig = Rig::paused("", "");
    rig.join(HOSTILE, "").run("run-until 20ms").succeeds();
    let reply = rig.run("trace -o -");
    assert_is_text(&reply.out);
    assert_is_text(&reply.err);
    assert_eq!(row(&reply.err, HOSTILE_AS_TEXT)[2], "2");
    fs::write(rig.file("trace.json"), reply.succeeds()).unwrap();
    assert_eq!(times(&track(&rig, HOSTILE_AS_TEXT), "work"), [10, 20]);
}
