//! `a[i]`, `prev(a)`, `u in name` and arrays that are compared by position, to questions to stores.

use super::conditions::not_read;
use super::lower::Lowering;
use super::names::{Meaning, Named};
use crate::description::{Form, Formula, Result};
use crate::grammar::Relation::{AtLeast, AtMost};
use crate::grammar::{Condition, Expr, Grammar, Interval, Lookup, Question, Role, Scope};
use crate::grammar::{Slot, Store, Test};

/// Which of a name's values a formula means.
pub enum Which {
    Latest,
    /// The one so many places before the latest, and how a message calls it.
    Back(Expr, String),
}

impl<'c> Lowering<'c> {
    /// The name in a formula that is a name, an element or a `prev`, and the value meant.
    pub fn locate(&mut self, formula: &Formula<'_>) -> Result<(&'c Named, Which)> {
        let name = formula.parts().first().unwrap_or(formula);
        let named = &self.names.0[self.names.find(name)?];
        let places = match &formula.form {
            Form::Element(parts) => self.places_to_element(formula, named, &parts[1])?,
            Form::Previous(_) => self.places_to_previous(name)?,
            _ => match named.by_position(self.grammar, self.here) {
                Some((count, index)) => count.clone() - Expr::Slot(index),
                None => return self.reach(name).map(|_| (named, Which::Latest)),
            },
        };
        Ok((named, Which::Back(places, formula.to_string())))
    }

    /// That value of `slot`, which is one of the name's.
    pub fn value(&mut self, named: &Named, slot: Slot, which: Which) -> Slot {
        match which {
            Which::Latest => slot,
            Which::Back(places, name) => self.ask(named, slot, Question::Back(places), name).slot,
        }
    }

    fn places_to_element(
        &mut self,
        whole: &Formula<'_>,
        named: &Named,
        position: &Formula<'_>,
    ) -> Result<Expr> {
        let name = &named.name;
        let (block, repeat) = named.only_repeat(self.grammar).ok_or_else(|| {
            whole.place.mistake(format!(
                "{name} has no positions; only a value that each row of one array or repeat has can be numbered"
            ))
        })?;
        let (count, index) = (repeat.count.clone(), repeat.index);
        let position = self.whole(position)?;
        let last = if named.is_complete_at(self.grammar, self.here) {
            count
        } else if self.grammar.encloses(block, self.here.1) {
            let last = match named.read_for(self.grammar, self.here) {
                Some(_) => Expr::Slot(index),
                None => Expr::Slot(index) - Expr::Constant(1),
            };
            self.must_look_back.push((position.clone(), last.clone()));
            last
        } else {
            return Err(whole
                .place
                .mistake(format!("{name} is not read before this; name earlier values")));
        };
        for (relation, end) in [(AtLeast, Expr::Constant(1)), (AtMost, last.clone())] {
            let guard = Condition::compare(position.clone(), relation, end);
            self.guards.extend((!self.guards.contains(&guard)).then_some(guard));
        }
        Ok(last - position)
    }

    fn places_to_previous(&mut self, name: &Formula<'_>) -> Result<Expr> {
        let (named, block) = self.reach(name)?;
        let repeats: Vec<_> =
            self.grammar.repeats_around(block).map(|(it, repeat)| (it, repeat.index)).collect();
        let number = match repeats[..] {
            _ if !matches!(named.meaning, Meaning::Field(_)) => return Err(not_read(name)),
            [(own, index), ..] if own == block && named.reads.len() == 1 => index,
            // Only some rows have it, so its values are counted.
            [_] => {
                self.ask(
                    named,
                    named.slot,
                    Question::Back(Expr::Constant(1)),
                    format!("prev({name})"),
                )
                .count
            }
            [] => {
                return Err(name.place.mistake(format!(
                    "{name} is in no array or repeat, so no value is before it"
                )));
            }
            _ => {
                return Err(name.place.mistake(format!(
                    "not every row of its repeat has just one {name}, so the value before it is unclear"
                )));
            }
        };
        self.skip_where(number, 1);
        Ok(Expr::Constant(1))
    }

