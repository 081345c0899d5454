//! What the limits imply: rules that tie lengths to sums and collections, and each slot's range.
//!
//! With them, narrowing sees that 100 distinct values need a range of 100, or that a sum of at most
//! 100 allows no more than 100 positive terms, before any of those values is drawn.

use super::Relation::{AtLeast, AtMost, Equal};
use super::ValueKind;
use super::{BlockId, Collection, Comparison, Ending, Expr, FILE, Grammar, Int, Interval, Item};
use super::{
    LimitId, Op, Property, Ranges, Relation, Role, Rule, Scope, Slot, Step, Sum, System, Test,
};
use crate::text::edge::Unit;

fn number(value: usize) -> Expr {
    Expr::Constant(value as Int)
}

/// The ways to choose two of so many.
fn pairs(count: Expr) -> Expr {
    (count.clone() * (count - number(1))).with(Op::Divide, number(2))
}

impl Grammar {
    /// Adds the implied rules and works out every range, or names a limit that nothing satisfies.
    pub fn settle(&mut self) -> Result<(), LimitId> {
        let own = self.own_ranges()?;
        for sum in 0..self.sums.len() {
            self.tie_sum(sum, &own);
        }
        for collection in 0..self.collections.len() {
            self.tie_collection(collection, &own);
        }
        self.narrow_ranges()?;
        let before = self.rules.len();
        self.tie_to_ranges();
        if self.rules.len() == before && self.stores.is_empty() {
            return Ok(());
        }
        self.own_ranges().and_then(|_| self.narrow_ranges())
    }

    /// Adds a rule that is checked after `step`.
    pub fn add_rule(&mut self, step: usize, test: Test, limit: LimitId) {
        let mut slots = test.slots();
        if let Test::Add(sum, _) | Test::CloseSum(sum) = test {
            slots.push(self.sums[sum].slot);
        }
        let sums = || self.sums.iter().filter(|sum| slots.contains(&sum.slot));
        let is_ordered = sums().count() > 0
            || slots.iter().any(|&slot| self.is_looked_up(slot))
            || test.is_about_store()
            || matches!(test, Test::Insert(_) | Test::CloseCollection(_));
        let is_about_count = sums().any(|sum| sum.scope == Scope::File)
            || (!slots.is_empty() && slots.iter().all(|&slot| slot == self.case_count()));
        let role = if is_ordered { Role::Ordered } else { Role::Local };
        self.rules.push(Rule { step, test, limit, role, is_about_count });
    }

    /// This grammar with further tests, each after its step, unless nothing satisfies them.
    pub fn narrowed(&self, tests: &[(usize, Test)]) -> Option<Self> {
        let mut narrowed = self.clone();
        narrowed.limits.push("an added limit".to_owned());
        tests
            .iter()
            .for_each(|(step, test)| narrowed.add_rule(*step, test.clone(), self.limits.len()));
        for (step, test) in tests {
            if let (Test::Words(words), Some(field)) = (test, self.field_at(*step))
                && let ValueKind::Text(text) = &mut narrowed.fields[field].kind
            {
                text.words = Some(words.clone());
                let implied = text.implied(self.fields[field].slot);
                let rule = |test| Rule {
                    step: *step,
                    test,
                    limit: self.limits.len(),
                    role: Role::Implied,
                    is_about_count: false,
                };
                narrowed.rules.extend(implied.into_iter().map(rule));
            }
        }
        narrowed.own_ranges().and_then(|_| narrowed.narrow_ranges()).ok().map(|()| narrowed)
    }

    fn narrow_ranges(&mut self) -> Result<(), LimitId> {
        let mut ranges = Ranges::new(self.slots.iter().map(|slot| slot.own).collect());
        System::new(self, FILE, &self.rules.iter().collect::<Vec<_>>()).narrow(&mut ranges)?;
        self.slots.iter_mut().zip(ranges.slots).for_each(|(slot, range)| slot.range = range);
        let is_ambiguous = self.may_start_like_closing();
        if let Ending::Closing { needs_line, .. } = &mut self.ending {
            *needs_line = is_ambiguous;
        }
        Ok(())
    }

    fn own_ranges(&mut self) -> Result<Ranges, LimitId> {
        let mut own = Ranges::new(self.slots.iter().map(|slot| slot.own).collect());
        // A length in one line of a `one of` says nothing of a value that other lines share.
        let written = self.rules.iter().filter(|rule| rule.role != Role::Implied);
        let alone: Vec<&Rule> = written.filter(|rule| self.is_on_one_slot(rule)).collect();
        let alone = alone.iter();
        if let Some(broken) = alone.clone().chain(alone).find(|rule| !own.apply(&rule.test)) {
            return Err(broken.limit);
        }
        self.slots.iter_mut().zip(&own.slots).for_each(|(slot, &range)| slot.own = range);
        Ok(own)
    }

