//! The pacer's rules, stated plainly and slowly, for a host clock and speeds that are powers of two.
//!
//! Times are nanoseconds. Positions are floats, which are exact at these sizes.

use simtick::{Error, Overrun};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Step { time: u64, lag: u64, kind: Kind, late: bool },
    Halted,
    Timeout,
    End,
    Failed(Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Event(u64),
    Tick { due: u64, skipped: u64 },
    Limit,
}

/// Ticks at the multiples of `period`, up to `end`.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub period: u64,
    pub end: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub ticks: u64,
    pub events: u64,
    pub overruns: u64,
    pub skipped: u64,
    pub forgiven: u64,
    pub worst_lag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub speed: f64,
    pub paused: bool,
    pub toggles: u64,
}

#[derive(Clone, Copy, Debug)]
struct Event {
    /// Tokens count up, so they are also the order sent.
    token: u64,
    scheduled: Option<u64>,
    /// Where time stood at the pacer's first reading after it was sent.
    sent_at: Option<u64>,
}

#[derive(Default)]
pub struct Model {
    pub members: Vec<Member>,
    pub capacity: usize,
    pub policy: Overrun,
    pub time: u64,
    pub counts: Counts,
    pub requested: Settings,
    pub steps: u64,
    pub halt_sent: bool,
    pub halt_reported: bool,
    /// Whether the settings have been touched since the pacer's last reading.
    pub changed: bool,
    followed: Settings,
    /// A clock reading, and the position that belongs to it.
    anchor: Option<(u64, f64)>,
    start: Option<u64>,
    toggles_at_start: u64,
    /// The due bits of a tick at the current time that has not been returned.
    owed: u64,
    events: Vec<Event>,
    /// Whether the clock has reached the anchor.
    started: bool,
    asked: Option<u64>,
    asked_before: Option<u64>,
    /// Injections with a later token wait for the step that is due.
    ahead_of_due_step: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { speed: 1.0, paused: false, toggles: 0 }
    }
}

impl Model {
    pub fn send(&mut self, scheduled: Option<u64>, token: u64) -> Result<(), Error> {
        if scheduled.is_some_and(|time| time <= self.time) {
            return Err(Error::Past);
        }
        if self.events.len() == self.capacity {
            return Err(Error::Full);
        }
        self.events.push(Event { token, scheduled, sent_at: None });
        Ok(())
    }

    pub fn set_paused(&mut self, paused: bool) {
        if paused != self.requested.paused {
            self.requested =
                Settings { paused, toggles: self.requested.toggles + 1, ..self.requested };
            (self.steps, self.changed) = (0, true);
        }
    }

    pub fn start_at(&mut self, start: Option<u64>) {
        (self.start, self.anchor, self.toggles_at_start) = (start, None, self.requested.toggles);
        (self.asked, self.asked_before, self.ahead_of_due_step) = (None, None, None);
        for injection in self.events.iter_mut().filter(|event| event.scheduled.is_none()) {
            injection.sent_at = Some(0);
        }
    }

    pub fn restart(&mut self, time: u64) {
        self.owed = if time == self.time { self.owed } else { 0 };
        (self.time, self.halt_reported) = (time, false);
        self.start_at(None);
    }

    pub fn poll(&mut self, wall: u64, limit: Option<u64>) -> Reply {
        self.halt_reported |= std::mem::take(&mut self.halt_sent);
        if self.halt_reported {
            return Reply::Halted;
        }
        if limit.is_some_and(|limit| limit < self.time) {
            return Reply::Failed(Error::Past);
        }
        self.read_clock(wall, limit);
        self.asked.get_or_insert(wall);

        let next = self.next(limit);
        let due = next.filter(|&(time, _)| match self.followed.paused {
            true => self.steps > 0,
            false => wall >= self.deadline(time) || self.started && !self.follows_clock(),
        });
        if let Some(injection) = self.events.iter().find(|event| event.scheduled.is_none()) {
            let latest = next.map_or(u64::MAX, |(time, _)| time).min(self.position(wall) as u64);
            let (time, token) =
                (injection.sent_at.unwrap().min(latest).max(self.time), injection.token);
            let behind_event =
                matches!(next, Some((at, Kind::Event(other))) if at == time && other < token);
            let ahead_of_event = matches!(next, Some((_, Kind::Event(other))) if token < other);
            let in_time = self.ahead_of_due_step.is_none_or(|last| token <= last);
            if due.is_none() || ahead_of_event || in_time && !behind_event {
                let newest = self.events.last().unwrap().token;
                self.ahead_of_due_step = due.map(|_| self.ahead_of_due_step.unwrap_or(newest));
                (self.asked_before, self.asked) = (self.asked, due.and(self.asked));
                let time = time.saturating_sub(behind_event.into()).max(self.time);
                return self.pass(time, Kind::Event(token), 0);
            }
        }
        match due {
            Some((time, kind)) => self.deliver(time, kind, wall, limit),
            None if next.is_none() && !self.members.is_empty() => Reply::End,
            None => Reply::Timeout,
        }
    }

