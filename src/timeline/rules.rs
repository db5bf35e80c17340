//! Every rule by which time moves. This code is handed clock readings, and touches nothing shared.
//!
//! A request is made in two parts: noting it, and settling it once a clock reading and the pacers'
//! progress are at hand. Often one write does both.

use super::line::{Line, Rate};
use super::progress::Extent;
use super::speed::Speed;
use super::state::{Change, ClockKind, Phase, Start, State};
use super::units::{Instant, Position, Span};
use crate::Time;

/// The backlog that a change of speed keeps, in wall time at the new speed.
const KEPT_BACKLOG: Span = Span::from_nanos(250_000_000);

/// When the timeline lets a tick, scheduled event or limit come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Timing {
    Deadline(Instant),
    /// At once, and it cannot be late.
    Free,
    /// The same, but not before the start.
    FreeFrom(Instant),
    /// At once, at the cost of one of the single steps.
    SingleStep,
    /// Not until the timeline is steered.
    Barred,
}

impl Timing {
    #[inline(always)]
    pub fn not_before(self) -> Option<Instant> {
        if let Self::Deadline(instant) | Self::FreeFrom(instant) = self {
            Some(instant)
        } else {
            None
        }
    }
}

/// Questions.
impl State {
    /// The present simulation time.
    #[inline(always)]
    pub fn now(&self, clock: Instant, extent: &Extent) -> Position {
        self.now_from(Position::of(extent.reached.max(extent.reported)), clock, extent)
    }

    /// The same in nanoseconds, given the latest that has been reported.
    #[inline(always)]
    pub(super) fn now_after(&self, reported: u128, clock: Instant, extent: &Extent) -> u128 {
        let reached = Position::from_nanos(reported.max(extent.reached.as_nanos()));
        self.now_from(reached, clock, extent).nanos()
    }

    /// Where a change finds time. A shared pause must not fall before a time that has been reported.
    /// A private timeline leaves those out, so that asking for the time changes no step.
    #[inline(always)]
    fn standing(&self, clock: Instant, extent: &Extent) -> Position {
        match self.roster {
            Some(_) => self.now(clock, extent),
            None => self.now_from(Position::of(extent.reached), clock, extent),
        }
    }

    #[inline(always)]
    fn now_from(&self, reached: Position, clock: Instant, extent: &Extent) -> Position {
        let now = match self.phase {
            Phase::Gathering(_) | Phase::Over => return self.line.position,
            Phase::Anchoring(_) => reached,
            _ if self.line.rate == Rate::Paused && !self.has_cut() => {
                self.line.position.max(reached)
            }
            _ => self.line.position_at(clock).min(Position::of(extent.bound)).max(reached),
        };
        // A pacer announces a step before it checks that the step may still come.
        let cut = if self.has_cut() { self.line.position } else { Position::LAST };
        self.up_to_stop(now).min(cut)
    }

    /// Where the clock alone puts the simulation, however far behind the pacers are.
    #[inline(always)]
    pub fn clock_time(&self, clock: Instant) -> Time {
        let line = &self.line;
        self.up_to_stop(if self.awaits_start() { line.position } else { line.position_at(clock) })
            .time()
    }

    /// For a pacer that is in that generation.
    #[inline(always)]
    pub fn timing(&self, time: Time, generation: u64) -> Timing {
        if let Some(last) = self.last_time(generation) {
            return if last.is_some_and(|last| time <= last) {
                Timing::Free
            } else {
                Timing::Barred
            };
        }
        if self.awaits_start() || !self.is_before_stop(time) {
            return Timing::Barred;
        }
        match self.line.rate {
            Rate::Finite(_) => Timing::Deadline(self.line.deadline(time)),
            Rate::Infinite if self.phase == Phase::Countdown => Timing::FreeFrom(self.line.anchor),
            Rate::Infinite => Timing::Free,
            Rate::Paused if self.has_cut() && Position::of(time) <= self.line.position => {
                Timing::Free
            }
            Rate::Paused if self.steps > 0 => Timing::SingleStep,
            Rate::Paused => Timing::Barred,
        }
    }

    /// Or at it.
    #[inline(always)]
    pub fn is_before_stop(&self, time: Time) -> bool {
        self.stop.is_none_or(|stop| time <= stop)
    }

    /// Whether a restart to that time would change nothing. On a shared timeline it then joins the
    /// last restart, and leaves what has followed that.
    #[inline(always)]
    pub fn is_restarted_at(&self, time: Time) -> bool {
        let Phase::Gathering(start) = self.phase else { return false };
        let is_fresh = start == Start::FirstWait && self.stop.or(self.proposed_stop).is_none();
        let joins = self.roster.is_some() && self.generation != 0;
        self.line.position == Position::of(time)
            && (joins || is_fresh && self.line.anchor == Instant::DISTANT_PAST)
    }

