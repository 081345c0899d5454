//! Drawing under limits that look at other rows: `prev(a)`, `a[i]`, `u in name`, `min(a)`.

use std::sync::Arc;

use super::candidates::Candidates;
use super::column_rows::{ColumnRows, Stretch, rows_of};
use super::draw::{DrawError, DrawState};
use super::plan::Column;
use super::shapes;
use crate::grammar::{BlockKind, Expr, Int, Interval, Lookup, Property, Question, Scope, Slot};

impl<'a> DrawState<'a> {
    /// Adds to the stores what the tape has gained of a column's values.
    pub fn fill_stores(&mut self, column: &Column<'_>) {
        for &index in &column.stores {
            let (store, stored) =
                (&self.plan.grammar.stores[index], Arc::make_mut(&mut self.ranges.stores[index]));
            let new = &self.tape.columns[store.slot][stored.count()..];
            new.iter().for_each(|&value| stored.push(store, usize::MAX, value));
        }
    }

    /// One of the values that a lookup can see at the recalled stretch, unless it sees none.
    pub fn any_stored(&mut self, lookup: &Lookup) -> Option<Int> {
        let stored = &self.ranges.stores[lookup.store];
        let count = self.ranges.slots[lookup.count].single()?.min(stored.count() as Int);
        (count > 0).then(|| stored.get(self.random.below(count as u64).into())).flatten()
    }

    /// Whether a value should now be one that a lookup finds: always if it must, at times if it may.
    pub fn wants_stored(&mut self, lookup: &Lookup) -> bool {
        let found = self.start[lookup.slot];
        found.min == 1 || (found.max == 1 && self.random.one_in(2))
    }

    /// Makes a member's candidates agree with what is asked of it by value, or of later ones.
    pub fn offer_by_value(
        &mut self,
        column: &Column<'_>,
        slot: Slot,
        (places, stretches): (&ColumnRows, &[Stretch]),
        range: Interval,
        drawn: &mut [Int],
    ) {
        let grammar = self.plan.grammar;
        for lookup in grammar.lookups() {
            let Question::Has(asked) = lookup.question else { continue };
            let store = &grammar.stores[lookup.store];
            if asked == slot {
                self.offer_stored(column, lookup, places, stretches, drawn);
            } else if store.slot == slot && grammar.slots[lookup.slot].own.max == 0 {
                self.leave_room(range.intersect(self.start[asked]), range, drawn);
            } else if self.start[lookup.slot].min == 1 {
                self.put_source_first(slot, lookup, drawn);
            }
        }
    }

    fn offer_stored(
        &mut self,
        column: &Column<'_>,
        lookup: &Lookup,
        places: &ColumnRows,
        stretches: &[Stretch],
        drawn: &mut [Int],
    ) {
        let (first, must_differ) = (rows_of(stretches).start, self.must_differ(lookup));
        // The stored values that no row has taken, of the first so many.
        let (mut unused, mut offered) = (Vec::new(), 0);
        for stretch in stretches {
            self.recall(column, places, stretch);
            if let Some(count) = self.ranges.slots[lookup.count].single().filter(|_| must_differ) {
                unused.extend(
                    (offered..count).filter_map(|it| self.ranges.stores[lookup.store].get(it)),
                );
                offered = count;
            }
            for value in &mut drawn[stretch.rows.start - first..stretch.rows.end - first] {
                if self.wants_stored(lookup) {
                    *value = match unused.len() as u64 {
                        0 => self.any_stored(lookup).unwrap_or(*value),
                        left => unused.swap_remove(self.random.below(left) as usize),
                    };
                }
            }
        }
    }

    /// Whether no two of the values that a lookup asks about may be equal.
    fn must_differ(&self, lookup: &Lookup) -> bool {
        let mut unique =
            self.plan.grammar.collections.iter().filter(|it| it.property != Property::Sorted);
        unique.any(|it| matches!(it.members[..], [only] if lookup.question == Question::Has(only)))
    }

    /// Some line of a `one of` must give a value before another can name it. `choices` has the lines.
    fn put_source_first(&self, slot: Slot, lookup: &Lookup, choices: &mut [Int]) {
        let grammar = self.plan.grammar;
        let number = |block| match grammar.blocks[grammar.line_around(block)?].kind {
            BlockKind::Line { choice, number } if choice == slot => Some(number),
            _ => None,
        };
        let blocks = [grammar.stores[lookup.store].blocks[0], grammar.slots[lookup.slot].block];
        let [Some(source), Some(user)] = blocks.map(number) else { return };
        let (mut left, taken) = (0, u64::from(self.must_differ(lookup)));
        for choice in choices {
            if *choice == source || (*choice == user && left == 0) {
                (*choice, left) = (source, left + 1);
            } else if *choice == user {
                left -= taken;
            }
        }
    }

    /// Keeps `drawn` off some of `needed`, which later values must find unused.
    fn leave_room(&mut self, needed: Interval, range: Interval, drawn: &mut [Int]) {
        if needed.is_empty() || range.span() == 0 || needed.span() > drawn.len() as Int {
            return;
        }
        let (free, step) =
            (shapes::uniform(&mut self.random, needed), 2 + Int::from(self.random.below(7)));
        for value in drawn.iter_mut().filter(|value| (**value - free) % step == 0) {
            *value += if *value == range.max { -1 } else { 1 };
        }
    }

