//! Adds the files that a search's best ones suggest, and those that the bounds still lack.

use std::time::{Duration, Instant};

use super::trial::CHEAP_BYTES;
use super::{KillError, KillSearch};
use crate::coverage::Targets;
use crate::pipeline::ordered;
use crate::search::derive::Deriver;
use crate::search::sources::Origin;
use crate::search::{Candidate, Choice, Chooser, Need, Seeker};

/// So many files for each test are looked at closely.
const SHORTLIST: usize = 3;
const MOST_GROWN: usize = 5;

impl KillSearch<'_> {
    pub fn chooser(&self) -> Chooser<'_> {
        Chooser::new(&self.pool, self.programs().mutant_count(), self.targets())
    }

    fn best_small(&self, count: usize) -> Vec<Choice> {
        self.chooser().choose(&[], count, |it: &Candidate| it.input.len() <= CHEAP_BYTES)
    }

    /// Returns the names of the gaps that stay open though a legal file might close them.
    pub fn close_gaps(&mut self, time: Duration) -> Result<Vec<String>, KillError> {
        let evaluator = self.trials.evaluator;
        let targets = Targets::of_task(evaluator.referee.task);
        let mut seen = targets.nothing();
        self.pool.iter().for_each(|it| seen.add("", it.reached.clone()));
        let keep = |input| Ok(self.add([(input, Origin::Aimed)])? > 0);
        Seeker::new(evaluator, &targets).within(time).close_gaps(seen, Vec::new(), keep)
    }

    /// Adds those inputs against known methods that the search has not got to, and starts none after
    /// `time`. Returns the names of those that it has left for that reason.
    pub fn add_hard_inputs(&mut self, time: Duration) -> Result<Vec<String>, KillError> {
        let (hard, seed, start) = (&self.sweep.hard, self.sweep.seed, Instant::now());
        let origin = |index| Origin::Hard(hard.name(index).into());
        let missing = Vec::from_iter(
            (0..hard.len()).filter(|&index| self.pool.iter().all(|it| it.origin != origin(index))),
        );
        let draw = |&index: &usize| match start.elapsed() < time {
            true => Ok(hard.file(index, seed).map(|it| (it, origin(index)))),
            false => Err(hard.name(index).to_owned()),
        };
        let (mut files, mut left) = (Vec::new(), Vec::new());
        for drawn in ordered::map(self.threads, &missing, draw) {
            drawn.map_or_else(|name| left.push(name), |file| files.extend(file));
        }
        self.add(files).map(|_| left)
    }

    /// Makes the most of the files for so many `tests`, in about this much `time`.
    pub fn improve(&mut self, tests: usize, time: Duration) -> Result<(), KillError> {
        let (start, deriver) =
            (Instant::now(), Deriver::new(&self.trials.evaluator.referee.task.grammar));
        let input = |search: &Self, it: &Choice| search.pool[it.index].input.clone();

        // A rare kind of answer is seldom drawn at a large size, and often survives growing.
        let mut best = self.best_small(tests);
        best.sort_by_key(|it| !it.needs.iter().any(|it| matches!(it, Need::Answer(..))));
        let inputs = Vec::from_iter(best.iter().take(MOST_GROWN).map(|it| input(self, it)));
        for small in inputs.iter().take_while(|_| start.elapsed() < time / 2) {
            self.add(
                [true, false]
                    .iter()
                    .filter_map(|&it| Some((deriver.grown(small, it)?, Origin::Changed))),
            )?;
        }

        let best = self.best_small(SHORTLIST * tests);
        let packs = deriver.packed(best.iter().map(|it| &self.pool[it.index].input[..]));
        self.add(packs.into_iter().map(|it| (it, Origin::Packed)))?;

        // Most files have met only some of the mutants, which makes them hard to rank.
        let best = Vec::from_iter(self.best_small(SHORTLIST * tests).iter().map(|it| it.index));
        for some in best.chunks(4 * self.threads.max(1)).take_while(|_| start.elapsed() < time) {
            self.complete(some)?;
        }
        Ok(())
    }
}
