use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;
use serde_json::json;

use crate::rig::{Rig, ticks};
use crate::shell::{HOSTILE, HOSTILE_AS_TEXT, Process, eventually};

#[test]
fn pause_returns_once_every_member_has_finished() {
    let rig = Rig::running("PERIOD=5ms WORK=4ms", "WORK=3ms");
    for _ in 0..5 {
        rig.run("pause").succeeds();
        let steps = [rig.steps(0), rig.steps(1)];
        let end = (rig.control().now().unwrap().as_nanos() / 1_000_000) as u64;
        assert_eq!(steps, [ticks(5, end), ticks(10, end)]);
        assert_eq!(rig.run("resume").succeeds(), "");
        eventually(|| rig.steps(1).len() > steps[1].len());
    }
}

#[test]
fn a_pause_before_the_start_does_not_wait_for_it() {
    let mut rig = Rig::new(2);
    rig.join("plant", "").run("pause").succeeds();
    rig.run("step --timeout 50ms").fails(1, "1 of 2 members have joined");
    rig.join("controller", "").run("run-until 30ms").succeeds();
    assert_eq!(rig.steps(1), [10, 20, 30]);
}

#[test]
fn step_counts_the_times_at_which_a_member_has_a_step() {
    let rig = Rig::paused("WORK=5ms", "PERIOD=25ms WORK=20ms");
    assert_eq!(rig.run("step").succeeds(), format!("{} is paused at 0.010 s\n", rig.name));
    assert_eq!([rig.steps(0), rig.steps(1)], [vec![10], vec![]]);
    rig.run("step 2").succeeds();
    assert_eq!([rig.steps(0), rig.steps(1)], [vec![10, 20], vec![25]]);
    rig.run("step 3").succeeds();
    assert_eq!([rig.steps(0), rig.steps(1)], [ticks(10, 50), ticks(25, 50)]);
}

#[test]
fn step_outside_a_pause_pauses_first() {
    let rig = Rig::running("PERIOD=1d", "PERIOD=2d");
    rig.run("step 2").succeeds();
    assert_eq!(rig.status()["state"], "paused");
    assert_eq!([rig.steps(0), rig.steps(1)], [vec![86_400_000, 172_800_000], vec![172_800_000]]);
}

#[test]
fn run_until_stops_exactly_there_at_any_speed() {
    let rig = Rig::paused("PERIOD=100ms", "PERIOD=300ms WORK=1ms");
    for (speed, time, exact, millis) in [
        ("2.5", "200ms", "0.200", 200),
        ("100x", "1.5", "1.500", 1500),
        ("max", "4.100000001s", "4.100000001", 4100),
        ("max", "0.5min", "30.000", 30_000),
    ] {
        rig.run(&format!("speed {speed}")).succeeds();
        rig.run(&format!("run-until {time}")).succeeds();
        assert_eq!([rig.steps(0), rig.steps(1)], [ticks(100, millis), ticks(300, millis)]);
        let status = rig.status();
        assert_eq!((&status["state"], &status["exact_time"]), (&json!("paused"), &json!(exact)));
    }
}

#[test]
fn run_until_works_on_a_running_rig() {
    let mut rig = Rig::running("BLOCK=10ms", "");
    rig.run("run-until 50ms --timeout 0").fails(1, "timed out");
    rig.release(0);
    rig.until(|status| status["state"] == "paused");
    assert_eq!(rig.steps(1), ticks(10, 50));
}

#[test]
fn run_until_a_time_that_is_reached_stays_and_one_that_is_past_fails() {
    let rig = Rig::paused("", "");
    for line in ["run-until 0", "run-until 25ms", "run-until 25ms"] {
        rig.run(line).succeeds();
    }
    rig.run("run-until 20ms").fails(1, "is at 0.025 s, already past 0.020 s");
    let status = rig.status();
    assert_eq!((&status["state"], &status["time"]), (&json!("paused"), &json!(0.025)));

    // Nothing of those is left to catch a later resume.
    rig.run("resume").succeeds();
    eventually(|| rig.steps(1).len() > 3);
    rig.run("run-until 20ms").fails(1, "already past");
    assert_eq!(rig.status()["state"], "running");
}

#[test]
fn speed_is_set_for_the_whole_rig() {
    let rig = Rig::paused("", "");
    for (typed, set) in [("2.5", json!(2.5)), ("max", json!("max")), (".5x", json!(0.5))] {
        rig.run(&format!("speed {typed}")).succeeds();
        assert_eq!(rig.status()["requested_speed"], set);
    }
}

