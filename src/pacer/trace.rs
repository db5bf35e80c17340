//! The trace: a pacer's last steps, and the changes of its timeline between them.

use std::ops::Range;

use super::plan::Delivery;
use super::{Cause, Pacer};
use crate::sys::Atomics;
use crate::timeline::{Instant, Phase, Shared, Span, State, TRACE_LENGTH, TraceRing};
use crate::{Error, Result, Time};

/// One finished step, or one mark. Its instants are readings of the pacer's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceRecord {
    /// A step's cause, or what a mark marks.
    pub kind: TraceKind,
    /// The simulation time.
    pub time: Time,
    /// When the step was due, if it had a deadline.
    pub deadline: Option<Time>,
    /// When the host got the step, or the marked change happened.
    pub release: Time,
    /// When the host finished the step. For a mark, the same as `release`.
    pub end: Time,
    /// The id of the member that held the step longest.
    pub held_by: Option<u64>,
    /// The speed that was last set.
    pub speed: f64,
    /// Whether the deadline had passed when the host first asked for the step.
    pub overrun: bool,
}

/// What a [`TraceRecord`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceKind {
    /// An event's step.
    Event,
    /// A tick's step.
    Tick,
    /// A limit's step.
    Limit,
    /// The timeline paused.
    Pause,
    /// It went on.
    Resume,
    /// Its speed changed.
    Speed,
    /// It was restarted.
    Restart,
}

const KINDS: [TraceKind; 7] = {
    use TraceKind::*;
    [Event, Tick, Limit, Pause, Resume, Speed, Restart]
};

/// A record as the ring's words.
#[derive(Clone, Copy, Debug)]
struct Words([u64; 7]);

impl Words {
    const END: usize = 4;

    #[inline(always)]
    fn new(kind: TraceKind, time: Time, release: Instant, state: &State) -> Self {
        let (release, speed) = (release.to_word(), state.speed.get().to_bits());
        Self([
            time.secs(),
            time.subsec_nanos() | (kind as u64) << 32,
            0,
            release,
            release,
            0,
            speed,
        ])
    }

    fn record(self, clock_offset: Span) -> TraceRecord {
        let [secs, rest, deadline, release, end, held_by, speed] = self.0;
        let reading = |word| (Instant::from_word(word) + clock_offset).reading();
        TraceRecord {
            kind: KINDS[(rest >> 32 & 7) as usize % KINDS.len()],
            time: Time::new(secs, rest & u64::from(u32::MAX)).unwrap_or_default(),
            deadline: (rest & HAS_DEADLINE != 0).then(|| reading(deadline)),
            release: reading(release),
            end: reading(end),
            held_by: Some(held_by).filter(|&id| id != 0),
            speed: f64::from_bits(speed),
            overrun: rest & OVERRUN != 0,
        }
    }
}

const HAS_DEADLINE: u64 = 1 << 35;
const OVERRUN: u64 = 1 << 36;

/// The pacer's side.
pub(super) struct Tracer {
    /// The step that the host is working on.
    open: Option<Words>,
    /// The generation, count of pauses and resumes, pause and speed that have been marked.
    marked: (u64, u16, bool, f64),
}

impl Tracer {
    pub fn new(state: &State) -> Self {
        let marked = (state.generation, state.counts.pauses, state.paused, state.speed.get());
        Self { open: None, marked }
    }

