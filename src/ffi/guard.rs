//! What every exported function does at the boundary.

use std::cell::{RefCell, RefMut};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use super::status::*;
use super::time::simtick_time;
use crate::{Error, Time, heap};

/// `Err` is any status but `SIMTICK_OK`.
pub(super) type Reply<T = ()> = Result<T, Status>;

/// Keeps a panic, which would be a fault in the library, from reaching the host.
#[inline(always)]
pub(super) fn guard(call: impl FnOnce() -> Reply) -> simtick_status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => SIMTICK_OK,
        Ok(Err(Status(status))) => status,
        Err(_) => SIMTICK_ERR_INTERNAL,
    }
}

#[inline(always)]
pub(super) fn required<T>(pointer: Option<T>) -> Reply<T> {
    pointer.ok_or(Status(SIMTICK_ERR_NULL))
}

/// Checks the output before the call, so that a call without one changes nothing.
#[inline(always)]
pub(super) fn answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    call: impl FnOnce() -> Reply<T>,
) -> simtick_status {
    guard(|| {
        required(out)?.write(call()?);
        Ok(())
    })
}

/// The same for a time. Its halves are written apart, since one wide read of two fresh writes
/// stalls the processor.
#[inline(always)]
pub(super) fn answer_time(
    out: Option<&mut MaybeUninit<simtick_time>>,
    call: impl FnOnce() -> Reply<Time>,
) -> simtick_status {
    guard(|| {
        let (out, time) = (required(out)?.as_mut_ptr(), call()?);
        // SAFETY: `out` comes from a reference.
        unsafe {
            (&raw mut (*out).secs).write_volatile(time.secs());
            (&raw mut (*out).nanos).write_volatile(time.subsec_nanos());
        }
        Ok(())
    })
}

/// The host's array for outputs.
///
/// # Safety
/// `first` is null, or has room for `length` elements for as long as the result lives.
pub(super) unsafe fn array<'a, T>(first: *mut T, length: usize) -> Reply<&'a mut [MaybeUninit<T>]> {
    let first = if length == 0 { NonNull::dangling() } else { required(NonNull::new(first))? };
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(Error::Argument.into());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast().as_ptr(), length) })
}

/// # Safety
/// `out` is null or writable. It is written last, so it may point into the inputs.
pub(super) unsafe fn construct<T>(
    out: *mut *mut T,
    make: impl FnOnce() -> Reply<T>,
) -> simtick_status {
    if out.is_null() {
        return SIMTICK_ERR_NULL;
    }
    let mut handle = std::ptr::null_mut();
    let status = guard(|| {
        handle = Box::into_raw(heap::boxed(make()?)?);
        Ok(())
    });
    // SAFETY: not null, so writable.
    unsafe { out.write(handle) };
    status
}

/// # Safety
/// `handle` is null, or comes from `construct` and is not used again.
pub(super) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        guard(|| {
            // SAFETY: `construct` made it from a box.
            drop(unsafe { Box::from_raw(handle) });
            Ok(())
        });
    }
}

/// A handle that runs the host's callbacks, and so has to notice a call from inside one.
pub(super) trait Exclusive: Sized {
    type Inner;

    fn cell(&self) -> &RefCell<Self::Inner>;

    /// # Safety
    /// `handle` is null or live, and no other thread is using it.
    #[inline(always)]
    unsafe fn enter<'a>(handle: *mut Self) -> Reply<RefMut<'a, Self::Inner>>
    where
        Self: 'a,
    {
        // SAFETY: the caller's promise.
        let handle = required(unsafe { handle.as_ref() })?;
        handle.cell().try_borrow_mut().map_err(|_| Status(SIMTICK_ERR_BUSY))
    }

    /// Saves the two writes that mark the handle as busy.
    ///
    /// # Safety
    /// As for `enter`, and no callback runs while the reference lives.
    #[inline(always)]
    unsafe fn enter_unmarked<'a>(handle: *mut Self) -> Option<&'a mut Self::Inner>
    where
        Self: 'a,
    {
        // SAFETY: the caller's promise. Nothing ever holds a counted shared borrow, so if it can be
        // read, nobody else has it.
        unsafe {
            let cell = handle.as_ref()?.cell();
            cell.try_borrow_unguarded().ok()?;
            cell.as_ptr().as_mut()
        }
    }

    /// # Safety
    /// As for `enter` and `destroy`.
    unsafe fn free(handle: *mut Self) {
        // SAFETY: the caller's promise.
        let Ok(inner) = (unsafe { Self::enter(handle) }) else { return };
        // The handle stays marked as busy, for a `release` callback runs while it is dropped.
        let mut inner = ManuallyDrop::new(inner);
        let inner = &raw mut **inner;
        guard(|| {
            // SAFETY: no call further up the stack holds it, and it is not dropped again below.
            unsafe { inner.drop_in_place() };
            Ok(())
        });
        // SAFETY: the caller's promise, and `ManuallyDrop` keeps the layout.
        unsafe { destroy(handle.cast::<ManuallyDrop<Self>>()) };
    }
}
