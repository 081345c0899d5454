//! Plays numbered rounds in parallel, and gives their results to feedback in order.
//!
//! Rounds go in batches, and the corpus changes only between them. So no file depends on the
//! number of threads.

use std::ops::ControlFlow;
use std::sync::{PoisonError, RwLock};

use super::corpus::Corpus;
use super::{Evaluator, SearchError};
use crate::generate::GenerateError;
use crate::pipeline::ordered::{self, Halt};
use crate::referee::RefereeError;
use crate::task::Random;

/// A file for one round.
pub struct RoundFile {
    /// The number that it was drawn by or, for a mutant, that its first ancestor was.
    pub origin: u64,
    pub is_mutant: bool,
    pub input: Vec<u8>,
}

/// Where a search gets its files, and what it does with each that the validator takes.
pub trait Aim: Sync {
    type Trial: Send + 'static;

    /// How many rounds come before any mutant.
    fn first_sweep(&self) -> u64;

    /// Whether the search goes on to a round, after so many files have been `drawn`.
    fn has_round(&self, round: u64, drawn: u64) -> bool;

    /// Numbers have no gaps, whatever mutants come between the files.
    fn draw(&self, number: u64) -> Result<Vec<u8>, GenerateError>;

    /// Once `is_over` turns true, the result is not used.
    fn try_file(
        &self,
        round: u64,
        file: RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Self::Trial, RefereeError>;
}

pub struct Search<'a> {
    evaluator: &'a Evaluator<'a>,
    threads: usize,
    seed: u64,
    /// Each round holds it for reading.
    machine: RwLock<()>,
}

impl<'a> Search<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, threads: usize, seed: u64) -> Self {
        Self { evaluator, threads, seed, machine: RwLock::default() }
    }

    /// Does `work` while no round is played.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Plays until `feedback` breaks or the rounds end. It gets `None` for a file that is refused.
    pub fn run<A: Aim, B>(
        &self,
        aim: &A,
        mut feedback: impl FnMut(Result<Option<A::Trial>, SearchError>) -> ControlFlow<B>,
    ) -> Option<B> {
        let mut corpus = Corpus::new(&self.evaluator.referee.task.grammar);
        // The first file goes alone, and shows what each program takes to start.
        let (mut batch, mut drawn) = (0..1, 0);
        loop {
            let mutates = batch.start >= aim.first_sweep() && corpus.is_needed();
            let drawn_before = move |index: u64| drawn + if mutates { index / 2 } else { index };
            let work = |(): &mut (), index: u64, halt: &Halt| {
                let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
                let (round, number) = (batch.start + index, drawn_before(index));
                let parents = Some(&corpus).filter(|_| mutates && index.is_multiple_of(2));
                (!halt.is_due() && aim.has_round(round, number))
                    .then(|| self.play(aim, [round, number], parents, &|| halt.is_due()))
            };
            let (len, mut seen) = (batch.end - batch.start, Vec::new());
            let end = ordered::run_numbered(self.threads, len, work, |played| {
                feedback(played.map(|(file, trial)| {
                    seen.push((file, trial.is_some()));
                    trial
                }))
            });
            drawn = drawn_before(len);
            if end.is_some() || !aim.has_round(batch.end, drawn) {
                return end;
            }
            seen.into_iter().for_each(|(file, is_legal)| corpus.add(&file, is_legal));
            batch = batch.end..next_batch_end(batch.end, aim.first_sweep());
        }
    }

    /// Returns the file, without its text if that is too long for the corpus, and its trial.
    fn play<A: Aim>(
        &self,
        aim: &A,
        [round, number]: [u64; 2],
        parents: Option<&Corpus<'_>>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(RoundFile, Option<A::Trial>), SearchError> {
        let file = match parents.and_then(|it| it.mutant(Random::new(!self.seed, round))) {
            Some(mutant) => mutant,
            None => RoundFile { origin: number, is_mutant: false, input: aim.draw(number)? },
        };
        let is_kept = self.evaluator.referee.validator.is_some() && Corpus::fits(&file.input);
        let kept =
            RoundFile { input: if is_kept { file.input.clone() } else { Vec::new() }, ..file };
        let is_legal = self.evaluator.admits(&file.input)?;
        Ok((kept, is_legal.then(|| aim.try_file(round, file, is_over)).transpose()?))
    }
}

/// Batches double, so that cores seldom wait for the end of one, up to a size that is cheap to hold.
fn next_batch_end(start: u64, first_sweep: u64) -> u64 {
    if start < first_sweep { first_sweep } else { start + start.min(1024) }
}
