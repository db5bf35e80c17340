//! What a pacer on a shared timeline does besides: waiting for its turn, and noticing deaths.

use crate::timeline::{Follower, Hold, State};
use crate::{Result, Time};

/// Nothing tells of a death, so it is looked for. All in nanoseconds: a pacer looks at those that
/// hold it this often,
const HOLDER_CHECK: u64 = 150_000_000;
/// and at all the members this often, if it is an observer, which must learn of the run's end,
const OBSERVER_CHECK: u64 = 400_000_000;
/// or if it is a member. That also finds a change whose sender died before waking anybody.
const MEMBER_CHECK: u64 = 1_500_000_000;

pub(super) struct Participant {
    pub follower: Follower,
    /// The monotonic clock at the last look at the holders, and at all the members.
    checked: [u64; 2],
    /// What is in the way of the last request.
    hold: Option<(Hold, Need)>,
    held: Option<Held>,
    /// The member to which it last gave up its core, which is likely to be in the way again.
    pub neighbour: Option<usize>,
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
#[repr(u64)]
pub(super) enum Need {
    Nothing,
    Start,
    Step(Time),
    SingleStep(Time),
    Injection(Time),
    /// One that follows another.
    FurtherInjection(Time),
}

impl Participant {
    pub fn new(follower: Follower) -> Self {
        Self { follower, checked: [crate::sys::now(); 2], hold: None, held: None, neighbour: None }
    }

    /// Whether other members are in the way. That is published, so that they can wake the pacer.
    #[inline(always)]
    pub fn ask(&mut self, need: Need, state: &State) -> bool {
        let hold = match need {
            Need::Step(time) if self.follower.injection().is_none() => {
                let likely = self.neighbour.filter(|_| self.held.is_none());
                match likely.and_then(|place| self.follower.hold_by(place, state, time)) {
                    None => self.follower.hold(state, time),
                    hold => hold,
                }
            }
            _ => self.hold_in_general(need, state),
        };
        let Some(hold) = hold else {
            self.hold = None;
            return false;
        };
        self.follower.set_hold(Some(&hold));
        self.hold = Some((hold, need));
        true
    }

    #[inline(never)]
    fn hold_in_general(&mut self, need: Need, state: &State) -> Option<Hold> {
        let follower = &mut self.follower;
        match need {
            Need::Nothing => self.clear_hold(),
            Need::Start => return follower.latecomers(state),
            Need::Step(time) | Need::SingleStep(time) => {
                follower.set_injection(None);
                return follower.step_hold(state, time, matches!(need, Need::SingleStep(_)));
            }
            Need::Injection(time) | Need::FurtherInjection(time) => {
                let gives_way = matches!(need, Need::FurtherInjection(_));
                return gives_way.then(|| follower.released_members(state)).flatten().or_else(
                    || {
                        follower.set_injection(Some(time));
                        follower.step_hold(state, time, false)
                    },
                );
            }
        }
        None
    }

    #[inline(always)]
    pub fn hold(&self) -> Option<Hold> {
        self.hold.map(|(hold, _)| hold)
    }

    /// Whether the last request is still held, and in the same way.
    pub fn is_still_held(&mut self, state: &State) -> bool {
        let Some((before, need)) = self.hold else { return false };
        let is_held = self.ask(need, state);
        if is_held && self.hold().is_some_and(|hold| hold.first != before.first) {
            self.note_held(crate::sys::now());
        }
        self.hold().is_some_and(|hold| hold.is_by_order() == before.is_by_order())
    }

    /// When the step to come was first held.
    #[inline]
    pub fn held_since(&self) -> Option<u64> {
        self.held.as_ref().map(|held| held.since)
    }

    /// Notes the present hold for the trace.
    #[inline(never)]
    pub fn note_held(&mut self, real: u64) {
        let holder = self
            .hold
            .as_ref()
            .and_then(|(hold, _)| hold.first)
            .map_or(0, |place| self.follower.shared.id(place));
        let held =
            self.held.get_or_insert(Held { since: real, present: (holder, real), longest: (0, 0) });
        if held.present.0 != holder {
            held.longest = held.longest.max((real.saturating_sub(held.present.1), held.present.0));
            held.present = (holder, real);
        }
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
        (self.hold, self.held) = (None, None);
        self.follower.set_injection(None);
        self.follower.set_hold(None);
    }

    /// Looks for deaths if it is time to. Says whether the timeline has changed.
    #[inline(always)]
    pub fn check_deaths(&mut self, real: u64, state: &State) -> Result<bool> {
        let holders = self.hold.as_ref().map_or(0, |(hold, _)| hold.by);
        let holders_due = real.wrapping_sub(self.checked[0]) >= HOLDER_CHECK;
        let all_due = real.wrapping_sub(self.checked[1]) >= self.interval();
        if all_due || holders_due && holders != 0 {
            return self.look_for_deaths(if all_due { None } else { Some(holders) }, real, state);
        }
        Ok(false)
    }

    #[cold]
    fn look_for_deaths(&mut self, holders: Option<u64>, real: u64, state: &State) -> Result<bool> {
        self.checked = [real, if holders.is_some() { self.checked[1] } else { real }];
        let shared = &self.follower.shared;
        let any = shared.remove_dead(holders.unwrap_or(state.members()))?;
        Ok(any || state.members() == 0 && !state.has_ended() && shared.check_run().is_err())
    }

    /// When to look again at the latest. A thread cannot die alone, so only a name needs that.
    pub fn next_check(&self, real: u64) -> u64 {
        let is_held = self.hold.as_ref().is_some_and(|(hold, _)| hold.by != 0);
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
