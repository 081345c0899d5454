//! A stream compared with the expected lines, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr, memrchr};

use crate::cpu::Cpu;
use crate::text::lexer::BOM;
use crate::text::{Buffer, Squeezer};

/// White space, or one wrong token, is taken for endless after this many bytes.
const ENDLESS: usize = 64 << 20;
/// The most of a wrong answer that is kept to be quoted.
const KEPT: usize = 256;
const BLOCK: usize = 128 << 10;

/// Which differences count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Compare bytes, not tokens.
    pub exact_spacing: bool,
    pub ignore_case: bool,
    /// Pass over a byte-order mark at the start, as testlib does.
    pub skip_mark: bool,
    /// What else is white space, beside spaces, tabs and line ends.
    pub more_spaces: &'static [u8],
}

/// A line of the expected output that the stream does not match.
#[derive(Debug)]
pub struct Difference {
    pub line: Range<usize>,
    /// What stands in its place: as many tokens or, with exact spacing, one line.
    pub found: Vec<u8>,
}

/// Whether there is more to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    Ended,
    /// We gave up on it.
    Endless,
}

pub struct Comparer<'a> {
    reader: Box<dyn Read + 'a>,
    /// How much has been read.
    offset: u64,
    rules: Rules,
    cpu: Cpu,
    squeezer: Squeezer,
    raw: Buffer<u8>,
    /// The latest block, squeezed unless spacing is exact, and how much of it is used.
    text: Buffer<u8>,
    at: usize,
    state: State,
}

impl<'a> Comparer<'a> {
    pub fn new(cpu: Cpu, mut reader: impl Read + 'a, rules: Rules) -> io::Result<Self> {
        let mut start = Vec::new();
        if rules.skip_mark && !rules.exact_spacing {
            reader.by_ref().take(BOM.len() as u64).read_to_end(&mut start)?;
            start = if start == BOM { Vec::new() } else { start };
        }
        Ok(Self {
            reader: Box::new(io::Cursor::new(start).chain(reader)),
            offset: 0,
            rules,
            cpu,
            squeezer: Squeezer::new(cpu),
            raw: Buffer::default(),
            text: Buffer::default(),
            at: 0,
            state: State::Open,
        })
    }

    pub fn state(&self) -> State {
        if self.at < self.text.len() { State::Open } else { self.state }
    }

    /// Compares whole lines, from `from` on, up to the first that differs, and moves past that one.
    pub fn next_difference(
        &mut self,
        expected: &[u8],
        from: usize,
    ) -> io::Result<Option<Difference>> {
        let mut at = from;
        while at < expected.len() && self.fill()? {
            let same = common_prefix(self.cpu, self.rules, &expected[at..], &self.text[self.at..]);
            (at, self.at) = (at + same, self.at + same);
            if self.at < self.text.len() {
                break;
            }
        }
        let Some(to_end) = memchr(b'\n', &expected[at..]) else { return Ok(None) };
        let line = memrchr(b'\n', &expected[..at]).map_or(0, |end| end + 1)..at + to_end + 1;
        let mut found = expected[line.start..at].to_vec();
        if self.rules.exact_spacing {
            self.read_through(b'\n', &mut found)?;
        } else {
            for _ in expected[at..line.end].iter().filter(|&&byte| byte <= b' ') {
                self.read_through(b' ', &mut found)?;
            }
            found.truncate(found.trim_ascii_end().len());
        }
        Ok(Some(Difference { line, found }))
    }

    /// The start of whatever follows the last expected line.
    pub fn rest(&mut self) -> io::Result<Vec<u8>> {
        let mut rest = Vec::new();
        while rest.len() < KEPT && self.fill()? {
            rest.extend(self.text[self.at..].iter().take(KEPT));
            self.at = self.text.len();
        }
        if !self.rules.exact_spacing {
            rest.pop_if(|last| *last == b' ');
        }
        Ok(rest)
    }

    /// Moves past the next `end`, keeping the first bytes in `kept`.
    fn read_through(&mut self, end: u8, kept: &mut Vec<u8>) -> io::Result<()> {
        let mut passed = 0;
        while self.fill()? {
            let rest = &self.text[self.at..];
            let through = memchr(end, rest).map(|at| at + 1);
            let len = through.unwrap_or(rest.len());
            kept.extend(rest[..len].iter().take(KEPT.saturating_sub(kept.len())));
            (self.at, passed) = (self.at + len, passed + len);
            if through.is_some() {
                break;
            } else if passed > ENDLESS {
                self.state = State::Endless;
            }
        }
        Ok(())
    }

