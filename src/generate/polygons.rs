//! The corners of simple and of convex polygons.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::shapes;
use crate::grammar::polygon::{Point, flaw_in_convex, turn};
use crate::grammar::{Int, Interval};
use crate::task::Random;

/// The widest that a convex polygon is drawn. It leaves room to weigh steps by the other axis.
const MAX_SPAN: Int = 1 << 96;

/// Puts different points in an order in which they bound a simple polygon, unless all are in line.
pub fn arrange(random: &mut Random, points: &mut [Point]) {
    let is_transposed = random.one_in(2);
    let transpose = |points: &mut [Point]| {
        points.iter_mut().filter(|_| is_transposed).for_each(|it| it.reverse())
    };
    transpose(points);
    points.sort_unstable();
    if let [first, rest @ ..] = points
        && let Some(&last) = rest.last()
    {
        if random.one_in(2) { as_fan(*first, rest) } else { as_two_chains(*first, last, rest) }
    }
    transpose(points);
    if random.one_in(2) {
        points.reverse();
    }
    points.rotate_left(random.below(points.len().max(1) as u64) as usize);
}

/// Orders sorted points by their angle around the least of all.
fn as_fan(centre: Point, points: &mut [Point]) {
    points.sort_by(|&a, &b| turn(centre, b, a));
    // The way back along the last ray runs inward.
    let last = points[points.len() - 1];
    let ray = points.partition_point(|&it| turn(centre, it, last) != Ordering::Equal);
    points[ray..].reverse();
}

/// Orders sorted points to go out on one side of the line from `first` to `last`, and back on the other.
fn as_two_chains(first: Point, last: Point, points: &mut [Point]) {
    let side = points.iter().map(|&it| turn(first, last, it)).find(|it| it.is_ne());
    let is_on_way_back = |point: &Point| Some(turn(first, last, *point)) == side;
    points.sort_by_key(is_on_way_back);
    let turning = points.partition_point(|it| !is_on_way_back(it));
    points[turning..].reverse();
}

/// The corners of a strictly convex polygon within `ranges`, counter-clockwise, if so many fit.
pub fn convex(random: &mut Random, ranges: [Interval; 2], count: usize) -> Option<Vec<Point>> {
    let spans = ranges.map(|range| range.span().min(MAX_SPAN));
    let is_convex =
        |corners: &Vec<Point>| corners.len() == count && flaw_in_convex(corners).is_none();
    let tries = if count < 64 { 16 } else { 1 };
    let free = (0..tries).map(|_| corners(random_sides(random, spans, count))).find(is_convex);
    let mut corners = free.or_else(|| crowded(random, spans, count))?;
    corners.rotate_left(random.below(count as u64) as usize);
    let shifts = [0, 1].map(|axis| {
        let ends =
            corners.iter().fold(Interval::EMPTY, |all, it| all.hull(Interval::only(it[axis])));
        shapes::uniform(
            random,
            Interval::new(ranges[axis].min - ends.min, ranges[axis].max - ends.max),
        )
    });
    Some(corners.iter().map(|it| [0, 1].map(|axis| it[axis] + shifts[axis])).collect())
}

/// The corners that `sides`, which add up to nothing, give in the order of their directions.
fn corners(mut sides: Vec<Point>) -> Vec<Point> {
    const ORIGIN: Point = [0, 0];
    sides.retain(|&side| side != ORIGIN);
    sides.sort_by(|&a, &b| (a < ORIGIN).cmp(&(b < ORIGIN)).then(turn(ORIGIN, b, a)));
    let mut at = ORIGIN;
    sides
        .iter()
        .map(|side| {
            at = [at[0] + side[0], at[1] + side[1]];
            at
        })
        .collect()
}

/// Valtr's method: on each axis, go through random places from the least to the greatest and back.
fn random_sides(random: &mut Random, spans: [Int; 2], count: usize) -> Vec<Point> {
    let [across, mut up] = spans.map(|span| {
        let mut places: Vec<Int> =
            (0..count).map(|_| shapes::uniform(random, Interval::new(0, span))).collect();
        places.sort_unstable();
        let (mut way, back): (Vec<Int>, Vec<Int>) = places.iter().partition(|_| random.one_in(2));
        way.extend(back.iter().rev());
        (0..count).map(|at| way[(at + 1) % count] - way[at]).collect::<Vec<_>>()
    });
    random.shuffle(&mut up);
    across.into_iter().zip(up).map(Into::into).collect()
}

/// Some corners of the polygon whose sides are the shortest steps in different directions.
fn crowded(random: &mut Random, spans: [Int; 2], count: usize) -> Option<Vec<Point>> {
    let cost = |[x, y]: Point| x * spans[1] + y * spans[0];
    // The sum of two neighbouring directions is the shortest step between them.
    let between = |a: Point, b: Point| Reverse((cost(a) + cost(b), a, b));
    let mut waiting = BinaryHeap::from([between([1, 0], [0, 1])]);
    let (mut steps, mut used, mut next) = (Vec::new(), [0, 0], vec![[1, 0], [0, 1]]);
    while steps.len() < count {
        let Some(step) = next.pop() else {
            let Reverse((_, a, b)) = waiting.pop()?;
            let [x, y] = [a[0] + b[0], a[1] + b[1]];
            waiting.extend([between(a, [x, y]), between([x, y], b)]);
            next.extend([[x, y], [x, -y]]);
            continue;
        };
        let more = [0, 1].map(|axis| used[axis] + step[axis].abs());
        if more[0] > spans[0] || more[1] > spans[1] {
            break;
        }
        used = more;
        steps.push(step);
    }
    let stretch = [0, 1].map(|axis| spans[axis] / used[axis].max(1));
    let sides = steps
        .iter()
        .flat_map(|it| [1, -1].map(|sign| [0, 1].map(|axis| sign * it[axis] * stretch[axis])));
    let mut corners = corners(sides.collect());
    let mut is_kept: Vec<bool> = (0..corners.len()).map(|at| at < count).collect();
    random.shuffle(&mut is_kept);
    corners.retain(|_| is_kept.pop() == Some(true));
    (corners.len() == count).then_some(corners)
}
