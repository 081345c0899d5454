//! Looks for legal files with some property.
//!
//! A `supply` takes turns among the `sources` of files. One of those is `mutate`, which changes the
//! files that `feedback` has put in the `corpus`. `run` plays rounds in parallel, each of the `aims`
//! says what it wants of them, and `shrink` derives smaller files. All ask the one cached [`Evaluator`].

mod aims;
mod candidate;
mod choose;
mod corpus;
mod derive;
mod dictionary;
mod evaluate;
mod extent;
mod feedback;
mod members;
mod minimize;
mod mutate;
mod passes;
mod patience;
mod replay;
mod run;
mod sample;
mod shrink;
mod sources;
mod supply;
#[cfg(test)]
mod tests;

pub use aims::{KillBudget, KillError, KillSearch, Programs, Witness};
pub use aims::{Seeker, Sought, Stress, StressBudget, StressEvent, find_answer};
pub use candidate::{Candidate, Mark};
pub use choose::{Choice, Chooser, Need};
pub use evaluate::Evaluator;
pub use minimize::{Counterexample, FileSize};
pub use passes::Passes;
pub use sample::Sample;
pub use sources::{Origin, has_open_count};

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
    /// The same, where the validator is the reason.
    #[error("{0}")]
    Refused(&'static str),
    #[error(
        "{oracle} does not give the answer of {sample}: {detail}\n  hint: if several answers are right, add --checker; if that file is no sample, add --no-samples"
    )]
    Sample { oracle: String, sample: String, detail: String },
    #[error("none of the generator's first files is legal; {0}")]
    Generator(String),
    #[error(
        "the generator prints the same file for every seed; seed its random numbers from its last argument"
    )]
    IgnoredSeed,
}