    /// The latest time whose step is due by the clock, for a pacer in that generation.
    pub fn due_until(&self, clock: Instant, generation: u64) -> Time {
        match (self.last_time(generation), self.line.rate) {
            (Some(last), _) => last.unwrap_or(Time::ZERO),
            (None, Rate::Infinite) => self.stop.unwrap_or(Time::MAX),
            (None, _) => self.clock_time(clock),
        }
    }

    /// Some if that generation of a shared timeline has ended; then the time that its steps go up
    /// to, unless it ended too long ago to have any.
    #[inline(always)]
    pub fn last_time(&self, generation: u64) -> Option<Option<Time>> {
        let (previous, cut) = self.roster.as_ref()?.previous;
        if generation != self.generation {
            return Some((generation == previous).then_some(cut));
        }
        (self.phase == Phase::Over).then(|| Some(self.line.position.time()))
    }

    /// Whether `settle` has anything to do at that reading.
    #[inline(always)]
    pub fn needs_settling(&self, clock: Instant) -> bool {
        self.is_unsettled() || self.phase == Phase::Countdown && clock >= self.line.anchor
    }

    /// Whether the change can be made in the write that asks for it.
    #[inline]
    pub(super) fn can_change_at_once(&self) -> bool {
        self.clock == ClockKind::Monotonic && !self.awaits_cut()
    }

    /// A shared pause takes two writes, since its cut must not lie before a step that is being
    /// delivered during the first.
    #[inline]
    fn awaits_cut(&self) -> bool {
        self.roster.is_some() && self.paused && self.line.rate != Rate::Paused
    }

    /// A shared pause lets every step up to the line's position through. A private one stops
    /// delivery at once.
    #[inline(always)]
    fn has_cut(&self) -> bool {
        self.roster.is_some() && self.line.rate == Rate::Paused
    }

    #[inline(always)]
    fn up_to_stop(&self, position: Position) -> Position {
        self.stop.map_or(position, |stop| position.min(Position::of(stop)))
    }

    #[inline(always)]
    fn requested_rate(&self) -> Rate {
        if self.paused { Rate::Paused } else { Rate::from_number(self.speed.get()) }
    }
}

/// What a control or a pacer can ask of the timeline.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    Speed(Speed),
    Paused(bool),
    Steps(u64),
    Stop(Time),
    Restart(Time),
    /// For a pacer at that time, in that generation.
    StartAt(Start, Time, u64),
    /// For the pacer at that time.
    HostClock(Time),
}

/// Requests. Each says whether it changed anything.
impl State {
    #[inline(always)]
    pub(super) fn request(&mut self, request: Request) -> bool {
        match request {
            Request::Speed(speed) => self.set_speed(speed),
            Request::Paused(paused) => self.set_paused(paused),
            Request::Steps(count) => self.add_steps(count),
            Request::Stop(time) => {
                self.proposed_stop = Some(time);
                true
            }
            Request::Restart(time) => self.restart(time),
            Request::StartAt(start, time, generation) => match self.roster {
                // The time of a pacer that has yet to hear of a restart belongs to the run before it.
                Some(roster) if generation != self.generation => {
                    self.start_at(roster.origin, start)
                }
                _ => self.start_at(time, start),
            },
            Request::HostClock(time) => self.follow_host_clock(time),
        }
    }

    #[inline(always)]
    fn set_speed(&mut self, speed: Speed) -> bool {
        let changed = std::mem::replace(&mut self.speed, speed) != speed;
        self.change = self.change.max(changed.then_some(Change::Speed));
        changed
    }

    #[inline(always)]
    fn set_paused(&mut self, paused: bool) -> bool {
        let changed = std::mem::replace(&mut self.paused, paused) != paused;
        if changed {
            (self.steps, self.change) = (0, Some(Change::Pause));
            self.counts.pauses = self.counts.pauses.wrapping_add(1);
        }
        changed
    }

    #[inline(always)]
    fn add_steps(&mut self, count: u64) -> bool {
        if self.paused {
            self.steps = self.steps.saturating_add(count);
        }
        self.paused
    }

    /// Uses a single step on `time`, if the pause is still the one that granted it.
    pub fn take_single_step(&mut self, time: Time, pauses: u16) -> bool {
        if self.counts.pauses != pauses || self.steps == 0 {
            return false;
        }
        self.steps -= 1;
        self.line.position = self.line.position.max(Position::of(time));
        // Steps that are left must not pass it, and `reach_stop` discards them.
        self.stop = self.stop.filter(|&stop| stop > time || self.steps > 0);
        true
    }

