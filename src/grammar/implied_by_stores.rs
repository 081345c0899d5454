//! What looking back at earlier values implies for the values themselves.

use super::Relation::{AtLeast, AtMost, Unequal};
use super::{BlockId, Condition, Expr, Grammar, Lookup, NumberSet, Question, Ranges};
use super::{Role, Rule, Slot, Test};

/// The widest range whose primes are listed, so that it is known how many there are.
const MOST_SIEVED: i128 = 1 << 21;

impl Grammar {
    /// Adds the rules that need every other slot's range.
    pub(super) fn tie_to_ranges(&mut self) {
        let ranges = Ranges::new(self.slots.iter().map(|slot| slot.range).collect());
        for rule in self.rules.clone() {
            match &rule.test {
                Test::LookUp(lookup) => self.tie_lookup(&rule, lookup, &ranges),
                Test::Compare(it) => {
                    if let Expr::Holds(condition) = &it.left
                        && let Condition::In(Expr::Slot(slot), set @ NumberSet::Primes, true) =
                            &**condition
                        && let range = ranges.slots[*slot]
                        && range.span() <= MOST_SIEVED
                    {
                        let primes =
                            (range.min..=range.max).filter(|&it| set.contains(it) == Some(true));
                        self.imply_at(&rule, Test::Among(*slot, primes.collect()));
                    }
                }
                _ => {}
            }
        }
    }

    fn imply_at(&mut self, beside: &Rule, test: Test) {
        self.rules.push(Rule { test, role: Role::Implied, ..*beside });
    }

    fn tie_lookup(&mut self, rule: &Rule, lookup: &Lookup, ranges: &Ranges) {
        let values = ranges.of(&self.stores[lookup.store].value);
        match &lookup.question {
            _ if values.is_empty() => {}
            Question::Back(_) => {
                self.slots[lookup.slot].own = values;
                self.look_ahead(rule, lookup);
            }
            Question::Has(value) => {
                // Equal strings have equal lengths.
                let measured =
                    |slot| self.fingerprinted(slot).map_or(slot, |(field, _)| field.slot);
                let (value, values) =
                    (measured(*value), ranges.slots[measured(self.stores[lookup.store].slot)]);
                let bound = |relation, end| {
                    Condition::compare(Expr::Slot(value), relation, Expr::Constant(end))
                };
                let within =
                    Condition::All(vec![bound(AtLeast, values.min), bound(AtMost, values.max)]);
                let either =
                    Condition::Any(vec![Condition::equals(Expr::Slot(lookup.slot), 0), within]);
                either.into_tests().into_iter().for_each(|test| self.imply_at(rule, test));
            }
            Question::Least => self.slots[lookup.slot].own = values,
            Question::Greatest => {
                self.slots[lookup.slot].own = values;
                self.tie_ends(rule, lookup);
            }
        }
    }

    /// One value alone is both the least and the greatest.
    fn tie_ends(&mut self, rule: &Rule, greatest: &Lookup) {
        let (store, home) = (&self.stores[greatest.store], self.block_at(rule.step));
        let least = self.lookups().find(|it| {
            let other = &self.stores[it.store];
            it.question == Question::Least
                && other.value == store.value
                && other.scope == store.scope
        });
        if let (Some(least), &[block]) = (least, &store.blocks[..])
            && let Some(repeat) =
                self.as_repeat(block).filter(|_| self.blocks[block].parent == home)
        {
            let several = Condition::compare(repeat.count.clone(), Unequal, Expr::Constant(1));
            let same =
                Condition::compare(Expr::Slot(least.slot), AtLeast, Expr::Slot(greatest.slot));
            let tests = Condition::Any(vec![several, same]).into_tests();
            tests.into_iter().for_each(|test| self.imply_at(rule, test));
        }
    }

    /// For two arrays that are compared position by position, gives each row of the earlier the
    /// rules of the later, on stand-ins for its values. So the earlier leaves room for the later.
    fn look_ahead(&mut self, rule: &Rule, lookup: &Lookup) {
        let (store, later) = (&self.stores[lookup.store], self.block_at(rule.step));
        let (source, &[earlier]) = (store.slot, &store.blocks[..]) else { return };
        let Some((from, to)) = self.as_repeat(later).zip(self.as_repeat(earlier)) else { return };
        let is_by_position = lookup.question
            == Question::Back(to.count.clone() - Expr::Slot(from.index))
            && from.count == to.count
            && self.blocks[later].parent == self.blocks[earlier].parent;
        if !is_by_position {
            return;
        }
        let mut stand_ins = vec![(lookup.slot, source), (from.index, to.index)];
        let own: Vec<Slot> =
            (0..self.slots.len()).filter(|&it| self.slots[it].block == later).collect();
        for slot in own {
            let (name, range) = (self.slots[slot].name.clone(), self.slots[slot].range);
            stand_ins.push((slot, self.add_slot(name, earlier, range)));
        }
        let rename = |slot: Slot| stand_ins.iter().find(|it| it.0 == slot).map_or(slot, |it| it.1);
        for rule in self.rules_in(later) {
            if let Test::Compare(it) = &rule.test
                && !it.left.has_ends()
                && !it.right.has_ends()
            {
                let (left, right) = (it.left.renamed(&rename), it.right.renamed(&rename));
                self.imply(earlier, rule.limit, left, it.relation, right);
            }
        }
    }

    fn rules_in(&self, block: BlockId) -> Vec<Rule> {
        self.rules.iter().filter(|rule| self.block_at(rule.step) == block).cloned().collect()
    }
}
