//! `sum`, `count`, `total`, and `min` and `max` of one term, to rules.

use super::compiler::{Compiler, Site};
use super::lower::sum_name;
use super::names::Meaning;
use crate::description::{Form, Formula, Result};
use crate::grammar::Relation::{AtLeast, AtMost, Equal};
use crate::grammar::{Condition, Expr, FILE, Int, Interval, Lookup, Op, Question, Scope, Slot};
use crate::grammar::{Store, Sum, Test};

impl<'a> Compiler<'a> {
    /// Adds the rules that work `whole` out, and returns its index among the names.
    pub fn add_aggregate(&mut self, whole: &Formula<'a>, is_per_line: bool) -> Result<usize> {
        let scope = match (&whole.form, is_per_line) {
            (Form::Sum(_, true), _) => Scope::File,
            (_, true) => Scope::Line,
            _ => Scope::Case,
        };
        let sites = self.sites(&[&whole.parts()[0]], is_per_line)?;
        let ends = self.ends(&sites, scope);
        let is_around = |&block: &usize| ends.iter().all(|end| self.grammar.encloses(block, end.1));
        let block = self.grammar.outward(ends[0].1).find(is_around).unwrap_or(FILE);
        let slot = self.grammar.add_slot(whole.text.to_owned(), block, Interval::ALL);
        let terms =
            sites.iter().map(|&site| Ok((site, self.term(whole, site, slot, is_per_line)?)));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        match whole.form {
            Form::Extreme(op, _) => self.add_extreme(op, slot, scope, &terms, &ends),
            _ => self.add_sum(slot, scope, terms, &ends),
        }
        Ok(self.names.add(&sum_name(whole, is_per_line), slot, Meaning::Sum, ends))
    }

    /// The term of `whole` at a site, in the scale that this gives to `slot`.
    fn term(
        &mut self,
        whole: &Formula<'a>,
        site: Site,
        slot: Slot,
        is_per_line: bool,
    ) -> Result<Expr> {
        let (term, mut here) = (&whole.parts()[0], self.at(site, is_per_line));
        let [each] = here.numbers([term])?;
        let (guards, skips, positions) =
            (Condition::All(here.guards), here.skips, here.must_look_back);
        self.note_positions(positions);
        let bottom = each.bottom.constant().unwrap_or(0);
        let scale = (0..=38).find(|&scale| bottom > 0 && Int::pow(10, scale) % bottom == 0);
        let scale = scale.ok_or_else(|| {
            term.place.mistake("this sum cannot be kept exactly; multiply instead of dividing")
        })?;
        self.grammar.slots[slot].scale = scale;
        guards.into_tests().into_iter().for_each(|test| self.push(site.0, test));
        let scaled = each.top * Expr::Constant(Int::pow(10, scale) / bottom);
        match whole.form {
            _ if skips.is_empty() => Ok(scaled),
            Form::Sum(..) => Ok(Expr::When(Box::new((Condition::Any(skips).negated(), scaled)))),
            _ => Err(whole.place.mistake(format!("not every row has a value for {term}; limit it by itself, which covers each that has"))),
        }
    }

    fn add_sum(&mut self, slot: Slot, scope: Scope, terms: Vec<(Site, Expr)>, ends: &[Site]) {
        let sum = self.grammar.sums.len();
        self.grammar.sums.push(Sum {
            slot,
            scope,
            limit: self.latest_limit(),
            terms: terms.iter().map(|(site, term)| (site.1, term.clone())).collect(),
            ends: ends.iter().map(|end| end.0).collect(),
            parts: Vec::new(),
            cap: None,
        });
        terms.into_iter().for_each(|(site, term)| self.push(site.0, Test::Add(sum, term)));
        ends.iter().for_each(|end| self.push(end.0, Test::CloseSum(sum)));
    }

    fn add_extreme(
        &mut self,
        op: Op,
        slot: Slot,
        scope: Scope,
        terms: &[(Site, Expr)],
        ends: &[Site],
    ) {
        let (question, relation) =
            if op == Op::Min { (Question::Least, AtLeast) } else { (Question::Greatest, AtMost) };
        let (store, limit, name) =
            (self.grammar.stores.len(), self.latest_limit(), self.grammar.slots[slot].name.clone());
        let (blocks, value) =
            (terms.iter().map(|(site, _)| site.1).collect::<Vec<_>>(), &terms[0].1);
        let each = match *value {
            Expr::Slot(alone) => alone,
            _ => self.grammar.add_slot(name.clone(), blocks[0], Interval::ALL),
        };
        self.grammar.stores.push(Store::new(value.clone(), each, blocks, scope));
        for (site, term) in terms {
            self.push(site.0, Test::Store(store, term.clone()));
            if *term != Expr::Slot(each) && site.1 == terms[0].0.1 {
                self.grammar.imply(site.1, limit, Expr::Slot(each), Equal, term.clone());
            }
            self.grammar.imply(site.1, limit, term.clone(), relation, Expr::Slot(slot));
        }
        let count = self.grammar.add_slot(name, self.grammar.slots[slot].block, Interval::from(0));
        for end in ends {
            let question = question.clone();
            self.push(end.0, Test::LookUp(Lookup { store, count, latest: None, question, slot }));
            self.push(end.0, Test::CloseStore(store));
        }
    }
}