    /// Whether a rule is about one slot, and holds for every value of it. The bounds on the `i` of
    /// `x < a[i]` hold only where there is an `x`.
    fn is_on_one_slot(&self, rule: &Rule) -> bool {
        let slots = rule.test.slots();
        let Some(&slot) = slots.first() else { return true };
        let sets_it = |&step: &usize| {
            self.field_at(step).is_some_and(|it| self.fields[it].slots().contains(&slot))
        };
        let is_checked = |step| {
            step == rule.step || self.rules.iter().any(|it| it.step == step && it.test == rule.test)
        };
        let is_read = self.fields.iter().any(|field| field.slots().contains(&slot));
        slots.iter().all(|&it| it == slot)
            && (self.block_at(rule.step) == self.slots[slot].block
                || !(is_read || self.is_index(slot))
                || (is_read && (0..self.steps.len()).filter(sets_it).all(is_checked)))
    }

    /// Adds a rule that holds for each row of `block`.
    pub fn imply(
        &mut self,
        block: BlockId,
        limit: LimitId,
        left: Expr,
        relation: Relation,
        right: Expr,
    ) {
        let test = Test::Compare(Comparison::new(left, relation, right));
        let is_total =
            |slot| self.sums.iter().any(|sum| sum.slot == slot && sum.scope == Scope::File);
        let is_about_count = test.slots().into_iter().any(is_total);
        let step = self.blocks[block].steps.end - 1;
        self.rules.push(Rule { step, test, limit, role: Role::Implied, is_about_count });
    }

    fn tie_sum(&mut self, sum: usize, own: &Ranges) {
        let Sum { slot, ref terms, .. } = self.sums[sum];
        if terms.iter().all(|(_, term)| own.of(term).min >= 0) {
            let caps = self
                .rules
                .iter()
                .filter_map(|rule| Some((rule.test.fixed_range(slot)?.max, rule.limit)));
            self.sums[sum].cap = caps.min();
        }
        self.tie_terms(sum, own);
    }

    /// Gives a sum a part for each block from its terms outward, and ties each to the next.
    fn tie_terms(&mut self, sum: usize, own: &Ranges) {
        let Sum { slot, scope, limit, .. } = self.sums[sum];
        let (terms, name) = (self.sums[sum].terms.clone(), self.slots[slot].name.clone());
        for (first, term) in &terms {
            let is_home = |&block: &BlockId| match scope == Scope::Line {
                true => self.as_repeat(block).is_none_or(|repeat| !repeat.is_array()),
                false => block == self.slots[slot].block,
            };
            let home = self.outward(*first).find(is_home).unwrap_or(FILE);
            let path: Vec<BlockId> =
                self.outward(*first).take_while(|&block| block != home).collect();
            let mut inner: Option<(BlockId, Slot)> = None;
            for block in path.into_iter().chain([home]) {
                let known = self.sums[sum].part(block);
                let part = known.unwrap_or_else(|| match *term {
                    _ if block == home => slot,
                    Expr::Slot(alone) if block == *first && self.slots[alone].block == block => {
                        alone
                    }
                    _ if block == *first => self.add_slot(name.clone(), block, own.of(term)),
                    _ => self.add_slot(name.clone(), block, Interval::ALL),
                });
                self.sums[sum].parts.extend(known.is_none().then_some((block, part)));
                match inner {
                    None if *term == Expr::Slot(part) => {}
                    None => self.imply(block, limit, Expr::Slot(part), Equal, term.clone()),
                    Some((child, row)) => self.tie_parts(part, child, row, limit, terms.len() == 1),
                }
                if known.is_some() {
                    break;
                }
                inner = Some((block, part));
            }
        }
    }

    /// Ties `whole` to `row`, which is what each row of the block `child` adds to it.
    fn tie_parts(&mut self, whole: Slot, child: BlockId, row: Slot, limit: LimitId, is_only: bool) {
        let parent = self.blocks[child].parent;
        let count = self.as_repeat(child).map(|repeat| repeat.count.clone());
        for (relation, end, op) in
            [(AtLeast, Expr::Least(row), Op::Min), (AtMost, Expr::Most(row), Op::Max)]
        {
            let Some(count) = count.clone() else {
                // Another line may be chosen, and add nothing.
                if is_only {
                    self.imply(
                        parent,
                        limit,
                        Expr::Slot(whole),
                        relation,
                        end.with(op, Expr::Constant(0)),
                    );
                }
                continue;
            };
            let others = count.clone() - number(1);
            self.imply(parent, limit, Expr::Slot(whole), relation, count * end.clone());
            let with_one = others * end + Expr::Slot(row);
            self.imply(child, limit, Expr::Slot(whole), relation, with_one);
        }
    }

