//! Whether a size comes with values that differ, and not just with one that is repeated.

use crate::grammar::{Comparison, Expr, FieldId, Grammar, Int, Relation, Scope, Slot, Test};
use crate::grammar::{ValueKind, Walk, fingerprint};

/// A length, a count or a total of those, and the values that it is the number of.
#[derive(Debug)]
pub struct Size {
    pub slot: Slot,
    /// Whether it is known only at the end of the file.
    is_late: bool,
    /// The fields in the rows that it counts, and the strings that it is the length of.
    rows: Vec<FieldId>,
    strings: Vec<FieldId>,
}

/// What has been read under a size's latest value.
#[derive(Clone, Debug, Default)]
pub struct Values {
    firsts: Vec<(FieldId, Int)>,
    pub differ: bool,
}

impl Size {
    /// Gives nothing unless `slot` is the number of some values.
    pub fn new(grammar: &Grammar, slot: Slot) -> Option<Self> {
        let total = grammar.sums.iter().find(|sum| sum.slot == slot && sum.scope == Scope::File);
        let lengths =
            total.map_or(vec![slot], |sum| sum.terms.iter().flat_map(|it| it.1.slots()).collect());
        let is_counted = |&step: &usize| {
            let mut around =
                grammar.outward(grammar.block_at(step)).filter_map(|it| grammar.as_repeat(it));
            around.any(|repeat| repeat.count.slots().iter().any(|it| lengths.contains(it)))
        };
        let rows =
            (0..grammar.steps.len()).filter(is_counted).filter_map(|it| grammar.field_at(it));
        let is_length = |own: Slot| {
            let ties = |it: &Comparison| matches!(it.bound_on(own), Some((Relation::Equal, Expr::Slot(other))) if lengths.contains(other));
            lengths.contains(&own)
                || grammar
                    .rules
                    .iter()
                    .any(|rule| matches!(&rule.test, Test::Compare(it) if ties(it)))
        };
        let strings = (0..grammar.fields.len()).filter(|&field| {
            matches!(grammar.fields[field].kind, ValueKind::Text(_))
                && is_length(grammar.fields[field].slot)
        });
        let is_late = total.is_some() || (grammar.is_uncounted() && slot == grammar.case_count());
        let size = Self { slot, is_late, rows: rows.collect(), strings: strings.collect() };
        (size.rows.len() + size.strings.len() > 0).then_some(size)
    }

    /// Whether the next values could show more than that they differ at the size `known`.
    fn is_open(&self, values: &Values, walk: &Walk<'_>, known: Int) -> bool {
        !values.differ && (self.is_late || walk.cursor.slots[self.slot] > known)
    }

    /// Whether it must see the values of these `slots` one by one.
    pub fn needs(&self, values: &Values, walk: &Walk<'_>, known: Int, slots: &[Slot]) -> bool {
        let is_row = |&field: &FieldId| slots.contains(&walk.grammar.fields[field].slot);
        slots.contains(&self.slot)
            || (self.is_open(values, walk, known) && self.rows.iter().any(is_row))
    }

    /// Takes in the `field` just read.
    pub fn read(&self, values: &mut Values, walk: &Walk<'_>, known: Int, field: FieldId) {
        let declared = &walk.grammar.fields[field];
        if declared.slot == self.slot {
            values.firsts.clear();
            values.differ = false;
        }
        if !self.is_open(values, walk, known) {
            return;
        }
        if self.strings.contains(&field) {
            values.differ = walk.value_text().windows(2).any(|pair| pair[0] != pair[1]);
        } else if self.rows.contains(&field) {
            let value = match declared.kind {
                ValueKind::Text(_) => fingerprint(walk.value_text()),
                _ => walk.cursor.slots[declared.slot],
            };
            match values.firsts.iter().find(|first| first.0 == field) {
                Some(first) => values.differ = first.1 != value,
                None => values.firsts.push((field, value)),
            }
        }
    }
}
