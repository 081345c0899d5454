//! Which values decide how large a file is, and how far a draw may go in sizes and in other values.

use super::constraints::mentions_ends;
use crate::grammar::{Comparison, Expr, Grammar, INFINITY, Int, Interval, Property, Relation};
use crate::grammar::{RepeatKind, Role, Rule, Scope, Slot, Test, ValueKind};

/// What each slot has to do with a file's size.
#[derive(Debug)]
pub struct Sizes {
    /// It counts rows, characters or vertices.
    pub is_length: Vec<bool>,
    /// It is a length, or leaves room for one or for distinct values.
    pub is_size: Vec<bool>,
    /// The lengths that it is a position within, as with `1 <= l <= r <= n`.
    pub within: Vec<Vec<Slot>>,
    pub is_permutation: Vec<bool>,
    /// The lengths that the file states, but for its number of cases.
    pub case_lengths: Vec<Slot>,
}

/// A rule as `(lesser, is_equal, greater)`. An equality is there both ways.
fn bounds(rule: &Rule) -> Vec<(&Expr, bool, &Expr)> {
    let Test::Compare(Comparison { left, relation, right }) = &rule.test else { return Vec::new() };
    match relation {
        Relation::Below | Relation::AtMost => vec![(left, false, right)],
        Relation::Above | Relation::AtLeast => vec![(right, false, left)],
        Relation::Equal => vec![(left, true, right), (right, true, left)],
        Relation::Unequal => Vec::new(),
    }
}

impl Sizes {
    pub fn new(grammar: &Grammar) -> Self {
        let (mut is_length, count) = (vec![false; grammar.slots.len()], grammar.slots.len());
        lengths(grammar).for_each(|slot| is_length[slot] = true);
        let mut is_size = is_length.clone();
        let is_member =
            |slot: &Slot| grammar.collections.iter().any(|it| it.members.contains(slot));
        for (lesser, is_equal, greater) in
            grammar.rules.iter().filter(|rule| !mentions_ends(rule, |_| true)).flat_map(bounds)
        {
            let needs_room = lesser.slots().iter().any(|slot| is_size[*slot] || is_member(slot));
            let is_same = is_equal && matches!(*lesser, Expr::Slot(slot) if is_length[slot]);
            for slot in greater.slots().into_iter().filter(|it| !is_member(it)) {
                is_size[slot] |= needs_room;
                is_length[slot] |= is_same;
            }
        }
        let permutations =
            grammar.collections.iter().filter(|it| it.property == Property::Permutation);
        let is_permutation =
            (0..count).map(|slot| permutations.clone().any(|it| it.members == [slot]));
        let (is_permutation, within) = (is_permutation.collect(), within(grammar, &is_length));
        let slots = grammar.fields.iter().map(|field| field.slot);
        let case_lengths =
            slots.filter(|&it| is_length[it] && it != grammar.case_count()).collect();
        Self { is_length, is_size, within, is_permutation, case_lengths }
    }

    /// Whether a slot names a place within a length, as a query does, and is no array's value.
    pub fn is_position(&self, grammar: &Grammar, slot: Slot) -> bool {
        let is_array = grammar.as_repeat(grammar.slots[slot].block).is_some_and(|it| it.is_array());
        !(self.within[slot].is_empty() || is_array || self.is_permutation[slot])
    }

    /// Whether a slot holds a number whose range owes nothing to a length.
    pub fn is_free_value(&self, grammar: &Grammar, slot: Slot) -> bool {
        let is_number = |it: &&crate::grammar::Field| !matches!(it.kind, ValueKind::Text(_));
        grammar.fields.iter().filter(is_number).any(|field| field.slot == slot)
            && !(self.is_length[slot] || self.is_permutation[slot])
            && self.within[slot].is_empty()
    }
}

fn lengths(grammar: &Grammar) -> impl Iterator<Item = Slot> {
    let repeats = (0..grammar.blocks.len()).filter_map(|block| grammar.as_repeat(block));
    let repeats = repeats.filter(|it| it.kind != RepeatKind::Branch);
    let is_string =
        |kind: &ValueKind| matches!(kind, ValueKind::Text(text) if text.words.is_none());
    let strings = grammar.fields.iter().filter(move |it| is_string(&it.kind)).map(|it| it.slot);
    let vertices = grammar.collections.iter().flat_map(|it| it.vertices.iter().flatten());
    let totals = grammar.sums.iter().filter(|sum| sum.scope == Scope::File);
    (repeats.flat_map(|it| it.count.slots()).chain(strings).chain(vertices.flat_map(Expr::slots)))
        .chain(totals.filter_map(|sum| sum.part(grammar.cases)))
}

fn within(grammar: &Grammar, is_length: &[bool]) -> Vec<Vec<Slot>> {
    let own = |slot: Slot| match grammar.as_repeat(grammar.slots[slot].block) {
        Some(repeat) if repeat.index == slot => repeat.count.slots(),
        _ => Vec::from_iter(is_length[slot].then_some(slot)),
    };
    let mut within: Vec<Vec<Slot>> = (0..is_length.len()).map(own).collect();
    let rules = || grammar.rules.iter().filter(|rule| rule.role == Role::Local).flat_map(bounds);
    // Enough passes for any chain that people write.
    for (lesser, _, greater) in (0..4).flat_map(|_| rules()) {
        if let Expr::Slot(slot) = *lesser
            && !is_length[slot]
        {
            let more: Vec<Slot> =
                greater.slots().iter().flat_map(|&it| within[it].clone()).collect();
            within[slot].extend(more);
            within[slot].sort_unstable();
            within[slot].dedup();
        }
    }
    (0..is_length.len()).filter(|&slot| is_length[slot]).for_each(|slot| within[slot].clear());
    within
}

/// How far lengths may rise above their least, and other values lie from the one nearest 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub length: Int,
    pub value: Int,
}

impl Scale {
    pub const FULL: Self = Self { length: INFINITY, value: INFINITY };

    /// The least scale that leaves every range whole.
    pub fn of(grammar: &Grammar) -> Self {
        let (sizes, mut scale) = (Sizes::new(grammar), Self { length: 0, value: 0 });
        for slot in grammar.fields.iter().map(|it| it.slot).filter(|&it| it != grammar.case_count())
        {
            let span = grammar.slots[slot].range.span() / Int::pow(10, grammar.slots[slot].scale);
            if sizes.is_length[slot] {
                scale.length = scale.length.max(span);
            } else if sizes.is_free_value(grammar, slot) {
                scale.value = scale.value.max(span);
            }
        }
        scale
    }

    /// The part of a slot's range that is within this scale.
    pub fn cut(self, grammar: &Grammar, sizes: &Sizes, slot: Slot, range: Interval) -> Interval {
        let reach = match self {
            Self::FULL => return range,
            _ if sizes.is_length[slot] => self.length,
            _ if sizes.is_free_value(grammar, slot) => {
                self.value.saturating_mul(Int::pow(10, grammar.slots[slot].scale))
            }
            _ => return range,
        };
        range.intersect(Interval::only(range.clamp(0)).plus(Interval::new(-reach, reach)))
    }

    /// A larger scale, for limits that this one leaves no way to meet.
    pub fn grown(self) -> Self {
        let value = self.value.saturating_mul(4).saturating_add(1);
        if self.length > 1 << 12 { Self::FULL } else { Self { length: 2 * self.length + 1, value } }
    }
}
