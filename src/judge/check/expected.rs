//! The right answers to one chunk of input.

use crate::cpu::Cpu;
use crate::grammar::output::{Blank, Shown};
use crate::pipeline::{Answers, Cases, Pool, Pooled, Reference};

/// Consecutive cases, their answers, and the lines that the judge expects for them.
#[derive(Debug)]
pub struct Expected {
    width: Option<usize>,
    blank: Blank,
    pub first_case: u64,
    numbers: Pooled<u64>,
    pub answers: Pooled<u64>,
    exact: Pooled<u8>,
    /// The same tokens with single spaces and no empty lines, if that is any different.
    squeezed: Option<Vec<u8>>,
}

impl Expected {
    pub fn cases(&self) -> Cases<'_> {
        Cases::new(self.width, &self.numbers, self.answers.len())
    }

    /// The expected text: byte for byte, or else one line of tokens for each case.
    pub fn lines(&self, is_exact: bool) -> &[u8] {
        self.squeezed.as_deref().filter(|_| !is_exact).unwrap_or(&self.exact)
    }

    /// The index of the case that a line of [`lines`](Self::lines) belongs to.
    pub fn case_of_line(&self, line: usize, is_exact: bool) -> usize {
        match self.blank {
            Blank::Between if is_exact => (line + usize::from(self.first_case == 1)) / 2,
            Blank::After if is_exact => line / 2,
            _ => line,
        }
    }
}

/// Makes them on any thread, from buffers that it reuses.
#[derive(Debug, Default)]
pub struct ExpectedMaker {
    numbers: Pool<u64>,
    answers: Pool<u64>,
    lines: Pool<u8>,
}

impl ExpectedMaker {
    /// What is expected for a chunk, up to a refused case.
    pub fn make(&self, reference: &Reference<'_>, answers: &mut Answers<'_>) -> Expected {
        let Reference { output, answer, .. } = reference;
        let mut expected = Expected {
            width: answer.arguments.width(),
            blank: output.blank,
            first_case: answers.first_case(),
            numbers: self.numbers.take(),
            answers: self.answers.take(),
            exact: self.lines.take(),
            squeezed: None,
        };
        answers.for_each(|answered| {
            expected.numbers.extend(answered.cases.numbers());
            expected.answers.extend(answered.answers);
            reference.render(Cpu::detect(), &answered, &mut expected.exact);
        });
        let is_plain = output.blank == Blank::Nowhere
            && answer
                .words
                .iter()
                .chain(&output.label)
                .all(|text| !text.split(' ').any(str::is_empty))
            && !answer.outcomes.iter().flatten().any(|shown| matches!(shown, Shown::Field(_)));
        expected.squeezed = (!is_plain).then(|| squeeze(&expected.exact));
        expected
    }
}

fn squeeze(text: &[u8]) -> Vec<u8> {
    let mut squeezed = Vec::new();
    for line in text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        let words: Vec<&[u8]> =
            line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
        squeezed.extend(words.join(&b' ').into_iter().chain([b'\n']));
    }
    squeezed
}
