//! Which of a description's bounds, lines and words some files have.

use std::ops::ControlFlow::Continue;

use serde_json::Value;

use super::sizes::Size;
use super::{BoundsReached, Gap, Reached, Witnessed};
use crate::generate::Sizes;
use crate::grammar::{BlockKind, Comparison, Expr, Grammar, INFINITY, Int, Interval, Item, Op};
use crate::grammar::{Ranges, Relation, Role, Slot, Step, Test, ValueKind, wording};
use crate::pipeline::{Batch, Error, Options};
use crate::source::Source;
use crate::task::Task;
use crate::validate::{Validator, stream_beside};

/// Something that good data has somewhere, looked for after one step.
#[derive(Debug)]
pub(super) enum Goal<'a> {
    /// A limit between two values holds with nothing to spare.
    Tight(&'a Comparison),
    Number(Slot, Int),
    Word(&'a str),
}

/// All that a grammar asks of good data.
#[derive(Debug)]
pub struct Targets<'a> {
    pub(super) grammar: &'a Grammar,
    /// The slots that have bounds to reach, and those bounds.
    targets: Vec<(Slot, Interval)>,
    names: Vec<String>,
    /// At each step, the goals with the index of their name, and the rules on sums and stores.
    pub(super) goals: Vec<Vec<(usize, Goal<'a>)>>,
    pub(super) sums: Vec<Vec<&'a Test>>,
    pub(super) sizes: Vec<Size>,
    /// Otherwise files are only counted.
    has_layout: bool,
}

impl<'a> Targets<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let steps = 0..grammar.steps.len();
        let (goals, sums) =
            (steps.clone().map(|_| Vec::new()).collect(), vec![Vec::new(); steps.len()]);
        let mut bounds = Self {
            grammar,
            targets: targets(grammar),
            names: Vec::new(),
            goals,
            sums,
            sizes: Vec::new(),
            has_layout: true,
        };
        let name = |slot: Slot| &grammar.slots[slot].name;
        for rule in grammar.rules.iter().filter(|rule| rule.role != Role::Implied) {
            let field = grammar.field_at(rule.step).map(|field| &grammar.fields[field]);
            match (&rule.test, field) {
                (Test::Add(..) | Test::CloseSum(_), _) => bounds.sums[rule.step].push(&rule.test),
                (test, _) if test.is_about_store() => bounds.sums[rule.step].push(test),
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
                        let limit = &grammar.limits[rule.limit];
                        bounds.add(rule.step, format!("{end} in {limit}"), Goal::Tight(comparison));
                    }
                }
                _ => {}
            }
        }
        for block in &grammar.blocks {
            if let BlockKind::Line { choice, number } = block.kind
                && let Step::Item { item: Item::Literal(word), .. } =
                    &grammar.steps[block.steps.start]
            {
                bounds.add(
                    block.steps.start,
                    format!("the line {}", word.text),
                    Goal::Number(choice, number),
                );
            }
        }
        let limited = bounds.targets.iter().filter(|it| it.1.max != INFINITY);
        bounds.sizes = limited.filter_map(|it| Size::new(grammar, it.0)).collect();
        bounds
    }

    /// A built-in problem has its own classes of cases, so only its stated ranges are asked for here.
    pub fn of_task(task: &'a Task) -> Self {
        let mut all = Self { has_layout: task.has_layout, ..Self::new(&task.grammar) };
        if task.has_probes() {
            all.sizes.clear();
            all.targets.retain(|it| it.1.is_bounded());
        }
        all
    }

    fn add(&mut self, step: usize, name: String, goal: Goal<'a>) {
        let index = self.names.iter().position(|it| *it == name).unwrap_or(self.names.len());
        self.names.extend((index == self.names.len()).then_some(name));
        self.goals[step].push((index, goal));
    }

    pub fn nothing(&self) -> Reached {
        Reached {
            files: 0,
            cases: 0,
            ranges: vec![Interval::EMPTY; self.grammar.slots.len()],
            goals: vec![None; self.names.len()],
            varied: vec![(1, None); self.sizes.len()],
        }
    }

    /// Adds what a valid file has to `seen`. Returns its number of cases.
    ///
    /// With a `validator`, the file need not be known to be valid: see [`stream_beside`].
    pub fn look(
        &self,
        file: &str,
        source: Source<'_>,
        options: &Options,
        validator: Option<&Validator<'_>>,
        seen: &mut Reached,
    ) -> Result<u64, Error> {
        let options = &Options { has_small_results: true, ..*options };
        let stage = |(): &mut (), batch: &Batch<'_>, found| (self.finish(batch, found), None);
        let summary =
            stream_beside(validator, self.grammar, source, options, self, stage, |more| {
                seen.add(file, more);
                Continue(())
            })?;
        let cases = summary.map_or(0, |summary| summary.cases);
        self.count_file(cases, seen);
        Ok(cases)
    }

    pub fn count_file(&self, cases: u64, seen: &mut Reached) {
        seen.include(self.grammar.case_count(), cases.into());
        (seen.files, seen.cases) = (seen.files + 1, seen.cases + cases);
    }

    /// What one legal file has.
    pub fn reached_by(&self, input: &[u8]) -> Result<Reached, Error> {
        let mut reached = self.nothing();
        if !self.has_layout {
            return Ok(Reached { files: 1, ..reached });
        }
        // Clearing a usual chunk would take longer than reading a tiny file.
        let fixed_chunk_size = Some(64 + input.len().min(512 << 10));
        let options = Options { fixed_chunk_size, ..Options::alone() };
        self.look("", Source::borrowed(input), &options, None, &mut reached)?;
        Ok(reached)
    }

    pub fn reaches(&self, seen: &Reached) -> Vec<BoundsReached> {
        let reach = |&(slot, bounds): &(Slot, Interval)| {
            let (found, scale) = (seen.ranges[slot], self.grammar.slots[slot].scale);
            let number = |value: Int, is_known: bool| match is_known && value.abs() != INFINITY {
                true => wording::number(value, scale).parse().unwrap_or_default(),
                false => Value::Null,
            };
            BoundsReached {
                variable: self.grammar.slots[slot].name.clone(),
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
        let class = |gap: Gap| {
            let witness = match gap {
                Gap::Goal(index) => seen.goals[index].clone(),
                Gap::Variety { index, .. } if gap.is_closed_by(seen) => {
                    seen.varied[index].1.clone()
                }
                _ => None,
            };
            let ((file, case), name) = (witness.unzip(), self.name(gap));
            Witnessed { about: name.clone(), name, file, case: case.flatten(), sampled: false }
        };
        self.wanted(seen).map(class).collect()
    }

    /// All that is asked beyond the bounds, whether the data has it or not.
    fn wanted(&self, seen: &Reached) -> impl Iterator<Item = Gap> {
        let sizes = self.sizes.iter().map(|size| seen.ranges[size.slot].max).enumerate();
        let varieties =
            sizes.filter(|it| it.1 > 1).map(|(index, greatest)| Gap::Variety { index, greatest });
        (0..self.names.len()).map(Gap::Goal).chain(varieties)
    }

    /// Whether a gap is one of several listed words, numbers or lines. Few rows have each by chance.
    pub fn is_listed(&self, gap: Gap) -> bool {
        let mut goals = self.goals.iter().flatten();
        goals.any(|(index, goal)| gap == Gap::Goal(*index) && !matches!(goal, Goal::Tight(_)))
    }

    pub fn gaps(&self, seen: &Reached) -> Vec<Gap> {
        let ends = |&(slot, Interval { min, max }): &(Slot, Interval)| {
            let found = Some(seen.ranges[slot]).filter(|it| !it.is_empty());
            let gap = move |end: Int, is_max, nearest: Option<Int>| {
                let is_short = nearest.is_none_or(|it| if is_max { it < end } else { it > end });
                (end.abs() != INFINITY && is_short).then_some(Gap::Bound {
                    slot,
                    end,
                    is_max,
                    nearest,
                })
            };
            let top = gap(max, true, found.map(|it| it.max)).filter(|_| min != max);
            gap(min, false, found.map(|it| it.min)).into_iter().chain(top)
        };
        let others = self.wanted(seen).filter(|gap| !gap.is_closed_by(seen));
        self.targets.iter().flat_map(ends).chain(others).collect()
    }

    /// The gaps that `seen` closes. Where it falls short of a bound, its own nearest value stands for that.
    pub fn closed(&self, seen: &Reached) -> Vec<Gap> {
        let ends = |&(slot, Interval { min, max }): &(Slot, Interval)| {
            let found = seen.ranges[slot];
            let is_asked = [min != -INFINITY, max != INFINITY && found.min != found.max];
            let ends = [(found.min, false), (found.max, true)].into_iter().zip(is_asked);
            let asked = ends.filter(move |it| it.1 && !found.is_empty());
            asked.map(move |((end, is_max), _)| Gap::Bound { slot, end, is_max, nearest: None })
        };
        let others = self.wanted(seen).filter(|gap| gap.is_closed_by(seen));
        self.targets.iter().flat_map(ends).chain(others).collect()
    }

    pub fn name(&self, gap: Gap) -> String {
        match gap {
            Gap::Bound { slot, end, .. } => {
                let end = wording::number(end, self.grammar.slots[slot].scale);
                format!("{} = {end}", self.grammar.slots[slot].name)
            }
            Gap::Goal(index) => self.names[index].clone(),
            Gap::Variety { index, greatest } => {
                format!(
                    "{} = {greatest} with values that differ",
                    self.grammar.slots[self.sizes[index].slot].name
                )
            }
        }
    }

    /// Sets of tests, each after its step, under which a drawn file should close or narrow a gap.
    pub fn aims(&self, gap: Gap) -> Vec<Vec<(usize, Test)>> {
        let equal = |left, right| Test::Compare(Comparison::new(left, Relation::Equal, right));
        let test = |step: usize, goal: &Goal<'_>| match *goal {
            Goal::Tight(Comparison { left, relation, right }) => {
                let more = Int::from(*relation == Relation::Above)
                    - Int::from(*relation == Relation::Below);
                (step, equal(left.clone(), right.clone() + Expr::Constant(more)))
            }
            Goal::Number(slot, value) => {
                let chooses =
                    |it: &Step| matches!(it, Step::OneOf { choice, .. } if *choice == slot);
                (
                    self.grammar.steps.iter().position(chooses).unwrap_or(step),
                    equal(Expr::Slot(slot), Expr::Constant(value)),
                )
            }
            Goal::Word(word) => (step, Test::Words(vec![word.to_owned()])),
        };
        match gap {
            Gap::Bound { slot, end, is_max, nearest } => {
                let beyond = if is_max { Relation::Above } else { Relation::Below };
                let nearer = nearest
                    .filter(|it| it.abs_diff(end) > 1)
                    .map(|it| self.limit_on(slot, beyond, it));
                [self.limit_on(slot, Relation::Equal, end)].into_iter().chain(nearer).collect()
            }
            Gap::Goal(index) => {
                let all = self
                    .goals
                    .iter()
                    .enumerate()
                    .flat_map(|(step, goals)| goals.iter().map(move |it| (step, it)));
                vec![
                    all.filter(|(_, it)| it.0 == index)
                        .map(|(step, it)| test(step, &it.1))
                        .collect(),
                ]
            }
            Gap::Variety { index, greatest } => {
                vec![self.limit_on(self.sizes[index].slot, Relation::Equal, greatest)]
            }
        }
    }

    /// The tests that keep each of a slot's values in a `relation` to `value`.
    pub fn limit_on(&self, slot: Slot, relation: Relation, value: Int) -> Vec<(usize, Test)> {
        let grammar = self.grammar;
        let is_read = |&step: &usize| {
            grammar.field_at(step).is_some_and(|it| grammar.fields[it].slot == slot)
        };
        let sums =
            grammar.sums.iter().filter(|sum| sum.slot == slot).flat_map(|sum| sum.ends.clone());
        let count =
            (grammar.is_uncounted() && slot == grammar.case_count()).then(|| grammar.last_mark());
        let test =
            Test::Compare(Comparison::new(Expr::Slot(slot), relation, Expr::Constant(value)));
        let steps = (0..grammar.steps.len()).filter(is_read).chain(sums).chain(count);
        steps.map(|step| (step, test.clone())).collect()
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
