//! Moves a cursor over the tokens of a chunk: a step at a time, or in bulk where a visitor agrees.

mod cases;
mod fault;
mod lists;
mod tokens;

use std::ops::Range;

pub use fault::Fault;
pub use tokens::Tokens;

use super::{
    BlockId, Cursor, Flat, Grammar, Int, Interval, Item, Literal, Slot, Step, ValueKind, wording,
};
use crate::text::NO_NUMBER;
use crate::text::lexer::Flaw;

/// How many more empty lines a chunk may call for than it has bytes. A length of 10^18 over rows
/// with no tokens would otherwise be walked for ever.
const SPARE_EMPTY_LINES: usize = 1 << 20;

/// Hears of each thing that a walk passes, and may end the walk with a fault.
///
/// A visitor that takes nothing in bulk gets the same values as one that does.
pub trait Visitor {
    /// The token at `walk.at` is about to be read.
    fn before_token(&mut self, _walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        Ok(())
    }

    /// The line end that is due is about to be passed.
    fn before_line_end(&mut self, _walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        Ok(())
    }

    /// The cursor's step is done: a value, a line end, a mark, or the start or end of a case.
    fn after_step(&mut self, _walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        Ok(())
    }

    /// Offers `rows` rows of `block` from `walk.at` on. Returns how many it has dealt with.
    fn take_rows(
        &mut self,
        _walk: &mut Walk<'_>,
        _block: BlockId,
        _flat: &Flat,
        _rows: usize,
    ) -> usize {
        0
    }

    /// Up to which token whole cases may be passed by their stride alone.
    fn skippable(&mut self, _walk: &Walk<'_>) -> usize {
        0
    }

    /// So many cases were passed that way.
    fn after_skip(&mut self, _tokens: Range<usize>, _cases: usize) {}

    /// The range that a message should give for a slot whose token is no number.
    fn expected(&self, _slot: Slot) -> Interval {
        Interval::ALL
    }
}

/// Why a walk ended without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The layout is complete. Tokens may be left.
    End,
    /// The chunk is used up.
    OutOfTokens,
    /// The tokens that are left may be the start of the closing line.
    Undecided,
}

/// A cursor on its way through a chunk.
#[derive(Debug)]
pub struct Walk<'a> {
    pub grammar: &'a Grammar,
    pub tokens: Tokens<'a>,
    pub cursor: Cursor,
    /// How many tokens are passed.
    pub at: usize,
    /// The text of the latest `Item` step.
    item: Range<usize>,
    /// What that step left of its token for the next one.
    joined: Option<Range<usize>>,
    /// How many line ends may still be passed once the tokens are used up.
    last_line_ends: usize,
    empty_lines_left: usize,
    /// No token from `at` up to this one can start the closing line.
    next_closing: usize,
    /// For each block whose rows may be empty, how far the walk was when its latest row began.
    row_starts: Vec<Option<(usize, u64)>>,
    /// The line ends that the text had between its last token and this chunk.
    earlier_line_ends: i64,
    /// A token, and the line ends in the text before it.
    gap: Option<(usize, i64)>,
}

impl<'a> Walk<'a> {
    pub fn new(grammar: &'a Grammar, cursor: Cursor, tokens: Tokens<'a>) -> Self {
        let last_line_ends = match tokens.is_strict {
            true => {
                memchr::memchr_iter(b'\n', &tokens.text[tokens.end_of(tokens.ends.len())..]).count()
            }
            false => usize::MAX,
        };
        let empty_lines_left = tokens.text.len() + SPARE_EMPTY_LINES;
        let (item, joined) = (0..0, None);
        Self {
            grammar,
            tokens,
            earlier_line_ends: cursor.line_ends as i64 + cursor.spare_line_ends,
            gap: None,
            cursor,
            at: 0,
            item,
            joined,
            last_line_ends,
            empty_lines_left,
            next_closing: 0,
            row_starts: Vec::new(),
        }
    }

    /// A walk at the same token, for wording a fault as of another cursor.
    pub fn with_cursor(&self, cursor: Cursor) -> Self {
        Self { cursor, item: 0..0, joined: None, row_starts: Vec::new(), ..*self }
    }

    /// Where the value that the cursor's step has just read is.
    pub fn value_span(&self) -> Range<usize> {
        match self.grammar.steps[self.cursor.step] {
            Step::Item { .. } => self.item.clone(),
            _ => self.tokens.span(self.at - 1),
        }
    }

