//! What every command has in common.

use std::thread::sleep;
use std::time::Duration;

use rustix::process::Signal;

use crate::rig::{Rig, ticks};
use crate::shell::{Reply, assert_is_text, eventually, simtick};

#[test]
fn bad_usage_gives_2_and_the_rule() {
    for (line, words) in [
        ("", "Usage"),
        ("stauts rig", "'status'"),
        ("status", "<NAME>"),
        ("speed rig 0", "simtick pause"),
        ("speed rig -1", "above zero"),
        ("speed rig nan", "above zero"),
        ("speed rig 2,5", "such as 2.5"),
        ("step rig 0", "from 1 up"),
        ("step rig 1.5", "whole number"),
        ("run-until rig -1", "negative"),
        ("run-until rig 5parsecs", "ms, s, min"),
        ("pause rig --timeout soon", "such as 1.5"),
        ("check --rate 0", "1..=100000"),
    ] {
        Reply::of(simtick(line)).fails(2, words);
    }
}

#[test]
fn help_and_version_are_no_failures() {
    assert!(Reply::of(simtick("--help")).succeeds().contains("run-until"));
    let version = Reply::of(simtick("--version")).succeeds();
    assert_eq!(version, concat!("simtick ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn an_unknown_name_lists_those_that_exist() {
    let rig = Rig::new(1);
    let missing = format!("{}x", rig.name);
    for line in ["status", "top", "pause", "resume", "halt", "step", "trace"] {
        let message = Reply::of(simtick(&format!("{line} {missing}"))).fails(1, &missing);
        assert!(message.split([' ', ',', '\n']).any(|word| word == rig.name), "{message}");
    }
    assert_is_text(&Reply::of(simtick("status ../\x1b[2J")).fails(1, &rig.name));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let rig = Rig::paused("", "");
    let lines = ["status", "status --json", "step", "trace", "trace -o -"];
    let others = ["list", "--help", "check --for 30ms"].map(simtick);
    for mut command in lines.map(|line| rig.command(line)).into_iter().chain(others) {
        command.stdout(std::io::pipe().unwrap().1);
        let reply = Reply::of(command);
        assert!(reply.code == Some(0) && !reply.err.contains("pipe"), "{reply:?}");
    }
    let mut failing = simtick("status .none");
    failing.stderr(std::io::pipe().unwrap().1);
    assert_eq!(Reply::of(failing).code, Some(1));
}

#[test]
fn a_full_disk_is_a_failure() {
    let rig = Rig::new(1);
    let mut command = rig.command("status");
    command.stdout(std::fs::File::create("/dev/full").unwrap());
    Reply::of(command).fails(1, "No space");
    rig.run("trace -o /dev/full").fails(1, "cannot write /dev/full: No space");
}

#[test]
fn killing_the_command_at_any_moment_harms_nothing() {
    let rig = Rig::running("PERIOD=1ms", "PERIOD=2ms");
    let lines = ["status", "pause", "step 3", "resume", "run-until 1d", "speed 2", "trace --for 1"];
    for (line, round) in lines.iter().cycle().zip(0..210) {
        let command = rig.start(line);
        sleep(Duration::from_micros(round * 20));
        command.signal(Signal::KILL);
    }
    rig.run("resume").succeeds();
    let before = rig.steps(1).len();
    eventually(|| rig.steps(1).len() > before + 5);
    rig.run("pause").succeeds();
    let end = (rig.control().now().unwrap().as_nanos() / 1_000_000) as u64;
    assert_eq!([rig.steps(0), rig.steps(1)], [ticks(1, end), ticks(2, end)]);
    assert_eq!(rig.status()["pacers"].as_array().unwrap().len(), 2);
}
