//! For `n <= k(k + 1)`, where every number is a step.
//!
//! Run `s` then holds the terms among `k(s - 1) + 1 ..= ks`, a *block* of `k` numbers. Its first
//! term lies at offset `o[s]` in the block, with `o[1] = 0` and `o[s + 1] = (o[s] - k) mod s`.
//! That step can be undone: `o[s] = (o[s + 1] + k) mod s`. So the table stores every few
//! offsets in 16 bits, and a lookup steps forward or back from the nearest.
//! A row holds the offsets of a whole group of `k`, so that rows are built in vector lanes.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Kind, Route, Scale, to_float, to_integer};

/// Runs from one stored offset to the next, at the finest spacing.
const STRIDE: u32 = 16;
/// The values of `k` in a row, which makes it one cache line.
pub const GROUP: usize = 32;
const ROW_WORDS: usize = GROUP / 2;

#[derive(Debug)]
pub struct Offsets;

/// The offsets of one run for a group of consecutive `k`.
pub struct Row {
    first_k: u32,
    run: u32,
    pub offsets: [u16; GROUP],
}

impl Row {
    /// The row of run 1.
    pub fn new(first_k: u32) -> Self {
        Self { first_k, run: 1, offsets: [0; GROUP] }
    }

    /// Moves forward to `run`.
    #[inline(always)]
    pub fn seek(&mut self, run: u32) {
        while self.run < run {
            let step = self.run as u16;
            let first_residue = (self.first_k % self.run) as u16;
            // Of two candidates, the one out of range wraps to a large number.
            let reduce = |value: u16| value.min(value.wrapping_sub(step));
            for (offset, lane) in
                self.offsets.iter_mut().zip(LANE_RESIDUES[usize::from(step).min(GROUP)])
            {
                let (moved, is_negative) = offset.overflowing_sub(reduce(first_residue + lane));
                *offset = moved.wrapping_add(if is_negative { step } else { 0 });
            }
            self.run += 1;
        }
    }
}

/// Each lane's index modulo each step up to the size of a group.
static LANE_RESIDUES: [[u16; GROUP]; GROUP + 1] = {
    let mut residues = [[0; GROUP]; GROUP + 1];
    let mut cell = GROUP;
    while cell < GROUP * (GROUP + 1) {
        residues[cell / GROUP][cell % GROUP] = (cell % GROUP % (cell / GROUP)) as u16;
        cell += 1;
    }
    residues
};

/// How many whole blocks lie below `n`.
#[inline(always)]
fn blocks_below(n: u32, k: u32) -> u32 {
    // The nearest quotient is the wanted one or one more.
    let blocks = to_integer(to_float(n) / to_float(k));
    blocks - ((n - 1).wrapping_sub(blocks * k) >> 31)
}

#[inline(always)]
fn nearest_row(scale: Scale, blocks: u32) -> u32 {
    (blocks + ((STRIDE / 2) << scale.spacing)) >> (STRIDE.ilog2() + scale.spacing)
}

#[inline(always)]
fn run_of_row(scale: Scale, row: u32) -> u32 {
    (row << (STRIDE.ilog2() + scale.spacing)) + 1
}

impl Kind for Offsets {
    const ROUTE: Route = Route::Offsets;
    const GROUP: u32 = GROUP as u32;

    fn words(scale: Scale, first_k: u32) -> usize {
        let most_blocks = (scale.max_n / first_k).min(first_k + Self::GROUP);
        (nearest_row(scale, most_blocks) + 1) as usize * ROW_WORDS
    }

    #[inline(always)]
    fn build(scale: Scale, first_k: u32, table: &[AtomicU32]) {
        let mut row = Row::new(first_k);
        for (words, index) in table.as_chunks::<ROW_WORDS>().0.iter().zip(0..) {
            row.seek(run_of_row(scale, index));
            for (word, &[even, odd]) in words.iter().zip(row.offsets.as_chunks().0) {
                word.store(u32::from(even) | u32::from(odd) << 16, Relaxed);
            }
        }
    }

    #[inline(always)]
    fn cell(scale: Scale, n: u32, k: u32) -> (u32, u32) {
        let blocks = blocks_below(n, k);
        (nearest_row(scale, blocks) * ROW_WORDS as u32 + (k - 1) % Self::GROUP / 2, blocks)
    }

    #[inline(always)]
    fn load(arena: &[AtomicU32], address: u32, low: &mut u32, _: &mut u32) {
        *low = arena[address as usize].load(Relaxed);
    }

    /// Every float here is a whole number below 2^24, so the arithmetic is exact.
    #[inline(always)]
    fn take_terms<const LANES: usize>(
        scale: Scale,
        n: &mut [u32; LANES],
        k: &[u32; LANES],
        [pairs, blocks]: [[u32; LANES]; 2],
    ) {
        let [mut offsets, mut steps, mut turns, mut shifts, mut ways] = [[0.0; LANES]; 5];
        for i in 0..LANES {
            let stored_run = run_of_row(scale, nearest_row(scale, blocks[i]));
            // Going back, the steps stop one run short.
            let ahead = (blocks[i] + 1).wrapping_sub(stored_run) as i32;
            let back = ahead >> 31;
            offsets[i] = to_float((pairs[i] >> ((k[i] - 1) % 2 * 16)) & 0xffff);
            steps[i] = to_float(stored_run.wrapping_add_signed(back));
            turns[i] = (ahead ^ back) as f32;
            ways[i] = (back | 1) as f32;
            shifts[i] = to_float(k[i]) * ways[i];
        }
        for turn in 0..STRIDE / 2 * Self::passes(scale) - 1 {
            let turn = to_float(turn);
            // The lanes are the inner loop so that their divisions overlap.
            for i in 0..LANES {
                let moved = modulo(offsets[i] - shifts[i], steps[i]);
                offsets[i] = if turn < turns[i] { moved } else { offsets[i] };
                steps[i] += ways[i];
            }
        }
        for i in 0..LANES {
            let place = to_float(n[i] - 1 - blocks[i] * k[i]);
            // The next run's first term lies a whole number of steps on, so it serves as well.
            let past_term = place - offsets[i] + if shifts[i] < 0.0 { shifts[i] } else { 0.0 };
            let remainder = modulo(past_term, to_float(blocks[i] + 1));
            // Before the run's first term, `n` belongs to the last term of the run before.
            n[i] = to_integer(if remainder > place { remainder - 1.0 } else { remainder });
        }
    }
}

#[inline(always)]
fn modulo(value: f32, modulus: f32) -> f32 {
    value - (value / modulus).floor() * modulus
}
