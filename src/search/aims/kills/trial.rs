//! One file's round: its answer, the right programs, and those wrong ones that are worth a run.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use foldhash::HashSet;

use super::Programs;
use super::tally::Tally;
use crate::coverage::Targets;
use crate::generate::Sizes;
use crate::program::{Executor, Limits};
use crate::referee::{Answer, Attempt, Referee, RefereeError};
use crate::search::Evaluator;
use crate::search::candidate::{AnswerKind, Candidate, Mark};
use crate::search::dictionary::Dictionary;
use crate::search::extent::Extent;
use crate::search::feedback::{Observation, Record, TRACE_TIME, hash};
use crate::search::patience::{NOTABLE_TIME, Quickest, ReferenceSpeed};
use crate::search::sources::RoundFile;
use crate::task::Random;

/// A mutant counts as too slow at so many times the original's time, and so much more.
const SLOWDOWN: (u32, Duration) = (5, Duration::from_millis(15));
/// A file of the search gets so many mutants if a run is quick, or else as many as fit in that time. A
/// file that is looked at closely gets so many times more.
const MOST_MUTANTS: usize = 40;
const QUICK_RUN: Duration = Duration::from_millis(2);
const MUTANT_TIME: Duration = Duration::from_millis(50);
const FEWEST_MUTANTS: usize = 2;
const CLOSE_LOOK: usize = 3;
/// A longer file costs too much to run the mutants that others kill.
pub const CHEAP_BYTES: usize = 32 << 10;

pub enum Trial {
    Tried(Box<Candidate>),
    /// One of the right programs, or else the reference, seems to fail.
    Failed(Option<usize>, Box<Attempt>),
    Unanswered,
}

/// What earlier batches have shown.
#[derive(Clone, Default)]
pub struct Known {
    /// For each mutant, and then for each wrong program.
    pub tallies: Vec<Tally>,
    /// A hash of each set of mutants that a file has affected.
    patterns: HashSet<u64>,
    pub files: u64,
    pub runs: u64,
}

impl Known {
    pub fn add(&mut self, marks: &[Mark]) {
        self.tallies.iter_mut().zip(marks).for_each(|(tally, &mark)| tally.add(mark));
        self.patterns.insert(Mark::pattern(marks));
        self.files += 1;
        self.runs += 2 + marks.iter().filter(|it| it.has_run()).count() as u64;
    }
}

pub struct Trials<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub programs: Programs<'a>,
    pub targets: Targets<'a>,
    pub known: RwLock<Known>,
    /// Whether each mutant is of no further interest.
    pub is_settled: Vec<bool>,
    sizes: Sizes,
    literals: Option<Dictionary>,
    speed: ReferenceSpeed,
    quickest: Quickest,
    seed: u64,
}

