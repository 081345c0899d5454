//! The words for a broken limit.

use super::Validator;
use crate::grammar::{
    Comparison, Expr, Fault, LimitId, Pattern, Property, Question, Relation, Rule, Slot, Stored,
    Test, ValueKind, Walk, wording,
};
use crate::text::quote::{brief, visible};

/// "a[3] = 7", "len(s) = 0" or "sum(a) = 12".
fn show(walk: &Walk<'_>, slot: Slot) -> String {
    let Walk { grammar, cursor, .. } = walk;
    let field = grammar.field_at(cursor.step).map(|field| &grammar.fields[field]);
    let (name, value) =
        (&grammar.slots[slot].name, wording::number(cursor.slots[slot], grammar.slots[slot].scale));
    let Some(field) = field.filter(|field| field.slots().contains(&slot)) else {
        let lookup = grammar.lookups().find(|it| it.slot == slot);
        let source = lookup.map_or(slot, |it| grammar.stores[it.store].slot);
        return match lookup.map(|it| &it.question) {
            Some(Question::Least | Question::Greatest)
                if cursor.slots[slot].abs() == Stored::NO_LEAST =>
            {
                format!("{name} of no values")
            }
            _ if grammar.string_in(source).is_some() => format!("the earlier {name}"),
            _ => format!("{name} = {value}"),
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

/// The words for a rule that only asks whether a value has come before. For any other rule,
/// replaces the `slots` that would mean nothing to a reader.
fn describe_lookup(
    walk: &Walk<'_>,
    comparison: &Comparison,
    slots: &mut Vec<Slot>,
) -> Option<String> {
    let (grammar, values) = (walk.grammar, &walk.cursor.slots);
    for lookup in grammar.lookups() {
        slots.retain(|&slot| slot != lookup.count);
        let (Question::Has(asked), Some(at)) =
            (&lookup.question, slots.iter().position(|&it| it == lookup.slot))
        else {
            continue;
        };
        if comparison.left == Expr::Slot(lookup.slot) {
            let name = &grammar.slots[grammar.stores[lookup.store].slot].name;
            let verb = if values[lookup.slot] == 1 { "is also" } else { "is not" };
            return Some(format!("{} {verb} among the values of {name}", show(walk, *asked)));
        }
        slots[at] = *asked;
    }
    let is_alone = slots.iter().all(|&slot| grammar.is_index(slot));
    slots.retain(|&slot| {
        is_alone || !matches!(comparison.left, Expr::Holds(_)) || !grammar.is_index(slot)
    });
    None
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
        if let Some(what) = describe_lookup(walk, comparison, &mut slots) {
            return what;
        }
        slots.sort_by_key(|slot| {
            (!own.contains(slot), !is_sum(slot), comparison.left != Expr::Slot(*slot), *slot)
        });
        slots.dedup();
        let slot = slots[0];
        let bound = comparison.bound_on(slot).filter(|_| grammar.string_in(slot).is_none());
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
