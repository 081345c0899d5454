//! `distinct`, `sorted`, `tree` and their like, to rules.

use super::compiler::{Compiler, Site};
use super::names::Meaning;
use crate::description::{Constraint, Formula, Result};
use crate::grammar::Relation::{AtLeast, AtMost};
use crate::grammar::{BlockId, Collection, Expr, FILE, Property, Scope, Slot, Step, Test};

impl<'a> Compiler<'a> {
    pub fn add_collection(
        &mut self,
        written: &Constraint<'a>,
        property: Property,
        vertices: Option<&[Formula<'a>; 2]>,
        names: &[Formula<'a>],
    ) -> Result<()> {
        let scope = if written.is_per_line { Scope::Line } else { Scope::Case };
        let sites = self.sites(&names.iter().collect::<Vec<_>>(), false)?;
        let ends =
            sites.iter().map(|&site| self.end_of_branch(site).filter(|_| scope == Scope::Case));
        let ends = ends.collect::<Option<Vec<_>>>().unwrap_or_else(|| self.ends(&sites, scope));
        let mut members = Vec::new();
        for &site in &sites {
            members = names
                .iter()
                .map(|name| self.member(name, site, property))
                .collect::<Result<_>>()?;
        }
        if !property.is_graph() && !sites.iter().any(|site| self.is_repeated(site.1, scope)) {
            let advice = match names {
                [a, b, ..] if !property.is_polygon() => {
                    format!("to compare single values write {} != {}", a.text, b.text)
                }
                _ => "name an array or a repeated value".to_owned(),
            };
            let outcome = if property.is_polygon() { "hold" } else { "fail" };
            let cause = format!("there is just one {}", names[0].text);
            return Err(written
                .place
                .mistake(format!("this could never {outcome}, as {cause}; {advice}")));
        } else if (1..members.len()).any(|at| members[..at].contains(&members[at])) {
            return Err(written.place.mistake("a name comes twice; write each once"));
        }
        // An edge's ends are checked as they are read, so the vertices must be known by then.
        for name in names {
            for read in self.names.0[self.names.find(name)?].reads.clone() {
                for end in vertices.into_iter().flatten() {
                    self.at(read, false).whole(end)?;
                }
            }
        }
        let mut end = self.at(ends[0], false);
        let vertices =
            vertices.map(|[first, last]| Ok([end.whole(first)?, end.whole(last)?])).transpose()?;

        let [blocks, homes] = [&sites, &ends].map(|all| all.iter().map(|site| site.1).collect());
        let (index, limit) = (self.grammar.collections.len(), self.latest_limit());
        let collection = Collection { property, members, vertices, scope, limit, blocks, homes };
        for site in sites {
            self.bound_members(&collection, site);
            self.push(site.0, Test::Insert(index));
        }
        ends.iter().for_each(|end| self.push(end.0, Test::CloseCollection(index)));
        self.grammar.collections.push(collection);
        Ok(())
    }

    /// The end of the block around `site` that a case has at most once, if it may have it not at
    /// all. A tree or a polygon in it is asked for only where it is there.
    fn end_of_branch(&self, site: Site) -> Option<Site> {
        let grammar = &self.grammar;
        let block =
            grammar.outward(site.1).find(|&it| grammar.repeats_around(it).next().is_none())?;
        let last = grammar.blocks[block].steps.end - 2;
        let is_branch =
            ![FILE, grammar.cases].contains(&block) && matches!(grammar.steps[last], Step::Mark);
        is_branch.then_some((last, block))
    }

    /// The slot that stands for a name in a tuple that is complete at `site`.
    fn member(&mut self, name: &Formula<'a>, site: Site, property: Property) -> Result<Slot> {
        let mut here = self.at(site, false);
        let (named, block) = here.reach(name)?;
        if block != site.1 || !matches!(named.meaning, Meaning::Field(_)) {
            return Err(name
                .place
                .mistake("the names of one tuple come from the same array or repeat"));
        }
        let value = match (here.string(name)?, property) {
            (Some(fingerprint), Property::Distinct) => fingerprint,
            (
                _,
                Property::Distinct
                | Property::Sorted
                | Property::Increasing
                | Property::Polygon
                | Property::Convex,
            ) => here.number(name)?.top,
            _ => here.whole(name)?,
        };
        Ok(value.slots()[0])
    }

    /// Whether one case or line may have several rows of `block`.
    pub fn is_repeated(&self, block: BlockId, scope: Scope) -> bool {
        self.grammar.repeats_around(block).any(|(_, it)| it.is_array() || scope != Scope::Line)
    }

    /// Keeps an edge's ends among the vertices, and a permutation's values from 1 to their number.
    fn bound_members(&mut self, collection: &Collection, site: Site) {
        let mut bounds = Vec::new();
        if let Some([first, last]) = &collection.vertices {
            bounds.extend([(AtLeast, first.clone()), (AtMost, last.clone())]);
        } else if collection.property == Property::Permutation {
            // Otherwise their number is known only at the end.
            let is_all = collection.homes == [self.grammar.blocks[site.1].parent];
            let repeat = self.grammar.as_repeat(site.1).filter(|_| is_all);
            bounds.push((AtLeast, Expr::Constant(1)));
            bounds.extend(repeat.map(|repeat| (AtMost, repeat.count.clone())));
        }
        for &member in &collection.members {
            let named = self.names.0.iter().find(|named| named.slot == member);
            let Some((step, _)) = named.and_then(|it| it.read_for(&self.grammar, site)) else {
                continue;
            };
            for (relation, bound) in &bounds {
                self.compare(step, Expr::Slot(member), *relation, bound.clone());
            }
        }
    }
}
