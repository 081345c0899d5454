//! Limits to rules, each tied to the step at which its last name is read.

use super::formula::{Form, Formula};
use super::limit::{Claim, Written};
use super::lower::{Compiler, Lowering, sum_name};
use super::names::{Meaning, Named, Names};
use super::scanner::Place;
use super::{Result, kinds};
use crate::grammar::Relation::{AtLeast, AtMost, Equal, Unequal};
use crate::grammar::{BlockId, Collection, Comparison, Ending, Expr, FILE, Grammar, Int, Interval};
use crate::grammar::{Kind, Limit, Op, Property, Relation, Role, Rule, Scope, Step, Sum, Test};

const MAX_RULES: usize = 5_000;

/// A step and its block.
type Site = (usize, BlockId);

impl<'a> Compiler<'a> {
    /// `counts` has each repeat's block, and where its count was written.
    pub fn new(grammar: Grammar, mut names: Names, counts: &[(BlockId, Place<'a>)]) -> Self {
        let (count, end) = (grammar.case_count(), (grammar.steps.len() - 2, FILE));
        match grammar.ending {
            Ending::Single => {}
            Ending::Counted(_) => {
                let reads = names
                    .0
                    .iter()
                    .filter(|it| it.slot == count)
                    .flat_map(|it| it.reads.clone())
                    .collect();
                names.add("cases", count, Meaning::Cases, reads);
            }
            _ => drop(names.add("cases", count, Meaning::Cases, vec![end])),
        }
        let mut compiler = Self { grammar, names, places: Vec::new() };
        for &(block, place) in counts {
            let (repeat, parent) =
                (compiler.grammar.repeat(block), compiler.grammar.blocks[block].parent);
            let count = repeat.count.clone();
            compiler.start_limit(place, format!("0 <= {}", repeat.text));
            compiler.grammar.imply(
                parent,
                compiler.places.len() - 1,
                count,
                AtLeast,
                Expr::Constant(0),
            );
        }
        compiler
    }

    fn start_limit(&mut self, place: Place<'a>, text: String) {
        self.places.push(place);
        self.grammar.limits.push(Limit { text, is_quoted: true });
    }

    /// Adds a rule to the latest limit.
    fn push(&mut self, step: usize, test: Test) {
        let grammar = &mut self.grammar;
        let mut slots = test.slots();
        if let Test::Add(sum, _) | Test::CloseSum(sum) = test {
            slots.push(grammar.sums[sum].slot);
        }
        let sums = || grammar.sums.iter().filter(|sum| slots.contains(&sum.slot));
        let is_ordered =
            sums().count() > 0 || matches!(test, Test::Insert(_) | Test::CloseCollection(_));
        let is_about_count = sums().any(|sum| sum.scope == Scope::File)
            || (!slots.is_empty() && slots.iter().all(|&slot| slot == grammar.case_count()));
        let role = if is_ordered { Role::Ordered } else { Role::Local };
        grammar.rules.push(Rule { step, test, limit: self.places.len() - 1, role, is_about_count });
    }

    fn compare(&mut self, step: usize, left: Expr, relation: Relation, right: Expr) {
        self.push(step, Test::Compare(Comparison::new(left, relation, right)));
    }

    pub fn at(&mut self, here: Site, is_per_line: bool) -> Lowering<'_> {
        Lowering { grammar: &mut self.grammar, names: &self.names, here, is_per_line }
    }

    pub fn add_limit(&mut self, limit: &Written<'a>) -> Result<()> {
        self.start_limit(limit.place, limit.text.to_owned());
        for (left, relation, right) in limit.claim.comparisons() {
            self.add_comparison(limit, [left, right], relation)?;
        }
        match &limit.claim {
            Claim::Chain(lists, _) if !lists.iter().flatten().any(Formula::has_name) => Err(limit
                .place
                .mistake("this names no value; a limit is about a name of the input")),
            Claim::Characters(names, class) => names.iter().try_for_each(|name| {
                self.add_membership(name, |_| Test::Characters(class.clone()))
            }),
            Claim::Words(names, words) => names.iter().try_for_each(|name| {
                self.add_membership(name, |number| match number.zip(kinds::integers(words)) {
                    Some(((slot, unit), values)) => {
                        let mut values: Vec<Int> =
                            values.iter().map(|value| value.saturating_mul(unit)).collect();
                        values.sort_unstable();
                        values.dedup();
                        Test::Among(slot, values)
                    }
                    None => Test::Words(words.clone()),
                })
            }),
            Claim::Collection { property, vertices, names } => {
                self.add_collection(limit, *property, vertices.as_ref(), names)
            }
            _ => Ok(()),
        }
    }

    /// `test` is given a number's slot, and what 1 is in it.
    fn add_membership(
        &mut self,
        name: &Formula<'a>,
        test: impl Fn(Option<(usize, Int)>) -> Test,
    ) -> Result<()> {
        let named = &self.names.0[self.names.find(name)?];
        let is_text = match named.meaning {
            Meaning::Field(field) => matches!(self.grammar.fields[field].kind, Kind::Text(_)),
            Meaning::Cases if matches!(test(Some((0, 1))), Test::Among(..)) => false,
            _ => {
                return Err(name.place.mistake(format!(
                    "{} is not read from the file; limit a value that is",
                    name.text
                )));
            }
        };
        let unit = Int::pow(10, self.grammar.slots[named.slot].scale);
        let test = test((!is_text).then_some((named.slot, unit)));
        named.reads.clone().into_iter().for_each(|(step, _)| self.push(step, test.clone()));
        self.check_size(name.place)
    }

    fn check_size(&self, place: Place<'a>) -> Result<()> {
        match self.grammar.rules.len() {
            ..=MAX_RULES => Ok(()),
            _ => Err(place.mistake("over 5,000 comparisons, the most for a description")),
        }
    }

    /// Adds the names and sums of a formula to `found`. A new sum gets its rules here.
    fn mention(
        &mut self,
        formula: &Formula<'a>,
        is_per_line: bool,
        found: &mut Vec<usize>,
    ) -> Result<()> {
        match &formula.form {
            Form::Name => found.push(self.names.find(formula)?),
            Form::Sum(term, is_total) => {
                found.push(self.sum(formula, term, *is_total, is_per_line)?)
            }
            Form::Negate(inner) | Form::Abs(inner) | Form::Measure(_, inner) => {
                self.mention(inner, is_per_line, found)?
            }
            Form::Binary(_, sides) => {
                sides.iter().try_for_each(|side| self.mention(side, is_per_line, found))?
            }
            _ => {}
        }
        Ok(())
    }

    /// The steps at which the last of the formulas' names is read, with the others in reach.
    fn sites(&mut self, formulas: &[&Formula<'a>], is_per_line: bool) -> Result<Vec<Site>> {
        let mut found = Vec::new();
        formulas.iter().try_for_each(|formula| self.mention(formula, is_per_line, &mut found))?;
        let named: Vec<_> = found.into_iter().map(|index| &self.names.0[index]).collect();
        let values = named.iter().filter(|it| it.meaning != Meaning::Row);
        let mut sites: Vec<Site> = values.flat_map(|it| it.reads.clone()).collect();
        sites.sort_unstable();
        sites.dedup();
        let (place, last) = (formulas[0].place, sites.last().copied());
        sites.retain(|&site| named.iter().all(|it| it.read_for(&self.grammar, site).is_some()));
        if !sites.is_empty() {
            return self.check_size(place).map(|()| sites);
        }
        let is_last = |it: &&&Named| last.is_some_and(|last| it.reads.contains(&last));
        let lost = named
            .iter()
            .find(|it| last.is_none_or(|last| it.read_for(&self.grammar, last).is_none()));
        Err(place.mistake(match (lost, named.iter().find(is_last)) {
            (Some(lost), Some(last)) if lost.meaning != Meaning::Row => format!(
                "{} is not in reach when {} is read; compare single values, or read both in one array or repeat",
                lost.name, last.name
            ),
            (Some(row), _) => format!("{} numbers the rows of a repeat; compare it with a value in them", row.name),
            _ => "this names no value; name one that the input has".to_owned(),
        }))
    }

    /// The steps at which a scope that holds `sites` has had all its values.
    fn ends(&self, sites: &[Site], scope: Scope) -> Vec<Site> {
        let grammar = &self.grammar;
        let end = |&(from, block): &Site| {
            let spans_cases = scope == Scope::File
                && grammar.encloses(grammar.cases, block)
                && !matches!(grammar.ending, Ending::Single);
            let is_end = |&step: &usize| {
                let is_top = [FILE, grammar.cases].contains(&grammar.block_at(step));
                !spans_cases
                    && matches!(grammar.steps[step], Step::LineEnd | Step::Mark)
                    && (is_top || scope == Scope::Line)
            };
            let step = (from..grammar.steps.len()).find(is_end).unwrap_or(grammar.steps.len() - 2);
            (step, grammar.block_at(step))
        };
        let mut ends: Vec<Site> = sites.iter().map(end).collect();
        ends.dedup();
        ends
    }

    fn sum(
        &mut self,
        whole: &Formula<'a>,
        term: &Formula<'a>,
        is_total: bool,
        is_per_line: bool,
    ) -> Result<usize> {
        let name = sum_name(whole, is_per_line);
        if let Some(known) = self.names.position(&name) {
            return Ok(known);
        }
        let scope = match (is_total, is_per_line) {
            (true, _) => Scope::File,
            (_, true) => Scope::Line,
            _ => Scope::Case,
        };
        let sites = self.sites(&[term], is_per_line)?;
        let (ends, sum) = (self.ends(&sites, scope), self.grammar.sums.len());
        let block = self
            .grammar
            .outward(ends[0].1)
            .find(|&it| ends.iter().all(|end| self.grammar.encloses(it, end.1)));
        let slot =
            self.grammar.add_slot(whole.text.to_owned(), block.unwrap_or(FILE), Interval::ALL);
        self.grammar.sums.push(Sum { slot, scope, parts: Vec::new(), cap: None });
        for site in sites {
            let each = self.at(site, is_per_line).number(term)?;
            let bottom = each.bottom.constant().unwrap_or(0);
            let scale = (0..=38).find(|&scale| bottom > 0 && Int::pow(10, scale) % bottom == 0);
            let scale = scale.ok_or_else(|| {
                term.place.mistake("this sum cannot be kept exactly; multiply instead of dividing")
            })?;
            self.grammar.slots[slot].scale = scale;
            let scaled = each.top.with(Op::Multiply, Expr::Constant(Int::pow(10, scale) / bottom));
            self.push(site.0, Test::Add(sum, scaled));
        }
        ends.iter().for_each(|end| self.push(end.0, Test::CloseSum(sum)));
        Ok(self.names.add(&name, slot, Meaning::Sum(sum), ends))
    }

    fn add_comparison(
        &mut self,
        limit: &Written<'a>,
        sides: [&Formula<'a>; 2],
        relation: Relation,
    ) -> Result<()> {
        if !sides.iter().any(|side| side.has_name()) {
            let comparison = self.comparison((0, FILE), false, sides, relation)?;
            let never = || limit.place.mistake("nothing satisfies this; check its numbers");
            return comparison.holds(&[]).filter(|&holds| holds).map(drop).ok_or_else(never);
        }
        for site in self.sites(&sides, limit.is_per_line)? {
            let comparison = self.comparison(site, limit.is_per_line, sides, relation)?;
            let lengths = [&comparison.left, &comparison.right].map(|side| match *side {
                Expr::Slot(slot) => {
                    self.grammar.fingerprinted(slot).map(|(field, _)| Expr::Slot(field.slot))
                }
                _ => None,
            });
            if let ([Some(left), Some(right)], Equal) = (lengths, relation) {
                self.grammar.imply(site.1, self.places.len() - 1, left, Equal, right);
            }
            // Too many cases show as soon as one more begins.
            let count = self.grammar.repeat(self.grammar.cases).rows;
            if let Some((AtMost | Relation::Below, Expr::Constant(_))) = comparison.range_on(count)
            {
                self.push(
                    self.grammar.blocks[self.grammar.cases].steps.start - 1,
                    Test::Compare(comparison.clone()),
                );
            }
            self.push(site.0, Test::Compare(comparison));
        }
        Ok(())
    }

    fn comparison(
        &mut self,
        site: Site,
        is_per_line: bool,
        [left, right]: [&Formula<'a>; 2],
        relation: Relation,
    ) -> Result<Comparison> {
        let mut here = self.at(site, is_per_line);
        if let (Some(a), Some(b), Equal | Unequal) =
            (here.string(left)?, here.string(right)?, relation)
        {
            return Ok(Comparison::new(a, relation, b));
        }
        let (a, b) = (here.number(left)?, here.number(right)?);
        for (named, value, bound, number) in [(left, &a, right, &b), (right, &b, left, &a)] {
            let is_bare = !bound.any(&mut |part| matches!(part.form, Form::Binary(..)));
            let is_fraction = number.is_real
                && number.constant().is_some_and(|(top, bottom)| is_bare || top % bottom != 0);
            if is_fraction && !value.is_real && named.has_name() {
                let (name, number) = (named.text, bound.text);
                let advice =
                    format!("for a real add decimals({name}) <= 6, or else write an integer");
                return Err(bound.place.mistake(format!(
                    "{number} is a real, but {name} would be an integer; {advice}"
                )));
            }
        }
        let (a, b, _) = a.align(b);
        match [&a, &b].iter().any(|side| side.slots().is_empty() && side.constant().is_none()) {
            true => Err(left.place.mistake(
                "with its decimals this passes 10^38, the most that can be exact; allow fewer",
            )),
            false => Ok(Comparison::new(a, relation, b)),
        }
    }

    fn add_collection(
        &mut self,
        limit: &Written<'a>,
        property: Property,
        vertices: Option<&[Formula<'a>; 2]>,
        names: &[Formula<'a>],
    ) -> Result<()> {
        let scope = if limit.is_per_line { Scope::Line } else { Scope::Case };
        let sites = self.sites(&names.iter().collect::<Vec<_>>(), false)?;
        let (ends, mut members) = (self.ends(&sites, scope), Vec::new());
        for (name, &site) in
            names.iter().flat_map(|name| sites.iter().map(move |site| (name, site)))
        {
            let mut here = self.at(site, false);
            let (named, block) = here.reach(name)?;
            if block != site.1 || !matches!(named.meaning, Meaning::Field(_)) {
                return Err(name
                    .place
                    .mistake("the names of one tuple come from the same array or repeat"));
            }
            let member = match (here.string(name)?, property) {
                (Some(string), Property::Distinct) => string,
                (_, Property::Distinct | Property::Sorted | Property::Increasing) => {
                    here.number(name)?.top
                }
                _ => here.whole(name)?,
            };
            members.extend(member.slots().into_iter().filter(|_| site == sites[0]));
        }
        let is_repeated = |&(_, block): &Site| {
            let mut repeats = self.grammar.outward(block).filter(|&it| it != self.grammar.cases);
            repeats.any(|it| {
                self.grammar.as_repeat(it).is_some_and(|it| it.is_array || scope != Scope::Line)
            })
        };
        if !property.is_graph() && !sites.iter().any(is_repeated) {
            let (a, b) = (names[0].text, names.get(1).map_or("b", |name| name.text));
            let advice =
                format!("to compare single values write {a} != {b}; otherwise name an array");
            return Err(limit
                .place
                .mistake(format!("this could never fail, as there is just one {a}; {advice}")));
        } else if (1..members.len()).any(|at| members[..at].contains(&members[at])) {
            return Err(limit.place.mistake("a name comes twice; write each once"));
        }

        let mut end = self.at(ends[0], false);
        let vertices =
            vertices.map(|[first, last]| Ok([end.whole(first)?, end.whole(last)?])).transpose()?;
        for &(step, block) in &sites {
            let length = self
                .grammar
                .as_repeat(block)
                .filter(|_| self.grammar.blocks[block].parent == ends[0].1);
            let bounds = match property {
                Property::Permutation => {
                    [Some(Expr::Constant(1)), length.map(|repeat| repeat.count.clone())]
                }
                _ => vertices.clone().map_or([None, None], |ends| ends.map(Some)),
            };
            for (&member, (bound, relation)) in members
                .iter()
                .flat_map(|it| std::iter::repeat(it).zip(bounds.iter().zip([AtLeast, AtMost])))
            {
                let read = self
                    .names
                    .0
                    .iter()
                    .find(|it| it.slot == member)
                    .and_then(|it| it.read_for(&self.grammar, (step, block)));
                if let (Some(bound), Some((at, _))) = (bound, read) {
                    self.compare(at, Expr::Slot(member), relation, bound.clone());
                }
            }
            self.push(step, Test::Insert(self.grammar.collections.len()));
        }
        ends.iter().for_each(|end| {
            self.push(end.0, Test::CloseCollection(self.grammar.collections.len()))
        });
        self.grammar.collections.push(Collection {
            property,
            members,
            vertices,
            scope,
            limit: self.places.len() - 1,
        });
        Ok(())
    }

    /// Adds the limits that go without saying, and checks that some file satisfies all.
    pub fn settle(&mut self, input: Place<'a>) -> Result<()> {
        for index in 0..self.names.0.len() {
            if let Meaning::Field(field) = self.names.0[index].meaning {
                self.add_kind_rules(input, field, &self.names.0[index].reads.clone());
            }
        }
        let count = self.grammar.case_count();
        let is_floor = |rule: &Rule| match &rule.test {
            Test::Compare(it) => {
                rule.role != Role::Implied
                    && it.range_on(count).is_some_and(|it| it.0.allows(Interval::only(0)).min >= 0)
            }
            test => test.slots() == [count],
        };
        if matches!(self.grammar.ending, Ending::Closing { .. } | Ending::EndOfFile)
            && !self.grammar.rules.iter().any(is_floor)
        {
            self.start_limit(input, "1 <= cases".to_owned());
            self.compare(
                self.grammar.steps.len() - 2,
                Expr::Slot(count),
                AtLeast,
                Expr::Constant(1),
            );
        }
        self.grammar.settle().map_err(|limit| {
            let text = &self.grammar.limits[limit].text;
            self.places[limit].mistake(format!(
                "nothing satisfies {text} together with the other limits; widen one of them"
            ))
        })
    }

    fn add_kind_rules(&mut self, input: Place<'a>, field: usize, reads: &[Site]) {
        let (name, slot) =
            (self.grammar.fields[field].name.clone(), self.grammar.fields[field].slot);
        // The last limit on the name is the one to blame, if there is one.
        let is_about = |rule: &&Rule| reads.iter().any(|read| read.0 == rule.step);
        let limit = self.grammar.rules.iter().rfind(is_about).map_or(0, |rule| rule.limit);
        match &self.grammar.fields[field].kind {
            Kind::Integer => {}
            &Kind::Real { scale, decimals } => {
                self.start_limit(
                    self.places.get(limit).copied().unwrap_or(input),
                    format!("decimals({name}) <= {scale}"),
                );
                let most = Expr::Constant(scale.into());
                let varies = |rule: &Rule| {
                    rule.test.slots().contains(&decimals) && rule.test.slots().len() > 1
                };
                for &(step, block) in reads {
                    self.compare(step, Expr::Slot(decimals), AtMost, most.clone());
                    if self.grammar.rules.iter().any(varies) {
                        let unit = Expr::Constant(10)
                            .with(Op::Power, most.clone().with(Op::Subtract, Expr::Slot(decimals)));
                        self.grammar.imply(
                            block,
                            limit,
                            Expr::Slot(slot).with(Op::Remainder, unit),
                            Equal,
                            Expr::Constant(0),
                        );
                    }
                }
            }
            Kind::Text(text) => {
                let tests = text.implied(slot);
                for (&(step, _), test) in
                    reads.iter().flat_map(|read| tests.iter().map(move |test| (read, test.clone())))
                {
                    self.grammar.rules.push(Rule {
                        step,
                        test,
                        limit,
                        role: Role::Implied,
                        is_about_count: false,
                    });
                }
            }
        }
    }
}
