//! The straight line that ties simulation time to the clock.

use crate::Time;
use crate::pacer::speed::{Distance, Speed, Wall, distance_to};

#[derive(Clone, Copy, Debug)]
pub(super) struct Timeline {
    /// The clock reading at which the simulation is at `position`. Before that it stands there.
    pub wall: Wall,
    pub position: Distance,
    /// None while time moves by steps alone: in a pause, and at infinite speed.
    pub pace: Option<Speed>,
}

impl Timeline {
    #[inline]
    pub fn position_at(&self, wall: Wall) -> Distance {
        let covered = self.pace.map_or(0, |pace| pace.distance_in(wall - self.wall));
        (self.position + covered).min(distance_to(Time::MAX))
    }

    /// Absolute, so that lateness never adds up.
    #[inline(always)]
    pub fn deadline(&self, time: Time) -> Wall {
        let ahead = distance_to(time).saturating_sub(self.position);
        self.wall + self.pace.map_or(0, |pace| pace.time_for(ahead))
    }
}
