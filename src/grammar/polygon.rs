//! Whether points bound a simple or a convex polygon, exactly, in n log n time.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use super::Int;

pub type Point = [Int; 2];

/// The high and the low half of a product.
fn wide_product(a: u128, b: u128) -> (u128, u128) {
    let halves = |value: u128| (value >> 64, value & u128::from(u64::MAX));
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let first = halves(a_high * b_low + halves(a_low * b_low).0);
    let second = halves(a_low * b_high + first.1);
    (a_high * b_high + first.0 + second.0, a.wrapping_mul(b))
}

/// `Greater` if the way from `a` over `b` to `c` turns left, and `Equal` if they are in line.
pub fn turn(a: Point, b: Point, c: Point) -> Ordering {
    // A product of two differences can need 256 bits and a sign.
    let product = |x: Int, y: Int| {
        let size = wide_product(x.abs_diff(a[0]), y.abs_diff(a[1]));
        (x.cmp(&a[0]) as i8 * y.cmp(&a[1]) as i8, size)
    };
    match (product(b[0], c[1]), product(c[0], b[1])) {
        ((-1, left), (-1, right)) => right.cmp(&left),
        (left, right) => left.cmp(&right),
    }
}

/// A side, with its lesser end first. It starts at the point with its `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Side {
    ends: [Point; 2],
    index: usize,
}

impl Side {
    fn new(points: &[Point], index: usize) -> Self {
        let (a, b) = (points[index], points[(index + 1) % points.len()]);
        Self { ends: [a.min(b), a.max(b)], index }
    }

    fn turn_to(self, point: Point) -> Ordering {
        turn(self.ends[0], self.ends[1], point)
    }

    fn touches(self, other: Self) -> bool {
        let is_astride = |line: Self, side: Self| {
            let [a, b] = side.ends.map(|end| line.turn_to(end));
            a != b || a == Equal
        };
        let overlaps = self.ends[0] <= other.ends[1] && other.ends[0] <= self.ends[1];
        overlaps && is_astride(self, other) && is_astride(other, self)
    }
}

/// From below to above, where the later of the two starts.
impl Ord for Side {
    fn cmp(&self, other: &Self) -> Ordering {
        if (self.ends[0], self.index) < (other.ends[0], other.index) {
            return other.cmp(self).reverse();
        }
        let [start, end] = self.ends.map(|end| other.turn_to(end));
        start.then(end).then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Side {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Why different `points` bound no simple polygon, if they do not.
pub fn flaw_in_simple(points: &[Point]) -> Option<String> {
    let count = points.len();
    if count < 3 {
        return Some("a polygon needs 3 points".to_owned());
    }
    let before = |at: usize| (at + count - 1) % count;
    let doubles_back = |&at: &usize| {
        let (a, b, c) = (points[before(at)], points[at], points[(at + 1) % count]);
        turn(a, b, c) == Equal && (a < b) == (c < b)
    };
    if let Some(at) = (0..count).find(doubles_back) {
        return Some(format!("the boundary turns back on itself at point {}", at + 1));
    }
    let [a, b] = meeting_sides(points)?;
    Some(format!("the sides that start at points {} and {} meet", a.min(b) + 1, a.max(b) + 1))
}

/// Sweeps a line over the points. Two sides that meet are next to each other on it before they do.
fn meeting_sides(points: &[Point]) -> Option<[usize; 2]> {
    let count = points.len();
    let meet = |a: Option<&Side>, b: Option<&Side>| {
        let (a, b) = a.zip(b)?;
        let are_joined = [1, count - 1].contains(&a.index.abs_diff(b.index));
        (!are_joined && a.touches(*b)).then_some([a.index, b.index])
    };
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by_key(|&at| points[at]);
    let mut crossed = BTreeSet::new();
    for at in order {
        let mut sides = [(at + count - 1) % count, at].map(|index| Side::new(points, index));
        // A side that ends here leaves before one that starts here comes.
        sides.sort_by_key(|side| side.ends[0]);
        for side in sides {
            let below = crossed.range(..side).next_back();
            let above = crossed.range((Excluded(side), Unbounded)).next();
            let starts = side.ends[0] == points[at];
            let found = match starts {
                true => meet(below, Some(&side)).or_else(|| meet(above, Some(&side))),
                false => meet(below, above),
            };
            if found.is_some() {
                return found;
            }
            let _ = if starts { crossed.insert(side) } else { crossed.remove(&side) };
        }
    }
    None
}

/// Why different `points` bound no strictly convex polygon counter-clockwise, if they do not.
pub fn flaw_in_convex(points: &[Point]) -> Option<String> {
    let count = points.len();
    if count < 3 {
        return Some("a polygon needs 3 points".to_owned());
    }
    let mut least_ones = 0;
    for at in 0..count {
        let (a, b, c) = (points[(at + count - 1) % count], points[at], points[(at + 1) % count]);
        match turn(a, b, c) {
            Less => return Some(format!("the boundary turns clockwise at point {}", at + 1)),
            Equal => return Some(format!("point {} is in line with its neighbours", at + 1)),
            Greater => least_ones += usize::from(b < a && b < c),
        }
    }
    (least_ones > 1).then(|| format!("the boundary goes round {least_ones} times"))
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::plain::{is_convex_polygon, is_simple_polygon};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(3_000))]

        /// A small grid has many points in line. Stretching it to the ends of 128 bits changes nothing.
        #[test]
        fn the_sweep_agrees_with_comparing_all_pairs(
            tried in prop::collection::vec(([-3..=3 as Int, -3..=3 as Int], any::<usize>()), 3..24),
            stretch in prop::sample::select(vec![1, Int::pow(10, 20) + 1, Int::MAX / 3]),
        ) {
            let plain = |points: &[Point]| points.iter().map(|it| it.map(|it| it as i64).to_vec()).collect::<Vec<_>>();
            // A point stays only if the polygon is still simple, so that large ones come about.
            let mut points: Vec<Point> = Vec::new();
            for (point, place) in tried {
                if points.contains(&point) {
                    continue;
                }
                let at = place % (points.len() + 1);
                points.insert(at, point);
                let stretched: Vec<Point> = points.iter().map(|it| it.map(|it| it * stretch)).collect();
                let is_simple = is_simple_polygon(&plain(&points));
                prop_assert_eq!(flaw_in_simple(&stretched).is_none(), is_simple, "{:?}", points);
                prop_assert_eq!(flaw_in_convex(&stretched).is_none(), is_convex_polygon(&plain(&points)));
                if !is_simple && points.len() > 2 {
                    points.remove(at);
                }
            }
        }
    }
}
