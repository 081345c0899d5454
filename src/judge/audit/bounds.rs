//! Which of a description's bounds, lines and words some files have.

use std::ops::ControlFlow::Continue;

use serde_json::Value;

use super::report::{Reach, Witnessed};
use crate::grammar::{BlockId, BlockKind, Comparison, Expr, Fault, Flat, Grammar, INFINITY, Int};
use crate::grammar::{
    Interval, Item, Op, Ranges, Relation, Role, Slot, Step, Stop, Test, ValueKind, Visitor, Walk,
    wording,
};
use crate::judge::generate::Sizes;
use crate::pipeline::{Batch, Error, Options, Skim, Source, stream};
use crate::text::NO_NUMBER;

/// Something that good data has somewhere, looked for after one step.
#[derive(Debug)]
enum Goal<'a> {
    /// A limit between two values holds with nothing to spare.
    Tight(&'a Comparison),
    Number(Slot, Int),
    Word(&'a str),
    /// The step starts a line of a `one of`.
    Line,
}

/// What some text has.
#[derive(Clone, Debug, PartialEq)]
pub struct Reached {
    ranges: Vec<Interval>,
    /// For each goal, the file and the case that first meet it.
    goals: Vec<Option<(String, Option<u64>)>>,
}

/// All that a grammar asks of good data.
#[derive(Debug)]
pub struct Targets<'a> {
    grammar: &'a Grammar,
    /// The slots that have bounds to reach, and those bounds.
    targets: Vec<(Slot, Interval)>,
    names: Vec<String>,
    /// At each step, the goals with the index of their name, and the rules on sums.
    goals: Vec<Vec<(usize, Goal<'a>)>>,
    sums: Vec<Vec<&'a Test>>,
}

impl<'a> Targets<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let steps = 0..grammar.steps.len();
        let (goals, sums) =
            (steps.clone().map(|_| Vec::new()).collect(), vec![Vec::new(); steps.len()]);
        let mut bounds =
            Self { grammar, targets: targets(grammar), names: Vec::new(), goals, sums };
        let name = |slot: Slot| &grammar.slots[slot].name;
        for rule in grammar.rules.iter().filter(|rule| rule.role != Role::Implied) {
            let field = grammar.field_at(rule.step).map(|field| &grammar.fields[field]);
            match (&rule.test, field) {
                (Test::Add(..) | Test::CloseSum(_), _) => bounds.sums[rule.step].push(&rule.test),
                (Test::Among(slot, values), _) => {
                    for &value in
                        values.iter().filter(|&&it| grammar.slots[*slot].range.contains(it))
                    {
                        let value_text = wording::number(value, grammar.slots[*slot].scale);
                        bounds.add(
                            rule.step,
                            format!("{} = {value_text}", name(*slot)),
                            Goal::Number(*slot, value),
                        );
                    }
                }
                (Test::Words(_), Some(field)) => {
                    let ValueKind::Text(text) = &field.kind else { continue };
                    for word in text.words.iter().flatten() {
                        bounds.add(rule.step, format!("{} = {word}", field.name), Goal::Word(word));
                    }
                }
                (
                    Test::Compare(
                        comparison @ Comparison {
                            left: Expr::Slot(a),
                            relation,
                            right: Expr::Slot(b),
                        },
                    ),
                    _,
                ) => {
                    let more = match relation {
                        Relation::AtMost | Relation::AtLeast => "",
                        Relation::Below => " - 1",
                        Relation::Above => " + 1",
                        Relation::Equal | Relation::Unequal => continue,
                    };
                    let [first, second] = [a, b].map(|&slot| grammar.slots[slot].range);
                    if !first.intersect(second).is_empty()
                        && (more.is_empty() || !grammar.is_real(*a))
                    {
                        bounds.add(
                            rule.step,
                            format!("{} = {}{more}", name(*a), name(*b)),
                            Goal::Tight(comparison),
                        );
                    }
                }
                (Test::Compare(comparison), _) => {
                    if let Some(end) = moving_end(grammar, comparison) {
                        let limit = &grammar.limits[rule.limit].text;
                        bounds.add(rule.step, format!("{end} in {limit}"), Goal::Tight(comparison));
                    }
                }
                _ => {}
            }
        }
        for block in grammar.blocks.iter().filter(|it| matches!(it.kind, BlockKind::Line { .. })) {
            if let Step::Item { item: Item::Literal(word), .. } = &grammar.steps[block.steps.start]
            {
                bounds.add(block.steps.start, format!("the line {}", word.text), Goal::Line);
            }
        }
        bounds
    }

    fn add(&mut self, step: usize, name: String, goal: Goal<'a>) {
        let index = self.names.iter().position(|it| *it == name).unwrap_or(self.names.len());
        self.names.extend((index == self.names.len()).then_some(name));
        self.goals[step].push((index, goal));
    }

    pub fn nothing(&self) -> Reached {
        Reached {
            ranges: vec![Interval::EMPTY; self.grammar.slots.len()],
            goals: vec![None; self.names.len()],
        }
    }

    /// Adds what a valid file has to `seen`. Returns its number of cases.
    pub fn look(
        &self,
        file: &str,
        source: Source<'_>,
        options: &Options,
        seen: &mut Reached,
    ) -> Result<u64, Error> {
        let stage = |(): &mut (), _: &Batch<'_>, found| (found, None);
        let summary = stream(self.grammar, source, options, self, stage, |more: Reached| {
            seen.ranges.iter_mut().zip(more.ranges).for_each(|(all, more)| *all = all.hull(more));
            for (first, more) in seen.goals.iter_mut().zip(more.goals) {
                *first = first.take().or(more.map(|(_, case)| (file.to_owned(), case)));
            }
            Continue(())
        })?;
        let cases = summary.map_or(0, |summary| summary.cases);
        seen.include(self.grammar.case_count(), cases.into());
        Ok(cases)
    }

    pub fn reaches(&self, seen: &Reached) -> Vec<Reach> {
        let reach = |&(slot, bounds): &(Slot, Interval)| {
            let (found, scale) = (seen.ranges[slot], self.grammar.slots[slot].scale);
            let number = |value: Int, is_known: bool| match is_known && value.abs() != INFINITY {
                true => wording::number(value, scale).parse().unwrap_or_default(),
                false => Value::Null,
            };
            Reach {
                variable: wording::noun(self.grammar, slot),
                min: number(bounds.min, true),
                max: number(bounds.max, true),
                least: number(found.min, !found.is_empty()),
                greatest: number(found.max, !found.is_empty()),
                min_reached: bounds.min == -INFINITY
                    || (!found.is_empty() && found.min <= bounds.min),
                max_reached: bounds.max == INFINITY
                    || (!found.is_empty() && found.max >= bounds.max),
            }
        };
        self.targets.iter().map(reach).collect()
    }

    pub fn classes(&self, seen: &Reached) -> Vec<Witnessed> {
        let class = |(name, first): (&String, &Option<(String, Option<u64>)>)| {
            let (file, case) = first.clone().unzip();
            Witnessed {
                name: name.clone(),
                about: name.clone(),
                file,
                case: case.flatten(),
                sampled: false,
            }
        };
        self.names.iter().zip(&seen.goals).map(class).collect()
    }

    /// What is still missing, in words.
    pub fn gaps(&self, seen: &Reached) -> Vec<String> {
        let bounds = self.reaches(seen).into_iter().flat_map(|it| {
            it.missed().map(|end| format!("{} = {end}", it.variable)).collect::<Vec<_>>()
        });
        bounds
            .chain(self.classes(seen).into_iter().filter(|it| it.file.is_none()).map(|it| it.name))
            .collect()
    }
}

