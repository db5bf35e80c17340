//! Advice to the optimiser.

/// Moves the branch that calls it out of the straight path.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}
