//! Fibonacci nim: the first player loses exactly on the Fibonacci numbers.

/// 2^64 over the golden ratio.
const INVERSE_RATIO: u64 = 0x9e37_79b9_7f4a_7c16;

/// Whether `n` is one of 1, 2, 3, 5, 8, ...
///
/// Only neighbouring Fibonacci numbers `m <= n` make `n(n - m)` and `m^2` differ by one, and
/// then `m` is `n` over the golden ratio, rounded.
pub fn is_fibonacci(n: u64) -> bool {
    let n = u128::from(n);
    let m = (n * u128::from(INVERSE_RATIO) + (1 << 63)) >> 64;
    (n * (n - m)).abs_diff(m * m) == 1
}

/// As [`is_fibonacci`], with the products that vector lanes have.
#[inline(always)]
pub fn is_small_fibonacci(n: u32) -> bool {
    let n = u64::from(n);
    let m = (n * (INVERSE_RATIO >> 32) + (1 << 31)) >> 32;
    (n * u64::from((n - m) as u32) + 1).wrapping_sub(m * m) & !2 == 0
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
    use proptest::prelude::*;

    use super::*;
    use crate::games::search;
    use crate::testing::{any_size, seeded};

    #[test]
    fn agrees_with_game_tree_search() {
        for (n, least_move) in search::take_away(700, 2) {
            assert_eq!(is_fibonacci(n), least_move.is_none(), "n = {n}");
        }
    }

    #[test]
    fn agrees_with_the_sequence_around_terms_and_powers_of_two() {
        let terms: Vec<u64> = numbers().collect();
        for centre in numbers().chain((0..64).map(|bits| 1 << bits)) {
            for n in centre.saturating_sub(2)..=centre + 2 {
                assert_eq!(is_fibonacci(n), terms.contains(&n), "n = {n}");
                assert!(
                    u32::try_from(n).is_err() || is_small_fibonacci(n as u32) == terms.contains(&n),
                    "n = {n}"
                );
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(5_000))]

        #[test]
        fn small_numbers_agree_with_the_sequence(n in any_size(32)) {
            prop_assert_eq!(is_small_fibonacci(n as u32), numbers().any(|term| term == n));
        }
    }
}
