//! Looks among small files for one with a certain kind of answer.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use crate::generate::GenerateError;
use crate::referee::{Answer, GameOracle, RefereeError};
use crate::search::run::{Aim, RoundFile, Search};
use crate::search::sources::Rounds;
use crate::search::{Evaluator, FileSize, SearchError};

/// An answer is easy to find if one of the small files among so many has it, in so much time.
const EASY: (u64, Duration) = (400, Duration::from_secs(5));

/// A small legal input whose answer passes `is_wanted`, which also gets its number of cases.
pub fn find_answer(
    evaluator: &Evaluator<'_>,
    game: Option<&GameOracle<'_>>,
    threads: usize,
    is_wanted: impl Fn(&Answer, u64) -> bool,
) -> Result<Option<Vec<u8>>, RefereeError> {
    let (task, start) = (evaluator.referee.task, Instant::now());
    // Without ranges to draw from, nothing is easy to find.
    let Ok(rounds) = Rounds::new(task, game, true, 1) else { return Ok(None) };
    let small = (0..EASY.0).filter(|&round| rounds.is_small(round)).collect();
    let aim = Answering { evaluator, rounds, small, start };
    let found = Search::new(evaluator, threads, 1).run(&aim, |played| match played {
        Ok(Some((input, Some(answer))))
            if is_wanted(&answer, FileSize::of(&task.grammar, &input).cases) =>
        {
            Break(Ok(Some(input)))
        }
        // The file may break a promise that only the statement makes.
        Ok(_) | Err(SearchError::Referee(RefereeError::Helper(_))) => Continue(()),
        Err(SearchError::Referee(error)) => Break(Err(error)),
        Err(_) => Break(Ok(None)),
    });
    found.unwrap_or(Ok(None))
}

struct Answering<'a> {
    evaluator: &'a Evaluator<'a>,
    rounds: Rounds<'a>,
    /// The numbers of those `rounds` that are played.
    small: Vec<u64>,
    start: Instant,
}

impl Aim for Answering<'_> {
    type Trial = (Vec<u8>, Option<Answer>);

    /// Finding nothing counts toward "strong", so no drawn file gives up its time to a mutant.
    fn first_sweep(&self) -> u64 {
        self.small.len() as u64
    }

    fn has_round(&self, round: u64, _: u64) -> bool {
        round < self.small.len() as u64 && self.start.elapsed() < EASY.1
    }

    fn draw(&self, number: u64) -> Result<Vec<u8>, GenerateError> {
        self.rounds.file(self.small[number as usize])
    }

    fn try_file(
        &self,
        _: u64,
        RoundFile { input, .. }: RoundFile,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Self::Trial, RefereeError> {
        let patience = self.evaluator.referee.time_limit / 4;
        self.evaluator.answer(&input, patience, is_over).map(|answer| (input, answer))
    }
}
