//! Narrows the range of each slot to what the limits leave possible.
//!
//! Each comparison is worked forward to the range of each side, and then backward to its slots.
//! No legal value is ever cut off. An illegal one may stay, unless every slot has a single value.

mod conditions;
mod lookups;

use std::sync::Arc;

use super::{BlockId, BlockKind, Comparison, Expr, Grammar, INFINITY, Int, Interval, LimitId, Op};
use super::{Relation, Rule, Slot, Stored, Test};

/// Limits such as `a < b` with `b < a` narrow by 1 a round, so the rounds are capped.
const ROUNDS: usize = 24;

/// The range of every slot.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    pub slots: Vec<Interval>,
    /// The values of each store, as far as they are known.
    pub stores: Vec<Arc<Stored>>,
    /// A measure of the time taken.
    pub rules_applied: u64,
    has_changed: bool,
}

impl Ranges {
    pub fn new(slots: Vec<Interval>) -> Self {
        Self { slots, ..Self::default() }
    }

    /// The values that `expr` may take.
    pub fn of(&self, expr: &Expr) -> Interval {
        match expr {
            Expr::Constant(value) => Interval::only(*value),
            Expr::Slot(slot) => self.slots[*slot],
            Expr::Least(slot) => Self::end(self.slots[*slot].min),
            Expr::Most(slot) => Self::end(self.slots[*slot].max),
            Expr::Abs(inner) => self.of(inner).abs(),
            Expr::Holds(condition) => self.of_condition(condition),
            Expr::When(it) => {
                let holds = self.of_condition(&it.0);
                let where_it_is =
                    |is: Int, values| if holds.contains(is) { values } else { Interval::EMPTY };
                where_it_is(1, self.of(&it.1)).hull(where_it_is(0, Interval::only(0)))
            }
            Expr::Binary(op, sides) => {
                let (a, b) = (self.of(&sides[0]), self.of(&sides[1]));
                match op {
                    _ if a.is_empty() || b.is_empty() => Interval::EMPTY,
                    Op::Add => a.plus(b),
                    Op::Subtract => a.minus(b),
                    Op::Multiply => a.times(b),
                    Op::Divide => a.over(b),
                    Op::Remainder => a.remainder(b),
                    Op::Power => a.power(b),
                    Op::Min => Interval::new(a.min.min(b.min), a.max.min(b.max)),
                    Op::Max => Interval::new(a.min.max(b.min), a.max.max(b.max)),
                    Op::Gcd => a.gcd(b),
                }
            }
        }
    }

    /// The end of a range, as a range. A missing bound says nothing.
    fn end(end: Int) -> Interval {
        if end.abs() == INFINITY { Interval::ALL } else { Interval::only(end) }
    }

    /// Narrows the slots of `expr` so that it stays in `allowed`. Returns whether it can.
    pub fn confine(&mut self, expr: &Expr, allowed: Interval) -> bool {
        let possible = self.of(expr);
        let wanted = possible.intersect(allowed);
        if wanted.is_empty() || wanted == possible {
            return !wanted.is_empty();
        }
        match expr {
            Expr::Slot(slot) => (self.slots[*slot], self.has_changed) = (wanted, true),
            Expr::Abs(inner) => {
                let values = self.of(inner);
                let either = values.intersect(wanted).hull(values.intersect(wanted.negated()));
                return self.confine(inner, either);
            }
            Expr::Holds(condition) => return self.require(condition, wanted.min == 1),
            Expr::When(it) if self.of_condition(&it.0).min == 1 => {
                return self.confine(&it.1, wanted);
            }
            Expr::Binary(op, sides) => return self.confine_sides(*op, sides, wanted),
            _ => {}
        }
        true
    }

    fn confine_sides(&mut self, op: Op, [left, right]: &[Expr; 2], wanted: Interval) -> bool {
        let (a, b) = (self.of(left), self.of(right));
        let (for_left, for_right) = match op {
            Op::Add => (wanted.minus(b), wanted.minus(a)),
            Op::Subtract => (wanted.plus(b), a.minus(wanted)),
            Op::Multiply => (wanted.before_times(b), wanted.before_times(a)),
            Op::Divide => (wanted.times(b).plus(a.remainder(b)), Interval::ALL),
            Op::Remainder => (with_remainder(a, b, wanted), Interval::ALL),
            Op::Power => before_power(a, b, wanted),
            Op::Gcd => [a, b].map(|side| with_remainder(side, wanted, Interval::only(0))).into(),
            Op::Min => {
                let side = |other: Interval| match other.min > wanted.max {
                    true => wanted,
                    false => Interval::from(wanted.min),
                };
                (side(b), side(a))
            }
            Op::Max => {
                let side = |other: Interval| match other.max < wanted.min {
                    true => wanted,
                    false => Interval::up_to(wanted.max),
                };
                (side(b), side(a))
            }
        };
        self.confine(left, for_left) && self.confine(right, for_right)
    }