    /// Whether `value` is one that `name` has had.
    pub fn is_among(&mut self, value: &Formula<'_>, name: &Formula<'_>) -> Result<Condition> {
        let (asked, named) = (self.reach(value)?.0, &self.names.0[self.names.find(name)?]);
        if !matches!(named.meaning, Meaning::Field(_)) {
            return Err(not_read(name));
        } else if std::ptr::eq(asked, named) {
            return Err(value
                .place
                .mistake(format!("{name} is always among its own values; name another")));
        } else if !named.may_precede(self.grammar, self.here) {
            return Err(name
                .place
                .mistake(format!("{name} is not read before {value}; name earlier values")));
        }
        let (asked, source) = match (self.text_slot(asked, None), self.text_slot(named, None)) {
            (Some(asked), Some(source)) => (asked, source),
            (None, None)
                if self.grammar.slots[asked.slot].scale == self.grammar.slots[named.slot].scale =>
            {
                (asked.slot, named.slot)
            }
            _ => {
                return Err(value.place.mistake(format!(
                    "{value} and {name} are not of one kind; give them the same class or decimals"
                )));
            }
        };
        let lookup = self.ask(named, source, Question::Has(asked), format!("{value} in {name}"));
        Ok(Condition::equals(Expr::Slot(lookup.slot), 1))
    }

    /// The lookup for a question here on the values of `source`, which is made if it is new.
    fn ask(&mut self, named: &Named, source: Slot, question: Question, name: String) -> Lookup {
        let (grammar, (step, block)) = (&mut *self.grammar, self.here);
        let store = store_of(grammar, named, source);
        let mut usable =
            grammar.rules.iter().filter(|it| self.is_implied || it.role != Role::Implied);
        let known = usable.find_map(|rule| match &rule.test {
            Test::LookUp(it) if (rule.step, it.store, &it.question) == (step, store, &question) => {
                Some(it)
            }
            _ => None,
        });
        if let Some(known) = known {
            return known.clone();
        }
        let kept = &mut grammar.stores[store];
        let (own, scale) = match &question {
            Question::Back(places) => {
                let depth = places.constant().and_then(|it| usize::try_from(it + 1).ok());
                kept.depth = kept.depth.max(depth.unwrap_or(usize::MAX));
                (Interval::ALL, grammar.slots[source].scale)
            }
            _ => {
                kept.is_asked_by_value = true;
                (Interval::new(0, 1), 0)
            }
        };
        let count =
            grammar.add_slot(format!("the number of {}", named.name), block, Interval::from(0));
        let slot = grammar.add_slot(name, block, own);
        grammar.slots[slot].scale = scale;
        let latest = named.read_for(grammar, self.here).map(|_| source);
        let lookup = Lookup { store, count, latest, question, slot };
        grammar.add_rule(step, Test::LookUp(lookup.clone()), grammar.limits.len() - 1);
        lookup
    }
}

/// The store for the values of `source` in a case or the header, which is made if it is new.
fn store_of(grammar: &mut Grammar, named: &Named, source: Slot) -> usize {
    if let Some(known) =
        grammar.stores.iter().position(|it| it.slot == source && it.is_looked_into())
    {
        return known;
    }
    let (index, limit) = (grammar.stores.len(), grammar.limits.len() - 1);
    let blocks: Vec<_> = named.reads.iter().map(|read| read.1).collect();
    let scope = if grammar.encloses(grammar.cases, blocks[0]) { Scope::Case } else { Scope::File };
    grammar
        .stores
        .push(Store { depth: 1, ..Store::new(Expr::Slot(source), source, blocks, scope) });
    named
        .reads
        .iter()
        .for_each(|read| grammar.add_rule(read.0, Test::Store(index, Expr::Slot(source)), limit));
    if scope == Scope::Case {
        grammar.add_rule(grammar.case_steps().end - 1, Test::CloseStore(index), limit);
    }
    index
}
