//! The speed over the last second, which the model's runs are too short to check.

use crate::calls::ControlCall::Snapshot;
use crate::calls::PacerCall::Wait;
use crate::calls::{Answer, Call, FIRST_READING, Kind, Role, Setup, Ticks};
use crate::library::Library;

#[test]
fn the_recent_speed_forgets_an_earlier_pace() {
    for kind in [Kind::Lone, Kind::LoneOnHostClock, Kind::Unnamed] {
        let mut library = Library::new(Setup { kind, start: 0.0, members: 1 }).unwrap();
        let role = Role { inbox: 1, ..Role::default() };
        library.call(&Call::Join(0, vec![Ticks::Periodic { period: 10.0 }], role));
        let mut clock = FIRST_READING;
        // The last of these catches up on the backlog of the others.
        for work in [20.0, 50.0, 12.5, 40.0, 5.0] {
            for _ in 0..(3000.0 / work) as u32 {
                library.call(&Call::Pacer(0, Wait(None)));
                clock += work;
                library.call(&Call::Clock(clock));
            }
            let Answer::Snapshot(_, Some(seen)) = library.call(&Call::Control(0, Snapshot)) else {
                panic!("no snapshot")
            };
            let (speed, measured) = (seen.recent_speed.0, 10.0 / work);
            assert!((speed / measured - 1.0).abs() < 0.1, "{kind:?}: {speed}, not {measured}");
        }
    }
}
