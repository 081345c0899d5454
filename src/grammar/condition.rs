//! Comparisons and their like, joined by "and" and "or". A negation stands on a single claim.

use std::sync::Arc;

use super::{Comparison, Expr, Int, Relation, Test};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Compare(Comparison),
    /// Whether the value is in the set, or with `false`, whether it is not.
    In(Expr, NumberSet, bool),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NumberSet {
    /// Sorted.
    Listed(Arc<[Int]>),
    Primes,
}

impl NumberSet {
    /// `None` for a number that is too large to tell.
    pub fn contains(&self, value: Int) -> Option<bool> {
        match self {
            Self::Listed(values) => Some(values.binary_search(&value).is_ok()),
            Self::Primes if value < 2 => Some(false),
            Self::Primes => u64::try_from(value).ok().map(|it| machine_prime::is_prime(it)),
        }
    }
}

impl Condition {
    pub fn compare(left: Expr, relation: Relation, right: Expr) -> Self {
        Self::Compare(Comparison::new(left, relation, right))
    }

    /// `expr == value`
    pub fn equals(expr: Expr, value: Int) -> Self {
        Self::compare(expr, Relation::Equal, Expr::Constant(value))
    }

    pub fn negated(self) -> Self {
        let each = |parts: Vec<Self>| parts.into_iter().map(Self::negated).collect();
        match self {
            Self::Compare(it) => Self::compare(it.left, it.relation.negated(), it.right),
            Self::In(value, set, is_in) => Self::In(value, set, !is_in),
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
        }
    }

    /// `None` if that depends on a part that cannot be computed.
    pub fn holds(&self, slots: &[Int]) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Compare(comparison) => return comparison.holds(slots),
            Self::In(value, set, is_in) => {
                return Some(set.contains(value.value(slots)?)? == *is_in);
            }
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut otherwise = Some(!decisive);
        for part in parts {
            match part.holds(slots) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => otherwise = None,
            }
        }
        otherwise
    }

    /// Whether `test` holds for any expression within it.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        match self {
            Self::Compare(it) => it.left.any(test) || it.right.any(test),
            Self::In(value, ..) => value.any(test),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.any(test)),
        }
    }

    /// The same, with `change` made to each of its outermost expressions.
    pub fn map(&self, change: &dyn Fn(&Expr) -> Expr) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.map(change)).collect();
        match self {
            Self::Compare(it) => Self::compare(change(&it.left), it.relation, change(&it.right)),
            Self::In(value, set, is_in) => Self::In(change(value), set.clone(), *is_in),
            Self::All(parts) => Self::All(each(parts)),
            Self::Any(parts) => Self::Any(each(parts)),
        }
    }

    /// The tests that together say this. Plain comparisons stay plain, since those go fastest.
    pub fn into_tests(self) -> Vec<Test> {
        match self {
            Self::Compare(comparison) => vec![Test::Compare(comparison)],
            Self::In(Expr::Slot(slot), NumberSet::Listed(values), true) => {
                vec![Test::Among(slot, values.to_vec())]
            }
            Self::All(parts) => parts.into_iter().flat_map(Self::into_tests).collect(),
            Self::Any(mut parts) if parts.len() == 1 => parts.remove(0).into_tests(),
            other => {
                let holds = Expr::Holds(Box::new(other));
                vec![Test::Compare(Comparison::new(holds, Relation::Equal, Expr::Constant(1)))]
            }
        }
    }
}
