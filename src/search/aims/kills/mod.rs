//! Gathers legal files, and learns which mutants and wrong programs each of them kills.

mod improve;
mod survivors;
mod tally;
#[cfg(test)]
mod tests;
mod trial;

use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use crate::coverage::Targets;
use crate::grammar::{Int, fingerprint};
use crate::mutants::Mutants;
use crate::pipeline::ordered;
use crate::program::Executor;
use crate::referee::{Attempt, GameOracle, Referee, RefereeError};
use crate::search::candidate::{Candidate, Mark};
use crate::search::corpus::Corpus;
use crate::search::dictionary::Dictionary;
use crate::search::feedback::Observation;
use crate::search::patience::Patience;
use crate::search::run::{Aim, Search};
use crate::search::sources::{Origin, RoundFile, Sweep};
use crate::search::supply::{Demand, Supply};
use crate::search::{Evaluator, Sample, SearchError};
pub use survivors::Witness;
use trial::{Known, Trial, Trials};

/// A search ends when its files take this much room.
const MOST_BYTES: usize = 768 << 20;
/// Past its time, a search only finishes its sweep, for up to so many times as long in all.
const OVERTIME: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Programs<'a> {
    pub mutants: Option<&'a Mutants>,
    pub wrong: &'a [&'a dyn Executor],
    pub right: &'a [&'a dyn Executor],
    /// Whether the reference must answer every legal file in time. A brute force need not.
    pub is_reference_judged: bool,
}

impl<'a> Programs<'a> {
    pub fn mutant_count(&self) -> usize {
        self.mutants.map_or(0, |it| it.all.len())
    }

    /// A mutant or, after those, a wrong program.
    fn wrong_one(&self, index: usize) -> &'a dyn Executor {
        match self.mutants.and_then(|it| it.all.get(index)) {
            Some(mutant) => &*mutant.program,
            None => self.wrong[index - self.mutant_count()],
        }
    }
}

/// Fewer files than this are a poor search.
const ENOUGH_FILES: u64 = 400;

/// A search goes on until its `runs` or its `time` are spent.
#[derive(Clone, Copy, Debug)]
pub struct KillBudget {
    pub runs: u64,
    pub time: Duration,
    /// How long it may go on while it has too few files.
    pub patience: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum KillError {
    #[error(transparent)]
    Search(#[from] SearchError),
    /// With its index among the right programs, or none for the reference.
    #[error("a right program fails")]
    Fails(Option<usize>, Box<Attempt>),
}

impl From<RefereeError> for KillError {
    fn from(error: RefereeError) -> Self {
        Self::Search(error.into())
    }
}

pub struct KillSearch<'a> {
    pub pool: Vec<Candidate>,
    /// Whether its time has run out with too few files.
    pub is_cut_short: bool,
    trials: Trials<'a>,
    sweep: Sweep<'a>,
    search: Search<'a>,
    threads: usize,
    /// The fingerprints of the pool's files.
    seen: HashSet<Int>,
}

/// The aim of one search.
struct Killing<'a> {
    trials: &'a Trials<'a>,
    budget: KillBudget,
    start: Instant,
    /// What is known, with the batch that is under way.
    latest: Mutex<Known>,
}

impl<'a> KillSearch<'a> {
    pub fn new(
        evaluator: &'a Evaluator<'a>,
        game: Option<&'a GameOracle<'a>>,
        programs: Programs<'a>,
        seed: u64,
        threads: usize,
    ) -> Result<Self, SearchError> {
        let (sweep, trials) = (
            Sweep::new(evaluator.referee.task, game, seed)?,
            Trials::new(evaluator, programs, seed),
        );
        let (search, (pool, seen)) = (Search::new(evaluator, threads), Default::default());
        Ok(Self { pool, is_cut_short: false, trials, sweep, search, threads, seen })
    }

