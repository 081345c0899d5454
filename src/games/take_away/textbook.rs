//! The usual solution: rebuild every term for each case. O(k log n) time and memory.

use super::LOSE;

/// The terms of `k`, up to the first that is at least `n`.
pub fn terms(n: u64, k: u64) -> Vec<u64> {
    let mut terms = vec![1u64];
    let (mut last, mut step) = (1, 0);
    while last < n {
        while terms[step].saturating_mul(k) < last {
            step += 1;
        }
        last += terms[step];
        terms.push(last);
    }
    terms
}

/// The smallest of `terms` in the greedy sum for `n`, or [`LOSE`] if `n` is one of them.
pub fn least_move_among(terms: &[u64], n: u64) -> u64 {
    let (mut left, mut smallest) = (n, n);
    while let Some(&term) = terms[..terms.partition_point(|&term| term <= left)].last() {
        left -= term;
        smallest = term;
        if left >= term {
            // Only a list that stops short of `n` lets a term fit twice.
            left %= term;
        }
    }
    if smallest == n { LOSE } else { smallest }
}

/// The least winning move or [`LOSE`].
pub fn least_move(n: u64, k: u64) -> u64 {
    least_move_among(&terms(n, k), n)
}
