//! Where simulation time stands, and how fast it moves.
//!
//! One value, [`State`], says that. `rules` changes it as pure code that is handed a clock reading,
//! and `steering` applies those changes to the register that holds it. That register belongs to one
//! pacer (`private`) or to many (`shared`).

mod access;
mod line;
mod port;
mod present;
mod private;
mod progress;
mod rules;
mod shared;
mod speed;
mod state;
mod steering;
mod units;
mod words;

pub(crate) use access::TimelineRef;
pub(crate) use line::Rate;
pub(crate) use port::{Port, STATISTICS_WORDS, TRACE_LENGTH, TraceRing};
pub(crate) use private::{Private, ProgressGate};
pub(crate) use progress::{Extent, Next, Progress, earlier};
pub(crate) use rules::{Request, Timing};
pub use shared::Activity;
pub(crate) use shared::{Follower, Hold, PLACES, Rank, Shared, Stage};
pub(crate) use speed::Speed;
pub(crate) use state::{ClockKind, Counts, Phase, Start, State};
pub(crate) use units::{Instant, Span};
pub(crate) use words::{Summary, time_from_words};
