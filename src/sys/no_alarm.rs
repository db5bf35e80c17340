//! The alarm of a system that has no pollable timer.

use crate::{Error, Result};

#[derive(Default)]
pub struct Alarm {}

impl Alarm {
    pub fn open(&self) -> Result<i32> {
        Err(Error::Unsupported)
    }

    pub fn set(&self, _: Option<u64>) {}
}
