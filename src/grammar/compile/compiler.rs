//! A grammar while its limits are added, and the limits that go without saying.

use super::kinds;
use super::lower::Lowering;
use super::names::{Meaning, Names};
use crate::description::{Result, SourcePlace};
use crate::grammar::Relation::{AtLeast, AtMost, Equal, Unequal};
use crate::grammar::{
    BlockId, Comparison, Ending, Expr, FILE, FieldId, Grammar, Interval, ValueKind,
};
use crate::grammar::{LimitId, Literal, Op, Relation, Role, Rule, Slot, Step, Test};

const MAX_RULES: usize = 5_000;

/// A step and its block.
pub type Site = (usize, BlockId);

/// A grammar whose steps are complete, while its limits are added.
#[derive(Debug)]
pub struct Compiler<'a> {
    pub grammar: Grammar,
    pub names: Names,
    /// Where each of the grammar's limits was written.
    pub places: Vec<SourcePlace<'a>>,
    /// Each position in a repeat that is still being read, the last that is read, and its limit.
    must_look_back: Vec<(Expr, Expr, LimitId)>,
}

impl<'a> Compiler<'a> {
    /// `counts` has each repeat's block, and where its count was written.
    pub fn new(grammar: Grammar, mut names: Names, counts: &[(BlockId, SourcePlace<'a>)]) -> Self {
        let count = grammar.case_count();
        if !matches!(grammar.ending, Ending::Single) {
            let read = names.0.iter().find(|named| named.slot == count);
            let reads = read.map_or(vec![(grammar.last_mark(), FILE)], |named| named.reads.clone());
            names.add("cases", count, Meaning::Cases, reads);
        }
        let mut compiler = Self { grammar, names, places: Vec::new(), must_look_back: Vec::new() };
        for &(block, place) in counts {
            let repeat = compiler.grammar.repeat(block);
            let (count, parent) = (repeat.count.clone(), compiler.grammar.blocks[block].parent);
            let limit = compiler.start_limit(place, format!("0 <= {}", repeat.text));
            compiler.grammar.imply(parent, limit, count, AtLeast, Expr::Constant(0));
        }
        compiler
    }

    pub fn start_limit(&mut self, place: SourcePlace<'a>, text: String) -> LimitId {
        self.places.push(place);
        self.grammar.limits.push(text);
        self.latest_limit()
    }

    pub fn latest_limit(&self) -> LimitId {
        self.places.len() - 1
    }

    /// Adds a rule to the latest limit.
    pub fn push(&mut self, step: usize, test: Test) {
        self.grammar.add_rule(step, test, self.latest_limit());
    }

    pub fn compare(&mut self, step: usize, left: Expr, relation: Relation, right: Expr) {
        self.push(step, Test::Compare(Comparison::new(left, relation, right)));
    }

    pub fn at(&mut self, here: Site, is_per_line: bool) -> Lowering<'_> {
        Lowering::new(&mut self.grammar, &self.names, here, is_per_line)
    }

    pub fn note_positions(&mut self, positions: Vec<(Expr, Expr)>) {
        let limit = self.latest_limit();
        self.must_look_back
            .extend(positions.into_iter().map(|(position, last)| (position, last, limit)));
    }

    /// Whether the limits say outright that `position` is at most `last`, a row's number or near it.
    fn looks_back(&self, position: &Expr, last: &Expr) -> bool {
        let Some((index, most)) = last.as_offset() else { return false };
        let Some((slot, offset)) = position.as_offset() else {
            return position.constant().is_some_and(|it| it <= 1 + most);
        };
        let bounds = self.grammar.rules.iter().filter_map(|rule| {
            let Test::Compare(comparison) = &rule.test else { return None };
            // The limit's own bound on the position shows nothing.
            let is_other = self.must_look_back.iter().all(|it| it.2 != rule.limit);
            let (relation, bound) = comparison.range_on(slot).filter(|_| is_other)?;
            let (_, above) = bound.as_offset().filter(|it| it.0 == index)?;
            Some(relation.allows(Interval::only(above)).max)
        });
        bounds.chain((slot == index).then_some(0)).any(|above| above.saturating_add(offset) <= most)
    }

    /// A value that equals the word after its array would end it.
    fn keep_off_stop_words(&mut self, input: SourcePlace<'a>) {
        for step in 0..self.grammar.steps.len() {
            if let Step::Size { stop: Some(Literal { number: Some(stop), ref text }), .. } =
                self.grammar.steps[step]
                && let Step::Repeat(block) = self.grammar.steps[step + 1]
                && let Step::Integer { slot, .. } =
                    self.grammar.steps[self.grammar.blocks[block].steps.start]
            {
                let text = format!("{} != {text}", self.grammar.slots[slot].name);
                let limit = self.start_limit(input, text);
                self.grammar.imply(
                    block,
                    limit,
                    Expr::Slot(slot),
                    Unequal,
                    Expr::Constant(stop.into()),
                );
            }
        }
    }

    pub fn check_size(&self, place: SourcePlace<'a>) -> Result<()> {
        match self.grammar.rules.len() {
            ..=MAX_RULES => Ok(()),
            _ => Err(place.mistake("over 5,000 comparisons, the most for a description")),
        }
    }

    /// Adds the limits that go without saying, and checks that some file satisfies all.
    pub fn settle(&mut self, input: SourcePlace<'a>) -> Result<()> {
        if let Some(ahead) = self.must_look_back.iter().find(|it| !self.looks_back(&it.0, &it.1)) {
            return Err(self.places[ahead.2].mistake(
                "this position may not be read yet; keep it behind with a limit such as p < index(p), \
                or write prev(a) or max(a)",
            ));
        }
        self.keep_off_stop_words(input);
        for index in 0..self.names.0.len() {
            if let Meaning::Field(field) = self.names.0[index].meaning {
                self.add_kind_rules(field, &self.names.0[index].reads.clone(), input);
            }
        }
        let count = self.grammar.case_count();
        let is_uncounted =
            matches!(self.grammar.ending, Ending::Closing { .. } | Ending::EndOfFile);
        if is_uncounted && !self.has_lower_limit(count) {
            self.start_limit(input, "1 <= cases".to_owned());
            self.compare(self.grammar.last_mark(), Expr::Slot(count), AtLeast, Expr::Constant(1));
        }
        self.grammar.settle().map_err(|limit| {
            let (text, advice) = (&self.grammar.limits[limit], "widen one of them");
            self.places[limit].mistake(format!(
                "nothing satisfies {text} together with the other limits; {advice}"
            ))
        })
    }

    fn has_lower_limit(&self, slot: Slot) -> bool {
        let mut written = self.grammar.rules.iter().filter(|rule| rule.role != Role::Implied);
        written.any(|rule| match &rule.test {
            Test::Compare(comparison) => comparison
                .range_on(slot)
                .is_some_and(|(relation, _)| relation.allows(Interval::only(0)).min >= 0),
            test => test.slots() == [slot],
        })
    }

    fn add_kind_rules(&mut self, field: FieldId, reads: &[Site], input: SourcePlace<'a>) {
        // A real or a string has a limit that made it one, unless an `if` of the input did.
        let is_about = |rule: &&Rule| reads.iter().any(|read| read.0 == rule.step);
        let limit = self.grammar.rules.iter().rfind(is_about).map_or(0, |rule| rule.limit);
        let (slot, place) =
            (self.grammar.fields[field].slot, *self.places.get(limit).unwrap_or(&input));
        match &self.grammar.fields[field].kind {
            ValueKind::Integer | ValueKind::WideInteger => {}
            &ValueKind::Real { scale, decimals } => {
                let text = format!("{} <= {scale}", self.grammar.slots[decimals].name);
                self.start_limit(place, text);
                self.add_real_rules(slot, decimals, reads);
            }
            ValueKind::Text(text) => {
                let (tests, class) = (text.implied(slot), text.class.clone());
                let is_limited =
                    |rule: &Rule| matches!(rule.test, Test::Characters(_) | Test::Words(_));
                if [kinds::visible(), kinds::printable()].contains(&class)
                    && !self.grammar.rules.iter().filter(is_about).any(is_limited)
                {
                    let first = if class.contains(b' ') { ' ' } else { '!' };
                    let text = format!("{} in [{first}-~]", self.grammar.fields[field].name);
                    self.start_limit(place, text);
                    reads
                        .iter()
                        .for_each(|read| self.push(read.0, Test::Characters(class.clone())));
                }
                for &(step, _) in reads {
                    let rule = |test| Rule {
                        step,
                        test,
                        limit,
                        role: Role::Implied,
                        is_about_count: false,
                    };
                    self.grammar.rules.extend(tests.iter().cloned().map(rule));
                }
            }
        }
    }

    fn add_real_rules(&mut self, value: Slot, decimals: Slot, reads: &[Site]) {
        let most = || Expr::Constant(self.grammar.slots[value].scale.into());
        let (most, dropped) = (most(), most() - Expr::Slot(decimals));
        let last_digits =
            Expr::Slot(value).with(Op::Remainder, Expr::Constant(10).with(Op::Power, dropped));
        let mut compared = self.grammar.rules.iter().map(|rule| rule.test.slots());
        let varies = compared.any(|slots| slots.len() > 1 && slots.contains(&decimals));
        for &(step, block) in reads {
            self.compare(step, Expr::Slot(decimals), AtMost, most.clone());
            if varies {
                self.grammar.imply(
                    block,
                    self.latest_limit(),
                    last_digits.clone(),
                    Equal,
                    Expr::Constant(0),
                );
            }
        }
    }
}
