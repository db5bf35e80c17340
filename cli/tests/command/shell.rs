//! Running the command, and reading what it says.

use std::io::Read;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_simtick");

/// A pacer's name that clears the screen, sets the title, adds a row and reverses what follows.
pub const HOSTILE: &str = "\x1b[2J\x1b]0;x\x07\n\"\\\u{9b}1m\u{202e}名\x7f";
pub const HOSTILE_AS_TEXT: &str = r#"\u{1b}[2J\u{1b}]0;x\u{7}\n"\\u{9b}1m\u{202e}名\u{7f}"#;

pub fn simtick(line: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(line.split_whitespace());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Gives up after about 20 s in which this thread ran.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let came_true = (0..4000).any(|_| {
        sleep(Duration::from_millis(5));
        condition()
    });
    assert!(came_true, "gave up waiting");
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    /// A stop has taken effect when this returns.
    pub fn signal(&self, signal: Signal) {
        let process = Pid::from_child(&self.0);
        kill_process(process, signal).unwrap();
        if signal == Signal::STOP {
            waitpid(Some(process), WaitOptions::UNTRACED).unwrap();
        }
    }

    #[track_caller]
    pub fn ending(&mut self) -> ExitStatus {
        eventually(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    #[track_caller]
    pub fn reply(mut self) -> Reply {
        let code = self.ending().code();
        Reply { code, out: rest(self.0.stdout.take()), err: rest(self.0.stderr.take()) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn rest(pipe: Option<impl Read>) -> String {
    pipe.map(|pipe| std::io::read_to_string(pipe).unwrap()).unwrap_or_default()
}

#[derive(Debug)]
pub struct Reply {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Reply {
    /// For output that fits in a pipe.
    #[track_caller]
    pub fn of(mut command: Command) -> Self {
        Process(command.spawn().unwrap()).reply()
    }

    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    /// Returns the message.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) -> String {
        assert!(self.code == Some(code) && self.out.is_empty(), "{self:?}");
        assert!(self.err.contains(words), "{self:?}");
        self.err
    }
}

/// The words of the first line that starts with `first`.
#[track_caller]
pub fn row<'a>(text: &'a str, first: &str) -> Vec<&'a str> {
    let mut rows = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.find(|row| row.first() == Some(&first)).unwrap_or_else(|| panic!("no {first} in\n{text}"))
}

#[track_caller]
pub fn assert_is_text(output: &str) {
    let is_command = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!output.contains(is_command), "{output:?}");
}
