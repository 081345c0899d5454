//! Where a search's files come from.

mod bounds;
mod generator;
mod legal;
mod listing;
mod sweep;

pub use bounds::{FILES_AT_BOUNDS, file_at_bounds};
pub use generator::{GeneratorFiles, GeneratorTally};
pub use legal::{has_open_count, legal_file};
pub use listing::{ListedCases, ListedFiles};
pub use sweep::Sweep;

use super::SearchError;
use super::corpus::Corpus;
use super::patience::Patience;

/// How a file was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// By the user, under this name.
    Given(String),
    /// With the fewest cases and the least values.
    Least,
    Drawn,
    /// It has been run already, but the reference gave no answer then.
    Again,
    Listed,
    /// Against the method that this names.
    Hard(String),
    /// From another file, by some changes.
    Changed,
    /// From the cases of several files.
    Packed,
    /// For a gap in what the others reach.
    Aimed,
    /// By the user's generator, from this seed.
    Generator(u64),
}

/// A file within the description's limits, for one round.
pub struct RoundFile {
    pub input: Vec<u8>,
    pub origin: Origin,
    pub patience: Patience,
    /// Which of the supply's sources it is from.
    pub share: usize,
    pub is_traced: bool,
}

impl RoundFile {
    pub fn new(input: Vec<u8>, origin: Origin, patience: Patience) -> Self {
        Self { input, origin, patience, share: 0, is_traced: false }
    }
}

pub enum Offer {
    File(RoundFile),
    /// Another try may give one.
    Nothing,
    End,
    /// It has given every legal file that there is.
    AllGiven,
}

impl Offer {
    pub fn file(input: Vec<u8>, origin: Origin, patience: Patience) -> Self {
        Self::File(RoundFile::new(input, origin, patience))
    }
}

pub trait FileSource: Send {
    fn next(&mut self, corpus: &Corpus<'_>) -> Result<Offer, SearchError>;

    /// Whether it has given the files that no usual search ends without.
    fn is_swept(&self) -> bool {
        true
    }

    /// How many tiny runs the last offer took the time of, if that was long.
    fn take_delay(&mut self) -> u64 {
        0
    }
}
