//! Any sequence of C calls, with extreme values and callbacks that misbehave. Nothing may panic, time
//! may not go back, and each accepted event must come once, at its time.
#![no_main]

mod input;

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use input::{Pair, Steer, Word, ZERO, key};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use simtick::ffi::*;

/// Tickers are named by their place in a table of four.
#[derive(Arbitrary, Debug)]
enum Call {
    Periodic(u8, Pair),
    Anchored(u8, Pair, Pair),
    Rate(u8, Word, Word, Pair),
    Merged(u8, Vec<u8>),
    Custom(u8),
    Clone(u8, u8),
    Delay(u8, Pair),
    Query(u8, Pair, Pair, Word),
    Misbehave(i8, Word, bool),
    SetWall(Pair),
    Wait(Option<Pair>),
    TimeLeft(Option<Pair>),
    StartAt(Pair),
    Restart(Pair),
    SetTicker(u8),
    SetOverrun(u8, Pair),
    SetSpin(Pair, Pair),
    Finish(Option<Pair>),
    Cancel(Option<u8>),
    ClearHalt,
    EnableTrace,
    Steer(Steer),
    Schedule(Pair),
    Inject,
    Now,
}

/// What the callbacks see.
struct Host {
    wall: Cell<simtick_time>,
    status: Cell<i32>,
    stride: Cell<u64>,
    meddles: Cell<bool>,
    /// Each answer uses one up, or a skip over a custom ticker would slow the search.
    answers_left: Cell<u32>,
    pacer: Cell<*mut simtick_pacer>,
}

unsafe extern "C" fn rule(host: *mut c_void, time: simtick_time, tick: *mut simtick_time) -> i32 {
    // SAFETY: the host outlives every handle, and the library passes a valid `tick`.
    let (host, tick) = unsafe { (&*host.cast::<Host>(), &mut *tick) };
    *tick = simtick_time { secs: time.secs.wrapping_add(host.stride.get()), nanos: time.nanos };
    let left = host.answers_left.replace(host.answers_left.get().saturating_sub(1));
    if left == 0 { SIMTICK_END } else { host.status.get() }
}

unsafe extern "C" fn clock(host: *mut c_void) -> simtick_time {
    // SAFETY: the host outlives every handle, and the pacer is live while it calls.
    unsafe {
        let host = &*host.cast::<Host>();
        if host.meddles.get() {
            assert_eq!(simtick_pacer_restart(host.pacer.get(), host.wall.get()), SIMTICK_ERR_BUSY);
            simtick_pacer_free(host.pacer.get());
        }
        host.wall.get()
    }
}

struct Session<'a> {
    host: &'a Host,
    tickers: [*mut simtick_ticker; 4],
    control: *mut simtick_control,
    time: simtick_time,
    /// The last that was read since a restart.
    now: simtick_time,
    /// By token, with the time of those that were scheduled.
    pending: HashMap<u64, Option<simtick_time>>,
}