    /// Whatever the controls did happens at this reading.
    fn read_clock(&mut self, wall: u64, limit: Option<u64>) {
        if self.anchor.is_none() {
            let earliest = if self.requested.toggles == self.toggles_at_start { 0 } else { wall };
            self.anchor = Some((self.start.take().unwrap_or(wall).max(earliest), self.time as f64));
            (self.followed, self.changed, self.started) = (self.requested, false, false);
            self.date_events(self.time);
        }
        let (anchor_wall, anchor_position) = self.anchor.unwrap();
        self.started |= wall >= anchor_wall;
        let wall = if self.started { wall } else { anchor_wall };
        let mut position = self.position(wall);
        self.date_events(position as u64);
        if !std::mem::take(&mut self.changed) {
            return;
        }
        if let Some((next, _)) = self.next(limit).filter(|&(next, _)| position >= next as f64) {
            let backlog = position - next as f64;
            let waking = self.requested.toggles == self.followed.toggles
                && self.asked.is_some_and(|asked| asked <= self.deadline(next))
                && backlog < (next - self.time) as f64;
            if !waking && position > anchor_position {
                self.counts.forgiven += ((backlog / self.followed.speed).ceil() as u64)
                    .min(wall.saturating_sub(self.deadline(next)));
                position = next as f64;
            }
        }
        (self.anchor, self.followed, self.asked_before) =
            (Some((wall, position)), self.requested, None);
    }

    fn date_events(&mut self, position: u64) {
        self.events.iter_mut().for_each(|event| _ = event.sent_at.get_or_insert(position));
    }

    fn follows_clock(&self) -> bool {
        !self.followed.paused && self.followed.speed.is_finite()
    }

    fn position(&self, wall: u64) -> f64 {
        let (since, from) = self.anchor.unwrap();
        let speed = if self.follows_clock() { self.followed.speed } else { 0.0 };
        (from + wall.saturating_sub(since) as f64 * speed).max(self.time as f64)
    }

    fn deadline(&self, time: u64) -> u64 {
        let (since, from) = self.anchor.unwrap();
        let ahead = if self.follows_clock() { (time as f64 - from).max(0.0) } else { 0.0 };
        since + (ahead / self.followed.speed).ceil() as u64
    }

    fn due_at(&self, time: u64) -> u64 {
        let ticks = |member: &Member| time.is_multiple_of(member.period) && time <= member.end;
        self.members.iter().rev().fold(0, |due, member| due << 1 | u64::from(ticks(member)))
    }

    fn tick_after(&self, time: u64) -> Option<(u64, u64)> {
        let next = |member: &Member| {
            Some((time / member.period + 1) * member.period).filter(|&tick| tick <= member.end)
        };
        self.members.iter().filter_map(next).min().map(|tick| (tick, self.due_at(tick)))
    }

    fn first_scheduled(&self) -> Option<(u64, u64)> {
        self.events.iter().filter_map(|event| Some((event.scheduled?, event.token))).min()
    }

    /// The earliest of an event, a tick and the limit, in that order.
    fn next(&self, limit: Option<u64>) -> Option<(u64, Kind)> {
        let event =
            self.first_scheduled().map(|(time, token)| (time.max(self.time), Kind::Event(token)));
        let tick =
            if self.owed != 0 { Some((self.time, self.owed)) } else { self.tick_after(self.time) };
        let tick = tick.map(|(time, due)| (time, Kind::Tick { due, skipped: 0 }));
        [event, tick, limit.map(|time| (time, Kind::Limit))]
            .into_iter()
            .flatten()
            .min_by_key(|step| step.0)
    }

    fn deliver(&mut self, mut time: u64, mut kind: Kind, wall: u64, limit: Option<u64>) -> Reply {
        let asked = self.asked_before.filter(|_| time == self.time).or(self.asked.take());
        (self.asked_before, self.ahead_of_due_step) = (asked, None);
        self.steps -= u64::from(self.followed.paused);
        if !self.follows_clock() {
            return self.pass(time, kind, 0);
        }
        let excused = self
            .events
            .iter()
            .any(|event| kind == Kind::Event(event.token) && event.sent_at >= event.scheduled);
        let overrun =
            if excused { 0 } else { asked.unwrap().min(wall).saturating_sub(self.deadline(time)) };
        self.counts.overruns += u64::from(overrun > 0);

        if let (Overrun::Skip(tolerance), Kind::Tick { due, skipped }) = (self.policy, &mut kind)
            && u128::from(overrun) > tolerance.as_nanos()
        {
            let mut due_last = *due;
            while let Some((tick, bits)) = self.tick_after(time)
                && tick as f64 <= self.position(wall)
                && limit.is_none_or(|limit| tick <= limit)
                && self
                    .events
                    .iter()
                    .find(|event| event.scheduled.is_none())
                    .is_none_or(|first| Some(tick) <= first.sent_at)
                && self.first_scheduled().is_none_or(|(event, _)| tick < event)
            {
                *skipped += u64::from(due_last.count_ones());
                (time, due_last, *due) = (tick, bits, *due | bits);
            }
        }
        let lag = wall - self.deadline(time);
        if let Overrun::Slip(tolerance) = self.policy {
            let slip = overrun.saturating_sub(tolerance.as_nanos() as u64);
            self.anchor.as_mut().unwrap().0 += slip;
            self.counts.forgiven += slip;
        }
        self.pass(time, kind, lag)
    }

    fn pass(&mut self, time: u64, kind: Kind, lag: u64) -> Reply {
        if time > self.time {
            self.owed = self.due_at(time);
        }
        self.time = time;
        self.counts.worst_lag = self.counts.worst_lag.max(lag);
        match kind {
            Kind::Event(token) => {
                self.events.retain(|event| event.token != token);
                self.counts.events += 1;
            }
            Kind::Tick { skipped, .. } => {
                self.owed = 0;
                self.counts.ticks += 1;
                self.counts.skipped += skipped;
            }
            Kind::Limit => {}
        }
        let late = matches!(self.policy, Overrun::Fail(tolerance) if u128::from(lag) > tolerance.as_nanos());
        Reply::Step { time, lag, kind, late }
    }
}
