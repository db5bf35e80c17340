//! Who is on a timeline, and what each is doing. It is worked out here, so that the pacers publish
//! nothing for it and one that is asleep is still described rightly.

use super::memory::{Identity, PLACES, Stage};
use super::order::Rank;
use super::{Shared, places_in};
use crate::timeline::progress::earlier;
use crate::timeline::rules::Timing;
use crate::timeline::state::State;
use crate::timeline::units::Instant;

/// What a pacer on a shared timeline is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It has a step, or has not yet asked for one.
    Working,
    /// Its next step needs only the clock.
    Waiting,
    /// Another member is in the way of its next step.
    Held {
        /// The id of the one that is furthest behind.
        by: u64,
    },
    /// The timeline is paused, and it has finished every step that the pause lets through.
    Paused,
    /// It has no step to come.
    Idle,
    /// It has asked for a step, and time has not started.
    Starting,
    /// A wait has reported a halt.
    Halted,
    /// Its process ended without freeing it.
    Lost,
}

pub(crate) struct Row {
    pub place: usize,
    pub identity: Identity,
    pub rank: Rank,
    pub activity: Activity,
}

impl Shared {
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let (state, clock) = self.timeline().current();
        let roster = state.roster.unwrap_or_default();
        let places = places_in(roster.members | roster.observers | roster.lost);
        places.filter_map(move |place| {
            let (identity, rank) = (self.place(place).identity(), self.place(place).rank());
            let activity = match roster.lost >> place & 1 != 0 || self.has_dead(1 << place) {
                true if rank.is_observer() => return None,
                true => Activity::Lost,
                false => self.activity(place, &state, clock),
            };
            Some(Row { place, identity, rank, activity })
        })
    }

    /// The pacer that has that id, or had it and whose place has not been taken since.
    pub fn find(&self, id: u64) -> Option<(usize, Identity)> {
        let place = id as usize % 64 % PLACES;
        Some((place, self.identity(place))).filter(|(_, identity)| id != 0 && identity.id == id)
    }

    pub fn identity(&self, place: usize) -> Identity {
        self.place(place).identity()
    }

    #[inline]
    pub fn id(&self, place: usize) -> u64 {
        self.place(place).identity.read_with(|words| words[8])
    }

    /// The members' places.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        places_in(self.read().1.members())
    }

    pub fn reset_statistics(&self, state: &State, clock: Instant) {
        (0..PLACES).for_each(|place| self.port(place).statistics.reset(state, clock));
    }

    fn activity(&self, index: usize, state: &State, clock: Instant) -> Activity {
        let place = self.place(index);
        let (sent, status) = (place.port.scheduled.earliest(), place.status());
        match status.stage {
            Stage::Arriving | Stage::Working => return Activity::Working,
            Stage::Halted => return Activity::Halted,
            Stage::Asking => {}
        }
        let is_current = status.generation == state.generation;
        if is_current && state.awaits_start() {
            return Activity::Starting;
        }
        let next = earlier(sent, status.progress.earliest());
        let timing = next.map(|time| state.timing(time, status.generation));
        let is_due = match timing {
            Some(Timing::Deadline(instant) | Timing::FreeFrom(instant)) => clock >= instant,
            Some(Timing::Free | Timing::SingleStep) => true,
            _ if is_current && state.paused && state.steps == 0 && !state.is_unresolved() => {
                return Activity::Paused;
            }
            None if is_current => return Activity::Idle,
            _ => false,
        };
        let others = state.members() & !(1 << index);
        let holder = next.filter(|_| is_due).and_then(|time| {
            let rank = place.rank();
            let overlaps = |&other: &usize| {
                let (other, theirs) = (self.place(other), self.place(other).status());
                theirs.generation == status.generation
                    && other.is_working_past(&theirs, rank.barrier(time))
            };
            let first = self.holders(others, status.generation, rank.turn(time)).first;
            first.or_else(|| places_in(others).filter(|_| !rank.is_observer()).find(overlaps))
        });
        holder.map_or(Activity::Waiting, |holder| Activity::Held { by: self.identity(holder).id })
    }
}
