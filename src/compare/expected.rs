//! A game's answers to one chunk of input.

use super::Mismatch;
use crate::cpu::Cpu;
use crate::pipeline::{Answers, Cases, KEPT_ITEMS, Pool, Pooled, Reference};
use crate::text::Position;

/// How many numbers of a case a message shows.
const SHOWN_NUMBERS: usize = 8;

/// Consecutive cases, their answers, and the lines that the judge expects for them.
#[derive(Debug)]
pub struct Expected {
    width: Option<usize>,
    pub first_case: u64,
    numbers: Pooled<u64>,
    pub answers: Pooled<u64>,
    pub text: Pooled<u8>,
    /// Across the text. It is whole lines.
    pub distance: Position,
}

impl Expected {
    pub fn cases(&self) -> Cases<'_> {
        Cases::new(self.width, &self.numbers, self.answers.len())
    }

    /// Gives a mismatch its input, if its case is one of these.
    pub fn quote_input(&self, mismatch: &mut Mismatch) {
        const { assert!(SHOWN_NUMBERS < KEPT_ITEMS) };
        let index = mismatch.case.and_then(|case| case.checked_sub(self.first_case));
        mismatch.input = index.and_then(|index| self.cases().nth(index as usize)).map(|case| {
            let shown: Vec<String> = case.iter().take(SHOWN_NUMBERS).map(u64::to_string).collect();
            shown.join(" ") + if case.len() > SHOWN_NUMBERS { " ..." } else { "" }
        });
    }
}

/// Makes them on any thread, from buffers that it reuses.
#[derive(Debug, Default)]
pub struct ExpectedMaker {
    numbers: Pool<u64>,
    answers: Pool<u64>,
    text: Pool<u8>,
}

impl ExpectedMaker {
    /// What is expected for a chunk, up to a refused case.
    pub fn make(&self, reference: &Reference<'_>, answers: &mut Answers<'_>) -> Expected {
        let mut expected = Expected {
            width: reference.answer.arguments.width(),
            first_case: answers.first_case(),
            numbers: self.numbers.take(),
            answers: self.answers.take(),
            text: self.text.take(),
            distance: Position::default(),
        };
        answers.for_each(|answered| {
            expected.numbers.extend(answered.cases.numbers());
            expected.answers.extend(answered.answers);
            reference.render(Cpu::detect(), &answered, &mut expected.text);
        });
        let line_ends =
            reference.style.line_ends(expected.first_case, expected.answers.len() as u64);
        expected.distance = Position::across_ascii(line_ends, &[]);
        expected
    }
}