#[test]
fn halt_ends_every_member() {
    let mut rig = Rig::running("", "");
    rig.run("halt").succeeds();
    assert!(rig.members.iter_mut().all(|member| member.ending().success()));
    rig.run("status").fails(1, "no timeline is named");
}

#[test]
fn a_halted_rig_is_not_steered() {
    let rig = Rig::running("HALT=1d", "");
    rig.run("halt").succeeds();
    for line in ["pause", "resume", "step", "run-until 1d", "speed 2"] {
        rig.run(line).fails(1, "is halted");
    }
    rig.run("halt").succeeds();
}

#[test]
fn a_timeout_names_the_member_that_is_stuck() {
    let mut rig = Rig::new(3);
    rig.join("plant", "").join(HOSTILE, "BLOCK=20ms").join("logger", "");
    rig.until_blocked(1, 0.02);
    rig.until(|status| status["pacers"][2]["activity"] == "held");
    let process = rig.members[1].0.id();
    let culprit = format!("{HOSTILE_AS_TEXT} (process {process}) is working at 0.020 s");
    for line in ["pause", "step", "run-until 1"] {
        let message = rig.run(&format!("{line} --timeout 100ms")).fails(1, &culprit);
        assert!(!message.contains("logger"), "{message}");
    }
    rig.release(1);
    rig.run("pause").succeeds();
}

#[test]
fn a_timeout_blames_no_member_for_the_clock() {
    let rig = Rig::running("PERIOD=1d", "PERIOD=1d");
    rig.run("run-until 1d --timeout 10ms").fails(1, "no member is behind");
}

#[test]
fn a_timeout_names_a_member_that_is_halted() {
    let mut rig = Rig::paused("", "HALT=20ms");
    rig.run("run-until 20ms --timeout 0");
    rig.until(|status| status["pacers"][1]["activity"] == "halted");
    rig.run("run-until 50ms --timeout 100ms").fails(1, "is halted at 0.020 s");
    rig.release(1);
    rig.run("run-until 50ms").succeeds();
    assert_eq!(rig.steps(1), ticks(10, 50));
}

#[test]
fn a_timeout_names_a_member_whose_process_is_stopped() {
    let rig = Rig::paused("", "");
    rig.run("step").succeeds();
    rig.members[0].signal(Signal::STOP);
    let culprit = format!("plant (process {})", rig.members[0].0.id());
    rig.run("step --timeout 200ms").fails(1, &culprit);
    rig.run("run-until 1 --timeout 200ms").fails(1, &culprit);
}

#[test]
fn a_wait_without_a_timeout_names_the_culprit_and_ends_at_ctrl_c() {
    // A background job ignores SIGINT. Its children inherit that, but not a handler.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(Signal::INT.as_raw(), always).unwrap();
    let rig = Rig::paused("BLOCK=10ms", "");
    let mut command = rig.start("step");
    let notice = BufReader::new(command.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.contains("plant (process"), "{notice}");
    command.signal(Signal::INT);
    assert_eq!(command.ending().signal(), Some(Signal::INT.as_raw()));
}

/// A command that has made its request, and waits for the plant.
fn waiting(line: &str) -> (Rig, Process) {
    let rig = Rig::paused("BLOCK=10ms", "");
    let command = rig.start(line);
    rig.until_blocked(0, 0.01);
    (rig, command)
}

#[test]
fn a_lost_member_is_reported_and_not_waited_for() {
    let (rig, command) = waiting("run-until 50ms");
    rig.members[0].signal(Signal::KILL);
    let reply = command.reply();
    assert!(reply.err.contains("plant was lost at 0.010 s"), "{reply:?}");
    reply.succeeds();
    assert_eq!(rig.steps(1), ticks(10, 50));
    assert_eq!(rig.status()["pacers"][0]["activity"], "lost");
}

#[test]
fn a_stuck_observer_is_not_waited_for() {
    let mut rig = Rig::paused("", "");
    rig.join("display", "OBSERVER=1 BLOCK=10ms").run("run-until 50ms").succeeds();
}

#[test]
fn a_wait_fails_when_its_goal_is_out_of_reach() {
    let (rig, command) = waiting("step");
    rig.run("resume").succeeds();
    command.reply().fails(1, "was resumed");

    let (rig, command) = waiting("run-until 1d");
    rig.run("halt").succeeds();
    command.reply().fails(1, "was halted");

    let (mut rig, command) = waiting("run-until 1d");
    rig.control().pause().unwrap();
    rig.release(0);
    command.reply().fails(1, "short of 86400.000 s");

    let (mut rig, command) = waiting("run-until 1d");
    rig.members.clear();
    command.reply().fails(1, "is over");
}
