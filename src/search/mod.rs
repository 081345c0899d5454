//! Looks for legal files with some property.
//!
//! `sources` draw files, `mutate` derives more from a `corpus`, and `shrink` derives smaller ones.
//! Each is put to the one cached [`Evaluator`]. `run` plays rounds in parallel, and each of the `aims`
//! says what it wants of them.

mod aims;
mod corpus;
mod evaluate;
mod minimize;
mod mutate;
mod passes;
mod patience;
mod replay;
mod run;
mod shrink;
mod sources;
#[cfg(test)]
mod tests;

pub use aims::{Seeker, Sought, Stress, StressBudget, StressEvent, find_answer};
pub use evaluate::Evaluator;
pub use minimize::{Counterexample, FileSize};
pub use passes::Passes;
pub use sources::{FILES_AT_BOUNDS, file_at_bounds, has_open_count};

use crate::generate::GenerateError;
use crate::referee::RefereeError;

/// Why a search gives no verdict.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Referee(#[from] RefereeError),
    #[error(transparent)]
    Generate(#[from] GenerateError),
    /// A pass would have meant nothing, for this reason.
    #[error("{0}")]
    Untested(&'static str),
}
