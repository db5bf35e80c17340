//! Dating by the senders' own stamps, which through the public API only the real clock reaches.

use super::*;
use crate::Periodic;
use crate::pacer::shared::SlotId;
use crate::pacer::speed::Speed;
use crate::pacer::{Outcome, Step};
use std::time::Duration;

/// A planner with ticks every 100 ns, and the controls' side played by hand.
struct Bench {
    planner: Planner,
    slots: Slots,
    dial: Dial,
}

impl Bench {
    fn anchored_at(start: u64) -> Self {
        let ticker = Periodic::anchored(Duration::from_nanos(100), Time::ZERO).unwrap();
        let planner = Planner::new(Some(ticker.into()), Time::ZERO, 4).unwrap();
        let mut bench =
            Self { planner, slots: Slots::new(4).unwrap(), dial: Dial::INITIAL.starting_at(start) };
        let news = News { dial: bench.dial, events: None, resets: 0, stamped: true, now: 0 };
        bench.planner.anchor(start.into(), &news, &bench.slots);
        bench
    }

    fn set_speed(&mut self, speed: f64, now: u64) {
        self.dial = self.dial.with_speed(Speed(speed), now);
    }

    fn set_paused(&mut self, paused: bool, now: u64) {
        self.dial = self.dial.with_paused(paused, now);
    }

    fn event(&self, time: Option<u64>, now: Wall) -> Option<SlotId> {
        self.slots
            .claim(time.map(Time::from_nanos), 0, self.dial.mileage_at(now))
            .ok()
            .inspect(|&id| self.slots[id].set_next(None))
    }

    /// The step that is due, or else the next deadline.
    fn poll(&mut self, now: Wall, events: Option<SlotId>) -> Result<Step, Wall> {
        let news = News { dial: self.dial, events, resets: 0, stamped: true, now };
        self.planner.check(None).unwrap();
        self.planner.absorb(&news, &self.slots, None);
        self.planner.ask(now);
        match self.planner.decide(now, None, &self.slots).unwrap() {
            Verdict::Due(choice) => {
                match self.planner.deliver(choice, now, None, &self.slots, |_| true) {
                    Ok(Some(Outcome::Step(step))) => Ok(step),
                    other => panic!("{other:?}"),
                }
            }
            Verdict::Until(deadline, _) => Err(deadline),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn changes_that_the_pacer_did_not_see_one_by_one_all_count() {
    let mut bench = Bench::anchored_at(0);
    bench.set_speed(2.0, 10);
    bench.set_paused(true, 20);
    bench.set_paused(false, 1000);
    let injection = bench.event(None, 1005);
    bench.set_speed(0.5, 1010);
    assert_eq!(bench.poll(1020, injection).unwrap().time, Time::from_nanos(40));
    assert_eq!(bench.poll(1020, None), Err(1110));
}

#[test]
fn thousands_of_changes_lose_no_fraction_of_a_nanosecond() {
    let mut bench = Bench::anchored_at(0);
    for now in 0..4096 {
        bench.set_speed([1.0 / 256.0, 3.0 / 256.0][now as usize % 2], now);
    }
    bench.set_speed(1.0, 4096);
    assert_eq!(bench.poll(4096, None), Err(4096 + 100 - 32));
}

#[test]
fn changes_before_a_start_do_not_move_it() {
    let mut bench = Bench::anchored_at(500);
    bench.set_speed(2.0, 100);
    bench.set_speed(4.0, 510);
    assert_eq!(bench.poll(510, None), Err(530));
}

#[test]
fn a_change_that_arrives_after_a_later_step_does_not_reach_behind_it() {
    let mut bench = Bench::anchored_at(0);
    bench.poll(100, None).unwrap();
    bench.set_speed(2.0, 50);
    assert_eq!(bench.poll(110, None), Err(150));
}

#[test]
fn an_event_is_an_overrun_only_if_it_was_sent_in_time() {
    for (sent, overruns) in [(29, 1), (30, 0)] {
        let mut bench = Bench::anchored_at(0);
        let event = bench.event(Some(30), sent);
        assert_eq!(bench.poll(50, event).unwrap().lag, Duration::from_nanos(20));
        assert_eq!(bench.planner.stats.ledger.overruns, overruns);
    }
}

#[test]
fn an_injection_is_dated_rightly_after_centuries() {
    let mut bench = Bench::anchored_at(0);
    bench.planner.set_ticker(None);
    bench.set_speed(1e12, 0);
    let injection = bench.event(None, 120_000_000);
    assert_eq!(bench.poll(120_050_000, injection).unwrap().time, Time::from_secs(120_000_000_000));
}

#[test]
fn no_more_is_forgiven_than_has_passed_and_later_work_still_overruns() {
    let mut bench = Bench::anchored_at(0);
    bench.set_speed(0.001, 0);
    bench.poll(0, None).unwrap_err();
    bench.set_speed(1.0, 0);
    bench.set_speed(2.0, 500);
    bench.poll(500, None).unwrap();
    assert_eq!(bench.planner.stats.ledger.forgiven, 500);

    bench.set_speed(1.0, 600);
    assert_eq!(bench.poll(900, None).unwrap().lag, Duration::from_nanos(300));
    assert_eq!(bench.planner.stats.ledger.overruns, 1);
}
