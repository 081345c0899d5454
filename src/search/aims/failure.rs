//! Runs a program on many files, the smallest first, and shrinks the first that it fails.

mod coverage;
mod finding;
mod reach;
mod rounds;
mod shrink;

use std::ops::ControlFlow::{Break, Continue};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

pub use coverage::{Coverage, Files};
pub use finding::Finding;
pub use rounds::{FILES_AT_BOUNDS, Rounds, file_at_bounds, legal_file};

use crate::generate::GenerateError;
use crate::pipeline::ordered::{self, Halt};
use crate::program::{Program, Verdict};
use crate::referee::GameOracle;
use crate::referee::{Answerer, Attempt, Referee, RefereeError};
use reach::Reach;

/// How long shrinking may take: for a file that the search found, and for the user's own.
const SHRINK_TIME: Duration = Duration::from_secs(15);
const OWN_FILE_TIME: Duration = Duration::from_secs(60);

/// Why a search gives no verdict.
#[derive(Debug, thiserror::Error)]
pub enum StressError {
    #[error(transparent)]
    Referee(#[from] RefereeError),
    #[error(transparent)]
    Generate(#[from] GenerateError),
    /// A pass would have meant nothing, for this reason.
    #[error("{0}")]
    Untested(&'static str),
}

/// When to stop looking.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Rounds(u64),
    Time(Duration),
    /// One whole sweep, and then up to 2,000 rounds or 15 seconds, but at least 5 seconds more.
    Usual,
}

/// What a search tells of its progress.
pub enum Event {
    Passed(u64),
    Shrinking(Verdict),
}

/// A search for an input that a solution fails.
pub struct Stress<'a> {
    referee: Referee<'a>,
    solution: &'a Program,
    rounds: Rounds<'a>,
    reach: Reach,
}

impl<'a> Stress<'a> {
    /// A `game` lends its edge cases, even if another program gives the answers.
    pub fn new(
        referee: Referee<'a>,
        game: Option<&'a GameOracle<'a>>,
        solution: &'a Program,
        seed: u64,
    ) -> Result<Self, StressError> {
        let answers_at_once = matches!(referee.answerer, Answerer::Game(_));
        let rounds = Rounds::new(referee.task, game, answers_at_once, seed)?;
        Ok(Self { referee, solution, rounds, reach: Reach::default() })
    }

    pub fn has_open_count(&self) -> bool {
        rounds::has_open_count(&self.referee.task.grammar)
    }

    /// Looks for the first round that fails. The files do not depend on `threads`.
    pub fn search(
        &self,
        budget: Budget,
        threads: usize,
        tell: impl Fn(Event),
    ) -> Result<(Coverage, Option<Finding>), StressError> {
        let (least, most, time) = match budget {
            Budget::Rounds(rounds) => (rounds, rounds, Duration::ZERO),
            Budget::Time(time) => (1, u64::MAX, time),
            Budget::Usual => (self.rounds.first_sweep(), 2_000, Duration::from_secs(15)),
        };
        let (start, machine) = (Instant::now(), RwLock::new(()));
        // A sweep's large files must not use up the time of the many small ones after it.
        let (sweep_end, more) = (
            OnceLock::new(),
            if matches!(budget, Budget::Usual) { time / 3 } else { Duration::ZERO },
        );
        let has_time =
            || start.elapsed() < time.max(*sweep_end.get_or_init(|| start.elapsed()) + more);
        let work = |(): &mut (), earlier: u64, halt: &Halt| {
            let _shared = machine.read().unwrap_or_else(PoisonError::into_inner);
            let is_due = !halt.is_due() && (earlier + 1 < least || has_time());
            is_due.then(|| self.play(earlier + 1, || halt.is_due()))
        };
        // Other runs may have slowed it, so a time limit counts only with the machine to itself.
        let confirmed = |(attempt, file): (Attempt, Files)| {
            if attempt.outcome.verdict() != Some(Verdict::TimeLimit) {
                return Ok((attempt, file));
            }
            let _alone = machine.write().unwrap_or_else(PoisonError::into_inner);
            Ok((self.again(&attempt, self.referee.limits())?, file))
        };
        let (mut coverage, mut start_up) = (Coverage::default(), None);
        let mut sink = |played: Result<Option<_>, StressError>| {
            match played.and_then(|played| played.map(confirmed).transpose()) {
                Ok(None) => coverage.dropped += 1,
                Ok(Some((attempt, _))) if attempt.outcome.never_started => {
                    return Break(Err(self.not_started(&attempt)));
                }
                Ok(Some((attempt, file))) if attempt.outcome.failure.is_none() => {
                    start_up.get_or_insert(attempt.outcome.usage.wall);
                    coverage.add(&attempt, &file, self.referee.judges(attempt.answer.as_ref()));
                }
                Ok(Some((attempt, _))) => return Break(Ok(attempt)),
                Err(StressError::Referee(RefereeError::Helper(mut fault))) => {
                    fault.managed_smaller = coverage.passed.count > 0;
                    return Break(Err(RefereeError::Helper(fault).into()));
                }
                Err(error) => return Break(Err(error)),
            }
            tell(Event::Passed(coverage.passed.count));
            Continue(())
        };
        // The smallest file goes alone, and shows what each program takes to start.
        let failed = match sink(self.play(0, || false)) {
            Break(failed) => Some(failed),
            Continue(()) => ordered::run_numbered(threads, most - 1, work, sink),
        };
        coverage.is_sweep_whole = coverage.rounds() >= self.rounds.first_sweep();
        let Some(attempt) = failed.transpose()? else { return self.passed(coverage) };
        attempt.outcome.verdict().map(Event::Shrinking).into_iter().for_each(tell);
        let finding = self.minimize(attempt, coverage.rounds() + 1, start_up, SHRINK_TIME);
        Ok((coverage, Some(finding)))
    }

