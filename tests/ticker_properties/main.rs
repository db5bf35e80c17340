//! Tickers against their definition and against nexosim, on seeded random input.

mod oracle;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrand::Rng;
use nexosim::time::{MonotonicTime, PeriodicTicker, Ticker as _};
use oracle::{Oracle, SEC, nanos, near, question, ticker, time};
use simtick::{AnyTicker, Custom, Error, Merged, Periodic, Ticker, Time};

#[test]
fn every_query_matches_big_integers() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..6000 {
        let (mut ticker, oracle) = ticker(random);
        let mut last = Time::ZERO;
        for _ in 0..24 {
            let asked = question(random, last, &oracle);
            let answer = ticker.next(asked);
            assert_eq!(answer, oracle.nth(asked, 1), "{asked:?} {oracle:?}");
            assert_eq!(ticker.due(asked), Ok(oracle.is_tick(asked).into()), "{asked:?} {oracle:?}");
            last = answer.unwrap_or(asked);
        }
        let (n, other) = (random.u64(..) >> random.u32(..64) | 1, time(nanos(random)));
        let (after, until) = (last.min(other), last.max(other));
        assert_eq!(ticker.nth(after, n), oracle.nth(after, n), "{after:?} {n} {oracle:?}");
        assert_eq!(ticker.count(after, after), Ok(0));
        assert_eq!(ticker.count(after, until), oracle.count(after, until), "{oracle:?}");
    }
}

#[test]
fn fill_is_next_over_and_over() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..6000 {
        let (mut ticker, oracle) = ticker(random);
        let mut last = question(random, Time::MAX, &oracle);
        if random.u8(..4) == 0 {
            let period = oracle.nth(Time::ZERO, 2).map_or(0, Time::as_nanos);
            last = time(oracle::LAST.saturating_sub(period * random.u128(..80)));
        }
        let mut ticks = vec![Time::ZERO; random.usize(..150)];
        let (written, outcome) = ticker.fill(last, &mut ticks);
        for &tick in &ticks[..written] {
            assert_eq!(ticker.next(last), Ok(tick), "{oracle:?}");
            last = tick;
        }
        assert_eq!(
            outcome,
            if written < ticks.len() { ticker.next(last).map(drop) } else { Ok(()) }
        );
        assert!(outcome.is_err() == (written < ticks.len()));
    }
}

/// A member of a merge: a ticker, a custom one that ends, or a merge of two.
fn member(random: &mut Rng) -> (AnyTicker, Vec<(Oracle, Time)>) {
    let (mut plain, oracle) = ticker(random);
    match random.u8(..5) {
        0 => {
            let (end, rule) = (time(nanos(random)), oracle.clone());
            let next =
                move |time| rule.nth(time, 1).ok().filter(|&tick| tick <= end).ok_or(Error::End);
            (Custom::new(next).unwrap().into(), vec![(oracle, end)])
        }
        1 => {
            let twin = if random.bool() {
                ticker(random)
            } else {
                (plain.try_clone().unwrap(), oracle.clone())
            };
            plain = Merged::new(&[&plain, &twin.0]).unwrap().into();
            (plain, vec![(oracle, Time::MAX), (twin.1, Time::MAX)])
        }
        _ => (plain, vec![(oracle, Time::MAX)]),
    }
}

#[test]
fn a_merge_is_the_union_of_its_members() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..400 {
        let count = if random.bool() { random.usize(1..4) } else { random.usize(1..=32) };
        let (members, oracles): (Vec<_>, Vec<_>) = (0..count).map(|_| member(random)).unzip();
        let original = AnyTicker::from(Merged::new(&members.iter().collect::<Vec<_>>()).unwrap());
        let mut merged = original.try_clone().unwrap();
        let mut last = time(1);
        for _ in 0..20 {
            let asked = question(random, last, &oracles[0][0].0).max(time(1));
            let ticks = oracles
                .iter()
                .flatten()
                .filter_map(|(oracle, end)| oracle.nth(asked, 1).ok().filter(|tick| tick <= end));
            assert_eq!(merged.next(asked).ok(), ticks.clone().min());
            last = ticks.min().unwrap_or(asked);
            for time in [last, asked, time(near(random, last.as_nanos()).max(1))] {
                let due = oracles.iter().rev().fold(0, |due, leaves| {
                    due << 1
                        | u64::from(
                            leaves.iter().any(|(oracle, end)| time <= *end && oracle.is_tick(time)),
                        )
                });
                assert_eq!(merged.due(time), Ok(due));
            }
        }
    }
}

