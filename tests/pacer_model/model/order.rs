//! Which member holds up which step.

use super::Model;
use super::pacer::{Doing, Pacer};
use crate::calls::{Id, Ms, NANOSECOND, NEVER, Role};

/// Whether a member's step at `time` must be finished before another pacer's at `later_time` comes.
fn goes_before(member: Role, time: Ms, later: Role, later_time: Ms) -> bool {
    match member.lookahead {
        _ if member.observer => false,
        0.0 if time == later_time => later.observer || member.rank < later.rank,
        lookahead => time + lookahead <= later_time,
    }
}

impl Pacer {
    /// The same for its first injection, which may come just before its next step.
    pub fn injection_goes_before(&self, later: Role, later_time: Ms) -> bool {
        let earliest = |at: Ms| at.min(self.next() - NANOSECOND).max(self.agenda.time);
        self.injection().is_some_and(|at| goes_before(self.role, earliest(at), later, later_time))
    }
}

impl Model {
    pub(super) fn order_allows(&self, id: Id, time: Ms) -> bool {
        self.earlier_members(id, time).next().is_none()
            && self.members_in_the_way(id, time).next().is_none()
    }

    /// The members with an unfinished step that goes before this pacer's at `time`.
    pub(super) fn earlier_members(&self, id: Id, time: Ms) -> impl Iterator<Item = (Id, Ms)> {
        let role = self.pacers[&id].role;
        self.others(id).filter_map(move |(other, member)| {
            let unfinished = member.unfinished();
            let cut = member.restart.map_or(NEVER, |(cut, _)| cut);
            let holds = unfinished <= cut && goes_before(member.role, unfinished, role, time);
            holds.then_some((other, unfinished + member.role.lookahead))
        })
    }

    /// The members at work on a step that the order keeps apart from this pacer's at `time`.
    pub(super) fn members_in_the_way(&self, id: Id, time: Ms) -> impl Iterator<Item = Id> {
        let role = self.pacers[&id].role;
        let comes_after =
            move |member: &Pacer| goes_before(role, time, member.role, member.agenda.time);
        // A joiner counts as working, but has no step for an earlier one to be beside.
        let is_joiner = |member: &Pacer| member.doing == Doing::Joining;
        let joiners_count =
            self.others(id).any(|(_, m)| is_joiner(m) && comes_after(m)) && self.either();
        self.others(id).filter_map(move |(other, member)| {
            let is_working = member.doing == Doing::Working || is_joiner(member) && joiners_count;
            let comes_before = goes_before(member.role, member.agenda.time, role, time);
            (is_working && (comes_before || comes_after(member))).then_some(other)
        })
    }

    /// Whether this pacer's step at `time` may be kept back for another member's injection, or, if
    /// it is an injection, for any step of another member. Two never keep back for each other.
    pub(super) fn may_yield(&self, id: Id, time: Ms, is_injection: bool) -> bool {
        let role = self.pacers[&id].role;
        let may_look_again = |member: &Pacer| member.doing == Doing::Asking && !member.has_polled;
        self.others(id).filter(|(_, member)| !member.yielded).any(|(other, member)| {
            match member.injection() {
                Some(_) => is_injection || member.injection_goes_before(role, time),
                None => {
                    is_injection && (may_look_again(member) || self.is_due(other, member.next()))
                }
            }
        })
    }

    /// The other members on this pacer's side of a restart.
    fn others(&self, id: Id) -> impl Iterator<Item = (Id, &Pacer)> {
        let untold = self.pacers[&id].restart.is_some();
        self.members().filter(move |&(other, m)| other != id && m.restart.is_some() == untold)
    }
}
