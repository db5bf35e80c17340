//! What a host would measure for itself.

use std::collections::BTreeMap;

use simtick::Cause;

use super::Model;
use super::pacer::{Doing, Pacer};
use crate::calls::{Between, Counts, Id, Ms, NEVER, Statistics, Step};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub counts: Counts,
    /// The lag and time of each step that had a deadline, by rising lag.
    lags: Vec<(Ms, Ms)>,
    /// The wall time from the last step until it was finished, or until now.
    work: Ms,
    pub working: bool,
    /// Time has followed the clock from the last step on, with no halt or restart.
    timed: bool,
    /// Readings, each with its simulation time: where a measurement of the speed may begin and end.
    begins: Vec<(Ms, Ms)>,
    last_step: Option<(Ms, Ms)>,
    /// Since the measurement last began afresh.
    has_asked: bool,
    load: Load,
}

/// Wall time while time followed the clock.
#[derive(Clone, Debug, Default, PartialEq)]
struct Load {
    work: Ms,
    idle: Ms,
    /// Between two steps with a pause, a reset or the like between them. It may count either way.
    unsure: Ms,
    since_last_step: Ms,
    /// There has been none of those since the last step.
    unbroken: bool,
}

impl Record {
    fn step(&mut self, step: Step, had_deadline: bool, paced: bool, reading: Ms) {
        match step.cause {
            Cause::Tick { skipped, .. } => {
                self.counts.ticks += 1;
                self.counts.skipped += skipped;
            }
            Cause::Event { .. } => self.counts.events += 1,
            _ => {}
        }
        self.counts.overruns += u64::from(step.overrun);
        if had_deadline {
            let place = self.lags.partition_point(|&(lag, _)| lag <= step.lag);
            self.lags.insert(place, (step.lag, step.time));
        }
        if had_deadline && self.last_step.is_none() {
            self.begins.push((reading, step.time));
        }
        if had_deadline || self.last_step.is_some() {
            self.last_step = Some((reading, step.time));
        }
        let span = std::mem::take(&mut self.load.since_last_step);
        if std::mem::replace(&mut self.load.unbroken, true) {
            self.load.work += self.work;
            self.load.idle += span - self.work;
        } else {
            self.load.unsure += span;
        }
        (self.work, self.working, self.timed) = (0.0, true, paced);
    }

    /// From here until its next step, the pacer's work need not be timed.
    pub fn interrupt(&mut self) {
        (self.load.unbroken, self.timed) = (false, false);
    }

    pub fn finish(&mut self) {
        self.working = false;
    }

    /// The lag of that rank, or up to a sixteenth more.
    fn percentile(&self, percent: usize) -> Between {
        let rank = (self.lags.len() * percent).div_ceil(100);
        let lag = rank.checked_sub(1).map_or(0.0, |index| self.lags[index].0);
        Between(lag, lag * 17.0 / 16.0)
    }

    fn achieved_speed(&self) -> Between {
        let Some((end, end_time)) = self.last_step else { return Between(0.0, f64::MAX) };
        if self.begins.iter().any(|&(begin, _)| begin >= end) {
            return Between(0.0, f64::MAX);
        }
        around(self.begins.iter().map(|&(begin, time)| (end_time - time).max(0.0) / (end - begin)))
    }

    fn load(&self) -> Between {
        let Load { work, idle, unsure, since_last_step, .. } = self.load;
        match work + idle + unsure + since_last_step {
            0.0 => Between::exactly(0.0),
            all => around([work / all, 1.0 - idle / all].into_iter()),
        }
    }
}

