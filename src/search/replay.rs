//! Plays a tape again with some values changed, and makes all that depends on them follow.

use std::ops::Range;

use crate::generate::Sizes;
use crate::grammar::{BlockId, Expr, FieldId, Grammar, Int, Interval, Relation, Role, Slot, Step};
use crate::grammar::{Test, ValueKind};
use crate::tape::Tape;

/// What goes when a length is lowered. By default, that is the end of whatever it counts.
#[derive(Debug, Default)]
pub struct Removal {
    /// For each position along that length, whether it goes.
    pub positions: Vec<bool>,
    /// A graph's edges go by themselves.
    pub edges: Option<(BlockId, Vec<bool>)>,
    /// The length's slot and each position's new number, for the values that name one.
    pub renumbering: Option<(Slot, Vec<usize>)>,
    /// Whether a value that goes is added to the next one, which keeps their sum.
    pub keeps_sums: bool,
}

/// What a grammar says of how values depend on each other.
pub struct Replayer<'a> {
    pub grammar: &'a Grammar,
    pub sizes: Sizes,
    /// At each step, the bounds on its value, and the permutations that are complete.
    bounds: Vec<Vec<(Relation, &'a Expr)>>,
    permutations: Vec<Vec<Slot>>,
}

impl<'a> Replayer<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let (sizes, steps) = (Sizes::new(grammar), grammar.steps.len());
        let (mut bounds, mut permutations) = (vec![Vec::new(); steps], vec![Vec::new(); steps]);
        for rule in &grammar.rules {
            let slot = grammar.field_at(rule.step).map(|field| grammar.fields[field].slot);
            match (&rule.test, slot) {
                (Test::Compare(comparison), Some(slot)) if rule.role == Role::Local => {
                    bounds[rule.step].extend(comparison.range_on(slot));
                }
                (Test::CloseCollection(index), _) => {
                    let member = grammar.collections[*index].members[0];
                    permutations[rule.step].extend(sizes.is_permutation[member].then_some(member));
                }
                _ => {}
            }
        }
        Self { grammar, sizes, bounds, permutations }
    }

    /// The tape in which each value is what `wish` makes of its slot, its index and itself.
    ///
    /// It is `None` if something would have to grow, and otherwise likely to be legal.
    pub fn replay(
        &self,
        tape: &Tape,
        wish: &dyn Fn(Slot, usize, Int) -> Int,
        removal: &Removal,
    ) -> Option<Tape> {
        let (grammar, slots) = (self.grammar, self.grammar.slots.len());
        let mut replay = Replay {
            replayer: self,
            old: tape,
            wish,
            removal,
            new: Tape::new(grammar),
            taken: vec![0; slots],
            characters_taken: vec![0; grammar.fields.len()],
            before: vec![0; slots],
            after: vec![0; slots],
            owed: vec![0; slots],
            ranked: vec![0; slots],
        };
        let count = grammar.case_count();
        if grammar.fields.iter().all(|field| field.slot != count) {
            replay.value(count, &[], true)?;
        }
        replay.row(0..grammar.steps.len(), true)?;
        Some(replay.new)
    }
}

struct Replay<'a> {
    replayer: &'a Replayer<'a>,
    old: &'a Tape,
    wish: &'a dyn Fn(Slot, usize, Int) -> Int,
    removal: &'a Removal,
    new: Tape,
    /// How far each column of the old tape is played.
    taken: Vec<usize>,
    characters_taken: Vec<usize>,
    /// The latest value of each slot, on the old tape and on the new.
    before: Vec<Int>,
    after: Vec<Int>,
    /// What removed values add to the next of their slot.
    owed: Vec<Int>,
    /// How much of each new column is complete permutations.
    ranked: Vec<usize>,
}

