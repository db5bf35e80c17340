//! Does watching disturb? A 1 kHz rig of two members runs by turns unwatched and watched, so that
//! the machine's moods reach each case alike. Prints a Markdown table.

use std::error::Error;
use std::io;
use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, open};
use simtick::{Periodic, Role, Time, Timeline};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const ROUNDS: usize = 6;
const RUN: Time = Time::from_nanos(1_200_000_000);
/// The watcher starts up during these ticks.
const WARM_UP: usize = 200;
const WORK: Duration = Duration::from_micros(100);
const WATCHERS: [&str; 3] = ["", "top", "trace --for 1min"];

fn main() -> Result<()> {
    let mut lags = WATCHERS.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (watcher, lags) in WATCHERS.iter().zip(&mut lags) {
            lags.iter_mut().zip(run(watcher)?).for_each(|(all, new)| all.extend(new));
        }
    }
    println!("| lateness in µs, watched by | rank 0: p50 | p99 | rank 1: p50 | p99 |");
    println!("| --- | --: | --: | --: | --: |");
    for (watcher, lags) in WATCHERS.iter().zip(lags) {
        let name = if watcher.is_empty() { "nobody".into() } else { format!("`{watcher}`") };
        let cells = lags.map(|mut lags| {
            lags.sort_unstable();
            let micros = |percent: usize| lags[lags.len() * percent / 100].as_secs_f64() * 1e6;
            format!("{:.2} | {:.1}", micros(50), micros(99))
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// Each member's lags in one run.
fn run(watcher: &str) -> Result<[Vec<Duration>; 2]> {
    let name = format!("watching-{}", std::process::id());
    let rig = Timeline::open(Some(&name), Time::ZERO, 2)?;
    let watcher = (!watcher.is_empty()).then(|| watch(watcher, &name)).transpose()?;
    let [first, second] = thread::scope(|scope| {
        let rig = &rig;
        [0, 1].map(|rank| scope.spawn(move || member(rig, rank))).map(|member| member.join())
    });
    if let Some(mut watcher) = watcher {
        assert!(watcher.try_wait()?.is_none_or(|status| status.success()), "the watcher failed");
        watcher.kill()?;
        watcher.wait()?;
    }
    Ok([first.unwrap()?, second.unwrap()?])
}

fn member(rig: &Timeline, rank: i32) -> Result<Vec<Duration>> {
    let ticker = Periodic::new(Duration::from_millis(1))?;
    let mut pacer = rig.join(Some(ticker.into()), &Role { rank, ..Role::default() })?;
    let mut lags = Vec::with_capacity(2000);
    for step in pacer.until(RUN) {
        lags.push(step?.lag);
        let began = Instant::now();
        while began.elapsed() < WORK {}
    }
    Ok(lags.split_off(WARM_UP))
}

/// Runs the command in a terminal whose output is thrown away.
fn watch(watcher: &str, name: &str) -> Result<Child> {
    let (mut terminal, far_end) = open()?;
    terminal.resize(Size::new(40, 120))?;
    let command = Command::new(env!("CARGO_BIN_EXE_simtick")).args(watcher.split(' ')).arg(name);
    let child = command.spawn(far_end)?;
    thread::spawn(move || io::copy(&mut terminal, &mut io::sink()));
    Ok(child)
}
