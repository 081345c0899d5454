//! Columns of unfinished cases, and their splitting without branches.

use crate::cpu::Cpu;

/// The most cases in a queue: few enough that all columns stay in the first-level cache.
pub const CAPACITY: usize = 1 << SLOT_BITS;
const SLOT_BITS: u32 = 10;
/// Vector stores write up to this many lanes at a time, so each column has that many to spare.
const LANES: usize = 16;

/// One number for each case of a queue.
pub type Column = [u32; CAPACITY + LANES];
pub const EMPTY_COLUMN: Column = [0; CAPACITY + LANES];

/// The places that [`for_each_unrolled`] visits at a time.
pub const UNROLL: usize = 8;

/// Visits the first `len` places of a column and a few spare ones, with no bounds checks and few
/// loop tests. That halves the instructions of a loop that cannot be a vector loop.
#[inline(always)]
pub fn for_each_unrolled(len: usize, mut visit: impl FnMut(usize)) {
    for group in 0..len.min(CAPACITY).div_ceil(UNROLL) {
        for place in 0..UNROLL {
            visit(group * UNROLL % CAPACITY + place);
        }
    }
}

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

    /// Appends the cases of `from` whose entry in `routes` is `wanted`.
    pub fn take(&mut self, cpu: Cpu, from: &Self, routes: &Column, wanted: u32) {
        let done = match cpu {
            Cpu::Baseline => 0,
            #[cfg(target_arch = "x86_64")]
            cpu => x86::take(cpu, self, from, routes, wanted),
        };
        for (index, &route) in routes[..from.len].iter().enumerate().skip(done) {
            self.stones[self.len] = from.stones[index];
            self.tags[self.len] = from.tags[index];
            self.len += usize::from(route == wanted);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Column, Queue};
    use crate::cpu::{Cpu, SET_BITS};

    /// Does [`Queue::take`] if there is a kernel for `cpu`, and returns how many cases it did.
    #[allow(unsafe_code)]
    pub fn take(cpu: Cpu, to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) -> usize {
        match cpu {
            Cpu::Baseline => return 0,
            // SAFETY: the value in the variant proves that the CPU has the kernel's features.
            Cpu::Avx2(_) => unsafe { take_avx2(to, from, routes, wanted) },
            // SAFETY: as above.
            Cpu::Avx512(_) => unsafe { take_avx512(to, from, routes, wanted) },
        }
        from.len
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn take_avx2(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) {
        let matches = |routes| {
            let matches = _mm256_cmpeq_epi32(cast(routes), _mm256_set1_epi32(wanted as i32));
            _mm256_movemask_ps(_mm256_castsi256_ps(matches)) as u32
        };
        take_vectors::<8>(to, from, routes, matches, |mask, lanes| {
            let order = _mm256_cvtepu8_epi32(cast([SET_BITS[usize::from(mask as u8)], 0]));
            cast(_mm256_permutevar8x32_epi32(cast(lanes), order))
        });
    }

    #[target_feature(enable = "avx512f,popcnt")]
    fn take_avx512(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) {
        let matches =
            |routes| _mm512_cmpeq_epi32_mask(cast(routes), _mm512_set1_epi32(wanted as i32)).into();
        take_vectors::<16>(to, from, routes, matches, |mask, lanes| {
            cast(_mm512_maskz_compress_epi32(mask as u16, cast(lanes)))
        });
    }

    #[inline(always)]
    fn take_vectors<const LANES: usize>(
        to: &mut Queue,
        from: &Queue,
        routes: &Column,
        matches: impl Fn([u32; LANES]) -> u32,
        pack: impl Fn(u32, [u32; LANES]) -> [u32; LANES],
    ) {
        let [routes, stones, tags] = [routes, &from.stones, &from.tags]
            .map(|column| column[..from.len.next_multiple_of(LANES)].as_chunks::<LANES>().0);
        let mut len = to.len;
        for (index, ((&route, &stones), &tags)) in routes.iter().zip(stones).zip(tags).enumerate() {
            let live = (from.len - index * LANES).min(LANES);
            let mask = matches(route) & ((1 << live) - 1);
            let (stones, tags) = (pack(mask, stones), pack(mask, tags));
            to.stones[len..len + LANES].copy_from_slice(&stones);
            to.tags[len..len + LANES].copy_from_slice(&tags);
            len += mask.count_ones() as usize;
        }
        to.len = len;
    }
}
