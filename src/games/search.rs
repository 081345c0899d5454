//! Game-tree searches written from the rules alone, to test the mathematics against.

use std::collections::HashMap;

/// For each pile from 1 to `largest`, the least winning first move of k-times take-away.
pub fn take_away(largest: usize, k: usize) -> impl Iterator<Item = (u64, Option<u64>)> {
    // wins[stones][most]: whether the player to move wins, taking at most `most` stones.
    let mut wins = vec![vec![false; largest + 1]; largest + 1];
    let move_wins = move |wins: &[Vec<bool>], stones: usize, take: usize| {
        !wins[stones - take][(take * k).min(largest)]
    };
    for stones in 1..=largest {
        for most in 1..=largest {
            wins[stones][most] =
                wins[stones][most - 1] || (most <= stones && move_wins(&wins, stones, most));
        }
    }
    (1..=largest).map(move |n| {
        let least = (1..n).find(|&take| move_wins(&wins, n, take));
        (n as u64, least.map(|take| take as u64))
    })
}

/// A memoised search of Stone Game II in which the special move may not add an empty pile.
#[derive(Default)]
pub struct Splitting {
    known: HashMap<(Vec<u64>, [bool; 2]), bool>,
}

impl Splitting {
    /// `specials` says whether the mover, and then the opponent, still has the special move.
    pub fn mover_wins(&mut self, mut piles: Vec<u64>, specials: [bool; 2]) -> bool {
        let moves = |n: u64| (1..n).filter(move |k| k ^ n < n);
        // A pile with no move is no part of the game, and would only multiply the positions.
        piles.retain(|&n| moves(n).next().is_some());
        piles.sort_unstable();
        let position = (piles, specials);
        if let Some(&wins) = self.known.get(&position) {
            return wins;
        }
        let (piles, [mine, theirs]) = &position;
        let wins = piles.iter().enumerate().any(|(index, &n)| {
            moves(n).any(|k| {
                let mut wins_by_adding = |added, special_left| {
                    let mut after = piles.clone();
                    after[index] = k;
                    after.push(added);
                    !self.mover_wins(after, [*theirs, special_left])
                };
                wins_by_adding(k ^ n, *mine)
                    || (*mine && 2 * k != n && wins_by_adding((2 * k) ^ n, false))
            })
        });
        self.known.insert(position, wins);
        wins
    }
}
