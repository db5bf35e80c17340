//! The margin's rules, and whole loops on a model of each system's timer.

use fastrand::Rng;

use super::*;
use crate::sys::timer_facts::less_macos_leeway;

const US: u64 = 1000;
const MS: u64 = 1000 * US;

fn on_linux() -> Margins {
    Margins::for_timer(TimerFacts::LINUX)
}

fn spin_after(margins: &mut Margins, length: u64, delay: u64, sleeps: usize) -> u64 {
    (0..sleeps).for_each(|_| margins.learn(length, delay));
    margins.spin_for(length)
}

#[test]
fn it_settles_just_above_the_delay_of_each_length_of_sleep() {
    let margins = &mut on_linux();
    assert!((17_000..17_200).contains(&spin_after(margins, MS, 16 * US, 1000)));
    assert!((8_500..8_600).contains(&spin_after(margins, 100 * US, 8 * US, 100)));
    assert_eq!(spin_after(margins, u64::MAX, 240 * US, 20), 250 * US);
    assert!([601 * US, MS].iter().all(|&length| margins.spin_for(length) < 17_200));
}

#[test]
fn one_slow_wake_up_moves_it_a_little_and_a_run_of_them_all_the_way() {
    let margins = &mut on_linux();
    let calm = spin_after(margins, MS, 16 * US, 1000);
    assert_eq!(spin_after(margins, MS, 64 * US, 1), calm + calm / 4 + US);
    assert_eq!(spin_after(margins, MS, 64 * US, 5), 68 * US);
    assert!(spin_after(margins, MS, 16 * US, 10) > 60 * US);
}

#[test]
fn preemption_shrinks_it() {
    let margins = &mut on_linux();
    let calm = spin_after(margins, MS, 16 * US, 1000);
    assert_eq!(spin_after(margins, MS, 3 * MS, 1), calm - calm / 8);
}

#[test]
fn the_shortest_waits_are_all_spin() {
    let margins = &mut on_linux();
    assert!(spin_after(margins, 16 * US, 2 * US, 100) < 3 * US);
    assert_eq!(margins.spin_for(16 * US - 1), 16 * US - 1);
}

#[test]
fn every_spin_is_within_the_hosts_bounds() {
    let random = &mut Rng::with_seed(1);
    let mut any_size = || random.u64(..) >> random.u32(..64);
    for timer in [TimerFacts::LINUX, TimerFacts::MACOS, TimerFacts::WINDOWS] {
        let margins = &mut Margins::for_timer(timer);
        for _ in 0..10_000 {
            let [one, other, length, delay] = [(); 4].map(|()| any_size());
            let (least, most) = (one.min(other), one.max(other));
            margins.set_bounds(least, most);
            let spin = spin_after(margins, length, delay, 3);
            assert!((least.min(length)..=most.min(length)).contains(&spin), "{spin} of {length}");
        }
    }
}

#[test]
fn a_higher_bound_lets_it_learn_longer_delays_and_a_lower_one_is_used_in_full() {
    for (most, delay, spin) in [(MS, 400 * US, 425 * US), (30 * US, 40 * US, 30 * US)] {
        let margins = &mut on_linux();
        margins.set_bounds(0, most);
        assert_eq!(spin_after(margins, 10 * MS, delay, 50), spin);
    }
}

/// A loop's lateness at each step, and the share of its time that it spun.
struct Run {
    lateness: Vec<u64>,
    spun: f64,
}

impl Run {
    /// `wake` says when a sleep really ends, given when it starts and when it should end.
    fn new(
        timer: TimerFacts,
        period: u64,
        work: u64,
        mut wake: impl FnMut(&mut Rng, u64, u64) -> u64,
    ) -> Self {
        let (mut margins, mut random) = (Margins::for_timer(timer), Rng::with_seed(period));
        let (mut now, mut spun, mut lateness) = (0, 0, Vec::new());
        for deadline in (1..=5000).map(|tick| tick * period) {
            while now < deadline {
                let length = deadline - now;
                let wake_at = deadline - margins.spin_for(length);
                if wake_at > now {
                    now = wake(&mut random, now, wake_at);
                    let Some(delay) = now.checked_sub(wake_at) else { continue };
                    margins.learn(length, delay);
                }
                spun += deadline.saturating_sub(now);
                now = now.max(deadline);
            }
            lateness.push(now - deadline);
            now += work;
        }
        Self { lateness, spun: spun as f64 / now as f64 }
    }

