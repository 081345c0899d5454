//! A place in a grammar.

use super::{BlockId, Grammar, Int};

/// All that a chunk needs to know of the file before it, in order to read on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    /// The step that is due.
    pub step: usize,
    /// The latest value of each slot. Those that are out of reach mean nothing.
    pub slots: Vec<Int>,
    /// The line ends since the last token. The start of the file counts as one.
    pub line_ends: u64,
    /// How many more of them the text had, when a chunk ended. Only arrays without a length need it.
    pub spare_line_ends: i64,
}

impl Cursor {
    /// The start of a file.
    pub fn new(grammar: &Grammar) -> Self {
        Self { step: 0, slots: vec![0; grammar.slots.len()], line_ends: 1, spare_line_ends: 0 }
    }

    /// Whether the current line has a token already.
    #[inline(always)]
    pub fn is_inside_line(&self) -> bool {
        self.line_ends == 0
    }

    /// Takes a `Repeat` step, and returns the block's count. Stays put unless that is 0 or more.
    #[inline(always)]
    pub fn start_repeat(&mut self, grammar: &Grammar, block: BlockId) -> Option<Int> {
        let repeat = grammar.repeat(block);
        let count = repeat.count.value(&self.slots)?;
        if count >= 0 {
            (self.slots[repeat.rows], self.slots[repeat.index]) = (count, 0);
            self.step += 1;
        }
        Some(count)
    }

    /// How many rows of a block are still to begin.
    #[inline(always)]
    pub fn rows_left(&self, grammar: &Grammar, block: BlockId) -> u64 {
        let repeat = grammar.repeat(block);
        (self.slots[repeat.rows] - self.slots[repeat.index]).try_into().unwrap_or(u64::MAX)
    }

    /// Counts so many rows of a block as begun.
    #[inline(always)]
    pub fn count_rows(&mut self, grammar: &Grammar, block: BlockId, rows: usize) {
        let repeat = grammar.repeat(block);
        self.slots[repeat.index] += rows as Int;
        self.slots[repeat.rows] = self.slots[repeat.rows].max(self.slots[repeat.index]);
    }

    /// Takes a `Row` step: into the next row if there is one, and otherwise past the block.
    #[inline(always)]
    pub fn next_row(&mut self, grammar: &Grammar, block: BlockId) {
        if self.rows_left(grammar, block) == 0 {
            self.step = grammar.blocks[block].steps.end;
        } else {
            self.count_rows(grammar, block, 1);
            self.step += 1;
        }
    }

    fn is_inside_case(&self, grammar: &Grammar) -> bool {
        grammar.case_steps().contains(&self.step)
    }

    /// Whether the next step decides whether another case begins.
    pub fn is_between_cases(&self, grammar: &Grammar) -> bool {
        self.step + 1 == grammar.case_steps().start
    }

    /// How many cases are complete.
    pub fn cases_done(&self, grammar: &Grammar) -> u64 {
        self.slots[grammar.repeat(grammar.cases).index] as u64
            - u64::from(self.is_inside_case(grammar))
    }

    /// The case that the next token belongs to, from 1.
    pub fn case(&self, grammar: &Grammar) -> Option<u64> {
        let is_due = self.is_inside_case(grammar) || self.is_between_cases(grammar);
        is_due.then(|| self.cases_done(grammar) + 1)
    }

    /// The row of each repeat around the step that is due, outermost first, without the case.
    pub fn indexes(&self, grammar: &Grammar) -> impl Iterator<Item = Int> {
        let repeats = grammar.repeats_around(grammar.block_at(self.step));
        let slots: Vec<_> = repeats.map(|(_, repeat)| repeat.index).collect();
        slots.into_iter().rev().map(|slot| self.slots[slot])
    }
}
