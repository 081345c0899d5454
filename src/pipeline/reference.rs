//! A solver joined to a layout: the source of right answers for every command.

use std::ops::ControlFlow;

use super::records::{Picker, Records};
use super::{Batch, Cases, Error, Options, Problem, Relay, Stage, Style, Summary, stream};
use crate::cpu::Cpu;
use crate::grammar::output::{Answer, Output, Shown};
use crate::grammar::{Fault, Grammar, Step, Visitor, Walk};
use crate::source::Source;
use crate::text::Buffer;

/// The cases answered at a time: few enough to stay in the cache.
const SLICE: usize = 8192;

/// Answers any input of one layout.
pub struct Reference<'a> {
    pub grammar: &'a Grammar,
    pub answer: &'a Answer,
    problem: &'a dyn Problem,
    pub style: Style,
}

/// Consecutive cases and what the solver says of them.
#[derive(Clone, Debug)]
pub struct Answered<'a> {
    /// From 1.
    pub first_case: u64,
    pub cases: Cases<'a>,
    pub answers: &'a [u64],
    /// See [`Records::shown`].
    pub shown: &'a [[Vec<u8>; 2]],
}

/// The cases that end in one chunk, ready to be answered.
pub struct Answers<'a> {
    reference: &'a Reference<'a>,
    batch: &'a Batch<'a>,
    records: &'a Records,
    scratch: &'a mut Vec<u64>,
    refusal: Option<Box<Fault>>,
}

impl<'a> Reference<'a> {
    pub fn new(
        grammar: &'a Grammar,
        output: &Output,
        answer: &'a Answer,
        problem: &'a dyn Problem,
    ) -> Self {
        Self { grammar, answer, problem, style: Style::new(output, &answer.words) }
    }

    /// Calls `stage` on every chunk's cases in parallel, and `sink` on its results in order.
    ///
    /// # Errors
    ///
    /// As for [`stream`]. A case that the solver refuses is a fault.
    pub fn stream<T: Send + 'static>(
        &self,
        source: Source<'_>,
        options: &Options,
        stage: impl Fn(&mut Answers<'_>) -> T + Sync,
        sink: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Option<Summary>, Error> {
        stream(self.grammar, source, options, &self.picker(), self.stage(stage), sink)
    }

    /// The skim of such a run.
    pub fn picker(&self) -> Picker<'a> {
        Picker::new(self.grammar, self.answer, self.problem)
    }

    /// Its stage, which does `work` on each chunk's cases.
    pub fn stage<T>(
        &self,
        work: impl Fn(&mut Answers<'_>) -> T + Sync,
    ) -> impl Stage<Picker<'a>, Vec<u64>, T> {
        move |scratch: &mut Vec<u64>, batch: &Batch<'_>, records: Records| {
            let mut answers =
                Answers { reference: self, batch, records: &records, scratch, refusal: None };
            (work(&mut answers), answers.refusal)
        }
    }

    /// Appends the judge's output for some cases.
    pub fn render(&self, cpu: Cpu, answered: &Answered<'_>, out: &mut Buffer<u8>) {
        let Answered { first_case, cases, answers, shown } = answered;
        let Some(outcomes) = self.answer.outcomes else {
            return self.style.render(cpu, *first_case, answers, out);
        };
        let number = |(case, &answer): (&[u64], &u64)| match outcomes[usize::from(answer > 0)] {
            Shown::Word(index) => index,
            Shown::Argument(index) => case[index],
            Shown::Move | Shown::Field(_) => answer,
        };
        let numbers: Vec<u64> = cases.clone().zip(*answers).map(number).collect();
        if shown.is_empty() {
            return self.style.render(cpu, *first_case, &numbers, out);
        }
        for (index, (number, texts)) in numbers.into_iter().zip(*shown).enumerate() {
            let outcome = usize::from(answers[index] > 0);
            self.style.write_line(first_case + index as u64, out, |out| match outcomes[outcome] {
                Shown::Field(_) => out.extend(&texts[outcome]),
                _ => self.style.write_number(number, out),
            });
        }
    }
}

impl<'a> Answers<'a> {
    /// The number of the first case, from 1.
    pub fn first_case(&self) -> u64 {
        self.batch.cursor.cases_done(self.batch.grammar) + 1
    }

    pub fn relay(&self) -> &'a Relay {
        &self.batch.relay
    }

    /// Whether no case was refused, and none left out because the run is over.
    pub fn are_whole(&self) -> bool {
        self.refusal.is_none() && !self.batch.halt.is_due()
    }

    /// The cases, in segments.
    pub fn segments(&self) -> impl Iterator<Item = Cases<'a>> + use<'a> {
        self.records.segments(self.reference.answer.arguments.width(), self.batch.tokens.numbers)
    }

    /// Answers the cases a slice at a time, up to a refused one.
    pub fn for_each(&mut self, mut take: impl FnMut(Answered<'_>)) {
        let (mut first_case, mut shown) = (self.first_case(), &self.records.shown[..]);
        let halt = self.batch.halt;
        for mut rest in self.segments() {
            while rest.len() > 0 && !halt.is_due() {
                let (mut slice, answers) = (rest.split_off(SLICE), &mut *self.scratch);
                answers.clear();
                let refusal =
                    self.reference.problem.answer_all(slice.clone(), answers, halt.flag()).err();
                assert!(
                    refusal.is_some() || answers.len() == slice.len() || halt.is_due(),
                    "each case needs one answer"
                );
                take(Answered {
                    first_case,
                    cases: slice.split_off(answers.len()),
                    answers,
                    shown,
                });
                first_case += answers.len() as u64;
                shown = shown.get(answers.len()..).unwrap_or_default();
                if let Some(refusal) = refusal {
                    let mut finder = FaultAtEnd { case: first_case, message: refusal.to_string() };
                    self.refusal = self.batch.walk().run(&mut finder).err();
                    return;
                }
            }
        }
    }
}

/// Places a message at the last token of a case.
struct FaultAtEnd {
    case: u64,
    message: String,
}

impl Visitor for FaultAtEnd {
    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        let ends_case = matches!(walk.grammar.steps[walk.cursor.step], Step::Jump(_));
        match ends_case && walk.cursor.case(walk.grammar) == Some(self.case) {
            true => Err(walk.fault_behind(std::mem::take(&mut self.message))),
            false => Ok(()),
        }
    }
}
