//! The state as the words of a register. Any words give a shared state that is safe to compute with,
//! since another process may have written them.

use super::line::{Line, Rate};
use super::speed::Speed;
use super::state::{Change, ClockKind, Counts, Phase, Roster, Start, State};
use super::units::{Instant, Position};
use crate::Time;

pub(super) const STATE_WORDS: usize = 17;
pub(super) const ROSTER_WORDS: usize = 9;

// The first word: the phase in its lowest four bits, then these, then the generation.
const CHANGE_SHIFT: u32 = 4;
const PAUSED: u64 = 1 << 6;
const HOST_CLOCK: u64 = 1 << 7;
/// A breakpoint or a proposed one.
const HAS_BREAKPOINT: u64 = 1 << 8;
const GENERATION_SHIFT: u32 = 9;

const GATHERING: u64 = 0;
const ANCHORING: u64 = 3;
const COUNTDOWN: u64 = 6;
const RUNNING: u64 = 7;
const RESTARTING: u64 = 8;
const ENDING: u64 = 9;
const OVER: u64 = 10;

/// What a snapshot needs of the state, which is quicker to read than all of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub speed: Speed,
    pub paused: bool,
    pub started: bool,
    pub forgiven: u64,
}

impl Summary {
    /// None if there is a breakpoint, which may have been reached.
    #[inline(always)]
    pub(super) fn from_words([flags, speed, forgiven]: [u64; 3]) -> Option<Self> {
        let started = !matches!(flags & 15, GATHERING..ANCHORING | RESTARTING);
        let paused = flags & PAUSED != 0;
        (flags & HAS_BREAKPOINT == 0).then(|| Self {
            speed: speed_from(speed),
            paused,
            started,
            forgiven,
        })
    }

    pub fn of(state: &State) -> Self {
        let State { speed, paused, forgiven, .. } = *state;
        let started = !matches!(state.phase, Phase::Gathering(_) | Phase::Restarting);
        Self { speed, paused, started, forgiven }
    }
}

impl State {
    pub(super) const GENERATIONS: u64 = 1 << (64 - GENERATION_SHIFT);

    #[inline(always)]
    pub(super) fn to_words(self) -> [u64; STATE_WORDS] {
        let starting = |base, start| match start {
            Start::FirstWait => (base, Instant::default()),
            Start::Reading(instant) => (base + 1, instant),
            Start::Calendar(instant) => (base + 2, instant),
        };
        let (phase, start) = match self.phase {
            Phase::Gathering(start) => starting(GATHERING, start),
            Phase::Anchoring(start) => starting(ANCHORING, start),
            Phase::Countdown => (COUNTDOWN, Instant::default()),
            Phase::Running => (RUNNING, Instant::default()),
            Phase::Restarting => (RESTARTING, Instant::default()),
            Phase::Ending => (ENDING, Instant::default()),
            Phase::Over => (OVER, Instant::default()),
        };
        let flags = phase
            | self.change.map_or(0, |change| change as u64 + 1) << CHANGE_SHIFT
            | (u64::from(self.paused) * PAUSED)
            | (u64::from(self.clock == ClockKind::Host) * HOST_CLOCK)
            | (u64::from(self.breakpoint.is_some() || self.proposed_breakpoint.is_some())
                * HAS_BREAKPOINT)
            | self.generation << GENERATION_SHIFT;
        let Counts { changes, pauses, starts } = self.counts;
        let (anchor, start) = (instant_to_words(self.line.anchor), instant_to_words(start));
        let position = split(self.line.position.0);
        let (breakpoint, proposed) =
            (time_to_words(self.breakpoint), time_to_words(self.proposed_breakpoint));
        [
            flags,
            self.speed.get().to_bits(),
            self.forgiven,
            self.line.rate.number().to_bits(),
            anchor[0],
            anchor[1],
            position[0],
            position[1],
            u64::from(changes) | u64::from(pauses) << 32 | u64::from(starts) << 48,
            self.steps,
            self.paced,
            start[0],
            start[1],
            breakpoint[0],
            breakpoint[1],
            proposed[0],
            proposed[1],
        ]
    }

