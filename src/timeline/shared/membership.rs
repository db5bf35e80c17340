//! Joining, leaving, dying, and the end of the run. Each is one write to the state, so a process
//! that is killed at any instruction has done it wholly or not at all.

use super::memory::{Identity, PLACES};
use super::naming::OPEN;
use super::{Shared, Storage, places_in};
use crate::sys::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use crate::timeline::state::State;
use crate::{Error, Result, Time};

impl Shared {
    /// Takes a place that is free, or else one whose process has died, and fills in who has it.
    pub(super) fn take_place(&self, name: [u8; 64]) -> Result<usize> {
        self.remove_dead(self.read().1.members())?;
        self.check_run()?;
        // The exchange pairs with `free_place`, so the last owner's writes come before ours.
        let take = |index: usize, from| {
            self.place(index).owner.compare_exchange(from, self.number, AcqRel, Relaxed).is_ok()
        };
        let take_over = |&index: &usize| {
            let owner = self.place(index).owner.load(Acquire);
            !self.is_alive(owner) && self.read().1.members() >> index & 1 == 0 && take(index, owner)
        };
        let is_listed = |index: usize| self.read().1.members() >> index & 1 != 0;
        let free = (0..PLACES).find(|&index| !is_listed(index) && take(index, 0));
        let index = free.or_else(|| (0..PLACES).find(take_over)).ok_or(Error::Full)?;
        if let (Some(file), Some(trace)) = (self.file(), self.trace(index)) {
            file.reserve(trace).inspect_err(|_| self.free_place(index))?;
        }
        let place = self.place(index);
        place.port.listener.signal.reset();
        place.port.scheduled.keys.take();
        place.port.scheduled.keys.forget();
        let serial = self.memory().serial.fetch_add(1, Relaxed).wrapping_add(1);
        place.publish_identity(&Identity {
            name,
            id: serial << 6 | index as u64,
            process: std::process::id(),
            earlier_records: self.trace(index).map_or(0, |trace| trace.written()),
        });
        Ok(index)
    }

    pub(super) fn free_place(&self, index: usize) {
        self.place(index).owner.store(0, Release);
    }

    pub(super) fn enrol(&self, index: usize, is_observer: bool) -> Result<()> {
        let enrolled = self.write(&mut |state| {
            let (false, Some(roster)) = (state.has_ended(), &mut state.roster) else {
                return false;
            };
            roster.lost &= !(1 << index);
            roster.observers &= !(1 << index);
            *(if is_observer { &mut roster.observers } else { &mut roster.members }) |= 1 << index;
            true
        })?;
        if enrolled { Ok(()) } else { Err(Error::Closed) }
    }

    pub(super) fn leave(&self, index: usize) -> Result<()> {
        self.remove(index, |_| true)?;
        self.memory().signals.held.fetch_and(!(1 << index), Relaxed);
        self.place(index).port.listener.signal.reset();
        self.timers[index].set(None);
        if let Some(file) = self.file() {
            file.remove_receiver(index);
        }
        self.free_place(index);
        self.check_run()
    }

    /// Takes the members among `suspects` that have died off the timeline. Says whether there were any.
    pub fn remove_dead(&self, suspects: u64) -> Result<bool> {
        let mut any = false;
        for index in places_in(suspects) {
            let owner = self.place(index).owner.load(Acquire);
            if !self.is_alive(owner) {
                any |= self.remove(index, |state| {
                    let is_still_there = self.place(index).owner.load(Acquire) == owner
                        && state.members() >> index & 1 != 0
                        && !state.has_ended();
                    if let (true, Some(roster)) = (is_still_there, &mut state.roster) {
                        roster.lost |= 1 << index;
                        roster.losses = roster.losses.wrapping_add(1);
                    }
                    is_still_there
                })?;
            }
        }
        Ok(any)
    }

    /// Whether any of those places belongs to a process that has died.
    pub fn has_dead(&self, places: u64) -> bool {
        places_in(places).any(|index| !self.is_alive(self.place(index).owner.load(Acquire)))
    }

    /// Fails once the run is over, or has only dead members. Safe in a signal handler.
    pub fn check_live(&self) -> Result<()> {
        self.check_process()?;
        let (_, state) = self.read();
        let is_deserted = places_in(state.members()).all(|index| self.has_dead(1 << index))
            && (state.roster.is_some_and(|roster| roster.quorum == 0) || !self.is_open());
        if state.has_ended() || is_deserted { Err(Error::Closed) } else { Ok(()) }
    }

    /// Looking for deaths takes a system call, so that is left until time stands, as it soon does
    /// once they have happened.
    pub fn now_if_live(&self) -> Result<Time> {
        self.check_process()?;
        let (now, has_moved) = self.timeline().look()?;
        if !has_moved {
            self.check_run()?;
        }
        Ok(now)
    }

    /// Fails once the run is over, and ends it if nobody is left to keep it going.
    pub fn check_run(&self) -> Result<()> {
        self.check_process()?;
        let members = self.read().1.members();
        if places_in(members).all(|index| self.has_dead(1 << index)) {
            self.remove_dead(members)?;
            let abandoned = self.write(&mut |state| {
                let is_abandoned = state.members() == 0 && !state.has_ended() && !self.is_open();
                if is_abandoned {
                    state.end();
                }
                is_abandoned
            })?;
            if abandoned {
                self.close_run()?;
            }
        }
        if self.read().1.has_ended() { Err(Error::Closed) } else { Ok(()) }
    }

    /// Fixes the last time, tells the observers, and frees the name.
    pub(super) fn close_run(&self) -> Result<()> {
        self.timeline().resolve(None)?;
        self.wake_all();
        if let Some(file) = self.file() {
            (0..PLACES).for_each(|index| file.remove_receiver(index));
            file.remove();
        }
        Ok(())
    }

    /// Removes a pacer if `note` agrees. The last member stays until the last time is fixed, since
    /// its progress bounds that.
    fn remove(&self, index: usize, note: impl Fn(&mut State) -> bool) -> Result<bool> {
        // Once that is recorded, the present time cannot fall back behind this pacer's steps.
        self.timeline().now()?;
        let mut is_last = false;
        let removed = self.write(&mut |state| {
            let (true, ended, Some(roster)) = (note(state), state.has_ended(), &mut state.roster)
            else {
                return false;
            };
            roster.observers &= !(1 << index);
            is_last = roster.members == 1 << index && roster.quorum == 0 && !ended;
            if is_last {
                state.end();
            } else if !ended {
                roster.members &= !(1 << index);
            }
            true
        })?;
        if removed && is_last {
            self.close_run()?;
        } else if removed && !self.place(index).rank().is_observer() {
            self.wake_all();
        }
        Ok(removed)
    }

    /// Whether any handle from `open` is left.
    fn is_open(&self) -> bool {
        match &self.storage {
            Storage::Heap { is_open, .. } => is_open.load(SeqCst) != 0,
            Storage::File { file, .. } => file.is_locked(OPEN),
        }
    }
}