    #[inline(always)]
    pub fn begin(&mut self, step: &Delivery, release: Instant, held_by: u64, state: &State) {
        let kind = match step.cause {
            Cause::Event { .. } => TraceKind::Event,
            Cause::Tick { .. } => TraceKind::Tick,
            Cause::Limit => TraceKind::Limit,
        };
        let (mut words, deadline) =
            (Words::new(kind, step.step.time, release, state), step.deadline());
        words.0[1] |=
            (u64::from(deadline.is_some()) * HAS_DEADLINE) | (u64::from(step.overrun) * OVERRUN);
        (words.0[2], words.0[5]) = (deadline.map_or(0, Instant::to_word), held_by);
        self.open = Some(words);
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    #[inline(always)]
    pub fn end(&mut self, ring: Option<&TraceRing>, clock: Instant) {
        if let (Some(words), Some(ring)) = (&mut self.open, ring) {
            words.0[Words::END] = clock.to_word();
            ring.push(words.0);
        }
        self.open = None;
    }

    /// Marks how the state differs from the last one marked. Changes that the pacer did not see one
    /// by one are all dated at the last.
    pub fn mark_changes(&mut self, ring: &TraceRing, state: &State, clock: Instant) {
        let (generation, pauses, paused, speed) =
            std::mem::replace(self, Self { open: self.open, ..Self::new(state) }).marked;
        let at = if state.phase == Phase::Running { state.line.anchor.min(clock) } else { clock };
        let toggled = state.counts.pauses != pauses;
        let marks = [
            (TraceKind::Restart, state.generation != generation),
            (TraceKind::Resume, toggled && paused),
            (TraceKind::Pause, toggled && (state.paused || !paused)),
            (TraceKind::Speed, state.speed.get() != speed),
            (TraceKind::Resume, toggled && !paused && !state.paused),
        ];
        for (kind, _) in marks.into_iter().filter(|&(_, happened)| happened) {
            ring.push(Words::new(kind, state.line.position.time(), at, state).0);
        }
    }
}

impl Pacer {
    /// How many records a trace keeps.
    pub const TRACE_LENGTH: usize = TRACE_LENGTH;

    /// Keeps the last [`TRACE_LENGTH`](Self::TRACE_LENGTH) steps and marks from now on, for [`Control::read_trace`](super::Control::read_trace).
    /// A pacer on a named timeline always does.
    ///
    /// # Errors
    /// [`Error::Memory`].
    pub fn enable_trace(&mut self) -> Result<()> {
        self.link.check_process()?;
        if self.link.trace().is_none() {
            let ring = TraceRing::boxed()?;
            self.link.own_trace.get_or_init(|| ring);
            self.tracer = Tracer::new(&self.link.timeline().read().1);
            self.end_unclocked();
        }
        Ok(())
    }

    #[cold]
    pub(super) fn trace_restart(&mut self) {
        self.end_traced_step();
        if let Some(ring) = self.link.trace() {
            self.tracer.mark_changes(
                ring,
                &self.state,
                self.link.timeline().clock(self.state.clock),
            );
        }
    }

    /// For a step that ends with no wait to read the clock. The host's clock is not called for it.
    #[inline]
    pub(super) fn end_traced_step(&mut self) {
        if self.tracer.is_open() {
            self.tracer.end(self.link.trace(), self.link.timeline().clock(self.state.clock));
        }
    }
}

/// Reads the trace of the pacer with that id, on a named timeline.
pub(super) fn read_shared(
    shared: &Shared,
    id: u64,
    cursor: &mut u64,
    mut each: impl FnMut(TraceRecord),
    most: usize,
) -> Result<u64> {
    shared.check_process()?;
    let (place, identity) = shared.find(id).ok_or(Error::NotFound)?;
    let (ring, written) =
        shared.trace(place).map(|ring| (ring, ring.written())).ok_or(Error::Unsupported)?;
    // Had another pacer taken the place before that count was read, the id would be gone by now.
    shared.find(id).ok_or(Error::NotFound)?;
    Ok(read(
        ring,
        identity.earlier_records..written,
        shared.clock_offset(),
        cursor,
        &mut each,
        most,
    ))
}

/// The cursor counts from the start of `records`. Returns how many were missed.
pub(super) fn read(
    ring: &TraceRing,
    records: Range<u64>,
    clock_offset: Span,
    cursor: &mut u64,
    mut each: impl FnMut(TraceRecord),
    most: usize,
) -> u64 {
    let (end, mut missed) = (records.end.min(ring.written()), 0u64);
    for given in 0..most {
        let wanted = records.start.saturating_add(*cursor);
        let Some((index, words)) = ring.read_from(wanted).filter(|_| wanted < end) else { break };
        // What was missed comes before all that a call returns, so a later gap is the next call's.
        if given > 0 && index != wanted {
            break;
        }
        missed = missed.saturating_add(index.min(end) - wanted);
        *cursor = (index + 1).min(end) - records.start;
        if index < end {
            each(Words(words).record(clock_offset));
        }
    }
    missed
}
