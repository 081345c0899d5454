//! One stream of answers marked against the right ones: which cases are wrong, and how.

use std::io;
use std::sync::Arc;

use super::file_matcher::FileMatcher;
use super::mismatch::{Mismatch, near_miss, quote, shared_start};
use super::rules::Rules;
use super::tokens::Comparer;
use super::window::{State, Stretch};
use crate::compare::Label;
use crate::cpu::Cpu;
use crate::grammar::output::{Blank, Output};
use crate::source::{ReadFrom, Source};
use crate::text::Position;
use crate::text::lexer::BOM;

/// How many wrong cases are described when all are counted.
const DESCRIBED: usize = 5;
/// A quotation starts at most this far before the difference, and half as far inside a long line.
const CONTEXT: usize = 28;
/// How far ahead the output is searched for the end of a line, or for a label.
const LOOKAHEAD: usize = 4096;

/// What was wrong with a whole stream.
#[derive(Debug, Default)]
pub struct Marks {
    /// The first few.
    pub mismatches: Vec<Mismatch>,
    pub wrong_cases: u64,
    /// Whether more than spacing is wrong anywhere.
    pub has_wrong_answer: bool,
    /// The cases in the expected text: by its labels or, without, if each answer is one line.
    pub cases: u64,
    /// Whether the wrong cases are really lines, because the text does not show its cases.
    pub counts_lines: bool,
}

impl Marks {
    /// Gives each mismatch its input, or takes its case away if the expected text does not show that.
    ///
    /// `quote` gives the number of cases in the input, which this returns, and the start of some.
    pub fn quote_inputs<E>(
        &mut self,
        layout: &Output,
        quote: impl FnOnce(&[u64]) -> Result<(u64, Vec<String>), E>,
    ) -> Result<u64, E> {
        let (cases, inputs) =
            quote(&Vec::from_iter(self.mismatches.iter().map(|it| it.case.unwrap_or(0))))?;
        let is_known = self.cases == cases || Label::numbered(layout).is_some();
        self.counts_lines = !is_known;
        for (mismatch, input) in self.mismatches.iter_mut().zip(inputs) {
            mismatch.case = mismatch.case.filter(|_| is_known);
            mismatch.input = Some(input).filter(|input| is_known && !input.is_empty());
        }
        Ok(cases)
    }
}

/// How far the expected text has come.
struct Place {
    label: Option<Label>,
    blank: Blank,
    position: Position,
    last_label: u64,
}

impl Place {
    fn pass(&mut self, text: &[u8]) {
        self.pass_across(text, Position::across(Cpu::detect(), text));
    }

    fn pass_across(&mut self, text: &[u8], distance: Position) {
        if let Some(label) = &self.label {
            let starts = memchr::memrchr2_iter(b'\n', b'\r', text).map(|end| end + 1);
            let mut starts = starts.chain((self.position.column() == 1).then_some(0));
            let last = starts.find_map(|start| label.number_at(first_line(&text[start..])));
            self.last_label = last.unwrap_or(self.last_label);
        }
        self.position = self.position.then(distance);
    }

    /// The case of a line that is next, or that has been reached.
    fn case_of(&self, line: u64, label: Option<u64>) -> u64 {
        match self.blank {
            _ if self.label.is_some() => label.unwrap_or(self.last_label),
            Blank::Nowhere => line,
            Blank::Between => line / 2 + 1,
            Blank::After => line.div_ceil(2),
        }
    }

    fn cases_passed(&self) -> u64 {
        let lines = self.position.line() - u64::from(self.position.column() == 1);
        match self.blank {
            Blank::Between => self.case_of(lines.saturating_sub(1), None).min(lines),
            _ => self.case_of(lines, None),
        }
    }
}

pub struct Checker<'a> {
    comparer: Comparer<'a>,
    matcher: Option<Arc<FileMatcher>>,
    counts_all: bool,
    place: Place,
    /// Whether the expected text is being passed over, up to its next label.
    seeks_label: bool,
    last_wrong: Option<u64>,
    has_stopped: bool,
    marks: Marks,
}

