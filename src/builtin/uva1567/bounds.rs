//! The numbers in the statement, for the frozen profiles and the models of mistakes.

use crate::task::Bounds;

pub const N: Bounds = Bounds::new(2, 100_000_000);
pub const K: Bounds = Bounds::new(1, 100_000);
pub const CASES: Bounds = Bounds::new(1, 20);
/// From here on, a 32-bit float cannot hold every whole number.
pub const FLOAT_EXACT: u64 = 1 << f32::MANTISSA_DIGITS;
