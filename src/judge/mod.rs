//! What a judge does with a problem: make tests, validate them, check answers, try programs.

pub mod audit;
pub mod bench;
pub mod check;
pub mod describe;
pub mod generate;
pub mod label;
pub mod referee;
pub mod shard;
mod shrink;
pub mod split;
pub mod stress;
pub mod suite;
mod tape;
pub mod tidy;
pub mod validate;
