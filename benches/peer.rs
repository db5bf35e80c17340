//! The peers behind a C ABI, so that the benchmarks call them as they call simtick. See peer.h.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use nexosim::model::Model;
use nexosim::ports::EventSource;
use nexosim::simulation::{EventId, Injector, Mailbox, Scheduler, SimInit, Simulation};
use nexosim::time::{
    AutoSystemClock, Clock, MonotonicTime, NoClock, PeriodicTicker, SystemClock, Ticker,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair {
    secs: u64,
    nanos: u64,
}

impl Pair {
    fn time(self) -> MonotonicTime {
        MonotonicTime::new(self.secs as i64, self.nanos as u32).unwrap()
    }
}

#[unsafe(no_mangle)]
extern "C" fn peer_empty(_: usize, time: Pair, tick: &mut Pair) -> i32 {
    *tick = time;
    0
}

#[unsafe(no_mangle)]
extern "C" fn peer_ticker_new(period: u64, origin: Pair) -> Box<PeriodicTicker> {
    Box::new(PeriodicTicker::anchored_at(Duration::from_nanos(period), origin.time()))
}

#[unsafe(no_mangle)]
extern "C" fn peer_ticker_next(ticker: &mut PeriodicTicker, time: Pair, tick: &mut Pair) -> i32 {
    let next = ticker.next_tick(time.time());
    *tick = Pair { secs: next.as_secs() as u64, nanos: next.subsec_nanos().into() };
    0
}

struct PeerClock {
    start: Instant,
    nexosim: SystemClock,
}

/// A clock whose time 0 is now. `start` gets that very reading of CLOCK_MONOTONIC.
#[unsafe(no_mangle)]
extern "C" fn peer_clock_new(start: &mut u64) -> Box<PeerClock> {
    let now = Instant::now();
    // Only its debug text gives an Instant's value away: seconds, then nanoseconds.
    let text = format!("{now:?}");
    let parts =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse::<u64>().ok());
    *start = parts.fold(0, |secs, nanos| secs * 1_000_000_000 + nanos);
    Box::new(PeerClock {
        start: now,
        nexosim: SystemClock::from_instant(MonotonicTime::EPOCH, now),
    })
}

#[unsafe(no_mangle)]
extern "C" fn peer_clock_wait(clock: &mut PeerClock, time: Pair) {
    let _ = clock.nexosim.synchronize(time.time());
}

#[unsafe(no_mangle)]
extern "C" fn peer_spin_sleep(clock: &PeerClock, nanos: u64) {
    spin_sleep::sleep_until(clock.start + Duration::from_nanos(nanos));
}

static HEARD: AtomicU64 = AtomicU64::new(0);

#[derive(Serialize, Deserialize)]
struct Listener;

#[Model]
impl Listener {
    fn hear(&mut self, _: ()) {
        HEARD.fetch_add(1, Relaxed);
    }
}

struct Remote {
    scheduler: Scheduler,
    injector: Injector,
    event: EventId<()>,
}

#[unsafe(no_mangle)]
extern "C" fn peer_simulation_new(
    period: u64,
    paced: bool,
    remote: &mut *mut Remote,
) -> Box<Simulation> {
    let (ticker, mailbox) = (PeriodicTicker::new(Duration::from_nanos(period)), Mailbox::new());
    let mut bench = SimInit::with_num_threads(1);
    let event = EventSource::new().connect(Listener::hear, &mailbox).register(&mut bench);
    let bench = bench.add_model(Listener, mailbox, "listener");
    let bench = if paced {
        bench.with_clock(AutoSystemClock::new(), ticker)
    } else {
        bench.with_clock(NoClock::new(), ticker)
    };
    let simulation = bench.init(MonotonicTime::EPOCH).unwrap();
    *remote = Box::into_raw(Box::new(Remote {
        scheduler: simulation.scheduler(),
        injector: simulation.injector(),
        event,
    }));
    Box::new(simulation)
}

/// Not zero after a halt.
#[unsafe(no_mangle)]
extern "C" fn peer_simulation_step(simulation: &mut Simulation) -> i32 {
    simulation.step().is_err().into()
}

#[unsafe(no_mangle)]
extern "C" fn peer_halt(remote: &Remote) {
    remote.scheduler.halt();
}

#[unsafe(no_mangle)]
extern "C" fn peer_inject(remote: &Remote) {
    remote.injector.inject_event(&remote.event, ());
}

#[unsafe(no_mangle)]
extern "C" fn peer_events_heard() -> u64 {
    HEARD.load(Relaxed)
}
