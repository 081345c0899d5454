//! Narrowing by what the stores hold. A store that is not filled yet rules nothing out.

use super::Ranges;
use crate::grammar::{Expr, Int, Interval, Lookup, Question};

impl Ranges {
    /// Narrows a question and its answer by each other. Returns whether they can agree.
    pub(super) fn look_up(&mut self, lookup: &Lookup) -> bool {
        let (answer, count) = (Expr::Slot(lookup.slot), self.slots[lookup.count].single());
        let stored = self.stores.get(lookup.store).zip(count);
        let whole = stored.filter(|(stored, count)| *count <= stored.count() as Int);
        match lookup.question {
            Question::Back(ref places) => {
                let places = self.of(places).single();
                if let (Some(0), Some(latest)) = (places, lookup.latest) {
                    return self.confine(&answer, self.slots[latest])
                        && self.confine(&Expr::Slot(latest), self.slots[lookup.slot]);
                }
                let value = stored.zip(places.filter(|&places| places >= 0));
                let value =
                    value.and_then(|((stored, count), places)| stored.get(count - 1 - places));
                let values = value.map(Interval::only).or_else(|| whole?.0.ends());
                values.is_none_or(|values| self.confine(&answer, values))
            }
            Question::Has(value) => {
                let is_required = self.slots[lookup.slot].min == 1;
                // The row that is being drawn is not stored yet.
                let latest = lookup.latest.and_then(|it| self.slots[it].single());
                if let (None, Some((stored, count)), Some(latest)) = (whole, stored, latest)
                    && count == stored.count() as Int + 1
                    && let Some(value) = self.slots[value].single()
                {
                    let has = value == latest || stored.has(value, stored.count());
                    return self.confine(&answer, Interval::only(has.into()));
                }
                match (whole, self.slots[value].single()) {
                    (Some((stored, count)), Some(value)) => self
                        .confine(&answer, Interval::only(stored.has(value, count as usize).into())),
                    (Some((_, 0)), _) => self.confine(&answer, Interval::only(0)),
                    (Some((stored, _)), _) if is_required => {
                        self.confine(&Expr::Slot(value), stored.within(self.slots[value]))
                    }
                    _ => true,
                }
            }
            Question::Least | Question::Greatest => true,
        }
    }
}