impl<'a> Checker<'a> {
    /// Unless it `counts_all`, it reads no further than the first wrong case.
    pub fn new(
        source: Source<'a>,
        rules: Rules,
        layout: &Output,
        counts_all: bool,
    ) -> io::Result<Self> {
        let ((reader, file), label, blank) =
            (source.into_reader(), Label::numbered(layout), layout.blank);
        Ok(Self {
            comparer: Comparer::new(Cpu::detect(), reader, rules)?,
            matcher: file.map(|file| Arc::new(FileMatcher::new(file, rules))),
            counts_all,
            place: Place { label, blank, position: Position::default(), last_label: 0 },
            seeks_label: false,
            last_wrong: None,
            has_stopped: false,
            marks: Marks::default(),
        })
    }

    /// What lets other threads compare its stream, if that is a file.
    pub(super) fn matcher(&self) -> Option<Arc<FileMatcher>> {
        self.matcher.clone()
    }

    pub fn rules(&self) -> Rules {
        self.comparer.rules
    }

    /// Whether further expected text is only counted.
    pub fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    /// Marks the next block, which does not end inside a token. Returns its mismatches.
    pub fn mark(&mut self, expected: &[u8]) -> io::Result<&mut [Mismatch]> {
        self.mark_matched(expected, Position::across(Cpu::detect(), expected), None)
    }

    /// As [`mark`](Self::mark), for a block that another thread has measured, and has perhaps `found`.
    pub(super) fn mark_matched(
        &mut self,
        expected: &[u8],
        distance: Position,
        found: Option<Stretch>,
    ) -> io::Result<&mut [Mismatch]> {
        let (earlier, mut from, mut passed) = (self.marks.mismatches.len(), 0, 0);
        if self.has_stopped
            || (!self.seeks_label
                && (self.pass_stretch(found)? || self.comparer.pass_in_bulk(expected, distance)?))
        {
            self.place.pass_across(expected, distance);
            return Ok(&mut []);
        }
        while !self.has_stopped
            && let Some(next) = self.next_start(expected, from)
            && let Some(at) = self.comparer.next_difference(expected, next)?
        {
            let mut ends = memchr::memrchr2_iter(b'\n', b'\r', &expected[..at]);
            let start =
                ends.find(|&end| !expected[end..].starts_with(b"\r\n")).map_or(0, |end| end + 1);
            self.place.pass(&expected[passed..start]);
            passed = start;
            from = start + self.mark_line(first_line(&expected[start..]), at - start)?;
        }
        self.place.pass(&expected[passed..]);
        self.matcher.iter().filter(|_| self.has_stopped).for_each(|matcher| matcher.stop());
        Ok(&mut self.marks.mismatches[earlier..])
    }

    /// Passes a stretch unread, if it is what comes next. Says whether it did.
    fn pass_stretch(&mut self, stretch: Option<Stretch>) -> io::Result<bool> {
        let Some((matcher, stretch)) = self.matcher().zip(stretch) else { return Ok(false) };
        // A stretch ends where a token starts, and marking where one ends.
        if !self.rules().exact_spacing && self.comparer.found.position() < stretch.bytes.start {
            self.comparer.skip_gap()?;
        }
        let rest = ReadFrom(Arc::clone(&matcher.file), stretch.bytes.end);
        Ok(self.comparer.found.jump_over(&stretch, rest))
    }

    /// Where to compare on, from `from`, which starts a line unless it starts the block.
    fn next_start(&mut self, expected: &[u8], mut from: usize) -> Option<usize> {
        while let Some(label) = self.place.label.as_ref().filter(|_| self.seeks_label) {
            let line = Some(first_line(&expected[from..])).filter(|line| !line.is_empty())?;
            self.seeks_label = label.number_at(line).is_none();
            from += if self.seeks_label { line.len() } else { 0 };
        }
        Some(from)
    }

