//! One pacer's part in a shared timeline: what it publishes, and when the others let it take a step.
//!
//! Barriers only rise in ordinary running, so one look at each is enough to allow a step. Whatever
//! lowers one, or cuts time off, counts as an interrupt. A pacer claims its step and then checks
//! the interrupts, and an interrupter then looks at the claims, so one of the two gives way.

use super::memory::{Place, Stage, Status};
use super::order::{Rank, Turn};
use super::{Shared, places_in};
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::atomic::fence;
use crate::sys::heap::Arc;
use crate::sys::{self};
use crate::timeline::line::Rate;
use crate::timeline::progress::{Next, Progress, earlier};
use crate::timeline::state::{Phase, State};
use crate::timeline::units::Instant;
use crate::{Result, Time};

pub(crate) struct Follower {
    pub shared: Arc<Shared>,
    pub place: usize,
    pub rank: Rank,
    status: Status,
    barrier: Turn,
    /// Whether the barrier has fallen since the last step, so that others may be working past it.
    is_behind: bool,
    /// The time of an injection that it is waiting to deliver.
    injection: Option<Time>,
    /// The timeline's counts, as far as this pacer has accounted for them.
    interrupts: u64,
    halts: u64,
    losses: u32,
}

/// Why a step that the clock allows has to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hold {
    /// The members that are in the way.
    pub by: u64,
    /// The one that is furthest behind.
    pub first: Option<usize>,
    /// The turn that is being held. With `Turn::FIRST`, any move may end the hold.
    wanted: Turn,
}

impl Hold {
    fn until_a_move(by: u64) -> Self {
        Self { by, first: places_in(by).next(), wanted: Turn::FIRST }
    }

    /// Whether it ends when the barriers in the way rise.
    pub fn is_by_order(&self) -> bool {
        self.wanted != Turn::FIRST
    }
}

/// Joining and leaving.
impl Follower {
    pub fn join(shared: Arc<Shared>, name: [u8; 64], rank: Rank) -> Result<Self> {
        let (place, halts) = (shared.take_place(name)?, shared.halts());
        let (state, progress) = (shared.read().1, Progress::standing_at(Time::ZERO));
        let (generation, stage, wanted) = (state.generation, Stage::Arriving, Turn::FIRST);
        let mut follower = Self {
            shared,
            place,
            rank,
            status: Status { progress, generation, stage, wanted },
            barrier: Turn::FIRST,
            is_behind: true,
            injection: None,
            interrupts: 0,
            // A halt that is in force is news to it.
            halts: (halts >> 1).wrapping_sub(halts & 1) & u64::MAX >> 1,
            losses: state.roster.map_or(0, |roster| roster.losses),
        };
        follower.cells().rank.publish(rank.to_words());
        follower.cells().port.statistics.reset(&state, state.line.anchor);
        // Until it knows the present time it holds everybody up, and that time stands.
        follower.shared.timeline().now()?;
        follower.publish_all();
        follower.shared.enrol(place, rank.is_observer())?;
        loop {
            follower.shared.interrupt();
            let (now, generation) =
                (follower.shared.timeline().now()?, follower.shared.read().1.generation);
            if generation == follower.status.generation {
                follower.begin(now, generation);
                return Ok(follower);
            }
            follower.status.generation = generation;
            follower.publish_all();
        }
    }

    /// Puts the pacer at that time, as if it were working on a step there.
    pub fn begin(&mut self, time: Time, generation: u64) {
        let progress = Progress::standing_at(time);
        self.status = Status { progress, generation, stage: Stage::Arriving, wanted: Turn::FIRST };
        (self.barrier, self.injection) = (self.rank.barrier(time), None);
        self.publish_all();
        self.shared.release(generation);
    }

    fn publish_all(&self) {
        self.cells().publish_status(&self.status);
        self.cells().publish_barrier(self.barrier, self.status.generation);
    }

    #[inline(always)]
    fn cells(&self) -> &Place {
        self.shared.place(self.place)
    }

    #[inline(always)]
    pub fn generation(&self) -> u64 {
        self.status.generation
    }

    #[inline(always)]
    pub fn time(&self) -> Time {
        self.status.progress.time
    }

    pub fn injection(&self) -> Option<Time> {
        self.injection
    }

    #[inline(always)]
    pub fn stage(&self) -> Stage {
        self.status.stage
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if self.shared.check_process().is_ok() {
            let _the_run_may_be_over = self.shared.leave(self.place);
        }
    }
}

/// Halts and losses.
impl Follower {
    #[inline(always)]
    pub fn has_halt(&self) -> bool {
        self.shared.halts() != self.halts << 1
    }

    #[inline(always)]
    pub fn report_halt(&mut self) -> bool {
        let halts = self.shared.halts();
        std::mem::replace(&mut self.halts, halts >> 1) << 1 != halts
    }

    /// Whether the halt that was last reported is still the one in force.
    pub fn is_told_of_halt(&self) -> bool {
        self.shared.halts() == self.halts << 1 | 1
    }

    pub fn clear_halt(&self) {
        let (halts, reported) = (&self.shared.memory().signals.halts, self.halts << 1);
        if halts.compare_exchange(reported | 1, reported, SeqCst, Relaxed).is_ok() {
            sys::after_update();
            self.shared.wake_all();
        }
    }

    #[inline(always)]
    pub fn has_loss(&self, state: &State) -> bool {
        state.roster.as_ref().is_some_and(|roster| roster.losses != self.losses)
    }

