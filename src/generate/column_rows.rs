//! Finds where a column's values go, and what each may be, from the columns before it.

use std::ops::Range;

use super::draw::{DrawError, DrawState, MAX_BYTES};
use super::order::Content;
use super::plan::Column;
use crate::grammar::{BlockId, BlockKind, FILE, Int, Interval, Lookup, Repeat, Rule, Scope, Test};

/// Consecutive values of a column that have the same range.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub rows: Range<usize>,
    /// An index into the column's occurrences.
    pub occurrence: usize,
    /// Stretches on one line of the file have the same number.
    line: u64,
    /// Where its part of each of the column's lists starts.
    known: usize,
    ranges: usize,
}

#[derive(Debug, Default)]
pub struct ColumnRows {
    pub stretches: Vec<Stretch>,
    known: Vec<Int>,
    ranges: Vec<Interval>,
}

impl ColumnRows {
    pub fn rows(&self) -> usize {
        rows_of(&self.stretches).end
    }

    /// The stretches of each line, or else all of them together.
    pub fn groups(&self, is_by_line: bool) -> impl Iterator<Item = &[Stretch]> {
        self.stretches.chunk_by(move |a, b| !is_by_line || a.line == b.line)
    }

    /// The range of each member, and then of each sum's term.
    pub fn ranges(&self, stretch: &Stretch) -> &[Interval] {
        &self.ranges[stretch.ranges..]
    }

    pub fn ranges_mut(&mut self, stretch: &Stretch) -> &mut [Interval] {
        &mut self.ranges[stretch.ranges..]
    }
}

pub fn rows_of(stretches: &[Stretch]) -> Range<usize> {
    stretches
        .first()
        .zip(stretches.last())
        .map_or(0..0, |(first, last)| first.rows.start..last.rows.end)
}

