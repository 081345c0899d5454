//! What a judge does with a problem: make tests, validate them, check answers, try programs.

pub mod audit;
pub mod bench;
pub mod check;
pub mod generate;
pub mod stress;
pub mod suite;
pub mod validate;
