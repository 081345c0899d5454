//! The words for a broken limit.

use super::Validator;
use crate::grammar::{
    Comparison, Condition, Expr, Fault, Grammar, LimitId, Pattern, Property, Question, Relation,
    Rule, Slot, Test, ValueKind, Walk, wording,
};
use crate::text::quote::{brief, visible};

/// "a[3] = 7", "len(s) = 0" or "sum(a) = 12".
fn show(walk: &Walk<'_>, slot: Slot) -> String {
    let Walk { grammar, cursor, .. } = walk;
    let field = grammar.field_at(cursor.step).map(|field| &grammar.fields[field]);
    let (name, value) =
        (&grammar.slots[slot].name, wording::number(cursor.slots[slot], grammar.slots[slot].scale));
    let Some(field) = field.filter(|field| field.slots().contains(&slot)) else {
        return match is_string(grammar, slot) {
            true => format!("the earlier {name}"),
            false => format!("{name} = {value}"),
        };
    };
    let subject = wording::subject(grammar, cursor);
    match field.kind {
        ValueKind::Text(_) if slot == field.slot => format!("len({subject}) = {value}"),
        ValueKind::Text(_) => format!("{subject} = {}", brief(walk.value_text())),
        ValueKind::Real { decimals, .. } if slot == decimals => {
            format!("decimals({subject}) = {value}")
        }
        _ => format!("{subject} = {value}"),
    }
}

/// Whether a slot stands for what a string says, so that its number means nothing to a reader.
fn is_string(grammar: &Grammar, slot: Slot) -> bool {
    let earlier =
        grammar.lookups().find(|it| it.slot == slot && matches!(it.question, Question::Back(_)));
    grammar.string_in(earlier.map_or(slot, |it| grammar.stores[it.store].slot)).is_some()
}

/// The claims that keep a condition from holding, but for those that only say where it is skipped.
fn causes<'c>(walk: &Walk<'_>, condition: &'c Condition) -> Vec<&'c Condition> {
    let is_count =
        |slot| walk.grammar.is_index(slot) || walk.grammar.lookups().any(|it| it.count == slot);
    let is_skip = |part: &&Condition| matches!(part, Condition::Compare(Comparison { left: Expr::Slot(slot), relation: Relation::Equal, right: Expr::Constant(_) }) if is_count(*slot));
    match condition {
        Condition::All(parts) => {
            let broken = parts.iter().find(|it| it.holds(&walk.cursor.slots) != Some(true));
            broken.map_or(Vec::new(), |it| causes(walk, it))
        }
        Condition::Any(parts) => {
            let (last, others) = (parts.last(), parts.iter().rev().skip(1).rev());
            others.filter(|it| !is_skip(it)).chain(last).flat_map(|it| causes(walk, it)).collect()
        }
        single => vec![single],
    }
}

/// The words for a comparison that only asks whether a value has come before.
fn describe_membership(walk: &Walk<'_>, comparison: &Comparison) -> Option<String> {
    let grammar = walk.grammar;
    let lookup = grammar.lookups().find(|it| comparison.left == Expr::Slot(it.slot))?;
    let Question::Has(asked) = lookup.question else { return None };
    let name = &grammar.slots[grammar.stores[lookup.store].slot].name;
    let verb = if walk.cursor.slots[lookup.slot] == 1 { "is also" } else { "is not" };
    Some(format!("{} {verb} among the values of {name}", show(walk, asked)))
}

