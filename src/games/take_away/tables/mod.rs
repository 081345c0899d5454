//! Tables that give a remainder in O(1).
//!
//! Within the judge's limits three kinds cover every `(n, k)` in about 130 MB, where flat lists
//! of terms would take 160 GB:
//!
//! | Kind | Serves | Stores |
//! |---|---|---|
//! | [`Ladder`] | `k <= 512` | every term, indexed by the top bits of `n` |
//! | [`Offsets`] | larger `k`, `n <= k(k + 1)` | where every few runs start |
//! | [`Checkpoints`] | larger `k`, `n > k(k + 1)` | a term and its step, every few terms |
//!
//! Past the limits, [`WideTables`] keeps sorted runs for the values of `k` that repeat.

mod arena;
mod buckets;
mod budget;
mod checkpoints;
mod ladder;
mod offsets;
mod shelves;
mod wide;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use budget::Budget;
pub use checkpoints::Checkpoints;
pub use ladder::Ladder;
pub use offsets::Offsets;
pub use shelves::Shelves;
pub use wide::WideTables;

/// The largest `n` of the 32-bit tables.
pub const MAX_N: u64 = 100_000_000;
/// The largest `k` of the 32-bit tables.
pub const MAX_K: u64 = 100_000;
/// The largest `k` that has a [`Ladder`].
const MAX_LADDER_K: u32 = 512;

/// The kind of table that a case needs next. Each is a bit, so that a set of them is one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Route {
    /// The pile is a term already.
    Finished = 0,
    Ladder = 1,
    Offsets = 2,
    Checkpoints = 4,
}

impl Route {
    #[inline(always)]
    pub fn of(n: u32, k: u32) -> Self {
        // From 10,000 on, k(k + 1) is above every n; the cap keeps it within 32 bits.
        let capped = k.min(10_000);
        if n <= k + 1 {
            Self::Finished
        } else if k <= MAX_LADDER_K {
            Self::Ladder
        } else if n <= capped * (capped + 1) {
            Self::Offsets
        } else {
            Self::Checkpoints
        }
    }
}

/// A layout of 32-bit words that answers the cases of one [`Route`].
///
/// `cell` and `remainder` run in vector lanes, so they have no branches and no integer division.
pub trait Kind {
    const ROUTE: Route;
    /// How many consecutive values of `k`, counted from 1, share a table.
    const GROUP: u32;

    /// The size in words of the table whose group starts at `first_k`.
    fn words(first_k: u32) -> usize;

    /// Writes the table whose group starts at `first_k`.
    fn build(first_k: u32, table: &[AtomicU32]);

    /// Where in its table a case's words are.
    fn cell(n: u32, k: u32) -> u32;

    /// Loads the words at `address` that this kind needs.
    #[inline(always)]
    fn load(arena: &[AtomicU32], address: u32, low: &mut u32, high: &mut u32) {
        *high = arena[address as usize + 1].load(Relaxed);
        *low = arena[address as usize].load(Relaxed);
    }

    /// What is left of `n` after taking the largest term. Other words than the case's own give a
    /// meaningless result, but no panic.
    fn remainder(n: u32, k: u32, words: [u32; 2]) -> u32;
}

/// `value`, which is below 2^31, as the nearest float. Vector units convert only signed lanes.
#[inline(always)]
fn to_float(value: u32) -> f32 {
    value as i32 as f32
}

/// `value`, from 0 to 2^23, as the nearest integer. An `as` cast saturates, which stays scalar.
#[inline(always)]
fn to_integer(value: f32) -> u32 {
    const UNIT_PRECISION: f32 = (1 << 23) as f32;
    (value + UNIT_PRECISION).to_bits().wrapping_sub(UNIT_PRECISION.to_bits())
}