    /// Tries one legal file of the user's, and shrinks it for up to `time` if it fails.
    pub fn start_from(
        &self,
        input: Vec<u8>,
        time: Option<Duration>,
        tell: impl Fn(Event),
    ) -> Result<(Coverage, Option<Finding>), StressError> {
        let (Self { referee, solution, .. }, mut coverage) = (self, Coverage::default());
        if !referee.admits(&input)? {
            return Err(StressError::Untested("the validator refuses that file"));
        }
        // A crash or a timeout needs no answer, which a brute force may never give.
        let unjudged = Referee { checker: None, ..*referee };
        let mut attempt = unjudged.attempt(solution, input, None, referee.limits(), || false)?;
        if attempt.outcome.never_started {
            return Err(self.not_started(&attempt));
        }
        if attempt.outcome.failure.is_none() {
            let answer =
                referee.answer(&attempt.input, referee.time_limit.saturating_mul(10), || false)?;
            attempt =
                referee.attempt(solution, attempt.input, answer, referee.limits(), || false)?;
        }
        let Some(verdict) = attempt.outcome.verdict() else {
            let file = Files::of(&referee.task.grammar, &attempt.input);
            coverage.add(&attempt, &file, referee.judges(attempt.answer.as_ref()));
            return self.passed(coverage);
        };
        tell(Event::Shrinking(verdict));
        Ok((coverage, Some(self.minimize(attempt, 0, None, time.unwrap_or(OWN_FILE_TIME)))))
    }

    fn not_started(&self, attempt: &Attempt) -> StressError {
        RefereeError::from(self.solution.not_started(&attempt.outcome)).into()
    }

    fn passed(&self, coverage: Coverage) -> Result<(Coverage, Option<Finding>), StressError> {
        let has_reference = matches!(self.referee.answerer, Answerer::Program(_));
        Err(StressError::Untested(match coverage {
            _ if coverage.passed.count == 0 => {
                "the validator refused every file, so nothing was run"
            }
            _ if has_reference && coverage.judged.count == 0 => {
                "the reference is too slow, so no answer was compared; try a larger --time-limit or smaller files"
            }
            _ if has_reference && !coverage.has_answers => {
                "the reference printed nothing for any file; it must read stdin and write stdout"
            }
            _ => return Ok((coverage, None)),
        }))
    }

    /// Plays a round, unless the user's validator refuses its file.
    fn play(
        &self,
        round: u64,
        is_over: impl Fn() -> bool,
    ) -> Result<Option<(Attempt, Files)>, StressError> {
        let Self { referee, solution, rounds, reach } = self;
        let (input, extent) = (rounds.file(round)?, rounds.extent(round));
        if !referee.admits(&input)? {
            return Ok(None);
        }
        let is_unwanted = || is_over() || !reach.includes(extent, round < rounds.first_sweep());
        let mut answer = None;
        if !is_unwanted() {
            answer =
                referee.answer(&input, reach.patience(extent, referee.time_limit), is_unwanted)?;
            if answer.is_some() || !is_unwanted() {
                reach.record(extent, answer.as_ref());
            }
        }
        let file = Files::of(&referee.task.grammar, &input);
        Ok(Some((referee.attempt(solution, input, answer, referee.limits(), is_over)?, file)))
    }
}
