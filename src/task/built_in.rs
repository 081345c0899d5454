//! What is known of the built-in games and problems, beyond their descriptions.

use super::{Explanation, Probe, Random};
use crate::games::take_away::Budget;
use crate::grammar::output::GameSignature;
use crate::pipeline::Problem;

/// A game's arguments for one case: its fields, or the items of its list.
pub type Case = Vec<u64>;

/// A game that any description can name. The answer 0 means that the first player loses.
#[derive(Debug)]
pub struct Game {
    pub signature: GameSignature,
    /// Makes a solver whose tables stay within a budget.
    pub solver: fn(Budget) -> Box<dyn Problem>,
    /// The usual solution, to compare speed with. It gives nothing if it would need too much memory.
    pub textbook: fn(&[u64]) -> Option<u64>,
    /// Simplest first. With the `max` profile, they hold every class and expose every mistake.
    pub edge_cases: fn() -> Vec<Case>,
    /// The nearest losing case that is no larger, where losses are too rare to meet by chance.
    pub nearest_loss: Option<fn(&[u64]) -> Case>,
    /// Why a case that the solver takes has its answer.
    pub explain: fn(&[u64]) -> Explanation,
}

/// A built-in problem.
#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    /// Its names on other judges, each with that judge's memory limit.
    pub aliases: &'static [(&'static str, &'static str)],
    pub title: &'static str,
    pub description: &'static str,
    pub game: Game,
    /// `uniform`, `log`, `edges` and `max`, and any of the problem's own.
    pub profiles: &'static [FrozenProfile],
    /// The standard benchmarks, each a name and a profile.
    pub workloads: &'static [(&'static str, &'static str)],
    /// The kinds of edge case that good data holds.
    pub classes: fn() -> Vec<Probe>,
    /// Models of wrong solutions.
    pub mistakes: fn() -> Vec<Probe>,
}

impl BuiltIn {
    /// The description as it holds under one of the problem's names.
    pub fn description_as(&self, name: &str) -> String {
        let limit = self.aliases.iter().find(|alias| alias.0 == name).map(|alias| alias.1);
        let line = |line: &str| match line.split_once("memory-limit = ").zip(limit) {
            Some(((indent, _), limit)) => format!("{indent}memory-limit = {limit}\n"),
            None => format!("{line}\n"),
        };
        self.description.lines().map(line).collect()
    }
}

/// A way to draw cases. Its output is frozen: users keep seeds instead of files.
#[derive(Debug)]
pub struct FrozenProfile {
    pub name: &'static str,
    /// Appends so many cases as the input writes them. Fewer cases are a prefix of more.
    pub draw: fn(&mut Random, usize, &mut Vec<u64>),
}
