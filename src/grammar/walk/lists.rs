//! Arrays whose length only their line tells.

use super::{Fault, Walk};
use crate::grammar::{FieldId, Int, Literal, wording};
use crate::text::quote::counted;

/// The line ends in `text`, of any kind.
fn line_ends_in(text: &[u8]) -> i64 {
    let is_end = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(is_end).count() as i64
}

impl Walk<'_> {
    /// How many more line ends the text has before the next token than the layout has had.
    pub(super) fn spare_line_ends(&mut self) -> i64 {
        // A long run of empty lines is counted once.
        let in_text =
            self.gap.filter(|gap| gap.0 == self.at).map(|gap| gap.1).unwrap_or_else(|| {
                let gap = self.tokens.end_of(self.at)..self.tokens.span(self.at).start;
                let earlier = if self.at == 0 { self.earlier_line_ends } else { 0 };
                earlier + line_ends_in(&self.tokens.text[gap])
            });
        self.gap = Some((self.at, in_text));
        in_text - self.cursor.line_ends as i64
    }

    /// Takes a `Size` step, unless the chunk ends before the array's line. Returns whether it has.
    #[inline(never)]
    pub(super) fn read_size(
        &mut self,
        field: FieldId,
        width: usize,
        stop: Option<&Literal>,
    ) -> Result<bool, Box<Fault>> {
        let (slot, tokens) = (self.grammar.fields[field].slot, self.tokens);
        let may_be_blank = stop.is_none() && self.grammar.slots[slot].own.min == 0;
        let start = if self.cursor.is_inside_line() {
            tokens.end_of(self.at)
        } else if (may_be_blank || tokens.is_strict) && self.spare_line_ends() > 0 {
            self.cursor.slots[slot] = 0;
            return Ok(true);
        } else if self.is_out_of_tokens() && !(may_be_blank && tokens.is_last) {
            return Ok(false);
        } else {
            tokens.span(self.at).start
        };
        let line_end = memchr::memchr2(b'\n', b'\r', &tokens.text[start..]).map(|at| start + at);
        if line_end.is_none() && !tokens.is_last {
            return Err(self.fault_ahead(start, wording::LONG_LINE.to_owned()));
        }
        let in_line = tokens.ends[self.at..]
            .partition_point(|&it| line_end.is_none_or(|end| it as usize <= end));
        // The row's first step follows the `Repeat` and the `Row`.
        let first = self.cursor.step + 3;
        let is_stop =
            |&at: &usize| stop.is_some_and(|it| self.is_ending_word(self.at + at, it, first));
        let count = (0..in_line).step_by(width).find(is_stop).unwrap_or(in_line);
        if count % width != 0 {
            let found = counted(count as u64, "value");
            return Err(self.fault_ahead(
                start,
                format!("found {found} on the line; expected groups of {width}"),
            ));
        }
        self.cursor.slots[slot] = (count / width) as Int;
        Ok(true)
    }
}
