//! Buckets that grow with the pile, as the gaps between terms do.
//!
//! A bucket is the top bits of a number as a float, so finding it takes no search. With `bits`
//! bits of mantissa, a bucket is at most a 2^bits-th as wide as its lower bound. The gap after a
//! term is at least a k-th of that term, so a bucket holds at most `k / 2^bits` terms.

use super::to_float;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: u32 = 127;

/// The bucket of `n`.
#[inline(always)]
pub fn bucket(n: u32, bits: u32) -> u32 {
    // Clearing the first bit that the float drops stops it rounding up into the next bucket.
    let rounds_down = n & !(n >> f32::MANTISSA_DIGITS);
    to_float(rounds_down).to_bits() >> (MANTISSA_BITS - bits)
}

/// The lower bound of a bucket, rounded down.
#[inline(always)]
pub fn lower_bound(bucket: u32, bits: u32) -> u32 {
    f32::from_bits(bucket << (MANTISSA_BITS - bits)) as u32
}

/// The fewest bits that leave at most one term of `k` in a bucket: log2(k), rounded up.
#[inline(always)]
pub fn bits_for_one_term(k: u32) -> u32 {
    (to_float(2 * k - 1).to_bits() >> MANTISSA_BITS) - EXPONENT_BIAS
}
