//! What the C ABI allocates, and what it does when memory runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::{CString, c_void};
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
        make::<()>(|_| simtick_pacer_enable_trace(pacer));

        simtick_control_free(control);
        simtick_pacer_free(pacer);
        assert_eq!(RELEASES.get(), 0);
        [rate, custom, merged, copy].into_iter().for_each(|ticker| simtick_ticker_free(ticker));
    }
    assert_eq!((LIVE_BYTES.get(), RELEASES.get()), (before, 1));
}

/// # Safety
/// The pacer is live, and has a trace.
unsafe fn use_between_steps(pacer: *mut simtick_pacer, control: Option<&simtick_control>) {
    let (far, zero) =
        (simtick_time { secs: 1 << 40, nanos: 0 }, simtick_duration { secs: 0, nanos: 0 });
    let (mut record, mut count) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the caller's promise, and the outputs are locals.
    let statuses = unsafe {
        [
            simtick_pacer_clear_halt(pacer),
            simtick_pacer_set_spin(pacer, zero, zero),
            simtick_control_schedule(control, far, 1),
            simtick_control_pause_at(control, far),
            simtick_control_now(control, Some(&mut MaybeUninit::uninit())),
            simtick_pacer_cancel(pacer, &1, null_mut()),
            simtick_pacer_finish(pacer, None),
            simtick_control_read_trace(
                control,
                Some(&mut 0),
                record.as_mut_ptr(),
                1,
                Some(&mut count),
                None,
            ),
        ]
    };
    assert_eq!(statuses, [SIMTICK_OK; 8]);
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
        make::<()>(|_| simtick_pacer_enable_trace(pacer));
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
            use_between_steps(pacer, handle);
        }
        assert_eq!(ALLOCATIONS.get(), before);

        simtick_control_free(control);
        simtick_pacer_free(pacer);
        [rate, custom, merged].into_iter().for_each(|ticker| simtick_ticker_free(ticker));
    }
}

#[test]
fn a_timeline_survives_every_failed_allocation_and_makes_none_after_set_up() {
    let name = CString::new(format!("allocation-{}", std::process::id())).unwrap();
    let names = [null(), name.as_ptr()];
    for name in names.into_iter().take(if cfg!(target_os = "linux") { 2 } else { 1 }) {
        let before = LIVE_BYTES.get();
        // SAFETY: every handle is live until it is freed at the end, and the outputs are locals.
        unsafe {
            let (ticker, _) = make(|out| simtick_ticker_new_rate(1000, 1, ZERO, out));
            let (opened, _) = make(|out| simtick_timeline_open(name, ZERO, 2, out));
            if !name.is_null() {
                simtick_timeline_free(make(|out| simtick_timeline_attach(name, out)).0);
            }
            let timeline = opened.as_ref();
            let (steering, _) = make(|out| simtick_timeline_control(timeline, out));
            let members = [(); 2].map(|()| {
                let (pacer, _) =
                    make(|out| simtick_timeline_join(timeline, ticker.as_ref(), None, out));
                assert_eq!(simtick_pacer_enable_trace(pacer), SIMTICK_OK);
                (pacer, make(|out| simtick_pacer_control(pacer, out)).0)
            });

            let set_up = ALLOCATIONS.get();
            let poll = |pacer| {
                let timeout = simtick_duration { secs: 0, nanos: 1000 };
                simtick_pacer_wait(pacer, null(), &timeout, MaybeUninit::uninit().as_mut_ptr())
            };
            simtick_pacer_descriptor(members[0].0, Some(&mut MaybeUninit::uninit()));
            simtick_control_set_speed(steering.as_ref(), f64::INFINITY);
            for _ in 0..3 {
                members
                    .iter()
                    .for_each(|&(pacer, control)| use_between_steps(pacer, control.as_ref()));
                assert!((0..10).all(|turn| poll(members[turn % 2].0) >= 0));
                assert_eq!(simtick_control_halt(steering.as_ref()), SIMTICK_OK);
                assert_eq!(members.map(|(pacer, _)| poll(pacer)), [SIMTICK_HALTED; 2]);
                assert_eq!(simtick_pacer_restart(members[0].0, ZERO), SIMTICK_OK);
                while poll(members[1].0) != SIMTICK_RESTARTED {}
            }
            // The joins that failed have kept no place.
            let (mut row, mut count) = (MaybeUninit::uninit(), MaybeUninit::new(0));
            simtick_timeline_list(timeline, row.as_mut_ptr(), 1, Some(&mut count));
            assert_eq!(count.assume_init(), 2);
            let (id, mut record) = (row.assume_init().id, MaybeUninit::uninit());
            let read = simtick_timeline_read_trace(
                timeline,
                id,
                Some(&mut 0),
                record.as_mut_ptr(),
                1,
                Some(&mut count),
                None,
            );
            assert!(name.is_null() || read == SIMTICK_OK);

            for (pacer, control) in members {
                simtick_pacer_free(pacer);
                simtick_control_free(control);
            }
            simtick_control_free(steering);
            simtick_timeline_free(opened);
            simtick_ticker_free(ticker);
            assert_eq!((ALLOCATIONS.get(), LIVE_BYTES.get()), (set_up, before));
        }
    }
}
