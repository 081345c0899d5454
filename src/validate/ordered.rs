//! The limits that need earlier values: sums, collections and stores.

use std::sync::Arc;

use super::complaint::ANY_COUNT;
use super::{Validator, holds};
use crate::grammar::{
    BlockId, Collection, Expr, Fault, Flat, Gathered, Int, Interval, Property, Rule, Scope,
};
use crate::grammar::{Grammar, Op, Slot, Stop, Stored, Test, Visitor, Walk, polygon, wording};
use crate::pipeline::Skim;
use crate::text::NO_NUMBER;
use crate::text::quote::counted;

/// The open sums, collections and stores.
#[derive(Debug)]
pub struct History {
    pub sums: Vec<Int>,
    pub seen: Vec<Gathered>,
    /// Those of the header are shared by the threads that draw cases.
    pub stores: Vec<Arc<Stored>>,
}

impl History {
    pub fn new(grammar: &Grammar) -> Self {
        Self {
            sums: vec![0; grammar.sums.len()],
            seen: vec![Gathered::default(); grammar.collections.len()],
            stores: vec![Arc::default(); grammar.stores.len()],
        }
    }
}

impl Skim for Validator<'_> {
    type State = History;
    type Found = ();

    fn start(&self) -> History {
        History::new(self.grammar)
    }

    fn skim(&self, history: &mut History, walk: &mut Walk<'_>) -> ((), Result<Stop, Box<Fault>>) {
        ((), walk.run(&mut Ordered::new(self, history)))
    }
}

pub struct Ordered<'a> {
    validator: &'a Validator<'a>,
    history: &'a mut History,
    /// Whether no rule looks inside a case.
    is_idle: bool,
    tuple: Vec<Int>,
}

impl<'a> Ordered<'a> {
    pub fn new(validator: &'a Validator<'a>, history: &'a mut History) -> Self {
        let grammar = validator.grammar;
        let is_idle = validator.ordered[grammar.case_steps()].iter().all(Vec::is_empty);
        Self { validator, history, is_idle, tuple: Vec::new() }
    }

    #[inline(never)]
    fn apply(&mut self, rule: &Rule, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        let (validator, History { sums, seen, stores }) = (self.validator, &mut *self.history);
        let (grammar, slots) = (validator.grammar, &mut walk.cursor.slots);
        let is_kept = match rule.test {
            Test::Add(index, ref term) => {
                let total = term.value(slots).and_then(|term| Op::Add.apply(sums[index], term));
                let (sum, slot) = (&grammar.sums[index], &grammar.slots[grammar.sums[index].slot]);
                if let Some((total, (most, limit))) =
                    total.zip(sum.cap).filter(|(total, cap)| *total > cap.0)
                {
                    let [total, most] =
                        [total, most].map(|value| wording::number(value, slot.scale));
                    let subject = wording::subject(grammar, &walk.cursor);
                    let place = grammar
                        .field_at(rule.step)
                        .map_or(String::new(), |_| format!(" with {subject}"));
                    let mut fault = validator.fault(
                        walk,
                        limit,
                        format!("{} reaches {total}{place}, above {most}", slot.name),
                    );
                    fault.message += if sum.scope == Scope::File { ANY_COUNT } else { "" };
                    return Err(fault);
                }
                total.map(|total| sums[index] = total).is_some()
            }
            Test::CloseSum(index) => {
                slots[grammar.sums[index].slot] = std::mem::take(&mut sums[index]);
                true
            }
            Test::Insert(index) => {
                let collection = &grammar.collections[index];
                self.tuple.clear();
                self.tuple.extend(collection.members.iter().map(|&slot| slots[slot]));
                seen[index].insert(collection.property, &self.tuple)
            }
            Test::CloseCollection(index) => {
                let flaw = flaw_in_whole(&grammar.collections[index], &seen[index], slots);
                seen[index].clear();
                return flaw.map_or(Ok(()), |flaw| Err(validator.fault(walk, rule.limit, flaw)));
            }
            ref test if test.is_about_store() => grammar.use_store(test, stores, slots),
            ref test => holds(test, slots),
        };
        if is_kept { Ok(()) } else { Err(validator.complain(walk, rule)) }
    }

