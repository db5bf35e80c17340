//! The host's function pointers, as a ticker and a clock.

use std::ffi::c_void;
use std::sync::OnceLock;

use super::status::{SIMTICK_OK, simtick_status};
use super::time::simtick_time;
use crate::heap::{self, Arc};
use crate::{Clock, Error, Result, Ticker, Time};

type Next = unsafe extern "C" fn(*mut c_void, simtick_time, *mut simtick_time) -> simtick_status;
type Release = unsafe extern "C" fn(*mut c_void);

pub(super) struct UserData(pub *mut c_void);

// SAFETY: the pointer is only handed back to the host, which decides what threads use its handles.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

#[derive(Clone)]
pub(super) struct HostRule(Arc<SharedRule>);

struct SharedRule {
    next: Next,
    user: UserData,
    release: OnceLock<Release>,
}

impl HostRule {
    pub(super) fn new(next: Next, user: UserData) -> Result<Self> {
        Ok(Self(heap::shared(SharedRule { next, user, release: OnceLock::new() })?))
    }

    /// Comes once the ticker exists, as a constructor that fails must leave `user` to the host.
    pub(super) fn take_ownership(self, release: Release) {
        self.0.release.get_or_init(|| release);
    }
}

impl Ticker for HostRule {
    fn next(&mut self, time: Time) -> Result<Time> {
        let mut tick = time.into();
        // SAFETY: the host keeps `next` and `user` valid until `release`, and `tick` is a local.
        match unsafe { (self.0.next)(self.0.user.0, time.into(), &mut tick) } {
            SIMTICK_OK => tick.checked(),
            status @ ..0 => Err(Error::from_status(status).unwrap_or(Error::Host(status))),
            // Passing on a condition such as SIMTICK_LATE would tell the host that it has a step.
            status => Err(Error::from_status(status).unwrap_or(Error::Argument)),
        }
    }
}

impl Drop for SharedRule {
    fn drop(&mut self) {
        if let Some(release) = self.release.get() {
            // SAFETY: this was the last copy, so `user` is released once and not used again.
            unsafe { release(self.user.0) };
        }
    }
}

pub(super) struct HostClock {
    pub now: unsafe extern "C" fn(*mut c_void) -> simtick_time,
    pub user: UserData,
}

impl Clock for HostClock {
    fn now(&mut self) -> Result<Time> {
        // SAFETY: the host keeps `now` and `user` valid while the pacer has this clock.
        unsafe { (self.now)(self.user.0) }.checked()
    }
}