    /// Marks an expected line that differs at `at`. Returns how much of it is dealt with.
    fn mark_line(&mut self, line: &[u8], at: usize) -> io::Result<usize> {
        let (rules, starts_line) = (self.comparer.rules, self.place.position.column() == 1);
        let label =
            self.place.label.as_ref().filter(|_| starts_line).and_then(|it| it.number_at(line));
        let case = self.place.case_of(self.place.position.line(), label);
        let is_first_token = starts_line && rules.gap_len(line) >= at;
        if is_first_token
            && case > 1
            && let Some(len) = self.surplus_len(line, label)?
        {
            let surplus = quote(first_line(self.comparer.found.ahead(len)?), true, &rules);
            self.marks.has_wrong_answer = true;
            self.record(case - 1, None, surplus);
            self.comparer.found.advance(len);
            return Ok(0);
        }

        let is_whole = starts_line && at <= CONTEXT;
        let mut start = if is_whole { 0 } else { at.saturating_sub(CONTEXT / 2) };
        if start > 0 {
            start += rules.token_len(&line[start..at]);
            start += rules.gap_len(&line[start..at]);
        }
        let back = self.distance_back(&line[start..at], is_whole);
        self.comparer.found.retreat(back);
        let ahead = self.comparer.found.ahead(back + LOOKAHEAD)?;
        let found = [&ahead[..back], first_line(&ahead[back..])].concat();
        let is_last = found.len() == ahead.len() && !found.ends_with(b"\n");
        self.comparer.found.advance(back);

        let state = self.comparer.found.state();
        let is_spacing = rules.exact_spacing && is_spacing(&line[start..], &found, is_last, &rules);
        self.marks.has_wrong_answer |= !is_spacing && state != State::Endless;
        if self.marks.mismatches.len() < DESCRIBED {
            let skipped = shared_start(&line[start..], &found);
            let quote = |text: &[u8]| quote(&text[skipped..], is_whole && skipped == 0, &rules);
            let differing = rules.tokens(&line[at..]).zip(rules.tokens(&found[back..])).next();
            let remark = differing.and_then(|(expected, found)| rules.near_miss(expected, found));
            let found = match state {
                State::Endless => "endless white space".to_owned(),
                _ if found.is_empty() => "the end of the output".to_owned(),
                _ => quote(&found) + &remark.map(near_miss).unwrap_or_default(),
            };
            self.record(case, Some(quote(&line[start..])), found);
        } else {
            self.record(case, None, String::new());
        }
        if self.has_stopped {
            return Ok(line.len());
        }
        self.comparer.found.retreat(back);
        self.find_place_again(&line[start..], &found, case, is_whole)
            .map(|again| if again { 0 } else { line.len() })
    }

    fn record(&mut self, case: u64, expected: Option<String>, found: String) {
        let is_new = self.last_wrong.replace(case) != Some(case);
        self.marks.wrong_cases += u64::from(is_new);
        if is_new && self.marks.mismatches.len() < DESCRIBED {
            let (case, line) = (Some(case).filter(|&case| case > 0), self.comparer.found.line());
            self.marks.mismatches.push(Mismatch {
                case,
                input: None,
                line,
                expected,
                found,
                is_at_end: false,
            });
        }
        self.has_stopped = !self.counts_all || self.comparer.found.state() != State::Open;
    }

    /// How far back the output has what matched `matched`.
    fn distance_back(&self, matched: &[u8], is_whole: bool) -> usize {
        let (behind, rules) = (self.comparer.found.behind(), &self.comparer.rules);
        if rules.exact_spacing && is_whole {
            return behind.iter().rev().take_while(|&&byte| byte != b'\n').count();
        }
        let mut bytes = behind.iter().rev().map(|&byte| rules.is_space(byte)).peekable();
        for is_space in rules.tokens(matched).flat_map(|_| [true, false]) {
            while bytes.next_if_eq(&is_space).is_some() {}
        }
        behind.len() - bytes.len()
    }

    /// The length of what the output has too much, if `line` follows after that.
    fn surplus_len(&mut self, line: &[u8], label: Option<u64>) -> io::Result<Option<usize>> {
        let (rules, is_inside_line) = (self.comparer.rules, self.is_inside_line());
        let ahead = self.comparer.found.ahead(LOOKAHEAD)?;
        if rules.token_len(ahead) == 0 {
            return Ok(None);
        }
        let mut starts = memchr::memchr_iter(b'\n', ahead).map(|end| end + 1);
        Ok(match &self.place.label {
            Some(kind) if label.is_some() && kind.number_at(ahead).is_none() => {
                let number = |start| Some((start, kind.number_at(first_line(&ahead[start..]))?));
                starts.find_map(number).filter(|next| Some(next.1) == label).map(|next| next.0)
            }
            None if is_inside_line => starts
                .next()
                .filter(|&next| rules.tokens(first_line(&ahead[next..])).eq(rules.tokens(line))),
            _ => None,
        })
    }

