//! The lines of a `limits` section.

use std::time::Duration;

use super::{CharacterSet, Formula, Property, Relation, SourcePlace, WrittenWord};

/// One line of a `limits` section.
#[derive(Clone, Debug)]
pub struct Constraint<'a> {
    pub place: SourcePlace<'a>,
    pub text: &'a str,
    pub claim: Claim<'a>,
    pub is_per_line: bool,
}

impl PartialEq for Constraint<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.claim == other.claim && self.is_per_line == other.is_per_line
    }
}

impl<'a> From<Claim<'a>> for Constraint<'a> {
    fn from(claim: Claim<'a>) -> Self {
        Self { place: SourcePlace::default(), text: "", claim, is_per_line: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim<'a> {
    /// Lists of expressions, with a relation between each two.
    Chain(Vec<Vec<Formula<'a>>>, Vec<Relation>),
    Characters(Vec<Formula<'a>>, CharacterSet),
    Words(Vec<Formula<'a>>, Vec<WrittenWord>),
    /// Strings, and a regular expression.
    Matches(Vec<Formula<'a>>, String),
    Balanced(Vec<Formula<'a>>),
    Prime(Vec<Formula<'a>>),
    /// Each is among the values of the name.
    Member(Vec<Formula<'a>>, Formula<'a>),
    Disjoint(Box<[Formula<'a>; 2]>),
    /// Two or more claims, joined by `and`.
    All(Vec<Claim<'a>>),
    /// Two or more claims, joined by `or`.
    Any(Vec<Claim<'a>>),
    /// `if` the first `then` the second.
    If(Box<[Claim<'a>; 2]>),
    Collection {
        property: Property,
        vertices: Option<Box<[Formula<'a>; 2]>>,
        names: Vec<Formula<'a>>,
    },
    Time(Duration),
    Memory(u64),
}

impl<'a> Claim<'a> {
    /// The claims that `and`, `or` or `if` joins into this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::If(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The claims within this one that have no parts.
    pub fn leaves(&self) -> Vec<&Self> {
        match self.parts() {
            [] => vec![self],
            parts => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The claims that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Every formula that stands in it or in its parts, in the order written.
    pub fn formulas(&self) -> Vec<&Formula<'a>> {
        match self {
            Self::Chain(lists, _) => lists.iter().flatten().collect(),
            Self::Characters(names, _)
            | Self::Words(names, _)
            | Self::Matches(names, _)
            | Self::Balanced(names)
            | Self::Prime(names) => names.iter().collect(),
            Self::Member(values, name) => values.iter().chain([name]).collect(),
            Self::Disjoint(names) => names.iter().collect(),
            Self::Collection { vertices, names, .. } => {
                vertices.iter().flat_map(|ends| ends.iter()).chain(names).collect()
            }
            _ => self.parts().iter().flat_map(Self::formulas).collect(),
        }
    }

    /// As [`formulas`](Self::formulas), to change them.
    pub fn formulas_mut(&mut self) -> Vec<&mut Formula<'a>> {
        match self {
            Self::Chain(lists, _) => lists.iter_mut().flatten().collect(),
            Self::Characters(names, _)
            | Self::Words(names, _)
            | Self::Matches(names, _)
            | Self::Balanced(names)
            | Self::Prime(names) => names.iter_mut().collect(),
            Self::Member(values, name) => values.iter_mut().chain([name]).collect(),
            Self::Disjoint(names) => names.iter_mut().collect(),
            Self::Collection { vertices, names, .. } => {
                vertices.iter_mut().flat_map(|ends| ends.iter_mut()).chain(names).collect()
            }
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().flat_map(Self::formulas_mut).collect()
            }
            Self::If(parts) => parts.iter_mut().flat_map(Self::formulas_mut).collect(),
            Self::Time(_) | Self::Memory(_) => Vec::new(),
        }
    }

    /// Each comparison of a chain.
    pub fn comparisons(&self) -> impl Iterator<Item = (&Formula<'a>, Relation, &Formula<'a>)> {
        let (lists, relations) = match self {
            Self::Chain(lists, relations) => (&lists[..], &relations[..]),
            _ => (&[][..], &[][..]),
        };
        lists.windows(2).zip(relations).flat_map(|(pair, &relation)| {
            pair[0]
                .iter()
                .flat_map(move |left| pair[1].iter().map(move |right| (left, relation, right)))
        })
    }
}

impl Relation {
    /// The first spelling of each is printed. None is the start of a later one.
    pub const SPELLINGS: [(&str, Self); 14] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("≤", Self::AtMost),
        ("≥", Self::AtLeast),
        ("≦", Self::AtMost),
        ("≧", Self::AtLeast),
        ("⩽", Self::AtMost),
        ("⩾", Self::AtLeast),
        ("≠", Self::Unequal),
        ("<", Self::Below),
        (">", Self::Above),
        ("=", Self::Equal),
    ];
}

impl Property {
    pub const SPELLINGS: [(&str, Self); 10] = [
        ("distinct", Self::Distinct),
        ("increasing", Self::Increasing),
        ("sorted", Self::Sorted),
        ("permutation", Self::Permutation),
        ("tree", Self::Tree),
        ("simple", Self::Simple),
        ("connected", Self::Connected),
        ("acyclic", Self::Acyclic),
        ("polygon", Self::Polygon),
        ("convex", Self::Convex),
    ];
}