    /// Narrows by one rule. Returns whether it can still hold.
    pub fn apply(&mut self, test: &Test) -> bool {
        self.rules_applied += 1;
        match test {
            Test::Compare(Comparison {
                left: Expr::Holds(condition),
                relation: Relation::Equal,
                right: Expr::Constant(1),
            }) => self.require(condition, true),
            Test::Compare(Comparison { left, relation, right }) => {
                self.compare(left, *relation, right)
            }
            Test::Among(slot, values) => {
                self.confine(&Expr::Slot(*slot), self.slots[*slot].ends_among(values))
            }
            Test::LookUp(lookup) => self.look_up(lookup),
            _ => true,
        }
    }

    fn compare(&mut self, left: &Expr, relation: Relation, right: &Expr) -> bool {
        self.relate(left, relation, right) && self.relate(right, relation.flipped(), left)
    }

    fn relate(&mut self, side: &Expr, relation: Relation, other: &Expr) -> bool {
        let others = self.of(other);
        let allowed = match (relation, others.single()) {
            (Relation::Unequal, Some(value)) => match self.of(side) {
                Interval { min, .. } if min == value => Interval::from(value + 1),
                Interval { max, .. } if max == value => Interval::up_to(value - 1),
                _ => Interval::ALL,
            },
            _ => relation.allows(others),
        };
        !others.is_empty() && self.confine(side, allowed)
    }
}

/// The ends of `values` moved inward to leave a wanted remainder.
fn with_remainder(values: Interval, divisors: Interval, wanted: Interval) -> Interval {
    let (Some(step @ 1..), Some(rest)) = (divisors.abs().single(), wanted.single()) else {
        return values;
    };
    let rise = |from: Int, rest: Int| match from == -INFINITY {
        true => from,
        false => from.saturating_add(rest.saturating_sub(from % step).rem_euclid(step)),
    };
    Interval::new(rise(values.min, rest), -rise(-values.max, -rest))
}

/// The bases and the exponents whose power may be wanted.
fn before_power(bases: Interval, exponents: Interval, wanted: Interval) -> (Interval, Interval) {
    let most = wanted.abs().max;
    if most == INFINITY {
        return (Interval::ALL, Interval::ALL);
    }
    let mut for_base = Interval::ALL;
    if exponents.min >= 1 {
        let fits = |base: Int| Op::Power.apply(base, exponents.min).is_some_and(|it| it <= most);
        let with_bit =
            |root: Int, bit: u32| if fits(root | 1 << bit) { root | 1 << bit } else { root };
        let root = (0..=most.max(1).ilog2()).rev().fold(0, with_bit);
        for_base = Interval::new(-root, root);
    }
    let largest = most.checked_ilog(bases.abs().min).map_or(INFINITY, Int::from);
    (for_base, Interval::up_to(largest))
}

/// Some of the rules of a block and of the blocks within it.
#[derive(Debug)]
pub struct System<'a> {
    rules: Vec<&'a Rule>,
    inner: Vec<(&'a BlockKind, System<'a>)>,
    /// The slots that these rules can narrow.
    pub slots: Vec<Slot>,
    /// Those of them that belong to an enclosing block.
    outer: Vec<Slot>,
}

