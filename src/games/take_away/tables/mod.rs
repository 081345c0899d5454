//! Tables that give a remainder in O(1).
//!
//! Three kinds cover every `(n, k)` of a [`Scale`]. For the judge's limits they take about 100 MB,
//! where flat lists of terms would take 160 GB:
//!
//! | Kind | Serves | Stores |
//! |---|---|---|
//! | [`Ladder`] | small `k` | every term, indexed by the top bits of `n` |
//! | [`Offsets`] | larger `k`, `n <= k(k + 1)` | where every few runs start |
//! | [`Checkpoints`] | larger `k`, `n > k(k + 1)` | a term and its step, every few terms |
//!
//! Past 32 bits, [`WideTables`] keeps some of the runs that cases have walked. Both kinds of table
//! keep fewer entries as memory gets short, so time grows smoothly.

mod arena;
mod buckets;
mod budget;
mod checkpoints;
mod index;
mod ladder;
mod offsets;
mod scale;
mod wide;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use budget::Budget;
pub use checkpoints::Checkpoints;
pub use index::TableIndex;
pub use ladder::Ladder;
pub use offsets::Offsets;
pub use scale::{MAX_K, MAX_N, MOST_SLOT_BITS, Scale};
pub use wide::WideTables;

/// What a case needs next. Each is a bit, so that a set of them is one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Route {
    /// The pile is a term already.
    Finished = 0,
    Ladder = 1,
    Offsets = 2,
    Checkpoints = 4,
    /// The terms of k = 1 are the powers of two, which would take a ladder the most rounds.
    LowestBit = 8,
    /// The scale does not hold the case.
    Beyond = 16,
}

/// A layout of 32-bit words that answers the cases of one [`Route`].
///
/// A lookup runs in vector lanes, so it has no branches and no integer division.
pub trait Kind {
    const ROUTE: Route;
    /// How many consecutive values of `k`, counted from 1, share a table.
    const GROUP: u32;
    /// Whether a case's two words may lie in two cache lines.
    const MAY_STRADDLE: bool = false;

    /// The size in words of the table whose group starts at `first_k`.
    fn words(scale: Scale, first_k: u32) -> usize;

    /// Writes the table whose group starts at `first_k`.
    fn build(scale: Scale, first_k: u32, table: &[AtomicU32]);

    /// Where in its table a case's words are, and its high word if [`load`](Self::load) gives none.
    fn cell(scale: Scale, n: u32, k: u32) -> (u32, u32);

    /// How many entries of the finest spacing each of its own stands for.
    #[inline(always)]
    fn passes(scale: Scale) -> u32 {
        1 << scale.spacing
    }

    /// Loads the words at `address` that this kind needs.
    #[inline(always)]
    fn load(arena: &[AtomicU32], address: u32, low: &mut u32, high: &mut u32) {
        let words = &arena[address as usize..address as usize + 2];
        (*low, *high) = (words[0].load(Relaxed), words[1].load(Relaxed));
    }

    /// Replaces each of `n` with what its largest term leaves. Other words than a case's own give
    /// a meaningless result, but no panic.
    fn take_terms<const LANES: usize>(
        scale: Scale,
        n: &mut [u32; LANES],
        k: &[u32; LANES],
        words: [[u32; LANES]; 2],
    );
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
