//! The earliest of up to 64 times, kept up to date in logarithmic time and without branches.

use std::hint::select_unpredictable;

use super::Tick;
use crate::{Result, Time, heap};

/// A binary tree whose leaves are the players and whose root, node 1, is the winner.
#[derive(Debug)]
pub(super) struct Tournament {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    secs: u64,
    nanos: u64,
    /// The players that share this time.
    players: u64,
}

impl Node {
    /// Sorts after every time.
    const OUT: Self = Self { secs: u64::MAX, nanos: u64::MAX, players: 0 };

    fn key(self) -> u128 {
        u128::from(self.secs) << 64 | u128::from(self.nanos)
    }

    fn earlier(self, other: Self) -> Self {
        let (wins, loses) = (self.key() < other.key(), other.key() < self.key());
        Self {
            secs: select_unpredictable(wins, self.secs, other.secs),
            nanos: select_unpredictable(wins, self.nanos, other.nanos),
            players: select_unpredictable(loses, 0, self.players)
                | select_unpredictable(wins, 0, other.players),
        }
    }
}

impl Tournament {
    /// Every player starts out of the game.
    pub fn new(players: usize) -> Result<Self> {
        Ok(Self { nodes: heap::collect(std::iter::repeat_n(Node::OUT, 2 * players))? })
    }

    /// The earliest time, with a bit for each player that has it.
    #[inline]
    pub fn winner(&self) -> Option<Tick> {
        let Node { secs, nanos, players } = self.nodes[1];
        (players != 0).then(|| Tick { time: Time::from_parts(secs, nanos), due: players })
    }

    /// None for a player that is out of the game.
    pub fn get(&self, player: usize) -> Option<Time> {
        let Node { secs, nanos, .. } = self.nodes[self.nodes.len() / 2 + player];
        Time::new(secs, nanos).ok()
    }

    /// Gives a player a new time, or takes it out of the game.
    #[inline]
    pub fn set(&mut self, player: usize, time: Option<Time>) {
        let mut index = self.nodes.len() / 2 + player;
        let mut node = time.map_or(Node::OUT, |time| Node {
            secs: time.secs(),
            nanos: time.subsec_nanos(),
            players: 1 << player,
        });
        self.nodes[index] = node;
        while index > 1 {
            node = node.earlier(self.nodes[index ^ 1]);
            index /= 2;
            self.nodes[index] = node;
        }
    }
}
