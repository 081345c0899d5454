//! How far the 32-bit tables reach, and how far apart their entries lie.

use super::arena::LINE_WORDS;
use super::{Checkpoints, Kind, Ladder, Offsets, Route};

/// The largest `n` of any scale: vector units compare and convert signed lanes.
pub const MAX_N: u64 = i32::MAX as u64;
/// The largest `k` of any scale: it shares a lane with the place of its case.
pub const MAX_K: u64 = (1 << 22) - 1;
/// The bits for that place, where `k` leaves so many.
pub const MOST_SLOT_BITS: u32 = 12;
/// A lookup works up to 2^this times as long as at the finest spacing.
const WIDEST_SPACING: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub max_n: u32,
    pub max_k: u32,
    /// The largest `k` that has a [`Ladder`].
    pub max_ladder_k: u32,
    /// Each step of this halves the entries of [`Offsets`] and [`Checkpoints`].
    pub spacing: u32,
    /// The bits of a [tag](Self::tag) that hold a slot.
    pub slot_bits: u32,
}

impl Scale {
    /// The scale of the judge's limits.
    pub fn first(memory: usize) -> Self {
        Self::fitting(100_000_000, 100_000, memory)
    }

    /// A scale that also holds `n` and `k`. Rounding up keeps the number of such changes small.
    pub fn widened(self, n: u32, k: u32, memory: usize) -> Self {
        let widen = |max: u32, value: u32| {
            if value > max { u32::MAX >> value.leading_zeros() } else { max }
        };
        Self::fitting(widen(self.max_n, n), widen(self.max_k, k), memory)
    }

    /// The finest spacing at which every table fits in `memory`, or else the widest.
    fn fitting(max_n: u32, max_k: u32, memory: usize) -> Self {
        // Checkpoints need n <= k^3, and more values of k than a bucket has terms.
        let mut ends_of_groups = (512u32..).step_by(Checkpoints::GROUP as usize);
        let max_ladder_k = ends_of_groups.find(|k| k.pow(3) >= max_n).expect("cubes grow");
        let slot_bits = max_k.leading_zeros().min(MOST_SLOT_BITS);
        let at = |spacing| Self { max_n, max_k, max_ladder_k, spacing, slot_bits };
        (0..WIDEST_SPACING).map(at).find(|it| it.bytes() <= memory).unwrap_or(at(WIDEST_SPACING))
    }

    /// The size of an arena with every table.
    pub fn bytes(self) -> usize {
        fn words<K: Kind>(scale: Scale, first_k: u32, last_k: u32) -> usize {
            let groups = (first_k..=last_k).step_by(K::GROUP as usize);
            groups.map(|k| K::words(scale, k).next_multiple_of(LINE_WORDS)).sum()
        }
        let tables = words::<Ladder>(self, 1, self.max_ladder_k)
            + words::<Offsets>(self, self.max_ladder_k + 1, self.max_k)
            + words::<Checkpoints>(self, self.max_ladder_k + 1, self.max_n.isqrt());
        (LINE_WORDS + tables) * size_of::<u32>()
    }

    /// A case's `k` and the place of its answer, packed so that they move as one lane.
    #[inline(always)]
    pub fn tag(self, k: u32, slot: u32) -> u32 {
        k << self.slot_bits | slot
    }

    #[inline(always)]
    pub fn k_of(self, tag: u32) -> u32 {
        tag >> self.slot_bits
    }

    #[inline(always)]
    pub fn slot_of(self, tag: u32) -> usize {
        (tag & !(u32::MAX << self.slot_bits)) as usize
    }

    #[inline(always)]
    pub fn holds(self, n: u64, k: u64) -> bool {
        (n.wrapping_sub(1) < self.max_n.into()) & (k.wrapping_sub(1) < self.max_k.into())
    }

    #[inline(always)]
    pub fn route(self, n: u32, k: u32) -> Route {
        // From here on k(k + 1) is above every n; the cap keeps it within 32 bits.
        let capped = k.min(MAX_N.isqrt() as u32 + 1);
        // Vector units compare signed lanes, where what is past every scale is negative.
        let (n, k) = (n as i32, k as i32);
        if (n.min(k) < 1) | (n > self.max_n as i32) | (k > self.max_k as i32) {
            Route::Beyond
        } else if n - 1 <= k {
            Route::Finished
        } else if k == 1 {
            Route::LowestBit
        } else if k <= self.max_ladder_k as i32 {
            Route::Ladder
        } else if n as u32 <= capped * (capped + 1) {
            Route::Offsets
        } else {
            Route::Checkpoints
        }
    }
}