impl Session<'_> {
    fn ticker(&self, place: u8) -> *mut simtick_ticker {
        self.tickers[usize::from(place % 4)]
    }

    fn replace(&mut self, place: u8, make: impl FnOnce(*mut *mut simtick_ticker) -> i32) -> i32 {
        let mut made = null_mut();
        let status = make(&mut made);
        assert_eq!(made.is_null(), status != SIMTICK_OK);
        // SAFETY: the table's entries are null or live, and this one leaves it.
        unsafe {
            simtick_ticker_free(std::mem::replace(&mut self.tickers[usize::from(place % 4)], made))
        };
        status
    }

    fn wait(&mut self, limit: Option<simtick_time>) -> i32 {
        let (mut step, no_wait) = (MaybeUninit::uninit(), simtick_duration { secs: 0, nanos: 0 });
        let limit_pointer = limit.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the pacer is live, and the other pointers are to locals.
        let status = unsafe {
            simtick_pacer_wait(self.host.pacer.get(), limit_pointer, &no_wait, step.as_mut_ptr())
        };
        if status == SIMTICK_OK || status == SIMTICK_LATE {
            // SAFETY: these statuses deliver a step.
            let step = unsafe { step.assume_init() };
            assert!(key(step.time) >= key(self.time) && step.time.nanos < 1_000_000_000);
            assert!(limit.is_none_or(|limit| key(step.time) <= key(limit)));
            if step.cause == SIMTICK_CAUSE_EVENT {
                let scheduled =
                    self.pending.remove(&step.token).expect("an event that nobody sent");
                assert!(
                    scheduled.is_none_or(|time| key(step.time) == key(time).max(key(self.time)))
                );
            }
            self.time = step.time;
        }
        status
    }

    fn cancel(&mut self, token: Option<u64>) -> i32 {
        let (before, mut cancelled) = (self.pending.len(), 0);
        let token_pointer = token.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the pacer is live, and the other pointers are to locals.
        let status =
            unsafe { simtick_pacer_cancel(self.host.pacer.get(), token_pointer, &mut cancelled) };
        self.pending.retain(|&pending, _| token.is_some_and(|token| token != pending));
        assert_eq!(cancelled as usize, before - self.pending.len());
        status
    }

    fn check_now(&mut self) -> i32 {
        let mut now = MaybeUninit::new(ZERO);
        // SAFETY: the control is live, and the time starts out initialised.
        let (status, now) = unsafe {
            (simtick_control_now(self.control.as_ref(), Some(&mut now)), now.assume_init())
        };
        assert!(key(now) >= key(self.now).max(key(self.time)));
        self.now = now;
        status
    }

    fn note(&mut self, status: i32, token: u64, time: Option<simtick_time>) -> i32 {
        if status == SIMTICK_OK {
            self.pending.insert(token, time);
        }
        status
    }

    fn make(&mut self, call: Call, token: u64) -> i32 {
        let (pacer, user) =
            (self.host.pacer.get(), std::ptr::from_ref(self.host).cast_mut().cast());
        // SAFETY: every handle is null or live, and the outputs are locals.
        unsafe {
            let control = self.control.as_ref();
            match call {
                Call::Periodic(to, period) => {
                    self.replace(to, |out| simtick_ticker_new_periodic(period.duration(), out))
                }
                Call::Anchored(to, period, origin) => self.replace(to, |out| {
                    simtick_ticker_new_anchored(period.duration(), origin.time(), out)
                }),
                Call::Rate(to, ticks, secs, origin) => self.replace(to, |out| {
                    simtick_ticker_new_rate(ticks.get(), secs.get(), origin.time(), out)
                }),
                Call::Merged(to, places) => {
                    let members: Vec<_> =
                        places.iter().map(|&place| self.ticker(place).cast_const()).collect();
                    self.replace(to, |out| {
                        simtick_ticker_new_merged(members.as_ptr(), members.len(), out)
                    })
                }
                Call::Custom(to) => {
                    self.replace(to, |out| simtick_ticker_new_custom(Some(rule), user, None, out))
                }
                Call::Clone(to, from) => {
                    let original = self.ticker(from);
                    self.replace(to, |out| simtick_ticker_clone(original.as_ref(), out))
                }
                Call::Delay(place, start) => {
                    simtick_ticker_delay_until(self.ticker(place), start.time())
                }
                Call::Query(place, from, to, n) => {
                    query(self.ticker(place), from.time(), to.time(), n.get())
                }
                Call::Misbehave(status, stride, meddles) => {
                    // Its own SIMTICK_ERR_INTERNAL would look like a panic.
                    self.host.status.set(i32::from(status) * 2);
                    self.host.stride.set(stride.get());
                    self.host.meddles.set(meddles);
                    SIMTICK_OK
                }
                Call::SetWall(wall) => {
                    self.host.wall.set(wall.time());
                    simtick_control_wake(control)
                }
                Call::Wait(limit) => self.wait(limit.map(Pair::time)),
                Call::TimeLeft(limit) => simtick_pacer_time_left(
                    pacer,
                    limit.map(Pair::time).as_ref(),
                    Some(&mut MaybeUninit::uninit()),
                ),
                Call::StartAt(reading) => simtick_pacer_start_at(pacer, reading.time()),
                Call::Restart(time) => {
                    let status = simtick_pacer_restart(pacer, time.time());
                    if status == SIMTICK_OK {
                        (self.time, self.now) = (time.time(), time.time());
                    }
                    status
                }
                Call::SetTicker(place) => {
                    simtick_pacer_set_ticker(pacer, self.ticker(place).as_ref())
                }
                Call::SetOverrun(policy, tolerance) => {
                    simtick_pacer_set_overrun(pacer, policy.into(), tolerance.duration())
                }
                Call::SetSpin(least, most) => {
                    simtick_pacer_set_spin(pacer, least.duration(), most.duration())
                }
                Call::Finish(limit) => simtick_pacer_finish(pacer, limit.map(Pair::time).as_ref()),
                Call::Cancel(token) => self.cancel(token.map(u64::from)),
                Call::ClearHalt => simtick_pacer_clear_halt(pacer),
                Call::EnableTrace => simtick_pacer_enable_trace(pacer),
                Call::Steer(steer) => steer.apply(control),
                Call::Schedule(time) => self.note(
                    simtick_control_schedule(control, time.time(), token),
                    token,
                    Some(time.time()),
                ),
                Call::Inject => self.note(simtick_control_inject(control, token), token, None),
                Call::Now => self.check_now(),
            }
        }
    }
}

