//! Which mutants pass some saved tests, and the evidence that those are wrong.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::KillSearch;
use super::trial::CHEAP_BYTES;
use crate::pipeline::ordered;
use crate::program::{Failure, Limits, Start};
use crate::referee::{Answer, RefereeError};
use crate::search::Mark;
use crate::search::shrink::shrink;
use crate::tape::Tape;

const SHRINK_RUNS: u32 = 200;
/// A mutant that reads stray memory may fail only now and then.
const CONFIRMATIONS: usize = 2;

/// A legal input that a mutant fails, with every program started afresh.
pub struct Witness {
    pub input: Vec<u8>,
    pub failure: Failure,
}

impl KillSearch<'_> {
    pub fn is_settled(&self, mutant: usize) -> bool {
        self.trials.is_settled[mutant]
    }

    /// Settles those of the `wanted` mutants that one of so many tests kills. `read` gives a test's
    /// input, or nothing to leave it out. Returns whether the mutants could be judged on all others.
    ///
    /// If it `is_final`, they run on each small test even if the probe says that they need not.
    pub fn settle<E: From<RefereeError> + Send + 'static>(
        &mut self,
        wanted: &[usize],
        is_final: bool,
        tests: usize,
        read: impl Fn(usize) -> Result<Option<Vec<u8>>, E> + Sync,
    ) -> Result<bool, E> {
        let (trials, is_killed) =
            (&self.trials, Vec::from_iter(wanted.iter().map(|_| AtomicBool::new(false))));
        let open = || wanted.iter().zip(&is_killed).filter(|it| !it.1.load(Relaxed));
        let judge = |&test: &usize| -> Result<bool, E> {
            let Some(input) = open().next().map(|_| read(test)).transpose()?.flatten() else {
                return Ok(true);
            };
            let Some(answer) = self.answer(&input, 5)? else { return Ok(false) };
            let Some(probed) = trials.probe(&input, &answer, &|| false)? else { return Ok(false) };
            let runs_all = is_final && input.len() <= CHEAP_BYTES;
            for (&mutant, is_killed) in
                open().filter(|it| runs_all || probed.marks[*it.0] != Mark::Unaffected)
            {
                let limits = self.limits_on_test(mutant, probed.limits);
                let mark = trials.mark(
                    trials.programs.wrong_one(mutant),
                    &input,
                    &answer,
                    limits,
                    &|| false,
                )?;
                // No judge takes an output that breaks its checker.
                is_killed.fetch_or(mark != Mark::Passed, Relaxed);
            }
            Ok(true)
        };
        let is_judged = ordered::map(self.threads, &Vec::from_iter(0..tests), judge);
        for (&mutant, is_killed) in wanted.iter().zip(is_killed) {
            self.trials.is_settled[mutant] |= is_killed.into_inner();
        }
        is_judged.into_iter().try_fold(true, |all, it| Ok(all & it?))
    }

    /// Dozens of mutants never end, so only those that are likely to get the whole time limit.
    fn limits_on_test(&self, mutant: usize, in_search: Limits) -> Limits {
        let (limit, short) =
            (self.trials.evaluator.referee.time_limit, in_search.cpu.unwrap_or_default());
        let may_be_slow = self.programs().mutants.is_some_and(|it| it.all[mutant].may_be_slow);
        in_search.with_time(if may_be_slow { limit } else { limit.min(4 * short) }.max(short))
    }

    /// The reference's answer, unless it fails or needs over so many `times` the limit.
    fn answer(&self, input: &[u8], times: u32) -> Result<Option<Answer>, RefereeError> {
        let evaluator = self.trials.evaluator;
        match evaluator.answer(input, evaluator.referee.time_limit.saturating_mul(times), &|| false)
        {
            Err(RefereeError::Helper(_)) => Ok(None),
            answer => answer,
        }
    }

    /// Whether all that is known against a mutant is that it is slow, which takes long to confirm.
    pub fn is_only_slow(&self, mutant: usize) -> bool {
        self.pool.iter().all(|it| !is_quick_kill(it.marks[mutant]))
    }

    /// The shortest file that kills a mutant, shrunk until `deadline`, if it fails that as a judge runs it.
    pub fn witness(
        &self,
        mutant: usize,
        deadline: Instant,
    ) -> Result<Option<Witness>, RefereeError> {
        let killers = self.pool.iter().filter(|it| it.marks[mutant].is_kill());
        let Some(first) =
            killers.min_by_key(|it| (!is_quick_kill(it.marks[mutant]), it.input.len()))
        else {
            return Ok(None);
        };
        let (task, mut best, mut runs) = (self.trials.evaluator.referee.task, None, 0);
        if let Some(tape) =
            Tape::read(&task.grammar, &first.input).filter(|_| !self.is_only_slow(mutant))
        {
            shrink(task, tape, None, Some(deadline), &mut |input| {
                runs = Some(runs + 1).filter(|&it| it <= SHRINK_RUNS)?;
                let is_kill = self.is_quickly_killed(mutant, &input).ok()?;
                best = is_kill.then_some(input).or(best.take());
                Some(is_kill)
            });
        }
        for input in best.into_iter().chain([first.input.clone()]) {
            if let Some(failure) = self.confirmed_failure(mutant, &input)? {
                return Ok(Some(Witness { input, failure }));
            }
        }
        Ok(None)
    }

    fn is_quickly_killed(&self, mutant: usize, input: &[u8]) -> Result<bool, RefereeError> {
        let Self { trials, .. } = self;
        let answer = trials.evaluator.admits(input)?.then(|| self.answer(input, 1)).transpose()?;
        let Some(answer) = answer.flatten() else { return Ok(false) };
        let limits = trials
            .evaluator
            .referee
            .limits()
            .with_time(5 * answer.time + Duration::from_millis(30));
        Ok(is_quick_kill(trials.mark(
            trials.programs.wrong_one(mutant),
            input,
            &answer,
            limits,
            &|| false,
        )?))
    }

    fn confirmed_failure(
        &self,
        mutant: usize,
        input: &[u8],
    ) -> Result<Option<Failure>, RefereeError> {
        let (trials, referee) = (&self.trials, self.trials.evaluator.referee.fresh());
        let (Some(mutants), true) = (trials.programs.mutants, referee.admits(input)?) else {
            return Ok(None);
        };
        let Ok(Some(answer)) = referee.answer(input, referee.time_limit, &|| false) else {
            return Ok(None);
        };
        let allowance = referee.oracle.and_then(|it| it.program()).map(|it| it.allowance().time);
        let limits = Limits { start: Start::Fresh, ..referee.limits() }
            .with_time(referee.time_limit + allowance.unwrap_or_default());
        let run = |program| {
            Ok::<_, RefereeError>(
                trials.attempt(program, input, &answer, limits, &|| false)?.map(|it| it.outcome),
            )
        };
        // The switches themselves must not be the cause, of a wrong answer or of a timeout.
        let original = run(&*mutants.probe)?.filter(|it| it.failure.is_none());
        if original.is_none_or(|it| 2 * it.usage.time() > referee.time_limit) {
            return Ok(None);
        }
        let mut failure = None;
        for _ in 0..CONFIRMATIONS {
            failure = run(&*mutants.all[mutant].program)?.and_then(|it| it.failure);
            if failure.as_ref().is_none_or(|it| it.verdict.is_timeout()) {
                break;
            }
        }
        Ok(failure)
    }
}

fn is_quick_kill(mark: Mark) -> bool {
    matches!(mark, Mark::Failed(verdict) if !verdict.is_timeout())
}
