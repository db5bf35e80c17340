//! Makes each call on the real library.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use simtick::{
    AnyTicker, Control, Custom, Error, Merged, Outcome, Overrun, Pacer, Periodic, Result, Snapshot,
    Ticker, Time, Timeline,
};

use crate::calls::*;
use crate::clock;

pub struct Library {
    setup: Setup,
    timeline: Option<(Timeline, Control)>,
    pacers: BTreeMap<Id, (Pacer, Control, Role)>,
    host_clock: Arc<Mutex<Time>>,
}

impl Library {
    pub fn new(setup: Setup) -> Result<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let name = format!("model-{}-{}", std::process::id(), RUNS.fetch_add(1, Relaxed));
        let host_clock = Arc::new(Mutex::new(Time::ZERO));
        let mut library = Self { setup, timeline: None, pacers: BTreeMap::new(), host_clock };
        clock::set(Some(time(FIRST_READING)));
        library.set_clock(FIRST_READING);
        if matches!(setup.kind, Kind::Unnamed | Kind::Named) {
            let name = (setup.kind == Kind::Named).then_some(name.as_str());
            let timeline = Timeline::open(name, time(setup.start), setup.members)?;
            let control = timeline.control()?;
            library.timeline = Some((timeline, control));
        }
        Ok(library)
    }

    pub fn call(&mut self, call: &Call) -> Answer {
        let answer = match call {
            Call::Clock(reading) => Ok(self.set_clock(*reading)),
            Call::Join(id, ticks, role) => self.join(*id, ticks, *role).map(|()| Answer::Done),
            Call::Pacer(id, call) => self.call_pacer(*id, call),
            Call::Control(id, call) => call_control(&self.pacers[id].1, *call, true),
            Call::Timeline(call) => call_control(&self.timeline.as_ref().unwrap().1, *call, false),
        };
        answer.unwrap_or_else(Answer::Failed)
    }

    fn set_clock(&self, reading: Ms) -> Answer {
        match self.setup.kind {
            Kind::LoneOnHostClock => *self.host_clock.lock().unwrap() = time(reading),
            _ => clock::set(Some(time(reading))),
        }
        Answer::Done
    }

    fn join(&mut self, id: Id, ticks: &[Ticks], role: Role) -> Result<()> {
        let Role { rank, lookahead, observer, inbox } = role;
        let mut pacer = match &self.timeline {
            Some((timeline, _)) => {
                let (name, lookahead) = (&id.to_string(), duration(lookahead));
                let role = simtick::Role { name, lookahead, rank, observer, inbox };
                timeline.join(ticker(ticks)?, &role)?
            }
            None => Pacer::with_inbox(ticker(ticks)?, time(self.setup.start), inbox)?,
        };
        if self.setup.kind == Kind::LoneOnHostClock {
            let clock = self.host_clock.clone();
            pacer.set_clock(move || Ok(*clock.lock().unwrap()))?;
        }
        let control = pacer.control();
        self.pacers.insert(id, (pacer, control, role));
        Ok(())
    }

    fn call_pacer(&mut self, id: Id, call: &PacerCall) -> Result<Answer> {
        let (pacer, ..) = self.pacers.get_mut(&id).unwrap();
        match *call {
            PacerCall::Wait(limit) => {
                return pacer.wait(limit.map(time), Some(Duration::ZERO)).map(outcome);
            }
            PacerCall::TimeLeft(limit) => {
                return Ok(Answer::Left(pacer.time_left(limit.map(time))?.map_or(NEVER, span)));
            }
            PacerCall::Cancel(token) => return pacer.cancel(token).map(Answer::Cancelled),
            PacerCall::List => return self.list(id),
            PacerCall::Readable => return readable(pacer).map(Answer::Readable),
            PacerCall::OpenDescriptor => readable(pacer).map(drop)?,
            PacerCall::Finish(limit) => pacer.finish(limit.map(time))?,
            PacerCall::ClearHalt => pacer.clear_halt()?,
            PacerCall::Restart(to) => pacer.restart(time(to))?,
            PacerCall::StartAt(reading) => pacer.start_at(time(reading))?,
            PacerCall::SetTicker(ref ticks) => pacer.set_ticker(ticker(ticks)?)?,
            PacerCall::SetOverrun(policy) => pacer.set_overrun(match policy {
                Policy::CatchUp => Overrun::CatchUp,
                Policy::Skip(tolerance) => Overrun::Skip(duration(tolerance)),
                Policy::Slip(tolerance) => Overrun::Slip(duration(tolerance)),
                Policy::Fail(tolerance) => Overrun::Fail(duration(tolerance)),
            })?,
            PacerCall::Leave => drop(self.pacers.remove(&id)),
        }
        Ok(Answer::Done)
    }

    /// Checks here what a row merely repeats: the role.
    fn list(&self, id: Id) -> Result<Answer> {
        let listed = self.timeline.as_ref().unwrap().0.pacers()?;
        let rows: BTreeMap<Id, _> = listed.map(|row| (row.name().parse().unwrap(), row)).collect();
        let (row, (.., role)) = (&rows[&id], &self.pacers[&id]);
        assert_eq!((row.observer, row.process), (role.observer, std::process::id()));
        assert!(role.observer || (row.rank, span(row.lookahead)) == (role.rank, role.lookahead));
        let snapshot = Box::new(snapshot(row.snapshot, true));
        let activity = match row.activity {
            simtick::Activity::Working => Activity::Working,
            simtick::Activity::Waiting => Activity::Waiting,
            simtick::Activity::Held { by } => {
                Activity::HeldBy(*rows.iter().find(|(_, row)| row.id == by).expect("a holder").0)
            }
            simtick::Activity::Paused => Activity::Paused,
            simtick::Activity::Idle => Activity::Idle,
            simtick::Activity::Starting => Activity::Starting,
            simtick::Activity::Halted => Activity::Halted,
            other => panic!("{other:?}"),
        };
        Ok(Answer::Listed { all: rows.into_keys().collect(), activity, snapshot })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        self.pacers.clear();
        self.timeline = None;
        clock::set(None);
    }
}

