//! What every tool takes: a description and, for a built-in problem or game, what else is known of it.

mod built_in;
mod explanation;
mod matching;
mod probe;
mod random;
mod ranges;

use std::time::Duration;

pub use built_in::{BuiltIn, Case, FrozenProfile, Game};
pub use explanation::Explanation;
pub use matching::{Matching, Spacing, Tolerance};
pub use probe::{CRASH, Consecutive, Probe, Seen, Trial};
pub use random::{Bounds, Random};
pub use ranges::ArgumentRanges;

use crate::games::take_away::Budget;
use crate::grammar::Grammar;
use crate::grammar::output::{Answer, Output};
use crate::pipeline::{Problem, Reference};

/// One problem, under the limits in force.
#[derive(Debug)]
pub struct Task {
    /// A built-in name, or the path of a description.
    pub name: String,
    pub origin: Origin,
    pub grammar: Grammar,
    /// Each group of limits that is not in force, with the grammar that it would give.
    pub groups: Vec<(String, Grammar)>,
    /// Otherwise any text is an input, and the grammar says nothing of it.
    pub has_layout: bool,
    pub output: Output,
    pub time_limit: Duration,
    pub memory_limit: u64,
    /// How many of its limits are still `describe`'s guesses.
    pub guesses: u64,
    /// Warnings about limits that may not mean what they say.
    pub doubts: Vec<String>,
    /// The game that answers it, and how.
    pub game: Option<(&'static Game, Answer)>,
    /// Only for a built-in problem under its own limits.
    pub built_in: Option<&'static BuiltIn>,
}

/// What a task was compiled from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The description.
    pub text: String,
    /// Its group of limits that is in force.
    pub group: Option<String>,
    /// The limits that were added to it.
    pub limits: Vec<String>,
}

/// A task has no game to answer it.
#[derive(Debug, thiserror::Error)]
#[error("{0} has no \"answer =\" in its output section, so a program is needed to answer it")]
pub struct NeedsProgram(String);

/// A task with a solver for its game.
pub struct Solvable<'a> {
    pub task: &'a Task,
    pub game: &'static Game,
    pub answer: &'a Answer,
    pub solver: Box<dyn Problem>,
}

impl Task {
    /// Whether its game's probes see all that there is to see in a case. Ranges are then its only limits.
    pub fn has_probes(&self) -> bool {
        self.built_in.is_some()
    }

    /// The task with a solver for a few cases, which builds no tables.
    pub fn solvable(&self) -> Result<Solvable<'_>, NeedsProgram> {
        self.solvable_within(Budget::new(0))
    }

    pub fn solvable_within(&self, budget: Budget) -> Result<Solvable<'_>, NeedsProgram> {
        let name = || crate::text::quote::visible(self.name.as_bytes());
        let (game, answer) = self.game.as_ref().ok_or_else(|| NeedsProgram(name()))?;
        Ok(Solvable { task: self, game, answer, solver: (game.solver)(budget) })
    }
}

impl Solvable<'_> {
    pub fn reference(&self) -> Reference<'_> {
        Reference::new(&self.task.grammar, &self.task.output, self.answer, &*self.solver)
    }
}
