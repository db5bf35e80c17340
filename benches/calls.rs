//! The calls of calls.c through the Rust API.

use std::hint::black_box;
use std::time::{Duration, Instant};

use simtick::{AnyTicker, Custom, Merged, Outcome, Pacer, Periodic, Result, Ticker, Time};

const CALLS: u64 = 2000;

fn report<T>(name: &str, per: u64, mut body: impl FnMut(u64) -> T) {
    let mut samples = [(); 21].map(|()| {
        let began = Instant::now();
        (0..CALLS).for_each(|call| _ = black_box(&body(black_box(call))));
        began.elapsed()
    });
    samples.sort();
    println!("{name}\t{}", samples[10].as_nanos() as f64 / (CALLS * per) as f64);
}

fn report_next(name: &str, mut ticker: impl Ticker) {
    let (ticker, mut time) = (black_box(&mut ticker), Time::ZERO);
    report(name, 1, |_| {
        time = ticker.next(time).unwrap();
        time
    });
}

fn every(nanos: u64) -> AnyTicker {
    Periodic::anchored(Duration::from_nanos(nanos), Time::ZERO).unwrap().into()
}

fn main() -> Result<()> {
    let mut rate = Periodic::rate(30_000, 1001, Time::ZERO)?;
    let mut ticks = [Time::ZERO; 1024];
    report_next("next, periodic", Periodic::new(Duration::from_millis(1))?);
    report_next("next, rate", rate.clone());
    report_next("next, custom", Custom::new(|time: Time| Ok(Time::from_secs(time.secs() + 1)))?);
    for count in [2, 8, 64] {
        let members: Vec<_> =
            (0..count).map(|member| every(1_000_000 + 140_009 * member)).collect();
        report_next(
            &format!("next, merge of {count}"),
            Merged::new(&members.iter().collect::<Vec<_>>())?,
        );
    }
    for count in [8, 1024] {
        let fill = |call| rate.fill(Time::from_secs(call), black_box(&mut ticks[..count]));
        report(&format!("fill of {count}, per tick"), count as u64, fill);
    }
    report("due", 1, |call| rate.due(Time::from_secs(call)));
    report("count", 1, |call| rate.count(Time::ZERO, Time::from_secs(call << 20)));
    report("nth", 1, |call| rate.nth(Time::ZERO, call << 20 | 1));
    report("ticker, new and free", 1, |call| every(1_000_000 + call));
    report("pacer, new and free", 1, |_| Pacer::new(None, Time::ZERO).map(|pacer| pacer.control()));

    let mut busy = Pacer::new(Some(every(1)), Time::ZERO)?;
    report("wait, a tick that is due", 1, |_| busy.wait(None, None));
    busy.control().set_speed(f64::INFINITY)?;
    report("wait, infinite speed", 1, |_| busy.wait(None, None));

    let mut idle = Pacer::new(Some(every(3_600_000_000_000)), Time::ZERO)?;
    let control = idle.control();
    report("poll, nothing due", 1, |_| idle.wait(None, Some(Duration::ZERO)));
    report("time_left", 1, |_| idle.time_left(None));
    report("inject and wait", 1, |call| (control.inject(call), idle.wait(None, None)));
    let mut time = control.snapshot()?.time;
    report("schedule and wait", 1, |_| -> Result<Outcome> {
        time = time.checked_add(Duration::from_nanos(1))?;
        control.schedule(time, 0)?;
        idle.wait(None, None)
    });
    report("set_speed", 1, |call| control.set_speed((1 + call % 2) as f64));
    report("pause, step and resume", 1, |_| (control.pause(), control.step(1), control.resume()));
    report("snapshot", 1, |_| control.snapshot());
    report("halt, wait and restart", 1, |_| {
        (control.halt(), idle.wait(None, None), idle.restart(Time::ZERO))
    });
    idle.descriptor()?;
    report("poll, with a descriptor", 1, |_| idle.wait(None, Some(Duration::ZERO)));
    Ok(())
}
