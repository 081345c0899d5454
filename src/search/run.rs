//! Plays numbered rounds in parallel, and gives their results to the caller in order.
//!
//! Rounds go in batches, and the supply learns only between them. So no file depends on the number
//! of threads.

use std::ops::ControlFlow;
use std::sync::{PoisonError, RwLock};

use super::feedback::Observation;
use super::sources::RoundFile;
use super::supply::{Demand, Played, Supply};
use super::{Evaluator, SearchError};
use crate::pipeline::ordered::{self, Backlog, Feeder, Halt};
use crate::referee::RefereeError;

/// How long a search goes on, and what it does with each file that the validator takes.
pub trait Aim: Sync {
    type Trial: Send + 'static;

    fn demand(&self, round: u64) -> Demand;

    /// Once `is_over` turns true, the result is not used.
    fn try_file(
        &self,
        round: u64,
        file: &RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Self::Trial, Observation), RefereeError>;

    /// The first file goes alone, and shows what each program takes to start. Later batches grow, so
    /// that cores seldom wait for the end of one.
    fn batch_len(start: u64) -> u64 {
        (start / 8).clamp(32, 256)
    }

    /// Is called when no round is under way, so that what it learns here affects all alike.
    fn end_batch(&self) {}
}

pub struct Search<'a> {
    evaluator: &'a Evaluator<'a>,
    threads: usize,
    /// Each round holds it for reading.
    machine: RwLock<()>,
}

impl<'a> Search<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, threads: usize) -> Self {
        Self { evaluator, threads, machine: RwLock::default() }
    }

    /// Does `work` while no round is played.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Plays until `take` breaks or the files end. It gets `None` for a file that is refused.
    pub fn run<A: Aim, B>(
        &self,
        supply: &mut Supply<'_>,
        aim: &A,
        mut take: impl FnMut(Result<Option<A::Trial>, SearchError>) -> ControlFlow<B>,
    ) -> Option<B> {
        let mut start = 0;
        loop {
            let (len, mut played) = (if start == 0 { 1 } else { A::batch_len(start) }, Vec::new());
            let files = (start..start + len)
                .map_while(|round| Some((round, supply.next(round, &|| aim.demand(round))?)));
            let work = |(): &mut (), (round, file): (u64, Result<_, _>), halt: &Halt| {
                let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
                (!halt.is_due()).then(|| self.play(aim, round, file?, &|| halt.is_due()))
            };
            // One slow file holds up no other, and the supply keeps large ones few.
            let backlog = Backlog { jobs: 1, results: len as usize };
            let mut rounds = 0;
            let end = ordered::run(self.threads, backlog, Feeder::scoped(files), work, |result| {
                rounds += 1;
                take(result.map(|(trial, lesson)| {
                    played.push(lesson);
                    trial
                }))
            });
            if end.is_some() || rounds == 0 {
                return end;
            }
            start += rounds;
            aim.end_batch();
            played.into_iter().for_each(|lesson| supply.learn(start, lesson));
        }
    }

    fn play<A: Aim>(
        &self,
        aim: &A,
        round: u64,
        file: RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Option<A::Trial>, Played), SearchError> {
        let is_legal = self.evaluator.admits(&file.input)?;
        let (trial, seen) =
            is_legal.then(|| aim.try_file(round, &file, is_over)).transpose()?.unzip();
        Ok((trial, Played::new(file, seen)))
    }
}