#[test]
fn a_merge_says_why_it_has_no_more_ticks_and_can_be_delayed() {
    let second = AnyTicker::from(Periodic::rate(1, 1, Time::ZERO).unwrap());
    let ended = AnyTicker::from(Custom::new(|_| Err(Error::End)).unwrap());
    assert_eq!(Merged::new(&[&ended, &ended]).unwrap().next(Time::ZERO), Err(Error::End));
    assert_eq!(Merged::new(&[&second, &ended]).unwrap().next(Time::MAX), Err(Error::Overflow));

    let mut alone = Merged::new(&[&second]).unwrap();
    assert_eq!(alone.count(Time::ZERO, Time::from_secs(9)), Ok(9));
    assert_eq!(alone.nth(Time::ZERO, 9), Ok(Time::from_secs(9)));

    let every_nanosecond =
        Custom::new(|time: Time| time.checked_add(Duration::from_nanos(1))).unwrap();
    let mut delayed = AnyTicker::from(Merged::new(&[&second, &every_nanosecond.into()]).unwrap());
    assert_eq!(delayed.next(Time::ZERO), Ok(time(1)));
    delayed.delay_until(Time::from_secs(5));
    assert_eq!(delayed.next(Time::ZERO), Ok(Time::from_secs(5)));
    assert_eq!(delayed.next(Time::from_secs(5)), Ok(time(5 * SEC + 1)));
    assert_eq!(delayed.due(Time::from_secs(5)), Ok(0b11));
}

#[test]
fn a_merge_asks_a_custom_member_once_for_each_of_its_ticks() {
    static QUESTIONS: AtomicU64 = AtomicU64::new(0);
    let mut every_ten = AnyTicker::from(
        Custom::new(|time: Time| {
            QUESTIONS.fetch_add(1, Relaxed);
            Ok(Time::from_secs(time.secs() / 10 * 10 + 10))
        })
        .unwrap(),
    );
    assert_eq!(every_ten.count(Time::ZERO, Time::MAX), Err(Error::Unbounded));
    let mut merged =
        Merged::new(&[&Periodic::rate(1, 1, Time::ZERO).unwrap().into(), &every_ten]).unwrap();
    let mut ticks = [Time::ZERO; 20];
    assert_eq!(merged.fill(Time::ZERO, &mut ticks), (20, Ok(())));
    assert_eq!(merged.next(ticks[18]), Ok(Time::from_secs(20)));
    assert_eq!((merged.due(ticks[19]), QUESTIONS.load(Relaxed)), (Ok(0b11), 2));
}

#[test]
fn periodic_tickers_agree_with_nexosim() {
    let random = &mut Rng::with_seed(4);
    // Its times are signed, so half of ours are out of its reach.
    let in_reach = |nanos: u128| time(nanos % (SEC << 62));
    let theirs =
        |time: Time| MonotonicTime::new(time.secs() as i64, time.subsec_nanos() as u32).unwrap();
    for _ in 0..5000 {
        let period = Duration::from(in_reach(nanos(random))).max(Duration::from_nanos(1));
        let origin = in_reach(nanos(random));
        let (mut ours, mut peer) = match random.bool() {
            true => (Periodic::new(period).unwrap(), PeriodicTicker::new(period)),
            false => (
                Periodic::anchored(period, origin).unwrap(),
                PeriodicTicker::anchored_at(period, theirs(origin)),
            ),
        };
        let mut last = nanos(random);
        for _ in 0..30 {
            let asked =
                in_reach(if random.u8(..4) == 0 { nanos(random) } else { near(random, last) });
            let tick = ours.next(asked).unwrap();
            assert_eq!(theirs(tick), peer.next_tick(theirs(asked)), "{period:?} {asked:?}");
            last = tick.as_nanos();
        }
    }
}

#[test]
fn a_time_becomes_the_nearest_double() {
    let random = &mut Rng::with_seed(5);
    for _ in 0..50_000 {
        let time = time(nanos(random));
        let decimal = format!("{time:?}");
        assert_eq!(time.as_secs_f64(), decimal.trim_end_matches('s').parse::<f64>().unwrap());
    }
}
