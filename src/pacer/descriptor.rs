//! Keeping the pollable descriptor readable whenever a wait has something to report.

use super::Pacer;
use super::link::Home;
use super::observe::Reading;
use super::plan::{Situation, Wait};
use crate::Result;
use crate::sys::{self, Receiver};

/// How long zero-timeout waits may go on delivering steps, in real nanoseconds.
const LONGEST_DRAIN: u64 = 1_000_000;

pub(super) struct Descriptor {
    /// On a named timeline, where other processes cannot reach the timer.
    receiver: Option<Receiver>,
    /// The monotonic deadline that the timer was last set to, and the senders' alerts until then.
    armed: Option<(u64, u32)>,
    /// When the present run of zero-timeout waits delivered its first step.
    drain_began: Option<u64>,
}

impl Pacer {
    /// A descriptor that is readable when a wait with a zero timeout has something to report.
    /// Poll it, but never read it.
    ///
    /// # Errors
    /// [`Error::Resource`](crate::Error::Resource), and
    /// [`Error::Unsupported`](crate::Error::Unsupported) on any system but Linux.
    #[cfg_attr(not(unix), doc(hidden))]
    pub fn descriptor(&mut self) -> Result<sys::Descriptor<'_>> {
        self.link.check_process()?;
        self.link.timer().open()?;
        if self.descriptor.is_none() {
            let receiver = match &self.link.home {
                Home::Shared { shared, place } => shared.receiver(*place)?,
                Home::Private(_) => None,
            };
            self.end_unclocked();
            self.descriptor = Some(Descriptor { receiver, armed: None, drain_began: None });
        }
        self.make_readable();
        match self.descriptor.as_ref().and_then(|descriptor| descriptor.receiver.as_ref()) {
            Some(receiver) => Ok(receiver.descriptor()),
            None => self.link.timer().open(),
        }
    }

    /// Whether a poll must time out though a step is due, to give the host's other sources a turn.
    #[inline(always)]
    pub(super) fn ends_drain(&mut self, now: Reading) -> bool {
        let began = self.descriptor.as_ref().and_then(|descriptor| descriptor.drain_began);
        let ends = began.is_some_and(|began| now.real - began >= LONGEST_DRAIN);
        if ends {
            self.leave_report_standing();
        }
        ends
    }

    /// For a wait that gave no step, and left something to report. A host may ignore that, and then
    /// needs an edge for the next news.
    #[inline(never)]
    pub(super) fn leave_report_standing(&mut self) {
        if let (Some(descriptor), Ok(())) = (&mut self.descriptor, self.link.check_process()) {
            descriptor.drain_began = None;
            self.make_readable();
            self.link.port().listener.signal.start_polling();
        }
    }

    #[inline(never)]
    pub(super) fn arm_after_step(&mut self, now: Reading, was_limit: bool, is_poll: bool) {
        let began = self.descriptor.as_ref().and_then(|descriptor| descriptor.drain_began);
        // Others may be waiting for a pacer on a shared timeline to finish, and a custom ticker is
        // not asked before the host has dealt with the step. So those are called back at once.
        let can_plan = self.participant.is_none() && !self.planner.sequence.would_call_host();
        let at =
            Situation { limit: self.limit.filter(|_| !was_limit), ..self.situation(now.clock) };
        self.arm_descriptor(now, can_plan.then(|| self.planner.decide(at).wait()).flatten());
        if let Some(descriptor) = &mut self.descriptor {
            descriptor.drain_began = is_poll.then_some(began.unwrap_or(now.real));
        }
    }

    /// Points the descriptor, if there is one, at what the pacer is waiting for.
    #[inline(always)]
    pub(super) fn arm_descriptor(&mut self, now: Reading, wait: Option<Wait>) {
        match wait {
            Some(wait) if self.descriptor.is_some() => self.arm_for(now, wait),
            _ => self.make_readable(),
        }
    }

    #[inline(never)]
    fn arm_for(&mut self, now: Reading, wait: Wait) {
        let (deadline, is_held) =
            (self.real_deadline(now, wait).min(self.next_check(now)), matches!(wait, Wait::Held));
        self.participant
            .iter()
            .for_each(|participant| participant.follower.stop_asking_to_be_woken());
        self.arm(deadline, now.real);
        if self.has_news() || is_held && !self.stays_held() {
            self.make_readable();
        }
    }

    /// Quiet, but another pacer may clear the timeline's halt.
    pub(super) fn arm_halted(&mut self) {
        let is_own = self.link.gate.is_acknowledged();
        self.descriptor.iter_mut().for_each(|descriptor| descriptor.armed = None);
        self.arm(u64::MAX, 0);
        if is_own {
            self.link.port().listener.signal.stop_polling();
        } else if !self.is_told_of_halt() {
            self.make_readable();
        }
    }

    /// Setting the timer would undo a sender's alert, so look for news afterwards.
    fn arm(&mut self, deadline: u64, real: u64) {
        let (Some(descriptor), signal) = (&mut self.descriptor, &self.link.port().listener.signal)
        else {
            return;
        };
        descriptor.drain_began = None;
        let armed = signal.alerts().map(|alerts| (deadline, alerts));
        if armed.is_none() || armed != descriptor.armed || deadline <= real {
            descriptor.armed = armed;
            descriptor.receiver.iter().for_each(Receiver::drain);
            self.link
                .timer()
                .set((deadline < u64::MAX).then(|| deadline.saturating_sub(sys::now())));
        }
        signal.start_polling();
    }

    /// With a fresh edge, for hosts that are edge-triggered.
    #[inline]
    pub(super) fn make_readable(&mut self) {
        if let Some(descriptor) = &mut self.descriptor {
            descriptor.armed = None;
            self.link.port().listener.signal.stop_polling();
            self.link.timer().set(Some(0));
        }
    }
}