    /// Makes sure of one unused byte, unless the stream is over.
    fn fill(&mut self) -> io::Result<bool> {
        let mut blank = 0;
        while self.at == self.text.len() && self.state == State::Open {
            let buffer = if self.rules.exact_spacing { &mut self.text } else { &mut self.raw };
            let padding = buffer.align_with_file(self.offset, BLOCK);
            let read = loop {
                match self.reader.read(buffer.room(BLOCK)) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    result => break result?,
                }
            };
            self.offset += read as u64;
            if self.rules.exact_spacing {
                self.text.advance(read);
                self.at = padding;
            } else {
                self.text.clear();
                self.at = 0;
                let block = &mut self.raw.room(BLOCK)[..read];
                let more = self.rules.more_spaces;
                if more.iter().any(|&space| memchr(space, block).is_some()) {
                    block
                        .iter_mut()
                        .filter(|byte| more.contains(byte))
                        .for_each(|byte| *byte = b' ');
                }
                // The end of the stream ends its last token.
                self.squeezer.squeeze(if read == 0 { b" " } else { block }, &mut self.text);
            }
            blank += read;
            if read == 0 {
                self.state = State::Ended;
            } else if blank > ENDLESS {
                self.state = State::Endless;
            }
        }
        Ok(self.at < self.text.len())
    }
}

/// How many bytes match. Unless spacing is exact, an expected line end matches a squeezed space.
fn common_prefix(cpu: Cpu, rules: Rules, expected: &[u8], found: &[u8]) -> usize {
    const LANES: usize = 512;
    let floor = if rules.exact_spacing { 0 } else { b' ' };
    let case_bit = if rules.ignore_case { 0x20 } else { 0 };
    let same = cpu.vectorize(
        #[inline(always)]
        || {
            let mut same = 0;
            for (expected, found) in expected.chunks(LANES).zip(found.chunks(LANES)) {
                let mut differences = 0;
                for (&expected, &found) in expected.iter().zip(found) {
                    differences |= difference(expected, found, floor, case_bit);
                }
                if differences != 0 {
                    break;
                }
                same += expected.len().min(found.len());
            }
            same
        },
    );
    let pairs = expected[same..].iter().zip(&found[same..]);
    same + pairs
        .take_while(|&(&expected, &found)| difference(expected, found, floor, case_bit) == 0)
        .count()
}

/// The bits that differ, with `expected` raised to `floor` and `case_bit` ignored in a letter.
#[inline(always)]
fn difference(expected: u8, found: u8, floor: u8, case_bit: u8) -> u8 {
    let is_letter = (expected | 0x20).wrapping_sub(b'a') < 26;
    (expected.max(floor) ^ found) & !(if is_letter { case_bit } else { 0 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn only_letters_have_a_case() {
        for (expected, found) in (0..=255).flat_map(|a: u8| (0..=255).map(move |b: u8| (a, b))) {
            assert_eq!(
                difference(expected, found, 0, 0x20) == 0,
                expected.eq_ignore_ascii_case(&found)
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(1_000))]

        #[test]
        fn agrees_with_comparing_lists_of_tokens_or_lines(
            lines in 1..60usize,
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[ \r\n\tcL0*]{0,3}"), 0..3),
            exact_spacing: bool,
            ignore_case: bool,
        ) {
            let expected: String = (1..=lines).map(|case| format!("Case {case}: lose\n")).collect();
            let mut found = expected.clone();
            for (place, removed, added) in edits {
                let at = place.index(found.len() + 1);
                found.replace_range(at..found.len().min(at + removed), &added);
            }
            let units = |text: &str| -> Vec<String> {
                let text = if ignore_case { text.to_lowercase() } else { text.to_owned() };
                if exact_spacing {
                    return text.split_inclusive('\n').map(String::from).collect();
                }
                text.split_whitespace().collect::<Vec<_>>().chunks(3).map(|tokens| tokens.join(" ")).collect()
            };
            let (wanted, given) = (units(&expected), units(&found));
            let wrong: Vec<usize> = (0..lines).filter(|&line| given.get(line) != Some(&wanted[line])).collect();

            for cpu in Cpu::available() {
                let rules = Rules { exact_spacing, ignore_case, ..Rules::default() };
                let mut comparer = Comparer::new(cpu, found.as_bytes(), rules).unwrap();
                let (mut differing, mut from) = (Vec::new(), 0);
                while let Some(difference) = comparer.next_difference(expected.as_bytes(), from).unwrap() {
                    differing.push(expected[..difference.line.start].lines().count());
                    from = difference.line.end;
                }
                prop_assert_eq!(&differing, &wrong);
                prop_assert_eq!(comparer.rest().unwrap().is_empty(), given.len() <= lines);
            }
        }
    }
}
