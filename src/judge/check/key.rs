//! The right answers to one chunk of input.

use crate::cpu::Cpu;
use crate::pipeline::{
    Batch, Cases, Format, InputError, Pool, Pooled, Problem, answer_batch, render,
};

/// Consecutive cases, their answers, and the lines that the judge expects for them.
#[derive(Debug)]
pub struct Key {
    pub format: Format,
    pub first_case: u64,
    numbers: Pooled<u64>,
    pub answers: Pooled<u64>,
    pub lines: Pooled<u8>,
}

impl Key {
    pub fn cases(&self) -> Cases<'_> {
        Cases::new(self.format.shape, &self.numbers, self.answers.len())
    }
}

/// Makes keys, on any thread, from buffers that it reuses.
#[derive(Debug, Default)]
pub struct KeyMaker {
    numbers: Pool<u64>,
    answers: Pool<u64>,
    lines: Pool<u8>,
}

impl KeyMaker {
    /// The key for a batch, up to a refused case.
    pub fn make(
        &self,
        problem: &dyn Problem,
        batch: &Batch<'_>,
        scratch: &mut Vec<u64>,
    ) -> (Key, Option<InputError>) {
        let mut key = Key {
            format: problem.format(),
            first_case: batch.first_case(),
            numbers: self.numbers.take(),
            answers: self.answers.take(),
            lines: self.lines.take(),
        };
        let fault = answer_batch(problem, batch, scratch, |first_case, cases, answers| {
            key.numbers.extend(cases.numbers());
            key.answers.extend(answers);
            render(Cpu::detect(), &key.format, first_case, answers, &mut key.lines);
        });
        (key, fault)
    }
}
