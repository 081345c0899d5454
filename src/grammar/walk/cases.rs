//! From one case to the next: counts, closing lines, and passing many cases at once.

use super::{Fault, Stop, Visitor, Walk};
use crate::cpu::{Cache, prefetch};
use crate::grammar::{Ending, Literal, Stride};
use crate::text::NO_NUMBER;

impl Walk<'_> {
    /// Takes the `Row` step of the cases, or says why it cannot.
    #[inline(always)]
    pub(super) fn next_case(
        &mut self,
        visitor: &mut impl Visitor,
    ) -> Result<Option<Stop>, Box<Fault>> {
        let grammar = self.grammar;
        let (block, mut end) = (grammar.cases, self.bulk_end());
        if grammar.repeat(block).may_be_empty {
            self.pass_empty_rows(block)?;
        }
        let is_counted = matches!(grammar.ending, Ending::Single | Ending::Counted(_));
        let wanted = if is_counted { self.cursor.rows_left(grammar, block) } else { u64::MAX };
        if let Ending::Closing { words, .. } = &grammar.ending {
            end = end.min(self.find_closing(&words[0]));
        }
        match grammar.stride {
            Some(stride) => {
                self.skip_cases(stride, wanted, end.min(visitor.skippable(self)), visitor)
            }
            None => self.offer_rows(block, wanted, end, visitor),
        }

        let is_over = match is_counted {
            true => self.cursor.rows_left(grammar, block) == 0,
            false => match self.are_cases_over() {
                Ok(is_over) => is_over,
                Err(stop) => return Ok(Some(stop)),
            },
        };
        if is_over {
            self.cursor.step = grammar.blocks[block].steps.end;
        } else {
            self.cursor.count_rows(grammar, block, 1);
            visitor.after_step(self)?;
            self.cursor.step += 1;
        }
        Ok(None)
    }

    /// The first token from `at` on that may be `word`, or the number of tokens.
    fn find_closing(&mut self, word: &Literal) -> usize {
        if self.next_closing <= self.at {
            let rest = &self.tokens.numbers[self.at..];
            let wanted = word.number.map_or(NO_NUMBER, i64::cast_unsigned);
            let is_absent = self.tokens.contents.is_positive && wanted.cast_signed() <= 0;
            let found = if is_absent { None } else { rest.iter().position(|&it| it == wanted) };
            self.next_closing = self.at + found.unwrap_or(rest.len());
        }
        self.next_closing
    }

    /// Whether uncounted cases end here.
    fn are_cases_over(&self) -> Result<bool, Stop> {
        let (grammar, tokens) = (self.grammar, &self.tokens);
        let has_cases = self.cursor.cases_done(grammar) > 0;
        if self.is_out_of_tokens() {
            return match grammar.ending {
                _ if tokens.is_strict && self.last_line_ends > 0 => Ok(false),
                Ending::EndOfFile if tokens.is_last => {
                    let may_have_none = grammar.slots[grammar.case_count()].own.contains(0);
                    if has_cases || may_have_none { Ok(true) } else { Err(Stop::OutOfTokens) }
                }
                _ => Err(Stop::OutOfTokens),
            };
        }
        let Ending::Closing { words, needs_line } = &grammar.ending else { return Ok(false) };
        let unknown = |if_last| if tokens.is_last { Ok(if_last) } else { Err(Stop::Undecided) };
        for (word, index) in words.iter().zip(self.at..) {
            let step = grammar.case_steps().start + index - self.at;
            if *needs_line && index > self.at && tokens.has_break_before(index) {
                return Ok(false);
            } else if index == tokens.numbers.len() {
                return unknown(false);
            } else if !self.is_ending_word(index, word, step) {
                return Ok(false);
            }
        }
        match self.at + words.len() {
            next if !needs_line || tokens.has_break_before(next) => Ok(true),
            next if next == tokens.numbers.len() => unknown(true),
            _ => Ok(false),
        }
    }

    /// Passes up to `wanted` cases that end by the token `end`, reading only their lengths.
    #[inline(always)]
    fn skip_cases(&mut self, stride: Stride, wanted: u64, end: usize, visitor: &mut impl Visitor) {
        if end <= self.at {
            return;
        }
        let (at, cases) = hop(&self.tokens.numbers[..end], self.at, stride, wanted);
        if cases > 0 {
            visitor.after_skip(self.at..at, cases);
            self.cursor.count_rows(self.grammar, self.grammar.cases, cases);
            (self.at, self.cursor.line_ends) = (at, 1);
        }
    }
}

/// Returns where the whole cases from `at` on end, and how many they are.
#[inline(never)]
fn hop(numbers: &[u64], mut at: usize, stride: Stride, wanted: u64) -> (usize, usize) {
    let mut cases = 0;
    while (cases as u64) < wanted
        && let Some(&value) = numbers.get(at + stride.place)
        && let Ok(rows) = u32::try_from(value.wrapping_add_signed(stride.offset))
        && let size = stride.fixed as u64 + u64::from(rows) * stride.width as u64
        && size <= (numbers.len() - at) as u64
    {
        // Each hop waits for the one before, so fetch the lines that later ones land on.
        for line in 0..4 {
            prefetch(Cache::First, numbers, at + 256 + 8 * line);
        }
        at += size as usize;
        cases += 1;
    }
    (at, cases)
}
