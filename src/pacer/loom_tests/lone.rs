//! A lone pacer and its controls.

use super::*;

/// Ticks at 1, 2, 3 ns and so on.
fn pacer(speed: f64) -> Pacer {
    let ticker = Periodic::new(Duration::from_nanos(1)).unwrap();
    let mut pacer = Pacer::with_inbox(Some(ticker.into()), Time::ZERO, 2).unwrap();
    pacer.set_wait_mode(WaitMode::Sleep);
    pacer.control().set_speed(speed).unwrap();
    pacer
}

fn spawn<T: Send + 'static>(pacer: &Pacer, act: fn(Control) -> T) -> JoinHandle<T> {
    let control = pacer.control();
    in_thread(move || act(control))
}

#[test]
fn a_halt_wakes_the_pacer() {
    model(|| {
        let mut pacer = pacer(1.0);
        let threads =
            [spawn(&pacer, |control| control.wake()), spawn(&pacer, |control| control.halt())];
        assert_eq!(pacer.wait(None, None), Ok(Outcome::Halted));
        threads.into_iter().for_each(|thread| thread.join().unwrap().unwrap());
    });
}

#[test]
fn a_restart_does_not_erase_a_halt_that_races_it() {
    model(|| {
        let mut pacer = pacer(1.0);
        let halter = spawn(&pacer, |control| control.halt());
        let reported = poll(&mut pacer) == Outcome::Halted;
        pacer.restart(Time::ZERO).unwrap();
        halter.join().unwrap().unwrap();
        assert_eq!(poll(&mut pacer) == Outcome::Halted, !reported);
    });
}

#[test]
fn each_injection_wakes_the_pacer_and_comes_once() {
    model(|| {
        let mut pacer = pacer(1.0);
        let sender = spawn(&pacer, |control| control.inject(1));
        pacer.control().inject(2).unwrap();
        assert_eq!(step(&mut pacer).1.unwrap() + step(&mut pacer).1.unwrap(), 3);
        sender.join().unwrap().unwrap();
        assert_eq!(poll(&mut pacer), Outcome::Timeout);
    });
}

#[test]
fn a_full_inbox_refuses_or_hands_over_a_slot_that_has_been_read() {
    model(|| {
        let mut pacer = pacer(1.0);
        [1, 2].into_iter().for_each(|token| pacer.control().inject(token).unwrap());
        let sender = spawn(&pacer, |control| control.inject(3));
        assert_eq!([step(&mut pacer), step(&mut pacer)], [(0, Some(1)), (0, Some(2))]);
        match sender.join().unwrap() {
            Ok(()) => assert_eq!(step(&mut pacer), (0, Some(3))),
            refusal => assert_eq!(refusal, Err(Error::Full)),
        }
        assert_eq!(poll(&mut pacer), Outcome::Timeout);
    });
}

#[test]
fn an_event_is_refused_or_comes_at_its_time() {
    /// The first step takes the full path, and the second the quick one for infinite speed.
    fn race_with_step<const TIME: u128>() {
        let mut pacer = pacer(f64::INFINITY);
        (1..TIME).for_each(|_| _ = step(&mut pacer));
        let sender = spawn(&pacer, |control| control.schedule(Time::from_nanos(TIME as u64), 7));
        let first = step(&mut pacer);
        match sender.join().unwrap() {
            Ok(()) => assert_eq!([first, step(&mut pacer)], [(TIME, Some(7)), (TIME, None)]),
            refusal => assert_eq!((refusal, first), (Err(Error::Past), (TIME, None))),
        }
    }
    model(race_with_step::<1>);
    model(race_with_step::<2>);
}

#[test]
fn a_snapshot_shows_one_step() {
    model(|| {
        let mut pacer = pacer(f64::INFINITY);
        pacer.control().schedule(Time::from_nanos(3), 0).unwrap();
        step(&mut pacer);
        let reader = spawn(&pacer, |control| control.snapshot().unwrap());
        (0..2).for_each(|_| _ = step(&mut pacer));
        let seen = reader.join().unwrap();
        let steps = [(1, 1, 0), (2, 2, 0), (3, 2, 1)];
        assert!(steps.contains(&(seen.time.as_nanos(), seen.ticks, seen.events)), "{seen:?}");
    });
}

#[test]
fn a_resume_wakes_a_paused_pacer() {
    model(|| {
        let mut pacer = pacer(f64::INFINITY);
        pacer.control().pause().unwrap();
        let resumer = spawn(&pacer, |control| control.resume());
        assert_eq!(step(&mut pacer), (1, None));
        resumer.join().unwrap().unwrap();
    });
}

#[test]
fn two_changes_at_once_both_count() {
    model(|| {
        let pacer = pacer(1.0);
        let pauser = spawn(&pacer, |control| control.pause());
        pacer.control().set_speed(2.0).unwrap();
        pauser.join().unwrap().unwrap();
        let seen = pacer.control().snapshot().unwrap();
        assert_eq!((seen.state, seen.requested_speed), (State::Paused, 2.0));
    });
}

#[test]
fn an_event_that_a_poll_missed_leaves_the_descriptor_readable() {
    model(|| {
        let mut pacer = pacer(1.0);
        pacer.descriptor().unwrap();
        let sender = spawn(&pacer, |control| control.inject(1));
        let outcomes = [poll(&mut pacer), poll(&mut pacer)];
        sender.join().unwrap().unwrap();
        assert!(outcomes != [Outcome::Timeout; 2] || pacer.link.timer().is_readable());
    });
}
