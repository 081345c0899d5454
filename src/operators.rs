//! What a limit can say of values, in a description and in a grammar alike.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Gcd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Below,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Above,
}

/// What holds of all of a name's values together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    Sorted,
    Increasing,
    Distinct,
    Permutation,
    Simple,
    Connected,
    Tree,
    Acyclic,
    Polygon,
    Convex,
}

impl Property {
    pub fn is_graph(self) -> bool {
        (Self::Simple..=Self::Acyclic).contains(&self)
    }

    pub fn is_polygon(self) -> bool {
        self >= Self::Polygon
    }

    /// The least rise from one value to the next, if it orders them.
    pub fn rise(self) -> Option<i128> {
        (self <= Self::Increasing).then_some(i128::from(self == Self::Increasing))
    }
}
