//! Pacers on one timeline, at infinite speed, so that only the order holds them.

use loom::sync::atomic::AtomicBool;
use loom::sync::atomic::Ordering::Relaxed;

use super::*;

const FIRST: Role =
    Role { name: "", lookahead: Duration::ZERO, rank: 0, observer: false, inbox: 1 };
const SECOND: Role = Role { rank: 1, ..FIRST };
const FREE: Role = Role { lookahead: Duration::from_secs(1), ..FIRST };
const OBSERVER: Role = Role { observer: true, ..FIRST };

/// Each pacer ticks with its period in nanoseconds, if it has one, and has asked for its first step.
fn rig<const N: usize>(pacers: [(Role, Option<u64>); N]) -> (Timeline, [Pacer; N]) {
    let timeline = Timeline::open(None, Time::ZERO, 1).unwrap();
    timeline.control().unwrap().set_speed(f64::INFINITY).unwrap();
    let mut pacers = pacers.map(|(role, period)| join(&timeline, role, period));
    pacers.iter_mut().for_each(|pacer| pacer.finish(None).unwrap());
    (timeline, pacers)
}

fn join(timeline: &Timeline, role: Role, period: Option<u64>) -> Pacer {
    let ticker = period.map(|period| Periodic::new(Duration::from_nanos(period)).unwrap().into());
    let mut pacer = timeline.join(ticker, &role).unwrap();
    pacer.set_wait_mode(WaitMode::Sleep);
    pacer
}

/// Runs two calls at once. The pacer is handed back, since leaving would wake everybody.
fn race<T: Send + 'static, U>(
    mut pacer: Pacer,
    act: impl FnOnce(&mut Pacer) -> T + Send + 'static,
    meanwhile: impl FnOnce() -> U,
) -> (T, U, Pacer) {
    let thread = in_thread(move || (act(&mut pacer), pacer));
    let other = meanwhile();
    let (result, pacer) = thread.join().unwrap();
    (result, other, pacer)
}

fn has_step(pacer: &mut Pacer) -> bool {
    matches!(poll(pacer), Outcome::Step(_))
}

#[test]
fn finishing_releases_the_next_rank_with_what_the_step_wrote() {
    model(|| {
        let (_rig, [mut first, second]) = rig([(FIRST, Some(1)), (SECOND, Some(1))]);
        step(&mut first);
        let written = std::sync::Arc::new(AtomicBool::new(false));
        let read = written.clone();
        let work = || {
            written.store(true, Relaxed);
            first.finish(None).unwrap();
        };
        let (seen, ..) = race(second, move |second| (step(second), read.load(Relaxed)), work);
        assert_eq!(seen, ((1, None), true));
    });
}

#[test]
fn a_release_that_a_poll_missed_leaves_the_descriptor_readable() {
    model(|| {
        let (_rig, [mut first, mut second]) = rig([(FIRST, Some(1)), (SECOND, Some(1))]);
        step(&mut first);
        second.descriptor().unwrap();
        let (stepped, (), second) = race(second, has_step, || first.finish(None).unwrap());
        assert!(stepped || second.link.timer().is_readable());
    });
}

#[test]
fn an_observer_is_woken_by_the_move_that_frees_it_and_not_just_the_first() {
    model(|| {
        let (_rig, [mut member, mut observer]) = rig([(FREE, Some(1)), (OBSERVER, Some(2))]);
        step(&mut member);
        let (led, followed, _) = race(member, step, || step(&mut observer));
        assert_eq!([led, followed], [(2, None); 2]);
    });
}

#[test]
fn cancelling_an_event_releases_the_step_that_it_held() {
    model(|| {
        let (_rig, [mut idle, held]) = rig([(FIRST, None), (FIRST, Some(2))]);
        idle.control().schedule(Time::from_nanos(1), 0).unwrap();
        let (released, cancelled, _) = race(held, step, || idle.cancel(None));
        assert_eq!((released, cancelled), ((2, None), Ok(1)));
    });
}

#[test]
fn an_event_that_races_a_step_leaves_nobody_held() {
    model(|| {
        let (_rig, [first, mut second]) = rig([(FIRST, Some(1)), (SECOND, Some(1))]);
        let control = first.control();
        second.descriptor().unwrap();
        let (_, sent, mut first) = race(first, step, || control.schedule(Time::from_nanos(1), 7));
        if sent.is_ok() {
            assert_eq!(step(&mut first), (1, None));
        }
        assert!(!has_step(&mut second));
        first.finish(None).unwrap();
        assert!(second.link.timer().is_readable());
    });
}

#[test]
fn an_earlier_limit_never_comes_beside_a_later_step() {
    model(|| {
        let (_rig, [mut idle, ticking]) = rig([(FIRST, None), (FIRST, Some(2))]);
        let early = || idle.wait(Some(Time::from_nanos(1)), Some(Duration::ZERO)).unwrap();
        let (ticked, early, _) = race(ticking, has_step, early);
        assert!(!ticked || early == Outcome::Timeout);
    });
}

#[test]
fn a_pause_does_not_fall_before_a_step_that_races_it() {
    model(|| {
        let (rig, [racing, mut other]) = rig([(FIRST, Some(1)), (FIRST, Some(1))]);
        let control = rig.control().unwrap();
        let (stepped, (), mut racing) = race(racing, has_step, || control.pause().unwrap());
        let cut = control.now().unwrap().as_nanos();
        assert_eq!([stepped || has_step(&mut racing), has_step(&mut other)], [cut == 1; 2]);
    });
}

#[test]
fn a_step_does_not_pass_a_pause_at_that_was_accepted() {
    model(|| {
        let (rig, [member]) = rig([(FIRST, Some(2))]);
        let control = rig.control().unwrap();
        let (stepped, set, _) = race(member, has_step, || control.pause_at(Time::from_nanos(1)));
        assert!(!stepped || set == Err(Error::Past));
    });
}

#[test]
fn a_single_step_wakes_a_paused_member() {
    model(|| {
        let (rig, [member]) = rig([(FIRST, Some(1))]);
        let control = rig.control().unwrap();
        control.pause().unwrap();
        let (first, (), mut member) = race(member, step, || control.step(1).unwrap());
        assert_eq!((first, poll(&mut member)), ((1, None), Outcome::Timeout));
    });
}

#[test]
fn leaving_releases_the_member_that_was_held() {
    model(|| {
        let (_rig, [first, second]) = rig([(FIRST, Some(1)), (SECOND, Some(1))]);
        assert_eq!(race(second, step, || drop(first)).0, (1, None));
    });
}

#[test]
fn the_last_member_to_leave_wakes_an_observer_with_the_end() {
    model(|| {
        let (_rig, [member, observer]) = rig([(FIRST, None), (OBSERVER, None)]);
        let wait = |observer: &mut Pacer| observer.wait(None, None);
        assert_eq!(race(observer, wait, || drop(member)).0, Ok(Outcome::End));
    });
}

#[test]
fn a_joiner_does_not_start_before_a_step_that_races_it() {
    model(|| {
        let (rig, [member]) = rig([(FIRST, Some(1))]);
        let (stepped, joiner, _) = race(member, has_step, || join(&rig, FIRST, None));
        assert!(!stepped || joiner.time() == Time::from_nanos(1));
    });
}