/// The end of an integer's range that `comparison` makes depend on a formula, if it can be reached.
fn moving_end(grammar: &Grammar, comparison: &Comparison) -> Option<String> {
    let slots = comparison.slots();
    let (slot, (relation, bound)) =
        slots.iter().find_map(|&it| Some((it, comparison.range_on(it)?)))?;
    let (end, gap) = match relation {
        Relation::AtMost => ("greatest", 0),
        Relation::Below => ("greatest", -1),
        Relation::AtLeast => ("least", 0),
        Relation::Above => ("least", 1),
        Relation::Equal | Relation::Unequal => return None,
    };
    let ranges = Ranges::new(grammar.slots.iter().map(|it| it.range).collect());
    let ends = ranges.of(&bound.clone().with(Op::Add, Expr::Constant(gap)));
    let is_in_reach = !ends.intersect(ranges.slots[slot]).is_empty();
    (is_in_reach && bound.constant().is_none() && !slots.iter().any(|&it| grammar.is_real(it)))
        .then(|| format!("{} = its {end}", grammar.slots[slot].name))
}

/// A bound that only follows from other values is left to the goal that ties it to them.
fn targets(grammar: &Grammar) -> Vec<(Slot, Interval)> {
    let slots = grammar.measured_slots();
    let is_length = Sizes::new(grammar).is_length;
    let target = |slot: Slot| {
        let (own, range) = (grammar.slots[slot].own, grammar.slots[slot].range);
        let is_stated = |end: Int| {
            end.abs() < i64::MAX.into() || (end.abs() != INFINITY && grammar.is_wide(slot))
        };
        let min = if is_stated(own.min) || (is_length[slot] && is_stated(range.min)) {
            range.min
        } else {
            -INFINITY
        };
        let max = if is_stated(own.max) { range.max } else { INFINITY };
        let min =
            if grammar.is_uncounted() && slot == grammar.case_count() { min.max(1) } else { min };
        Some((slot, Interval::new(min, max))).filter(|it| it.1 != Interval::ALL)
    };
    let sums = grammar.sums.iter().map(|sum| sum.slot).filter_map(target).map(|(slot, range)| {
        // A sum's least follows from its terms, unless a limit gives it.
        let is_given = grammar.slots[slot].own.min > 0;
        (slot, Interval::new(if is_given { range.min } else { -INFINITY }, range.max))
    });
    slots.filter_map(target).chain(sums).collect()
}