impl Validator<'_> {
    /// A fault at the step just taken, which quotes a limit.
    pub(super) fn fault(&self, walk: &Walk<'_>, limit: LimitId, what: String) -> Box<Fault> {
        let limit = &self.grammar.limits[limit];
        let quoted = format!(" (limit: {})", visible(limit.as_bytes()));
        let mut fault = match walk.cursor.is_between_cases(self.grammar) {
            true => {
                let fault = walk.fault_ahead(walk.tokens.span(walk.at).start, what + &quoted);
                Box::new(Fault { case: Some(walk.cursor.cases_done(self.grammar)), ..*fault })
            }
            false => walk.fault_behind(what + &quoted),
        };
        fault.limit = Some(limit.clone());
        fault
    }

    /// The fault for a rule that does not hold.
    #[cold]
    pub(super) fn complain(&self, walk: &Walk<'_>, rule: &Rule) -> Box<Fault> {
        let (grammar, slots) = (self.grammar, &walk.cursor.slots);
        let subject = || wording::subject(grammar, &walk.cursor);
        let mut offset = 0;
        let what = match &rule.test {
            Test::Compare(comparison) => self.describe_comparison(walk, comparison),
            Test::Characters(class) => {
                let text = walk.value_text();
                offset = text.iter().position(|&byte| !class.contains(byte)).unwrap_or(0);
                let len = text[offset..]
                    .utf8_chunks()
                    .next()
                    .and_then(|it| it.valid().chars().next())
                    .map_or(1, char::len_utf8);
                format!(
                    "{} has {} as its character {}",
                    subject(),
                    brief(&text[offset..offset + len]),
                    offset + 1
                )
            }
            Test::Among(slot, _) => format!("{} is not in the list", show(walk, *slot)),
            Test::Insert(collection) => {
                let collection = &grammar.collections[*collection];
                let values: Vec<String> =
                    collection.members.iter().map(|&slot| show(walk, slot)).collect();
                let flaw = match collection.property {
                    Property::Sorted => "is below the value before it",
                    Property::Increasing => "is not above the value before it",
                    Property::Tree | Property::Simple | Property::Acyclic
                        if slots[collection.members[0]] == slots[collection.members[1]] =>
                    {
                        "is a loop"
                    }
                    Property::Tree => "closes a cycle",
                    _ => "is there twice",
                };
                let edge = match collection.property {
                    property if property.is_graph() => "the edge ",
                    property if property.is_polygon() => "the point ",
                    _ => "",
                };
                format!("{edge}{} {flaw}", values.join(", "))
            }
            Test::Matches(pattern) => {
                let flaw = if *pattern == Pattern::Balanced {
                    "is not balanced"
                } else {
                    "does not match"
                };
                format!("{} = {} {flaw}", subject(), brief(walk.value_text()))
            }
            Test::Store(..) => {
                "a value cannot be computed: it overflows or divides by 0".to_owned()
            }
            Test::Add(..) => {
                "a term of the sum cannot be computed: it overflows or divides by 0".to_owned()
            }
            _ => format!("{} = {} is not in the list", subject(), brief(walk.value_text())),
        };
        let mut fault = self.fault(walk, rule.limit, what);
        fault.offset = fault.offset.map(|start| start + offset);
        if rule.is_about_count
            && !self.any_count
            && slots[grammar.case_count()] > 0
            && !fault.message.starts_with("found")
        {
            fault.message += ANY_COUNT;
        }
        fault
    }

    fn describe_comparison(&self, walk: &Walk<'_>, comparison: &Comparison) -> String {
        let (grammar, values) = (self.grammar, &walk.cursor.slots);
        let own = grammar
            .field_at(walk.cursor.step)
            .map_or(Vec::new(), |field| grammar.fields[field].slots());
        let is_sum = |slot: &Slot| grammar.sums.iter().any(|sum| sum.slot == *slot);
        let mut slots = comparison.slots();
        if let Expr::Holds(condition) = &comparison.left {
            let causes = causes(walk, condition);
            if let [Condition::Compare(only)] = causes[..]
                && !only.slots().is_empty()
            {
                return self.describe_comparison(walk, only);
            }
            let is_cause = |slot: &Slot| {
                causes.iter().any(|it| it.any(&mut |part| *part == Expr::Slot(*slot)))
            };
            if slots.iter().any(is_cause) {
                slots.retain(is_cause);
            }
        } else if let Some(what) = describe_membership(walk, comparison) {
            return what;
        }
        for lookup in grammar.lookups() {
            if let Question::Has(asked) = lookup.question {
                slots.iter_mut().filter(|it| **it == lookup.slot).for_each(|it| *it = asked);
            }
        }
        slots.sort_by_key(|slot| {
            (!own.contains(slot), !is_sum(slot), comparison.left != Expr::Slot(*slot), *slot)
        });
        slots.dedup();
        let slot = slots[0];
        let bound = comparison.bound_on(slot).filter(|_| !is_string(grammar, slot));
        if let Some((relation, bound)) = bound
            && let Some(value) = bound.value(values)
        {
            let verb = match relation {
                Relation::Below => "is not below",
                Relation::AtMost => "is above",
                Relation::Equal => "is not",
                Relation::Unequal => "is equal to",
                Relation::AtLeast => "is below",
                Relation::Above => "is not above",
            };
            let bound = match *bound {
                Expr::Slot(other) => show(walk, other),
                _ => wording::number(value, grammar.slots[slot].scale),
            };
            return format!("{} {verb} {bound}", show(walk, slot));
        }
        let mut shown: Vec<String> = slots.iter().map(|&slot| show(walk, slot)).collect();
        shown.dedup();
        let others = if shown.len() > 1 {
            format!(" with {}", shown[1..].join(", "))
        } else {
            String::new()
        };
        match comparison.holds(values) {
            Some(_) => format!("{}{others} is not allowed", shown[0]),
            None => format!(
                "{}{others} cannot be checked: the limit overflows or divides by 0",
                shown[0]
            ),
        }
    }
}

pub const ANY_COUNT: &str = "; --any-count lifts this limit";
