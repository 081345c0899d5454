//! Random numbers that are the same on every machine and in every release.
//!
//! Sampling is done here in integers, because `rand` may change its own between versions and
//! floating-point functions differ between systems.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::Bounds;

/// One of the independent streams of a seed.
#[derive(Debug)]
pub struct Random {
    seed: u64,
    generator: Xoshiro256PlusPlus,
}

impl Random {
    /// The start of a stream.
    pub fn new(seed: u64, stream: u64) -> Self {
        let key = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self { seed, generator: Xoshiro256PlusPlus::seed_from_u64(key ^ stream) }
    }

    /// A stream that is the same for all streams of this seed.
    pub fn shared(&self) -> Self {
        Self::new(self.seed, u64::MAX)
    }

    /// Uniform below `count`, to within `count / 2^64`.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.generator.next_u64()) * u128::from(count)) >> 64) as u64
    }

    /// Uniform within `bounds`.
    #[inline(always)]
    pub fn uniform(&mut self, bounds: Bounds) -> u64 {
        bounds.min + self.below(bounds.max - bounds.min + 1)
    }

    /// The whole part of a number whose logarithm is uniform. The bounds are from 1 to 2^40.
    pub fn log_uniform(&mut self, bounds: Bounds) -> u64 {
        const FRACTION_BITS: u64 = 16;
        let octaves = Bounds::new(bounds.min.ilog2().into(), bounds.max.ilog2().into());
        loop {
            let low = 1 << (self.uniform(octaves) + FRACTION_BITS);
            let candidate = low + self.below(low);
            // Keeping it with a chance of low / candidate bends a flat density into 1 / x.
            if self.below(candidate) < low && bounds.contains(candidate >> FRACTION_BITS) {
                return candidate >> FRACTION_BITS;
            }
        }
    }

    /// A bound or its neighbour, a uniform value or a log-uniform one.
    pub fn any_scale(&mut self, bounds: Bounds) -> u64 {
        match self.below(8) {
            0 => bounds.min + self.below(3),
            1 => bounds.max - self.below(4) / 3,
            2 | 3 => self.uniform(bounds),
            _ => self.log_uniform(bounds),
        }
    }

    /// `value` plus or minus 1 or 2, within `bounds`.
    pub fn beside(&mut self, value: u64, bounds: Bounds) -> u64 {
        bounds.clamp(value.saturating_add_signed(*self.pick(&[-2, -1, -1, 1, 1, 2])))
    }

    /// One of `choices`, which are not empty.
    #[inline(always)]
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u64) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_decade_gets_an_equal_share_of_log_uniform_values() {
        let (mut random, mut decades) = (Random::new(1, 0), [0; 5]);
        for _ in 0..100_000 {
            decades[random.log_uniform(Bounds::new(1, 99_999)).ilog10() as usize] += 1;
        }
        assert!(decades.iter().all(|count| (19_400..20_600).contains(count)), "{decades:?}");
    }
}
