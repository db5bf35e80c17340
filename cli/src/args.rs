//! The command line. The doc comments are the help.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, Parser, value_parser};
use simtick::{ParseTimeError, Time};

/// Watch, steer and trace a simulation that has joined a named timeline
#[derive(Parser)]
#[command(name = "simtick", bin_name = "simtick", version)]
#[command(after_help = "Write times as 1.5, 1.5s, 200ms or 2min.\n\
                        The exit code is 0, 1 for a failure, or 2 for bad usage.")]
pub enum Command {
    /// List this user's timelines
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the time, state and speed, and what each pacer is doing
    Status {
        /// The timeline
        name: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the status live, with a history and keys to steer
    Top {
        /// The timeline
        name: String,
    },
    /// Pause, and wait until every member has finished its steps
    Pause {
        /// The timeline
        name: String,
        #[command(flatten)]
        wait: Wait,
    },
    /// Go on after a pause
    Resume {
        /// The timeline
        name: String,
    },
    /// Tell every pacer to stop
    Halt {
        /// The timeline
        name: String,
    },
    /// Set the speed
    Speed {
        /// The timeline
        name: String,
        /// Simulated seconds per wall second, such as 2.5, or max
        #[arg(value_parser = speed, allow_negative_numbers = true)]
        speed: f64,
    },
    /// Pause, take single steps, and wait until every member has finished them
    Step {
        /// The timeline
        name: String,
        /// How many times at which a member has a step
        #[arg(default_value_t = 1, value_parser = count, allow_negative_numbers = true)]
        count: u64,
        #[command(flatten)]
        wait: Wait,
    },
    /// Run to a time, pause exactly there, and wait until every member has finished
    RunUntil {
        /// The timeline
        name: String,
        /// The simulation time
        #[arg(value_parser = Time::from_str, allow_negative_numbers = true)]
        time: Time,
        #[command(flatten)]
        wait: Wait,
    },
    /// Find the worst of the recent frames, and whose fault they were
    Trace {
        /// The timeline
        name: String,
        /// Also write every step to a file that Perfetto opens, or to - for standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Record the coming steps instead, for this much wall time or until Ctrl-C
        #[arg(long = "for", value_name = "TIME", value_parser = duration)]
        length: Option<Duration>,
    },
    /// Measure how punctual this machine is, and say what to change
    Check {
        /// Ticks a second
        #[arg(long, value_name = "HZ", default_value_t = 1000)]
        #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
        rate: u32,
        /// How long to measure, instead of a few seconds
        #[arg(long = "for", value_name = "TIME", value_parser = duration)]
        length: Option<Duration>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Wait {
    /// Fail after this much wall time, naming the member that holds things up
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
}

fn duration(text: &str) -> Result<Duration, ParseTimeError> {
    text.parse::<Time>().map(Duration::from)
}

fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("write a whole number of steps, from 1 up")
}

fn speed(text: &str) -> Result<f64, &'static str> {
    if text.eq_ignore_ascii_case("max") {
        return Ok(f64::INFINITY);
    }
    match text.strip_suffix('x').unwrap_or(text).parse() {
        Ok(speed) if speed > 0.0 => Ok(speed),
        Ok(0.0) => Err("a speed is above zero; `simtick pause` stops time"),
        _ => Err("write a number above zero, such as 2.5, or max"),
    }
}
