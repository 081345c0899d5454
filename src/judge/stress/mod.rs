//! Runs a program on many small files, edge cases first, and shrinks the first that it fails.

mod contestant;
mod shrink;

use std::io;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

pub use contestant::{Attempt, Contestant, Failure, Verdict};

use super::generate::{GenerateError, Generator};
use super::suite::{Suite, TestFile};
use crate::pipeline::ordered::{self, Halt};
use crate::task::{Bounds, Random};

/// Why a search gives no verdict.
#[derive(Debug)]
pub enum StressError {
    /// The program, or a thread, could not be started.
    Run(io::Error),
    Generate(GenerateError),
}

/// When to stop looking.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Rounds(u64),
    Time(Duration),
    /// All the fixed files, and then up to 2,000 rounds or 15 seconds.
    Usual,
}

/// What the rounds that passed have covered.
#[derive(Debug, Default)]
pub struct Coverage {
    pub rounds: u64,
    /// How many of the rounds were the fixed files of edge cases, and how many such there are.
    pub fixed_rounds: (u64, u64),
    pub cases: u64,
    pub losses: u64,
    pub most_time: Duration,
    pub most_memory: Option<u64>,
}

/// A failure, made as small as the budget for that allowed.
#[derive(Debug)]
pub struct Finding {
    /// From 1.
    pub round: u64,
    pub original_cases: usize,
    pub attempt: Attempt,
    pub failure: Failure,
    pub is_fully_shrunk: bool,
}

/// The file of each round.
struct Rounds<'a> {
    suite: &'a Suite<'a>,
    seed: u64,
    fixed: Vec<(&'static str, TestFile)>,
}

impl Rounds<'_> {
    fn file(&self, round: u64) -> Result<TestFile, GenerateError> {
        const PROFILES: [&str; 6] = ["edges", "edges", "log", "edges", "uniform", "edges"];
        let Self { suite, seed, fixed } = self;
        if let Some((_, file)) = fixed.get(round as usize) {
            return Ok(file.clone());
        }
        let (solvable, mut random) = (suite.solvable, Random::new(*seed, round));
        let generator = Generator::new(
            solvable.task,
            PROFILES[round as usize % PROFILES.len()],
            random.below(u64::MAX),
        )?;
        let full = suite.ranges.fair_cases();
        let count =
            if round.is_multiple_of(5) { random.log_uniform(Bounds::new(1, full)) } else { full };
        let file = suite.draw(&generator, Some(count))?;

        // Only the built-in profiles aim at losing piles by themselves.
        let nearest_loss = solvable.game.nearest_loss.filter(|_| solvable.task.extras.is_none());
        let aimed = nearest_loss.and_then(|nearest_loss| {
            let aim = |case: &Vec<u64>| {
                Some(nearest_loss(case))
                    .filter(|it| random.one_in(2) && suite.ranges.admits(it))
                    .unwrap_or(case.clone())
            };
            suite.file_of(&file.cases.iter().map(aim).collect::<Vec<_>>())
        });
        Ok(aimed.unwrap_or(file))
    }
}

/// Looks for the first round that `contestant` fails. The result does not depend on `threads`.
///
/// `on_pass` hears of each round that passes, and `on_failure` that shrinking begins.
pub fn stress(
    contestant: &Contestant<'_>,
    seed: u64,
    budget: Budget,
    threads: usize,
    mut on_pass: impl FnMut(&Coverage),
    on_failure: impl FnOnce(Verdict),
) -> Result<(Coverage, Option<Finding>), StressError> {
    let suite = contestant.suite;
    let rounds = Rounds { suite, seed, fixed: suite.fixed_files().map_err(StressError::Generate)? };
    let fixed = rounds.fixed.len() as u64;
    let (least, most, time) = match budget {
        Budget::Rounds(rounds) => (rounds, rounds, Duration::ZERO),
        Budget::Time(time) => (1, u64::MAX, time),
        Budget::Usual => (fixed, 2_000, Duration::from_secs(15)),
    };

    let (start, machine) = (Instant::now(), RwLock::new(()));
    let work = |(): &mut (), round: u64, halt: &Halt| {
        let _shared = machine.read().unwrap_or_else(PoisonError::into_inner);
        let is_due = !halt.is_due() && (round < least || start.elapsed() < time);
        is_due.then(|| {
            let file = rounds.file(round).map_err(StressError::Generate)?;
            contestant.attempt(file, || halt.is_due()).map_err(StressError::Run)
        })
    };
    // Other runs may have slowed it, so a time limit counts only with the machine to itself.
    let confirmed = |attempt: Attempt| match &attempt.failure {
        Some(Failure { verdict: Verdict::TimeLimit, .. }) => {
            let _alone = machine.write().unwrap_or_else(PoisonError::into_inner);
            contestant.attempt(attempt.file, || false).map_err(StressError::Run)
        }
        _ => Ok(attempt),
    };
    let mut coverage = Coverage { fixed_rounds: (0, fixed), ..Coverage::default() };
    let failed =
        ordered::run_numbered(threads, most, work, |attempt| match attempt.and_then(confirmed) {
            Ok(attempt) if attempt.failure.is_none() => {
                coverage.add(&attempt);
                on_pass(&coverage);
                Continue(())
            }
            ended => Break(ended),
        })
        .map_err(StressError::Run)?;

    let Some(attempt) = failed.transpose()? else { return Ok((coverage, None)) };
    let original_cases = attempt.file.cases.len();
    let verdict = attempt.failure.as_ref().expect("only a failure breaks off").verdict;
    on_failure(verdict);
    let (mut attempt, is_fully_shrunk) =
        contestant.shrink(attempt, verdict).map_err(StressError::Run)?;
    let failure = attempt.failure.take().expect("shrinking keeps the failure");
    let round = coverage.rounds + 1;
    Ok((coverage, Some(Finding { round, original_cases, attempt, failure, is_fully_shrunk })))
}

impl Coverage {
    fn add(&mut self, Attempt { file, run, .. }: &Attempt) {
        self.rounds += 1;
        self.fixed_rounds.0 = self.rounds.min(self.fixed_rounds.1);
        self.cases += file.cases.len() as u64;
        self.losses += file.losses;
        self.most_time = self.most_time.max(run.usage.cpu.unwrap_or(run.usage.wall));
        self.most_memory = self.most_memory.max(run.usage.memory);
    }
}
