//! The calls of calls.c through the Rust API.

use std::hint::black_box;
use std::time::{Duration, Instant};

use simtick::{
    AnyTicker, Custom, Merged, Outcome, Overrun, Pacer, Periodic, Result, Role, Ticker, Time,
    Timeline, WaitMode, boost_thread,
};

const CALLS: u64 = 2000;
const HOUR: u64 = 3_600_000_000_000;
const POLL: Option<Duration> = Some(Duration::ZERO);

fn report<T>(name: &str, per: u64, body: impl FnMut(u64) -> T) {
    report_calls(name, CALLS, per, body);
}

fn report_slow<T>(name: &str, mut body: impl FnMut(u64) -> Result<T>) {
    report_calls(name, CALLS / 50, 1, |call| body(call).unwrap());
}

fn report_calls<T>(name: &str, calls: u64, per: u64, mut body: impl FnMut(u64) -> T) {
    let mut samples = [(); 21].map(|()| {
        let began = Instant::now();
        (0..calls).for_each(|call| _ = black_box(&body(black_box(call))));
        began.elapsed()
    });
    samples.sort();
    println!("{name}\t{}", samples[10].as_nanos() as f64 / (calls * per) as f64);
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

fn tickers() -> Result<()> {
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
    report("next, past the year 2242", 1, |call| rate.next(Time::from_secs(u64::MAX / 2 + call)));
    for count in [8, 1024] {
        let fill = |call| rate.fill(Time::from_secs(call), black_box(&mut ticks[..count]));
        report(&format!("fill of {count}, per tick"), count as u64, fill);
    }
    report("due", 1, |call| rate.due(Time::from_secs(call)));
    report("count", 1, |call| rate.count(Time::ZERO, Time::from_secs(call << 20)));
    report("nth", 1, |call| rate.nth(Time::ZERO, call << 20 | 1));
    let mut delayed = AnyTicker::from(rate);
    report("delay_until", 1, |call| delayed.delay_until(Time::from_nanos(call)));
    report("ticker, new and free", 1, |call| every(1_000_000 + call));
    report("time_from_secs and to_secs", 1, |call| {
        Time::from_secs_f64(Time::from_nanos(call * 1_000_000).as_secs_f64())
    });
    Ok(())
}

fn pacers() -> Result<()> {
    report("pacer, new and free", 1, |_| Pacer::new(None, Time::ZERO).map(|pacer| pacer.control()));

    let mut busy = Pacer::new(Some(every(1)), Time::ZERO)?;
    report("wait, a tick that is due", 1, |_| busy.wait(None, None));
    busy.control().set_speed(f64::INFINITY)?;
    report("wait, infinite speed", 1, |_| busy.wait(None, None));

    let mut idle = Pacer::new(Some(every(HOUR)), Time::ZERO)?;
    let control = idle.control();
    report("poll, nothing due", 1, |_| idle.wait(None, POLL));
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
    report("reset_statistics and poll", 1, |_| (control.reset_statistics(), idle.wait(None, POLL)));
    report("halt, wait and restart", 1, |_| {
        (control.halt(), idle.wait(None, None), idle.restart(Time::ZERO))
    });
    report("start_at_utc and poll", 1, |_| {
        (idle.start_at_utc(Time::from_secs(u64::MAX)), idle.wait(None, POLL))
    });
    report("set_ticker", 1, |_| idle.set_ticker(Some(every(HOUR))));
    report("set_overrun and set_wait_mode", 1, |_| {
        (idle.set_overrun(Overrun::CatchUp), idle.set_wait_mode(WaitMode::Adaptive))
    });
    idle.restart(Time::ZERO)?;
    idle.descriptor()?;
    report("poll, with a descriptor", 1, |_| idle.wait(None, POLL));

    let mut stopped = Pacer::new(Some(every(HOUR)), Time::ZERO)?;
    let control = stopped.control();
    stopped.set_clock(|| Ok(Time::ZERO))?;
    report("wake and poll, host clock", 1, |_| (control.wake(), stopped.wait(None, POLL)));
    Ok(())
}

fn steering() -> Result<()> {
    let mut idle = Pacer::new(Some(every(HOUR)), Time::ZERO)?;
    let (control, far) = (idle.control(), Time::from_secs(1 << 30));
    let _ = idle.wait(None, POLL)?;
    report("now", 1, |_| control.now());
    report("pause_at", 1, |call| control.pause_at(Time::from_secs(far.secs() + call)));
    report("schedule and cancel", 1, |_| (control.schedule(far, 0), idle.cancel(Some(0))));
    for other in 1..=4000 {
        control.schedule(Time::from_nanos(fastrand::u64(HOUR..2 * HOUR)), other)?;
    }
    report_slow("cancel, 4000 others pending", |_| idle.cancel(Some(0)));
    report("halt, wait and clear_halt", 1, |_| {
        (control.halt(), idle.wait(None, None), idle.clear_halt())
    });
    report("set_spin", 1, |call| {
        idle.set_spin(Duration::from_nanos(call), Duration::from_millis(1))
    });
    Ok(())
}

fn traces() -> Result<()> {
    let mut busy = Pacer::new(Some(every(1)), Time::ZERO)?;
    let control = busy.control();
    report("finish and wait, a tick that is due", 1, |_| {
        (busy.finish(None), busy.wait(None, None))
    });
    busy.enable_trace()?;
    report("wait, a tick that is due, traced", 1, |_| busy.wait(None, None));
    report_calls("read_trace, per record", 10, 4096, |_| {
        control.read_trace(&mut 0, |record| _ = black_box(record), 4096)
    });
    Ok(())
}

fn timelines() -> Result<()> {
    let (name, role) = (&format!("bench-{}", std::process::id()), &Role::default());
    let open = |name: Option<&str>, members| Timeline::open(name, Time::ZERO, members);
    report_slow("timeline, open and free", |_| open(None, 2));
    report_slow("named timeline, open and free", |_| open(Some(name), 2));
    let held = open(Some(name), 64)?;
    report_slow("attach and free", |_| Timeline::attach(name));
    report_slow("join and free", |_| held.join(None, role));
    drop(held);

    for (row, name, speed) in [
        ("a tick that is due", None, 1.0),
        ("infinite speed", None, f64::INFINITY),
        ("named timeline", Some(name.as_str()), 1.0),
    ] {
        let mut member = open(name, 1)?.join(Some(every(1)), role)?;
        member.control().set_speed(speed)?;
        report(&format!("member's wait, {row}"), 1, |_| member.wait(None, None));
    }
    for count in [2, 64] {
        let timeline = open(None, count)?;
        let members = (0..count).map(|_| timeline.join(Some(every(HOUR)), role));
        let mut members = members.collect::<Result<Vec<_>>>()?;
        members.iter_mut().try_for_each(|member| member.wait(None, POLL).map(drop))?;
        let control = timeline.control()?;
        report(&format!("now, {count} members"), 1, |_| control.now());
        report_slow(&format!("list, {count} members"), |_| {
            timeline.pacers().map(|pacers| pacers.for_each(|pacer| _ = black_box(pacer)))
        });
    }
    Ok(())
}

fn main() -> Result<()> {
    tickers()?;
    pacers()?;
    steering()?;
    traces()?;
    timelines()?;
    // Last, since the boost lasts.
    report_slow("thread_boost", |_| boost_thread(Duration::from_millis(1)));
    Ok(())
}
