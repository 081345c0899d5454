//! The quick check of a chunk, which says only whether all is well.
//!
//! One pass over the bytes shows that every gap is one space or some line ends, and that no number
//! has a plus sign or a leading zero. If each line end of the layout is then at its place, and the
//! chunk has no others, every other gap is a space. Rows of integers are checked a column at a time.

use super::spacing::check_spelling;
use super::{Validator, holds};
use crate::cpu::Cpu;
use crate::grammar::{
    BlockId, Expr, Fault, Flat, Grammar, Int, Interval, Relation, Rule, Slot, Step,
};
use crate::grammar::{Stop, Test, Tokens, Visitor, Walk};
use crate::text::column_extremes;

/// The values of a column in 64 bits. The least of all is left out, as it stands for any text.
const NUMBERS: Interval = Interval::new(Interval::I64.min + 1, Interval::I64.max);

/// A grammar's local rules, sorted by how quickly they can be checked.
#[derive(Debug)]
pub struct BulkRules {
    /// How much checking each step needs.
    steps: Vec<Quick>,
    rows: Vec<Option<RowRules>>,
}

#[derive(Clone, Copy, Debug)]
enum Quick {
    Nothing,
    Range(Slot, Interval),
    Full,
}

#[derive(Debug)]
struct RowRules {
    /// For each token of a row, its fixed range, and the bounds that all rows share.
    columns: Vec<(Interval, Vec<(Relation, Expr)>)>,
    each_row: Vec<Test>,
}

impl BulkRules {
    pub fn new(grammar: &Grammar, local: &[Vec<Rule>]) -> Self {
        let quick = |(step, rules): (&Step, &Vec<Rule>)| match *step {
            Step::Integer { slot, .. } => {
                let mut ranges = rules.iter().map(|rule| rule.test.fixed_range(slot));
                let range = ranges.try_fold(Interval::ALL, |all, one| Some(all.intersect(one?)));
                range.map_or(Quick::Full, |range| Quick::Range(slot, range))
            }
            Step::Item { .. } => Quick::Full,
            _ if rules.is_empty() => Quick::Nothing,
            _ => Quick::Full,
        };
        let rows =
            (0..grammar.blocks.len()).map(|block| RowRules::new(grammar, block, local)).collect();
        Self { steps: grammar.steps.iter().zip(local).map(quick).collect(), rows }
    }
}

impl RowRules {
    fn new(grammar: &Grammar, block: BlockId, local: &[Vec<Rule>]) -> Option<Self> {
        let (repeat, steps) = (grammar.as_repeat(block)?, &grammar.blocks[block].steps);
        let slots = repeat.flat.as_ref()?.integers.as_ref()?;
        let varies =
            |slot: &Slot| slots.contains(slot) || [repeat.index, repeat.rows].contains(slot);
        let mut rules =
            Self { columns: vec![(NUMBERS, Vec::new()); slots.len()], each_row: Vec::new() };
        for Rule { test, .. } in local[steps.start - 1..steps.end].iter().flatten() {
            let shared = slots.iter().zip(&mut rules.columns).find_map(|(&slot, column)| {
                let Test::Compare(comparison) = test else { return None };
                let (relation, bound) = comparison.range_on(slot)?;
                (!bound.slots().iter().any(varies)).then_some((slot, column, relation, bound))
            });
            match shared {
                Some((slot, (range, bounds), relation, bound)) => match test.fixed_range(slot) {
                    Some(fixed) => *range = range.intersect(fixed),
                    None => bounds.push((relation, bound.clone())),
                },
                None => rules.each_row.push(test.clone()),
            }
        }
        Some(rules)
    }
}

pub fn is_valid(validator: &Validator<'_>, cpu: Cpu, mut walk: Walk<'_>) -> bool {
    let Tokens { text, numbers, contents, is_last, .. } = walk.tokens;
    if !cpu.vectorize(
        #[inline(always)]
        || is_tidy(text),
    ) {
        return false;
    }
    let mut bulk = Bulk { validator, cpu, line_start: 0, line_ends: 0, is_sound: true };
    let is_settled = match walk.run(&mut bulk) {
        Ok(Stop::End) => walk.at == numbers.len(),
        Ok(Stop::OutOfTokens) => {
            let lacks_line_end = walk.cursor.is_inside_line()
                && matches!(walk.grammar.steps[walk.cursor.step], Step::LineEnd);
            !is_last && !lacks_line_end
        }
        _ => false,
    };
    let line_ends =
        contents.line_ends.unwrap_or_else(|| memchr::memchr_iter(b'\n', text).count() as u64);
    is_settled && bulk.is_sound && bulk.line_ends == line_ends
}

