//! A column of numbers cut into whole cases, in bulk. [`Cursor::step`] is the plain twin.
//!
//! This runs while a worker holds the carry, so it is the pipeline's serial part: O(1) for cases
//! of fields, and one hop a case for lists.

use super::{Cases, Cursor, Format, Problem, Role, Shape};
use crate::cpu::prefetch;
use crate::text::Buffer;

/// The slots before a chunk's numbers, where the start of a straddling case goes without a move.
pub const HEADROOM: usize = 128;
/// The items at the start of a list that are never condensed, so that messages can quote them.
pub const KEPT_ITEMS: usize = 64;
/// An unfinished list is condensed each time it doubles, from this length on.
const LONG_LIST: usize = 4096;

/// A cursor, with the numbers of the case that it is inside.
#[derive(Debug)]
pub struct Splitter {
    pub cursor: Cursor,
    open: Vec<u64>,
    condense_at: usize,
}

/// What became of a chunk's numbers.
#[derive(Debug)]
pub struct Split<'a> {
    /// The cases that end in the chunk.
    pub cases: Cases<'a>,
    /// The chunk's own numbers.
    pub numbers: &'a [u64],
    /// How many of them the grammar accepts.
    pub accepted: usize,
}

impl Splitter {
    pub fn new(format: &Format) -> Self {
        Self { cursor: Cursor::new(format), open: Vec::new(), condense_at: LONG_LIST }
    }

    /// Moves past the numbers that follow the [`HEADROOM`] of `column`, as far as they are accepted.
    ///
    /// `first_zero` is the index of the first 0 among them, or their count.
    pub fn split<'a>(
        &mut self,
        problem: &dyn Problem,
        column: &'a mut Buffer<u64>,
        first_zero: usize,
    ) -> Split<'a> {
        let format = problem.format();
        let numbers = &column[HEADROOM..];
        let total = numbers.len();
        let first_case = self.cursor.done;
        let mut head = Vec::new();
        let (mut at, mut next_zero) = (0, first_zero);
        // The whole cases end here, and start after the case count if that is in this chunk.
        let (mut start, mut end) = (0, 0);
        loop {
            if next_zero < at {
                next_zero = at + numbers[at..].iter().take_while(|&&number| number != 0).count();
            }
            let done = self.cursor.done;
            let hop = self.hop(&format, &numbers[at..next_zero]);
            at += hop;
            if hop == 0 {
                let next = numbers.get(at).filter(|&&number| self.cursor.accepts(&format, number));
                let Some(&number) = next else { break };
                at += 1;
                if self.cursor.role == Role::Count {
                    (start, end) = (at, at);
                }
                self.cursor.step(&format, number);
            }
            if self.cursor.done > done {
                if done == first_case {
                    head = self.close(format.shape, at);
                }
                end = at;
            }
        }
        if self.cursor.role != Role::Trailing {
            self.keep_open(problem, &numbers[end..at]);
        }

        let padding = HEADROOM.saturating_sub(head.len());
        let head_len = head.len();
        head.splice(..0, std::iter::repeat_n(0, padding));
        column.replace_start(HEADROOM, &head);
        let base = head.len();
        let cases = &column[base + start - head_len..base + end];
        Split {
            cases: Cases::new(format.shape, cases, (self.cursor.done - first_case) as usize),
            numbers: &column[base..base + total],
            accepted: at,
        }
    }

    /// Moves past as much of `numbers`, none of them 0, as can go in one stride. Returns how much.
    ///
    /// A case that is under way takes a stride of its own.
    fn hop(&mut self, format: &Format, numbers: &[u64]) -> usize {
        let cursor = &mut self.cursor;
        let wanted = cursor.declared.map_or(u64::MAX, |declared| declared - cursor.done);
        match (cursor.role, format.shape) {
            (Role::Field(0), Shape::Fields(names)) => {
                let cases = wanted.min((numbers.len() / names.len()) as u64);
                cursor.finish_cases(format, cases);
                cases as usize * names.len()
            }
            (Role::Length, _) => {
                let (mut at, mut cases) = (0, 0);
                while cases < wanted
                    && let Some(&length) = numbers.get(at)
                    && length < (numbers.len() - at) as u64
                {
                    // Each hop waits for the one before, so fetch the lines that later ones land on.
                    for line in 0..4 {
                        prefetch(numbers, at + 256 + 8 * line);
                    }
                    at += 1 + length as usize;
                    cases += 1;
                }
                cursor.finish_cases(format, cases);
                at
            }
            (Role::Item(index), _) => {
                // The last item is left to `step`, which ends the case.
                let items = (cursor.length - index - 1).min(numbers.len() as u64);
                cursor.role = Role::Item(index + items);
                items as usize
            }
            _ => 0,
        }
    }

    /// Gives up the start of the open case, which ends after `own` numbers of this chunk.
    fn close(&mut self, shape: Shape, own: usize) -> Vec<u64> {
        let mut head = std::mem::take(&mut self.open);
        let kept = head.len();
        if let (Shape::List(_), Some(length)) = (shape, head.first_mut()) {
            // Condensing may have made the list shorter than it was declared.
            *length = (kept - 1 + own) as u64;
        }
        self.condense_at = LONG_LIST;
        head
    }

    fn keep_open(&mut self, problem: &dyn Problem, numbers: &[u64]) {
        self.open.extend(numbers);
        if matches!(self.cursor.role, Role::Item(_)) && self.open.len() >= self.condense_at {
            let mut items = self.open.split_off(1 + KEPT_ITEMS);
            problem.condense(&mut items);
            self.open.append(&mut items);
            self.condense_at = LONG_LIST.max(2 * self.open.len());
        }
    }
}
