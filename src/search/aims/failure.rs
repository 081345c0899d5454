//! Runs a solution on many files, the smallest first, and shrinks the first that it fails.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::coverage::{Reached, Targets};
use crate::generate::GenerateError;
use crate::program::{Executor, Verdict};
use crate::referee::{Attempt, GameOracle, Referee, RefereeError};
use crate::search::minimize::Minimizer;
use crate::search::patience::ReferenceSpeed;
use crate::search::run::{Aim, RoundFile, Search};
use crate::search::sources::Rounds;
use crate::search::{Counterexample, Evaluator, Passes, SearchError};

/// How long shrinking may take: for a file that the search found, and for the user's own.
const SHRINK_TIME: Duration = Duration::from_secs(15);
const OWN_FILE_TIME: Duration = Duration::from_secs(60);

/// When to stop looking.
#[derive(Clone, Copy, Debug)]
pub enum StressBudget {
    Rounds(u64),
    Time(Duration),
    /// One whole sweep, and then up to 2,000 drawn files or 15 seconds, but at least 5 seconds more.
    Usual,
}

/// What a search tells of its progress.
pub enum StressEvent {
    Passed(u64),
    Shrinking(Verdict),
}

type Stressed = Result<(Passes, Option<Counterexample>), SearchError>;

/// A search for an input that a solution fails.
pub struct Stress<'a> {
    evaluator: &'a Evaluator<'a>,
    solution: &'a dyn Executor,
    rounds: Rounds<'a>,
    targets: Targets<'a>,
    seed: u64,
}

impl<'a> Stress<'a> {
    /// A `game` lends its edge cases, even if another program gives the answers.
    pub fn new(
        evaluator: &'a Evaluator<'a>,
        game: Option<&'a GameOracle<'a>>,
        solution: &'a dyn Executor,
        seed: u64,
    ) -> Result<Self, SearchError> {
        let (task, answers_at_once) =
            (evaluator.referee.task, evaluator.referee.reference().is_none());
        let rounds = Rounds::new(task, game, answers_at_once, seed)?;
        Ok(Self { evaluator, solution, rounds, targets: Targets::new(&task.grammar), seed })
    }

    /// Looks for the first round that fails. The files do not depend on `threads`.
    pub fn search(
        &self,
        budget: StressBudget,
        threads: usize,
        tell: impl Fn(StressEvent),
    ) -> Stressed {
        let (referee, search) =
            (&self.evaluator.referee, Search::new(self.evaluator, threads, self.seed));
        let (start, sweep_end) = (Instant::now(), OnceLock::new());
        let aim =
            Failing { stress: self, speed: ReferenceSpeed::default(), budget, start, sweep_end };
        // Other runs may have slowed it, so a time limit counts only with the machine to itself.
        let confirmed = |mut run: Run| {
            if run.attempt.outcome.verdict() == Some(Verdict::TimeLimit) {
                run.attempt = search.alone(|| referee.again(self.solution, &run.attempt))?;
            }
            Ok(run)
        };
        let (mut passes, mut start_up) = (Passes::new(&self.targets), None);
        let failed = search.run(&aim, |played| {
            match played.and_then(|played| played.map(confirmed).transpose()) {
                Ok(None) => passes.dropped += 1,
                Ok(Some(Run { attempt, .. })) if attempt.outcome.failure.is_some() => {
                    return Break(self.started(attempt));
                }
                Ok(Some(Run { attempt, reached, is_mutant })) => {
                    start_up.get_or_insert(attempt.outcome.usage.wall);
                    passes.add(&attempt, reached, referee.judges(attempt.answer.as_ref()));
                    passes.mutants += u64::from(is_mutant);
                }
                Err(SearchError::Referee(RefereeError::Helper(mut fault))) => {
                    fault.managed_smaller = passes.passed.files > 0;
                    return Break(Err(RefereeError::Helper(fault).into()));
                }
                Err(error) => return Break(Err(error)),
            }
            tell(StressEvent::Passed(passes.passed.files));
            Continue(())
        });
        passes.is_sweep_whole = passes.rounds() >= self.rounds.first_sweep();
        let Some(attempt) = failed.transpose()? else { return self.passed(passes) };
        let found =
            self.minimizer(attempt, SHRINK_TIME, tell).minimize(passes.rounds() + 1, start_up);
        Ok((passes, Some(found)))
    }

