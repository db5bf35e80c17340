//! The `simtick` command: watch, steer and trace a named timeline from another terminal.
//!
//! `args` reads the command line, `rig` looks at a timeline, and `text`, `table` and `json` put
//! things into words. Each other module is a command, or a family of them.

#![forbid(unsafe_code)]

mod args;
mod check;
mod interrupt;
mod json;
mod rig;
mod status;
mod steer;
mod table;
mod text;
mod top;
mod trace;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use clap::Parser;

use args::Command;
use rig::Rig;

/// Runs a command line, which starts with the program's name, and returns the exit code: 0, 1 for
/// a failure, or 2 for bad usage. `top` and `trace` take over SIGINT and SIGTERM for good.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(args) {
        Ok(command) => command,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match execute(command).and_then(|output| Ok(print(&output)?)) {
        Err(error) if !is_closed_pipe(&error) => {
            text::tell(format_args!("{error:#}"));
            1
        }
        _ => 0,
    }
}

/// Returns what to print.
fn execute(command: Command) -> Result<String> {
    let silent = |()| String::new();
    match command {
        Command::List { json } => status::list(json),
        Command::Status { name, json } => status::status(&Rig::attach(&name)?, json),
        Command::Top { name } => top::top(Rig::attach(&name)?).map(silent),
        Command::Pause { name, wait } => steer::pause(&Rig::attach(&name)?, wait.timeout),
        Command::Resume { name } => steer::resume(&Rig::attach(&name)?).map(silent),
        Command::Halt { name } => Rig::attach(&name)?.ask(|control| control.halt()).map(silent),
        Command::Speed { name, speed } => steer::speed(&Rig::attach(&name)?, speed).map(silent),
        Command::Step { name, count, wait } => {
            steer::step(&Rig::attach(&name)?, count, wait.timeout)
        }
        Command::RunUntil { name, time, wait } => {
            steer::run_until(&Rig::attach(&name)?, time, wait.timeout)
        }
        Command::Trace { name, output, length } => {
            trace::trace(&Rig::attach(&name)?, output.as_deref(), length)
        }
        Command::Check { rate, length, json } => check::check(rate, length, json),
    }
}

fn print(output: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(output.as_bytes())?;
    stdout.flush()
}

/// A reader such as `head` has seen all that it wanted, which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