impl Replay<'_> {
    fn row(&mut self, mut steps: Range<usize>, is_kept: bool) -> Option<()> {
        let Replayer { grammar, permutations, .. } = self.replayer;
        while let Some(step) = steps.next() {
            if let Some(field) = grammar.field_at(step) {
                self.field(field, step, is_kept)?;
            } else if let Step::Repeat(block) = grammar.steps[step] {
                self.repeat(block, is_kept)?;
                steps.start = grammar.blocks[block].steps.end;
            } else if let Step::OneOf { choice, ref lines } = grammar.steps[step] {
                let line = lines[self.copy(choice, is_kept)? as usize].1;
                self.row(grammar.blocks[line].steps.clone(), is_kept)?;
                steps.start = grammar.blocks[lines.last()?.1].steps.end;
            }
            permutations[step].iter().filter(|_| is_kept).for_each(|&slot| self.rank(slot));
        }
        Some(())
    }

    fn repeat(&mut self, block: BlockId, is_kept: bool) -> Option<()> {
        let (grammar, removal) = (self.replayer.grammar, self.removal);
        let repeat = grammar.repeat(block);
        let rows = |slots: &[Int]| usize::try_from(repeat.count.value(slots)?).ok();
        let (old, new) = (rows(&self.before)?, if is_kept { rows(&self.after)? } else { 0 });
        let edges = removal.edges.as_ref().filter(|(edges, _)| *edges == block);
        let mut kept = 0;
        for (row, stays) in
            staying(old, new, edges.map_or(&removal.positions, |it| &it.1))?.enumerate()
        {
            kept += Int::from(stays);
            (self.before[repeat.index], self.after[repeat.index]) = (row as Int + 1, kept);
            self.row(grammar.blocks[block].steps.clone(), stays)?;
        }
        Some(())
    }

    fn field(&mut self, index: FieldId, step: usize, is_kept: bool) -> Option<()> {
        let Replayer { grammar, bounds, .. } = self.replayer;
        let (slot, kind) = (grammar.fields[index].slot, &grammar.fields[index].kind);
        self.value(slot, &bounds[step], is_kept)?;
        match *kind {
            ValueKind::Integer | ValueKind::WideInteger => {}
            ValueKind::Real { decimals, .. } => self.value(decimals, &[], is_kept)?,
            ValueKind::Text(_) => {
                let old = self.before[slot] as usize;
                let new = if is_kept { self.after[slot].try_into().ok()? } else { 0 };
                let string = &self.old.strings[index][self.characters_taken[index]..][..old];
                let both = string.iter().zip(staying(old, new, &self.removal.positions)?);
                self.new.strings[index].extend(both.filter(|it| it.1).map(|it| it.0));
                self.characters_taken[index] += old;
            }
        }
        Some(())
    }

    fn copy(&mut self, slot: Slot, is_kept: bool) -> Option<Int> {
        let value = *self.old.columns[slot].get(self.taken[slot])?;
        self.taken[slot] += 1;
        self.before[slot] = value;
        self.new.columns[slot].extend(is_kept.then_some(value));
        Some(value)
    }

    fn value(&mut self, slot: Slot, bounds: &[(Relation, &Expr)], is_kept: bool) -> Option<()> {
        let (old, Replayer { grammar, sizes, .. }) = (self.copy(slot, false)?, self.replayer);
        if !is_kept {
            if self.removal.keeps_sums && sizes.is_free_value(grammar, slot) {
                self.owed[slot] = self.owed[slot].checked_add(old)?;
            }
            return Some(());
        }
        let wished = (self.wish)(slot, self.taken[slot] - 1, old);
        let mut value = wished.checked_add(std::mem::take(&mut self.owed[slot]))?;
        if !sizes.is_permutation[slot] {
            value = self.renumbered(slot, value).unwrap_or(value);
            for (relation, bound) in bounds {
                // Only a bound that has moved takes the value along.
                if let Some(now) =
                    bound.value(&self.after).filter(|&now| Some(now) != bound.value(&self.before))
                {
                    value = relation.allows(Interval::only(now)).clamp(value);
                }
            }
        }
        self.after[slot] = value;
        self.new.columns[slot].push(value);
        Some(())
    }

    fn renumbered(&self, slot: Slot, value: Int) -> Option<Int> {
        let (length, numbers) = self.removal.renumbering.as_ref()?;
        let is_affected = self.before[*length] != self.after[*length]
            && self.replayer.sizes.within[slot].contains(length);
        let first = self.replayer.grammar.slots[slot].range.min.clamp(0, 1);
        let position = usize::try_from(value - first).ok().filter(|_| is_affected)?;
        Some(first + *numbers.get(position)? as Int)
    }

    /// Closes the gaps in a permutation that has lost values.
    fn rank(&mut self, slot: Slot) {
        let column = &mut self.new.columns[slot];
        let mut order: Vec<usize> = (self.ranked[slot]..column.len()).collect();
        order.sort_by_key(|&index| column[index]);
        order.into_iter().zip(1..).for_each(|(index, rank)| column[index] = rank);
        self.ranked[slot] = column.len();
    }
}

/// For each of `old` rows whether it stays, so that `new` do. Those at `removed` positions go first.
fn staying(old: usize, new: usize, removed: &[bool]) -> Option<impl Iterator<Item = bool>> {
    let (mut to_go, len) = (old.checked_sub(new)?, removed.len());
    Some((0..old).map(move |row| {
        // `n-1` rows belong to the positions after the first, and `2*n` rows to each in pairs.
        let position = if old <= len { row + len - old } else { row * len / old };
        let goes = to_go == old - row || (to_go > 0 && removed.get(position) == Some(&true));
        to_go -= usize::from(goes);
        !goes
    }))
}
