//! The library beside a model of its documented rules, on seeded random runs of every call.

mod calls;
mod check;
mod clock;
mod library;
mod model;
mod random;
#[cfg(target_os = "linux")]
mod recent_speed;

use std::time::Duration;

use calls::Kind;
use check::check;
use simtick::{Cause, Custom, Error, Merged, Outcome, Overrun, Pacer, Periodic, Result, Time};

#[test]
#[cfg(target_os = "linux")]
fn a_lone_pacer_follows_the_model() {
    check(Kind::Lone, 2500);
}

#[test]
fn a_pacer_on_a_host_clock_follows_the_model() {
    check(Kind::LoneOnHostClock, 2500);
}

#[test]
#[cfg(target_os = "linux")]
fn a_shared_timeline_follows_the_model() {
    check(Kind::Unnamed, 1500);
}

#[test]
#[cfg(target_os = "linux")]
fn a_named_timeline_follows_the_model() {
    check(Kind::Named, 200);
}

#[test]
fn a_long_skip_over_a_custom_ticker_comes_in_bounded_pieces() -> Result<()> {
    let periodic = Periodic::anchored(Duration::from_nanos(1000), Time::ZERO)?;
    let custom = Custom::new(|time: Time| time.checked_add(Duration::from_nanos(1)))?;
    let merged = Merged::new(&[&periodic.into(), &custom.into()])?;
    let mut pacer = Pacer::new(Some(merged.into()), Time::ZERO)?;
    pacer.set_clock(|| Ok(Time::MAX))?;
    pacer.start_at(Time::ZERO)?;
    pacer.set_overrun(Overrun::Skip(Duration::ZERO))?;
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