    pub fn report_loss(&mut self, state: &State) {
        let losses = state.roster.map_or(0, |roster| roster.losses);
        // Damaged memory must not bring an endless run of reports.
        let unreported = losses.wrapping_sub(self.losses).min(1 << 16);
        self.losses = losses.wrapping_sub(unreported).wrapping_add(1);
    }
}

/// Publishing.
impl Follower {
    /// Comes before the state and the barriers are read, to decide on a step.
    #[inline(always)]
    pub fn note_interrupts(&mut self) {
        self.interrupts = self.shared.memory().signals.interrupts.load(SeqCst);
    }

    /// Publishes the next step, and with `Asking` or `Halted` finishes the last. Says whether
    /// that took a system call.
    #[inline(always)]
    pub fn publish(&mut self, next: Next, stage: Stage) -> bool {
        let progress = Progress { next, ..self.status.progress };
        let unfinished = match (stage, next) {
            (Stage::Arriving | Stage::Working, _) => Some(progress.time),
            (Stage::Halted, Next::Nothing) => Progress::standing_at(progress.time).earliest(),
            _ => earlier(progress.earliest(), self.injection),
        };
        let barrier = unfinished.map_or(Turn::NEVER, |time| self.rank.barrier(time));
        if (progress, stage, barrier) == (self.status.progress, self.status.stage, self.barrier) {
            return false;
        }
        (self.status.progress, self.status.stage) = (progress, stage);
        if self.rank.is_observer() {
            self.cells().publish_status(&self.status);
            return false;
        }
        self.cells().publish_status(&self.status);
        self.move_barrier(barrier);
        self.release()
    }

    /// Wakes those that the last move has let go on.
    #[inline(always)]
    pub fn release(&self) -> bool {
        !self.rank.is_observer() && self.shared.release(self.status.generation)
    }

    /// Gives an injection its place in the order, or takes that away.
    pub fn set_injection(&mut self, time: Option<Time>) {
        if std::mem::replace(&mut self.injection, time) != time {
            self.publish(self.status.progress.next, self.status.stage);
        }
    }

    #[inline(always)]
    fn move_barrier(&mut self, barrier: Turn) {
        let has_fallen = barrier < std::mem::replace(&mut self.barrier, barrier);
        self.cells().barrier.processor.store(sys::processor().into(), Relaxed);
        // Its release pairs with the others' reading of it, and carries what the step wrote.
        self.cells().publish_barrier(barrier, self.status.generation);
        if has_fallen {
            self.is_behind = true;
            if self.shared.interrupt() == self.interrupts {
                self.interrupts = self.interrupts.wrapping_add(1);
            }
        }
    }

    /// Announces a step, unless there has been an interrupt. Confirm or withdraw it next.
    #[inline(always)]
    pub fn claim(&mut self, progress: Progress) -> bool {
        self.cells().publish_status(&self.working_at(progress));
        // Pairs with `Shared::interrupt`, and with the fence of a listener.
        fence(SeqCst);
        let is_allowed = self.shared.memory().signals.interrupts.load(SeqCst) == self.interrupts;
        if !is_allowed {
            self.withdraw();
        }
        is_allowed
    }

    #[cold]
    pub fn withdraw(&self) {
        self.cells().publish_status(&self.status);
        self.release();
    }

    #[inline(always)]
    pub fn confirm(&mut self, progress: Progress) {
        (self.status, self.is_behind, self.injection) = (self.working_at(progress), false, None);
        let barrier = self.rank.barrier(progress.time);
        // Only a skip lands anywhere but at the barrier.
        let has_moved = barrier != self.barrier && !self.rank.is_observer();
        if has_moved {
            self.move_barrier(barrier);
        }
        if has_moved || self.shared.memory().signals.held.load(Relaxed) != 0 {
            self.release();
        }
    }

    #[inline(always)]
    fn working_at(&self, progress: Progress) -> Status {
        Status {
            progress,
            generation: self.status.generation,
            stage: Stage::Working,
            wanted: Turn::FIRST,
        }
    }

    /// Says what the pacer is being held from, for those that wake it or give way to it.
    #[inline]
    pub fn set_hold(&mut self, hold: Option<&Hold>) {
        let wanted = hold.map_or(Turn::FIRST, |hold| hold.wanted);
        if std::mem::replace(&mut self.status.wanted, wanted) != wanted {
            self.cells().publish_status(&self.status);
        }
    }

    /// Asks the others to wake it when they move. Listen, and then look at the order again.
    pub fn ask_to_be_woken(&self, asks: bool) {
        let (held, bit) = (&self.shared.memory().signals.held, 1 << self.place);
        match asks {
            true => _ = held.fetch_or(bit, SeqCst),
            false if held.load(Relaxed) & bit != 0 => _ = held.fetch_and(!bit, Relaxed),
            false => {}
        }
    }
}

/// Questions about the others.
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
                && status.wanted != Turn::FIRST
                && places_in(state.members()).all(is_free)
        })
    }

    /// None if time can start. Otherwise the members that have yet to ask for a step.
    pub fn latecomers(&self, state: &State) -> Option<Hold> {
        let (Phase::Gathering(_), Some(roster)) = (state.phase, &state.roster) else { return None };
        let late = places_in(roster.members).fold(0u64, |late, index| {
            let status = self.shared.place(index).status();
            let asks = status.generation == state.generation && status.stage == Stage::Asking;
            late | u64::from(!asks) << index
        });
        let needed = if roster.quorum > 0 { roster.quorum } else { roster.members.count_ones() };
        ((roster.members & !late).count_ones() < needed).then(|| Hold::until_a_move(late))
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
    pub(super) fn holders(&self, members: u64, generation: u64, wanted: Turn) -> Hold {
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
