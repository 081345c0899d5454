//! Fibonacci nim: the first player loses exactly on the Fibonacci numbers.

/// The Fibonacci numbers with each count of leading zero bits. No count has more than two.
const BY_LEADING_ZEROS: [[u64; 2]; 65] = {
    // The filler 1 cannot match in a row for other numbers.
    let mut table = [[1; 2]; 65];
    let (mut term, mut next) = (1u64, 2u64);
    loop {
        let row = term.leading_zeros() as usize;
        table[row] = [table[row][1], term];
        if term == next {
            break table;
        }
        (term, next) = match term.checked_add(next) {
            Some(sum) => (next, sum),
            None => (next, next),
        };
    }
};

/// Whether `n` is one of 1, 2, 3, 5, 8, ...
#[inline(always)]
pub fn is_fibonacci(n: u64) -> bool {
    let [a, b] = BY_LEADING_ZEROS[n.leading_zeros() as usize];
    (n == a) | (n == b)
}

/// Whether `n` is within `distance` of a Fibonacci number with as many bits.
#[inline(always)]
pub fn is_near(n: u64, distance: u64) -> bool {
    let [a, b] = BY_LEADING_ZEROS[n.leading_zeros() as usize];
    (n.abs_diff(a) <= distance) | (n.abs_diff(b) <= distance)
}

/// 1, 2, 3, 5, 8, ... for as long as they fit.
pub fn numbers() -> impl Iterator<Item = u64> {
    std::iter::successors(Some((1u64, 1u64)), |&(before, term)| {
        Some((term, before.checked_add(term)?))
    })
    .map(|(_, term)| term)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::search;

    #[test]
    fn agrees_with_game_tree_search() {
        for (n, least_move) in search::take_away(700, 2) {
            assert_eq!(is_fibonacci(n), least_move.is_none(), "n = {n}");
        }
    }

    #[test]
    fn table_agrees_with_the_sequence_around_terms_and_powers_of_two() {
        let terms: Vec<u64> = numbers().collect();
        for centre in numbers().chain((0..64).map(|bits| 1 << bits)) {
            for n in centre.saturating_sub(2)..=centre + 2 {
                assert_eq!(is_fibonacci(n), terms.contains(&n), "n = {n}");
            }
        }
    }
}
