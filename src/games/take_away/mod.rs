//! K-times take-away.
//!
//! The losing piles, or *terms*, start at 1, and the step after a term `a` is the least term that
//! is at least `a / k`. Write `n` greedily as a sum of terms: one term means a loss, and otherwise
//! the smallest term used is the least winning move.
//!
//! So all the work is one question, asked again of its own result: what *remainder* is left when
//! the largest term is taken from `n`? [`runs`] answers it with no table, [`tables`] in O(1), and
//! [`Solver`] for whole columns of cases. [`textbook`] is the plain version that they are all tested against.

mod lookup;
mod queue;
pub mod runs;
mod solver;
mod tables;
#[cfg(test)]
mod tests;
pub mod textbook;

pub use solver::Solver;
pub use tables::Budget;

use super::{OutOfRange, in_range};
use runs::Runs;

/// The answer that stands for a loss. A winning move is at least 1.
pub const LOSE: u64 = 0;

/// A case is refused when both `k` and `n / k` are above this.
const COSTLY: u64 = 1_000_000;

/// Checks that a case can be solved without overflow and within a fraction of a second.
pub fn admit(n: u64, k: u64) -> Result<(), OutOfRange> {
    in_range(n)?;
    in_range(k)?;
    if k > COSTLY && n / k > COSTLY {
        return Err(OutOfRange::TooCostly);
    }
    Ok(())
}

/// The least winning move or [`LOSE`], for an admitted case, with no table.
pub fn least_move(n: u64, k: u64) -> u64 {
    last_remainder(n, k, |n| Runs::new(k).seek(n).remainder(n))
}

/// The terms that make up `n`, largest first, for an admitted case.
pub fn greedy_sum(n: u64, k: u64) -> Vec<u64> {
    let mut terms = Vec::new();
    let mut left = n;
    while left > 0 {
        let [term, _] = terms_around(left, k);
        terms.push(term);
        left -= term;
    }
    terms
}

/// The largest term that is at most `n`, and the term after it, for an admitted case.
pub fn terms_around(n: u64, k: u64) -> [u64; 2] {
    Runs::new(k).seek(n).terms_around(n)
}

/// The last remainder of `n` that is not 0, which is the smallest term of its greedy sum.
fn last_remainder(mut n: u64, k: u64, mut remainder: impl FnMut(u64) -> u64) -> u64 {
    let mut last = LOSE;
    // Every pile up to k + 1 is a term.
    while n > k + 1 {
        n = remainder(n);
        if n > 0 {
            last = n;
        }
    }
    last
}
