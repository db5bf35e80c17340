//! What a pacer on a shared timeline does besides: waiting for its turn, and noticing deaths.

use crate::timeline::{Follower, Hold, State, Timing};
use crate::{Result, Time};

/// Nothing tells of a death, so it is looked for. All in nanoseconds: a pacer looks at those that
/// hold it this often,
const HOLDER_CHECK: u64 = 150_000_000;
/// and at all the members this often, if it is an observer, which must learn of the run's end,
const OBSERVER_CHECK: u64 = 400_000_000;
/// or if it is a member. That also finds a change whose sender died before waking anybody.
const MEMBER_CHECK: u64 = 1_500_000_000;

pub(super) struct Member {
    pub follower: Follower,
    /// The monotonic clock at the last look at the holders, and at all the members.
    checked: [u64; 2],
    held: Option<Held>,
}

/// Who has held the step to come, by the monotonic clock.
#[derive(Clone, Copy, Debug)]
struct Held {
    since: u64,
    /// The id of the present holder, and since when it has been that.
    present: (u64, u64),
    /// How long any earlier holder was that, and its id.
    longest: (u64, u64),
}

/// What a pacer needs the others' leave for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    Start,
    Step(Time, Timing),
    /// Which may follow another.
    Injection {
        time: Time,
        is_repeat: bool,
    },
}

impl Member {
    pub fn new(follower: Follower) -> Self {
        Self { follower, checked: [crate::sys::now(); 2], held: None }
    }

    /// What is in the way, if anything. That is published, so that the others can wake the pacer.
    #[inline(always)]
    pub fn hold(&mut self, request: Request, state: &State) -> Option<Hold> {
        let follower = &mut self.follower;
        let hold = match request {
            Request::Start => follower.latecomers(state),
            Request::Step(time, timing) => {
                follower.set_injection(None);
                follower.step_hold(state, time, timing)
            }
            Request::Injection { time, is_repeat } => {
                is_repeat.then(|| follower.released_members(state)).flatten().or_else(|| {
                    follower.set_injection(Some(time));
                    follower.hold(state, time)
                })
            }
        };
        if hold.is_some() {
            follower.set_hold(hold.as_ref());
        }
        hold
    }

    /// Notes a hold for the trace, and returns when the step was first held.
    #[inline]
    pub fn note_held(&mut self, hold: &Hold, real: u64) -> u64 {
        let holder = hold.first.map_or(0, |place| self.follower.shared.id(place));
        let held =
            self.held.get_or_insert(Held { since: real, present: (holder, real), longest: (0, 0) });
        if held.present.0 != holder {
            held.longest = held.longest.max((real - held.present.1, held.present.0));
            held.present = (holder, real);
        }
        held.since
    }

    /// The id of the member that has held the step longest, or zero. It starts again from here.
    #[inline(always)]
    pub fn take_holder(&mut self, real: u64) -> u64 {
        let held = self.held.take();
        held.map_or(0, |held| {
            held.longest.max((real.saturating_sub(held.present.1), held.present.0)).1
        })
    }

    /// For when nothing but the clock or a pause is in the way.
    pub fn clear_hold(&mut self) {
        self.held = None;
        self.follower.set_injection(None);
        self.follower.set_hold(None);
    }

    /// Looks for deaths if it is time to. Says whether the timeline has changed.
    #[inline(always)]
    pub fn check_deaths(&mut self, holders: u64, real: u64, state: &State) -> Result<bool> {
        let [holders_due, all_due] = [(0, HOLDER_CHECK), (1, self.interval())]
            .map(|(kind, interval)| real.wrapping_sub(self.checked[kind]) >= interval);
        if all_due || holders_due && holders != 0 {
            return self.look_for_deaths(if all_due { None } else { Some(holders) }, real, state);
        }
        Ok(false)
    }

    #[cold]
    fn look_for_deaths(&mut self, holders: Option<u64>, real: u64, state: &State) -> Result<bool> {
        self.checked = [real, if holders.is_some() { self.checked[1] } else { real }];
        let shared = &self.follower.shared;
        let any = shared.bury(holders.unwrap_or(state.members()))?;
        Ok(any || state.members() == 0 && !state.has_ended() && shared.check_run().is_err())
    }

    /// When to look again at the latest. A thread cannot die alone, so only a name needs that.
    pub fn next_check(&self, is_held: bool, real: u64) -> u64 {
        match (self.follower.shared.is_named(), is_held) {
            (false, _) => u64::MAX,
            (true, true) => self.checked[0].saturating_add(HOLDER_CHECK),
            (true, false) => real.saturating_add(self.interval()),
        }
    }

    #[inline(always)]
    fn interval(&self) -> u64 {
        if self.follower.rank.is_observer() { OBSERVER_CHECK } else { MEMBER_CHECK }
    }
}
