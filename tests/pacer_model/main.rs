//! The real pacer beside a plain model of its rules, on seeded random sequences of every call.

mod model;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrand::Rng;
use model::{Counts, Kind, Member, Model, Reply};
use simtick::*;

const SPEEDS: [f64; 7] = [0.25, 0.5, 1.0, 1.0, 2.0, 8.0, f64::INFINITY];

fn members(random: &mut Rng) -> Vec<Member> {
    let member = |random: &mut Rng| Member {
        period: random.u64(1..8) * 5,
        end: if random.u8(..3) == 0 { random.u64(..2000) } else { u64::MAX },
    };
    (0..random.usize(..4)).map(|_| member(random)).collect()
}

fn ticker(members: &[Member]) -> Option<AnyTicker> {
    let single = |&Member { period, end }: &Member| -> AnyTicker {
        let mut periodic = Periodic::anchored(Duration::from_nanos(period), Time::ZERO).unwrap();
        if end == u64::MAX {
            return periodic.into();
        }
        let rule = move |time| {
            Some(periodic.next(time)?)
                .filter(|&tick| tick <= Time::from_nanos(end))
                .ok_or(Error::End)
        };
        Custom::new(rule).unwrap().into()
    };
    let mut singles: Vec<_> = members.iter().map(single).collect();
    match singles.len() {
        0 | 1 => singles.pop(),
        _ => Some(Merged::new(&singles.iter().collect::<Vec<_>>()).unwrap().into()),
    }
}

fn reply(outcome: Result<Outcome>) -> Reply {
    let (step, late) = match outcome {
        Ok(Outcome::Step(step)) => (step, false),
        Ok(Outcome::Late(step)) => (step, true),
        Ok(Outcome::Halted) => return Reply::Halted,
        Ok(Outcome::Timeout) => return Reply::Timeout,
        Ok(Outcome::End) => return Reply::End,
        Err(error) => return Reply::Failed(error),
    };
    let kind = match step.cause {
        Cause::Event { token } => Kind::Event(token),
        Cause::Tick { due, skipped } => Kind::Tick { due, skipped },
        Cause::Limit => Kind::Limit,
    };
    Reply::Step { time: step.time.as_nanos() as u64, lag: step.lag.as_nanos() as u64, kind, late }
}

fn compare_snapshot(control: &Control, model: &Model) {
    let seen = control.snapshot().unwrap();
    let state = match (model.halt_sent || model.halt_reported, model.requested.paused) {
        (true, _) => State::Halted,
        (_, true) => State::Paused,
        _ => State::Running,
    };
    assert_eq!(
        (seen.time, seen.state, seen.requested_speed),
        (Time::from_nanos(model.time), state, model.requested.speed)
    );
    let Snapshot { ticks, events, overruns, skipped, .. } = seen;
    let (forgiven, worst_lag) =
        (seen.forgiven.as_nanos() as u64, seen.lateness_max.as_nanos() as u64);
    assert_eq!(Counts { ticks, events, overruns, skipped, forgiven, worst_lag }, model.counts);
}