impl<'a> System<'a> {
    /// The part of `rules` that lies in `block` or within it.
    pub fn new(grammar: &'a Grammar, block: BlockId, rules: &[&'a Rule]) -> Self {
        let within = |rule: &&Rule| grammar.encloses(block, grammar.block_at(rule.step));
        let rules: Vec<&Rule> = rules.iter().copied().filter(within).collect();
        let mut slots: Vec<Slot> = rules.iter().flat_map(|rule| rule.test.slots()).collect();
        let mut inner = Vec::new();
        for child in grammar.children(block) {
            let system = Self::new(grammar, child, &rules);
            if !system.slots.is_empty() {
                let kind = &grammar.blocks[child].kind;
                slots.extend(system.slots.iter().chain(&kind.slots()));
                inner.push((kind, system));
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let is_outer = |slot: &Slot| !grammar.encloses(block, grammar.slots[*slot].block);
        let outer = slots.iter().copied().filter(is_outer).collect();
        let rules = rules.into_iter().filter(|rule| grammar.block_at(rule.step) == block).collect();
        Self { rules, inner, slots, outer }
    }

    /// Narrows `ranges`, or names a limit that cannot hold.
    pub fn narrow(&self, ranges: &mut Ranges) -> Result<(), LimitId> {
        for _ in 0..ROUNDS {
            ranges.has_changed = false;
            self.narrow_once(ranges)?;
            if !ranges.has_changed {
                break;
            }
        }
        Ok(())
    }

    fn narrow_once(&self, ranges: &mut Ranges) -> Result<(), LimitId> {
        if let Some(broken) = self.rules.iter().find(|rule| !ranges.apply(&rule.test)) {
            return Err(broken.limit);
        }
        self.inner.iter().try_for_each(|(kind, system)| match kind {
            BlockKind::Repeat(repeat) => system.narrow_rows(&repeat.count, repeat.index, ranges),
            BlockKind::Line { choice, number }
                if ranges.slots[*choice].single() == Some(*number) =>
            {
                system.narrow_once(ranges)
            }
            _ => Ok(()),
        })
    }

    /// What rows need says something of the values outside them only if there is a row.
    fn narrow_rows(&self, count: &Expr, index: Slot, ranges: &mut Ranges) -> Result<(), LimitId> {
        let rows = ranges.of(count);
        if rows.max < 1 {
            return Ok(());
        }
        ranges.slots[index] = Interval::new(1, rows.max);
        let before: Vec<Interval> = match rows.min {
            1.. => Vec::new(),
            _ => self.slots.iter().map(|&slot| ranges.slots[slot]).collect(),
        };
        let (had_changed, mut result) = (ranges.has_changed, self.narrow_once(ranges));
        // Every row must be possible, from the first.
        let possible = ranges.slots[index];
        if result.is_ok() && possible.min > 1 {
            result = Err(self.first_limit());
        }
        if rows.min < 1 {
            ranges.has_changed = had_changed;
            for (&slot, &range) in self.slots.iter().zip(&before) {
                if result.is_err() || self.outer.binary_search(&slot).is_ok() {
                    ranges.slots[slot] = range;
                }
                ranges.has_changed |= ranges.slots[slot] != range;
            }
        }
        let most = if result.is_ok() { possible.max } else { 0 };
        match ranges.confine(count, Interval::up_to(most)) {
            true => Ok(()),
            false => result.and(Err(self.first_limit())),
        }
    }

    fn first_limit(&self) -> LimitId {
        self.rules.first().map_or_else(|| self.inner[0].1.first_limit(), |rule| rule.limit)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::grammar::{Condition, NumberSet};
    use crate::testing::seeded;

    fn any_condition(expr: BoxedStrategy<Expr>) -> impl Strategy<Value = Condition> {
        let relation = prop::sample::select(vec![Relation::Below, Relation::Equal]);
        let set =
            prop::sample::select(vec![NumberSet::Primes, NumberSet::Listed([-1, 0, 3].into())]);
        let single = prop_oneof![
            (expr.clone(), relation, expr.clone())
                .prop_map(|(a, it, b)| Condition::compare(a, it, b)),
            (expr, set).prop_map(|(value, set)| Condition::In(value, set, true)),
        ];
        single.prop_recursive(2, 4, 2, |inner| {
            (prop::collection::vec(inner, 1..3), any::<bool>()).prop_map(|(parts, is_negated)| {
                if is_negated { Condition::All(parts).negated() } else { Condition::All(parts) }
            })
        })
    }

    fn any_expr() -> impl Strategy<Value = Expr> {
        use Op::*;
        let leaf =
            prop_oneof![(-4..5 as Int).prop_map(Expr::Constant), (0..2usize).prop_map(Expr::Slot)];
        leaf.prop_recursive(3, 8, 2, |inner| {
            let op = prop::sample::select(vec![
                Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max, Gcd,
            ]);
            prop_oneof![
                1 => inner.clone().prop_map(Expr::abs),
                2 => any_condition(inner.clone().boxed()).prop_map(|it| Expr::Holds(Box::new(it))),
                1 => (any_condition(inner.clone().boxed()), inner.clone()).prop_map(|it| Expr::When(Box::new(it))),
                6 => (inner.clone(), op, inner).prop_map(|(a, op, b)| a.with(op, b)),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded(6_000))]

        #[test]
        fn narrowing_keeps_every_solution_and_decides_single_values(
            sides in [any_expr(), any_expr()],
            relation in prop::sample::select(vec![Relation::Below, Relation::AtMost, Relation::Equal, Relation::Unequal]),
            ends in [(-6..3 as Int, 0..9 as Int), (-6..3 as Int, 0..9 as Int)],
            open in 0..6usize,
        ) {
            let [left, right] = sides;
            let comparison = Comparison::new(left, relation, right);
            let (test, [x, y]) = (Test::Compare(comparison.clone()), ends.map(|(min, span)| min..=min + span));
            let mut ranges = Ranges::new([&x, &y].map(|it| Interval::new(*it.start(), *it.end())).into());
            match open {
                0 => ranges.slots[0].min = -INFINITY,
                1 => ranges.slots[1].max = INFINITY,
                _ => {}
            }
            let may_hold = ranges.apply(&test);
            for values in x.flat_map(|x| y.clone().map(move |y| [x, y])) {
                let Some(holds) = comparison.holds(&values) else { continue };
                let is_kept = ranges.slots.iter().zip(values).all(|(range, value)| range.contains(value));
                prop_assert!(!holds || (may_hold && is_kept), "{values:?}");
                prop_assert_eq!(Ranges::new(values.map(Interval::only).into()).apply(&test), holds);
            }
        }
    }
}