    /// Tries one legal file of the user's, and shrinks it for up to `time` if it fails.
    pub fn start_from(
        &self,
        input: &[u8],
        time: Option<Duration>,
        tell: impl Fn(StressEvent),
    ) -> Stressed {
        let (Self { evaluator, solution, .. }, mut passes) = (self, Passes::new(&self.targets));
        let referee = &evaluator.referee;
        if !evaluator.admits(input)? {
            return Err(SearchError::Untested("the validator refuses that file"));
        }
        // A crash or a timeout needs no answer, which a brute force may never give.
        let unjudged = Referee { checker: None, ..*referee };
        let mut attempt = self.started(unjudged.judge(*solution, input, None)?)?;
        if attempt.outcome.failure.is_none() {
            attempt = referee.judge(*solution, input, referee.oracle)?;
        }
        if attempt.outcome.failure.is_none() {
            let reached = self.targets.reached_by(input).map_err(RefereeError::from)?;
            passes.add(&attempt, reached, referee.judges(attempt.answer.as_ref()));
            return self.passed(passes);
        }
        let minimizer = self.minimizer(attempt, time.unwrap_or(OWN_FILE_TIME), tell);
        Ok((passes, Some(minimizer.minimize(0, None))))
    }

    fn minimizer(
        &self,
        failed: Attempt,
        time: Duration,
        tell: impl Fn(StressEvent),
    ) -> Minimizer<'_> {
        failed.outcome.verdict().map(StressEvent::Shrinking).into_iter().for_each(tell);
        Minimizer::new(self.evaluator, self.solution, &self.rounds, failed, time)
    }

    /// A solution that never started has failed no input.
    fn started(&self, attempt: Attempt) -> Result<Attempt, SearchError> {
        match attempt.outcome.never_started {
            true => Err(RefereeError::from(self.solution.not_started(&attempt.outcome)).into()),
            false => Ok(attempt),
        }
    }

    fn passed(&self, passes: Passes) -> Stressed {
        let has_reference = self.evaluator.referee.reference().is_some();
        Err(SearchError::Untested(match passes {
            _ if passes.passed.files == 0 => "the validator refused every file, so nothing was run",
            _ if has_reference && passes.judged.files == 0 => {
                "the reference is too slow, so no answer was compared; try a larger --time-limit or smaller files"
            }
            _ if has_reference && !passes.has_answers => {
                "the reference printed nothing for any file; it must read stdin and write stdout"
            }
            _ => return Ok((passes, None)),
        }))
    }
}

/// The aim of one search.
struct Failing<'a> {
    stress: &'a Stress<'a>,
    speed: ReferenceSpeed,
    budget: StressBudget,
    start: Instant,
    sweep_end: OnceLock<Duration>,
}

struct Run {
    attempt: Attempt,
    reached: Reached,
    is_mutant: bool,
}

impl Aim for Failing<'_> {
    type Trial = Run;

    fn first_sweep(&self) -> u64 {
        self.stress.rounds.first_sweep()
    }

    fn has_round(&self, round: u64, drawn: u64) -> bool {
        let elapsed = self.start.elapsed();
        match self.budget {
            StressBudget::Rounds(rounds) => round < rounds,
            StressBudget::Time(time) => round == 0 || elapsed < time,
            StressBudget::Usual if round < self.first_sweep() => true,
            // A sweep's large files must not use up the time of the many small ones after it.
            StressBudget::Usual => {
                let after_sweep = *self.sweep_end.get_or_init(|| elapsed) + Duration::from_secs(5);
                drawn < 2_000 && elapsed < after_sweep.max(Duration::from_secs(15))
            }
        }
    }

    fn draw(&self, number: u64) -> Result<Vec<u8>, GenerateError> {
        self.stress.rounds.file(number)
    }

    fn try_file(
        &self,
        round: u64,
        RoundFile { origin, is_mutant, input }: RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Run, RefereeError> {
        let Stress { evaluator, solution, rounds, targets, .. } = self.stress;
        let (referee, extent, mut answer) = (&evaluator.referee, rounds.extent(origin), None);
        let is_unwanted =
            || is_over() || !self.speed.includes(extent, round < rounds.first_sweep());
        if !is_unwanted() {
            let patience = self.speed.patience(extent, referee.time_limit);
            answer = evaluator.answer(&input, patience, &is_unwanted)?;
            // A mutant may have outgrown its extent, so its time says nothing of that.
            if !is_mutant && (answer.is_some() || !is_unwanted()) {
                self.speed.record(extent, answer.as_ref());
            }
        }
        let reached = targets.reached_by(&input)?;
        let attempt = referee.attempt(*solution, input, answer, referee.limits(), is_over)?;
        Ok(Run { attempt, reached, is_mutant })
    }
}