/// # Safety
/// `ticker` is null or live.
unsafe fn query(ticker: *mut simtick_ticker, from: simtick_time, to: simtick_time, n: u64) -> i32 {
    let (mut ticks, mut written) = ([ZERO; 64], MaybeUninit::new(0));
    // SAFETY: the caller's promise. The outputs are locals, and `written` starts out initialised.
    unsafe {
        let statuses = [
            simtick_ticker_next(ticker, from, Some(&mut MaybeUninit::uninit())),
            simtick_ticker_due(ticker, from, Some(&mut MaybeUninit::uninit())),
            simtick_ticker_count(ticker, from, to, Some(&mut MaybeUninit::uninit())),
            simtick_ticker_nth(ticker, from, n, Some(&mut MaybeUninit::uninit())),
            simtick_ticker_fill(
                ticker,
                from,
                ticks.as_mut_ptr(),
                n as usize % 65,
                Some(&mut written),
            ),
        ];
        assert!(
            ticks[..written.assume_init()]
                .iter()
                .try_fold(from, |last, &tick| (key(tick) > key(last)).then_some(tick))
                .is_some()
        );
        assert!(!statuses.contains(&SIMTICK_ERR_INTERNAL));
    }
    SIMTICK_OK
}

libfuzzer_sys::fuzz_target!(|input: (bool, Vec<Call>)| {
    let (on_host_clock, calls) = input;
    let host = Host {
        wall: Cell::new(ZERO),
        status: Cell::new(SIMTICK_OK),
        stride: Cell::new(1),
        meddles: Cell::new(false),
        answers_left: Cell::new(500),
        pacer: Cell::new(null_mut()),
    };
    let mut session = Session {
        host: &host,
        tickers: [null_mut(); 4],
        control: null_mut(),
        time: ZERO,
        now: ZERO,
        pending: HashMap::new(),
    };
    // SAFETY: the handles are made here and freed at the end, before the host.
    unsafe {
        simtick_pacer_new_with_inbox(None, ZERO, 4, host.pacer.as_ptr());
        let pacer = host.pacer.get();
        simtick_pacer_control(pacer, &mut session.control);
        if on_host_clock {
            simtick_pacer_set_clock(
                pacer,
                Some(clock),
                std::ptr::from_ref(&host).cast_mut().cast(),
            );
        }
        for (token, call) in (0..).zip(calls) {
            assert_ne!(session.make(call, token), SIMTICK_ERR_INTERNAL);
            let mut seen = MaybeUninit::uninit();
            assert_eq!(
                simtick_control_snapshot(session.control.as_ref(), Some(&mut seen)),
                SIMTICK_OK
            );
            assert_eq!(key(seen.assume_init().time), key(session.time));
        }

        // With the host behaving again, every event that was accepted comes out.
        host.wall.set(ZERO);
        session.wait(None);
        simtick_pacer_restart(pacer, session.time);
        simtick_pacer_set_ticker(pacer, None);
        simtick_control_resume(session.control.as_ref());
        simtick_control_set_speed(session.control.as_ref(), f64::INFINITY);
        while session.wait(None) != SIMTICK_TIMEOUT {}
        assert!(session.pending.is_empty());

        simtick_pacer_free(pacer);
        simtick_control_free(session.control);
        session.tickers.into_iter().for_each(|ticker| simtick_ticker_free(ticker));
    }
});
