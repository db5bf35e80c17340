//! A simulator that the tests start: this same program, told by its environment what to be.

use std::env;
use std::fs::File;
use std::io::{Write, stdin};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use simtick::{Outcome, Periodic, Role, Time, Timeline};

/// Settings have times as values. `PERIOD` is between ticks, and `WORK` is what each takes. At the
/// step `BLOCK` it waits for a line of input. After `HALT` it halts itself, and waits for a line
/// too. After `LEAVE` it leaves. It writes each step's time to `LOG` as the last of its work.
#[test]
#[ignore = "the other tests run it"]
fn member() {
    let Ok(timeline) = env::var("TIMELINE") else { return };
    let setting = |name| env::var(name).ok();
    let time = |name| setting(name).map(|text| text.parse::<Time>().unwrap());
    let number = |name| setting(name).unwrap().parse::<u32>().unwrap();

    let (lines, line) = mpsc::channel();
    thread::spawn(move || {
        stdin().lines().for_each(|_| lines.send(()).unwrap());
        // The test has gone, however it ended.
        std::process::exit(1);
    });

    let timeline = Timeline::open(Some(&timeline), Time::ZERO, number("MEMBERS")).unwrap();
    let name = setting("NAME").unwrap();
    let (rank, observer) = (number("RANK") as i32, setting("OBSERVER").is_some());
    let ticker = Periodic::new(time("PERIOD").map_or(Duration::from_millis(10), Into::into));
    let role = Role { name: &name, rank, observer, ..Role::default() };
    let mut pacer = timeline.join(Some(ticker.unwrap().into()), &role).unwrap();
    let mut log = File::create(setting("LOG").unwrap()).unwrap();
    let [work, block, halt, leave] = ["WORK", "BLOCK", "HALT", "LEAVE"].map(time);
    loop {
        let now = match pacer.wait(None, None).unwrap() {
            Outcome::Step(step) => step.time,
            Outcome::Lost => continue,
            Outcome::Halted if halt.is_some() => {
                line.recv().unwrap();
                pacer.clear_halt().unwrap();
                continue;
            }
            _ => return,
        };
        thread::sleep(work.unwrap_or_default().into());
        if Some(now) == block {
            line.recv().unwrap();
        }
        log.write_all(format!("{now}\n").as_bytes()).unwrap();
        if Some(now) == halt {
            pacer.control().halt().unwrap();
        } else if Some(now) == leave {
            return;
        }
    }
}
