//! UVa 1567, k-times take-away.

#[cfg(feature = "cli")]
mod bounds;
#[cfg(feature = "cli")]
mod data;
#[cfg(feature = "cli")]
mod explain;
#[cfg(feature = "cli")]
mod mistakes;

#[cfg(feature = "cli")]
pub use {data::PROBLEM, explain::explain};

use std::sync::atomic::AtomicBool;

use crate::cpu::Cpu;
use crate::games::take_away::{Budget, Solver};
use crate::pipeline::{Cases, Format, Problem, Refusal};

const FORMAT: Format = Format::fields(&["n", "k"]).labelled().words(&["lose"]);

/// UVa 1567 (also POJ 3922 and HDU 2486): [`take_away`](crate::games::take_away()) for each `n k`.
///
/// The answer is the least winning move, or 0 for `lose`. A value builds tables for each `k` once
/// they pay, and shares them among threads and runs, so keep one for all your files.
#[derive(Debug)]
pub struct Uva1567 {
    solver: Solver,
}

impl Uva1567 {
    pub(crate) const DEFAULT_TABLE_MEMORY: usize = 384 << 20;

    /// A solver whose tables take at most `bytes`. Past that it is slower, and still exact.
    pub fn with_table_memory(bytes: usize) -> Self {
        Self::with_budget(Budget::new(bytes))
    }

    fn with_budget(budget: Budget) -> Self {
        Self { solver: Solver::new(Cpu::detect(), budget) }
    }
}

impl Default for Uva1567 {
    /// A solver whose tables take at most 384 MiB.
    fn default() -> Self {
        Self::with_table_memory(Self::DEFAULT_TABLE_MEMORY)
    }
}

impl Problem for Uva1567 {
    fn format(&self) -> Format {
        FORMAT
    }

    fn answer(&self, case: &[u64]) -> Result<u64, Refusal> {
        let &[n, k] = case else { return Err("a case is two numbers, n and k".into()) };
        let mut answers = Vec::new();
        self.solver.solve(&[[n, k]], &mut answers, &AtomicBool::new(false))?;
        Ok(answers[0])
    }

    fn answer_all(
        &self,
        cases: Cases<'_>,
        answers: &mut Vec<u64>,
        halt: &AtomicBool,
    ) -> Result<(), Refusal> {
        Ok(self.solver.solve(cases.numbers().as_chunks().0, answers, halt)?)
    }
}