    /// Ties the number of a collection's tuples to how many different ones there can be.
    fn tie_collection(&mut self, index: usize, own: &Ranges) {
        let collection = self.collections[index].clone();
        let Collection { limit, property, ref members, ref blocks, ref homes, .. } = collection;
        let (&[block], &[home]) = (&blocks[..], &homes[..]) else { return };
        if block == home || property == Property::Sorted {
            return;
        }
        let count = self.count_rows(&collection, block, home, own);
        if let Some([first, last]) = collection.vertices {
            let spanning = last - first;
            return match property {
                Property::Tree => self.imply(home, limit, count, Equal, spanning),
                Property::Connected => self.imply(home, limit, count, AtLeast, spanning),
                Property::Acyclic => {
                    let has_two = spanning.with(Op::Min, number(1)).with(Op::Max, number(0));
                    self.imply(home, limit, count.with(Op::Min, number(1)), AtMost, has_two)
                }
                _ => self.imply(home, limit, count, AtMost, pairs(spanning + number(1))),
            };
        }
        if property.is_polygon() {
            self.imply(home, limit, count.clone(), AtLeast, number(3));
        }
        let all = members.iter().fold(number(1), |all, &member| all * self.choices(member));
        self.imply(home, limit, count.clone(), AtMost, all);
        if let Some(most) = self.related_pairs(members) {
            self.imply(home, limit, count.clone(), AtMost, most);
        }
        // Different values cannot all be the least.
        let is_summed =
            |sum: &&Sum| sum.scope >= collection.scope && sum.part(block).as_slice() == members;
        let sums: Vec<Slot> =
            self.sums.iter().filter(is_summed).filter_map(|it| it.part(home)).collect();
        for sum in sums {
            let least = count.clone() * Expr::Least(members[0]) + pairs(count.clone());
            self.imply(home, limit, Expr::Slot(sum), AtLeast, least);
        }
    }

    /// How many rows of `block` one row of `home` has.
    fn count_rows(
        &mut self,
        collection: &Collection,
        block: BlockId,
        home: BlockId,
        own: &Ranges,
    ) -> Expr {
        if let Some(repeat) = self.as_repeat(block).filter(|_| self.blocks[block].parent == home) {
            return repeat.count.clone();
        }
        let slot = self.add_slot("the number of values".to_owned(), home, Interval::from(0));
        let (&Collection { scope, limit, .. }, terms) = (collection, vec![(block, number(1))]);
        self.sums.push(Sum {
            slot,
            scope,
            limit,
            terms,
            ends: Vec::new(),
            parts: Vec::new(),
            cap: None,
        });
        self.tie_terms(self.sums.len() - 1, own);
        Expr::Slot(slot)
    }

    /// At least the number of pairs of two members, if a limit compares them with each other.
    fn related_pairs(&self, members: &[Slot]) -> Option<Expr> {
        let &[a, b] = members else { return None };
        let relation = self.rules.iter().find_map(|rule| match &rule.test {
            Test::Compare(it) => it.bound_on(a).filter(|it| *it.1 == Expr::Slot(b)).map(|it| it.0),
            _ => None,
        })?;
        let least = Expr::Least(a).with(Op::Min, Expr::Least(b));
        let values = Expr::Most(a).with(Op::Max, Expr::Most(b)) - least + number(1);
        Some(match relation {
            Relation::Below | Relation::Above => pairs(values),
            AtMost | AtLeast => pairs(values + number(1)),
            Relation::Unequal => pairs(values) * number(2),
            Equal => values,
        })
    }

    /// At least the number of different values that a member of a tuple can take.
    fn choices(&self, member: Slot) -> Expr {
        let size = |slot| Expr::Most(slot) - Expr::Least(slot) + number(1);
        if let Some((field, text)) = self.fingerprinted(member) {
            let letters = text.class.members().len();
            let of_length = |length| number(letters).with(Op::Power, length);
            return match &text.words {
                Some(words) => number(words.len()),
                None if letters == 1 => size(field.slot),
                None => {
                    let series = of_length(Expr::Most(field.slot) + number(1))
                        - of_length(Expr::Least(field.slot));
                    series.with(Op::Divide, number(letters - 1))
                }
            };
        }
        self.rules.iter().fold(size(member), |size, rule| match &rule.test {
            Test::Among(slot, values) if *slot == member => {
                size.with(Op::Min, number(values.len()))
            }
            _ => size,
        })
    }

    /// Whether the words of the closing line could also be the start of a legal case.
    fn may_start_like_closing(&self) -> bool {
        let Ending::Closing { words, .. } = &self.ending else { return false };
        let first = self.case_steps().start;
        for (word, step) in words.iter().zip(&self.steps[first..]) {
            match step {
                Step::Integer { slot, .. } => {
                    if !word
                        .number
                        .is_some_and(|number| self.slots[*slot].range.contains(number.into()))
                    {
                        return false;
                    }
                }
                Step::Item { item: Item::Literal(own), joint: None } if own != word => {
                    return false;
                }
                Step::Item { joint: None, .. } if self.unit() != Unit::Line => {}
                _ => return true,
            }
        }
        !matches!(self.steps[first + words.len()], Step::LineEnd)
    }
}
