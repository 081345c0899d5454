//! Where a limit is checked: at the step that reads its last name. A sum counts as a name too.

use super::compiler::{Compiler, Site};
use super::lower::sum_name;
use super::names::{Meaning, Named};
use crate::description::{Form, Formula, Result};
use crate::grammar::{Ending, Expr, FILE, Int, Interval, Scope, Step, Sum, Test};

impl<'a> Compiler<'a> {
    /// Adds the names and sums of a formula to `found`. A new sum gets its rules here.
    fn mention(
        &mut self,
        formula: &Formula<'a>,
        is_per_line: bool,
        found: &mut Vec<usize>,
    ) -> Result<()> {
        match &formula.form {
            Form::Name(_) => found.push(self.names.find(formula)?),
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
    pub fn sites(&mut self, formulas: &[&Formula<'a>], is_per_line: bool) -> Result<Vec<Site>> {
        let mut found = Vec::new();
        formulas.iter().try_for_each(|formula| self.mention(formula, is_per_line, &mut found))?;
        let named: Vec<_> = found.into_iter().map(|index| &self.names.0[index]).collect();
        let values = named.iter().filter(|it| it.meaning != Meaning::Row);
        let mut sites: Vec<Site> = values.flat_map(|it| it.reads.clone()).collect();
        sites.sort_unstable();
        sites.dedup();
        let (place, all) = (formulas[0].place, sites.clone());
        sites.retain(|&site| named.iter().all(|it| it.read_for(&self.grammar, site).is_some()));
        // A line of a `one of` that has all the names must get the limit too.
        let line = |site: &Site| self.grammar.line_around(site.1);
        let missed = all.iter().rfind(|&site| {
            let is_there = |it: &&Named| {
                it.read_for(&self.grammar, *site).is_some()
                    || it.reads.iter().any(|read| line(read) == line(site))
            };
            line(site).is_some()
                && sites.iter().all(|kept| line(kept) != line(site))
                && named.iter().all(is_there)
        });
        let last = missed.or(all.last()).copied();
        if !sites.is_empty() && missed.is_none() {
            return self.check_size(place).map(|()| sites);
        }
        let is_last = |it: &&&Named| last.is_some_and(|last| it.reads.contains(&last));
        let lost = named
            .iter()
            .find(|it| last.is_none_or(|last| it.read_for(&self.grammar, last).is_none()));
        Err(place.mistake(match (lost, named.iter().find(is_last)) {
            (Some(lost), Some(last)) if lost.meaning != Meaning::Row => {
                let advice = "compare single values, or read both in one array or repeat";
                format!("{} is not in reach when {} is read; {advice}", lost.name, last.name)
            }
            (Some(row), _) => format!("{} numbers rows; compare it with a value in them", row.name),
            _ => "this names no value; name one that the input has".to_owned(),
        }))
    }

    /// The steps at which a scope that holds `sites` has had all its values.
    pub fn ends(&self, sites: &[Site], scope: Scope) -> Vec<Site> {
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
            let step = (from..grammar.steps.len()).find(is_end).unwrap_or(grammar.last_mark());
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
        let (limit, steps) = (self.latest_limit(), ends.iter().map(|end| end.0).collect());
        self.grammar.sums.push(Sum {
            slot,
            scope,
            limit,
            terms: Vec::new(),
            ends: steps,
            parts: Vec::new(),
            cap: None,
        });
        for site in sites {
            let [each] = self.at(site, is_per_line).numbers([term])?;
            let bottom = each.bottom.constant().unwrap_or(0);
            let scale = (0..=38).find(|&scale| bottom > 0 && Int::pow(10, scale) % bottom == 0);
            let scale = scale.ok_or_else(|| {
                term.place.mistake("this sum cannot be kept exactly; multiply instead of dividing")
            })?;
            self.grammar.slots[slot].scale = scale;
            let scaled = each.top * Expr::Constant(Int::pow(10, scale) / bottom);
            self.grammar.sums[sum].terms.push((site.1, scaled.clone()));
            self.push(site.0, Test::Add(sum, scaled));
        }
        ends.iter().for_each(|end| self.push(end.0, Test::CloseSum(sum)));
        Ok(self.names.add(&name, slot, Meaning::Sum, ends))
    }
}
