//! The C ABI. It checks, converts and calls; it decides nothing.
//!
//! Doc comments here become the header, so they are written for C readers. Every function's safety
//! contract is the header's conventions: each pointer is null or valid, and the thread rules hold.

#![allow(non_camel_case_types, clippy::missing_safety_doc, rustdoc::broken_intra_doc_links)]

// cbindgen keeps this order.
mod status;

mod ticker;

mod step;

mod pacer;

mod settings;

mod polling;

mod snapshot;

mod control;

mod timeline;

mod trace;

mod thread;

mod time;

mod callbacks;
mod guard;

pub use {
    control::*, pacer::*, polling::*, settings::*, snapshot::*, status::*, step::*, thread::*,
    ticker::*, time::*, timeline::*, trace::*,
};
