//! Narrowing by conditions: a value stays if any way to meet the condition keeps it.

use super::Ranges;
use crate::grammar::{Comparison, Condition, Expr, Int, Interval, NumberSet, Relation};

impl Ranges {
    /// The values of [`Expr::Holds`].
    pub(super) fn of_condition(&self, condition: &Condition) -> Interval {
        let (may_fail, may_hold) = (self.may_be(condition, false), self.may_be(condition, true));
        Interval::new(Int::from(!may_fail), Int::from(may_hold))
    }

    fn may_be(&self, condition: &Condition, wanted: bool) -> bool {
        match condition {
            Condition::Compare(Comparison { left, relation, right }) => {
                let (left, right) = (self.of(left), self.of(right));
                match as_wanted(*relation, wanted) {
                    _ if left.is_empty() || right.is_empty() => false,
                    Relation::Unequal => left.single().is_none() || left != right,
                    relation => !left.intersect(relation.allows(right)).is_empty(),
                }
            }
            Condition::In(value, set, is_in) => match self.of(value) {
                // Finding the primes at its ends can wait until it is narrowed.
                range if range.min < range.max && *set == NumberSet::Primes => true,
                range => !trimmed(range, set, *is_in == wanted).is_empty(),
            },
            Condition::All(parts) | Condition::Any(parts) => match needs_all(condition, wanted) {
                true => parts.iter().all(|part| self.may_be(part, wanted)),
                false => parts.iter().any(|part| self.may_be(part, wanted)),
            },
        }
    }

    /// Narrows so that `condition` comes out as wanted. Returns whether it can.
    pub(super) fn require(&mut self, condition: &Condition, wanted: bool) -> bool {
        match condition {
            Condition::Compare(Comparison { left, relation, right }) => {
                self.compare(left, as_wanted(*relation, wanted), right)
            }
            Condition::In(value, set, is_in) => {
                self.confine(value, trimmed(self.of(value), set, *is_in == wanted))
            }
            Condition::All(parts) | Condition::Any(parts) if needs_all(condition, wanted) => {
                parts.iter().all(|part| self.require(part, wanted))
            }
            Condition::All(parts) | Condition::Any(parts) => {
                let mut possible = parts.iter().filter(|part| self.may_be(part, wanted));
                match (possible.next(), possible.next()) {
                    (None, _) => false,
                    (Some(only), None) => self.require(only, wanted),
                    _ => self.require_one(condition, parts, wanted),
                }
            }
        }
    }

    fn require_one(&mut self, whole: &Condition, parts: &[Condition], wanted: bool) -> bool {
        // Each slot's range before, and the hull of what the parts leave of it.
        let (mut slots, had_changed) = (Vec::new(), self.has_changed);
        whole.any(&mut |part| {
            if let Expr::Slot(slot) = *part {
                slots.push((slot, self.slots[slot], Interval::EMPTY));
            }
            false
        });
        let mut is_possible = false;
        for part in parts {
            if self.require(part, wanted) {
                is_possible = true;
                slots.iter_mut().for_each(|(slot, _, left)| *left = left.hull(self.slots[*slot]));
            }
            slots.iter().for_each(|&(slot, before, _)| self.slots[slot] = before);
        }
        self.has_changed = had_changed;
        is_possible && slots.iter().all(|&(slot, _, left)| self.confine(&Expr::Slot(slot), left))
    }
}

fn as_wanted(relation: Relation, wanted: bool) -> Relation {
    if wanted { relation } else { relation.negated() }
}

fn needs_all(condition: &Condition, wanted: bool) -> bool {
    matches!(condition, Condition::All(_)) == wanted
}

/// `range` with its ends moved inward to values that are in `set`, or that are not.
fn trimmed(range: Interval, set: &NumberSet, is_in: bool) -> Interval {
    let range = match set {
        NumberSet::Listed(values) if is_in => return range.ends_among(values),
        NumberSet::Primes if is_in => range.intersect(Interval::new(2, u64::MAX.into())),
        NumberSet::Primes => range.intersect(Interval::up_to(u64::MAX.into())),
        NumberSet::Listed(_) => range,
    };
    let mut left = (range.min..=range.max).filter(|&value| set.contains(value) == Some(is_in));
    left.next().map_or(Interval::EMPTY, |min| Interval::new(min, left.next_back().unwrap_or(min)))
}
