//! The straight line that ties simulation time to the clock.

use super::speed::Speed;
use super::units::{Instant, Position, Span};
use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub(crate) enum Rate {
    Paused,
    /// Time follows the clock.
    Finite(Speed),
    /// Time moves with the steps.
    Infinite,
}

impl Rate {
    /// Zero, like any other number that is no speed, is a pause.
    #[inline]
    pub(super) fn from_number(number: f64) -> Self {
        match Speed::new(number) {
            Ok(speed) if number < f64::INFINITY => Self::Finite(speed),
            Ok(_) => Self::Infinite,
            Err(_) => Self::Paused,
        }
    }

    #[inline]
    pub(super) fn number(self) -> f64 {
        match self {
            Self::Paused => 0.0,
            Self::Finite(speed) => speed.get(),
            Self::Infinite => f64::INFINITY,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Line {
    /// The clock reading at which the simulation is at `position`.
    pub anchor: Instant,
    pub position: Position,
    pub rate: Rate,
}

impl Line {
    #[inline(always)]
    pub fn position_at(&self, clock: Instant) -> Position {
        match self.rate {
            Rate::Finite(speed) if clock >= self.anchor => {
                self.position + speed.distance_in(clock - self.anchor)
            }
            Rate::Finite(speed) => self.position - distance_back(speed, self.anchor - clock),
            _ => self.position,
        }
    }

    /// The first reading at which the line has reached `time`. It is absolute, so that lateness
    /// never adds up.
    #[inline(always)]
    pub fn deadline(&self, time: Time) -> Instant {
        self.instant_of(Position::of(time))
    }

    #[inline(always)]
    pub(super) fn instant_of(&self, position: Position) -> Instant {
        let Rate::Finite(speed) = self.rate else { return self.anchor };
        if position >= self.position {
            return self.anchor + speed.time_for(position - self.position);
        }
        crate::hint::unlikely();
        // Rounding a deadline up is rounding the way back down.
        let back = speed.time_for(Position(self.position.0 - position.0 + 1));
        self.anchor - back + Span::from_nanos(1)
    }
}

#[cold]
fn distance_back(speed: Speed, span: Span) -> Position {
    speed.distance_in(span)
}