fn call_control(control: &Control, call: ControlCall, of_pacer: bool) -> Result<Answer> {
    match call {
        ControlCall::Now => return Ok(Answer::Now(ms(control.now()?))),
        ControlCall::Snapshot => return Ok(snapshot(control.snapshot()?, of_pacer)),
        ControlCall::Halt => control.halt()?,
        ControlCall::Wake => control.wake()?,
        ControlCall::Pause => control.pause()?,
        ControlCall::PauseAt(at) => control.pause_at(time(at))?,
        ControlCall::Resume => control.resume()?,
        ControlCall::Step(count) => control.step(count)?,
        ControlCall::SetSpeed(speed) => control.set_speed(speed)?,
        ControlCall::Schedule(at, token) => control.schedule(time(at), token)?,
        ControlCall::Inject(token) => control.inject(token)?,
        ControlCall::ResetStatistics => control.reset_statistics()?,
    }
    Ok(Answer::Done)
}

#[cfg(target_os = "linux")]
fn readable(pacer: &mut Pacer) -> Result<bool> {
    let fd = std::os::fd::AsRawFd::as_raw_fd(&pacer.descriptor()?);
    // SAFETY: it is given one entry, which outlives the call.
    Ok(unsafe { libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, 0) } == 1)
}

#[cfg(not(target_os = "linux"))]
fn readable(_: &mut Pacer) -> Result<bool> {
    Err(Error::Unsupported)
}

fn outcome(outcome: Outcome) -> Answer {
    match outcome {
        Outcome::Step(step) => Answer::Step(Step {
            time: ms(step.time),
            cause: step.cause,
            lag: span(step.lag),
            late: step.late,
            overrun: step.overrun,
            work: span(step.work),
        }),
        Outcome::Halted => Answer::Halted,
        Outcome::Timeout => Answer::Timeout,
        Outcome::End => Answer::End,
        Outcome::Restarted(to) => Answer::Restarted(ms(to)),
        other => panic!("{other:?}"),
    }
}

fn snapshot(seen: Snapshot, of_pacer: bool) -> Answer {
    let Snapshot { state, started, ticks, events, overruns, skipped, .. } = seen;
    let statistics = Statistics {
        counts: Counts { ticks, events, overruns, skipped, forgiven: span(seen.forgiven) },
        lateness_p50: Between::exactly(span(seen.lateness_p50)),
        lateness_p99: Between::exactly(span(seen.lateness_p99)),
        lateness_max: span(seen.lateness_max),
        lateness_max_time: Between::exactly(ms(seen.lateness_max_time)),
        achieved_speed: Between::exactly(seen.achieved_speed),
        recent_speed: Between::exactly(seen.recent_speed),
        load: Between::exactly(seen.load),
    };
    let settings = Settings { time: ms(seen.time), state, speed: seen.requested_speed, started };
    Answer::Snapshot(settings, of_pacer.then_some(statistics))
}

fn ticker(ticks: &[Ticks]) -> Result<Option<AnyTicker>> {
    let mut singles = ticks.iter().map(single).collect::<Result<Vec<_>>>()?;
    match singles.len() {
        0 | 1 => Ok(singles.pop()),
        _ => Ok(Some(Merged::new(&singles.iter().collect::<Vec<_>>())?.into())),
    }
}

fn single(ticks: &Ticks) -> Result<AnyTicker> {
    Ok(match *ticks {
        Ticks::Anchored { period, origin } => {
            Periodic::anchored(duration(period), time(origin))?.into()
        }
        Ticks::Periodic { period } => Periodic::new(duration(period))?.into(),
        Ticks::Custom { period, last } => {
            let mut grid = Periodic::anchored(duration(period), Time::ZERO)?;
            let rule =
                move |after| Some(grid.next(after)?).filter(|&t| ms(t) <= last).ok_or(Error::End);
            Custom::new(rule)?.into()
        }
    })
}

fn time(ms: Ms) -> Time {
    Time::from_nanos((ms * 1e6) as u64)
}

fn duration(ms: Ms) -> Duration {
    Duration::from_nanos((ms * 1e6) as u64)
}

fn ms(time: Time) -> Ms {
    time.as_nanos() as f64 / 1e6
}

fn span(duration: Duration) -> Ms {
    duration.as_nanos() as f64 / 1e6
}
