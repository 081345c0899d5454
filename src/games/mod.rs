//! The three games as plain functions: numbers in, numbers out.
//!
//! ```
//! use stonemill::games::{fibonacci_nim, stone_game_ii, take_away};
//!
//! assert_eq!(take_away(19, 3)?, Some(4)); // take 4 stones
//! assert_eq!(take_away(34, 2)?, None); // every move loses
//! assert!(fibonacci_nim(10_000)?);
//! assert!(!stone_game_ii(&[1, 2])?);
//! # Ok::<(), stonemill::games::OutOfRange>(())
//! ```

pub(crate) mod fibonacci;
#[cfg(test)]
mod search;
pub(crate) mod splitting;
pub(crate) mod take_away;

/// The largest pile, and the largest `k`, that the games accept: 10^18.
pub const MAX_VALUE: u64 = 1_000_000_000_000_000_000;

/// Why a position gets no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutOfRange {
    /// A pile or `k` is 0 or above [`MAX_VALUE`].
    #[error("{0} is outside the range 1 to 10^18")]
    Value(u64),
    /// Both `k` and `n / k` are above 10^6.
    #[error("k and n/k are both above 10^6, where one case can take billions of steps")]
    TooCostly,
}

fn in_range(value: u64) -> Result<(), OutOfRange> {
    match value {
        1..=MAX_VALUE => Ok(()),
        _ => Err(OutOfRange::Value(value)),
    }
}

/// The least winning first move of k-times take-away (UVa 1567), or `None` if every move loses.
///
/// From a pile of `n` the first player takes 1 to `n - 1` stones. After that a player takes at
/// most `k` times what the opponent just took. Whoever takes the last stone wins.
///
/// A call takes O(log n) memory and O(n / k) steps while `n <= k²`, O(k log n) beyond. For many
/// cases, [`Uva1567`](crate::Uva1567) shares tables among them.
///
/// # Errors
///
/// `n` or `k` is outside 1 to 10^18, or both `k` and `n / k` are above 10^6.
pub fn take_away(n: u64, k: u64) -> Result<Option<u64>, OutOfRange> {
    take_away::admit(n, k)?;
    Ok(Some(take_away::least_move(n, k)).filter(|&stones| stones != take_away::LOSE))
}

/// Whether the first player wins Fibonacci nim (HDU 2516): take-away with `k = 2`. O(1).
///
/// # Errors
///
/// `n` is outside 1 to 10^18.
pub fn fibonacci_nim(n: u64) -> Result<bool, OutOfRange> {
    in_range(n)?;
    Ok(!fibonacci::is_fibonacci(n))
}

/// Whether the first player wins Stone Game II (HDU 4388). O(number of piles).
///
/// A move picks a pile of `n`, leaves `k` in it with `0 < k < n` and `k xor n < n`, and adds a
/// pile of `k xor n`. Once a game each player may add `2k xor n` instead, if that is not 0.
/// Who cannot move loses.
///
/// # Errors
///
/// A pile is outside 1 to 10^18.
pub fn stone_game_ii(piles: &[u64]) -> Result<bool, OutOfRange> {
    piles.iter().try_for_each(|&pile| in_range(pile))?;
    Ok(splitting::first_player_wins(piles))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_out_of_range_are_refused() {
        assert_eq!(take_away(0, 1), Err(OutOfRange::Value(0)));
        assert_eq!(take_away(5, u64::MAX), Err(OutOfRange::Value(u64::MAX)));
        assert_eq!(take_away(MAX_VALUE, 1_000_001), Err(OutOfRange::TooCostly));
        assert_eq!(fibonacci_nim(0), Err(OutOfRange::Value(0)));
        assert_eq!(stone_game_ii(&[3, 0]), Err(OutOfRange::Value(0)));
    }
}