#[inline(always)]
fn is_untidy(before: u8, byte: u8, after: u8) -> bool {
    let is_odd = ((byte as i8) < b' ' as i8) & (byte != b'\n') | (byte == b'+');
    let is_spare_space = (byte == b' ') & (before.min(after) <= b' ');
    let is_spare_zero =
        (byte == b'0') & ((before == b'-') | (before <= b' ') & (after.wrapping_sub(b'0') < 10));
    is_odd | is_spare_space | is_spare_zero
}

#[inline(always)]
fn is_tidy(text: &[u8]) -> bool {
    let [first, second, ..] = *text else { return false };
    // Only a chunk that goes on with a token ends in a space.
    let mut flaws = u8::from(
        is_untidy(b'\n', first, second)
            | is_untidy(text[text.len() - 2], text[text.len() - 1], b'x'),
    );
    for ((&before, &byte), &after) in text.iter().zip(&text[1..]).zip(&text[2..]) {
        flaws |= u8::from(is_untidy(before, byte, after));
    }
    flaws == 0
}

struct Bulk<'a> {
    validator: &'a Validator<'a>,
    cpu: Cpu,
    line_start: usize,
    line_ends: u64,
    is_sound: bool,
}

#[inline(never)]
fn do_lines_end(text: &[u8], ends: &[u32], flat: &Flat) -> bool {
    let all_end = |&count: &usize| {
        ends.chunks_exact(flat.width)
            .fold(true, |all, row| all & (text.get(row[count - 1] as usize) == Some(&b'\n')))
    };
    flat.line_ends.iter().all(all_end)
}

#[inline(never)]
fn does_each_row_hold(
    walk: &Walk<'_>,
    block: BlockId,
    slots: &[Slot],
    numbers: &[u64],
    tests: &[Test],
) -> bool {
    let mut cursor = walk.cursor.clone();
    numbers.chunks_exact(slots.len()).all(|row| {
        cursor.count_rows(walk.grammar, block, 1);
        slots
            .iter()
            .zip(row)
            .for_each(|(&slot, number)| cursor.slots[slot] = Int::from(number.cast_signed()));
        tests.iter().all(|test| holds(test, &cursor.slots))
    })
}

impl Visitor for Bulk<'_> {
    #[inline(always)]
    fn before_line_end(&mut self, walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        let at = if walk.cursor.is_inside_line() {
            walk.tokens.end_of(walk.at)
        } else {
            self.line_start
        };
        self.is_sound &= walk.tokens.text.get(at) == Some(&b'\n');
        (self.line_start, self.line_ends) = (at + 1, self.line_ends + 1);
        Ok(())
    }

    #[inline(always)]
    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        match self.validator.bulk.steps[walk.cursor.step] {
            Quick::Nothing => {}
            Quick::Range(slot, range) => self.is_sound &= range.contains(walk.cursor.slots[slot]),
            Quick::Full => {
                if let Step::Item { .. } = walk.grammar.steps[walk.cursor.step] {
                    check_spelling(walk)?;
                }
                self.validator.check_local(walk)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take_rows(
        &mut self,
        walk: &mut Walk<'_>,
        block: BlockId,
        flat: &Flat,
        rows: usize,
    ) -> usize {
        let (Some(rules), Some(slots)) = (&self.validator.bulk.rows[block], &flat.integers) else {
            return 0;
        };
        let tokens = walk.at..walk.at + rows * flat.width;
        let numbers = &walk.tokens.numbers[tokens.clone()];
        column_extremes(self.cpu, numbers, flat.width, |column, extremes| {
            let (fixed, bounds) = &rules.columns[column];
            let range = bounds.iter().fold(*fixed, |range, (relation, bound)| {
                match bound.value(&walk.cursor.slots) {
                    Some(bound) => range.intersect(relation.allows(Interval::only(bound))),
                    None => Interval::EMPTY,
                }
            });
            self.is_sound &= extremes.iter().all(|&end| range.contains(end.into()));
        });
        if !flat.line_ends.is_empty() {
            self.is_sound &=
                do_lines_end(walk.tokens.text, &walk.tokens.ends[tokens.clone()], flat);
            self.line_ends += (rows * flat.line_ends.len()) as u64;
            self.line_start = walk.tokens.end_of(tokens.end) + 1;
        }
        if !rules.each_row.is_empty() {
            self.is_sound &= does_each_row_hold(walk, block, slots, numbers, &rules.each_row);
        }
        rows
    }
}