/// Hears of so many rows of a block, and of their line.
type Visit<'v, 'a> =
    dyn FnMut(&mut DrawState<'a>, BlockId, usize, u64) -> Result<(), DrawError> + 'v;

/// Goes through the rows of some blocks, with the values drawn so far in reach.
struct Tour<'t, 'a> {
    state: &'t mut DrawState<'a>,
    column: &'t Column<'t>,
    visit: &'t mut Visit<'t, 'a>,
    /// How many of each slot's values are passed.
    taken: Vec<usize>,
    /// How many of the column's own rows are passed.
    own_rows: usize,
    line: u64,
    root: BlockId,
}

impl<'a> DrawState<'a> {
    pub fn column_rows(
        &mut self,
        root: BlockId,
        column: &Column<'_>,
    ) -> Result<ColumnRows, DrawError> {
        let mut places = ColumnRows::default();
        self.tour(root, column, &mut |state, block, len, line| {
            let Some(index) = column.occurrence_in(block) else { return Ok(()) };
            let (occurrence, start) = (&column.occurrences[index], places.rows());
            let (known, ranges) = (places.known.len(), places.ranges.len());
            places.stretches.push(Stretch {
                rows: start..start + len,
                occurrence: index,
                line,
                known,
                ranges,
            });
            state.narrow_here(&occurrence.constraints)?;
            let watched =
                column.members.iter().chain(occurrence.sum_parts.iter().map(|it| &it.term));
            places.ranges.extend(watched.map(|&slot| state.ranges.slots[slot]));
            places.known.extend(occurrence.known.iter().map(|&slot| state.values[slot]));
            state.spend_bytes((size_of::<Int>() * column.members.len()) as Int * len as Int)
        })?;
        Ok(places)
    }

    /// Puts the values that were in reach at a stretch back in `ranges`.
    pub fn recall(&mut self, column: &Column<'_>, places: &ColumnRows, stretch: &Stretch) {
        let known = &column.occurrences[stretch.occurrence].known;
        for (&slot, &value) in known.iter().zip(&places.known[stretch.known..]) {
            self.ranges.slots[slot] = Interval::only(value);
        }
    }

    /// Fills the column of the sum with this index.
    pub fn add_up(
        &mut self,
        root: BlockId,
        column: &Column<'_>,
        sum: usize,
    ) -> Result<(), DrawError> {
        let (sum, mut totals) = (&self.plan.grammar.sums[sum], Vec::<Int>::new());
        self.tour(root, column, &mut |state, block, _, _| {
            totals.extend(column.occurrence_in(block).map(|_| 0));
            let Some(total) = totals.last_mut() else { return Ok(()) };
            for (_, term) in sum.terms.iter().filter(|(within, _)| *within == block) {
                let more = term.value(&state.values).and_then(|it| it.checked_add(*total));
                *total = more.ok_or(DrawError::Limit(sum.limit))?;
            }
            Ok(())
        })?;
        self.tape.columns[sum.slot] = totals;
        Ok(())
    }

    fn tour(
        &mut self,
        root: BlockId,
        column: &Column<'_>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<(), DrawError> {
        let taken = vec![0; self.values.len()];
        Tour { state: self, column, visit, taken, own_rows: 0, line: 0, root }.enter(root, 1)
    }
}

impl Tour<'_, '_> {
    fn enter(&mut self, block: BlockId, rows: usize) -> Result<(), DrawError> {
        let (state, column) = (&mut *self.state, self.column);
        let grammar = state.plan.grammar;
        for &slot in state.plan.reads[block].iter().filter(|&&slot| column.is_drawn[slot]) {
            let value = state.tape.columns[slot].get(self.taken[slot]);
            state.values[slot] = *value.ok_or(DrawError::Limit(state.blamed))?;
            self.taken[slot] += rows;
        }
        self.line += u64::from(grammar.as_repeat(block).is_none_or(|repeat| !repeat.is_array()));
        let (line, occurrence) =
            (self.line, column.occurrence_in(block).map(|it| &column.occurrences[it]));
        // A lookup sees the values of the blocks before it.
        let lookups = occurrence.map_or(&[][..], |it| &it.lookups);
        let step = lookups.iter().map(|it| it.0).max().unwrap_or(0);
        self.enter_children(block, 0..step)?;
        if occurrence.is_some() {
            self.own_rows += rows;
        }
        lookups.iter().for_each(|&(step, lookup)| self.count_stored(block, step, lookup));
        (self.visit)(self.state, block, rows, line)?;
        self.enter_children(block, step..usize::MAX)
    }

    /// Enters the blocks in `block` that start among these steps.
    fn enter_children(&mut self, block: BlockId, steps: Range<usize>) -> Result<(), DrawError> {
        let (grammar, column) = (self.state.plan.grammar, self.column);
        let is_due = |&child: &BlockId| {
            column.entered[child] && steps.contains(&grammar.blocks[child].steps.start)
        };
        grammar.children(block).filter(is_due).try_for_each(|child| {
            match &grammar.blocks[child].kind {
                BlockKind::Line { choice, number } if self.state.values[*choice] == *number => {
                    self.enter(child, 1)
                }
                BlockKind::Repeat(repeat) => self.repeat(child, repeat),
                _ => Ok(()),
            }
        })
    }

    /// Sets how many values a store has by the time of a lookup in `block`.
    fn count_stored(&mut self, block: BlockId, step: usize, lookup: &Lookup) {
        let grammar = self.state.plan.grammar;
        let store = &grammar.stores[lookup.store];
        // A row's values are taken as it is entered, though the file may have some later.
        let is_ahead = |rule: &Rule| {
            matches!(rule.test, Test::Store(index, _) if index == lookup.store)
                && rule.step > step
                && grammar.encloses(grammar.block_at(rule.step), block)
        };
        let ahead = if lookup.latest.is_some() {
            0
        } else {
            usize::from(grammar.rules.iter().any(is_ahead))
        };
        let count = match store.scope {
            Scope::File if self.root != FILE => self.state.ranges.stores[lookup.store].count(),
            _ if self.column.is_drawn[store.slot] => self.taken[store.slot].saturating_sub(ahead),
            _ => self.own_rows.saturating_sub(ahead),
        };
        self.state.values[lookup.count] = count as Int;
    }

    fn repeat(&mut self, block: BlockId, repeat: &Repeat) -> Result<(), DrawError> {
        let (grammar, column) = (self.state.plan.grammar, self.column);
        let count = match repeat.count.value(&self.state.values) {
            Some(count) if count > (MAX_BYTES / 16).into() => return Err(DrawError::TooLarge),
            Some(count @ 0..) => count as usize,
            _ => return Err(DrawError::Limit(self.state.blamed)),
        };
        let is_one_stretch = !matches!(column.content, Content::Sum(_))
            && column.occurrence_in(block).is_some_and(|it| column.occurrences[it].is_steady)
            && (repeat.is_array() || !column.is_per_line())
            && !grammar.children(block).any(|inner| column.entered[inner]);
        if is_one_stretch && count > 0 {
            return self.enter(block, count);
        }
        (1..=count).try_for_each(|row| {
            self.state.values[repeat.index] = row as Int;
            self.state.spend_bytes(16)?;
            self.enter(block, 1)
        })
    }
}