impl<'a> Trials<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, programs: Programs<'a>, seed: u64) -> Self {
        let (referee, mutants) = (&evaluator.referee, programs.mutant_count());
        let tallies = vec![Tally::default(); mutants + programs.wrong.len()];
        let literals = || Dictionary::of(&Referee { validator: None, ..*referee }, &[], &[]);
        Self {
            evaluator,
            programs,
            targets: Targets::of_task(referee.task),
            known: RwLock::new(Known { tallies, ..Known::default() }),
            is_settled: vec![false; mutants],
            sizes: Sizes::new(&referee.task.grammar),
            literals: referee.reference().map(|_| literals()),
            speed: ReferenceSpeed::default(),
            quickest: Quickest::default(),
            seed,
        }
    }

    pub fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// `is_wanted` picks the mutants to run. Without it, their tallies do.
    pub fn run(
        &self,
        round: u64,
        file: &RoundFile,
        is_wanted: Option<&dyn Fn(usize) -> bool>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Trial, Observation), RefereeError> {
        let (referee, input) = (&self.evaluator.referee, &file.input);
        let reached = self.targets.reached_by(input)?;
        let extent = Extent::of(&referee.task.grammar, &self.sizes, &reached);
        let (answer, mut time) = self.answer(round, file, extent, is_over)?;
        let mut seen =
            Observation { delay: self.quickest.delay(time), ..Observation::of_extent(extent) };
        let Some(answer) = answer else {
            seen.lacks_answer = true;
            return Ok((self.blame_reference(input, is_over)?, seen));
        };
        for (index, &right) in self.programs.right.iter().enumerate() {
            let attempt = referee.attempt(
                right,
                input.clone(),
                Some(answer.clone()),
                referee.limits(),
                is_over,
            )?;
            if attempt.outcome.failure.is_some() {
                return Ok((Trial::Failed(Some(index), Box::new(attempt)), seen));
            }
            time = time.max(attempt.outcome.usage.time());
        }
        let is_cheap = input.len() <= CHEAP_BYTES && seen.delay == 0;
        let mut random = Random::new(self.seed, round);
        let mut marks =
            self.mutant_marks(input, &answer, is_cheap, is_wanted, &mut random, is_over)?;
        for (at, &wrong) in (marks.len()..).zip(self.programs.wrong) {
            let tally = self.known().tallies[at];
            let is_due = is_wanted.map_or(tally.kills == 0, |it| it(at));
            marks.push(match is_due {
                true => self.mark(wrong, input, &answer, referee.limits(), is_over)?,
                false => Mark::Untried,
            });
        }

        seen.add_answer(&answer.text, &referee.task.output, extent);
        for (at, mark) in marks.iter().enumerate().filter(|it| *it.1 != Mark::Unaffected) {
            seen.paths.push(hash((at, mark.is_kill())));
        }
        if time > NOTABLE_TIME && seen.delay > 0 {
            seen.scores.push((Record::Time, time.as_secs_f64()));
        }
        let reference = referee
            .oracle
            .and_then(|it| it.program())
            .filter(|_| file.is_traced && !seen.is_timed());
        reference
            .and_then(|it| it.trace(input, TRACE_TIME))
            .into_iter()
            .for_each(|it| seen.add_trace(it, true));

        let answers =
            AnswerKind::all_in(&answer.text, &referee.task.output, self.literals.as_ref());
        let (input, origin, answer) = (input.clone(), file.origin.clone(), hash(&answer.text));
        let candidate = Candidate { input, origin, reached, extent, answers, answer, time, marks };
        Ok((Trial::Tried(Box::new(candidate)), seen))
    }

    fn answer(
        &self,
        round: u64,
        file: &RoundFile,
        extent: Extent,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Option<Answer>, Duration), RefereeError> {
        let limit = self.evaluator.referee.time_limit;
        if self.programs.is_reference_judged {
            let answer = self.evaluator.answer(&file.input, limit, is_over)?;
            let time = answer.as_ref().map_or(limit, |it| it.time);
            return Ok((answer, time));
        }
        match self.speed.answer(self.evaluator, round, file, extent, is_over) {
            // It may be made for small files, or the file may break a promise of the statement.
            Err(RefereeError::Helper(_)) => Ok((None, Duration::ZERO)),
            result => result,
        }
    }

    /// For a file that has got no answer.
    fn blame_reference(
        &self,
        input: &[u8],
        is_over: &dyn Fn() -> bool,
    ) -> Result<Trial, RefereeError> {
        let referee = Referee { checker: None, ..self.evaluator.referee };
        let reference = referee.oracle.and_then(|it| it.program());
        let Some(reference) = reference.filter(|_| self.programs.is_reference_judged) else {
            return Ok(Trial::Unanswered);
        };
        let attempt = referee.attempt(reference, input.into(), None, referee.limits(), is_over)?;
        Ok(if attempt.outcome.failure.is_some() {
            Trial::Failed(None, Box::new(attempt))
        } else {
            Trial::Unanswered
        })
    }

    fn mutant_marks(
        &self,
        input: &[u8],
        answer: &Answer,
        is_cheap: bool,
        is_wanted: Option<&dyn Fn(usize) -> bool>,
        random: &mut Random,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Vec<Mark>, RefereeError> {
        let is_affordable = affordable(answer.time, is_wanted.is_some()) > 0;
        let Some(probed) =
            is_affordable.then(|| self.probe(input, answer, is_over)).transpose()?.flatten()
        else {
            return Ok(vec![Mark::Untried; self.programs.mutant_count()]);
        };
        let (known, Probed { mut marks, time, limits }) = (self.known(), probed);
        let is_novel = !known.patterns.contains(&Mark::pattern(&marks));
        let mut due = Vec::from_iter((0..marks.len()).filter(|&at| {
            let tally = known.tallies[at];
            let is_usual = || {
                if is_cheap {
                    tally.is_due(is_novel, random)
                } else {
                    tally.kills < 3 && tally.timeouts == 0
                }
            };
            marks[at] == Mark::Untried
                && !self.is_settled[at]
                && is_wanted.map_or_else(is_usual, |it| it(at))
        }));
        // Those that few files affect have had the fewest chances.
        let probed = self.programs.mutants.map_or(0, |it| it.probed);
        due.sort_by_cached_key(|&at| {
            let Tally { tries, kills, .. } = known.tallies[at];
            random.below(8 + 100 * kills + if at < probed { tries } else { 0 })
        });
        due.truncate(affordable(time, is_wanted.is_some()));
        for at in due {
            marks[at] = self.mark(self.programs.wrong_one(at), input, answer, limits, is_over)?;
        }
        Ok(marks)
    }

    /// Gives nothing unless the program with all mutants off gives the answer.
    pub fn probe(
        &self,
        input: &[u8],
        answer: &Answer,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Option<Probed>, RefereeError> {
        let Some(mutants) = self.programs.mutants else { return Ok(None) };
        let wide = self
            .evaluator
            .referee
            .limits()
            .with_time(2 * SLOWDOWN.0 * answer.time + Duration::from_secs(2));
        let Some(attempt) = self.attempt(&*mutants.probe, input, answer, wide, is_over)? else {
            return Ok(None);
        };
        let (time, affected) = (attempt.outcome.usage.time(), mutants.affected(&attempt.outcome));
        let marks =
            affected.into_iter().map(|it| if it { Mark::Untried } else { Mark::Unaffected });
        let limits = wide.with_time(SLOWDOWN.0 * time + SLOWDOWN.1);
        Ok(attempt.outcome.failure.is_none().then(|| Probed {
            marks: marks.collect(),
            time,
            limits,
        }))
    }

    pub fn mark(
        &self,
        program: &dyn Executor,
        input: &[u8],
        answer: &Answer,
        limits: Limits,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Mark, RefereeError> {
        let attempt = self.attempt(program, input, answer, limits, is_over)?;
        Ok(attempt
            .map_or(Mark::Untried, |it| it.outcome.verdict().map_or(Mark::Passed, Mark::Failed)))
    }

    /// The checker is asked only about an output that differs. Gives nothing if it fails on that.
    pub fn attempt(
        &self,
        program: &dyn Executor,
        input: &[u8],
        answer: &Answer,
        limits: Limits,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Option<Attempt>, RefereeError> {
        let referee = &self.evaluator.referee;
        let output_limit = referee.checker.map(|_| (8 << 20).max(4 * answer.text.len() as u64));
        let plain = Referee { checker: None, output_limit, ..*referee };
        let mut attempt =
            plain.attempt(program, input.into(), Some(answer.clone()), limits, is_over)?;
        let outcome = &mut attempt.outcome;
        if referee.checker.is_some() && outcome.code == Some(0) && outcome.stdout != answer.text {
            match referee.mark(input, &outcome.stdout, Some(&answer.text)) {
                Err(RefereeError::Helper(_)) => return Ok(None),
                marked => outcome.failure = marked?,
            }
        }
        Ok(Some(attempt))
    }
}

/// How many mutants may run on a file, if each takes about this `time`.
fn affordable(time: Duration, is_close_look: bool) -> usize {
    let most =
        if time <= QUICK_RUN { MOST_MUTANTS } else { MUTANT_TIME.div_duration_f64(time) as usize };
    if is_close_look { most * CLOSE_LOOK } else { most.max(FEWEST_MUTANTS) }
}

/// What a run with all mutants off has shown.
pub struct Probed {
    pub marks: Vec<Mark>,
    time: Duration,
    /// For a mutant on the same file.
    pub limits: Limits,
}