    /// Unties `time` from the clock until the next wait.
    #[inline(always)]
    fn start_at(&mut self, time: Time, start: Start) -> bool {
        // A restart cancels a start, so one that is under way does too.
        if self.phase == Phase::Restarting {
            return false;
        }
        let gathering = matches!(self.phase, Phase::Gathering(_));
        let awaits_cut = self.awaits_cut();
        if !gathering && !self.has_cut() {
            self.line.position = Position::of(time);
        }
        self.untie(if gathering { Phase::Gathering(start) } else { Phase::Anchoring(start) });
        if awaits_cut {
            (self.line.rate, self.change) = (Rate::Infinite, Some(Change::Pause));
        }
        true
    }

    /// Keeps a start that has been named and not yet used.
    #[inline(always)]
    fn follow_host_clock(&mut self, time: Time) -> bool {
        self.clock = ClockKind::Host;
        match self.phase {
            Phase::Gathering(start) | Phase::Anchoring(start) => self.start_at(time, start),
            _ => self.start_at(time, Start::FirstWait),
        }
    }

    #[inline(always)]
    fn restart(&mut self, time: Time) -> bool {
        let gathering = matches!(self.phase, Phase::Gathering(_));
        if self.is_restarted_at(time) {
            return false;
        }
        if gathering && self.line.position == Position::of(time) {
            self.gather();
            return true;
        }
        if let Some(roster) = &mut self.roster {
            roster.origin = time;
        }
        if self.roster.is_some() && !gathering {
            self.prepare_cut(Phase::Restarting);
        } else {
            self.begin_generation(time);
        }
        true
    }

    pub(super) fn end(&mut self) {
        self.prepare_cut(Phase::Ending);
    }

    /// Moves the line so that the deadline of `time` is not before `deadline`. Members that slip
    /// for one stall therefore forgive it once.
    pub fn slip(&mut self, time: Time, deadline: Instant) -> bool {
        let slip = deadline - self.line.deadline(time);
        let follows_clock = matches!(self.line.rate, Rate::Finite(_)) && !self.awaits_start();
        if follows_clock && slip > Span::ZERO {
            self.line.anchor = self.line.anchor + slip;
            self.paced = self.paced.wrapping_add(slip.nanos() as u64);
            self.forgiven = self.forgiven.saturating_add(slip.saturating_nanos());
        }
        follows_clock && slip > Span::ZERO
    }

    /// Moves the line up to a step that the old rate let through while a change was being written.
    /// Otherwise the steps after it would wait for the clock to get there.
    pub fn catch_up(&mut self, time: Time, clock: Instant) -> bool {
        let follows_clock =
            matches!(self.line.rate, Rate::Finite(_)) && self.phase == Phase::Running;
        let is_behind = follows_clock && self.line.position_at(clock) < Position::of(time);
        if is_behind {
            self.paced = self.paced_at(clock);
            (self.line.anchor, self.line.position) = (clock, Position::of(time));
        }
        is_behind
    }

    /// From now on `now` does not follow a clock that the line is not tied to.
    #[inline(always)]
    fn prepare_cut(&mut self, phase: Phase) {
        if matches!(self.phase, Phase::Gathering(_)) {
            return self.phase = Phase::Over;
        }
        if self.awaits_start() && !self.has_cut() {
            self.line.rate = Rate::Infinite;
        }
        self.phase = phase;
    }

    #[inline(always)]
    fn begin_generation(&mut self, time: Time) {
        self.generation = (self.generation + 1) % Self::GENERATIONS;
        self.line.position = Position::of(time);
        self.gather();
    }

    #[inline(always)]
    fn gather(&mut self) {
        (self.stop, self.proposed_stop) = (None, None);
        self.untie(Phase::Gathering(Start::FirstWait));
    }

    #[inline(always)]
    fn untie(&mut self, phase: Phase) {
        (self.phase, self.change) = (phase, None);
        (self.line.anchor, self.line.rate) = (Instant::DISTANT_PAST, self.requested_rate());
    }
}

/// What needs a clock reading.
impl State {
    /// Ties time to the clock. `calendar_offset` gives the clock less the calendar.
    pub fn start(&mut self, clock: Instant, calendar_offset: impl FnOnce() -> Span) -> bool {
        let (Phase::Gathering(start) | Phase::Anchoring(start)) = self.phase else { return false };
        self.line.anchor = self.line.anchor.max(match start {
            Start::FirstWait => clock,
            Start::Reading(reading) => reading,
            Start::Calendar(instant) => instant + calendar_offset(),
        });
        self.phase = if clock < self.line.anchor { Phase::Countdown } else { Phase::Running };
        self.counts.starts = self.counts.starts.wrapping_add(1);
        self.counts.changes = self.counts.changes.wrapping_add(1);
        if let Some(roster) = &mut self.roster {
            roster.quorum = 0;
        }
        true
    }

