//! Runs a solution on the samples and then on many files, and shrinks the first that it fails.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::failure::{Failing, Run, StressBudget};
use crate::coverage::Targets;
use crate::program::{Executor, Start, Verdict};
use crate::referee::{Answer, Attempt, GameOracle, Referee, RefereeError};
use crate::search::corpus::Corpus;
use crate::search::dictionary::Dictionary;
use crate::search::minimize::Minimizer;
use crate::search::passes::Pass;
use crate::search::run::Search;
use crate::search::sources::{GeneratorFiles, GeneratorTally, Origin, Sweep};
use crate::search::supply::Supply;
use crate::search::{Counterexample, Evaluator, Passes, Sample, SearchError};

/// How long shrinking may take: for a file that the search found, and for the user's own.
const SHRINK_TIME: Duration = Duration::from_secs(15);
const OWN_FILE_TIME: Duration = Duration::from_secs(60);

/// What a search tells of its progress.
pub enum StressEvent {
    Passed(u64),
    Shrinking(Verdict),
}

type Stressed = Result<(Passes, Option<Counterexample>), SearchError>;

/// A search for an input that a solution fails.
pub struct Stress<'a> {
    pub samples: &'a [Sample],
    pub generator: Option<&'a dyn Executor>,
    evaluator: &'a Evaluator<'a>,
    solution: &'a dyn Executor,
    sweep: Sweep<'a>,
    targets: Targets<'a>,
    generated: Mutex<GeneratorTally>,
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
        let task = evaluator.referee.task;
        let (sweep, targets) = (Sweep::new(task, game, seed)?, Targets::of_task(task));
        let (samples, generator, generated) = Default::default();
        Ok(Self { samples, generator, evaluator, solution, sweep, targets, generated, seed })
    }

    fn generator_files(&self, threads: usize) -> Option<GeneratorFiles<'_>> {
        let referee = &self.evaluator.referee;
        Some(GeneratorFiles::new(referee, self.generator?, &self.generated, self.seed, threads))
    }

    /// All sources, each with its share of the effort.
    fn supply(&self, threads: usize) -> Supply<'_> {
        let (Self { evaluator, sweep, .. }, task) = (self, self.evaluator.referee.task);
        let mut supply = Supply::new(Corpus::new(task.has_layout.then_some(&task.grammar)));
        self.samples.iter().for_each(|it| supply.add_sample(&it.input));
        self.generator_files(threads).into_iter().for_each(|it| supply.add(8, it));
        if !task.has_layout {
            return supply;
        }
        let (opening, may_fail) =
            (sweep.opening(evaluator.referee.reference().is_none()), self.generator.is_some());
        [opening, sweep.preview()].into_iter().for_each(|it| supply.add(0, it.optional(may_fail)));
        let dictionary = Dictionary::of(&evaluator.referee, &[self.solution], self.samples);
        supply.add_usual(sweep, &dictionary, may_fail);
        supply
    }

    /// Looks for the first round that fails. The files do not depend on `threads`.
    pub fn search(
        &self,
        budget: StressBudget,
        threads: usize,
        tell: impl Fn(StressEvent),
    ) -> Stressed {
        let mut passes = Passes::new(&self.targets);
        if let Some((attempt, origin)) = self.try_samples(&mut passes)? {
            return Ok((
                passes,
                Some(self.minimizer(attempt, origin, SHRINK_TIME, tell).minimize(0, None)),
            ));
        }
        let (search, mut supply) = (Search::new(self.evaluator, threads), self.supply(threads));
        let aim = Failing::new(self.evaluator, self.solution, &self.targets, budget);
        let referee = &self.evaluator.referee;
        let failed = search.run(&mut supply, &aim, |played| {
            passes.rounds += 1;
            let confirm = |run| self.confirmed(run, &search, &aim, &mut passes.unrepeated);
            match played.and_then(|played| played.map_or(Ok(None), confirm)) {
                Ok(None) => passes.dropped += 1,
                Ok(Some(Run::Failed(attempt, _, origin))) => return Break(Ok((*attempt, origin))),
                Ok(Some(Run::Passed(pass))) => passes.add(pass),
                Err(SearchError::Referee(RefereeError::Helper(mut fault))) => {
                    fault.managed_smaller = passes.passed.files > 0;
                    return Break(Err(RefereeError::Helper(fault).into()));
                }
                Err(error) => return Break(Err(error)),
            }
            tell(StressEvent::Passed(passes.passed.files));
            Continue(())
        });
        (passes.is_sweep_whole, passes.is_steered) = (supply.is_swept(), supply.is_steered);
        passes.is_exhaustive = supply.is_exhaustive && failed.is_none();
        passes.generated = self.generated.lock().unwrap_or_else(PoisonError::into_inner).clone();
        drop(supply);
        let Some((attempt, origin)) = failed.transpose()? else {
            return self.passed(passes);
        };
        let mut minimizer = self.minimizer(self.started(attempt)?, origin, SHRINK_TIME, tell);
        if let Some(mut files) = self.generator_files(threads).filter(|_| !referee.task.has_layout)
        {
            minimizer.try_generated(&mut files);
        }
        let found = minimizer.minimize(passes.rounds, aim.start_up());
        Ok((passes, Some(found)))
    }

    /// A run as it counts: a failure only if it is one with every program started afresh.
    fn confirmed(
        &self,
        run: Run,
        search: &Search<'_>,
        aim: &Failing<'_>,
        unrepeated: &mut u64,
    ) -> Result<Option<Run>, SearchError> {
        let Run::Failed(attempt, reached, origin) = run else { return Ok(Some(run)) };
        let (referee, outcome) = (&self.evaluator.referee, &attempt.outcome);
        let is_suspect =
            outcome.start == Start::Warm && outcome.verdict() != Some(Verdict::TimeLimit);
        // Other runs may have slowed it, so it gets the machine to itself.
        let again = search.alone(|| referee.confirm(self.solution, *attempt))?;
        if is_suspect && again.as_ref().is_some_and(|it| it.outcome.failure.is_none()) {
            aim.distrusts_warm.store(true, Relaxed);
            *unrepeated += 1;
        }
        Ok(again.map(|attempt| Run::new(attempt, reached, origin)))
    }

    /// Returns the first sample that fails. The reference must agree with them all before any counts.
    fn try_samples(&self, passes: &mut Passes) -> Result<Option<(Attempt, Origin)>, SearchError> {
        let referee = self.evaluator.referee.fresh();
        let mut answered = Vec::new();
        for sample in self.samples {
            match referee.admits(&sample.input)? {
                true => answered.push((sample, sample.answer_by(&referee)?)),
                false => passes.refused_samples.push(sample.name.clone()),
            }
        }
        for (Sample { name, input, answer: saved }, answer) in answered {
            // A saved answer's spacing may be anyone's.
            let judging = if answer.is_some() { referee } else { referee.lenient() };
            let answer =
                answer.or_else(|| Some(Answer { text: saved.clone()?, ..Answer::default() }));
            let oracle = answer.as_ref().map(Answer::as_oracle);
            let attempt = self.started(judging.judge(self.solution, input, oracle)?)?;
            if attempt.outcome.failure.is_some() {
                return Ok(Some((attempt, Origin::Given(name.clone()))));
            }
            self.add_pass(passes, &attempt)?;
            passes.samples += 1;
        }
        Ok(None)
    }

    /// Tries one file of the user's, and shrinks it for up to `time` if it fails.
    pub fn start_from(
        &self,
        file: &Sample,
        time: Option<Duration>,
        tell: impl Fn(StressEvent),
    ) -> Stressed {
        let (Sample { name, input, .. }, mut passes) = (file, Passes::new(&self.targets));
        let referee = self.evaluator.referee.fresh();
        if !self.evaluator.admits(input)? {
            return Err(SearchError::Refused("the validator refuses that file"));
        }
        // A crash or a timeout needs no answer, which a brute force may never give.
        let unjudged = Referee { checker: None, ..referee };
        let mut attempt = self.started(unjudged.judge(self.solution, input, None)?)?;
        if attempt.outcome.failure.is_none() {
            attempt = referee.judge(self.solution, input, referee.oracle)?;
        }
        if attempt.outcome.failure.is_none() {
            self.add_pass(&mut passes, &attempt)?;
            return self.passed(passes);
        }
        let (origin, time) = (Origin::Given(name.clone()), time.unwrap_or(OWN_FILE_TIME));
        Ok((passes, Some(self.minimizer(attempt, origin, time, tell).minimize(0, None))))
    }

    fn add_pass(&self, passes: &mut Passes, attempt: &Attempt) -> Result<(), RefereeError> {
        let reached = self.targets.reached_by(&attempt.input)?;
        passes.add(Pass::new(attempt, reached));
        Ok(())
    }

    fn minimizer(
        &self,
        failed: Attempt,
        origin: Origin,
        time: Duration,
        tell: impl Fn(StressEvent),
    ) -> Minimizer<'_> {
        failed.outcome.verdict().map(StressEvent::Shrinking).into_iter().for_each(tell);
        Minimizer::new(self.evaluator, self.solution, &self.sweep, failed, origin, time)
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
        // The samples alone are no search.
        let [run, judged] = [&passes.passed, &passes.judged]
            .map(|it| it.files > passes.samples || (it.files > 0 && passes.is_exhaustive));
        if !run && passes.dropped > 0 {
            return Err(SearchError::Refused(
                "the validator refused every file, so nothing was run",
            ));
        }
        Err(SearchError::Untested(match passes {
            _ if !run => "no legal file was found to run",
            _ if has_reference && !judged => {
                "the reference is too slow, so no answer was compared; try a larger --time-limit or smaller files"
            }
            _ if has_reference
                && !passes.has_answers
                && self.evaluator.referee.interactor.is_none() =>
            {
                "the reference printed nothing for any file; it must read stdin and write stdout"
            }
            _ => return Ok((passes, None)),
        }))
    }
}
