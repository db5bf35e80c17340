//! Descriptors and shared memory, on a system that has none for simtick. They cannot be opened.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::Deref;

use super::Parker;
use crate::{Error, Result};

#[cfg(unix)]
pub type Descriptor<'a> = std::os::fd::BorrowedFd<'a>;
#[cfg(not(unix))]
pub type Descriptor<'a> = &'a Infallible;

#[derive(Default)]
pub struct Timer {}

impl Timer {
    pub fn open(&self) -> Result<Descriptor<'_>> {
        Err(Error::Unsupported)
    }

    pub fn set(&self, _: Option<u64>) {}
}

pub enum Lock {}

impl Drop for Lock {
    fn drop(&mut self) {}
}

pub enum Receiver {}

impl Receiver {
    pub fn descriptor(&self) -> Descriptor<'_> {
        match *self {}
    }

    pub fn drain(&self) {}
}

pub struct SharedFile<T>(Infallible, PhantomData<T>);

impl<T> SharedFile<T> {
    pub fn create(_: &str, _: [u8; 16]) -> Result<Self> {
        Err(Error::Unsupported)
    }

    pub fn open(_: &str, _: [u8; 16]) -> Result<Self> {
        Err(Error::Unsupported)
    }

    pub fn for_each_name(_: impl FnMut(&str)) -> Result<()> {
        Err(Error::Unsupported)
    }

    pub fn is_in_use(_: &str) -> bool {
        false
    }

    pub fn publish(&self) -> Result<bool> {
        match self.0 {}
    }

    pub fn reserve<Part>(&self, _: &Part) -> Result<()> {
        match self.0 {}
    }

    pub fn lock(&self, _: u64) -> Result<Lock> {
        match self.0 {}
    }

    pub fn is_locked(&self, _: u64) -> bool {
        match self.0 {}
    }

    pub fn remove(&self) {}

    pub fn is_inherited(&self) -> bool {
        match self.0 {}
    }

    pub fn clock_offset(&self) -> i64 {
        match self.0 {}
    }

    pub fn parker(&self) -> Parker {
        match self.0 {}
    }

    pub fn receiver(&self, _: usize, _: Descriptor) -> Result<Receiver> {
        match self.0 {}
    }

    pub fn alert(&self, _: usize) {}

    pub fn remove_receiver(&self, _: usize) {}
}

impl<T> Deref for SharedFile<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self.0 {}
    }
}
