//! Reads a test's input for what it covers, and for a game's answers to it.

use std::io;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use super::data::Data;
use crate::compare::{Checker, ExpectedMaker, Marks, Matchers, Rules, answer_checker, mark_all};
use crate::coverage::{Reached, Witnesses};
use crate::os::Input;
use crate::package::TestFiles;
use crate::pipeline::{Answers, Error};
use crate::referee::Referee;
use crate::text::quote;
use crate::validate::{Validator, stream_beside};

/// What the tests so far have covered.
#[derive(Clone)]
pub struct Covered<'a> {
    pub seen: Reached,
    /// For a game.
    pub witnesses: Option<Witnesses<'a>>,
}

/// One pass over a test's input.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub data: &'a Data<'a>,
    pub test: &'a TestFiles,
    /// If there is one, the pass fails unless the input is valid, but need not say just why.
    pub validator: Option<&'a Validator<'a>>,
}

impl Reading<'_> {
    /// Adds the targets that a valid input meets to `seen`, and returns its number of cases.
    pub fn look(self, seen: &mut Reached) -> Result<u64, Error> {
        let (Self { data, validator, .. }, input) = (self, &self.test.input);
        data.targets.look(&quote::name(input), data.source(input)?, &data.options, validator, seen)
    }

    /// Probes a game's input if it `is_legal`, and marks answer files in the same pass.
    /// Gives nothing if there is no game.
    pub fn probe(
        self,
        answers: &[PathBuf],
        is_legal: bool,
        Covered { seen, witnesses }: &mut Covered<'_>,
    ) -> Result<Option<Vec<io::Result<Marks>>>, Error> {
        let Self { data, test, validator } = self;
        let Some((witnesses, game)) = witnesses.as_mut().zip(data.game) else { return Ok(None) };
        let mut checkers = Vec::from_iter(answers.iter().map(|it| data.checker(test, it)));
        witnesses.start_file(quote::name(&test.input));
        let (maker, matchers) = (ExpectedMaker::default(), Matchers::of(&checkers));
        let (probes, reference) = (witnesses.probes, game.solvable.reference());
        let stage = reference.stage(|answers: &mut Answers<'_>| {
            let right = maker.make(&reference, answers);
            (matchers.find(&right, answers.relay()), probes.look(&right), right)
        });
        let sink = |(found, sighting, right)| {
            if is_legal {
                witnesses.add(&right, &sighting, seen);
            }
            mark_all(&mut checkers, &right, found);
            Continue(())
        };
        let (source, picker) = (data.source(&test.input)?, &reference.picker());
        let summary = stream_beside(
            validator,
            reference.grammar,
            source,
            &data.options,
            picker,
            stage,
            sink,
        )?;
        let cases = summary.map_or(0, |summary| summary.cases);
        if data.referee.task.has_probes() && is_legal && cases > 0 {
            data.targets.count_file(cases, seen);
        }
        Ok(Some(checkers.into_iter().map(|checker| checker?.finish()).collect()))
    }
}

impl Data<'_> {
    /// For an answer file. With a reference, it counts all wrong cases.
    pub fn checker(&self, test: &TestFiles, answer: &Path) -> io::Result<Checker<'static>> {
        let Referee { task, matching, .. } = self.referee_for(test);
        let source = Input::open(&self.package.root.join(answer))?.source()?;
        answer_checker(
            source,
            Rules::from(matching),
            &task.output,
            self.referee.reference().is_some(),
        )
    }
}
