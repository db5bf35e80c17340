//! Who is in the way of a pacer's step.

use super::Follower;
use crate::Time;
use crate::sys::atomic::Ordering::Relaxed;
use crate::timeline::line::Rate;
use crate::timeline::progress::earlier;
use crate::timeline::shared::memory::{Place, Stage, Status};
use crate::timeline::shared::order::Turn;
use crate::timeline::shared::{Shared, places_in};
use crate::timeline::state::{Phase, State};
use crate::timeline::units::Instant;

/// Why a step that the clock allows has to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hold {
    /// The members that are in the way.
    pub by: u64,
    /// The one that is furthest behind.
    pub first: Option<usize>,
    /// The turn that is being held. With `Turn::ANY_MOVE`, any move may end the hold.
    pub(super) wanted: Turn,
}

impl Hold {
    fn until_a_move(by: u64) -> Self {
        Self { by, first: places_in(by).next(), wanted: Turn::ANY_MOVE }
    }

    /// Whether it ends when the barriers in the way rise.
    pub fn is_by_order(&self) -> bool {
        self.wanted != Turn::ANY_MOVE
    }
}

impl Follower {
    /// What keeps a step at that time from coming.
    #[inline(always)]
    pub fn hold(&self, state: &State, time: Time) -> Option<Hold> {
        let wanted = self.rank.turn(time);
        let hold = self.shared.holders(self.others(state), self.status.generation, wanted);
        if hold.by != 0 {
            return Some(hold);
        }
        if self.rank.is_observer() {
            let is_ahead = self.members_lead(state).is_some_and(|reached| time > reached);
            return is_ahead.then(|| Hold { first: None, ..Hold::until_a_move(state.members()) });
        }
        self.is_behind.then(|| self.overlap(state, time))?
    }

    /// The same for a step that may be a single one, or may not have been published yet.
    #[inline(never)]
    pub fn step_hold(&self, state: &State, time: Time, is_single: bool) -> Option<Hold> {
        let would_fall = !self.rank.is_observer() && self.rank.barrier(time) < self.barrier;
        self.hold(state, time)
            .or_else(|| would_fall.then(|| self.overlap(state, time))?)
            .or_else(|| is_single.then(|| self.earlier_steps(state, time))?)
    }

    /// The members that are working on a step which should have waited for one at that time.
    #[cold]
    fn overlap(&self, state: &State, time: Time) -> Option<Hold> {
        self.others_that(state, |place, status| {
            place.is_working_past(status, self.rank.barrier(time))
        })
    }

    /// The members that may have a step before that time, which a single step must not pass over.
    fn earlier_steps(&self, state: &State, time: Time) -> Option<Hold> {
        self.others_that(state, |place, status| {
            earlier(place.port.scheduled.earliest(), status.progress.earliest())
                .is_some_and(|next| next < time)
        })
    }

    /// The members that have been held and are now free to go. An injection that follows another
    /// lets them go first, or a flood would starve them.
    pub fn released_members(&self, state: &State) -> Option<Hold> {
        if self.rank.is_observer() || self.injection.is_some() || state.paused {
            return None;
        }
        self.others_that(state, |place, status| {
            let is_free = |other| {
                let other = self.shared.place(other);
                std::ptr::eq(other, place) || other.barrier(status.generation) >= status.wanted
            };
            status.stage == Stage::Asking
                && status.wanted != Turn::ANY_MOVE
                && places_in(state.members()).all(is_free)
        })
    }

    /// None if time can start. Otherwise the members that have yet to ask for a step.
    pub fn latecomers(&self, state: &State) -> Option<Hold> {
        let (Phase::Gathering(_), Some(roster)) = (state.phase, &state.roster) else { return None };
        let (mut late, mut all_told) = (0u64, true);
        for index in places_in(roster.members) {
            let status = self.shared.place(index).status();
            let is_told = status.generation == state.generation;
            late |= u64::from(!is_told || status.stage != Stage::Asking) << index;
            all_told &= is_told;
        }
        let needed = if roster.quorum > 0 { roster.quorum } else { roster.members.count_ones() };
        // A member that has yet to hear of a restart holds nobody, so a quorum is not enough then.
        let can_start = all_told && (roster.members & !late).count_ones() >= needed;
        (!can_start).then(|| Hold::until_a_move(late))
    }

