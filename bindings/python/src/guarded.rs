//! The library's objects, made safe for any thread to use or close at any moment.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError, RwLock, TryLockError};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::error::{BusyError, ClosedError};

#[cold]
fn closed(kind: &str) -> PyErr {
    ClosedError::new_err(format!("this {kind} has been closed"))
}

/// For an object that threads use at once, in calls that run no Python code.
pub struct Shared<T> {
    kind: &'static str,
    object: RwLock<Option<T>>,
}

impl<T> Shared<T> {
    pub fn new(kind: &'static str, object: Option<T>) -> Self {
        Self { kind, object: RwLock::new(object) }
    }

    pub fn with<R>(&self, call: impl FnOnce(&T) -> R) -> PyResult<R> {
        let object = self.object.read().unwrap_or_else(PoisonError::into_inner);
        object.as_ref().map(call).ok_or_else(|| closed(self.kind))
    }

    /// None closes it.
    pub fn set(&self, object: Option<T>) {
        *self.object.write().unwrap_or_else(PoisonError::into_inner) = object;
    }
}

/// For an object that threads use in turn, in calls that may block or call back into Python.
pub struct Exclusive<T> {
    kind: &'static str,
    object: Mutex<Option<T>>,
    /// The thread whose turn it is, or 0. Only that thread can find itself here.
    user: AtomicUsize,
    /// Held by the thread that is next, so that a wait, which takes turn after turn, lets it in.
    next: Mutex<()>,
    /// Drops the object at the end of the turn. Only the thread whose turn it is touches it.
    closing: AtomicBool,
}

impl<T> Exclusive<T> {
    pub fn new(kind: &'static str, object: Option<T>) -> Self {
        Self {
            kind,
            object: Mutex::new(object),
            user: AtomicUsize::new(0),
            next: Mutex::new(()),
            closing: AtomicBool::new(false),
        }
    }

    /// Puts the object in, unless there is one or has been one.
    pub fn fill(&self, object: T) -> bool {
        let place = self.object.try_lock().ok();
        let empty = place.filter(|place| place.is_none() && !self.closing.load(Relaxed));
        empty.map(|mut place| *place = Some(object)).is_some()
    }

    /// Takes a turn. `hurry` is called if another thread's turn has to end first.
    #[inline(always)]
    pub fn with<R>(
        &self,
        py: Python<'_>,
        hurry: impl FnOnce(),
        call: impl FnOnce(&mut T) -> PyResult<R>,
    ) -> PyResult<R> {
        let mut object = match self.object.try_lock() {
            Ok(object) => object,
            Err(_) if self.is_calling_back() => {
                let kind = self.kind;
                return Err(BusyError::new_err(format!(
                    "a callback used the {kind} that called it"
                )));
            }
            Err(_) => {
                let _next = self.next.lock_py_attached(py);
                hurry();
                self.object.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
            }
        };
        self.user.store(this_thread(), Relaxed);
        let answer = match &mut *object {
            Some(object) => call(object),
            None => Err(closed(self.kind)),
        };
        self.user.store(0, Relaxed);
        if self.closing.load(Relaxed) {
            *object = None;
        }
        answer
    }

    /// Whether another thread wants a turn.
    pub fn is_wanted(&self) -> bool {
        matches!(self.next.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Returns when the thread that is next, if there is one, has begun its turn.
    pub fn give_way(&self, py: Python<'_>) {
        drop(self.next.lock_py_attached(py));
    }

    /// Drops the object, at the end of the present turn if there is one.
    pub fn close(&self, py: Python<'_>, hurry: impl FnOnce()) {
        let close = || self.closing.store(true, Relaxed);
        if self.is_calling_back() {
            return close();
        }
        // This fails only if it is closed already.
        let _ = self.with(py, hurry, |_| {
            close();
            Ok(())
        });
    }

    fn is_calling_back(&self) -> bool {
        self.user.load(Relaxed) == this_thread()
    }
}

/// A number that no other living thread has. It is several times quicker to get than a `ThreadId`.
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}
