//! What the targets share: numbers, times, and the calls that steer.

use std::mem::MaybeUninit;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use simtick::ffi::*;

/// Small values, and values at the top of the range, are as likely as all the others.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Word {
    Small(u8),
    Second(i8),
    Top(u8),
    Any(u64),
}

impl Word {
    pub fn get(self) -> u64 {
        match self {
            Self::Small(value) => value.into(),
            Self::Second(offset) => 1_000_000_000u64.wrapping_add_signed(offset.into()),
            Self::Top(below) => u64::MAX - u64::from(below),
            Self::Any(value) => value,
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Pair(pub Word, pub Word);

impl Pair {
    pub fn time(self) -> simtick_time {
        simtick_time { secs: self.0.get(), nanos: self.1.get() }
    }

    pub fn duration(self) -> simtick_duration {
        simtick_duration { secs: self.0.get(), nanos: self.1.get() }
    }
}

pub const ZERO: simtick_time = simtick_time { secs: 0, nanos: 0 };

pub fn key(time: simtick_time) -> (u64, u64) {
    (time.secs, time.nanos)
}

#[derive(Arbitrary, Debug)]
pub enum Steer {
    Halt,
    Pause,
    PauseAt(Pair),
    Resume,
    Step(Word),
    SetSpeed(f64),
    ResetStatistics,
    ReadTrace(Word),
}

impl Steer {
    pub fn apply(self, control: Option<&simtick_control>) -> i32 {
        match self {
            Self::Halt => simtick_control_halt(control),
            Self::Pause => simtick_control_pause(control),
            Self::PauseAt(time) => simtick_control_pause_at(control, time.time()),
            Self::Resume => simtick_control_resume(control),
            Self::Step(count) => simtick_control_step(control, count.get()),
            Self::SetSpeed(speed) => simtick_control_set_speed(control, speed),
            Self::ResetStatistics => simtick_control_reset_statistics(control),
            Self::ReadTrace(cursor) => read_trace(|records, capacity, count| {
                let cursor = &mut cursor.get();
                // SAFETY: there is room for `capacity` records.
                unsafe {
                    simtick_control_read_trace(
                        control,
                        Some(cursor),
                        records,
                        capacity,
                        count,
                        None,
                    )
                }
            }),
        }
    }
}

/// Lends `read` room for some records, and checks those that it writes.
pub fn read_trace(
    read: impl FnOnce(*mut simtick_trace_record, usize, Option<&mut MaybeUninit<usize>>) -> i32,
) -> i32 {
    let mut records = [const { MaybeUninit::<simtick_trace_record>::uninit() }; 8];
    let mut count = MaybeUninit::new(0);
    let status = read(records.as_mut_ptr().cast(), records.len(), Some(&mut count));
    // SAFETY: the count starts out initialised.
    let written = unsafe { &records[..count.assume_init()] };
    for record in written {
        // SAFETY: that many records have been written.
        let record = unsafe { record.assume_init_ref() };
        let times = [record.time, record.deadline, record.release, record.end];
        assert!(times.iter().all(|time| time.nanos < 1_000_000_000));
    }
    status
}
