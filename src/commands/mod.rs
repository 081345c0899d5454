//! Commands compose the engines: options in, a report out. None imports another.

pub mod audit;
pub mod bench;
pub mod build;
pub mod describe;
