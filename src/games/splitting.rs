//! Stone Game II: piles split until each has a single 1 bit.

/// Whether an odd number of piles have an even number of 1 bits.
///
/// Every move flips the parity of the sum of (1 bits - 1) over the piles, and the game ends when
/// that sum is 0. Xor keeps the parity of the 1 bits, so one count serves all the piles.
#[inline(always)]
pub fn first_player_wins(piles: &[u64]) -> bool {
    let bits = piles.iter().fold(0, |bits, pile| bits ^ pile);
    (bits.count_ones() as usize + piles.len()) % 2 == 1
}

/// As [`first_player_wins`] for the first `len` of `window`, with no loop end to mispredict.
#[inline(always)]
pub fn first_player_wins_within<const N: usize>(window: &[u64; N], len: usize) -> bool {
    let mut bits = 0;
    for (index, &pile) in window.iter().enumerate() {
        bits ^= if (index as i64) < len as i64 { pile } else { 0 };
    }
    (bits.count_ones() as usize + len) % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::search::Splitting;

    #[test]
    fn agrees_with_game_tree_search() {
        let mut search = Splitting::default();
        let singles = (1..=20).map(|a| vec![a]);
        let pairs = (1..=12).flat_map(|a| (1..=a).map(move |b| vec![a, b]));
        let triples = (1..8).flat_map(|a| (1..=a).map(move |b| vec![a, b, 6]));
        for piles in singles.chain(pairs).chain(triples) {
            let searched = search.mover_wins(piles.clone(), [true; 2]);
            assert_eq!(first_player_wins(&piles), searched, "{piles:?}");
        }
    }
}
