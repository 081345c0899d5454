//! Each limit, to rules.

use std::sync::Arc;

use super::compiler::{Compiler, Site};
use super::conditions::not_read;
use super::names::Meaning;
use super::{kinds, patterns};
use crate::description::{Claim, Constraint, Form, Formula, Measure, Result, WrittenWord};
use crate::grammar::Relation::{AtMost, Equal, Unequal};
use crate::grammar::{Condition, Ending, Expr, FILE, Op, Pattern, Relation, Role, Scope, Test};

impl<'a> Compiler<'a> {
    pub fn add_limit(&mut self, limit: &Constraint<'a>) -> Result<()> {
        self.start_limit(limit.place, limit.text.to_owned());
        for leaf in limit.claim.leaves() {
            self.refuse_misleading(limit, leaf)?;
        }
        limit.claim.conjuncts().into_iter().try_for_each(|claim| self.add_claim(limit, claim))
    }

    fn refuse_misleading(&mut self, limit: &Constraint<'a>, claim: &Claim<'a>) -> Result<()> {
        match claim {
            Claim::Time(_) | Claim::Memory(_) => Ok(()),
            _ if !claim.formulas().into_iter().any(Formula::has_name) => Err(limit
                .place
                .mistake("this names no value; a limit is about a name of the input")),
            Claim::Words(_, words)
                if !words.iter().any(|word| word.is_quoted)
                    && self.mixes_names_with_numbers(words) =>
            {
                Err(limit.place.mistake(
                    "a name in a list would be a word; quote it, or compare with it instead",
                ))
            }
            _ if limit.is_per_line => Ok(()),
            _ => claim.formulas().into_iter().try_for_each(|it| self.refuse_sum_of_one(it)),
        }
    }

    fn add_claim(&mut self, limit: &Constraint<'a>, claim: &Claim<'a>) -> Result<()> {
        match claim {
            Claim::Chain(..) => claim.comparisons().try_for_each(|(left, relation, right)| {
                self.add_comparison(limit, [left, right], relation)
            }),
            Claim::Characters(names, set) => {
                self.add_to_strings(names, &Test::Characters(set.into()))
            }
            Claim::Balanced(names) => self.add_to_strings(names, &Test::Matches(Pattern::Balanced)),
            Claim::Matches(names, pattern) => {
                let automaton =
                    patterns::automaton(limit.place, pattern, &kinds::printable(), None)?;
                self.add_to_strings(names, &Test::Matches(Pattern::Regular(Arc::new(automaton))))
            }
            Claim::Words(names, words) => {
                names.chunks(1).try_for_each(|name| match self.is_string(&name[0])? {
                    true => self.add_to_strings(name, &Test::Words(kinds::texts(words))),
                    false => self.add_condition(limit, &Claim::Words(name.to_vec(), words.clone())),
                })
            }
            Claim::Prime(values) => values
                .chunks(1)
                .try_for_each(|it| self.add_condition(limit, &Claim::Prime(it.to_vec()))),
            Claim::Member(values, name) => values.chunks(1).try_for_each(|it| {
                self.add_condition(limit, &Claim::Member(it.to_vec(), name.clone()))
            }),
            Claim::Disjoint(names) => self.add_disjoint(limit, names),
            Claim::Collection { property, vertices, names } => {
                self.add_collection(limit, *property, vertices.as_deref(), names)
            }
            Claim::All(_) | Claim::Any(_) | Claim::If(_) => self.add_condition(limit, claim),
            Claim::Time(_) | Claim::Memory(_) => Ok(()),
        }
    }

    /// Whether a list is like `{1, n}`.
    fn mixes_names_with_numbers(&self, words: &[WrittenWord]) -> bool {
        let others: Vec<&WrittenWord> =
            words.iter().filter(|word| word.text.parse::<i64>().is_err()).collect();
        (1..words.len()).contains(&others.len())
            && others.iter().all(|it| self.names.position(&it.text).is_some())
    }

    fn is_string(&self, name: &Formula<'a>) -> Result<bool> {
        match self.names.0[self.names.find(name)?].meaning {
            Meaning::Field(field) => Ok(self.grammar.fields[field].kind.as_text().is_some()),
            Meaning::Cases => Ok(false),
            Meaning::Row | Meaning::Sum => Err(not_read(name)),
        }
    }