    /// Completes every request. Both inputs must have been read after the requests were.
    pub fn settle(&mut self, clock: Instant, extent: &Extent) {
        self.settle_stop(extent);
        self.reach_stop(clock, extent);
        if self.phase == Phase::Countdown && clock >= self.line.anchor {
            self.phase = Phase::Running;
        }
        self.apply_change(clock, extent);
        let cut = self.now(clock, extent).time();
        match (self.phase, &mut self.roster) {
            (Phase::Restarting, Some(roster)) => {
                roster.previous = (self.generation, cut);
                let origin = roster.origin;
                self.begin_generation(origin);
            }
            (Phase::Restarting | Phase::Ending, _) => {
                (self.phase, self.line.position) = (Phase::Over, Position::of(cut));
            }
            _ => {}
        }
        if let (Phase::Over, Some(roster)) = (self.phase, &mut self.roster) {
            roster.members = 0;
        }
    }

    /// Accepts a proposed stop, unless a step or the present time has passed it.
    pub(super) fn settle_stop(&mut self, extent: &Extent) {
        let passed = self.now(Instant::DISTANT_PAST, extent).time();
        self.stop = self.proposed_stop.take().filter(|&stop| stop >= passed).or(self.stop);
    }

    /// Pauses if the clock is at the stop and every member has had its steps up to there. Nobody has
    /// to be awake for that: whoever next looks at the state finds it so.
    #[inline(never)]
    pub fn reach_stop(&mut self, clock: Instant, extent: &Extent) -> bool {
        let Some(stop) = self.stop else { return false };
        let (anchor, position) = (self.line.deadline(stop), Position::of(stop));
        let is_there = match (self.line.rate, self.phase) {
            (_, Phase::Gathering(_) | Phase::Anchoring(_) | Phase::Over) => false,
            (Rate::Paused, _) => self.steps > 0,
            (Rate::Infinite, Phase::Running) => true,
            _ => clock >= anchor,
        };
        if !is_there || extent.next.is_some_and(|next| next <= stop) {
            return false;
        }
        self.set_paused(true);
        self.paced = self.paced_at(anchor);
        self.set_line(Line { anchor, position, rate: Rate::Paused });
        (self.stop, self.steps, self.change) = (None, 0, None);
        true
    }

    /// Makes the line follow the speed and pause that were asked for.
    #[inline(always)]
    pub(super) fn apply_change(&mut self, clock: Instant, extent: &Extent) {
        let Some(change) = self.change.take() else { return };
        let mut line = Line { rate: self.requested_rate(), ..self.line };
        match self.phase {
            Phase::Over => return,
            // A pause forgives whatever backlog a start in the past would leave.
            Phase::Gathering(_) | Phase::Anchoring(_) if change == Change::Pause => {
                line.anchor = clock;
                if line.rate == Rate::Paused {
                    line.position = line.position.max(self.standing(clock, extent));
                }
            }
            Phase::Gathering(_) | Phase::Anchoring(_) => {}
            Phase::Countdown if clock < line.anchor => {
                line.position = line.position.max(self.standing(clock, extent));
            }
            _ => {
                let kept = match (change, line.rate) {
                    (Change::Speed, Rate::Finite(speed)) => speed.distance_in(KEPT_BACKLOG),
                    _ => Position::default(),
                };
                (line.anchor, line.position) = (clock, self.forgive(kept, clock, extent));
                self.paced = self.paced_at(clock);
                if self.phase == Phase::Countdown {
                    self.phase = Phase::Running;
                }
            }
        }
        self.set_line(line);
    }

    /// Where time goes on from, with no more backlog than `kept`.
    #[inline(always)]
    fn forgive(&mut self, kept: Position, clock: Instant, extent: &Extent) -> Position {
        let now = self.standing(clock, extent);
        let by_clock = self.up_to_stop(self.line.position_at(clock)).max(now);
        if !matches!(self.line.rate, Rate::Finite(_)) || by_clock <= now + kept {
            return by_clock;
        }
        let until = self.stop.map_or(clock, |stop| clock.min(self.line.deadline(stop)));
        let forgiven = until - self.line.instant_of(now + kept);
        self.forgiven = self.forgiven.saturating_add(forgiven.saturating_nanos());
        now + kept
    }

    #[inline(always)]
    fn set_line(&mut self, line: Line) {
        self.line = line;
        self.counts.changes = self.counts.changes.wrapping_add(1);
    }
}