    fn share_later_than(&self, bound: u64) -> f64 {
        let late = self.lateness.iter().filter(|&&lateness| lateness > bound);
        late.count() as f64 / self.lateness.len() as f64
    }
}

/// What waking an idle core takes in a virtual machine: 20 µs, and now and then twice that.
fn waking(random: &mut Rng) -> u64 {
    if random.u32(..50) == 0 { random.u64(20 * US..50 * US) } else { random.u64(18 * US..21 * US) }
}

fn linux(random: &mut Rng, _: u64, until: u64) -> u64 {
    until + waking(random)
}

#[test]
fn linux_is_on_time_for_a_few_microseconds_of_spin() {
    for period in [100 * US, MS, 16 * MS] {
        let run = Run::new(TimerFacts::LINUX, period, period / 5, linux);
        assert!(run.share_later_than(US) < 0.03, "{period}");
        assert!(run.spun * (period as f64) < 15e3, "{period}");
        assert_eq!(run.lateness[..5], [0; 5], "a new loop, at {period}");
    }
}

#[test]
fn a_wait_that_is_shorter_than_waking_up_is_not_slept() {
    let run = Run::new(TimerFacts::LINUX, 100 * US, 80 * US, linux);
    assert!(run.share_later_than(0) < 0.01);
}

#[test]
fn sleeping_resumes_after_a_spell_of_slow_wake_ups() {
    let run = Run::new(TimerFacts::LINUX, 100 * US, 0, |random, now, until| {
        linux(random, now, until) + if now < 10 * MS { 200 * US } else { 0 }
    });
    assert!(run.spun < 0.15, "{}", run.spun);
}

#[test]
fn macos_is_on_time_despite_its_leeway() {
    for period in [MS, 10 * MS, 16_666_667, 1000 * MS] {
        // With the user present, and away.
        for (factor, most_spin) in [(1, 50e3), (2, 600e3)] {
            let run = Run::new(TimerFacts::MACOS, period, period / 5, |random, now, until| {
                let timeout = less_macos_leeway(until - now);
                let leeway = (timeout / 8).min(MS) * factor;
                // Another timer that fires within the leeway takes this one with it.
                let used = if random.u32(..10) == 0 { random.u64(..=leeway) } else { leeway };
                now + timeout + used + waking(random)
            });
            assert!(run.share_later_than(100 * US) < 0.02, "{period}, {factor}");
            assert!(run.share_later_than(US) < 0.25, "{period}, {factor}");
            assert!(run.spun * (period as f64) < most_spin, "{period}, {factor}");
        }
    }
}

fn windows(random: &mut Rng, now: u64, until: u64) -> u64 {
    const INTERRUPT: u64 = 503 * US;
    let missed = u64::from(until - now > INTERRUPT && random.bool());
    (until.div_ceil(INTERRUPT) + missed) * INTERRUPT + waking(random)
}

#[test]
fn windows_never_sleeps_through_a_short_period() {
    for period in [100 * US, 250 * US, 500 * US, MS] {
        let run = Run::new(TimerFacts::WINDOWS, period, period / 5, windows);
        assert_eq!(run.share_later_than(0), 0.0, "{period}");
    }
}

#[test]
fn windows_sleeps_for_most_of_a_long_period() {
    for period in [4 * MS, 16_666_667] {
        let run = Run::new(TimerFacts::WINDOWS, period, period / 5, windows);
        assert!(run.share_later_than(100 * US) < 0.03, "{period}");
        assert!(run.spun * (period as f64) < 600e3, "{period}");
    }
}
