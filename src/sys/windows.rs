//! Windows 10 version 1803 and later: a high-resolution waitable timer, and an event to cut it short.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::null;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use windows_sys::Win32::System::Threading::{
    CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, CreateEventW, CreateWaitableTimerExW,
    GetCurrentProcessorNumber, INFINITE, SetEvent, SetWaitableTimer, TIMER_ALL_ACCESS,
    WaitForMultipleObjects,
};
use windows_sys::Win32::System::WindowsProgramming::QueryUnbiasedInterruptTimePrecise;

use crate::{Error, Result};

/// The unit of the clock and of timers, in nanoseconds.
const UNIT: u64 = 100;

/// Stands still while the machine is suspended, as the other systems' clocks do. The performance
/// counter runs on, which would make the whole suspension a backlog.
#[inline]
pub fn now() -> u64 {
    let mut units = 0;
    // SAFETY: the pointer is to a local.
    unsafe { QueryUnbiasedInterruptTimePrecise(&mut units) };
    units * UNIT
}

pub fn processor() -> u32 {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { GetCurrentProcessorNumber() }
}

pub struct Parker {
    /// Stays set until a wait takes it, so an `unpark` just before that wait is not lost.
    event: OwnedHandle,
    timer: OwnedHandle,
}

impl Parker {
    pub fn new() -> Result<Self> {
        // SAFETY: null asks for default attributes and no name. Each call returns null or a new
        // handle that nobody else owns.
        let handles = unsafe {
            let resolution = CREATE_WAITABLE_TIMER_HIGH_RESOLUTION;
            [
                CreateEventW(null(), 0, 0, null()),
                CreateWaitableTimerExW(null(), null(), resolution, TIMER_ALL_ACCESS),
            ]
            .map(|handle| HandleOrNull::from_raw_handle(handle))
        };
        let [event, timer] = handles.map(|handle| handle.try_into().map_err(|_| Error::Resource));
        Ok(Self { event: event?, timer: timer? })
    }

    pub fn park(&self, word: &AtomicU32, seen: u32, timeout: Option<u64>) {
        if word.load(Relaxed) != seen {
            return;
        }
        let handles = [self.event.as_raw_handle(), self.timer.as_raw_handle()];
        if let Some(timeout) = timeout {
            // Negative is relative; an absolute time would follow the calendar.
            let due = -(timeout.div_ceil(UNIT).max(1) as i64);
            // SAFETY: the timer is open, `due` is a local, and there is no completion routine.
            unsafe { SetWaitableTimer(handles[1], &due, 0, None, null(), 0) };
        }
        // SAFETY: the count is at most the array's length, and its handles are open.
        unsafe {
            WaitForMultipleObjects(1 + u32::from(timeout.is_some()), handles.as_ptr(), 0, INFINITE)
        };
    }

    pub fn unpark(&self, _word: &AtomicU32) {
        // SAFETY: the event is open.
        unsafe { SetEvent(self.event.as_raw_handle()) };
    }
}
