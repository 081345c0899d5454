//! What a build made. These types are the `--json` output, so their fields are a promise.

use serde::Serialize;

use super::Plan;
use crate::package::NewFormat;
use crate::program::{Outcome, Verdict};

/// A suggested limit is at least so many times the slowest right program, and a too-slow program
/// takes at least so many times the limit. The Kattis format asks for the same.
const MARGINS: [f64; 2] = [2.0, 1.5];

#[derive(Debug, Serialize)]
pub struct Report {
    pub problem: String,
    pub format: NewFormat,
    pub seed: u64,
    /// How many limits are still `describe`'s guesses.
    pub guessed_limits: u64,
    pub files_tried: usize,
    pub tests: Vec<TestRow>,
    pub mutants: MutantCounts,
    pub programs: Vec<ProgramResult>,
    /// In seconds, as the package has it.
    pub time_limit: f64,
    /// What a judge that goes by the accepted submissions will make it, if the format has such judges.
    pub derived_time_limit: Option<f64>,
    /// It is null if no limit is far enough from both the right and the too-slow programs.
    pub suggested_time_limit: Option<f64>,
    /// What no test has, and what is left for the user to do.
    pub left_open: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct TestRow {
    /// Its path in the package, without the extension.
    pub name: String,
    pub subtask: Option<String>,
    pub bytes: usize,
    /// What the slowest right program takes.
    pub seconds: f64,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct MutantCounts {
    pub made: usize,
    /// Those that fail on some file that was tried, and on some test.
    pub wrong: usize,
    pub killed: usize,
    /// Why none were made.
    pub none: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ProgramResult {
    pub program: String,
    pub should_pass: bool,
    /// Its first failure, and the test of that.
    pub verdict: Option<Verdict>,
    pub failed_test: Option<String>,
    /// Its longest run, which may have been stopped, and the test of that.
    pub seconds: f64,
    pub slowest_test: String,
    pub is_too_slow: bool,
}

impl ProgramResult {
    pub fn new(program: &str, should_pass: bool) -> Self {
        let (verdict, failed_test, seconds, slowest_test, is_too_slow) = Default::default();
        Self {
            program: program.into(),
            should_pass,
            verdict,
            failed_test,
            seconds,
            slowest_test,
            is_too_slow,
        }
    }

    pub fn add(&mut self, test: &str, outcome: &Outcome) {
        if self.verdict.is_none() && outcome.failure.is_some() {
            (self.verdict, self.failed_test) = (outcome.verdict(), Some(test.into()));
        }
        let is_timeout = outcome.verdict() == Some(Verdict::TimeLimit);
        self.is_too_slow |= is_timeout;
        // One that waits uses no CPU time.
        let time = if is_timeout {
            outcome.usage.time().max(outcome.usage.wall / 2)
        } else {
            outcome.usage.time()
        };
        if time.as_secs_f64() >= self.seconds {
            (self.seconds, self.slowest_test) = (time.as_secs_f64(), test.into());
        }
    }
}

impl Report {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        let (files_tried, tests, mutants, programs, suggested_time_limit, left_open) =
            Default::default();
        Self {
            problem: plan.referee.task.name.clone(),
            format: plan.format,
            seed: plan.seed,
            guessed_limits: plan.referee.task.guesses,
            files_tried,
            tests,
            mutants,
            programs,
            time_limit: plan.referee.time_limit.as_secs_f64(),
            derived_time_limit: None,
            suggested_time_limit,
            left_open,
        }
    }

    /// How many wrong programs pass every test.
    pub fn uncaught(&self) -> usize {
        self.programs.iter().filter(|it| !it.should_pass && it.verdict.is_none()).count()
    }

    pub fn slowest_right(&self) -> Option<&ProgramResult> {
        self.programs
            .iter()
            .filter(|it| it.should_pass)
            .max_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    pub fn fastest_too_slow(&self) -> Option<&ProgramResult> {
        self.programs
            .iter()
            .filter(|it| it.is_too_slow)
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    pub(super) fn suggest_time_limit(&mut self) {
        let [right, slow] =
            [self.slowest_right(), self.fastest_too_slow()].map(|it| it.map(|it| it.seconds));
        self.suggested_time_limit = right.and_then(|it| time_limit_between(it, slow));
    }
}

/// The least whole number of seconds with both margins, or else of halves or of tenths.
fn time_limit_between(right: f64, too_slow: Option<f64>) -> Option<f64> {
    let rounded = |steps: f64| (right * MARGINS[0] * steps).ceil().max(1.0) / steps;
    [1.0, 2.0, 10.0]
        .map(rounded)
        .into_iter()
        .find(|limit| too_slow.is_none_or(|it| it >= limit * MARGINS[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_limit_is_round_and_clear_of_both_sides() {
        for (right, too_slow, limit) in [
            (0.001, None, Some(1.0)),
            (0.7, Some(4.0), Some(2.0)),
            (0.7, Some(2.5), Some(1.5)),
            (0.04, Some(0.3), Some(0.1)),
            (0.7, Some(2.0), None),
        ] {
            assert_eq!(time_limit_between(right, too_slow), limit, "{right}");
        }
    }
}