    pub fn targets(&self) -> &Targets<'a> {
        &self.trials.targets
    }

    pub fn programs(&self) -> Programs<'a> {
        self.trials.programs
    }

    /// How many files are known to kill a mutant or, after those, a wrong program.
    pub fn kills(&self, index: usize) -> u64 {
        self.trials.known().tallies[index].kills
    }

    /// Draws, lists and changes files. `tell` hears how many there are, and how many programs are killed.
    pub fn run(
        &mut self,
        samples: &[Sample],
        budget: KillBudget,
        tell: &dyn Fn(usize, usize),
    ) -> Result<(), KillError> {
        let Self { pool, trials, sweep, search, seen, .. } = self;
        let referee = &trials.evaluator.referee;
        let mut supply = Supply::new(Corpus::new(Some(&referee.task.grammar)));
        samples.iter().for_each(|it| supply.add_sample(&it.input));
        [sweep.opening(false), sweep.preview()].into_iter().for_each(|it| supply.add(0, it));
        supply.add_usual(sweep, &Dictionary::of(referee, trials.programs.wrong, samples), false);

        let latest = Mutex::new(trials.known().clone());
        let (aim, mut bytes) = (Killing { trials, budget, start: Instant::now(), latest }, 0);
        let end = search.run(&mut supply, &aim, |played| {
            let trial = played.map_err(KillError::from);
            match trial.and_then(|it| it.map_or(Ok(None), |it| confirmed(it, trials, search))) {
                Err(error) => return Break(Err(error)),
                Ok(Some(new)) if seen.insert(fingerprint(&new.input)) => {
                    let mut latest = aim.latest();
                    latest.add(&new.marks);
                    bytes += new.input.len() + new.marks.len() + size_of::<Candidate>();
                    pool.push(new);
                    tell(pool.len(), latest.tallies.iter().filter(|it| it.kills > 0).count());
                }
                Ok(_) => {}
            }
            if bytes > MOST_BYTES { Break(Ok(())) } else { Continue(()) }
        });
        aim.end_batch();
        self.is_cut_short =
            (self.pool.len() as u64) < ENOUGH_FILES && aim.start.elapsed() >= budget.patience;
        end.unwrap_or(Ok(()))
    }

    /// Adds those of some files that are new and legal, after a run of the wrong programs that are
    /// hard to kill. Returns how many that is.
    pub fn add(
        &mut self,
        files: impl IntoIterator<Item = (Vec<u8>, Origin)>,
    ) -> Result<usize, KillError> {
        let files = files.into_iter().filter(|it| self.seen.insert(fingerprint(&it.0)));
        let files = Vec::from_iter(
            files.map(|(input, origin)| RoundFile::new(input, origin, Patience::Long)),
        );
        let new = self.try_all(&files, &|_, _| true)?;
        let before = self.pool.len();
        for candidate in new.into_iter().flatten() {
            self.trials
                .known
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner)
                .add(&candidate.marks);
            self.pool.push(candidate);
        }
        Ok(self.pool.len() - before)
    }

    /// Runs the wrong programs that are hard to kill on these of the pool's files, where they have not run.
    fn complete(&mut self, indices: &[usize]) -> Result<(), KillError> {
        let file = |&at: &usize| {
            RoundFile::new(self.pool[at].input.clone(), Origin::Again, Patience::Long)
        };
        let is_open =
            |nth: usize, program: usize| self.pool[indices[nth]].marks[program] == Mark::Untried;
        let again = self.try_all(&Vec::from_iter(indices.iter().map(file)), &is_open)?;
        for (&at, again) in indices.iter().zip(again) {
            let pairs =
                self.pool[at].marks.iter_mut().zip(again.into_iter().flat_map(|it| it.marks));
            pairs.filter(|it| *it.0 == Mark::Untried).for_each(|(old, new)| *old = new);
        }
        Ok(())
    }

    /// `is_open` gets the index of a file and that of a wrong program.
    fn try_all(
        &self,
        files: &[RoundFile],
        is_open: &(dyn Fn(usize, usize) -> bool + Sync),
    ) -> Result<Vec<Option<Candidate>>, KillError> {
        let (trials, tallies) = (&self.trials, self.trials.known().tallies.clone());
        let mutants = trials.programs.mutant_count();
        let tried = ordered::map(
            self.threads,
            &Vec::from_iter(files.iter().enumerate()),
            |&(nth, file)| {
                let is_wanted = |at: usize| {
                    let tally = tallies[at];
                    let is_slow = tally.is_costly() || (at >= mutants && tally.timeouts > 0);
                    is_open(nth, at) && !is_slow && !tally.is_easy()
                };
                let run =
                    || trials.run(nth as u64, file, Some(&is_wanted), &|| false).map(|it| it.0);
                trials.evaluator.admits(&file.input)?.then(run).transpose()
            },
        );
        let confirm = |it: Result<Option<Trial>, RefereeError>| {
            it?.map_or(Ok(None), |it| confirmed(it, trials, &self.search))
        };
        tried.into_iter().map(confirm).collect()
    }
}

/// A right program's failure counts only if it happens again, afresh and alone.
fn confirmed(
    trial: Trial,
    trials: &Trials<'_>,
    search: &Search<'_>,
) -> Result<Option<Candidate>, KillError> {
    let (index, attempt) = match trial {
        Trial::Tried(candidate) => return Ok(Some(*candidate)),
        Trial::Unanswered => return Ok(None),
        Trial::Failed(index, attempt) => (index, *attempt),
    };
    let own = trials.evaluator.referee;
    let (referee, program) = match index {
        Some(index) => (own, Some(trials.programs.right[index])),
        None => (Referee { checker: None, ..own }, own.oracle.and_then(|it| it.program())),
    };
    let again =
        program.map(|it| search.alone(|| referee.confirm(it, attempt))).transpose()?.flatten();
    again
        .filter(|it| it.outcome.failure.is_some())
        .map_or(Ok(None), |it| Err(KillError::Fails(index, Box::new(it))))
}

impl Killing<'_> {
    fn latest(&self) -> MutexGuard<'_, Known> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Aim for Killing<'_> {
    type Trial = Trial;

    fn demand(&self, round: u64) -> Demand {
        let (elapsed, KillBudget { runs, time, patience }) = (self.start.elapsed(), self.budget);
        let Known { runs: spent, files, .. } = *self.trials.known();
        match () {
            _ if round == 0 || (elapsed < time && spent < runs) => Demand::Any,
            _ if files < ENOUGH_FILES && elapsed < patience => Demand::Any,
            _ if elapsed < time.saturating_mul(OVERTIME) => Demand::Sweep,
            _ => Demand::None,
        }
    }

    fn try_file(
        &self,
        round: u64,
        file: &RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Trial, Observation), RefereeError> {
        self.trials.run(round, file, None, is_over)
    }

    /// The first files cost the most, since they show which mutants are easy.
    fn batch_len(start: u64) -> u64 {
        (start / 4).clamp(6, 128)
    }

    fn end_batch(&self) {
        self.trials
            .known
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .clone_from(&self.latest());
    }
}