    /// Narrows each row, from the last, to the values that leave the next row one.
    pub fn narrow_backward(
        &mut self,
        column: &Column<'_>,
        places: &mut ColumnRows,
    ) -> Result<(), DrawError> {
        let mut bounds = Vec::new();
        for at in (1..places.stretches.len()).rev().filter(|_| !column.previous.is_empty()) {
            let (stretch, before) =
                (places.stretches[at].clone(), places.stretches[at - 1].clone());
            self.recall(column, places, &stretch);
            bounds.clear();
            bounds.extend(
                column.members.iter().copied().zip(places.ranges(&stretch).iter().copied()),
            );
            let constraints = &column.occurrences[stretch.occurrence].constraints;
            self.narrow(constraints, &bounds)?;
            for (range, &slot) in places.ranges_mut(&stretch).iter_mut().zip(&column.members) {
                *range = self.ranges.slots[slot];
            }
            for &(member, slot) in
                column.previous.iter().filter(|it| constraints.free.contains(&it.1))
            {
                let range = &mut places.ranges_mut(&before)[member];
                *range = range.intersect(self.ranges.slots[slot]);
            }
        }
        Ok(())
    }

    /// If each row must lie above the one before, or below it, sorts the candidates so. Returns
    /// whether they rise.
    pub fn sort_for_previous(
        &mut self,
        column: &Column<'_>,
        places: &ColumnRows,
        candidates: &mut Candidates,
    ) -> Option<bool> {
        let (&(source, previous), stretch) = (column.previous.first()?, places.stretches.get(1)?);
        let occurrence = &column.occurrences[stretch.occurrence];
        self.recall(column, places, stretch);
        self.narrow(&occurrence.constraints, &[]).ok()?;
        let free: Vec<Interval> =
            column.members.iter().map(|&slot| self.ranges.slots[slot]).collect();
        let before =
            self.ranges.slots[previous].intersect(places.ranges(&places.stretches[0])[source]);
        let middle = before.min.saturating_add(before.span() / 2);
        self.narrow(&occurrence.constraints, &[(previous, Interval::only(middle))]).ok()?;
        let moved = |rises: bool| -> Vec<usize> {
            let has_moved =
                |&member: &usize| match (self.ranges.slots[column.members[member]], rises) {
                    (now, true) => now.min >= middle && now.min > free[member].min,
                    (now, false) => now.max <= middle && now.max < free[member].max,
                };
            (0..column.members.len()).filter(has_moved).collect()
        };
        let (members, rises) =
            [true, false].map(|it| (moved(it), it)).into_iter().find(|it| !it.0.is_empty())?;
        for rows in
            places.groups(self.plan.grammar.as_repeat(occurrence.block)?.is_array()).map(rows_of)
        {
            let mut all: Vec<Int> = members
                .iter()
                .flat_map(|&it| &candidates.columns[it][rows.clone()])
                .copied()
                .collect();
            all.sort_unstable_by_key(|&value| if rises { value } else { -value });
            for (row, values) in rows.zip(all.chunks(members.len())) {
                members
                    .iter()
                    .zip(values)
                    .for_each(|(&member, &value)| candidates.columns[member][row] = value);
            }
        }
        Some(rises)
    }

    /// The least and the greatest value were drawn first, so one row must have each. If the rows
    /// are in order, `rises` says which way.
    pub fn offer_extremes(
        &mut self,
        column: &Column<'_>,
        places: &ColumnRows,
        rises: Option<bool>,
        candidates: &mut Candidates,
    ) {
        for &lookup in &column.extremes {
            let (store, is_greatest) =
                (&self.plan.grammar.stores[lookup.store], lookup.question == Question::Greatest);
            for stretches in places.groups(store.scope == Scope::Line) {
                let rows = rows_of(stretches);
                // The columns of one term agree on the row.
                let row = match rises {
                    Some(rises) if rises == is_greatest => rows.end - 1,
                    Some(_) => rows.start,
                    None => {
                        let past_least = 1 + self.salt[1] % (rows.len() - 1).max(1);
                        rows.start
                            + (self.salt[0] + if is_greatest { past_least } else { 0 }) % rows.len()
                    }
                };
                let stretch = &stretches[stretches.partition_point(|it| it.rows.end <= row)];
                let constraints = &column.occurrences[stretch.occurrence].constraints;
                self.recall(column, places, stretch);
                if !constraints.known.contains(&lookup.slot)
                    || self
                        .narrow(constraints, &[(store.slot, self.ranges.slots[lookup.slot])])
                        .is_err()
                {
                    continue;
                }
                for (member, &slot) in column.members.iter().enumerate() {
                    let (Interval { min, max }, value) =
                        (self.ranges.slots[slot], &mut candidates.columns[member][row]);
                    if store.value.any(&mut |part| *part == Expr::Slot(slot)) {
                        *value = if value.abs_diff(min) <= value.abs_diff(max) { min } else { max };
                    }
                }
            }
        }
    }
}
