//! What a control can read about its pacer or timeline.

use std::time::Duration;

use super::figures::Figures;
use super::speedometer::Mark;
use crate::pacer::link::from_gate_words;
use crate::timeline::{
    ClockKind, Instant, Port, Private, ProgressGate, Shared, Span, Summary, TimelineRef,
};
use crate::{Result, Time};

/// What the controls have last asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Neither paused nor halted.
    Running,
    /// Paused, and not halted.
    Paused,
    /// Halted, whether or not a wait has reported it yet.
    Halted,
}

/// A pacer's settings, and its statistics since they were last reset. Durations are wall time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The time of the last step or restart. For a timeline, the present time.
    pub time: Time,
    /// Running, paused or halted.
    pub state: State,
    /// False until time starts, and from a restart until it goes on.
    pub started: bool,
    /// The speed that was last set.
    pub requested_speed: f64,
    /// The speed since the last start, change of speed, resume or reset. It is zero in a pause, and
    /// stays after a halt.
    pub achieved_speed: f64,
    /// The speed over about the last second, likewise.
    pub recent_speed: f64,
    /// Ticks delivered.
    pub ticks: u64,
    /// Events delivered.
    pub events: u64,
    /// Steps whose deadline had passed when the host first asked for them.
    pub overruns: u64,
    /// Ticks that [`Overrun::Skip`](crate::Overrun::Skip) dropped.
    pub skipped: u64,
    /// Backlog that slips, pauses and changes of speed wrote off.
    pub forgiven: Duration,
    /// The median lag of the steps that had a deadline, at most a sixteenth too high.
    pub lateness_p50: Duration,
    /// The 99th percentile, likewise.
    pub lateness_p99: Duration,
    /// The largest lag.
    pub lateness_max: Duration,
    /// The simulation time of the step that had it.
    pub lateness_max_time: Time,
    /// The share of wall time, from 0 to 1, that the host's work takes while time follows the clock.
    pub load: f64,
}

impl Snapshot {
    #[inline(always)]
    fn new(figures: &Figures, timeline: Summary, halted: bool, forgiven_before: u64) -> Self {
        let state = match (halted, timeline.paused) {
            (true, _) => State::Halted,
            (false, true) => State::Paused,
            (false, false) => State::Running,
        };
        let unless_paused = |speed| if state == State::Paused { 0.0 } else { speed };
        let [median, tail, worst] = figures.lateness;
        // Signed integers convert in one instruction.
        let [working, waiting] = [figures.working, figures.waiting]
            .map(|nanos| nanos.min(i64::MAX as u64) as i64 as f64);
        Self {
            time: figures.time,
            state,
            started: timeline.started,
            requested_speed: timeline.speed.get(),
            achieved_speed: unless_paused(figures.achieved_speed),
            recent_speed: unless_paused(figures.recent_speed),
            ticks: figures.ticks,
            events: figures.events,
            overruns: figures.overruns,
            skipped: figures.skipped,
            forgiven: Duration::from_nanos(timeline.forgiven.saturating_sub(forgiven_before)),
            lateness_p50: Duration::from_nanos(median),
            lateness_p99: Duration::from_nanos(tail),
            lateness_max: Duration::from_nanos(worst),
            lateness_max_time: figures.latest_at,
            load: working / (working + waiting).max(1.0),
        }
    }
}

#[inline(always)]
pub(in crate::pacer) fn snapshot_of_lone(
    private: &Private,
    gate: &ProgressGate,
) -> Result<Snapshot> {
    let (halted, statistics) = (gate.is_halted()?, &private.port().statistics);
    let mut figures = statistics.figures.read_with(|words| {
        let mut figures = Figures::from_words(words);
        if figures.unclocked {
            let (progress, ticks) = from_gate_words(gate.read());
            (figures.time, figures.ticks) = (progress.time, ticks);
        }
        figures
    });
    figures.follow_resets(statistics.resets());
    let summary = TimelineRef::Private(private, gate).summary();
    Ok(Snapshot::new(&figures, summary, halted, statistics.forgiven_before()))
}

#[inline(never)]
pub(in crate::pacer) fn snapshot_of_place(shared: &Shared, place: usize, halted: bool) -> Snapshot {
    let (port, halted) = (shared.port(place), halted || shared.is_halted());
    let forgiven_before = port.statistics.forgiven_before();
    Snapshot::new(&figures_in(port), shared.timeline().summary(), halted, forgiven_before)
}

/// The speeds are those of the member that stepped last.
#[inline(never)]
pub(in crate::pacer) fn snapshot_of_timeline(shared: &Shared) -> Result<Snapshot> {
    shared.check_run()?;
    let (timeline, members) = (shared.timeline(), shared.members());
    // Read first, so that a pause which it shows has its cut in the time.
    let summary = timeline.summary();
    let members = members.map(|place| figures_in(shared.port(place)));
    let last = members.max_by_key(|figures| figures.measured_at as i64).unwrap_or_default();
    let time = timeline.now()?;
    let now = Mark::new(timeline.clock(ClockKind::Monotonic), time);
    let step = Mark::new(Instant::from_word(last.measured_at), last.time);
    // A rig that hangs has no step to say so.
    let is_stale = now.clock - step.clock > Span::from_nanos(1_000_000_000);
    let recent_speed = match is_stale && last.recent_speed > 0.0 && !shared.is_halted() {
        true => now.speed_since(step).unwrap_or(0.0),
        false => last.recent_speed,
    };
    let achieved_speed = last.achieved_speed;
    let figures = Figures { time, achieved_speed, recent_speed, ..Figures::default() };
    Ok(Snapshot::new(&figures, summary, shared.is_halted(), u64::MAX))
}

fn figures_in(port: &Port) -> Figures {
    let mut figures = Figures::from_words(port.statistics.figures.read());
    figures.follow_resets(port.statistics.resets());
    figures
}
