//! Making and finding timelines.

use super::memory::{Contents, LABEL, Memory, PLACES};
use super::{Shared, Storage};
use crate::sys::atomic::AtomicU32;
use crate::sys::atomic::Ordering::{Relaxed, SeqCst};
use crate::sys::{self, Atomics, Lock, Parker, SharedFile, heap};
use crate::timeline::state::{Roster, State};
use crate::{Error, Result, Time};

/// The lock that each handle from `open` holds. Connections have the numbers after it.
pub(super) const OPEN: u64 = 0;
/// How long to wait for another process that is freeing the name, in nanoseconds.
const PATIENCE: u64 = 2_000_000_000;

impl Shared {
    pub fn unnamed(start: Time, members: u32) -> Result<Self> {
        let mut parkers = heap::with_capacity(PLACES)?;
        for _ in 0..PLACES {
            parkers.push(Parker::new()?);
        }
        let storage =
            Storage::Heap { memory: Memory::boxed()?, parkers, is_open: AtomicU32::new(1) };
        let shared = Self::with_storage(storage, 1);
        shared.initialise(start, members)?;
        Ok(shared)
    }

    /// The timeline keeps its name while the lock lives. Give it back to `close`.
    pub fn open(name: &str, start: Time, members: u32) -> Result<(Self, Lock)> {
        let began = sys::now();
        while sys::now() - began < PATIENCE {
            let opened = match Self::attach(name) {
                Ok(shared) => shared.keep_open(start, members)?,
                Err(Error::NotFound) => Self::create(name, start, members)?,
                Err(error) => return Err(error),
            };
            if let Some(opened) = opened {
                return Ok(opened);
            }
            std::thread::yield_now();
        }
        Err(Error::Resource)
    }

    /// What is left of a run that has ended is removed, and is not found.
    pub fn attach(name: &str) -> Result<Self> {
        let shared = Self::connect(SharedFile::open(checked(name)?, LABEL)?)?;
        match shared.check_run() {
            Err(Error::Closed) => shared.close_run().and(Err(Error::NotFound)),
            other => other.map(|()| shared),
        }
    }

    /// For the handle from `open`, when it is freed.
    pub fn close(&self, open: Option<Lock>) {
        if self.check_process().is_err() {
            return std::mem::forget(open);
        }
        drop(open);
        if let Storage::Heap { is_open, .. } = &self.storage {
            is_open.store(0, SeqCst);
        }
        let _the_run_may_be_over = self.check_run();
    }

    /// This user's live timelines, sorted.
    pub fn names() -> Result<Vec<String>> {
        let mut names = Vec::new();
        SharedFile::<Contents>::for_each_name(|name| {
            names.extend(Self::attach(name).map(|_| name.to_owned()))
        })?;
        names.sort_unstable();
        Ok(names)
    }

    /// None if another process got there first. The file has its name only once it is complete.
    fn create(name: &str, start: Time, members: u32) -> Result<Option<(Self, Lock)>> {
        // A run whose processes were all killed has left its file, and its name may never come up again.
        SharedFile::<Contents>::for_each_name(|other| {
            if !SharedFile::<Contents>::is_in_use(other) {
                let _removed_if_it_has_ended = Self::attach(other);
            }
        })?;
        let file = SharedFile::<Contents>::create(name, LABEL)?;
        file.reserve(&file.memory)?;
        let open = file.lock(OPEN)?;
        let shared = Self::connect(file)?;
        shared.initialise(start, members)?;
        let published = shared.file().map_or(Ok(false), SharedFile::publish)?;
        Ok(published.then_some((shared, open)))
    }

    /// None if the run has ended meanwhile.
    fn keep_open(self, start: Time, members: u32) -> Result<Option<(Self, Lock)>> {
        if self.opened_with() != (start, members) {
            return Err(Error::Mismatch);
        }
        let open = self.file().ok_or(Error::Unsupported)?.lock(OPEN)?;
        // The write defeats anybody who has just seen no such lock, and is about to end the run.
        let is_live = self.write(&mut |state| !state.has_ended())?;
        Ok(is_live.then_some((self, open)))
    }

    fn connect(file: SharedFile<Contents>) -> Result<Self> {
        // The number is also a file offset, which may have only 32 bits.
        let number = file.memory.serial.fetch_add(1, Relaxed) % (1 << 30) + 1;
        let (alive, parker) = (Some(file.lock(number)?), file.parker());
        Ok(Self::with_storage(Storage::File { file, parker, alive }, number))
    }

    fn with_storage(storage: Storage, number: u64) -> Self {
        Self { storage, number, timers: std::array::from_fn(|_| Default::default()) }
    }

    fn initialise(&self, start: Time, members: u32) -> Result<()> {
        self.memory().opened_with.publish([start.secs(), start.subsec_nanos(), members.into()]);
        // No generation has ended yet, and none has this number.
        let previous = (u64::MAX, start);
        let roster = Roster { quorum: members, origin: start, previous, ..Roster::default() };
        self.write(&mut |state| {
            *state = State::new(start, Some(roster));
            true
        })
        .map(drop)
    }
}

fn checked(name: &str) -> Result<&str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let is_valid =
        (1..=63).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed);
    if is_valid { Ok(name) } else { Err(Error::Argument) }
}
