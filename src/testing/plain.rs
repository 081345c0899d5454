//! Limits, each with a plain checker that shares no code with the validator.

/// The words of each line of a file.
pub type Lines<'a> = [Vec<&'a str>];

/// An input section, limits that keep its files small, one more limit, and that limit's checker.
pub type Checked = (&'static str, &'static str, &'static str, fn(&Lines<'_>) -> bool);

fn row(lines: &Lines<'_>, at: usize) -> Vec<i64> {
    lines[at].iter().map(|word| word.parse().unwrap()).collect()
}

/// The lines after the first.
fn rows(lines: &Lines<'_>) -> Vec<Vec<i64>> {
    (1..lines.len()).map(|at| row(lines, at)).collect()
}

fn is_prime(number: i64) -> bool {
    number > 1 && (2..number).all(|it| number % it != 0)
}

fn gcd(a: i64, b: i64) -> i64 {
    (1..=a.abs().max(b.abs())).rfind(|it| a % it == 0 && b % it == 0).unwrap_or(0)
}

fn is_balanced(text: &str) -> bool {
    let mut text = text.replace('x', "");
    while let Some(at) = ["()", "[]", "{}"].iter().find_map(|pair| text.find(pair)) {
        text.replace_range(at..at + 2, "");
    }
    text.is_empty()
}

fn is_acyclic(mut edges: Vec<Vec<i64>>) -> bool {
    while let Some(at) = edges.iter().position(|edge| edges.iter().all(|it| it[1] != edge[0])) {
        edges.remove(at);
    }
    edges.is_empty()
}

fn cross(a: &[i64], b: &[i64], c: &[i64]) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// Compares every side with every point, and with every other side.
pub fn is_simple_polygon(points: &[Vec<i64>]) -> bool {
    let count = points.len();
    let side = |at: usize| (&points[at][..], &points[(at + 1) % count][..]);
    let is_apart = |(at, other): (usize, usize)| {
        let ((a, b), (c, d)) = (side(at), side(other));
        let is_between = (0..2).all(|axis| (a[axis] - c[axis]) * (b[axis] - c[axis]) <= 0);
        let lies_on = other != at && other != (at + 1) % count && cross(a, b, c) == 0 && is_between;
        !lies_on && (cross(a, b, c) * cross(a, b, d) >= 0 || cross(c, d, a) * cross(c, d, b) >= 0)
    };
    count >= 3 && (0..count).flat_map(|at| (0..count).map(move |other| (at, other))).all(is_apart)
}

/// Every other point lies strictly to the left of each side.
pub fn is_convex_polygon(points: &[Vec<i64>]) -> bool {
    let count = points.len();
    let point = |at: usize| &points[at % count][..];
    count >= 3
        && (0..count)
            .all(|at| (2..count).all(|past| cross(point(at), point(at + 1), point(at + past)) > 0))
}

const ARRAY: &str = "n; a[n]";
const ARRAYS: &str = "n; a[n]; b[n]";
const PAIRS: &str = "n; repeat n:; >x y";
const SMALL_ARRAY: &str = "0 <= n <= 4; 0 <= a <= 3";
const SMALL_ARRAYS: &str = "0 <= n <= 3; 0 <= a, b <= 3";
const SMALL_PAIRS: &str = "1 <= n <= 2; -2 <= x, y <= 6";
const POINTS: &str = "2 <= n <= 6; 0 <= x, y <= 3";

