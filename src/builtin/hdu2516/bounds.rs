//! The numbers in the statement, for the frozen profiles and the models of mistakes.

use crate::task::Bounds;

pub const N: Bounds = Bounds::new(2, (1 << 31) - 1);
/// The largest Fibonacci number within the limits.
pub const LAST_TERM: u64 = 1_836_311_903;
/// The first value that a table which wraps in 32 bits wrongly holds.
pub const FIRST_WRAPPED: u64 = 512_559_680;