impl Reached {
    fn include(&mut self, slot: Slot, value: Int) {
        self.ranges[slot] = self.ranges[slot].hull(Interval::only(value));
    }
}

impl Skim for Targets<'_> {
    /// The open sums.
    type State = Vec<Int>;
    type Found = Reached;

    fn start(&self) -> Vec<Int> {
        vec![0; self.grammar.sums.len()]
    }

    fn skim(
        &self,
        sums: &mut Vec<Int>,
        walk: &mut Walk<'_>,
    ) -> (Reached, Result<Stop, Box<Fault>>) {
        let mut observer = Observer { bounds: self, sums, seen: self.nothing() };
        let stop = walk.run(&mut observer);
        (observer.seen, stop)
    }
}

struct Observer<'a> {
    bounds: &'a Targets<'a>,
    sums: &'a mut Vec<Int>,
    seen: Reached,
}

impl Visitor for Observer<'_> {
    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        let (grammar, step, slots) = (walk.grammar, walk.cursor.step, &mut walk.cursor.slots);
        if let Some(slot) = grammar.field_at(step).map(|field| grammar.fields[field].slot) {
            self.seen.include(slot, slots[slot]);
        }
        for test in &self.bounds.sums[step] {
            match **test {
                Test::Add(sum, ref term) => {
                    self.sums[sum] = self.sums[sum].saturating_add(term.value(slots).unwrap_or(0))
                }
                Test::CloseSum(sum) => {
                    let slot = grammar.sums[sum].slot;
                    slots[slot] = std::mem::take(&mut self.sums[sum]);
                    self.seen.include(slot, slots[slot]);
                }
                _ => {}
            }
        }
        for (index, goal) in &self.bounds.goals[step] {
            let slots = &walk.cursor.slots;
            let is_met = || match *goal {
                Goal::Tight(Comparison { left, relation, right }) => {
                    left.value(slots).zip(right.value(slots)).is_some_and(|(a, b)| {
                        a.abs_diff(b)
                            == u128::from(matches!(relation, Relation::Below | Relation::Above))
                    })
                }
                Goal::Number(slot, value) => slots[slot] == value,
                Goal::Word(word) => walk.value_text() == word.as_bytes(),
                Goal::Line => true,
            };
            if self.seen.goals[*index].is_none() && is_met() {
                self.seen.goals[*index] = Some((String::new(), walk.cursor.case(grammar)));
            }
        }
        Ok(())
    }

    fn take_rows(
        &mut self,
        walk: &mut Walk<'_>,
        block: BlockId,
        flat: &Flat,
        rows: usize,
    ) -> usize {
        let (Targets { goals, sums, .. }, mut steps) =
            (self.bounds, walk.grammar.blocks[block].steps.clone());
        let is_idle = |step: usize| {
            sums[step].is_empty() && goals[step].iter().all(|it| self.seen.goals[it.0].is_some())
        };
        let Some(slots) = flat.integers.as_ref().filter(|_| steps.all(is_idle)) else { return 0 };
        let numbers = &walk.tokens.numbers[walk.at..][..rows * flat.width];
        let rows =
            numbers.iter().position(|&it| it == NO_NUMBER).map_or(rows, |at| at / flat.width);
        for (place, &slot) in slots.iter().enumerate() {
            let values =
                numbers[place..].iter().step_by(flat.width).take(rows).map(|it| it.cast_signed());
            for end in [values.clone().min(), values.max()].into_iter().flatten() {
                self.seen.include(slot, end.into());
            }
        }
        rows
    }
}