#[rustfmt::skip]
pub const CHECKED: &[Checked] = &[
    (PAIRS, SMALL_PAIRS, "x == 0 or y == 0", |it| rows(it).iter().all(|r| r[0] * r[1] == 0)),
    (PAIRS, SMALL_PAIRS, "x < 0 or x > 3 and (y in {1, 2} or y == x)", |it| rows(it).iter().all(|r| r[0] < 0 || r[0] > 3 && [1, 2, r[0]].contains(&r[1]))),
    (PAIRS, SMALL_PAIRS, "if 1 <= x <= 3 then x < y", |it| rows(it).iter().all(|r| !(1..=3).contains(&r[0]) || r[0] < r[1])),
    (PAIRS, SMALL_PAIRS, "y == 0 or x % y == 0", |it| rows(it).iter().all(|r| r[1] == 0 || r[0] % r[1] == 0)),
    (PAIRS, SMALL_PAIRS, "gcd(x, y) == 1", |it| rows(it).iter().all(|r| gcd(r[0], r[1]) == 1)),
    (PAIRS, SMALL_PAIRS, "gcd(x, y) == 2", |it| rows(it).iter().all(|r| gcd(r[0], r[1]) == 2)),
    (PAIRS, SMALL_PAIRS, "prime(x, x + y)", |it| rows(it).iter().all(|r| is_prime(r[0]) && is_prime(r[0] + r[1]))),
    (PAIRS, SMALL_PAIRS, "if prime(x) then y == 0", |it| rows(it).iter().all(|r| !is_prime(r[0]) || r[1] == 0)),
    (PAIRS, SMALL_PAIRS, "prev(y) < x <= y", |it| rows(it).iter().all(|r| r[0] <= r[1]) && rows(it).windows(2).all(|w| w[0][1] < w[1][0])),
    (PAIRS, SMALL_PAIRS, "max(x + y) == 5", |it| rows(it).iter().map(|r| r[0] + r[1]).max() == Some(5)),
    (PAIRS, SMALL_PAIRS, "disjoint(x, y)", |it| rows(it).iter().all(|r| rows(it).iter().all(|s| r[0] != s[1]))),
    (PAIRS, POINTS, "polygon(x, y)", |it| is_simple_polygon(&rows(it))),
    (PAIRS, POINTS, "convex(x, y)", |it| is_convex_polygon(&rows(it))),
    (PAIRS, "0 <= n <= 5; 1 <= x, y <= 4", "acyclic(1..4, x, y)", |it| is_acyclic(rows(it))),
    (ARRAY, SMALL_ARRAY, "abs(a - prev(a)) == 1", |it| row(it, 1).windows(2).all(|w| w[0].abs_diff(w[1]) == 1)),
    (ARRAY, SMALL_ARRAY, "sum(abs(a - prev(a))) <= 2", |it| row(it, 1).windows(2).map(|w| w[0].abs_diff(w[1])).sum::<u64>() <= 2),
    (ARRAY, SMALL_ARRAY, "min(a) < max(a)", |it| it[1].is_empty() || row(it, 1).windows(2).any(|w| w[0] != w[1])),
    (ARRAY, SMALL_ARRAY, "a[1] == max(a)", |it| row(it, 1).iter().max() == row(it, 1).first()),
    (ARRAY, SMALL_ARRAY, "if n > 0 then prev(a) < a <= 2", |it| row(it, 1).is_sorted_by(|a, b| a < b) && !row(it, 1).contains(&3)),
    (ARRAY, "0 <= n <= 3; 1 <= a <= 4", "sum(a % prev(a)) == 0", |it| row(it, 1).windows(2).all(|w| w[1] % w[0] == 0)),
    ("n; repeat n as i:; >p d", "1 <= n <= 3; 0 <= p < i; 0 <= d <= 2", "p == 0 or d != d[p]", |it| rows(it).iter().all(|r| r[0] == 0 || r[1] != rows(it)[r[0] as usize - 1][1])),
    ("k; if k > 0:; >repeat k:; >>x y", "0 <= k <= 4; 0 <= x, y <= 2", "convex(x, y)", |it| it.len() == 1 || is_convex_polygon(&rows(it))),
    ("one of:; >1:; >>a[2]; >2", "0 <= a <= 2", "distinct(a)", |it| it.len() == 1 || it[1][0] != it[1][1]),
    (ARRAY, SMALL_ARRAY, "max(a) - min(a) < n", |it| row(it, 1).iter().all(|a| row(it, 1).iter().all(|b| a - b < row(it, 0)[0]))),
    (ARRAY, SMALL_ARRAY, "a[1] < a[n]", |it| row(it, 1).first() < row(it, 1).last()),
    (ARRAY, SMALL_ARRAY, "n < 2 or a[2] == 3", |it| row(it, 1).get(1).is_none_or(|&a| a == 3)),
    (ARRAY, SMALL_ARRAY, "a[1] == 1 and a >= a[1]", |it| row(it, 1).first() == Some(&1) && !row(it, 1).contains(&0)),
    ("a[2]; i; if i > 0:; >x", "0 <= a, i, x <= 3", "x < a[i]", |it| row(it, 1)[0] == 0 || row(it, 0).get(row(it, 1)[0] as usize - 1) > Some(&row(it, 2)[0])),
    (ARRAY, SMALL_ARRAY, "a >= a[1]", |it| row(it, 1).iter().min() == row(it, 1).first()),
    (ARRAYS, SMALL_ARRAYS, "a < b", |it| row(it, 1).iter().zip(row(it, 2)).all(|(&a, b)| a < b)),
    (ARRAYS, SMALL_ARRAYS, "b in a", |it| row(it, 2).iter().all(|b| row(it, 1).contains(b))),
    (ARRAYS, SMALL_ARRAYS, "disjoint(a, b)", |it| !row(it, 2).iter().any(|b| row(it, 1).contains(b))),
    ("n; a[n]; repeat 2:; >i x", "1 <= n <= 3; 0 <= a, i, x <= 3", "x < a[i]", |it| rows(it)[1..].iter().all(|r| r[0] > 0 && row(it, 1).get(r[0] as usize - 1) > Some(&r[1]))),
    ("t; a[2]; cases t:; >i x", "1 <= t <= 3; 1 <= i <= 2; 0 <= a, x <= 2", "x != a[i] or x in a and i == 1", |it| rows(it)[1..].iter().all(|r| r[1] != row(it, 1)[r[0] as usize - 1] || r[0] == 1)),
    ("t; cases t:; >a[2]; >b", "1 <= t <= 2; 0 <= a, b <= 2", "b in a", |it| rows(it).chunks(2).all(|case| case[0].contains(&case[1][0]))),
    ("n; repeat n:; >a[2]", "1 <= n <= 3; 0 <= a <= 2", "min(a) == 1 per line", |it| rows(it).iter().all(|r| r[0].min(r[1]) == 1)),
    ("n; repeat n:; >a[2]", "1 <= n <= 3; 0 <= a <= 2", "a > prev(a)", |it| rows(it).iter().all(|r| r[0] < r[1])),
    ("n; repeat n:; >one of:; >>2 y; >>1 x", "1 <= n <= 4; 0 <= x, y <= 2", "y in x", |it| (0..it.len() - 1).all(|at| rows(it)[..=at].contains(&vec![1, rows(it)[at][1]]))),
    ("n; repeat n:; >one of:; >>1 x; >>2 x y; >>3", "1 <= n <= 4; 0 <= x, y <= 4", "x > prev(x)", |it| rows(it).iter().filter_map(|r| r.get(1)).is_sorted_by(|a, b| a < b)),
    ("n; repeat n:; >w[]", "0 <= n <= 3; size(w) <= 3; 0 <= w <= 2", "sum(w) >= size(w) per line", |it| rows(it).iter().all(|r| r.iter().sum::<i64>() >= r.len() as i64)),
    ("n; repeat n:; >(x y)[] \"->\" c w[]", "1 <= n <= 2; size(x), size(w) <= 2; 0 <= x, y, c, w <= 2", "size(w) == c", |it| it[1..].iter().flat_map(|r| r.rsplit(|&word| word == "->").next()).all(|r| r[0] == (r.len() - 1).to_string())),
    ("k; if k > 0 and k != 2:; >a[k]; else:; >x y", "-1 <= k <= 3; 0 <= a, x, y <= 3", "x + k < y", |it| [1, 3].contains(&row(it, 0)[0]) || row(it, 1)[0] + row(it, 0)[0] < row(it, 1)[1]),
    ("n; repeat n:; >s; >if s == \"add\":; >>x", "1 <= n <= 3; s in {add, del, top}; 0 <= x <= 1", "s != prev(s)", |it| { let words: Vec<_> = it[1..].iter().filter(|r| r[0].len() == 3).collect(); words.windows(2).all(|w| w[0] != w[1]) }),
    ("n; repeat n:; >one of:; >>1 x; >>2 k:; >>>repeat k:; >>>>one of:; >>>>>3 x; >>>>>4", "1 <= n <= 3; 0 <= x, k <= 2", "sum(x) <= 2", |it| rows(it).iter().filter(|r| r[0] % 2 == 1).map(|r| r[1]).sum::<i64>() <= 2),
    ("s", "s in [ab1]; len(s) <= 4", "s matches \"(a|ab)+1?\"", |it| { let s = it[0][0]; s.strip_suffix('1').unwrap_or(s).split('a').enumerate().all(|(at, part)| part.is_empty() || at > 0 && part == "b") && s.starts_with('a') }),
    ("k s", "0 <= k <= 1; s in [a12]; len(s) <= 3", "if k == 1 then s in [0-9] and s != \"1\"", |it| it[0][0] == "0" || !it[0][1].contains('a') && it[0][1] != "1"),
    ("s", "s in [()[\\]x]; len(s) <= 5", "balanced(s)", |it| is_balanced(it[0][0])),
    ("s", "s in [(){}]; len(s) <= 4", "balanced(s)", |it| is_balanced(it[0][0])),
    ("s[2]; u v", "s, u, v in [ab]; len(s), len(u), len(v) <= 2; u != v", "u, v in s", |it| it[1].iter().all(|word| it[0].contains(word))),
    ("s[2]; t[2]", "s, t in [ab]; |s|, |t| <= 2", "|s| < |t|", |it| it[0].iter().zip(&it[1]).all(|(s, t)| s.len() < t.len())),
];
