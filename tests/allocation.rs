//! What the C ABI allocates, and what it does when memory runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use simtick::ffi::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static FAIL_AT: Cell<usize> = const { Cell::new(usize::MAX) };
    static RELEASES: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it returns the system's blocks, or null.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if ALLOCATIONS.replace(ALLOCATIONS.get() + 1) == FAIL_AT.get() {
            return null_mut();
        }
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

const ZERO: simtick_time = simtick_time { secs: 0, nanos: 0 };

extern "C" fn each_second(_: *mut c_void, time: simtick_time, tick: *mut simtick_time) -> i32 {
    // SAFETY: the library passes a valid pointer.
    unsafe { tick.write(simtick_time { secs: time.secs + 1, nanos: 0 }) };
    SIMTICK_OK
}

extern "C" fn count_release(_: *mut c_void) {
    RELEASES.set(RELEASES.get() + 1);
}

extern "C" fn stopped_clock(_: *mut c_void) -> simtick_time {
    ZERO
}

/// Fails each allocation of a call in turn, until it succeeds. Returns the handle and its size.
fn make<T>(call: impl Fn(*mut *mut T) -> i32) -> (*mut T, isize) {
    let (before, mut handle) = (LIVE_BYTES.get(), null_mut());
    for failures in 0.. {
        FAIL_AT.set(ALLOCATIONS.get() + failures);
        let status = call(&mut handle);
        FAIL_AT.set(usize::MAX);
        if status == SIMTICK_OK {
            assert!(failures > 0);
            break;
        }
        assert_eq!((status, handle, LIVE_BYTES.get()), (SIMTICK_ERR_MEMORY, null_mut(), before));
    }
    (handle, LIVE_BYTES.get() - before)
}

#[test]
fn set_up_survives_every_failed_allocation_and_stays_within_its_budget() {
    let before = LIVE_BYTES.get();
    // SAFETY: every handle is live until it is freed at the end.
    unsafe {
        let (rate, rate_size) = make(|out| simtick_ticker_new_rate(60, 1, ZERO, out));
        let (custom, _) = make(|out| {
            simtick_ticker_new_custom(Some(each_second), null_mut(), Some(count_release), out)
        });
        let mut members = [rate.cast_const(); 64];
        members[9] = custom;
        let (merged, merged_size) =
            make(|out| simtick_ticker_new_merged(members.as_ptr(), 64, out));
        let (copy, _) = make(|out| simtick_ticker_clone(merged.as_ref(), out));
        let (pacer, pacer_size) = make(|out| simtick_pacer_new(merged.as_ref(), ZERO, out));
        let (control, _) = make(|out| simtick_pacer_control(pacer, out));
        make::<()>(|_| simtick_pacer_set_ticker(pacer, custom.as_ref()));
        make::<()>(|_| simtick_pacer_set_clock(pacer, Some(stopped_clock), null_mut()));
        assert!(rate_size <= 256, "{rate_size}");
        assert!(merged_size <= 64 * 256, "{merged_size}");
        assert!(pacer_size <= 256 * 1024, "{pacer_size}");

        simtick_control_free(control);
        simtick_pacer_free(pacer);
        assert_eq!(RELEASES.get(), 0);
        [rate, custom, merged, copy].into_iter().for_each(|ticker| simtick_ticker_free(ticker));
    }
    assert_eq!((LIVE_BYTES.get(), RELEASES.get()), (before, 1));
}

#[test]
fn nothing_allocates_after_set_up() {
    // SAFETY: every handle is live until it is freed at the end, and the outputs are locals.
    unsafe {
        let (rate, _) = make(|out| simtick_ticker_new_rate(30_000, 1, ZERO, out));
        let (custom, _) =
            make(|out| simtick_ticker_new_custom(Some(each_second), null_mut(), None, out));
        let (merged, _) =
            make(|out| simtick_ticker_new_merged([rate.cast_const(), custom].as_ptr(), 2, out));
        let (pacer, _) = make(|out| simtick_pacer_new(merged.as_ref(), ZERO, out));
        let (control, _) = make(|out| simtick_pacer_control(pacer, out));
        let (handle, mut step, before) =
            (control.as_ref(), MaybeUninit::uninit(), ALLOCATIONS.get());

        simtick_pacer_descriptor(pacer, Some(&mut MaybeUninit::uninit()));
        for round in 0..8 {
            let mut statuses = [
                simtick_ticker_next(merged, ZERO, Some(&mut MaybeUninit::uninit())),
                simtick_ticker_fill(rate, ZERO, [ZERO; 50].as_mut_ptr(), 50, None),
                simtick_pacer_restart(pacer, ZERO),
                simtick_pacer_set_overrun(pacer, round % 3, simtick_duration { secs: 0, nanos: 0 }),
                simtick_control_set_speed(
                    handle,
                    [1.0, 0.7, f64::INFINITY, 3.0][round as usize % 4],
                ),
                simtick_control_pause(handle),
                simtick_control_step(handle, 1),
                simtick_control_resume(handle),
                simtick_control_wake(handle),
                simtick_control_reset_statistics(handle),
                simtick_control_snapshot(handle, Some(&mut MaybeUninit::uninit())),
            ]
            .into_iter()
            .chain(
                (1..=2048).map(|nanos| {
                    simtick_control_schedule(handle, simtick_time { secs: 0, nanos }, 0)
                }),
            )
            .chain((0..2048).map(|_| simtick_control_inject(handle, 0)))
            .chain((0..4300).map(|_| simtick_pacer_wait(pacer, null(), null(), step.as_mut_ptr())));
            assert!(statuses.all(|status| status == SIMTICK_OK));
            assert_eq!(simtick_control_halt(handle), SIMTICK_OK);
            assert_eq!(
                simtick_pacer_wait(pacer, null(), null(), step.as_mut_ptr()),
                SIMTICK_HALTED
            );
        }
        assert_eq!(ALLOCATIONS.get(), before);

        simtick_control_free(control);
        simtick_pacer_free(pacer);
        [rate, custom, merged].into_iter().for_each(|ticker| simtick_ticker_free(ticker));
    }
}
