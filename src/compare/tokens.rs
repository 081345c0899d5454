//! A stream compared with blocks of expected text.
//!
//! A whole block is tried in bulk, which can only say that it matches. Otherwise it is compared a
//! token at a time, which finds the place.

use std::io::{self, Read};

use super::bulk::{BulkMatcher, TokenIndex, count_tokens, longest_match};
use super::rules::Rules;
use super::window::{State, Window};
use crate::cpu::Cpu;
use crate::text::Position;
use crate::text::lexer::{BOM, MAX_TOKEN};

pub struct Comparer<'a> {
    pub found: Window<'a>,
    pub rules: Rules,
    cpu: Cpu,
    bulk: BulkMatcher,
}

impl<'a> Comparer<'a> {
    pub fn new(cpu: Cpu, reader: impl Read + 'a, rules: Rules) -> io::Result<Self> {
        let mut found = Window::new(reader);
        if rules.skip_bom && !rules.exact_spacing && found.ahead(BOM.len())? == BOM {
            found.advance(BOM.len());
        }
        Ok(Self { found, rules, cpu, bulk: BulkMatcher::new(cpu, rules) })
    }

    /// Passes all of `expected`, which spans `distance`, if it plainly matches. Says whether it did.
    pub fn pass_in_bulk(&mut self, expected: &[u8], distance: Position) -> io::Result<bool> {
        // The stream is held for as far as the block reaches, and perhaps several times as far.
        if !expected.last().is_some_and(|&last| self.rules.is_space(last)) {
            return Ok(false);
        }
        let lines = distance.line() - 1;
        let ahead = self.found.ahead(expected.len() + lines as usize)?;
        if let Some(len) = self.bulk.len_of_copy(expected, lines, ahead) {
            self.found.advance_across(len, distance);
            return Ok(true);
        }
        let len = if self.rules.exact_spacing { None } else { self.len_of_match(expected)? };
        self.found.advance(len.unwrap_or(0));
        Ok(len.is_some())
    }

    /// How many bytes ahead hold the tokens of `expected`, if they do.
    fn len_of_match(&mut self, expected: &[u8]) -> io::Result<Option<usize>> {
        let (tokens, mut wanted) = (count_tokens(self.cpu, expected), expected.len() * 9 / 8 + 64);
        while wanted <= longest_match(expected.len()) {
            let ahead = self.found.ahead(wanted)?;
            let end = TokenIndex::new(self.cpu, ahead).skip(ahead, 0, tokens);
            if let Some(end) = end.or((ahead.len() < wanted).then_some(ahead.len())) {
                return Ok(self.bulk.matches(expected, &ahead[..end]).then_some(end));
            }
            wanted *= 2;
        }
        Ok(None)
    }

    /// The first place in `expected`, from `at` on, that differs. The stream stops at that place.
    pub fn next_difference(&mut self, expected: &[u8], mut at: usize) -> io::Result<Option<usize>> {
        let (found, rules) = (&mut self.found, self.rules);
        loop {
            let gap = &expected[at..][..rules.gap_len(&expected[at..])];
            let token = &expected[at + gap.len()..];
            let token = &token[..rules.token_len(token)];
            if rules.exact_spacing {
                let same =
                    gap.iter().zip(found.ahead(gap.len())?).take_while(|(a, b)| a == b).count();
                found.advance(same);
                if same < gap.len() {
                    return Ok(Some(at + same));
                }
            } else if !token.is_empty() {
                found.skip_while(|byte| rules.is_space(byte))?;
            }
            at += gap.len();
            if token.is_empty() {
                return Ok(None);
            }
            // Any longer token is wrong, and need not be read whole.
            let given = found.ahead(token.len() + MAX_TOKEN + 1)?;
            let given = &given[..rules.token_len(given)];
            if !rules.is_same_token(token, given) {
                return Ok(Some(at));
            }
            let len = given.len();
            found.advance(len);
            at += token.len();
        }
    }

    /// Passes so many tokens.
    pub fn skip_tokens(&mut self, count: usize) -> io::Result<()> {
        let rules = self.rules;
        (0..count).try_for_each(|_| {
            self.skip_gap()?;
            self.found.skip_while(|byte| !rules.is_space(byte))
        })
    }

    pub fn skip_gap(&mut self) -> io::Result<()> {
        let rules = self.rules;
        self.found.skip_while(|byte| rules.is_space(byte))
    }

    pub fn skip_line(&mut self) -> io::Result<()> {
        self.found.skip_while(|byte| byte != b'\n')?;
        self.found.advance(usize::from(self.found.state() == State::Open));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(1_000))]

        #[test]
        fn bulk_and_stepping_agree_with_comparing_lists_of_tokens(
            lines in 1..60usize,
            block in 1..60usize,
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[ \r\n\t\x01cL0*]{0,3}"), 0..3),
            line_end in "\n|\r\n| \n",
            exact_spacing: bool,
            ignore_case: bool,
        ) {
            let expected: Vec<String> = (1..=lines).map(|case| format!("Case {case}: irreversible\n")).collect();
            let mut found = expected.concat().replace('\n', &line_end);
            for (place, removed, added) in edits {
                let at = place.index(found.len() + 1);
                found.replace_range(at..found.len().min(at + removed), &added);
            }
            let units = |text: &str| {
                let text = if ignore_case { text.to_lowercase() } else { text.to_owned() };
                if exact_spacing { text } else { text.split_whitespace().collect::<Vec<_>>().join(" ") }
            };
            let rules = Rules { exact_spacing, ignore_case, ..Rules::default() };
            for (cpu, in_bulk) in Cpu::available().flat_map(|cpu| [(cpu, false), (cpu, true)]) {
                let mut comparer = Comparer::new(cpu, found.as_bytes(), rules).unwrap();
                let matches = expected.chunks(block).map(<[String]>::concat).all(|block| {
                    (in_bulk && comparer.pass_in_bulk(block.as_bytes(), Position::across(Cpu::Baseline, block.as_bytes())).unwrap())
                        || comparer.next_difference(block.as_bytes(), 0).unwrap().is_none()
                });
                if !exact_spacing {
                    comparer.skip_gap().unwrap();
                }
                let is_same = matches && comparer.found.ahead(1).unwrap().is_empty();
                prop_assert_eq!(is_same, units(&expected.concat()) == units(&found));
            }
        }
    }
}
