//! Any sequence of C calls on a named timeline, with any bytes written into its shared memory between
//! them. No call may panic, crash or hang. Until bytes are written, a pacer's time goes back only in a
//! restart, and no step runs beside one that the order keeps apart from it.
#![no_main]

mod input;
mod scribble;

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use input::{Pair, Steer, Word, ZERO, key, read_trace};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use scribble::{Scribble, SharedFile};
use simtick::ffi::*;

#[derive(Arbitrary, Debug)]
enum Call {
    /// To one of four places, each with a pacer or none.
    Pacer(u8, PacerCall),
    Steer(Steer),
    List,
    OpenAgain,
    Scribble(Scribble),
}

#[derive(Arbitrary, Debug)]
enum PacerCall {
    Join { period: Pair, rank: i8, lookahead: Option<Pair>, observer: bool },
    Leave,
    Wait(Option<Pair>),
    BlockBriefly,
    Finish(Option<Pair>),
    TimeLeft(Option<Pair>),
    StartAt(Pair),
    Restart(Pair),
    SetOverrun(u8, Pair),
    ClearHalt,
    Cancel,
    Descriptor,
    Schedule(Pair),
    Inject,
    Steer(Steer),
}

struct Joined {
    pacer: *mut simtick_pacer,
    control: *mut simtick_control,
    time: simtick_time,
    /// Only for a member with no lookahead.
    rank: Option<i8>,
    is_working: bool,
}

impl Drop for Joined {
    fn drop(&mut self) {
        // SAFETY: both are null or live, and are not used again.
        unsafe {
            simtick_pacer_free(self.pacer);
            simtick_control_free(self.control);
        }
    }
}

impl Joined {
    fn new(
        timeline: &simtick_timeline,
        period: Pair,
        rank: i8,
        lookahead: Option<Pair>,
        observer: bool,
    ) -> Option<Self> {
        let role = simtick_role {
            name: c"pacer".as_ptr(),
            lookahead: lookahead.map_or(nanoseconds(0), Pair::duration),
            rank: rank.into(),
            observer: observer.into(),
            inbox: 4,
            reserved: Default::default(),
        };
        let rank = (lookahead.is_none() && !observer).then_some(rank);
        let mut joined =
            Self { pacer: null_mut(), control: null_mut(), time: ZERO, rank, is_working: false };
        let mut ticker = null_mut();
        // SAFETY: each handle is null or live, and the outputs are locals.
        unsafe {
            simtick_ticker_new_periodic(period.duration(), &mut ticker);
            simtick_timeline_join(Some(timeline), ticker.as_ref(), Some(&role), &mut joined.pacer);
            simtick_pacer_control(joined.pacer, &mut joined.control);
            simtick_ticker_free(ticker);
        }
        (!joined.control.is_null()).then_some(joined)
    }

    fn wait(&mut self, limit: Option<Pair>, timeout: u64, is_intact: bool) {
        let (limit, mut step) = (limit.map(Pair::time), MaybeUninit::zeroed());
        let limit = limit.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the pacer is live, the other pointers are to locals, and zeros are a valid step.
        let (status, step) = unsafe {
            (
                simtick_pacer_wait(self.pacer, limit, &nanoseconds(timeout), step.as_mut_ptr()),
                step.assume_init(),
            )
        };
        self.is_working = status == SIMTICK_OK || status == SIMTICK_LATE;
        assert!(step.time.nanos < 1_000_000_000 && step.lag.nanos < 1_000_000_000);
        assert!(!is_intact || !self.is_working || key(step.time) >= key(self.time));
        if self.is_working || status == SIMTICK_RESTARTED {
            self.time = step.time;
        }
    }

    fn make(&mut self, call: PacerCall, is_intact: bool) {
        // SAFETY: the handles are live, and the outputs are locals.
        unsafe {
            let (pacer, control) = (self.pacer, self.control.as_ref());
            match call {
                PacerCall::Join { .. } | PacerCall::Leave => {}
                PacerCall::Wait(limit) => self.wait(limit, 0, is_intact),
                PacerCall::BlockBriefly => self.wait(None, 20_000, is_intact),
                PacerCall::Finish(limit) => {
                    self.is_working = false;
                    simtick_pacer_finish(pacer, limit.map(Pair::time).as_ref());
                }
                PacerCall::TimeLeft(limit) => {
                    let left = &mut MaybeUninit::uninit();
                    simtick_pacer_time_left(pacer, limit.map(Pair::time).as_ref(), Some(left));
                }
                PacerCall::StartAt(reading) => _ = simtick_pacer_start_at(pacer, reading.time()),
                PacerCall::Restart(time) => {
                    if simtick_pacer_restart(pacer, time.time()) == SIMTICK_OK {
                        (self.time, self.is_working) = (time.time(), false);
                    }
                }
                PacerCall::SetOverrun(policy, tolerance) => {
                    simtick_pacer_set_overrun(pacer, policy.into(), tolerance.duration());
                }
                PacerCall::ClearHalt => _ = simtick_pacer_clear_halt(pacer),
                PacerCall::Cancel => _ = simtick_pacer_cancel(pacer, null(), null_mut()),
                PacerCall::Descriptor => {
                    _ = simtick_pacer_descriptor(pacer, Some(&mut MaybeUninit::uninit()))
                }
                PacerCall::Schedule(time) => _ = simtick_control_schedule(control, time.time(), 0),
                PacerCall::Inject => _ = simtick_control_inject(control, 0),
                PacerCall::Steer(steer) => _ = steer.apply(control),
            }
            simtick_control_snapshot(control, Some(&mut MaybeUninit::uninit()));
        }
    }
}

