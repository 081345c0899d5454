//! A grammar's expressions and conditions, in C++.
//!
//! A negation stands only on a single claim. So where a claim that cannot be computed is false, a
//! whole condition is true just where `validate` finds that it holds.

use super::code::{Binding, Code, Joint};
use super::function::{Function, Holder};
use super::spelling;
use super::support::Part;
use crate::grammar::{Comparison, Condition, Expr, INFINITY, Int, NumberSet, Op, Pattern};
use crate::grammar::{Question, Relation, Slot, ValueKind, fingerprint};

/// Whether a condition may be neither true nor false.
pub fn may_be_undecided(condition: &Condition) -> bool {
    match condition {
        Condition::In(_, NumberSet::Primes, _) => true,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(may_be_undecided),
        _ => condition.any(&mut |part| match part {
            Expr::Binary(Op::Divide | Op::Remainder, sides) => {
                sides[1].constant().is_none_or(|it| it == 0)
            }
            Expr::Binary(op, _) => !matches!(op, Op::Min | Op::Max | Op::Gcd),
            _ => false,
        }),
    }
}

impl Function<'_> {
    pub fn constant(&mut self, value: Int) -> Code {
        let digits = match i64::try_from(value.unsigned_abs()) {
            Ok(_) => spelling::digits(value),
            Err(_) => self.using(Part::Big, spelling::digits(value.max(-INFINITY)) + "_big"),
        };
        if value < 0 { Code::atom(digits).after('-') } else { Code::atom(digits) }
    }

    pub fn expression(&mut self, expr: &Expr) -> Code {
        match expr {
            Expr::Constant(value) => self.constant(*value),
            Expr::Slot(slot) => self.slot(*slot),
            Expr::Abs(inner) => {
                let call = format!("abs({})", self.exact(inner));
                self.using(Part::Arithmetic, Code::atom(call))
            }
            Expr::Binary(op, sides) => self.binary(*op, sides),
            Expr::Holds(condition) => self.when(condition, &Expr::Constant(1)),
            Expr::When(it) => self.when(&it.0, &it.1),
            Expr::Least(_) | Expr::Most(_) => Code::atom("Int(NO_VALUE)"),
        }
    }

    /// An expression whose type is `Int`, even if it is a constant.
    fn exact(&mut self, expr: &Expr) -> Code {
        let code = self.expression(expr);
        if expr.constant().is_some() { Code::atom(format!("Int({code})")) } else { code }
    }

    fn when(&mut self, condition: &Condition, value: &Expr) -> Code {
        let mut otherwise = Code::atom("Int(0)");
        if may_be_undecided(condition) {
            let fails = self.condition(&condition.clone().negated());
            otherwise = fails.choose(&otherwise, &Code::atom("Int(NO_VALUE)"));
        }
        self.condition(condition).choose(&self.exact(value), &otherwise)
    }

    fn binary(&mut self, op: Op, [left, right]: &[Expr; 2]) -> Code {
        self.parts.insert(Part::Arithmetic);
        let a = if right.constant().is_some() { self.exact(left) } else { self.expression(left) };
        let b = self.expression(right);
        let call = |name: &str| Code::atom(format!("{name}({a}, {b})"));
        match op {
            Op::Subtract if *left == Expr::Constant(0) => b.after('-'),
            Op::Add => a.with("+", Binding::Sum, &b),
            Op::Subtract => a.with("-", Binding::Sum, &b),
            Op::Multiply => a.with("*", Binding::Product, &b),
            Op::Divide => a.with("/", Binding::Product, &b),
            Op::Remainder => a.with("%", Binding::Product, &b),
            Op::Power => self.using(Part::Power, call("power")),
            Op::Gcd => self.using(Part::Gcd, call("gcd")),
            Op::Min => call("min"),
            Op::Max => call("max"),
        }
    }

    /// The value of a slot. Where the grammar has a string's fingerprint, this is the string itself.
    pub fn slot(&mut self, slot: Slot) -> Code {
        let grammar = self.grammar;
        if let Some(flag) = self.flag(slot) {
            return Code::atom(format!("Int({flag})"));
        }
        if let Some(field) = grammar.fields.iter().find(|field| field.slots().contains(&slot)) {
            let name = self.field_name(field);
            return Code::atom(match &field.kind {
                ValueKind::Real { decimals, .. } if *decimals == slot => format!("{name}.decimals"),
                ValueKind::Text(_) if field.slot == slot => format!("len({name})"),
                ValueKind::Text(text) => match text.counts.iter().find(|it| it.1 == slot) {
                    Some((class, _)) => {
                        format!("{}.count_in({name})", self.characters(&field.name, class))
                    }
                    None => name,
                },
                _ => name,
            });
        }
        // Only the rules of a lookup's own step use its answer, so it needs no variable.
        let lookup = self.lookups.iter().copied().find(|it| [it.slot, it.count].contains(&slot));
        if let Some((lookup, Question::Back(places))) = lookup.map(|it| (it, &it.question)) {
            let earlier = self.earlier(lookup.store);
            return Code::atom(match lookup.slot == slot {
                true => format!("{earlier}.back({})", self.expression(places)),
                false => format!("{earlier}.count()"),
            });
        }
        let name = &grammar.slots[slot].name;
        let subject = if lookup.is_some_and(|it| it.count == slot) { "values for " } else { "" };
        let scale = scale_note(grammar.slots[slot].scale);
        let declare = |name: &str| format!("Int {name};{scale}");
        Code::atom(self.variable(Holder::Slot(slot), &format!("{subject}{name}"), declare))
    }

    /// Whether [`slot`](Self::slot) gives a string.
    pub fn is_string(&self, slot: Slot) -> bool {
        let lookup = self
            .lookups
            .iter()
            .find(|it| it.slot == slot && matches!(it.question, Question::Back(_)));
        let source = lookup.map_or(slot, |it| self.grammar.stores[it.store].slot);
        self.grammar.fingerprinted(source).is_some()
    }

    /// For a slot that holds 1 or 0, what makes it 1.
    fn flag(&mut self, slot: Slot) -> Option<Code> {
        if let Some(lookup) = self.lookups.iter().copied().find(|it| it.slot == slot)
            && let Question::Has(value) = lookup.question
        {
            let members = self.members(lookup.store);
            return Some(Code::atom(format!("{members}.has({})", self.slot(value))));
        }
        let field = self.grammar.string_in(slot)?;
        let (pattern, _) = field.kind.as_text()?.patterns.iter().find(|it| it.1 == slot)?;
        Some(match pattern {
            Pattern::Words(_) => self.matches(field, pattern),
            _ => Code::atom(self.match_variable(field, slot)),
        })
    }

    pub fn condition(&mut self, condition: &Condition) -> Code {
        match condition {
            Condition::Compare(comparison) => self.comparison(comparison),
            Condition::In(value, NumberSet::Listed(values), is_in) => {
                self.listed(value, values, *is_in)
            }
            Condition::In(value, NumberSet::Primes, is_in) => {
                let test = if *is_in { "is_prime" } else { "is_not_prime" };
                let call = format!("{test}({})", self.expression(value));
                self.using(Part::Prime, Code::atom(call))
            }
            Condition::All(parts) => {
                Code::join(Joint::And, parts.iter().map(|it| self.condition(it)))
            }
            Condition::Any(parts) => {
                Code::join(Joint::Or, parts.iter().map(|it| self.condition(it)))
            }
        }
    }

    /// Whether `value` is in a list or, without `is_in`, whether it is not.
    pub fn listed(&mut self, value: &Expr, list: &[Int], is_in: bool) -> Code {
        let each = list.iter().map(|&it| Condition::equals(value.clone(), it));
        let any = Condition::Any(each.collect());
        self.condition(&if is_in { any } else { any.negated() })
    }

    pub fn comparison(&mut self, comparison: &Comparison) -> Code {
        let Comparison { left, relation, right } = comparison;
        if comparison.slots().is_empty() {
            return Code::atom((comparison.holds(&[]) == Some(true)).to_string());
        }
        match (left, relation, right) {
            (Expr::Holds(condition), Relation::Equal, Expr::Constant(1)) => {
                return self.condition(condition);
            }
            (&Expr::Slot(slot), Relation::Equal | Relation::Unequal, Expr::Constant(1)) => {
                if let Some(flag) = self.flag(slot) {
                    return if *relation == Relation::Equal { flag } else { flag.after('!') };
                }
            }
            _ => {}
        }
        let operator = match relation {
            Relation::Below => "<",
            Relation::AtMost => "<=",
            Relation::Equal => "==",
            Relation::Unequal => "!=",
            Relation::AtLeast => ">=",
            Relation::Above => ">",
        };
        self.side(left, right).with(operator, Binding::Comparison, &self.side(right, left))
    }

    /// One side of a comparison with `other`. Beside a string, a constant stands for a word.
    fn side(&mut self, expr: &Expr, other: &Expr) -> Code {
        let is_meant = |word: &&String| {
            matches!(*other, Expr::Slot(slot) if self.is_string(slot))
                && expr.constant() == Some(fingerprint(word.as_bytes()))
        };
        match self.grammar.compared_words.iter().find(is_meant) {
            Some(word) => Code::atom(spelling::word(word)),
            None => self.expression(expr),
        }
    }
}

/// What follows the line that declares a real.
pub fn scale_note(scale: u32) -> String {
    if scale == 0 { String::new() } else { format!("  // times 10^{scale}") }
}
