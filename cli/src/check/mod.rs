//! `check`: `trial` paces a loop, `system` reads what the kernel counted meanwhile, and `advice`
//! draws the conclusions.

mod advice;
mod system;
mod trial;

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use simtick::Boost;

use crate::table::Column::{Left, Right};
use crate::table::table;
use crate::{json, text};
use advice::{Finding, findings};
use trial::{Setup, Trial};

/// The fewest ticks of a trial that say anything about its tail.
const LEAST_TICKS: u32 = 10;

struct Measurements {
    period: Duration,
    /// What one reading of the clock costs.
    clock_cost: Duration,
    plain: Trial,
    boosted: Trial,
    asleep: Trial,
}

pub fn check(rate: u32, length: Option<Duration>, as_json: bool) -> Result<String> {
    let period = Duration::from_secs(1) / rate;
    let least = period * (3 * LEAST_TICKS);
    let length = length.unwrap_or(least.max(Duration::from_millis(4500)));
    ensure!(length >= least, "at {rate} Hz, a check takes at least {}", text::span(least));
    let trial = |setup| Trial::run(setup, period, length / 3);
    let measured = Measurements {
        period,
        clock_cost: system::clock_cost(),
        plain: trial(Setup::Plain)?,
        boosted: trial(Setup::Boosted)?,
        asleep: trial(Setup::Asleep)?,
    };
    Ok(if as_json { json::document(&measured.to_json(rate)) } else { measured.to_text(rate) })
}

impl Measurements {
    /// The lateness that 99 of 100 ticks must keep to.
    fn tolerance(&self) -> Duration {
        self.period / 10
    }

    fn is_punctual(&self, trial: &Trial) -> bool {
        trial.p99 <= self.tolerance()
    }

    fn trials(&self) -> [(&'static str, &Trial); 3] {
        [("plain", &self.plain), ("boosted", &self.boosted), ("asleep", &self.asleep)]
    }

    fn to_text(&self, rate: u32) -> String {
        let columns = [
            Left("LOOP"),
            Left("BOOST"),
            Right("LATE p50"),
            Right("p99"),
            Right("MAX"),
            Right("OVERRUNS"),
            Right("TICKS"),
        ];
        let row = |(name, trial): (&str, &Trial)| {
            let [p50, p99, max] = [trial.p50, trial.p99, trial.max].map(text::span);
            let [overruns, ticks] = [trial.overruns, trial.ticks].map(|count| count.to_string());
            [name.into(), boost_name(trial.boost).into(), p50, p99, max, overruns, ticks]
        };
        let verdict = match (self.is_punctual(&self.plain), self.is_punctual(&self.boosted)) {
            (true, _) => "punctual: 99% of ticks came",
            (false, true) => "punctual only with a boost: 99% of ticks then came",
            (false, false) => "not punctual: over 1% of ticks did not come",
        };
        let tolerance = text::span(self.tolerance());
        let mut report = table(columns, self.trials().map(row));
        report += &format!("\nAt {rate} Hz this machine is {verdict} within {tolerance}.\n");
        for Finding { limit, change, .. } in findings(self) {
            report += &format!("\nLimit:  {limit}\nChange: {change}\n");
        }
        report
    }

    fn to_json(&self, rate: u32) -> Value {
        let trial = |(name, trial): (&'static str, &Trial)| {
            let trial = json!({
                "boost": boost_name(trial.boost),
                "punctual": self.is_punctual(trial),
                "ticks": trial.ticks,
                "overruns": trial.overruns,
                "lateness_p50": trial.p50.as_secs_f64(),
                "lateness_p99": trial.p99.as_secs_f64(),
                "lateness_max": trial.max.as_secs_f64(),
                "queued": trial.losses.queued.as_secs_f64(),
                "throttled": trial.losses.throttled.as_secs_f64(),
                "stolen": trial.losses.stolen.as_secs_f64(),
            });
            (name, trial)
        };
        let findings = findings(self).into_iter().map(|Finding { cause, limit, change }| {
            json!({"cause": cause, "limit": limit, "change": change})
        });
        json!({
            "rate": rate,
            "punctual": self.is_punctual(&self.plain),
            "tolerance": self.tolerance().as_secs_f64(),
            "clock_cost": self.clock_cost.as_secs_f64(),
            "loops": Value::from_iter(self.trials().map(trial)),
            "findings": Value::from_iter(findings),
        })
    }
}

fn boost_name(boost: Option<Boost>) -> &'static str {
    match boost {
        Some(Boost::RealTime) => "real-time",
        Some(Boost::Priority) => "priority",
        Some(Boost::Slice) => "slice",
        _ => "none",
    }
}
