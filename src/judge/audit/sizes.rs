//! Whether a greatest size comes with values that differ, and not just with one that is repeated.

use crate::grammar::{
    Comparison, Expr, FieldId, Grammar, Int, Relation, Slot, Test, ValueKind, Walk, fingerprint,
};

/// A length or count, and the values that it is the number of.
#[derive(Debug)]
pub struct Size {
    pub slot: Slot,
    pub greatest: Int,
    /// The fields in the rows that it counts, and the strings that it is the length of.
    rows: Vec<FieldId>,
    strings: Vec<FieldId>,
}

/// What has been read under a size's latest value.
#[derive(Clone, Debug, Default)]
pub struct Values {
    firsts: Vec<(FieldId, Int)>,
    differ: bool,
}

impl Size {
    /// Gives nothing unless `slot` is the number of some values, and they are at least two.
    pub fn new(grammar: &Grammar, slot: Slot, greatest: Int) -> Option<Self> {
        let is_counted = |&step: &usize| {
            let mut around =
                grammar.outward(grammar.block_at(step)).filter_map(|it| grammar.as_repeat(it));
            around.any(|repeat| repeat.count.slots().contains(&slot))
        };
        let rows =
            (0..grammar.steps.len()).filter(is_counted).filter_map(|it| grammar.field_at(it));
        let is_equal = |length: Slot| {
            let ties =
                |it: &Comparison| it.bound_on(length) == Some((Relation::Equal, &Expr::Slot(slot)));
            length == slot
                || grammar
                    .rules
                    .iter()
                    .any(|rule| matches!(&rule.test, Test::Compare(it) if ties(it)))
        };
        let strings = (0..grammar.fields.len()).filter(|&field| {
            matches!(grammar.fields[field].kind, ValueKind::Text(_))
                && is_equal(grammar.fields[field].slot)
        });
        let size = Self { slot, greatest, rows: rows.collect(), strings: strings.collect() };
        (greatest > 1 && size.rows.len() + size.strings.len() > 0).then_some(size)
    }

    /// An uncounted number of cases is known only at the end.
    fn may_be_greatest(&self, walk: &Walk<'_>) -> bool {
        walk.cursor.slots[self.slot] >= self.greatest
            || (walk.grammar.is_uncounted() && self.slot == walk.grammar.case_count())
    }

    /// Whether it must see each value that the steps from the walk's on may read.
    pub fn needs_values(&self, values: &Values, walk: &Walk<'_>, slots: &[Slot]) -> bool {
        let is_own = |slot: &Slot| *slot == self.slot;
        let is_row = |&field: &FieldId| slots.contains(&walk.grammar.fields[field].slot);
        slots.iter().any(is_own)
            || (!values.differ && self.may_be_greatest(walk) && self.rows.iter().any(is_row))
    }

    /// Takes in the `field` just read.
    pub fn read(&self, values: &mut Values, walk: &Walk<'_>, field: FieldId) {
        let declared = &walk.grammar.fields[field];
        if declared.slot == self.slot {
            values.firsts.clear();
            values.differ = false;
        }
        if values.differ || !self.may_be_greatest(walk) {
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

    pub fn is_met(&self, values: &Values, walk: &Walk<'_>) -> bool {
        values.differ && walk.cursor.slots[self.slot] >= self.greatest
    }
}
