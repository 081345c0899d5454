//! Finds the stretch of a file that matches each chunk of the expected text, on any thread.
//!
//! A stretch starts where the one before ends, which only counting tokens can tell. So a worker reads
//! and counts around a guess, and then the true start takes one step to pass on. The thread that
//! marks skips each stretch that starts where it stands, and reads all the rest itself.

use std::io::Read;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Rules;
use super::bulk::{BulkMatcher, TokenIndex, count_tokens, longest_match};
use super::window::{HISTORY, Stretch};
use crate::cpu::Cpu;
use crate::pipeline::{Pool, Pooled, Relay};
use crate::source::{ReadAt, ReadFrom};
use crate::text::Position;

/// The start of every stretch after one whose end was not found.
const LOST: u64 = u64::MAX;

/// A part of the expected text, which does not end inside a token.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub text: &'a [u8],
    /// Across the text.
    pub distance: Position,
    /// The size of all earlier blocks.
    before: Size,
}

#[derive(Clone, Copy, Debug, Default)]
struct Size {
    bytes: u64,
    lines: u64,
}

impl<'a> Block<'a> {
    /// Waits for the size of all earlier blocks. Gives `None` if the run has ended before this one.
    pub fn new(text: &'a [u8], distance: Position, relay: &Relay) -> Option<Self> {
        let [bytes, _] = relay.pass(|bytes| bytes + text.len() as u64)?;
        let [lines, _] = relay.pass(|lines| lines + distance.line() - 1)?;
        Some(Self { text, distance, before: Size { bytes, lines } })
    }

    fn lines(&self) -> u64 {
        self.distance.line() - 1
    }

    fn end(&self) -> Size {
        Size {
            bytes: self.before.bytes + self.text.len() as u64,
            lines: self.before.lines + self.lines(),
        }
    }
}

pub struct FileMatcher {
    pub file: Arc<dyn ReadAt>,
    rules: Rules,
    bulk: BulkMatcher,
    is_wanted: AtomicBool,
    latest: Mutex<Anchor>,
    buffers: Pool<u8>,
}

/// Where a block and its stretch end, and how their lengths go together.
#[derive(Clone, Copy)]
struct Anchor {
    expected: Size,
    found: u64,
    /// The stretch's bytes for each byte and for each line of the block.
    rates: [f64; 2],
}

/// Some bytes of the file.
struct Held {
    buffer: Pooled<u8>,
    padding: usize,
    offset: u64,
    index: Option<TokenIndex>,
}

impl FileMatcher {
    pub fn new(file: Arc<dyn ReadAt>, rules: Rules) -> Self {
        Self {
            file,
            rules,
            bulk: BulkMatcher::new(Cpu::detect(), rules),
            is_wanted: AtomicBool::new(true),
            latest: Mutex::new(Anchor { expected: Size::default(), found: 0, rates: [1.0, 0.0] }),
            buffers: Pool::default(),
        }
    }

    /// Makes it read no more.
    pub fn stop(&self) {
        self.is_wanted.store(false, Relaxed);
    }

    /// The stretch that plainly matches `block`, if there is one. Each block of a run must ask.
    pub fn find(&self, block: Block<'_>, relay: &Relay) -> Option<Stretch> {
        let expected = block.text;
        if expected.is_empty() || !self.is_wanted.load(Relaxed) {
            return relay.pass(|start| if expected.is_empty() { start } else { LOST }).and(None);
        }
        let (guess, around) = self.guess(block);
        let mut held = self.read(around);
        let copy_at =
            |start, held: &Held| self.bulk.len_of_copy(expected, block.lines(), held.from(start)?);
        let (mut copy, is_exact) = (copy_at(guess, &held), self.rules.exact_spacing);
        let count = || count_tokens(Cpu::detect(), expected);
        let tokens = (copy.is_none() && !is_exact).then(count).inspect(|_| held.index());

        let [start, end] = relay.pass(|start| {
            copy.take_if(|_| start != guess);
            match copy {
                _ if start == LOST => LOST,
                Some(len) => start + len as u64,
                None if is_exact => start + expected.len() as u64,
                None => self
                    .end_of(tokens.unwrap_or_else(count), start, expected.len(), &mut held)
                    .unwrap_or(LOST),
            }
        })?;
        if end == LOST {
            self.stop();
            return None;
        }
        let len = (end - start) as usize;
        let rates = match len as u64 == expected.len() as u64 + block.lines() {
            true => [1.0, 1.0],
            false => [len as f64 / expected.len() as f64, 0.0],
        };
        *self.latest() = Anchor { expected: block.end(), found: end, rates };

        let found = held.from(start)?.get(..len)?;
        let distance = match copy {
            Some(_) => block.distance,
            None if is_exact || !self.bulk.matches(expected, found) => return None,
            None => Position::across(Cpu::detect(), found),
        };
        let tail = found[len.saturating_sub(HISTORY)..].to_vec();
        Some(Stretch { bytes: start..end, distance, tail })
    }

