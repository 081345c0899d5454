//! Claims, to conditions at one step.

use std::sync::Arc;

use super::lower::Lowering;
use super::names::Meaning;
use super::{kinds, patterns};
use crate::description::{Claim, Form, Formula, Result, SourcePlace, WrittenWord};
use crate::grammar::Relation::{Equal, Unequal};
use crate::grammar::{Class, Comparison, Condition, Expr, Int, Interval, NumberSet, Pattern};
use crate::grammar::{Relation, Slot, ValueKind};

/// The most patterns, classes and lists of words that conditions may ask of one string.
const MAX_PATTERNS: usize = 64;

impl Lowering<'_> {
    /// What it takes for `claim` to be true or, without `holds`, to be false.
    pub fn condition(
        &mut self,
        place: SourcePlace<'_>,
        claim: &Claim<'_>,
        holds: bool,
    ) -> Result<Condition> {
        let join = |parts, is_all| {
            if is_all == holds { Condition::All(parts) } else { Condition::Any(parts) }
        };
        let mut parts = Vec::new();
        let mut add = |this: &mut Self, part: Condition| {
            parts.push(this.guarded(if holds { part } else { part.negated() }));
        };
        match claim {
            Claim::All(claims) | Claim::Any(claims) => {
                let parts = claims.iter().map(|part| self.condition(place, part, holds));
                return Ok(join(parts.collect::<Result<_>>()?, matches!(claim, Claim::All(_))));
            }
            Claim::If(claims) => {
                let premise = self.condition(place, &claims[0], !holds)?;
                return Ok(join(vec![premise, self.condition(place, &claims[1], holds)?], false));
            }
            Claim::Chain(..) => {
                for (left, relation, right) in claim.comparisons() {
                    let part = match (&left.form, relation, &right.form) {
                        (Form::Name(_), Unequal, Form::Word(word))
                            if self.string(left)?.is_some() =>
                        {
                            self.matches(left, Pattern::Words(vec![word.clone()]))?.negated()
                        }
                        _ => Condition::Compare(self.comparison([left, right], relation)?),
                    };
                    add(self, part);
                }
            }
            Claim::Collection { .. } | Claim::Disjoint(_) | Claim::Time(_) | Claim::Memory(_) => {
                return Err(place.mistake(format!(
                    "{claim} cannot be a part of \"or\" or \"if\"; give it a line of its own"
                )));
            }
            Claim::Member(values, name) => {
                for value in values {
                    let part = self.is_among(value, name)?;
                    add(self, part);
                }
            }
            _ => {
                for subject in claim.formulas() {
                    let part = self.claim_on(subject, claim)?;
                    add(self, part);
                }
            }
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts, true) })
    }

    /// `condition`, and that each position that it asks for exists. Where it has no `prev`, `min` or
    /// `max` to compare, it holds.
    fn guarded(&mut self, condition: Condition) -> Condition {
        let condition = match self.guards.is_empty() {
            true => condition,
            false => Condition::All(self.guards.drain(..).chain([condition]).collect()),
        };
        match self.skips.is_empty() {
            true => condition,
            false => Condition::Any(self.skips.drain(..).chain([condition]).collect()),
        }
    }

    /// Skips the comparison that is being read wherever `slot` is `value`.
    pub fn skip_where(&mut self, slot: Slot, value: Int) {
        let skip = Condition::equals(Expr::Slot(slot), value);
        self.skips.extend((!self.skips.contains(&skip)).then_some(skip));
    }

    /// A claim that is made of each of several subjects, for one of them.
    fn claim_on(&mut self, subject: &Formula<'_>, claim: &Claim<'_>) -> Result<Condition> {
        let place = subject.place;
        if let Claim::Prime(_) = claim {
            return Ok(Condition::In(self.whole(subject)?, NumberSet::Primes, true));
        }
        let named = self.reach(subject)?.0;
        let text = match named.meaning {
            Meaning::Field(field) => self.grammar.fields[field].kind.as_text(),
            _ => None,
        };
        let regular = |pattern: &str, class: &Class| {
            let required = text.and_then(|it| it.required.iter().find_map(Pattern::as_automaton));
            let class = text.map_or(class.clone(), |text| text.class.and(class));
            Ok(Pattern::Regular(Arc::new(patterns::automaton(place, pattern, &class, required)?)))
        };
        let pattern = match claim {
            Claim::Words(_, words) if text.is_none() => return self.is_listed(subject, words),
            Claim::Words(_, words) => Pattern::Words(kinds::texts(words)),
            Claim::Characters(_, set) => regular(".+", &set.into())?,
            Claim::Matches(_, pattern) => regular(pattern, &Class::default())?,
            _ => Pattern::Balanced,
        };
        self.matches(subject, pattern)
    }

    fn is_listed(&mut self, name: &Formula<'_>, words: &[WrittenWord]) -> Result<Condition> {
        let number = self.number(name)?;
        let values = kinds::integers(words).zip(number.bottom.constant());
        let (values, unit) = values.ok_or_else(|| not_read(name))?;
        let mut values: Vec<Int> = values.iter().map(|value| value.saturating_mul(unit)).collect();
        values.sort_unstable();
        values.dedup();
        Ok(Condition::In(number.top, NumberSet::Listed(values.into()), true))
    }

    /// Gives a string a slot that says whether it matches.
    fn matches(&mut self, name: &Formula<'_>, pattern: Pattern) -> Result<Condition> {
        let (named, new) = (self.reach(name)?.0, self.grammar.slots.len());
        let Meaning::Field(field) = named.meaning else { return Err(not_read(name)) };
        let ValueKind::Text(text) = &mut self.grammar.fields[field].kind else {
            return Err(not_read(name));
        };
        let flag = text.patterns.iter().find(|it| it.0 == pattern).map_or(new, |it| it.1);
        if flag == new && text.patterns.len() == MAX_PATTERNS {
            return Err(name
                .place
                .mistake("over 64 conditions on one string, the most for a name"));
        } else if flag == new {
            text.patterns.push((pattern, flag));
            let block = self.grammar.slots[named.slot].block;
            self.grammar.add_slot(named.name.clone(), block, Interval::new(0, 1));
        }
        Ok(Condition::equals(Expr::Slot(flag), 1))
    }

    pub fn comparison(
        &mut self,
        [left, right]: [&Formula<'_>; 2],
        relation: Relation,
    ) -> Result<Comparison> {
        if let (Some(a), Some(b), Equal | Unequal) =
            (self.string(left)?, self.string(right)?, relation)
        {
            return Ok(Comparison::new(a, relation, b));
        }
        let [a, b] = self.numbers([left, right])?;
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
}

pub fn not_read(name: &Formula<'_>) -> crate::description::Mistake {
    name.place.mistake(format!("{} is not read from the file; limit a value that is", name.text))
}
