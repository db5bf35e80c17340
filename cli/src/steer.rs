//! The commands that move time, and their wait for the members.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use simtick::{Activity, Control, Error, PacerInfo, State, Time};

use crate::rig::{Rig, Status};
use crate::text;

/// How long a member may hold things up before the user is told who it is.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where the members are to come to rest.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Pause,
    Steps,
    Time(Time),
}

pub fn pause(rig: &Rig, timeout: Option<Duration>) -> Result<String> {
    steer(rig, Control::pause)?;
    wait(rig, Goal::Pause, timeout)
}

pub fn resume(rig: &Rig) -> Result<()> {
    steer(rig, Control::resume)
}

pub fn speed(rig: &Rig, speed: f64) -> Result<()> {
    steer(rig, |control| control.set_speed(speed))
}

pub fn step(rig: &Rig, count: u64, timeout: Option<Duration>) -> Result<String> {
    request_steps(rig, count)?;
    wait(rig, Goal::Steps, timeout)
}

/// Outside a pause the library's `step` does nothing, which nobody who asks for one wants.
pub fn request_steps(rig: &Rig, count: u64) -> Result<()> {
    steer(rig, |control| control.pause().and_then(|()| control.step(count)))
}

pub fn run_until(rig: &Rig, time: Time, timeout: Option<Duration>) -> Result<String> {
    // A running rig may get there at once, and a resume would then take it further.
    let was_paused = rig.ask(Control::snapshot)?.state == State::Paused;
    let is_past = steer(rig, |control| match control.pause_at(time) {
        Err(Error::Past) => Ok(true),
        other => other.map(|()| false),
    })?;
    if is_past {
        bail!(passed(rig, rig.ask(Control::now)?, time));
    }
    if was_paused {
        resume(rig)?;
    }
    wait(rig, Goal::Time(time), timeout)
}

/// Refuses a halted rig, where a request would seem to work and take effect only in a later run.
pub fn steer<T>(rig: &Rig, call: impl FnOnce(&Control) -> simtick::Result<T>) -> Result<T> {
    ensure!(rig.ask(Control::snapshot)?.state != State::Halted, "{} is halted", rig.name);
    rig.ask(call)
}

fn wait(rig: &Rig, goal: Goal, timeout: Option<Duration>) -> Result<String> {
    let began = Instant::now();
    let mut last_moved = (Time::ZERO, began);
    let mut has_told = false;
    loop {
        let waited = began.elapsed();
        let status = rig.status()?;
        let now = status.snapshot.time;
        if has_arrived(rig, &status, goal)? {
            tell_of_losses(&status);
            return Ok(format!("{} is paused at {}\n", rig.name, text::time(now)));
        }
        if timeout.is_some_and(|timeout| waited >= timeout) {
            bail!("timed out at {}: {}", text::time(now), obstacle(&status));
        }
        if now != last_moved.0 {
            last_moved = (now, Instant::now());
        } else if !has_told && last_moved.1.elapsed() > PATIENCE {
            text::tell(format_args!("waiting at {}: {}", text::time(now), obstacle(&status)));
            has_told = true;
        }
        sleep((waited / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
}

/// Fails if the goal is out of reach, since somebody else has steered the rig elsewhere.
fn has_arrived(rig: &Rig, status: &Status, goal: Goal) -> Result<bool> {
    let (name, now) = (&rig.name, status.snapshot.time);
    let is_at_rest = |member: &PacerInfo| match member.activity {
        Activity::Paused => true,
        Activity::Starting => goal == Goal::Pause,
        _ => false,
    };
    // Steps that nobody has joined to take have not been taken.
    let all_at_rest =
        status.present().all(is_at_rest) && (goal == Goal::Pause || status.shortage().is_none());
    match (status.snapshot.state, goal) {
        (State::Halted, _) => bail!("{name} was halted at {}", text::time(now)),
        (_, Goal::Time(time)) if now > time => bail!(passed(rig, now, time)),
        (State::Paused, Goal::Time(time)) if now < time && all_at_rest => {
            bail!("{name} was paused at {}, short of {}", text::time(now), text::time(time))
        }
        (State::Paused, _) => Ok(all_at_rest),
        (_, Goal::Time(_)) => Ok(false),
        _ => bail!("{name} was resumed before every member had finished"),
    }
}

fn passed(rig: &Rig, now: Time, time: Time) -> String {
    format!("{} is at {}, already past {}", rig.name, text::time(now), text::time(time))
}

/// Names the members that the rest are waiting for.
fn obstacle(status: &Status) -> String {
    let holds_another = |member: &PacerInfo| {
        status.present().any(|other| other.activity == Activity::Held { by: member.id })
    };
    let is_in_the_way = |member: &&PacerInfo| match member.activity {
        Activity::Working | Activity::Halted => true,
        Activity::Held { .. } | Activity::Paused | Activity::Starting => false,
        // A process that was stopped in its wait still seems to be waiting.
        _ => holds_another(member) || status.snapshot.state == State::Paused,
    };
    let describe = |member: &PacerInfo| {
        let (name, time) = (text::label(&status.pacers, member.id), member.snapshot.time);
        let (process, doing) = (member.process, status.doing(member));
        format!("{name} (process {process}) is {doing} at {}", text::time(time))
    };
    let mut reasons = Vec::from_iter(status.shortage());
    reasons.extend(status.present().filter(is_in_the_way).map(describe));
    match reasons[..] {
        [] if status.present().any(|member| member.activity == Activity::Waiting) => {
            "no member is behind, but the clock has not got there".into()
        }
        [] => Vec::from_iter(status.present().map(describe)).join("; "),
        _ => reasons.join("; "),
    }
}

/// A lost member is not waited for, but the user should know that it did not get there.
fn tell_of_losses(status: &Status) {
    for pacer in &status.pacers {
        let is_back = status.present().any(|member| member.name() == pacer.name());
        if !pacer.observer && !is_back {
            let name = text::label(&status.pacers, pacer.id);
            text::tell(format_args!("{name} was lost at {}", text::time(pacer.snapshot.time)));
        }
    }
}