    fn latest(&self) -> MutexGuard<'_, Anchor> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a block's stretch should start, and the bytes that should hold it.
    fn guess(&self, block: Block<'_>) -> (u64, Range<u64>) {
        let Anchor { expected, found, rates } = *self.latest();
        let [start, end] = [block.before, block.end()].map(|Size { bytes, lines }| {
            let more = [bytes.saturating_sub(expected.bytes), lines.saturating_sub(expected.lines)];
            found + (more[0] as f64 * rates[0] + more[1] as f64 * rates[1]) as u64
        });
        let end = end.min(start + longest_match(block.text.len()) as u64);
        let slack = 64 + ((end - found) / 256).min(block.text.len() as u64);
        (start, start.saturating_sub(slack)..end + 2 * slack)
    }

    /// A failed read gives no bytes: the thread that marks will meet it again, and report it.
    fn read(&self, bytes: Range<u64>) -> Held {
        let len = bytes.end.min(self.file.size()).saturating_sub(bytes.start) as usize;
        let mut buffer = self.buffers.take();
        let padding = buffer.align_with_file(bytes.start, len);
        let read = ReadFrom(Arc::clone(&self.file), bytes.start).read_exact(buffer.room(len));
        buffer.advance(read.map_or(0, |()| len));
        Held { buffer, padding, offset: bytes.start, index: None }
    }

    /// Where the token after so many from `start` begins, or else the file ends. If `held` lacks
    /// those bytes, they are read.
    fn end_of(&self, tokens: usize, start: u64, expected: usize, held: &mut Held) -> Option<u64> {
        let mut wanted = expected + expected / 4 + HISTORY;
        loop {
            if let Some(from) = held.from(start).map(|_| (start - held.offset) as usize) {
                let end = held.offset + held.bytes().len() as u64;
                held.index();
                match held.index.as_ref()?.skip(held.bytes(), from, tokens) {
                    Some(at) => return Some(held.offset + at as u64),
                    None if end == self.file.size() => return Some(end),
                    None => {}
                }
            }
            if wanted > longest_match(expected) {
                return None;
            }
            (*held, wanted) = (self.read(start..start + wanted as u64), 2 * wanted);
        }
    }
}

impl Held {
    fn bytes(&self) -> &[u8] {
        &self.buffer[self.padding..]
    }

    /// Those from `offset` in the file on.
    fn from(&self, offset: u64) -> Option<&[u8]> {
        self.bytes().get(usize::try_from(offset.checked_sub(self.offset)?).ok()?..)
    }

