//! Columns of unfinished cases, and their splitting without branches.

use super::tables::MOST_SLOT_BITS;
use crate::cpu::{Aligned, Cpu};

/// The most cases in a queue: enough that the wait for its first table entries counts for little.
pub const CAPACITY: usize = 1 << MOST_SLOT_BITS;
/// The most cases that are worked on as one group. Each column has that many places to spare.
pub const LARGEST_GROUP: usize = 32;

/// One number for each case of a queue.
pub type Column = Aligned<[u32; CAPACITY + LARGEST_GROUP]>;

impl Column {
    pub const EMPTY: Self = Self([0; _]);

    #[inline(always)]
    pub fn group<const LANES: usize>(&mut self, index: usize) -> &mut [u32; LANES] {
        &mut self.as_chunks_mut().0[index]
    }
}

/// Cases in columns: the stones still to account for, and a [tag](super::tables::Scale::tag).
#[derive(Debug)]
pub struct Queue {
    pub stones: Column,
    pub tags: Column,
    pub len: usize,
}

impl Queue {
    pub const EMPTY: Self = Self { stones: Column::EMPTY, tags: Column::EMPTY, len: 0 };

    /// Repeats the last case in the spare lanes after it.
    #[inline(always)]
    pub fn fill_last_group<const LANES: usize>(&mut self) {
        for column in [&mut self.stones, &mut self.tags] {
            let last = column[self.len.saturating_sub(1)];
            column[self.len..][..LANES].fill(last);
        }
    }

    /// Appends the cases of `from` whose entry in `routes` is `wanted`.
    #[allow(unsafe_code)]
    pub fn take(&mut self, cpu: Cpu, from: &Self, routes: &Column, wanted: u32) {
        match cpu {
            Cpu::Baseline => {
                self.take_vectors(from, routes, |[route]| u32::from(route == wanted), |_, one| one)
            }
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the value in the variant proves that the CPU has the kernel's features.
            Cpu::Avx2(_) => unsafe { x86::take_avx2(self, from, routes, wanted) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Cpu::Avx512(_) => unsafe { x86::take_avx512(self, from, routes, wanted) },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as above.
            Cpu::Neon(_) => unsafe { neon::take(self, from, routes, wanted) },
        }
    }

    /// `matches` gives a bit for each wanted lane, and `pack` moves those lanes to the front.
    #[inline(always)]
    fn take_vectors<const LANES: usize>(
        &mut self,
        from: &Self,
        routes: &Column,
        matches: impl Fn([u32; LANES]) -> u32,
        pack: impl Fn(u32, [u32; LANES]) -> [u32; LANES],
    ) {
        let [routes, stones, tags] = [routes, &from.stones, &from.tags]
            .map(|column| column[..from.len.next_multiple_of(LANES)].as_chunks::<LANES>().0);
        let (mut len, mut mask) = (self.len, 0);
        for ((&route, &stones), &tags) in routes.iter().zip(stones).zip(tags) {
            mask = matches(route);
            let at = len.min(CAPACITY);
            self.stones[at..at + LANES].copy_from_slice(&pack(mask, stones));
            self.tags[at..at + LANES].copy_from_slice(&pack(mask, tags));
            len += mask.count_ones() as usize;
        }
        // The last vector's spare lanes were packed last.
        let live = LANES - (from.len.next_multiple_of(LANES) - from.len);
        self.len = len - (mask >> live).count_ones() as usize;
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::*;

    use bytemuck::cast;

    use super::{Column, Queue};
    use crate::cpu::SET_BITS;

    #[target_feature(enable = "neon")]
    pub fn take(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) {
        /// For each mask, the bytes of its lanes.
        static ORDERS: [[u32; 4]; 16] = {
            let (mut orders, mut cell) = ([[0; 4]; 16], 0);
            while cell < 64 {
                let lane = SET_BITS[cell / 4].to_le_bytes()[cell % 4] as u32;
                orders[cell / 4][cell % 4] = 0x0302_0100 + 0x0404_0404 * lane;
                cell += 1;
            }
            orders
        };
        let matches = |routes: [u32; 4]| {
            vaddvq_u32(vandq_u32(vceqq_u32(cast(routes), vdupq_n_u32(wanted)), cast([1, 2, 4, 8])))
        };
        to.take_vectors(from, routes, matches, |mask, lanes| {
            cast(vqtbl1q_u8(cast(lanes), cast(ORDERS[mask as usize % 16])))
        });
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Column, Queue};
    use crate::cpu::SET_BITS;

    #[target_feature(enable = "avx2,popcnt")]
    pub fn take_avx2(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) {
        let matches = |routes| {
            let matches = _mm256_cmpeq_epi32(cast(routes), _mm256_set1_epi32(wanted as i32));
            _mm256_movemask_ps(_mm256_castsi256_ps(matches)) as u32
        };
        to.take_vectors::<8>(from, routes, matches, |mask, lanes| {
            let order = _mm256_cvtepu8_epi32(cast([SET_BITS[usize::from(mask as u8)], 0]));
            cast(_mm256_permutevar8x32_epi32(cast(lanes), order))
        });
    }

    #[target_feature(enable = "avx512f,popcnt")]
    pub fn take_avx512(to: &mut Queue, from: &Queue, routes: &Column, wanted: u32) {
        let matches =
            |routes| _mm512_cmpeq_epi32_mask(cast(routes), _mm512_set1_epi32(wanted as i32)).into();
        to.take_vectors::<16>(from, routes, matches, |mask, lanes| {
            cast(_mm512_maskz_compress_epi32(mask as u16, cast(lanes)))
        });
    }
}
