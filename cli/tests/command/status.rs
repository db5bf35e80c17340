use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::rig::Rig;
use crate::shell::{HOSTILE, HOSTILE_AS_TEXT, Reply, assert_is_text, row, simtick};

#[test]
fn list_has_each_run_until_it_is_over() {
    let (mut paused, starting) = (Rig::paused("", ""), Rig::new(3));
    paused.run("step 2").succeeds();
    let text = Reply::of(simtick("list")).succeeds();
    assert_eq!(row(&text, &paused.name)[1..], ["paused", "0.020", "s", "1", "2"]);
    assert_eq!(row(&text, &starting.name)[1..], ["starting", "0.000", "s", "1", "0"]);

    let listed = |name: &str| {
        let list = Reply::of(simtick("list --json")).json();
        list.as_array().unwrap().iter().find(|rig| rig["name"] == name).cloned()
    };
    assert_eq!(listed(&paused.name).unwrap()["time"], 0.02);
    paused.members.clear();
    assert_eq!(listed(&paused.name), None);
    assert_eq!(listed(&starting.name).unwrap()["members"], 3);
}

#[test]
fn status_follows_a_run_through_its_states() {
    let mut rig = Rig::new(2);
    rig.join("plant", "HALT=1d");
    assert_eq!(rig.status()["state"], "starting");
    assert!(rig.run("status").succeeds().contains("1 of 2 members have joined"));
    rig.join("controller", "");
    rig.until(|status| status["state"] == "running" && status["time"].as_f64() > Some(0.0));
    rig.run("pause").succeeds();
    assert_eq!(rig.status()["state"], "paused");
    rig.run("halt").succeeds();
    assert_eq!(rig.status()["state"], "halted");
}

#[test]
fn status_has_a_row_a_pacer() {
    let mut rig = Rig::paused("WORK=15ms", "PERIOD=25ms");
    rig.join("display", "OBSERVER=1");
    rig.run("run-until 0.1").succeeds();
    let status = rig.status();
    let column = |key| status["pacers"].as_array().unwrap().iter().map(move |row| row[key].clone());
    assert_eq!(Value::from_iter(column("name")), json!(["plant", "controller", "display"]));
    assert_eq!(Value::from_iter(column("observer")), json!([false, false, true]));
    assert_eq!(Value::from_iter(column("ticks").take(2)), json!([10, 4]));
    assert_eq!((&status["time"], &status["exact_time"]), (&json!(0.1), &json!("0.100")));

    // Its work is half as long again as its period.
    let plant = &status["pacers"][0];
    assert_eq!(plant["process"], rig.members[0].0.id());
    assert_eq!(plant["overruns"], 9);
    assert!(plant["lateness_max"].as_f64() >= Some(0.045) && plant["load"].as_f64() > Some(0.0));
    let text = rig.run("status").succeeds();
    assert!(text.starts_with(&format!("{} is paused at 0.100 s, speed 1\n", rig.name)), "{text}");
    assert!(row(&text, "plant").starts_with(&["plant", "0.100", "s"]), "{text}");
    assert!(row(&text, "plant").ends_with(&["9", "paused"]), "{text}");
}

#[test]
fn status_says_who_holds_whom() {
    let rig = Rig::running("BLOCK=30ms", "");
    rig.until_blocked(0, 0.03);
    let status = rig.until(|status| status["pacers"][1]["activity"] == "held");
    assert_eq!(status["pacers"][1]["held_by"], status["pacers"][0]["id"]);
    assert!(row(&rig.run("status").succeeds(), "controller").ends_with(&["held", "by", "plant"]));
}

#[test]
fn names_stay_text_and_tell_pacers_apart() {
    let mut rig = Rig::new(5);
    rig.join(HOSTILE, "").join("twin", "").join("twin", "").join("", "");
    let reply = rig.run("status --json");
    assert_is_text(&reply.out);
    let pacers = &reply.json()["pacers"];
    assert_eq!(pacers[0]["name"], HOSTILE);

    let text = rig.run("status").succeeds();
    assert_is_text(&text);
    let id = |rank: usize| &pacers[rank]["id"];
    let [first, second] = [1, 2].map(|rank| format!("twin#{}", id(rank)));
    let labels = [HOSTILE_AS_TEXT.into(), first, second, format!("#{}", id(3))];
    let rows: Vec<_> =
        text.lines().skip(3).map(|row| row.split_once(" 0.000").unwrap().0).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.trim_end())), labels);
    assert!(rows.iter().all(|row| row.width() == rows[0].width()), "{text}");
}