    /// The text of that value.
    pub fn value_text(&self) -> &'a [u8] {
        &self.tokens.text[self.value_span()]
    }

    #[inline(always)]
    fn is_out_of_tokens(&self) -> bool {
        self.at == self.tokens.numbers.len()
    }

    /// Goes as far as the tokens and the visitor allow.
    #[inline(always)]
    pub fn run(&mut self, visitor: &mut impl Visitor) -> Result<Stop, Box<Fault>> {
        let stop = self.take_steps(visitor)?;
        if !self.tokens.is_strict && self.grammar.has_lists() {
            self.cursor.spare_line_ends = self.spare_line_ends();
        }
        Ok(stop)
    }

    #[inline(always)]
    fn take_steps(&mut self, visitor: &mut impl Visitor) -> Result<Stop, Box<Fault>> {
        let grammar = self.grammar;
        loop {
            match grammar.steps[self.cursor.step] {
                Step::Integer { .. } | Step::OneOf { .. } if self.is_out_of_tokens() => {
                    return Ok(Stop::OutOfTokens);
                }
                Step::Integer { field, slot } => {
                    visitor.before_token(self)?;
                    let number = self.tokens.numbers[self.at];
                    (self.at, self.cursor.line_ends) = (self.at + 1, 0);
                    self.cursor.slots[slot] = number.cast_signed().into();
                    if number == NO_NUMBER {
                        self.read_field(field, visitor)?;
                    }
                }
                Step::Item { ref item, joint } => {
                    if self.joined.is_none() {
                        if self.is_out_of_tokens() {
                            return Ok(Stop::OutOfTokens);
                        }
                        visitor.before_token(self)?;
                    }
                    self.read_item(item, joint, visitor)?;
                }
                Step::Size { field, width, ref stop } => {
                    if !self.read_size(field, width, stop.as_ref())? {
                        return Ok(Stop::OutOfTokens);
                    }
                }
                Step::LineEnd => {
                    if self.is_out_of_tokens() {
                        let Some(left) = self.last_line_ends.checked_sub(1) else {
                            return Ok(Stop::OutOfTokens);
                        };
                        self.last_line_ends = left;
                    }
                    visitor.before_line_end(self)?;
                    if !self.cursor.is_inside_line() {
                        self.count_empty_line()?;
                    }
                    self.cursor.line_ends += 1;
                }
                Step::Repeat(block) => {
                    let count = self.cursor.start_repeat(grammar, block);
                    if count.is_none_or(|count| count < 0) {
                        return Err(
                            self.fault_behind(wording::bad_count(grammar.repeat(block), count))
                        );
                    }
                    if block != grammar.cases {
                        self.next_row(block, visitor)?;
                    }
                    continue;
                }
                Step::Row(block) if block == grammar.cases => match self.next_case(visitor)? {
                    Some(stop) => return Ok(stop),
                    None => continue,
                },
                Step::Row(block) => {
                    self.next_row(block, visitor)?;
                    continue;
                }
                Step::OneOf { choice, ref lines } => {
                    visitor.before_token(self)?;
                    self.choose_line(choice, lines)?;
                    continue;
                }
                Step::Jump(target) => {
                    if self.cursor.step + 1 == grammar.case_steps().end {
                        visitor.after_step(self)?;
                    }
                    self.cursor.step = target;
                    continue;
                }
                Step::Mark => {}
                Step::End => return Ok(Stop::End),
            }
            visitor.after_step(self)?;
            self.cursor.step += 1;
        }
    }

    /// The tokens that may go in bulk. A strict walk steps over the last, to see the text after it.
    #[inline(always)]
    fn bulk_end(&self) -> usize {
        self.tokens.numbers.len().saturating_sub(usize::from(self.tokens.is_strict))
    }

    #[inline(always)]
    fn next_row(&mut self, block: BlockId, visitor: &mut impl Visitor) -> Result<(), Box<Fault>> {
        if self.grammar.repeat(block).may_be_empty {
            self.pass_empty_rows(block)?;
        }
        let wanted = self.cursor.rows_left(self.grammar, block);
        self.offer_rows(block, wanted, self.bulk_end(), visitor);
        self.cursor.next_row(self.grammar, block);
        Ok(())
    }

    /// If a block's last row was nothing at all, passes the others, or counts it if they may differ.
    #[inline(never)]
    fn pass_empty_rows(&mut self, block: BlockId) -> Result<(), Box<Fault>> {
        let (grammar, now) = (self.grammar, (self.at, self.cursor.line_ends));
        let repeat = grammar.repeat(block);
        self.row_starts.resize(grammar.blocks.len(), None);
        if self.row_starts[block].replace(now) != Some(now) || self.cursor.slots[repeat.index] == 0
        {
            return Ok(());
        }
        if grammar.are_empty_rows_alike(block) {
            self.cursor.slots[repeat.index] = self.cursor.slots[repeat.rows];
        }
        self.count_empty_line()
    }

    /// Offers up to `wanted` rows that end by the token `end`, if the block is flat.
    #[inline(always)]
    fn offer_rows(&mut self, block: BlockId, wanted: u64, end: usize, visitor: &mut impl Visitor) {
        let Some(flat) = &self.grammar.repeat(block).flat else { return };
        let tokens = end.saturating_sub(self.at);
        let all_fit = wanted.saturating_mul(flat.width as u64) <= tokens as u64;
        let rows = if all_fit { wanted as usize } else { tokens / flat.width };
        if rows > 0
            && let taken @ 1.. = visitor.take_rows(self, block, flat, rows)
        {
            self.at += taken * flat.width;
            self.cursor.count_rows(self.grammar, block, taken);
            self.cursor.line_ends = u64::from(!flat.line_ends.is_empty());
        }
    }

    fn count_empty_line(&mut self) -> Result<(), Box<Fault>> {
        let left = self.empty_lines_left.checked_sub(1);
        let too_many =
            || self.fault_behind("the lengths call for over a million empty lines or rows".into());
        self.empty_lines_left = left.ok_or_else(too_many)?;
        Ok(())
    }

    /// Whether the token at `index` is this word.
    fn is_word(&self, index: usize, word: &Literal) -> bool {
        match word.number {
            Some(number) => self.tokens.numbers[index] == number.cast_unsigned(),
            None => word.matches(&self.tokens.text[self.tokens.span(index)]),
        }
    }

    /// As [`is_word`](Self::is_word), for a token that `step` would otherwise read. If that may be
    /// as a string, `00` is not `0`.
    fn is_ending_word(&self, index: usize, word: &Literal, step: usize) -> bool {
        let may_be_string = || {
            let fields = &self.grammar.fields;
            let readers = self.grammar.field_at(step).map_or(&fields[..], |it| &fields[it..=it]);
            readers.iter().any(|field| field.kind.as_text().is_some())
        };
        self.is_word(index, word)
            && (!may_be_string()
                || self.tokens.text[self.tokens.span(index)] == *word.text.as_bytes())
    }

    fn choose_line(
        &mut self,
        choice: Slot,
        lines: &[(Literal, BlockId)],
    ) -> Result<(), Box<Fault>> {
        let Some(number) = lines.iter().position(|(word, _)| self.is_word(self.at, word)) else {
            let span = self.tokens.span(self.at);
            let message =
                wording::wrong_word(self.grammar, &self.cursor, &self.tokens.text[span.clone()]);
            return Err(self.fault_ahead(span.start, message));
        };
        self.cursor.slots[choice] = number as Int;
        self.cursor.step = self.grammar.blocks[lines[number].1].steps.start;
        Ok(())
    }

    fn read_item(
        &mut self,
        item: &Item,
        joint: Option<u8>,
        visitor: &impl Visitor,
    ) -> Result<(), Box<Fault>> {
        self.item = self.joined.take().unwrap_or_else(|| {
            (self.at, self.cursor.line_ends) = (self.at + 1, 0);
            self.tokens.span(self.at - 1)
        });
        let text = self.value_text();
        if let Some(joint) = joint {
            // A minus sign, or a word's own punctuation, is no joint.
            let own = if let Item::Literal(word) = item { word.text.len() } else { 1 };
            let Some(at) = text.iter().skip(own).position(|&byte| byte == joint) else {
                let message = wording::missing_joint(self.grammar, &self.cursor, text, joint);
                return Err(self.fault_behind(message));
            };
            let at = self.item.start + own + at;
            (self.joined, self.item.end) = (Some(at + 1..self.item.end), at);
        }
        match *item {
            Item::Literal(ref word) if word.matches(self.value_text()) => Ok(()),
            Item::Literal(_) => Err(self.fault_behind(wording::wrong_word(
                self.grammar,
                &self.cursor,
                self.value_text(),
            ))),
            Item::Field(field) => self.read_field(field, visitor),
        }
    }

    #[inline(never)]
    fn read_field(&mut self, field: usize, visitor: &impl Visitor) -> Result<(), Box<Fault>> {
        let field = &self.grammar.fields[field];
        let is_whole = !matches!(&field.kind, ValueKind::Text(text) if text.runs_to_line_end)
            || self.extend_to_line_end();
        let text = self.value_text();
        let read =
            if is_whole { field.read(text, &mut self.cursor.slots) } else { Err(Flaw::TooLong) };
        read.map_err(|flaw| {
            let expected = visitor.expected(field.slot);
            self.fault_behind(wording::bad_value(
                self.grammar,
                &self.cursor,
                text,
                Some(flaw),
                expected,
            ))
        })
    }

    /// Takes the line's other tokens into the item. Returns whether the chunk has all of them.
    fn extend_to_line_end(&mut self) -> bool {
        let Tokens { text, ends, .. } = self.tokens;
        let line_end = memchr::memchr2(b'\n', b'\r', &text[self.item.end..]);
        let end = line_end.map_or(text.len(), |at| self.item.end + at);
        self.at += ends[self.at..].iter().take_while(|&&token| token as usize <= end).count();
        self.item.end = self.tokens.end_of(self.at);
        line_end.is_some() || self.tokens.is_last
    }
}
