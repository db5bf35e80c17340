//! The calls that a run is made of, and their answers.

use simtick::{Cause, Error, State};

/// Milliseconds, of simulation time or on the clock. Runs use whole ones and speeds that are powers
/// of two, so all arithmetic is exact, here and in nanoseconds.
pub type Ms = f64;
pub const NANOSECOND: Ms = 1e-6;
pub const NEVER: Ms = f64::INFINITY;

/// Pacers are numbered by the run.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Lone,
    LoneOnHostClock,
    Unnamed,
    Named,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub kind: Kind,
    pub start: Ms,
    pub members: u32,
}

/// The clock's reading when a run begins.
pub const FIRST_READING: Ms = 1000.0;

/// One ticker. A list of them is a merge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ticks {
    Anchored { period: Ms, origin: Ms },
    Periodic { period: Ms },
    Custom { period: Ms, last: Ms },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Role {
    pub rank: i32,
    pub lookahead: Ms,
    pub observer: bool,
    pub inbox: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    CatchUp,
    Skip(Ms),
    Slip(Ms),
    Fail(Ms),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Clock(Ms),
    Join(Id, Vec<Ticks>, Role),
    Pacer(Id, PacerCall),
    Control(Id, ControlCall),
    Timeline(ControlCall),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PacerCall {
    /// A wait with this limit and a timeout of zero.
    Wait(Option<Ms>),
    Finish(Option<Ms>),
    TimeLeft(Option<Ms>),
    Cancel(Option<u64>),
    ClearHalt,
    Restart(Ms),
    StartAt(Ms),
    SetTicker(Vec<Ticks>),
    SetOverrun(Policy),
    /// Lists the timeline, and looks at this pacer's row.
    List,
    OpenDescriptor,
    /// Polls the descriptor.
    Readable,
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlCall {
    Halt,
    Wake,
    Pause,
    PauseAt(Ms),
    Resume,
    Step(u64),
    SetSpeed(f64),
    Schedule(Ms, u64),
    Inject(u64),
    ResetStatistics,
    Now,
    Snapshot,
}

impl Call {
    pub fn reads_now(&self) -> bool {
        use ControlCall::{Now, Snapshot};
        matches!(self, Self::Control(_, Now) | Self::Timeline(Now | Snapshot))
    }

    pub fn is_query(&self) -> bool {
        use ControlCall::{Now, Snapshot};
        matches!(
            self,
            Self::Pacer(_, PacerCall::TimeLeft(_) | PacerCall::List | PacerCall::Readable)
                | Self::Control(_, Now | Snapshot)
                | Self::Timeline(Now | Snapshot)
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Done,
    Failed(Error),
    Step(Step),
    Halted,
    Timeout,
    End,
    Restarted(Ms),
    Cancelled(u64),
    Now(Ms),
    /// `NEVER` if the pacer is idle.
    Left(Ms),
    Readable(bool),
    Snapshot(Settings, Option<Statistics>),
    Listed {
        all: Vec<Id>,
        activity: Activity,
        snapshot: Box<Answer>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub time: Ms,
    pub cause: Cause,
    pub lag: Ms,
    pub late: bool,
    pub overrun: bool,
    pub work: Ms,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Working,
    Waiting,
    HeldBy(Id),
    Paused,
    Idle,
    Starting,
    Halted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub time: Ms,
    pub state: State,
    pub speed: f64,
    pub started: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub ticks: u64,
    pub events: u64,
    pub overruns: u64,
    pub skipped: u64,
    pub forgiven: Ms,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    pub counts: Counts,
    pub lateness_p50: Between,
    pub lateness_p99: Between,
    pub lateness_max: Ms,
    pub lateness_max_time: Between,
    pub achieved_speed: Between,
    pub recent_speed: Between,
    pub load: Between,
}

/// A value that the rules fix only within bounds. Two are equal if they overlap.
#[derive(Clone, Copy, Debug)]
pub struct Between(pub f64, pub f64);

impl Between {
    pub fn exactly(value: f64) -> Self {
        Self(value, value)
    }
}

impl PartialEq for Between {
    fn eq(&self, other: &Self) -> bool {
        self.0 <= other.1 && other.0 <= self.1
    }
}
