//! Limits, as the rules that check them.

use super::{BlockId, Class, Comparison, Expr, Int, Interval, Lookup, Pattern, Slot};

/// An index into [`Grammar::limits`](super::Grammar::limits).
pub type LimitId = usize;

/// One thing to do for a limit, after a step.
#[derive(Clone, Debug)]
pub struct Rule {
    pub step: usize,
    pub test: Test,
    pub limit: LimitId,
    pub role: Role,
    /// Whether it is about the number of cases or a total, which `--any-count` lifts.
    pub is_about_count: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It needs only what a cursor holds, so chunks can be checked in parallel.
    Local,
    /// It needs earlier values, so it is checked in file order.
    Ordered,
    /// It follows from the others, and serves only to narrow ranges.
    Implied,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Compare(Comparison),
    /// The slot has one of these values, which are sorted.
    Among(Slot, Vec<Int>),
    /// The step's string has only these characters.
    Characters(Class),
    /// The step's string is one of these.
    Words(Vec<String>),
    /// The step's string matches this.
    Matches(Pattern),
    /// Adds a term to the sum with this index.
    Add(usize, Expr),
    /// Puts that sum in its slot, and starts it afresh.
    CloseSum(usize),
    /// Adds the latest tuple to the collection with this index.
    Insert(usize),
    /// Checks that collection as a whole, and empties it.
    CloseCollection(usize),
    /// Adds a value to the store with this index.
    Store(usize, Expr),
    LookUp(Lookup),
    /// Empties that store.
    CloseStore(usize),
}

impl Test {
    pub fn is_about_store(&self) -> bool {
        matches!(self, Self::Store(..) | Self::LookUp(_) | Self::CloseStore(_))
    }

    /// The range that this keeps `slot` in, if no other value has a say.
    pub fn fixed_range(&self, slot: Slot) -> Option<Interval> {
        let Self::Compare(comparison) = self else { return None };
        let (relation, bound) = comparison.range_on(slot)?;
        Some(relation.allows(Interval::only(bound.constant()?)))
    }

    /// The slots whose ranges it can narrow.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Compare(comparison) => comparison.slots(),
            Self::Among(slot, _) => vec![*slot],
            Self::LookUp(lookup) => lookup.slots(),
            _ => Vec::new(),
        }
    }
}

/// What one sum or collection covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Line,
    /// One case, or the header.
    Case,
    File,
}

/// A `sum`, `count` or `total`.
#[derive(Clone, Debug)]
pub struct Sum {
    pub slot: Slot,
    pub scope: Scope,
    pub limit: LimitId,
    /// What is added, and in which block.
    pub terms: Vec<(BlockId, Expr)>,
    /// The steps at which it is complete.
    pub ends: Vec<usize>,
    /// For each block from a term's out to the sum's own, the slot for what one row of it adds.
    pub parts: Vec<(BlockId, Slot)>,
    /// If no term is negative, the most that it may reach on the way, and which limit says so.
    pub cap: Option<(Int, LimitId)>,
}

impl Sum {
    pub fn part(&self, block: BlockId) -> Option<Slot> {
        self.parts.iter().find(|part| part.0 == block).map(|part| part.1)
    }
}
