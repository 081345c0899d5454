//! Runs a program on many small files, edge cases first, and shrinks the first that it fails.

mod contestant;
mod shrink;

use std::io;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{PoisonError, RwLock};
use std::thread::Builder;
use std::time::{Duration, Instant};

pub use contestant::{Attempt, Contestant, Failure, Verdict};

use super::generate::Recipe;
use super::suite::{self, TestFile};
use crate::pipeline::ordered::{self, Halt};
use crate::problems::kit::{Bounds, Case, Random, Spec};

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
struct Rounds {
    spec: &'static Spec,
    seed: u64,
    fixed: Vec<(&'static str, Vec<Case>)>,
}

impl Rounds {
    fn file(&self, round: u64) -> TestFile {
        const PROFILES: [&str; 6] = ["edges", "edges", "log", "edges", "uniform", "edges"];
        let Self { spec, seed, fixed } = self;
        if let Some((_, cases)) = fixed.get(round as usize) {
            return TestFile::new(spec, cases.clone());
        }
        let profile = spec.profile(PROFILES[round as usize % PROFILES.len()]);
        let recipe =
            Recipe { spec, profile: profile.expect("every problem has these"), seed: *seed };
        let full = spec.limits.fair_cases() as u64;
        let some = Random::new(!seed, round).log_uniform(Bounds::new(1, full));
        let count = if round.is_multiple_of(5) { some } else { full };
        TestFile::new(spec, suite::draw(recipe, round, count as usize))
    }
}

/// Looks for the first round that `contestant` fails. The result does not depend on `threads`.
///
/// `on_pass` hears of each round that passes, and `on_failure` that shrinking begins.
///
/// # Errors
///
/// The program, or a thread, could not be started.
pub fn stress(
    contestant: &Contestant,
    seed: u64,
    budget: Budget,
    threads: usize,
    mut on_pass: impl FnMut(&Coverage),
    on_failure: impl FnOnce(Verdict),
) -> io::Result<(Coverage, Option<Finding>)> {
    let spec = contestant.spec;
    let rounds = Rounds { spec, seed, fixed: suite::essential_files(spec) };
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
        is_due.then(|| contestant.attempt(rounds.file(round), || halt.is_due()))
    };
    // Other runs may have slowed it, so a time limit counts only with the machine to itself.
    let confirmed = |attempt: Attempt| match &attempt.failure {
        Some(Failure { verdict: Verdict::TimeLimit, .. }) => {
            let _alone = machine.write().unwrap_or_else(PoisonError::into_inner);
            contestant.attempt(attempt.file, || false)
        }
        _ => Ok(attempt),
    };
    let mut coverage = Coverage { fixed_rounds: (0, fixed), ..Coverage::default() };
    let failed = ordered::run(
        threads,
        |scope, feeder| Builder::new().spawn_scoped(scope, move || feeder.feed(0..most)).map(drop),
        &work,
        |attempt| match attempt.and_then(confirmed) {
            Ok(attempt) if attempt.failure.is_none() => {
                coverage.add(&attempt);
                on_pass(&coverage);
                Continue(())
            }
            ended => Break(ended),
        },
    )?;

    let Some(attempt) = failed.transpose()? else { return Ok((coverage, None)) };
    let original_cases = attempt.file.cases.len();
    let verdict = attempt.failure.as_ref().expect("only a failure breaks off").verdict;
    on_failure(verdict);
    let (mut attempt, is_fully_shrunk) = contestant.shrink(attempt, verdict)?;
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