fn run(seed: u64) -> Result<()> {
    let random = &mut Rng::with_seed(seed);
    let mut model = Model::default();
    (model.members, model.capacity) = (members(random), random.usize(1..12));
    let mut pacer = Pacer::with_inbox(ticker(&model.members), Time::ZERO, model.capacity)?;
    let (control, clock) = (pacer.control(), Arc::new(AtomicU64::new(1000)));
    let reader = clock.clone();
    pacer.set_clock(move || Ok(Time::from_nanos(reader.load(Relaxed))))?;

    for token in 0..400 {
        let wall = clock.load(Relaxed);
        let soon = (model.time + random.u64(..12) * 5).saturating_sub(random.u64(..6));
        match random.u8(..100) {
            0..=19 => clock.store(wall + random.u64(..12), Relaxed),
            20..=22 => clock.store((wall + random.u64(..200)).saturating_sub(40), Relaxed),
            23..=28 => assert_eq!(control.inject(token), model.send(None, token)),
            29..=34 => assert_eq!(
                control.schedule(Time::from_nanos(soon), token),
                model.send(Some(soon), token)
            ),
            35..=37 => {
                let speed = SPEEDS[random.usize(..SPEEDS.len())];
                model.changed |= speed != model.requested.speed;
                model.requested.speed = speed;
                control.set_speed(speed)?;
            }
            38 => control.pause().map(|()| model.set_paused(true))?,
            39..=40 => control.resume().map(|()| model.set_paused(false))?,
            41..=42 => {
                let count = random.u64(..4);
                model.steps += if model.requested.paused { count } else { 0 };
                control.step(count)?;
            }
            43 if random.bool() => control.halt().map(|()| model.halt_sent = true)?,
            43 => control.reset_statistics().map(|()| model.counts = Counts::default())?,
            44..=46 if model.halt_reported || random.u8(..4) == 0 => {
                let time = [model.time, soon, random.u64(..300)][random.usize(..3)];
                pacer.restart(Time::from_nanos(time));
                model.restart(time);
            }
            47 if random.bool() => {
                let start = (wall + random.u64(..60)).saturating_sub(30);
                pacer.start_at(Time::from_nanos(start));
                model.start_at(Some(start));
            }
            47 => {
                model.members = members(random);
                pacer.set_ticker(ticker(&model.members));
            }
            48..=49 => {
                let tolerance = Duration::from_nanos(random.u64(..3) * 10);
                let policies = [
                    Overrun::CatchUp,
                    Overrun::Skip(tolerance),
                    Overrun::Slip(tolerance),
                    Overrun::Fail(tolerance),
                ];
                model.policy = policies[random.usize(..4)];
                pacer.set_overrun(model.policy);
            }
            50 => control.wake()?,
            _ => {
                let limit = (random.u8(..3) == 0).then_some(soon);
                let found = reply(pacer.wait(limit.map(Time::from_nanos), Some(Duration::ZERO)));
                assert_eq!(found, model.poll(wall, limit), "call {token}");
            }
        }
        compare_snapshot(&control, &model);
    }
    Ok(())
}

#[test]
fn the_pacer_follows_the_model() {
    for seed in 0..6000 {
        let outcome = std::panic::catch_unwind(|| run(seed));
        assert!(matches!(outcome, Ok(Ok(()))), "seed {seed}");
    }
}

#[test]
fn a_long_skip_over_a_custom_ticker_comes_in_bounded_pieces() -> Result<()> {
    let members = [Member { period: 1000, end: u64::MAX }, Member { period: 1, end: u64::MAX - 1 }];
    let mut pacer = Pacer::new(ticker(&members), Time::ZERO)?;
    pacer.set_clock(|| Ok(Time::MAX))?;
    pacer.start_at(Time::ZERO);
    pacer.set_overrun(Overrun::Skip(Duration::ZERO));
    let Outcome::Step(step) = pacer.wait(None, None)? else { panic!("no step") };
    assert_eq!(step.time, Time::from_nanos((1 << 20) + 1));
    assert_eq!(step.cause, Cause::Tick { due: 0b11, skipped: (1 << 20) + (1 << 20) / 1000 });
    Ok(())
}

#[test]
fn the_largest_inbox_can_be_filled() -> Result<()> {
    let mut pacer = Pacer::with_inbox(None, Time::ZERO, Pacer::MAX_INBOX)?;
    let (control, tokens) = (pacer.control(), 0..Pacer::MAX_INBOX as u64);
    tokens.clone().try_for_each(|token| control.inject(token))?;
    assert_eq!(control.inject(0), Err(Error::Full));
    for token in tokens {
        assert!(
            matches!(pacer.wait(None, None)?, Outcome::Step(step) if step.cause == Cause::Event { token })
        );
    }
    Ok(())
}
