//! The numbers in the statement, for the frozen profiles and the models of mistakes.

use crate::task::Bounds;

pub const PILE: Bounds = Bounds::new(1, 100_000);
pub const PILES: Bounds = Bounds::new(1, 50);
pub const CASES: Bounds = Bounds::new(1, 150);