    #[inline(always)]
    pub(super) fn from_words(words: &[u64; STATE_WORDS], roster: Option<Roster>) -> Self {
        let (flags, pair) = (words[0], |index: usize| [words[index], words[index + 1]]);
        let start = |kind| match kind {
            0 => Start::FirstWait,
            1 => Start::Reading(instant_from_words(pair(11))),
            _ => Start::Calendar(instant_from_words(pair(11))),
        };
        Self {
            line: Line {
                anchor: Instant(join(pair(4)) as i128),
                position: Position(join(pair(6))),
                rate: Rate::from_number(f64::from_bits(words[3])),
            },
            phase: match flags & 15 {
                RUNNING => Phase::Running,
                phase @ GATHERING..ANCHORING => Phase::Gathering(start(phase - GATHERING)),
                phase @ ANCHORING..COUNTDOWN => Phase::Anchoring(start(phase - ANCHORING)),
                COUNTDOWN => Phase::Countdown,
                RESTARTING => Phase::Restarting,
                ENDING => Phase::Ending,
                _ => Phase::Over,
            },
            clock: match flags & HOST_CLOCK != 0 && roster.is_none() {
                true => ClockKind::Host,
                false => ClockKind::Monotonic,
            },
            speed: speed_from(words[1]),
            paused: flags & PAUSED != 0,
            change: match flags >> CHANGE_SHIFT & 3 {
                0 => None,
                1 => Some(Change::Speed),
                _ => Some(Change::Pause),
            },
            steps: words[9],
            breakpoint: time_from_words(pair(13)),
            proposed_breakpoint: time_from_words(pair(15)),
            generation: flags >> GENERATION_SHIFT,
            counts: Counts {
                changes: words[8] as u32,
                pauses: (words[8] >> 32) as u16,
                starts: (words[8] >> 48) as u16,
            },
            paced: words[10],
            forgiven: words[2],
            roster,
        }
    }

    /// A private state that runs by the monotonic clock, with no breakpoint and nothing to resolve. Knowing
    /// so much, the compiler leaves out most of the rules.
    #[inline(always)]
    pub(super) fn from_plain_words(mut words: [u64; STATE_WORDS]) -> Option<Self> {
        let free = PAUSED | u64::MAX << GENERATION_SHIFT;
        if words[0] & !free != RUNNING {
            return None;
        }
        words[0] = words[0] & free | RUNNING;
        let state = Self::from_words(&words, None);
        Some(Self { phase: Phase::Running, breakpoint: None, proposed_breakpoint: None, ..state })
    }

    pub(super) fn to_shared_words(self) -> [u64; STATE_WORDS + ROSTER_WORDS] {
        let Roster { members, observers, lost, losses, quorum, origin, previous } =
            self.roster.unwrap_or_default();
        let [origin, cut] = [origin, previous.1].map(|time| time_to_words(Some(time)));
        let counts = u64::from(losses) << 32 | u64::from(quorum);
        let mut words = [0; STATE_WORDS + ROSTER_WORDS];
        words[..STATE_WORDS].copy_from_slice(&self.to_words());
        words[STATE_WORDS..].copy_from_slice(&[
            members, observers, lost, counts, previous.0, origin[0], origin[1], cut[0], cut[1],
        ]);
        words
    }

    pub(super) fn from_shared_words(words: [u64; STATE_WORDS + ROSTER_WORDS]) -> Self {
        let [words @ .., members, observers, lost, counts, generation, a, b, c, d] = words;
        let [origin, cut] = [[a, b], [c, d]].map(|time| time_from_words(time).unwrap_or_default());
        let (losses, quorum, previous) = ((counts >> 32) as u32, counts as u32, (generation, cut));
        let roster = Roster { members, observers, lost, losses, quorum, origin, previous };
        let mut state = Self::from_words(&words, Some(roster));
        state.line.anchor = instant_from_words([words[4], words[5]]);
        state.line.position = state.line.position.min(Position::LAST);
        state
    }
}

#[inline(always)]
fn speed_from(word: u64) -> Speed {
    Speed::new(f64::from_bits(word)).unwrap_or(Speed::REAL_TIME)
}

#[inline(always)]
pub(crate) fn time_to_words(time: Option<Time>) -> [u64; 2] {
    time.map_or([0, u64::MAX], |time| [time.secs(), time.subsec_nanos()])
}

#[inline(always)]
pub(crate) fn time_from_words([secs, nanos]: [u64; 2]) -> Option<Time> {
    Time::new(secs, nanos).ok()
}

#[inline(always)]
pub(super) fn instant_to_words(instant: Instant) -> [u64; 2] {
    split(instant.0 as u128)
}

/// Keeps 105 bits, which hold every real instant, and whose sums cannot overflow.
#[inline(always)]
pub(super) fn instant_from_words([low, high]: [u64; 2]) -> Instant {
    Instant(join([low, ((high << 23) as i64 >> 23) as u64]) as i128)
}

#[inline(always)]
pub(super) fn split(value: u128) -> [u64; 2] {
    [value as u64, (value >> 64) as u64]
}

#[inline(always)]
pub(super) fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_words_give_a_state_that_survives_the_trip_and_resolves() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let words = std::array::from_fn(|_| random.u64(..) >> (random.u32(..3) * 31));
            let mut state = State::from_shared_words(words);
            assert_eq!(State::from_shared_words(state.to_shared_words()), state);
            let [flags, speed, forgiven, ..] = state.to_words();
            if let Some(summary) = Summary::from_words([flags, speed, forgiven]) {
                assert_eq!(format!("{summary:?}"), format!("{:?}", Summary::of(&state)));
            }
            state.resolve(Instant::from_nanos(random.u64(..)), &crate::timeline::Extent::EMPTY);
            assert!(!state.is_unresolved());
        }
    }
}