    /// Adds a test on the text of each of these strings.
    fn add_to_strings(&mut self, names: &[Formula<'a>], test: &Test) -> Result<()> {
        for name in names {
            if !self.is_string(name)? {
                return Err(not_read(name));
            }
            let reads = self.names.0[self.names.find(name)?].reads.clone();
            reads.into_iter().for_each(|(step, _)| self.push(step, test.clone()));
            self.check_size(name.place)?;
        }
        Ok(())
    }

    fn push_condition(&mut self, step: usize, condition: Condition) {
        condition.into_tests().into_iter().for_each(|test| self.push(step, test));
    }

    fn add_condition(&mut self, limit: &Constraint<'a>, claim: &Claim<'a>) -> Result<()> {
        // The name after an `in` need not be in reach.
        let formulas = claim.leaves().into_iter().flat_map(|leaf| match leaf {
            Claim::Member(values, _) => values.iter().collect(),
            _ => leaf.formulas(),
        });
        for site in self.sites(&formulas.collect::<Vec<_>>(), limit.is_per_line)? {
            let mut here = self.at(site, limit.is_per_line);
            let (condition, positions) =
                (here.condition(limit.place, claim, true)?, here.must_look_back);
            self.note_positions(positions);
            self.push_condition(site.0, condition);
            self.imply_in_rows(limit, claim, site)?;
        }
        Ok(())
    }

    /// A limit such as `a[1] < a[n]` is checked after its array. So that it is met as the array is
    /// drawn, it is also implied for the row with the last of its positions.
    fn imply_in_rows(
        &mut self,
        limit: &Constraint<'a>,
        claim: &Claim<'a>,
        site: Site,
    ) -> Result<()> {
        let mut elements = Vec::new();
        for formula in claim.formulas() {
            formula.any(&mut |part| {
                elements
                    .extend(matches!(part.form, Form::Element(_)).then(|| part.parts().to_vec()));
                false
            });
        }
        let reads = elements.iter().map(|it| Ok(self.names.0[self.names.find(&it[0])?].reads[0]));
        let Some(row) = reads.collect::<Result<Vec<_>>>()?.into_iter().max() else { return Ok(()) };
        if self.grammar.field_at(site.0).is_some() || self.grammar.blocks[row.1].parent != site.1 {
            return Ok(());
        }
        let (first_new, names) = (self.grammar.rules.len(), &self.names);
        elements.retain(|it| names.find(&it[0]).is_ok_and(|it| names.0[it].reads[0].1 == row.1));
        let index = Expr::Slot(self.grammar.repeat(row.1).index);
        let mut here = self.at(row, limit.is_per_line);
        here.is_implied = true;
        let positions = elements.iter().map(|it| here.whole(&it[1])).collect::<Result<Vec<_>>>();
        let last = positions.ok().and_then(|all| all.into_iter().reduce(|a, b| a.with(Op::Max, b)));
        // Some of its names may not be in reach in the rows.
        if let Some((last, Ok(condition))) =
            last.map(|last| (last, here.condition(limit.place, claim, true)))
        {
            let is_other = Condition::compare(index, Unequal, last);
            self.push_condition(row.0, Condition::Any(vec![is_other, condition]));
        }
        self.grammar.rules[first_new..].iter_mut().for_each(|rule| rule.role = Role::Implied);
        Ok(())
    }

    fn add_disjoint(&mut self, limit: &Constraint<'a>, [a, b]: &[Formula<'a>; 2]) -> Result<()> {
        if a == b {
            return Err(limit.place.mistake("a name comes twice; write each once"));
        }
        for (value, other) in [(a, b), (b, a)] {
            self.is_string(value)?;
            let [asked, earlier] = [self.names.find(value)?, self.names.find(other)?];
            for site in self.names.0[asked].reads.clone() {
                if self.names.0[earlier].may_precede(&self.grammar, site) {
                    let is_among = self.at(site, false).is_among(value, other)?;
                    self.push_condition(site.0, is_among.negated());
                }
            }
        }
        self.check_size(limit.place)
    }

    fn add_comparison(
        &mut self,
        limit: &Constraint<'a>,
        sides: [&Formula<'a>; 2],
        relation: Relation,
    ) -> Result<()> {
        if !sides.iter().any(|side| side.has_name()) {
            let comparison = self.at((0, FILE), false).comparison(sides, relation)?;
            let never = || limit.place.mistake("nothing satisfies this; check its numbers");
            return comparison.holds(&[]).filter(|&holds| holds).map(drop).ok_or_else(never);
        }
        let looks_back = |part: &Formula<'_>| {
            matches!(part.form, Form::Element(_) | Form::Previous(_) | Form::Extreme(..))
        };
        if sides.iter().any(|side| side.any(&mut &looks_back)) {
            let lists = sides.map(|side| vec![side.clone()]);
            return self.add_condition(limit, &Claim::Chain(lists.into(), vec![relation]));
        }
        for site in self.sites(&sides, limit.is_per_line)? {
            let comparison = self.at(site, limit.is_per_line).comparison(sides, relation)?;
            let lengths = [&comparison.left, &comparison.right].map(|side| match *side {
                Expr::Slot(slot) => {
                    self.grammar.fingerprinted(slot).map(|(field, _)| Expr::Slot(field.slot))
                }
                _ => None,
            });
            if let ([Some(left), Some(right)], Equal) = (lengths, relation) {
                self.grammar.imply(site.1, self.latest_limit(), left, Equal, right);
            }
            // Too many cases show as soon as one more begins.
            let count = self.grammar.repeat(self.grammar.cases).rows;
            if let Some((AtMost | Relation::Below, Expr::Constant(_))) = comparison.range_on(count)
            {
                self.push(self.grammar.case_steps().start - 1, Test::Compare(comparison.clone()));
            }
            self.push(site.0, Test::Compare(comparison));
        }
        Ok(())
    }

    /// A statement's "sum of n" is over all cases, where `sum(n)` would be just n.
    fn refuse_sum_of_one(&mut self, formula: &Formula<'a>) -> Result<()> {
        match &formula.form {
            Form::Sum(term, false) if !matches!(term.form, Form::Measure(Measure::Count(_), _)) => {
                let sites = self.sites(&[term], false)?;
                let is_once_a_case = |&(_, block): &Site| {
                    self.grammar.encloses(self.grammar.cases, block)
                        && !self.is_repeated(block, Scope::Case)
                };
                if matches!(self.grammar.ending, Ending::Single)
                    || !sites.iter().all(is_once_a_case)
                {
                    return Ok(());
                }
                Err(formula.place.mistake(format!(
                    "a case has just one {0}; write total({0}) for the sum over all cases",
                    term.text
                )))
            }
            Form::Sum(..) | Form::Extreme(..) => Ok(()),
            _ => formula.parts().iter().try_for_each(|it| self.refuse_sum_of_one(it)),
        }
    }
}