fn nanoseconds(nanos: u64) -> simtick_duration {
    simtick_duration { secs: 0, nanos }
}

fn check_order(places: &[Option<Joined>]) {
    let working = places.iter().flatten().filter(|joined| joined.is_working);
    let mut turns = working.filter_map(|joined| Some((key(joined.time), joined.rank?)));
    let first = turns.next();
    assert!(turns.all(|turn| Some(turn) == first), "two steps run side by side");
}

fn list(timeline: &simtick_timeline) {
    let mut rows = [const { MaybeUninit::<simtick_pacer_info>::uninit() }; SIMTICK_MAX_PACERS];
    let mut count = MaybeUninit::new(0);
    // SAFETY: the array has that much room, the count starts out initialised, and that many rows
    // have been written.
    unsafe {
        simtick_timeline_list(
            Some(timeline),
            rows.as_mut_ptr().cast(),
            rows.len(),
            Some(&mut count),
        );
        for row in rows[..count.assume_init()].iter().map(|row| row.assume_init_ref()) {
            let name = row.name.map(|byte| byte as u8);
            CStr::from_bytes_until_nul(&name).unwrap().to_str().unwrap();
            assert!(
                row.activity <= SIMTICK_ACTIVITY_LOST && row.snapshot.time.nanos < 1_000_000_000
            );
            read_trace(|records, capacity, count| {
                simtick_timeline_read_trace(
                    Some(timeline),
                    row.id,
                    Some(&mut 0),
                    records,
                    capacity,
                    count,
                    None,
                )
            });
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: (bool, bool, Vec<Call>)| {
    let (starts_with_two, is_infinite, calls) = input;
    let name = format!("fuzz-{}", std::process::id());
    let c_name = CString::new(name.as_str()).unwrap();
    let (mut handle, mut control, mut is_intact) = (null_mut(), null_mut(), true);
    // SAFETY: the handles are made here and freed at the end, and the name ends with a zero.
    unsafe {
        let open =
            |out| simtick_timeline_open(c_name.as_ptr(), ZERO, 1 + u32::from(starts_with_two), out);
        assert_eq!(open(&raw mut handle), SIMTICK_OK);
        let (timeline, file) = (&*handle, SharedFile::open(&name));
        simtick_timeline_control(Some(timeline), &mut control);
        if is_infinite {
            simtick_control_set_speed(control.as_ref(), f64::INFINITY);
        }
        // A rig is there from the start, so that short inputs get somewhere.
        let period = Pair(Word::Small(0), Word::Small(10));
        let mut places =
            [0, 1, 2, 3].map(|place| Joined::new(timeline, period, place, None, place > 1));

        for call in calls {
            match call {
                Call::Pacer(place, call) => match (&mut places[usize::from(place % 4)], call) {
                    (place, PacerCall::Join { period, rank, lookahead, observer }) => {
                        *place = Joined::new(timeline, period, rank, lookahead, observer);
                    }
                    (place, PacerCall::Leave) => *place = None,
                    (Some(joined), call) => joined.make(call, is_intact),
                    (None, _) => {}
                },
                Call::Steer(steer) => _ = steer.apply(control.as_ref()),
                Call::List => {
                    list(timeline);
                    simtick_control_snapshot(control.as_ref(), Some(&mut MaybeUninit::uninit()));
                }
                Call::OpenAgain => {
                    let (mut opened, mut attached) = (null_mut(), null_mut());
                    simtick_timeline_attach(c_name.as_ptr(), &mut attached);
                    open(&raw mut opened);
                    simtick_timeline_free(opened);
                    simtick_timeline_free(attached);
                }
                Call::Scribble(scribble) => {
                    file.write(&scribble);
                    is_intact = false;
                }
            }
            if is_intact {
                check_order(&places);
            }
        }
        drop(places);
        simtick_control_free(control);
        simtick_timeline_free(handle);
        assert!(!file.remove() || !is_intact, "a file was left behind");
    }
});
