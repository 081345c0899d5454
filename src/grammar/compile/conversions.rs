//! The grammar's counterparts of the syntax tree's leaves.

use crate::description::{CharacterSet, Comparator, Operator, Predicate};
use crate::grammar::{Class, Op, Property, Relation};

impl From<&CharacterSet> for Class {
    fn from(written: &CharacterSet) -> Self {
        Self::of(|byte| written.0.iter().any(|range| range.contains(&byte)))
    }
}

impl From<Operator> for Op {
    fn from(written: Operator) -> Self {
        match written {
            Operator::Add => Self::Add,
            Operator::Subtract => Self::Subtract,
            Operator::Multiply => Self::Multiply,
            Operator::Divide => Self::Divide,
            Operator::Remainder => Self::Remainder,
            Operator::Power => Self::Power,
            Operator::Min => Self::Min,
            Operator::Max => Self::Max,
        }
    }
}

impl From<Comparator> for Relation {
    fn from(written: Comparator) -> Self {
        match written {
            Comparator::Below => Self::Below,
            Comparator::AtMost => Self::AtMost,
            Comparator::Equal => Self::Equal,
            Comparator::Unequal => Self::Unequal,
            Comparator::AtLeast => Self::AtLeast,
            Comparator::Above => Self::Above,
        }
    }
}

impl From<Predicate> for Property {
    fn from(written: Predicate) -> Self {
        match written {
            Predicate::Distinct => Self::Distinct,
            Predicate::Increasing => Self::Increasing,
            Predicate::Sorted => Self::Sorted,
            Predicate::Permutation => Self::Permutation,
            Predicate::Tree => Self::Tree,
            Predicate::Simple => Self::Simple,
            Predicate::Connected => Self::Connected,
        }
    }
}