impl Model {
    pub(super) fn statistics(&self, pacer: &Pacer, paused: bool) -> Statistics {
        let record = &pacer.record;
        let worst = record.lags.last().map_or(0.0, |&(lag, _)| lag);
        let worst_times = record.lags.iter().filter(|&&(lag, _)| lag == worst).map(|lag| lag.1);
        let steady =
            !self.is_irregular && !paused && self.follows_clock() && self.wanted == self.pace;
        let any_speed = Between(0.0, if paused { 0.0 } else { f64::MAX });
        Statistics {
            counts: record.counts,
            lateness_p50: record.percentile(50),
            lateness_p99: record.percentile(99),
            lateness_max: worst,
            lateness_max_time: around(worst_times.chain((worst == 0.0).then_some(0.0))),
            achieved_speed: if steady { record.achieved_speed() } else { any_speed },
            recent_speed: any_speed,
            load: if self.is_irregular { Between(0.0, 1.0) } else { record.load() },
        }
    }

    /// The host's work on its last step. It need not be measured unless all of it was paced.
    pub(super) fn work(&self, id: Id) -> Ms {
        let record = &self.pacers[&id].record;
        if record.timed { record.work } else { self.one_of(record.work, 0.0) }
    }

    pub(super) fn record_step(&mut self, id: Id, step: Step, had_deadline: bool) {
        self.is_irregular |= had_deadline && self.is_before_start();
        let (paced, reading) = (self.follows_clock(), self.reading);
        self.pacer(id).record.step(step, had_deadline, paced, reading);
    }

    /// The speed may be measured from the pacer's first look after a change, and from its next step
    /// if it is behind then.
    pub(super) fn measure_from_ask(&mut self, id: Id) {
        let reading = if self.is_before_start() { self.anchor.0 } else { self.reading };
        let position = self.position().map_or(self.now, |_| self.position_at(reading));
        let capped = position.min(self.pause_at);
        let Pacer { record, agenda, .. } = self.pacer(id);
        if !std::mem::replace(&mut record.has_asked, true) {
            let times =
                [position, capped, agenda.between_steps(position), agenda.between_steps(capped)];
            record.begins.extend(times.map(|time| (reading, time)));
        }
    }

    /// Reads the clock, and counts the time since the last reading as work or as idle.
    pub(super) fn take_reading(&mut self) {
        let reading = self.clock;
        let (span, follows_clock) =
            ((reading - self.reading).max(0.0), self.follows_clock() && !self.is_before_start());
        let leads_in = self.follows_clock() && !follows_clock;
        self.is_irregular |= reading < self.reading;
        self.reading = reading;
        let passes_pause_at = follows_clock && self.position_at(reading) > self.pause_at;
        for Pacer { record, doing, .. } in self.pacers.values_mut() {
            if record.working {
                record.work += span;
            }
            if follows_clock && *doing != Doing::Stopped {
                record.load.since_last_step += span;
                record.load.unbroken &= !passes_pause_at;
            } else {
                record.load.unsure += if leads_in { span } else { 0.0 };
                record.interrupt();
            }
        }
    }

    /// Begins the achieved speed again, for one pacer or for all.
    pub(super) fn measure_afresh(&mut self, id: Option<Id>) {
        for pacer in one_or_all(&mut self.pacers, id) {
            let record = &mut pacer.record;
            record.begins = vec![(self.reading, pacer.agenda.time), (self.reading, self.now)];
            record.begins.extend(record.last_step.take());
            record.has_asked = false;
            record.interrupt();
        }
    }

    pub(super) fn reset_statistics(&mut self, id: Option<Id>) {
        for pacer in one_or_all(&mut self.pacers, id) {
            let record = &mut pacer.record;
            let load = Load { since_last_step: record.load.since_last_step, ..Load::default() };
            (record.counts, record.lags, record.load) = (Counts::default(), vec![], load);
        }
        self.measure_afresh(id);
    }
}

fn one_or_all(
    pacers: &mut BTreeMap<Id, Pacer>,
    id: Option<Id>,
) -> impl Iterator<Item = &mut Pacer> {
    pacers.range_mut(id.unwrap_or(0)..=id.unwrap_or(Id::MAX)).map(|(_, pacer)| pacer)
}

/// The range of these values, with room for rounding.
fn around(values: impl Iterator<Item = f64>) -> Between {
    let (low, high) = values.fold((NEVER, 0.0), |(low, high), v| (v.min(low), v.max(high)));
    Between(low - 1e-9, high + 1e-9)
}
