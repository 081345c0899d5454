//! A game as the source of right answers, and the files of its edge cases.

use std::fs::File;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::Continue;

use super::{Answer, Oracle, RefereeError, Terms};
use crate::compare::ExpectedMaker;
use crate::generate::{Amount, GenerateError, Generator};
use crate::grammar::output::Arguments;
use crate::grammar::{Expr, Int};
use crate::pipeline::{self, Answers, Options, solve_source};
use crate::program::Limits;
use crate::shard::ShardError;
use crate::source::Source;
use crate::tape::Tape;
use crate::task::{ArgumentRanges, Case, Solvable};
use crate::validate::Validator;

/// A small input and its answer.
#[derive(Clone, Debug, Default)]
pub struct TestFile {
    pub cases: Vec<Case>,
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    /// How many cases the first player loses.
    pub losses: u64,
}

pub struct GameOracle<'a> {
    pub solvable: &'a Solvable<'a>,
    pub ranges: ArgumentRanges,
    validator: Validator<'a>,
    options: Options,
}

impl<'a> GameOracle<'a> {
    pub fn new(solvable: &'a Solvable<'a>) -> Self {
        let (validator, options) =
            (Validator::new(&solvable.task.grammar, false), Options::default());
        Self {
            solvable,
            ranges: solvable.ranges(),
            validator,
            options: options.threads(NonZeroUsize::MIN),
        }
    }

    pub fn answered(&self, input: Vec<u8>) -> Result<TestFile, pipeline::Error> {
        let (reference, maker, mut file) =
            (self.solvable.reference(), ExpectedMaker::default(), TestFile::default());
        let stage = |answers: &mut Answers<'_>| maker.make(&reference, answers);
        reference.stream(Source::borrowed(&input[..]), &self.options, stage, |expected| {
            file.cases.extend(expected.cases().map(Vec::from));
            file.answer.extend(&expected.text[..]);
            file.losses += expected.answers.iter().filter(|&&answer| answer == 0).count() as u64;
            Continue(())
        })?;
        Ok(TestFile { input, ..file })
    }

    /// The file of `cases`, if that is legal and the input has no values but theirs.
    pub fn file_of(&self, cases: &[Case]) -> Option<TestFile> {
        let (grammar, arguments) = (&self.solvable.task.grammar, &self.solvable.answer.arguments);
        let mut tape = Tape::new(grammar);
        tape.columns[grammar.case_count()] = vec![cases.len() as Int];
        for (index, slot) in arguments
            .slots()
            .into_iter()
            .enumerate()
            .filter_map(|(index, slot)| Some((index, slot?)))
        {
            tape.columns[slot] = match arguments {
                Arguments::Fields(_) => cases.iter().map(|case| case[index].into()).collect(),
                Arguments::List(_) => cases.iter().flatten().map(|&item| item.into()).collect(),
            };
            if let (Arguments::List(_), Expr::Slot(length)) = (
                arguments,
                &grammar
                    .as_repeat(grammar.slots[slot].block)
                    .map_or(Expr::Constant(1), |it| it.count.clone()),
            ) {
                tape.columns[*length] = cases.iter().map(|case| case.len() as Int).collect();
            }
        }
        let text = tape.text(grammar).filter(|text| self.validator.accepts(text))?;
        self.answered(text).ok().filter(|file| file.cases == cases)
    }

    /// A file of `count` cases if that is legal, and otherwise of any legal number.
    fn draw(
        &self,
        generator: &Generator<'_>,
        count: Option<u64>,
    ) -> Result<TestFile, GenerateError> {
        let wanted = count.map(|count| generator.file(Amount::Cases(count), &self.options));
        let file = match wanted {
            Some(Ok(file)) if file.is_legal => file,
            _ => generator.file(Amount::Legal, &self.options)?,
        };
        let mut input = Vec::new();
        file.write(&self.options, &mut input)?;
        Ok(self.answered(input)?)
    }

    /// The game's edge cases that are within the ranges, simplest first.
    fn edge_cases(&self) -> Vec<Case> {
        let mut cases = (self.solvable.game.edge_cases)();
        if self.solvable.task.built_in.is_none() && !self.ranges.is_list {
            let [least, greatest]: [Case; 2] = [0, 1].map(|end| {
                self.ranges.values.iter().map(|it| [it.bounds.min, it.bounds.max][end]).collect()
            });
            let is_answered = self.solvable.solver.answer(&greatest).is_ok();
            cases.extend(
                self.solvable
                    .game
                    .nearest_loss
                    .filter(|_| is_answered)
                    .map(|nearest| nearest(&greatest)),
            );
            cases.extend([least, greatest]);
        }
        cases.retain(|case| self.ranges.admits(case));
        cases
    }

    /// Files that reach for every bound. A built-in problem's hold every class and expose every
    /// known mistake.
    pub fn fixed_files(&self) -> Result<Vec<TestFile>, GenerateError> {
        let (task, cases, full) = (self.solvable.task, self.edge_cases(), self.ranges.fair_cases());
        let least = task.built_in.and_then(|_| self.file_of(&cases[..1]));
        let least = least.map_or_else(|| self.draw(&Generator::least(&task.grammar), None), Ok)?;
        let edges = cases.chunks(full as usize).filter_map(|cases| self.file_of(cases));
        let max = self.draw(&Generator::new(task, "max", 1)?, Some(full))?;
        Ok([least].into_iter().chain(edges).chain([max]).collect())
    }
}

impl Oracle for GameOracle<'_> {
    fn answer(
        &self,
        input: &[u8],
        _: Limits,
        _: &dyn Fn() -> bool,
    ) -> Result<Option<Answer>, RefereeError> {
        let TestFile { answer: text, losses, .. } = self.answered(input.to_vec())?;
        Ok(Some(Answer { text, losses, ..Answer::default() }))
    }

    fn write_answer(
        &self,
        input: Source<'_>,
        mut output: &File,
        terms: Terms<'_>,
    ) -> Result<bool, ShardError> {
        solve_source(&self.solvable.reference(), input, &mut output, terms.options)?;
        Ok(true)
    }
}
