//! A timeline with a name of its own, and the processes that join it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;
use simtick::{Control, Time, Timeline};

use crate::shell::{Process, Reply, eventually, simtick};

pub struct Rig {
    pub name: String,
    pub members: Vec<Process>,
    pub timeline: Timeline,
    needed: u32,
    folder: PathBuf,
}

impl Rig {
    /// Time will start when so many members have joined.
    pub fn new(needed: u32) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        Self::named(format!("command-{}-{count}", std::process::id()), needed)
    }

    pub fn named(name: String, needed: u32) -> Self {
        let timeline = Timeline::open(Some(&name), Time::ZERO, needed).unwrap();
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(&name);
        fs::create_dir_all(&folder).unwrap();
        Self { name, members: Vec::new(), timeline, needed, folder }
    }

    /// A plant and a controller with these settings, paused at time zero.
    pub fn paused(plant: &str, controller: &str) -> Self {
        let mut rig = Self::new(2);
        rig.control().pause().unwrap();
        rig.join("plant", plant).join("controller", controller);
        rig.until(|status| status["started"] == true);
        rig
    }

    pub fn running(plant: &str, controller: &str) -> Self {
        let rig = Self::paused(plant, controller);
        rig.control().resume().unwrap();
        rig
    }

    /// Adds a member at the next rank. `settings` is a list such as "PERIOD=1ms BLOCK=50ms".
    pub fn join(&mut self, name: &str, settings: &str) -> &mut Self {
        let rank = self.members.len();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--exact", "member::member", "--nocapture"]);
        command.env_clear().envs(settings.split(' ').filter_map(|pair| pair.split_once('=')));
        command.env("TIMELINE", &self.name).env("MEMBERS", self.needed.to_string());
        command.env("NAME", name).env("RANK", rank.to_string()).env("LOG", self.file(rank));
        let member = Process(command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
        eventually(|| self.timeline.pacers().unwrap().any(|pacer| pacer.process == member.0.id()));
        self.members.push(member);
        self
    }

    pub fn control(&self) -> Control {
        self.timeline.control().unwrap()
    }

    pub fn file(&self, name: impl ToString) -> PathBuf {
        self.folder.join(name.to_string())
    }

    /// The command with this rig's name after its first word.
    pub fn command(&self, line: &str) -> Command {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        let mut command = simtick(&format!("{verb} {} {rest}", self.name));
        command.current_dir(&self.folder);
        command
    }

    pub fn run(&self, line: &str) -> Reply {
        Reply::of(self.command(line))
    }

    pub fn start(&self, line: &str) -> Process {
        Process(self.command(line).spawn().unwrap())
    }

    pub fn status(&self) -> Value {
        self.run("status --json").json()
    }

    /// The first status that passes the test.
    #[track_caller]
    pub fn until(&self, test: impl Fn(&Value) -> bool) -> Value {
        let mut status = Value::Null;
        eventually(|| {
            status = self.status();
            test(&status)
        });
        status
    }

    /// Waits until a member is inside the step at which it blocks.
    pub fn until_blocked(&self, rank: usize, seconds: f64) {
        self.until(|status| {
            let member = &status["pacers"][rank];
            member["time"] == seconds && member["activity"] == "working"
        });
    }

    /// Lets a blocked or halted member go on.
    pub fn release(&mut self, rank: usize) {
        writeln!(self.members[rank].0.stdin.as_ref().unwrap()).unwrap();
    }

    /// The steps that a member has done, in milliseconds, by its own account.
    pub fn steps(&self, rank: usize) -> Vec<u64> {
        let log = fs::read_to_string(self.file(rank)).unwrap();
        let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let millis = |line: &str| (line.parse::<Time>().unwrap().as_nanos() / 1_000_000) as u64;
        whole_lines.map(millis).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.members.clear();
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Every tick up to and at `end`, in milliseconds.
pub fn ticks(period: u64, end: u64) -> Vec<u64> {
    (1..=end / period).map(|tick| tick * period).collect()
}
