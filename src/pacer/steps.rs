//! A pacer's steps as an iterator.

use super::{Cause, Outcome, Pacer, Step};
use crate::{Result, Time};

/// The steps of a [`Pacer`], late ones too. It ends after the limit's step or an error, or when a
/// wait gives no step. It [finishes](Pacer::finish) the last step when it ends or is dropped.
///
/// ```
/// use simtick::{Outcome, Pacer, Periodic, Time};
///
/// let mut pacer = Pacer::new(Some(Periodic::rate(1000, 1, Time::ZERO)?.into()), Time::ZERO)?;
/// let control = pacer.control();
/// let mut steps = pacer.steps();
/// for step in &mut steps {
///     if step?.time == Time::from_nanos(5_000_000) {
///         control.halt()?;
///     }
/// }
/// assert_eq!(steps.ending(), Some(Outcome::Halted));
/// # Ok::<(), simtick::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Steps<'a> {
    pacer: &'a mut Pacer,
    limit: Option<Time>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Unstarted,
    Working,
    WorkingAtLimit,
    Ended(Option<Outcome>),
}

impl Pacer {
    /// The steps until a halt or the last tick. On a shared timeline a loss or a restart ends them
    /// too: see [`Steps::ending`], and iterate again to go on.
    pub fn steps(&mut self) -> Steps<'_> {
        Steps { pacer: self, limit: None, stage: Stage::Unstarted }
    }

    /// The same, up to and including the step at `limit`.
    pub fn until(&mut self, limit: Time) -> Steps<'_> {
        Steps { pacer: self, limit: Some(limit), stage: Stage::Unstarted }
    }
}

impl Steps<'_> {
    /// The outcome of the wait that ended the steps, if one did.
    pub fn ending(&self) -> Option<Outcome> {
        if let Stage::Ended(outcome) = self.stage { outcome } else { None }
    }

    fn end(&mut self, outcome: Option<Outcome>) -> Result<()> {
        match std::mem::replace(&mut self.stage, Stage::Ended(outcome)) {
            // After a restart, asking for a step would tell the others that the host is ready.
            Stage::Working if outcome.is_none() => self.pacer.finish(self.limit),
            Stage::WorkingAtLimit => self.pacer.finish(None),
            _ => Ok(()),
        }
    }
}

impl Iterator for Steps<'_> {
    type Item = Result<Step>;

    #[inline]
    fn next(&mut self) -> Option<Result<Step>> {
        match self.stage {
            Stage::Ended(_) => return None,
            Stage::WorkingAtLimit => return self.end(None).err().map(Err),
            Stage::Unstarted | Stage::Working => {}
        }
        match self.pacer.wait(self.limit, None) {
            Ok(Outcome::Step(step)) => {
                let at_limit = step.cause == Cause::Limit;
                self.stage = if at_limit { Stage::WorkingAtLimit } else { Stage::Working };
                Some(Ok(step))
            }
            Ok(outcome) => self.end(Some(outcome)).err().map(Err),
            Err(error) => {
                self.stage = Stage::Ended(None);
                Some(Err(error))
            }
        }
    }
}

impl std::iter::FusedIterator for Steps<'_> {}

impl Drop for Steps<'_> {
    fn drop(&mut self) {
        let _the_next_wait_meets_it_again = self.end(None);
    }
}

impl<'a> IntoIterator for &'a mut Pacer {
    type Item = Result<Step>;
    type IntoIter = Steps<'a>;

    fn into_iter(self) -> Steps<'a> {
        self.steps()
    }
}