    fn index(&mut self) {
        self.index
            .get_or_insert_with(|| TokenIndex::new(Cpu::detect(), &self.buffer[self.padding..]));
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::Hdu4388;
    use crate::compare::{Checker, answer_checker, check, check_against};
    use crate::grammar::output::Output;
    use crate::pipeline::{Options, Problem, Reference, solve};
    use crate::source::Source;
    use crate::task::Tolerance;
    use crate::testing::{seeded, stored};

    /// Some text in place of some bytes: at the start, at the end or anywhere.
    fn edits() -> impl Strategy<Value = Vec<(u8, Index, usize, &'static str)>> {
        let texts = select(vec!["", " ", "\r\n", "\n", "7", "Yes\n", "\u{feff}", "Case 9: No\n"]);
        prop::collection::vec(
            (0..6u8, any::<Index>(), select(vec![0, 0, 1, 30, 9_999]), texts),
            0..3,
        )
    }

    fn edited(text: &str, edits: Vec<(u8, Index, usize, &str)>) -> Vec<u8> {
        edits.into_iter().fold(text.into(), |text, (end, place, len, new)| {
            let at = *[0, text.len()].get(usize::from(end)).unwrap_or(&place.index(text.len() + 1));
            [&text[..at], new.as_bytes(), &text[text.len().min(at + len)..]].concat()
        })
    }

    /// An answer of 150 KB, and a right output. That has so many digits and a line end, twice over.
    fn reals(styles: [(usize, &str); 2]) -> [String; 2] {
        let line = |case: usize, (digits, end): (usize, &str)| {
            format!("Case {case}: {:.digits$} and{end}", case as f64 / 7.0)
        };
        let styled = |case| line(case, styles[usize::from(case > 500)]);
        [(1..6_000).map(|case| line(case, (6, "\n"))).collect(), (1..6_000).map(styled).collect()]
    }

    #[test]
    fn workers_find_every_stretch_of_a_right_output() {
        let rules = Rules { tolerance: Some(Tolerance::either(1e-6)), ..Rules::default() };
        for styles in [[(6, "\n"); 2], [(6, "\r\n"), (6, "\n")], [(7, " "), (90, " \r\n")]] {
            let [answer, output] = reals(styles);
            let matcher =
                FileMatcher::new(stored(output.as_bytes()).into_reader().1.unwrap(), rules);
            let (lines, mut end) = (Vec::from_iter(answer.split_inclusive('\n')), 0);
            for (text, relay) in lines.chunks(300).map(<[&str]>::concat).zip(Relay::all()) {
                let distance = Position::across(Cpu::Baseline, text.as_bytes());
                let block = Block::new(text.as_bytes(), distance, &relay).unwrap();
                let stretch = matcher.find(block, &relay).unwrap();
                assert_eq!(stretch.bytes.start, end);
                end = stretch.bytes.end;
            }
            assert_eq!(end, output.len() as u64);
        }
    }

    proptest! {
        #![proptest_config(seeded(150))]

        #[test]
        fn two_files_get_the_marks_of_a_token_at_a_time(
            styles in prop::array::uniform2((select(vec![6, 6, 6, 9]), select(vec!["\n", "\r\n", " \n"]))),
            edits in prop::collection::vec((0..30u8, 0..25_000usize, 0..2usize, "[ \r\n\x0c\x017A]?| nan "), 0..4),
            (exact_spacing, counts_all, ignore_case, has_label) in any::<(bool, bool, bool, bool)>(),
            tolerance in prop::option::weighted(0.7, Just(Tolerance::either(1e-6))),
        ) {
            let [mut answer, mut output] = reals(styles);
            for (side, at, len, new) in edits {
                output.replace_range(at..at + len, &new);
                (side < 8).then(|| answer.replace_range(at..at + len, &new));
            }
            let rules = Rules { exact_spacing, ignore_case, tolerance, ..Rules::default().for_saved_text() };
            let layout = Output { label: has_label.then(|| "Case {}:".into()), ..Output::default() };
            let mut plain = Checker::new(Source::borrowed(output.as_bytes()), rules, &layout, counts_all).unwrap();
            // A block that ends in a token is never compared in bulk.
            plain.mark(answer.trim_end().as_bytes()).unwrap();
            plain.mark(b"\n").unwrap();
            let fast = Checker::new(stored(output.as_bytes()), rules, &layout, counts_all).unwrap();
            let options = Options { fixed_chunk_size: Some(1_500), ..Options::default() };
            let fast = check_against(stored(answer.as_bytes()), fast, true, &options).unwrap();
            prop_assert_eq!(format!("{:?}", plain.finish().unwrap()), format!("{fast:?}"));
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_file_gets_the_marks_of_a_stream(
            lengths in prop::collection::vec(select(vec![1, 1, 1, 2, 3, 2_000]), 1..60),
            (output_edits, answer_edits) in (edits(), edits()),
            (exact_spacing, counts_all, skip_bom) in any::<(bool, bool, bool)>(),
            line_end in select(vec!["\n", "\n", "\r\n", " \n\n", "\r"]),
        ) {
            let cases = lengths.iter().map(|&len| format!("{len}\n{}\n", "3 ".repeat(len)));
            let input = format!("{}\n{}", lengths.len(), String::from_iter(cases));
            let options = Options { fixed_chunk_size: Some(1_000), ..Options::default() };
            let (options, mut right) = (options.threads(NonZeroUsize::new(3).unwrap()), Vec::new());
            solve(&Hdu4388, input.as_bytes(), &mut right, &options).unwrap();
            let right = String::from_utf8(right).unwrap().replace('\n', line_end);
            let [output, answer] = [output_edits, answer_edits].map(|edits| edited(&right, edits));

            let (grammar, layout, rule) = Hdu4388.format().describe();
            let reference = Reference::new(&grammar, &layout, &rule, &Hdu4388);
            let rules = Rules { exact_spacing, skip_bom, ..Rules::default() };
            for has_answer in [false, true] {
                let [plain, fast] = [false, true].map(|uses_files| {
                    let source = |text| if uses_files { stored(text) } else { Source::borrowed(text) };
                    let output = Checker::new(source(&output), rules, &layout, counts_all);
                    let answer = answer_checker(source(&answer), rules, &layout, false);
                    let input = Source::borrowed(input.as_bytes());
                    format!("{:?}", check(&reference, input, &options, output, has_answer.then_some(answer)))
                });
                prop_assert_eq!(plain, fast);
            }
        }
    }
}
