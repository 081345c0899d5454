//! The numbers and strings that programs mention. Their special cases start at those.
//!
//! One scanner serves every language. Where it misreads, a useless candidate costs one run.

use std::collections::BTreeSet;

use super::Sample;
use crate::grammar::Int;
use crate::program::Executor;
use crate::referee::Referee;

/// A program with more has a table, whose first entries will do.
const MOST_ENTRIES: usize = 500;
const LONGEST_WORD: usize = 100;

#[derive(Debug, Default)]
pub struct Dictionary {
    pub numbers: BTreeSet<Int>,
    pub words: BTreeSet<Vec<u8>>,
}

impl Dictionary {
    /// Of some `programs`, the referee's own and the samples.
    pub fn of(referee: &Referee<'_>, programs: &[&dyn Executor], samples: &[Sample]) -> Self {
        let mut dictionary = Self::default();
        let helpers = [referee.oracle.and_then(|it| it.program()), referee.validator];
        programs.iter().for_each(|it| dictionary.add_source(&it.source_text()));
        helpers.iter().flatten().for_each(|it| dictionary.add_source(&it.source_text()));
        samples.iter().for_each(|it| dictionary.add_text(&it.input));
        dictionary
    }

    pub fn add_source(&mut self, mut source: &[u8]) {
        // The last number, and the operator after it.
        let mut pending: Option<(Int, Vec<u8>)> = None;
        while let Some(&first) = source.first() {
            let len = match first {
                b'"' | b'\'' => self.add_quoted(source),
                b'0'..=b'9' => {
                    let len = number_len(source);
                    let number = number(&source[..len]);
                    let joined = pending.zip(number).and_then(|((a, op), b)| apply(a, &op, b));
                    [number, joined].into_iter().flatten().for_each(|it| self.add_number(it));
                    pending = joined.or(number).map(|it| (it, Vec::new()));
                    len
                }
                _ => {
                    let len = source.iter().take_while(|&&it| is_in_name(it)).count().max(1);
                    pending = pending.filter(|it| len == 1 && it.1.len() < 3);
                    if let Some((_, operator)) =
                        pending.as_mut().filter(|_| !b" ()".contains(&first))
                    {
                        operator.push(first);
                    }
                    len
                }
            };
            source = &source[len..];
        }
    }

    /// Takes each token of a sample.
    pub fn add_text(&mut self, text: &[u8]) {
        for token in text.split(u8::is_ascii_whitespace).take(MOST_ENTRIES / 10) {
            self.add_word(token);
        }
    }

    fn add_number(&mut self, number: Int) {
        if self.numbers.len() < MOST_ENTRIES {
            self.numbers.insert(number);
        }
    }

    fn add_word(&mut self, word: &[u8]) {
        if self.words.len() < MOST_ENTRIES && (1..=LONGEST_WORD).contains(&word.len()) {
            self.words.insert(word.to_vec());
        }
    }

    /// Returns how much of `source` that was. A quote that its line does not close is passed over.
    fn add_quoted(&mut self, source: &[u8]) -> usize {
        let (mut text, mut bytes) = (Vec::new(), source.iter().enumerate().skip(1));
        while let Some((at, &byte)) = bytes.next().filter(|it| *it.1 != b'\n' && it.0 < 1 << 12) {
            match byte {
                _ if byte == source[0] => {
                    self.add_word(&text);
                    text.split(|it| !it.is_ascii_digit())
                        .filter_map(number)
                        .for_each(|it| self.add_number(it));
                    return at + 1;
                }
                b'\\' => text.extend(bytes.next().map(|it| *it.1).filter(u8::is_ascii_punctuation)),
                _ => text.push(byte),
            }
        }
        1
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn number_len(source: &[u8]) -> usize {
    let is_inner = |at: usize| {
        b".'".contains(&source[at]) && source.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    (0..source.len()).take_while(|&at| is_in_name(source[at]) || is_inner(at)).count()
}

/// The whole part of a literal such as `1'000LL`, `0x3f` or `2.5e6`.
fn number(literal: &[u8]) -> Option<Int> {
    let text = str::from_utf8(literal).ok()?.to_ascii_lowercase().replace(['_', '\''], "");
    let text = text.split(['l', 'u', 'i', 'n']).next()?;
    match text.strip_prefix("0x") {
        Some(digits) => Int::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or_else(|| Some(text.parse::<f64>().ok()? as Int)),
    }
    .filter(|&it| it < 1 << 100)
}

fn apply(a: Int, operator: &[u8], b: Int) -> Option<Int> {
    match operator {
        b"+" => a.checked_add(b),
        b"-" => a.checked_sub(b),
        b"*" => a.checked_mul(b),
        b"**" => a.checked_pow(b.try_into().ok()?),
        b"<<" => a.checked_mul(Int::checked_pow(2, b.try_into().ok()?)?),
        _ => None,
    }
    .filter(|it| it.abs() < 1 << 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_read_in_each_languages_spelling() {
        let mut found = Dictionary::default();
        let source = r#"int a1[1'000LL], m = 1e9 + 7; // don't
            if (x2 > (1 << 20) - 1 || y == 0x3f) puts("WUB\n"); c = 'z'; p = 10**5; q = 5_0u64;"#;
        found.add_source(source.as_bytes());
        let (million, billion) = (1 << 20, 1_000_000_000);
        let numbers =
            [1, 5, 7, 10, 20, 50, 63, 1_000, 100_000, million - 1, million, billion, billion + 7];
        assert_eq!(found.numbers, numbers.into());
        assert_eq!(found.words, [b"WUB".to_vec(), b"z".to_vec()].into());
    }
}