    /// Applies a block's only rule to as many rows as pass it. Any other is left to be stepped.
    #[inline(never)]
    fn apply_to_rows(&mut self, rule: &Rule, slots: &[Slot], numbers: &[u64]) -> usize {
        let grammar = self.validator.grammar;
        let place = |slot: Slot| slots.iter().position(|&it| it == slot);
        let rows = numbers.chunks_exact(slots.len());
        let value = |row: &[u64], at: usize| {
            (row[at] != NO_NUMBER).then(|| Int::from(row[at].cast_signed()))
        };
        match rule.test {
            Test::Add(index, Expr::Slot(slot)) => {
                let (Some(at), total) = (place(slot), &mut self.history.sums[index]) else {
                    return 0;
                };
                let most = grammar.sums[index].cap.map_or(Int::MAX, |cap| cap.0);
                let mut add = |term: Int| {
                    total.checked_add(term).filter(|&it| it <= most).map(|it| *total = it)
                };
                rows.map_while(|row| add(value(row, at)?)).count()
            }
            Test::Store(index, Expr::Slot(slot)) => {
                let (store, stored) =
                    (&grammar.stores[index], Arc::make_mut(&mut self.history.stores[index]));
                let values = rows.map_while(|row| value(row, place(slot)?));
                values.map(|value| stored.push(store, store.depth, value)).count()
            }
            Test::Insert(index) => {
                let (Collection { property, members, .. }, seen) =
                    (&grammar.collections[index], &mut self.history.seen[index]);
                match (place(members[0]), members.get(1).map(|&it| place(it)), members.len()) {
                    (Some(a), None, _) => rows
                        .map_while(|row| seen.insert(*property, &[value(row, a)?]).then_some(()))
                        .count(),
                    (Some(a), Some(Some(b)), 2) => rows
                        .map_while(|row| {
                            seen.insert(*property, &[value(row, a)?, value(row, b)?]).then_some(())
                        })
                        .count(),
                    _ => 0,
                }
            }
            _ => 0,
        }
    }
}

fn flaw_in_whole(collection: &Collection, seen: &Gathered, slots: &[Int]) -> Option<String> {
    let (count, joins) = (seen.count, seen.joins() as Int);
    match collection.property {
        Property::Polygon => return polygon::flaw_in_simple(&seen.pairs),
        Property::Convex => return polygon::flaw_in_convex(&seen.pairs),
        _ => {}
    }
    let Some([first, last]) = &collection.vertices else {
        let is_flawed = collection.property == Property::Permutation
            && count > 0
            && seen.greatest > count.into();
        return is_flawed
            .then(|| format!("{} is among only {}", seen.greatest, counted(count, "value")));
    };
    let Some(spanning) =
        first.value(slots).zip(last.value(slots)).and_then(|(first, last)| last.checked_sub(first))
    else {
        return Some(
            "the vertices cannot be computed: the limit overflows or divides by 0".to_owned(),
        );
    };
    match collection.property {
        Property::Acyclic => {
            seen.vertex_on_cycle().map(|it| format!("the edges lead from {it} back to {it}"))
        }
        Property::Tree if spanning < 0 => Some("a tree needs a vertex".to_owned()),
        Property::Tree | Property::Connected if joins < spanning => Some(format!(
            "the graph of {} falls into {} parts",
            counted(count, "edge"),
            (spanning - joins).saturating_add(1)
        )),
        _ => None,
    }
}

impl Visitor for Ordered<'_> {
    #[inline(always)]
    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        let validator = self.validator;
        validator.ordered[walk.cursor.step].iter().try_for_each(|rule| self.apply(rule, walk))
    }

    #[inline(always)]
    fn take_rows(
        &mut self,
        walk: &mut Walk<'_>,
        block: BlockId,
        flat: &Flat,
        rows: usize,
    ) -> usize {
        let validator = self.validator;
        let mut rules =
            validator.ordered[walk.grammar.blocks[block].steps.clone()].iter().flatten();
        match (rules.next(), rules.next(), &flat.integers) {
            (None, ..) => rows,
            (Some(rule), None, Some(slots)) => self.apply_to_rows(
                rule,
                slots,
                &walk.tokens.numbers[walk.at..][..rows * flat.width],
            ),
            _ => 0,
        }
    }

    fn skippable(&mut self, _: &Walk<'_>) -> usize {
        if self.is_idle { usize::MAX } else { 0 }
    }

    fn expected(&self, slot: Slot) -> Interval {
        self.validator.expected(slot)
    }
}
