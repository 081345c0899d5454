//! Columns of unfinished cases, and their splitting without branches.

use crate::cpu::Cpu;

/// The most cases in a queue: few enough that all columns stay in the first-level cache.
pub const CAPACITY: usize = 1 << SLOT_BITS;
const SLOT_BITS: u32 = 9;
/// Vector stores write this many lanes at a time, so each column has that many to spare.
const LANES: usize = 8;

/// One number for each case of a queue.
pub type Column = [u32; CAPACITY + LANES];
pub const EMPTY_COLUMN: Column = [0; CAPACITY + LANES];

/// A case's `k` and the place of its answer, packed so that they move as one lane.
#[inline(always)]
pub fn tag(k: u32, slot: usize) -> u32 {
    k << SLOT_BITS | slot as u32
}

#[inline(always)]
pub fn k_of(tag: u32) -> u32 {
    tag >> SLOT_BITS
}

#[inline(always)]
pub fn slot_of(tag: u32) -> usize {
    tag as usize % CAPACITY
}

/// Cases in columns: the stones still to account for, and a [`tag`].
#[derive(Debug)]
pub struct Queue {
    pub stones: Column,
    pub tags: Column,
    pub len: usize,
}

impl Queue {
    pub const EMPTY: Self = Self { stones: EMPTY_COLUMN, tags: EMPTY_COLUMN, len: 0 };

    pub fn copy_from(&mut self, other: &Self) {
        self.len = other.len;
        self.stones[..other.len].copy_from_slice(&other.stones[..other.len]);
        self.tags[..other.len].copy_from_slice(&other.tags[..other.len]);
    }

    /// Appends the cases of `from` whose entry in `routes` is `wanted`.
    pub fn take(&mut self, cpu: Cpu, from: &Self, routes: &Column, wanted: u32) {
        let done = match cpu {
            Cpu::Baseline => 0,
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(avx2) => avx2::take(avx2, self, from, routes, wanted),
        };
        for (index, &route) in routes[..from.len].iter().enumerate().skip(done) {
            self.stones[self.len] = from.stones[index];
            self.tags[self.len] = from.tags[index];
            self.len += usize::from(route == wanted);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Column, LANES, Queue};
    use crate::cpu::{Avx2, SET_BITS};

    /// Does the whole vectors of [`Queue::take`], and returns how many cases that was.
    #[allow(unsafe_code)]
    pub fn take(_: Avx2, to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) -> usize {
        // SAFETY: the `Avx2` value proves that the CPU has the kernel's features.
        unsafe { kernel(to, from, routes, wanted) }
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn kernel(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) -> usize {
        let [routes, stones, tags] = [routes, &from.stones, &from.tags]
            .map(|column| column[..from.len].as_chunks::<LANES>().0);
        let mut len = to.len;
        for ((&route, &stones), &tags) in routes.iter().zip(stones).zip(tags) {
            let matches = _mm256_cmpeq_epi32(cast(route), _mm256_set1_epi32(wanted as i32));
            let mask = _mm256_movemask_ps(_mm256_castsi256_ps(matches)) as u8;
            let order = _mm256_cvtepu8_epi32(cast([SET_BITS[usize::from(mask)], 0]));
            let pack = |lanes| cast::<_, [u32; LANES]>(_mm256_permutevar8x32_epi32(lanes, order));
            to.stones[len..len + LANES].copy_from_slice(&pack(cast(stones)));
            to.tags[len..len + LANES].copy_from_slice(&pack(cast(tags)));
            len += mask.count_ones() as usize;
        }
        to.len = len;
        routes.len() * LANES
    }
}