    /// Whether the output has a token before its place, on the same line.
    fn is_inside_line(&self) -> bool {
        let last = self.comparer.found.behind().rsplit(|&byte| byte == b'\n').next();
        last.is_some_and(|last| self.comparer.rules.tokens(last).next().is_some())
    }

    /// Passes the output's wrong answer. Returns whether `line` is still to come.
    fn find_place_again(
        &mut self,
        line: &[u8],
        found: &[u8],
        case: u64,
        is_whole: bool,
    ) -> io::Result<bool> {
        let rules = self.comparer.rules;
        let tokens = rules.tokens(line).count();
        if self.place.label.is_some() {
            self.seeks_label = true;
            self.skip_to_label_after(case)?;
        } else if tokens > 0
            && rules.exact_spacing
            && found.trim_ascii().is_empty()
            && rules.gap_len(line) == 0
        {
            return self.comparer.skip_gap().map(|()| true);
        } else if is_whole && !rules.exact_spacing && self.is_inside_line() {
            self.comparer.skip_tokens(tokens)?;
        } else if tokens > 0 || found.trim_ascii().is_empty() {
            self.comparer.skip_line()?;
        }
        self.has_stopped = self.comparer.found.state() == State::Endless;
        Ok(false)
    }

    fn skip_to_label_after(&mut self, case: u64) -> io::Result<()> {
        let (Some(label), start) = (&self.place.label, self.comparer.found.position()) else {
            return Ok(());
        };
        loop {
            self.comparer.skip_gap()?;
            self.comparer.found.give_up_after(start);
            let ahead = self.comparer.found.ahead(LOOKAHEAD)?;
            let mut later =
                memchr::memchr_iter(b'\n', ahead).filter_map(|end| label.number_at(&ahead[end..]));
            // A number far ahead is a misprint if a lower one follows.
            let mut is_next = |number| {
                number == case + 1 || (number > case && later.next().is_none_or(|it| it > number))
            };
            if ahead.is_empty() || label.number_at(ahead).is_some_and(&mut is_next) {
                return Ok(());
            }
            self.comparer.skip_tokens(1)?;
        }
    }

    /// Marks what follows the last answer.
    pub fn finish(mut self) -> io::Result<Marks> {
        self.marks.cases = self.place.cases_passed();
        if self.has_stopped {
            let missing = self.marks.cases.saturating_sub(self.last_wrong.unwrap_or(0));
            self.marks.wrong_cases += if self.counts_all { missing } else { 0 };
            self.marks.has_wrong_answer |=
                self.counts_all && missing > 0 && self.comparer.found.state() == State::Ended;
            return Ok(self.marks);
        }
        let rules = self.comparer.rules;
        let spacing = quote(self.comparer.found.ahead(LOOKAHEAD)?, true, &rules);
        let has_spacing = rules.exact_spacing && self.comparer.found.state() == State::Open;
        self.comparer.skip_gap()?;
        let found = match self.comparer.found.state() {
            State::Open => quote(first_line(self.comparer.found.ahead(LOOKAHEAD)?), true, &rules),
            State::Endless => "endless white space".to_owned(),
            State::Ended if has_spacing => spacing,
            State::Ended => return Ok(self.marks),
        };
        self.marks.has_wrong_answer |= self.comparer.found.state() == State::Open;
        let line = self.comparer.found.line();
        self.marks.mismatches.push(Mismatch {
            case: None,
            input: None,
            line,
            expected: None,
            found,
            is_at_end: true,
        });
        Ok(self.marks)
    }
}

/// With its line end, which is LF, CRLF or CR.
fn first_line(text: &[u8]) -> &[u8] {
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.find(|&end| !text[end..].starts_with(b"\r\n")).map_or(text, |end| &text[..=end])
}

/// Whether a line differs only in white space, runs on, or breaks off between two right tokens.
fn is_spacing(expected: &[u8], found: &[u8], is_last: bool, rules: &Rules) -> bool {
    let found = found.strip_prefix(BOM).unwrap_or(found);
    let is_cut = !found.ends_with(b"\n") && found.len() >= LOOKAHEAD;
    let mut given: Vec<&[u8]> = rules.tokens(found).collect();
    given.pop_if(|_| is_cut);
    rules.tokens(expected).zip(&given).all(|(expected, found)| rules.is_same_token(expected, found))
        && (!is_last || is_cut || rules.tokens(expected).nth(given.len()).is_none())
}
