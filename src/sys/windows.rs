//! Windows 10 version 1803 and later: a high-resolution waitable timer, and an event to cut it short.

pub use super::no_alarm::Alarm;
pub use std::sync::atomic;

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::null;

use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Threading::{
    CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, CreateEventW, CreateWaitableTimerExW, INFINITE,
    SetEvent, SetWaitableTimer, TIMER_ALL_ACCESS, WaitForMultipleObjects,
};

use crate::time::NANOS_PER_SEC;
use crate::{Error, Result};

pub const LONGEST_SPIN: u64 = 1_000_000;

#[inline]
pub fn now() -> u64 {
    let (mut count, mut frequency) = (0, 1);
    // SAFETY: the pointers are to locals. Neither call can fail since Windows XP.
    unsafe {
        QueryPerformanceFrequency(&mut frequency);
        QueryPerformanceCounter(&mut count);
    }
    (count as u128 * u128::from(NANOS_PER_SEC) / frequency as u128) as u64
}

pub struct Bell {
    /// Resets itself when a wait takes it, so a ring stays until it is heard.
    event: OwnedHandle,
    timer: OwnedHandle,
}

impl Bell {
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

    pub fn ticket(&self) -> u32 {
        0
    }

    pub fn sleep(&self, _ticket: u32, until: Option<u64>) {
        let handles = [self.event.as_raw_handle(), self.timer.as_raw_handle()];
        if let Some(until) = until {
            // Negative is relative, in units of 100 ns; an absolute time would follow the calendar.
            let due = -(until.saturating_sub(now()).div_ceil(100).max(1) as i64);
            // SAFETY: the timer is open, `due` is a local, and there is no completion routine.
            unsafe { SetWaitableTimer(handles[1], &due, 0, None, null(), 0) };
        }
        // SAFETY: the count is at most the array's length, and its handles are open.
        unsafe {
            WaitForMultipleObjects(1 + u32::from(until.is_some()), handles.as_ptr(), 0, INFINITE)
        };
    }

    pub fn ring(&self) {
        // SAFETY: the event is open.
        unsafe { SetEvent(self.event.as_raw_handle()) };
    }
}
