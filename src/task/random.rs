//! Random numbers that are the same on every machine and in every release.
//!
//! Sampling is done here in integers, because `rand` may change its own between versions and
//! floating-point functions differ between systems.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The least and the greatest value to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: u64,
    pub max: u64,
}

impl Bounds {
    pub const fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    #[inline(always)]
    pub fn contains(self, value: u64) -> bool {
        value.wrapping_sub(self.min) <= self.max - self.min
    }

    pub fn clamp(self, value: u64) -> u64 {
        value.clamp(self.min, self.max)
    }
}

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
        match (bounds.max - bounds.min).checked_add(1) {
            Some(count) => bounds.min + self.below(count),
            None => self.generator.next_u64(),
        }
    }

    /// The whole part of a number whose logarithm is uniform. From 0, it is one less than from 1.
    #[inline(always)]
    pub fn log_uniform(&mut self, bounds: Bounds) -> u64 {
        let shift = u64::from(bounds.min == 0);
        let bounds = Bounds::new(bounds.min + shift, bounds.max.saturating_add(shift));
        if bounds.max / 2 < bounds.min {
            // Within an octave the density is nearly flat, and nearly every candidate could miss.
            return self.uniform(bounds) - shift;
        }
        let fraction_bits = u64::from(bounds.max.leading_zeros()).min(16);
        let octaves = Bounds::new(bounds.min.ilog2().into(), bounds.max.ilog2().into());
        loop {
            let low = 1 << (self.uniform(octaves) + fraction_bits);
            let candidate = low + self.below(low);
            // Keeping it with a chance of low / candidate bends a flat density into 1 / x.
            if (self.below(candidate) < low) & bounds.contains(candidate >> fraction_bits) {
                return (candidate >> fraction_bits) - shift;
            }
        }
    }

    /// A bound or its neighbour, a uniform value or a log-uniform one.
    pub fn any_scale(&mut self, bounds: Bounds) -> u64 {
        match self.below(8) {
            0 => bounds.clamp(bounds.min.saturating_add(self.below(3))),
            1 => bounds.clamp(bounds.max.saturating_sub(self.below(4) / 3)),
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

    /// True once in so many times.
    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_draw_stays_within_any_bounds() {
        let (mut random, ends) =
            (Random::new(1, 0), [0, 1, 2, 1 << 40, (1 << 40) + 1, u64::MAX - 1, u64::MAX]);
        for (index, &min) in ends.iter().enumerate() {
            for bounds in ends[index..].iter().map(|&max| Bounds::new(min, max)) {
                for draw in [Random::uniform, Random::log_uniform, Random::any_scale] {
                    let drawn: Vec<u64> = (0..100).map(|_| draw(&mut random, bounds)).collect();
                    assert!(drawn.iter().all(|&value| bounds.contains(value)), "{bounds:?}");
                    assert_eq!(drawn.iter().any(|&value| value != drawn[0]), min < bounds.max);
                }
            }
        }
    }

    #[test]
    fn each_decade_gets_an_equal_share_of_log_uniform_values() {
        let (mut random, mut decades) = (Random::new(1, 0), [0; 5]);
        for _ in 0..100_000 {
            decades[random.log_uniform(Bounds::new(1, 99_999)).ilog10() as usize] += 1;
        }
        assert!(decades.iter().all(|count| (19_400..20_600).contains(count)), "{decades:?}");
    }
}