    /// Whether the pacer has asked for its first step, and only the others keep time from starting.
    pub fn awaits_others(&self, state: &State) -> bool {
        (self.status.stage, self.status.generation) == (Stage::Asking, state.generation)
            && !self.has_loss(state)
            && self.latecomers(state).is_some_and(|hold| !self.shared.has_dead(hold.by))
    }

    /// The latest time that the order allows a step at.
    pub fn allowed_until(&self, state: &State) -> Time {
        let barriers = places_in(self.others(state))
            .map(|other| self.shared.place(other).barrier(self.status.generation));
        let allowed = self.rank.last_time_before(barriers.min().unwrap_or(Turn::NEVER));
        let reached = self.rank.is_observer().then(|| self.members_lead(state)).flatten();
        allowed.unwrap_or(Time::ZERO).min(reached.unwrap_or(Time::MAX))
    }

    /// A hold by the member at that place, if it is in the way, with all the others as suspects. That
    /// spares a look at each, which would pull their cache lines over from other cores.
    #[inline(always)]
    pub fn hold_by(&self, place: usize, state: &State, time: Time) -> Option<Hold> {
        let (by, wanted) = (self.others(state), self.rank.turn(time));
        let holds = by >> place & 1 != 0
            && self.shared.place(place).barrier(self.status.generation) < wanted;
        holds.then_some(Hold { by, first: Some(place), wanted })
    }

    /// Drops the members that are out of the way from the hold, until it finds one that last ran on
    /// this core, and so may be waiting for it.
    #[inline(always)]
    pub fn find_neighbour(&self, hold: &mut Hold, processor: u32) -> Option<usize> {
        let (first, suspects) = (hold.first.take(), hold.by);
        let mut is_neighbour = |index: usize| {
            let place = self.shared.place(index);
            let holds = place.barrier(self.status.generation) < hold.wanted;
            hold.by &= !(u64::from(!holds) << index);
            holds && place.barrier.processor.load(Relaxed) == processor.into()
        };
        first
            .filter(|&first| is_neighbour(first))
            .or_else(|| places_in(suspects).find(|&index| is_neighbour(index)))
    }

    /// The present time, without recording it.
    #[inline(never)]
    pub fn now(&self, state: &State, clock: Instant) -> Time {
        state.now(clock, &self.shared.timeline().extent(state)).time()
    }

    /// At infinite speed, how far the members have got. An observer does not pass that.
    fn members_lead(&self, state: &State) -> Option<Time> {
        let is_running = state.last_time(self.status.generation).is_none();
        (is_running && state.line.rate == Rate::Infinite)
            .then(|| self.now(state, state.line.anchor))
    }

    #[inline(always)]
    fn others(&self, state: &State) -> u64 {
        state.members() & !(1 << self.place)
    }

    fn others_that(&self, state: &State, test: impl Fn(&Place, &Status) -> bool) -> Option<Hold> {
        let found = places_in(self.others(state)).fold(0u64, |found, index| {
            let (place, status) = (self.shared.place(index), self.shared.place(index).status());
            let is_one = status.generation == self.status.generation && test(place, &status);
            found | u64::from(is_one) << index
        });
        (found != 0).then(|| Hold::until_a_move(found))
    }
}

impl Shared {
    /// The members among those whose barriers are before a turn. There may be none.
    #[inline(always)]
    pub(in crate::timeline::shared) fn holders(
        &self,
        members: u64,
        generation: u64,
        wanted: Turn,
    ) -> Hold {
        let mut hold = Hold { by: 0, first: None, wanted };
        let mut earliest = wanted;
        for index in places_in(members) {
            let barrier = self.place(index).barrier(generation);
            if barrier < wanted {
                hold.by |= 1 << index;
                if barrier < earliest {
                    (earliest, hold.first) = (barrier, Some(index));
                }
            }
        }
        hold
    }
}
