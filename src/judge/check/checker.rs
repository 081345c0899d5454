//! One stream of answers marked against the right ones, and the words for what is wrong with it.

use std::io::{self, Read};

use memchr::memchr_iter;

use super::compare::{Comparer, Difference, Rules, State};
use super::expected::Expected;
use crate::cpu::Cpu;
use crate::pipeline::KEPT_ITEMS;
use crate::text::edge::END_MARK;
use crate::text::lexer::{BOM, has_utf16_mark};
use crate::text::quote::brief;

/// How many wrong cases are described when all are counted.
const DESCRIBED: usize = 5;
/// How many numbers of a case a message shows.
const SHOWN_NUMBERS: usize = 8;

/// One thing wrong with a stream of answers.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// `None` for what follows the last case.
    pub case: Option<u64>,

    /// How many bytes of the expected output come before it.
    pub offset: u64,
    pub message: String,
}

/// What was wrong with a whole stream.
#[derive(Debug, Default)]
pub struct Marks {
    /// The first few.
    pub mismatches: Vec<Mismatch>,
    pub wrong_cases: u64,
    /// Whether more than spacing is wrong anywhere.
    pub has_wrong_answer: bool,
}

pub struct Checker<'a> {
    comparer: Comparer<'a>,
    rules: Rules,
    counts_all: bool,
    offset: u64,
    marks: Marks,
}

impl<'a> Checker<'a> {
    /// Unless it `counts_all`, it reads no further than the first wrong case.
    pub fn new(reader: impl Read + 'a, rules: Rules, counts_all: bool) -> io::Result<Self> {
        let comparer = Comparer::new(Cpu::detect(), reader, rules)?;
        Ok(Self { comparer, rules, counts_all, offset: 0, marks: Marks::default() })
    }

    fn has_stopped(&self) -> bool {
        !self.counts_all && self.marks.wrong_cases > 0
    }

    /// Marks the answers to the next cases.
    pub fn mark(&mut self, right: &Expected) -> io::Result<()> {
        let is_exact = self.rules.exact_spacing;
        let (lines, mut from, mut line, mut last_wrong) = (right.lines(is_exact), 0, 0, None);
        while !self.has_stopped()
            && let Some(difference) = self.comparer.next_difference(lines, from)?
        {
            line += memchr_iter(b'\n', &lines[from..difference.line.start]).count();
            let index = right.case_of_line(line, is_exact);
            // With empty lines, a case may differ twice.
            let is_counted = last_wrong.replace(index) == Some(index);
            let is_over = self.comparer.state() != State::Open;
            let is_repeat =
                is_over && difference.found.is_empty() && from == 0 && self.marks.wrong_cases > 0;
            self.marks.has_wrong_answer =
                self.marks.has_wrong_answer || !self.is_format(right, &difference);
            if self.marks.mismatches.len() < DESCRIBED && !is_repeat {
                self.marks.mismatches.push(self.describe(right, index, &difference));
            }
            if is_over {
                self.marks.wrong_cases +=
                    (right.answers.len() - index - usize::from(is_counted)) as u64;
                break;
            }
            self.marks.wrong_cases += u64::from(!is_counted);
            (from, line) = (difference.line.end, line + 1);
        }
        self.offset += lines.len() as u64;
        Ok(())
    }

    /// Marks what follows the last answer.
    pub fn finish(mut self) -> io::Result<Marks> {
        if self.has_stopped() {
            return Ok(self.marks);
        }
        let rest = self.comparer.rest()?;
        let message = match self.comparer.state() {
            _ if !rest.is_empty() => {
                format!("found {} after the last case{}", brief(&rest), cause(&rest))
            }
            State::Endless if self.marks.mismatches.is_empty() => {
                "endless white space after the last case".into()
            }
            _ => return Ok(self.marks),
        };
        self.marks.has_wrong_answer |= !rest.trim_ascii().is_empty();
        self.marks.mismatches.push(Mismatch { case: None, offset: self.offset, message });
        Ok(self.marks)
    }

    /// Whether only spacing is at fault.
    fn is_format(&self, right: &Expected, Difference { line, found }: &Difference) -> bool {
        let expected = &right.lines(self.rules.exact_spacing)[line.clone()];
        match self.comparer.state() {
            State::Endless => expected.starts_with(found),
            state => self.rules.exact_spacing && is_spacing(expected, found, state),
        }
    }

    fn describe(
        &self,
        right: &Expected,
        index: usize,
        Difference { line, found }: &Difference,
    ) -> Mismatch {
        let case = right.first_case + index as u64;
        let input = show_case(right.cases().nth(index).unwrap_or_default());
        let expected = &right.lines(self.rules.exact_spacing)[line.clone()];
        let found = match self.comparer.state() {
            State::Endless if expected.starts_with(found) => "endless white space".to_owned(),
            _ if found.is_empty() => "the end of the output".to_owned(),
            _ => brief(found) + cause(found),
        };
        let expected =
            brief(if self.rules.exact_spacing { expected } else { expected.trim_ascii_end() });
        let message = format!("case {case} (input {input}): expected {expected}, found {found}");
        Mismatch { case: Some(case), offset: self.offset + line.start as u64, message }
    }
}

/// Whether a line differs only in white space, or breaks off between two right tokens.
fn is_spacing(expected: &[u8], found: &[u8], state: State) -> bool {
    fn words(line: &[u8]) -> Vec<&[u8]> {
        line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect()
    }
    let (expected, found) = (words(expected), words(found.strip_prefix(BOM).unwrap_or(found)));
    // A line may also run on into the next case.
    found.starts_with(&expected) || (state == State::Open && expected.starts_with(&found))
}

/// A remark on how `found` was saved, if that is why it differs.
fn cause(found: &[u8]) -> &'static str {
    match found {
        _ if has_utf16_mark(found) => " (the file is UTF-16)",
        _ if found.starts_with(BOM) => " (a byte-order mark)",
        [.., b'\r', b'\n'] => " (a CRLF line end)",
        [.., END_MARK] => " (a DOS end mark)",
        _ => "",
    }
}

fn show_case(case: &[u64]) -> String {
    const { assert!(SHOWN_NUMBERS < KEPT_ITEMS) };
    let shown: Vec<String> = case.iter().take(SHOWN_NUMBERS).map(u64::to_string).collect();
    shown.join(" ") + if case.len() > SHOWN_NUMBERS { " ..." } else { "" }
}
