//! The handle through which pacers come to share a timeline.

use std::fmt;
use std::time::Duration;

use super::link::Home;
use super::participant::Participant;
use super::stats::{Snapshot, snapshot_of_place};
use super::trace::{self, TraceRecord};
use super::{Control, Pacer};
use crate::heap::{self, Arc};
use crate::sys::Lock;
use crate::timeline::{Activity, Follower, PLACES, Rank, Shared};
use crate::{AnyTicker, Error, Result, Time};

/// One simulation time for many pacers, in threads or in processes.
///
/// A step at time t comes when the clock has reached t, and each other member has finished all its
/// steps up to and at t less that member's lookahead. Whatever moves time acts on all of them.
///
/// ```
/// use simtick::{Periodic, Role, Time, Timeline};
///
/// let rig = Timeline::open(None, Time::ZERO, 2)?;
/// let order = std::sync::Mutex::new(String::new());
/// std::thread::scope(|scope| {
///     for (name, rank) in [("plant", 0), ("controller", 1)] {
///         let ticker = Periodic::rate(1000, 1, Time::ZERO)?;
///         let mut pacer = rig.join(Some(ticker.into()), &Role { name, rank, ..Role::default() })?;
///         let order = &order;
///         scope.spawn(move || pacer.steps().take(3).for_each(|_| *order.lock().unwrap() += &name[..1]));
///     }
///     Ok::<(), simtick::Error>(())
/// })?;
/// assert_eq!(*order.lock().unwrap(), "pcpcpc");
/// # Ok::<(), simtick::Error>(())
/// ```
pub struct Timeline {
    shared: Arc<Shared>,
    origin: Origin,
}

/// Until time starts, a handle from `open` keeps the timeline going.
enum Origin {
    Opened(Option<Lock>),
    Attached,
}

/// How a pacer takes part in a [`Timeline`]. The default is in lockstep, at rank 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role<'a> {
    /// For people: up to 63 bytes.
    pub name: &'a str,
    /// How far the others may run ahead of this member's work.
    pub lookahead: Duration,
    /// At equal times lower ranks finish first, and equal ranks run together.
    pub rank: i32,
    /// An observer follows the members, and holds up nobody.
    pub observer: bool,
    /// Room for pending events. Zero is the default size.
    pub inbox: usize,
}

/// One pacer of a [`Timeline`], as any process sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PacerInfo {
    pub(crate) name: [u8; 64],
    /// Not zero, and never used again in this run.
    pub id: u64,
    /// The id of its process, as that process knows it.
    pub process: u32,
    /// As in its role.
    pub rank: i32,
    /// As in its role.
    pub lookahead: Duration,
    /// As in its role.
    pub observer: bool,
    /// What it is doing.
    pub activity: Activity,
    /// Its time and statistics.
    pub snapshot: Snapshot,
}

