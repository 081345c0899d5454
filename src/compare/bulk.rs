//! The quick comparison of two blocks, which can only say that they match.
//!
//! Counting takes any control byte for white space. It only proposes where a block ends, and the
//! comparison goes by the rules.

use super::Rules;
use super::near::after_near_pair;
use crate::cpu::Cpu;
use crate::pipeline::Pool;
use crate::task::Tolerance;
use crate::text::{Squeezer, count_pairs, is_crlf_copy};

/// The most bytes in which the tokens of so many `expected` ones are looked for.
pub fn longest_match(expected: usize) -> usize {
    16 * expected + 4096
}

pub struct BulkMatcher {
    cpu: Cpu,
    rules: Rules,
    squeezed: Pool<u8>,
}

impl BulkMatcher {
    pub fn new(cpu: Cpu, rules: Rules) -> Self {
        Self { cpu, rules, squeezed: Pool::default() }
    }

    /// Whether a copy of `expected` is right, whatever follows it.
    fn matches_itself(&self, expected: &[u8]) -> bool {
        expected.last().is_some_and(|&last| self.rules.is_space(last))
            && !self.rules.has_nan(expected)
    }

    /// Whether `found` plainly has the tokens of `expected`, in any spacing, whatever follows it.
    pub fn matches(&self, expected: &[u8], found: &[u8]) -> bool {
        if !self.matches_itself(expected) {
            return false;
        }
        let [wanted, given] = [expected, found].map(|text| {
            let mut squeezed = self.squeezed.take();
            Squeezer::new(self.cpu).squeeze(text, &mut squeezed);
            squeezed
        });
        let are_all_near = |tolerance| {
            self.cpu.vectorize(
                #[inline(always)]
                || self.are_all_near(tolerance, &wanted, &given),
            )
        };
        self.rules.is_same_text(&wanted, &given) || self.rules.tolerance.is_some_and(are_all_near)
    }

    /// The length of the start of `found` that is `expected` as it stands or, unless spacing counts,
    /// with CRLF for each of the `lines` that end in it.
    pub fn len_of_copy(&self, expected: &[u8], lines: u64, found: &[u8]) -> Option<usize> {
        let is_crlf =
            |copy: &&[u8]| !self.rules.exact_spacing && is_crlf_copy(self.cpu, expected, copy);
        let copy =
            found.get(..expected.len()).filter(|copy| self.rules.is_same_text(expected, copy));
        let copy = copy.or_else(|| found.get(..expected.len() + lines as usize).filter(is_crlf))?;
        // A CR may be half of the next line end.
        (!copy.ends_with(b"\r") && self.matches_itself(expected)).then_some(copy.len())
    }

    /// For texts in which one space ends each token.
    #[inline(always)]
    fn are_all_near<'a>(
        &self,
        tolerance: Tolerance,
        mut wanted: &'a [u8],
        mut given: &'a [u8],
    ) -> bool {
        let rules = &self.rules;
        while !wanted.is_empty() {
            if let Some(rests) = after_near_pair(tolerance, wanted, given) {
                (wanted, given) = rests;
                continue;
            }
            let (Some((expected, [b' ', later @ ..])), Some((found, [b' ', rest @ ..]))) = (
                wanted.split_at_checked(rules.token_len(wanted)),
                given.split_at_checked(rules.token_len(given)),
            ) else {
                return false;
            };
            if !rules.is_same_token(expected, found) {
                return false;
            }
            (wanted, given) = (later, rest);
        }
        given.is_empty()
    }
}

#[inline(always)]
fn starts_token(before: u8, byte: u8) -> bool {
    (before <= b' ') & (byte > b' ')
}

/// The tokens that start after the first byte of `text`.
fn later_tokens(cpu: Cpu, text: &[u8]) -> usize {
    count_pairs(cpu, text, starts_token) as usize
}

pub fn count_tokens(cpu: Cpu, text: &[u8]) -> usize {
    usize::from(text.first().is_some_and(|&first| first > b' ')) + later_tokens(cpu, text)
}

/// How many tokens start in each part of a text.
pub struct TokenIndex {
    cpu: Cpu,
    counts: Vec<usize>,
}

impl TokenIndex {
    const PART: usize = 4096;

    pub fn new(cpu: Cpu, text: &[u8]) -> Self {
        let count = |at: usize| later_tokens(cpu, &text[at..text.len().min(at + Self::PART + 1)]);
        Self { cpu, counts: (0..text.len()).step_by(Self::PART).map(count).collect() }
    }

    /// Where in the same `text` the token after so many from `from` starts, if it has one.
    pub fn skip(&self, text: &[u8], from: usize, tokens: usize) -> Option<usize> {
        const SHORT: usize = 128;
        let Some(mut left) = tokens.checked_sub(usize::from(*text.get(from)? > b' ')) else {
            return Some(from);
        };
        // The starts up to `at` are passed: first in whole parts, and then in short ones.
        let mut at = from;
        for step in [Self::PART, SHORT] {
            while at < text.len() {
                let end = (at / step + 1) * step;
                let count = match end - at {
                    Self::PART => self.counts[at / step],
                    _ => later_tokens(self.cpu, &text[at..text.len().min(end + 1)]),
                };
                let Some(fewer) = left.checked_sub(count) else { break };
                (at, left) = (end, fewer);
            }
        }
        (at + 1..text.len()).filter(|&it| starts_token(text[it - 1], text[it])).nth(left)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_index_agrees_with_listing_every_start(
            (piece, copies) in ("[ \r\n1a\u{e9}]{0,40}", 1..600usize),
            (from, tokens) in any::<(prop::sample::Index, prop::sample::Index)>(),
        ) {
            let text = piece.repeat(copies).into_bytes();
            let from = from.index(text.len() + 1);
            let is_start = |&at: &usize| text[at] > b' ' && (at == from || text[at - 1] <= b' ');
            let starts = Vec::from_iter((from..text.len()).filter(is_start));
            for cpu in Cpu::available() {
                prop_assert_eq!(count_tokens(cpu, &text[from..]), starts.len());
                for tokens in [0, tokens.index(starts.len() + 1), starts.len()] {
                    let found = TokenIndex::new(cpu, &text).skip(&text, from, tokens);
                    prop_assert_eq!(found, starts.get(tokens).copied());
                }
            }
        }
    }
}
