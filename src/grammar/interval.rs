//! Ranges of integers, and arithmetic on them that never leaves out a possible result.

/// What limits compute in. It holds any product of two 64-bit values.
pub type Int = i128;

/// Stands for "no bound", and for any magnitude too large to hold.
pub const INFINITY: Int = Int::MAX;

/// The integers from `min` to `max`. It is empty if `min` is above `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: Int,
    pub max: Int,
}

impl Interval {
    pub const ALL: Self = Self::new(-INFINITY, INFINITY);
    pub const I64: Self = Self::new(i64::MIN as Int, i64::MAX as Int);
    pub const EMPTY: Self = Self::new(INFINITY, -INFINITY);

    pub const fn new(min: Int, max: Int) -> Self {
        Self { min, max }
    }

    pub const fn only(value: Int) -> Self {
        Self::new(value, value)
    }

    pub const fn from(min: Int) -> Self {
        Self::new(min, INFINITY)
    }

    pub const fn up_to(max: Int) -> Self {
        Self::new(-INFINITY, max)
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub fn is_bounded(self) -> bool {
        self.min > -INFINITY && self.max < INFINITY
    }

    /// Its one value, if it has just one.
    pub fn single(self) -> Option<Int> {
        (self.min == self.max && self.is_bounded()).then_some(self.min)
    }

    #[inline(always)]
    pub fn contains(self, value: Int) -> bool {
        self.min <= value && value <= self.max
    }

    /// The least interval with all of these sorted values that it has.
    pub fn ends_among(self, values: &[Int]) -> Self {
        let from = values.partition_point(|&value| value < self.min);
        let left = &values[from..values.partition_point(|&value| value <= self.max).max(from)];
        left.first().zip(left.last()).map_or(Self::EMPTY, |(&min, &max)| Self::new(min, max))
    }

    /// The greatest common divisors of one of its values and one of `other`.
    pub fn gcd(self, other: Self) -> Self {
        let (a, b) = (self.abs(), other.abs());
        match a.single().zip(b.single()).and_then(|(a, b)| super::Op::Gcd.apply(a, b)) {
            Some(only) => Self::only(only),
            None if a.min > 0 && b.min > 0 => Self::new(1, a.max.min(b.max)),
            None => Self::new(0, a.max.max(b.max)),
        }
    }

    /// How far `max` is above `min`.
    pub fn span(self) -> Int {
        self.max.saturating_sub(self.min)
    }

    /// The nearest value to `value`, if this is not empty.
    pub fn clamp(self, value: Int) -> Int {
        value.max(self.min).min(self.max)
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.min.min(other.min), self.max.max(other.max)),
        }
    }

    pub fn negated(self) -> Self {
        Self::new(self.max.saturating_neg(), self.min.saturating_neg())
    }

    pub fn abs(self) -> Self {
        self.intersect(Self::from(0)).hull(self.negated().intersect(Self::from(0)))
    }

    pub fn plus(self, other: Self) -> Self {
        let add = |a: Int, b: Int, endless| match a == endless || b == endless {
            true => endless,
            false => a.saturating_add(b).max(-INFINITY),
        };
        Self::new(add(self.min, other.min, -INFINITY), add(self.max, other.max, INFINITY))
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, |a, b| a.saturating_mul(b).max(-INFINITY))
    }

    /// Quotients rounded toward 0, as in C.
    pub fn over(self, divisors: Self) -> Self {
        let part = |divisors: Self| match divisors.is_empty() {
            true => Self::EMPTY,
            false => self.corners(divisors, |a, b| match a.abs() == INFINITY {
                true => a * b.signum(),
                false => a / b,
            }),
        };
        let quotients = part(divisors.intersect(Self::from(1)));
        let quotients = quotients.hull(part(divisors.intersect(Self::up_to(-1))));
        if divisors.is_bounded() { quotients } else { quotients.hull(Self::only(0)) }
    }

    /// Remainders with the sign of the dividend, as in C.
    pub fn remainder(self, divisors: Self) -> Self {
        if let Some((value, divisor)) = self.single().zip(divisors.single()) {
            return value.checked_rem(divisor).map_or(Self::EMPTY, Self::only);
        }
        let most = divisors.abs().minus(Self::only(1)).max;
        self.hull(Self::only(0)).intersect(Self::new(-most, most))
    }

    pub fn power(self, exponents: Self) -> Self {
        let exponents = exponents.intersect(Self::from(0));
        if exponents.is_empty() {
            return Self::EMPTY;
        }
        let raise = |base: Int, exponent: Int| base.saturating_pow(exponent.min(128) as u32);
        let sizes = self.abs().corners(exponents, raise);
        match exponents.single() {
            _ if self.min >= 0 => sizes,
            Some(exponent) if exponent % 2 == 0 => sizes,
            Some(_) if self.max < 0 => sizes.negated(),
            _ => sizes.hull(sizes.negated()),
        }
    }

    /// The values whose product with one of `factors` may be in this interval.
    pub fn before_times(self, factors: Self) -> Self {
        if factors.contains(0) && self.contains(0) {
            return Self::ALL;
        }
        let by_positive = |products: Self, factors: Self| {
            let Self { min: least, max: most } = factors.intersect(Self::from(1));
            if least > most {
                return Self::EMPTY;
            }
            let ceiling = |top: Int| match top {
                INFINITY => INFINITY,
                _ => top.div_euclid(if top >= 0 { least } else { most }),
            };
            Self::new(-ceiling(products.negated().max), ceiling(products.max))
        };
        by_positive(self, factors).hull(by_positive(self.negated(), factors.negated()))
    }

    /// The range of a function that only rises or only falls in each argument.
    fn corners(self, other: Self, function: impl Fn(Int, Int) -> Int) -> Self {
        let ends = |a| Self::only(function(a, other.min)).hull(Self::only(function(a, other.max)));
        ends(self.min).hull(ends(self.max))
    }
}
