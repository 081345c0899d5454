//! Integer expressions over slots. Reals are scaled to integers before they get here.

use super::{Condition, Int, Interval, Op, Relation};

/// The index of a value that expressions can read: a field, a length, a row number or a sum.
pub type Slot = usize;

impl Op {
    /// The exact result, if there is one and it fits.
    pub fn apply(self, a: Int, b: Int) -> Option<Int> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            // Past this, only a base from -1 to 1 has a result, and it depends on the parity alone.
            Self::Power if b > 128 => a.checked_pow(128 + (b % 2) as u32),
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Gcd => Some(gcd(a.checked_abs()?, b.checked_abs()?)),
        }
        .filter(|&result| result != Int::MIN)
    }
}

fn gcd(a: Int, b: Int) -> Int {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Constant(Int),
    Slot(Slot),
    Abs(Box<Expr>),
    Binary(Op, Box<[Expr; 2]>),
    /// 1 if the condition holds, and otherwise 0.
    Holds(Box<Condition>),
    /// The value if the condition holds, and otherwise 0, even if there is no such value.
    When(Box<(Condition, Expr)>),
    /// The least value that a slot may still take. It has a range, but no value.
    Least(Slot),
    /// As `Least`, for the greatest.
    Most(Slot),
}

impl Expr {
    /// `self op other`, worked out now where that is possible.
    pub fn with(self, op: Op, other: Self) -> Self {
        match (self, op, other) {
            (Self::Constant(a), _, Self::Constant(b)) if op.apply(a, b).is_some() => {
                Self::Constant(op.apply(a, b).unwrap_or_default())
            }
            (Self::Constant(1), Op::Multiply, same) | (same, Op::Multiply, Self::Constant(1)) => {
                same
            }
            (a, _, b) => Self::Binary(op, Box::new([a, b])),
        }
    }

    pub fn abs(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(value.abs()),
            _ => Self::Abs(Box::new(self)),
        }
    }

    pub fn constant(&self) -> Option<Int> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// This as a slot plus a constant, if it is one.
    pub fn as_offset(&self) -> Option<(Slot, Int)> {
        match self {
            Self::Slot(slot) => Some((*slot, 0)),
            Self::Binary(op @ (Op::Add | Op::Subtract), sides) => match **sides {
                [Self::Slot(slot), Self::Constant(by)] => {
                    Some((slot, if *op == Op::Add { by } else { -by }))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The exact value. `None` means an overflow, a division by 0 or a negative exponent.
    #[inline(always)]
    pub fn value(&self, slots: &[Int]) -> Option<Int> {
        match *self {
            Self::Constant(value) => Some(value),
            Self::Slot(slot) => Some(slots[slot]),
            _ => self.compute(slots),
        }
    }

    fn compute(&self, slots: &[Int]) -> Option<Int> {
        match self {
            Self::Abs(inner) => inner.value(slots)?.checked_abs(),
            Self::Binary(op, sides) => op.apply(sides[0].value(slots)?, sides[1].value(slots)?),
            Self::Holds(condition) => condition.holds(slots).map(Int::from),
            Self::When(it) if it.0.holds(slots)? => it.1.value(slots),
            Self::When(_) => Some(0),
            _ => None,
        }
    }

    /// Whether `test` holds for this or any expression within it.
    pub fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Abs(inner) => inner.any(test),
                Self::Binary(_, sides) => sides.iter().any(|side| side.any(test)),
                Self::Holds(condition) => condition.any(test),
                Self::When(it) => it.0.any(test) || it.1.any(test),
                _ => false,
            }
    }

    /// Whether it reads the least or the greatest value that a slot may take.
    pub fn has_ends(&self) -> bool {
        self.any(&mut |part| matches!(part, Self::Least(_) | Self::Most(_)))
    }

    /// The same, with other slots in the place of some.
    pub fn renamed(&self, rename: &dyn Fn(Slot) -> Slot) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(*value),
            Self::Slot(slot) => Self::Slot(rename(*slot)),
            Self::Least(slot) => Self::Least(rename(*slot)),
            Self::Most(slot) => Self::Most(rename(*slot)),
            Self::Abs(inner) => inner.renamed(rename).abs(),
            Self::Binary(op, sides) => sides[0].renamed(rename).with(*op, sides[1].renamed(rename)),
            Self::When(it) => {
                Self::When(Box::new((it.0.map(&|part| part.renamed(rename)), it.1.renamed(rename))))
            }
            Self::Holds(it) => Self::Holds(Box::new(it.map(&|part| part.renamed(rename)))),
        }
    }

    /// The slots that it reads, with repeats.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.any(&mut |part| {
            if let Self::Slot(slot) | Self::Least(slot) | Self::Most(slot) = *part {
                slots.push(slot);
            }
            false
        });
        slots
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $op:ident) => {
        impl std::ops::$trait for Expr {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(Op::$op, other)
            }
        }
    };
}

operator!(Add, add, Add);
operator!(Sub, sub, Subtract);
operator!(Mul, mul, Multiply);

impl Relation {
    /// The same relation with its sides swapped.
    pub fn flipped(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Above => Self::Below,
            Self::Equal | Self::Unequal => self,
        }
    }

    /// The relation that holds just where this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
        }
    }

    /// The least interval of the values that stand in this relation to one of `others`.
    #[inline(always)]
    pub fn allows(self, others: Interval) -> Interval {
        match self {
            Self::Below => Interval::up_to(others.minus(Interval::only(1)).max),
            Self::AtMost => Interval::up_to(others.max),
            Self::Equal => others,
            Self::Unequal => Interval::ALL,
            Self::AtLeast => Interval::from(others.min),
            Self::Above => Interval::from(others.plus(Interval::only(1)).min),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
}

impl Comparison {
    pub fn new(left: Expr, relation: Relation, right: Expr) -> Self {
        Self { left, relation, right }
    }

    /// `None` if a side has no exact value.
    #[inline]
    pub fn holds(&self, slots: &[Int]) -> Option<bool> {
        let (left, right) = (self.left.value(slots)?, self.right.value(slots)?);
        Some(match self.relation {
            Relation::Below => left < right,
            Relation::AtMost => left <= right,
            Relation::Equal => left == right,
            Relation::Unequal => left != right,
            Relation::AtLeast => left >= right,
            Relation::Above => left > right,
        })
    }

    pub fn slots(&self) -> Vec<Slot> {
        [self.left.slots(), self.right.slots()].concat()
    }

    /// This as `slot relation expression`, if `slot` stands alone on one side and not on the other.
    pub fn bound_on(&self, slot: Slot) -> Option<(Relation, &Expr)> {
        let (relation, other) = match (&self.left, &self.right) {
            (alone, other) if *alone == Expr::Slot(slot) => (self.relation, other),
            (other, alone) if *alone == Expr::Slot(slot) => (self.relation.flipped(), other),
            _ => return None,
        };
        (!other.slots().contains(&slot)).then_some((relation, other))
    }

    /// As [`bound_on`](Self::bound_on), unless the relation leaves a gap.
    pub fn range_on(&self, slot: Slot) -> Option<(Relation, &Expr)> {
        self.bound_on(slot).filter(|&(relation, _)| relation != Relation::Unequal)
    }
}