impl PacerInfo {
    /// As in its role.
    pub fn name(&self) -> &str {
        let text = self.name[..63].split(|&byte| byte == 0).next().unwrap_or_default();
        text.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl Timeline {
    /// The most pacers on a timeline.
    pub const MAX_PACERS: usize = 64;

    /// Makes a timeline for this process's threads, or with a name makes or finds one for this
    /// user's processes. Time starts at `start` once that many members have asked for a step.
    ///
    /// # Errors
    /// - [`Error::Argument`], unless `members` is 1 to 64, and the name is 1 to 63 ASCII letters,
    ///   digits, `_`, `-` and `.` that do not start with a dot.
    /// - [`Error::Mismatch`], if the name's timeline has another start, number of members or layout.
    /// - [`Error::Unsupported`], for a name on any system but Linux.
    pub fn open(name: Option<&str>, start: Time, members: u32) -> Result<Self> {
        if !(1..=PLACES as u32).contains(&members) {
            return Err(Error::Argument);
        }
        let (shared, lock) = match name {
            Some(name) => {
                Shared::open(name, start, members).map(|(shared, lock)| (shared, Some(lock)))?
            }
            None => (Shared::unnamed(start, members)?, None),
        };
        Ok(Self { shared: heap::shared(shared)?, origin: Origin::Opened(lock) })
    }

    /// Finds a named timeline, without keeping it going.
    ///
    /// # Errors
    /// As for [`open`](Self::open), and [`Error::NotFound`].
    pub fn attach(name: &str) -> Result<Self> {
        Ok(Self { shared: heap::shared(Shared::attach(name)?)?, origin: Origin::Attached })
    }

    /// The names of this user's timelines, sorted.
    ///
    /// # Errors
    /// [`Error::Unsupported`] on any system but Linux, and [`Error::Resource`].
    pub fn names() -> Result<Vec<String>> {
        Shared::names()
    }

    /// How many members time waits for before it starts.
    pub fn members(&self) -> u32 {
        self.shared.opened_with().1
    }

    /// A pacer on this timeline, at its present time. Dropping it leaves.
    ///
    /// # Errors
    /// [`Error::Argument`] for a name or inbox that is too long, [`Error::Full`] if the timeline
    /// has 64 pacers, and [`Error::Closed`] once its run is over.
    pub fn join(&self, mut ticker: Option<AnyTicker>, role: &Role) -> Result<Pacer> {
        let mut name = [0; 64];
        let room = name[..63].get_mut(..role.name.len()).filter(|_| !role.name.contains('\0'));
        room.ok_or(Error::Argument)?.copy_from_slice(role.name.as_bytes());
        self.shared.check_process()?;
        if let Some(ticker) = &mut ticker {
            ticker.set_default_origin(self.shared.opened_with().0);
        }
        let rank =
            if role.observer { Rank::OBSERVER } else { Rank::member(role.rank, role.lookahead) };
        let inbox = if role.inbox == 0 { Pacer::DEFAULT_INBOX } else { role.inbox };
        Pacer::assemble(ticker, inbox, || {
            let follower = Follower::join(self.shared.clone(), name, rank)?;
            let (home, start) = (
                Home::Shared { shared: self.shared.clone(), place: follower.place },
                follower.time(),
            );
            Ok((home, Some(Participant::new(follower)), start))
        })
    }

    /// A control that halts every pacer, and has no inbox.
    ///
    /// # Errors
    /// [`Error::Closed`] once the run is over.
    pub fn control(&self) -> Result<Control> {
        self.shared.check_run().map(|()| Control::of_timeline(self.shared.clone()))
    }

    /// The timeline's pacers, and the members that it has lost.
    ///
    /// # Errors
    /// [`Error::Closed`] once the run is over.
    pub fn pacers(&self) -> Result<impl Iterator<Item = PacerInfo>> {
        self.shared.check_run()?;
        Ok(self.shared.rows().map(|row| PacerInfo {
            name: row.identity.name,
            id: row.identity.id,
            process: row.identity.process,
            rank: row.rank.number(),
            lookahead: row.rank.lookahead(),
            observer: row.rank.is_observer(),
            activity: row.activity,
            snapshot: snapshot_of_place(&self.shared, row.place, row.activity == Activity::Halted),
        }))
    }

    /// [`Control::read_trace`] for the pacer with that id, in any process. It works after the pacer
    /// has gone, until another takes its place.
    ///
    /// # Errors
    /// [`Error::NotFound`] from then on, and [`Error::Unsupported`] unless the timeline has a name.
    pub fn read_trace(
        &self,
        id: u64,
        cursor: &mut u64,
        each: impl FnMut(TraceRecord),
        most: usize,
    ) -> Result<u64> {
        trace::read_shared(&self.shared, id, cursor, each, most)
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        if let Origin::Opened(lock) = &mut self.origin {
            self.shared.close(lock.take());
        }
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Timeline").field("members", &self.members()).finish_non_exhaustive()
    }
}
