use std::collections::HashSet;
use std::num::NonZeroUsize;

use super::*;
use crate::pipeline::{self};
use crate::source::Source;
use crate::testing::plain::CHECKED;
use crate::testing::{compact_task, example_tasks};
use crate::validate::Validator;

fn options(threads: usize) -> Options {
    Options::default().threads(NonZeroUsize::new(threads).unwrap())
}

fn generate(
    task: &Task,
    profile: &str,
    seed: u64,
    amount: Amount,
) -> Result<String, GenerateError> {
    let (generator, mut text) = (Generator::new(task, profile, seed)?, Vec::new());
    generator.file(amount, &options(1))?.write(&options(1), &mut text)?;
    Ok(String::from_utf8(text).unwrap())
}

fn legal(task: &Task, profile: &str, seed: u64) -> String {
    generate(task, profile, seed, Amount::Legal)
        .unwrap_or_else(|error| panic!("{}: {profile} {seed}: {error}", task.name))
}

fn numbers(line: &str) -> Vec<i64> {
    line.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn validate(task: &Task, any_count: bool, text: &str) -> Result<u64, pipeline::Error> {
    Validator::new(&task.grammar, any_count)
        .validate(Source::borrowed(text.as_bytes()), &options(1))
}

#[test]
fn what_is_generated_validates() {
    for task in example_tasks() {
        for (profile, seed) in
            PROFILES.into_iter().flat_map(|it| (1..=6).map(move |seed| (it, seed)))
        {
            let text = legal(&task, profile, seed);
            validate(&task, false, &text)
                .unwrap_or_else(|error| panic!("{}: {error}\n{text}", task.name));
        }
    }
}

/// The files come both from the limit, and from the same description without it.
#[test]
fn each_limit_agrees_with_its_plain_checker() {
    for &(input, small, limit, holds) in CHECKED {
        let (loose, task) =
            (compact_task(input, small, ""), compact_task(input, &format!("{small}; {limit}"), ""));
        let (validator, mut verdicts) = (Validator::new(&task.grammar, false), HashSet::new());
        for (profile, seed) in
            PROFILES.into_iter().flat_map(|it| (1..=40).map(move |seed| (it, seed)))
        {
            for (from, text) in
                [&task, &loose].map(|from| legal(from, profile, seed)).iter().enumerate()
            {
                let lines: Vec<Vec<&str>> =
                    text.lines().map(|it| it.split_whitespace().collect()).collect();
                let is_legal = holds(&lines);
                assert!(is_legal || from == 1, "{limit} gives\n{text}");
                assert_eq!(validator.accepts(text.as_bytes()), is_legal, "{limit}\n{text}");
                verdicts.insert(is_legal);
            }
        }
        assert_eq!(verdicts.len(), 2, "{limit}");
    }
}

#[test]
fn past_the_limits_each_case_is_legal_and_threads_change_nothing() {
    for task in example_tasks().iter().filter(|task| !matches!(task.grammar.ending, Ending::Single))
    {
        let generator = Generator::new(task, "edges", 3).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let (mut file, mut text) =
                (generator.file(Amount::Cases(150), &options(threads)).unwrap(), Vec::new());
            file.job_cases = file.job_cases.min(7 * threads as u64);
            file.write(&options(threads), &mut text).unwrap();
            String::from_utf8(text).unwrap()
        });
        assert!(one == three, "{}", task.name);
        assert_eq!(validate(task, true, &one).unwrap(), 150, "{}", task.name);
    }
}

/// Retrying at random would all but never meet any of these, so the first try must.
#[test]
fn tight_limits_are_met_by_construction_at_the_largest_size() {
    for (input, limits) in [
        ("n; a[n]", "1 <= a <= 10^9; sum(a) == n + 7"),
        ("n; a[n]", "-5 <= a <= 5; sum(a) == 5*n - 1"),
        ("n; a[n]", "1 <= a <= n; distinct(a)"),
        ("n; a[n]", "1 <= a <= n + 1; increasing(a)"),
        ("n; a[n]", "1 <= a; distinct(a); sum(a) <= n*(n+1)/2 + 3"),
        ("n; a[n]", "1 <= a <= 10^9; sorted(a); sum(a) == 10^9"),
        ("n; a[n]", "1 <= a <= 10^9; a % 1000 == 7; distinct(a)"),
        ("n; p[n]", "permutation(p); p != index(p)"),
        ("n; repeat n:; >x y z", "1 <= x, y, z <= 10^9; 3*x + 2*y + z == 10^9"),
        ("n; repeat n:; >x y", "1 <= y <= x <= 10^9; x % y == 0"),
        ("n; repeat n:; >x y", "1 <= x < y <= 25; distinct(x, y)"),
        ("n; repeat n-1:; >u v", "u < v; tree(1..n, u, v)"),
        ("n; repeat n:; >u v", "simple(1..25, u, v); connected(1..25, u, v)"),
        ("n; repeat n:; >s", "s in [ab]; len(s) <= 8; distinct(s)"),
        (
            "n; repeat n:; >s",
            "s in [.#S]; len(s) == n; count(s, [S]) == 1; count(s, [#]) == 2 per line",
        ),
        ("n; repeat n:; >s", "s in [.SE]; len(s) == 1; count(s, [S]) == 1; count(s, [E]) == 1"),
        ("n; repeat n-1:; >u v", "tree(1..n, u, v); distinct(v)"),
        ("n; repeat n:; >k a[k]", "1 <= k; sum(k) == 2*n; permutation(a)"),
        ("n; repeat n:; >p[4]", "0 <= p; decimals(p) == 3; sum(p) == 1 per line"),
        ("n; repeat n:; >x y", "1 <= x, y <= 10^9; x == 7 or y == 7"),
        ("n; repeat n:; >t x y", "1 <= t <= 2; 1 <= x, y <= 10^9; if t == 2 then x == y"),
        ("n; repeat n:; >x y", "1 <= x, y <= 10^18; gcd(x, y) == 1000"),
        ("n; repeat n:; >x y", "2 <= x, y <= 10^9; prime(x); gcd(x, y) > 1"),
        ("n; repeat n:; >a b", "1 <= a, b <= 5; disjoint(a, b)"),
        ("n; s[n]; u[n]", "s matches \"[A-C][a-z]?[0-9]?\"; distinct(s); u in s"),
        ("n; a[n]", "1 <= a <= 10^18; prime(a)"),
        ("n; a[n]", "a <= 1987; prime(a); distinct(a)"),
        ("n; a[n]", "a <= 1987; prime(a); increasing(a)"),
        ("n; a[n]", "1 <= a <= 10^9; abs(a - prev(a)) == 1"),
        ("n; a[n]", "1 <= a <= 2*n; a >= prev(a) + 2"),
        ("n; a[n]", "1 <= a <= n; a < prev(a)"),
        ("n; repeat n:; >l r", "1 <= l < r <= 2*n; prev(r) < l"),
        ("n; a[n]", "1 <= a <= 10^9; a[1] == 5; a[n] == a[2] + 1"),
        ("n; a[n]", "1 <= a <= 10^9; min(a) == 17; max(a) == 10^8"),
        ("n; a[n]", "1 <= a <= 10^9; max(a) - min(a) == n; increasing(a)"),
        ("n; a[n]", "-10^9 <= a <= 10^9; max(abs(a)) == 12345"),
        ("n; a[n]; b[n]", "1 <= a, b <= n; a < b"),
        ("n; a[n]; b[n]", "1 <= a <= 10^9; distinct(a); b in a; distinct(b)"),
        ("n; a[n]; b[n]", "1 <= a, b <= 2*n; distinct(a); distinct(b); disjoint(a, b)"),
        ("n; a[n]; b[n]", "1 <= a, b <= 5; disjoint(a, b)"),
        ("n; a[n]; repeat n:; >i x", "1 <= a <= 10^9; x == a[i]"),
        ("n; repeat n:; >one of:; >>2 y; >>1 x", "1 <= x <= 10^9; y in x"),
        (
            "n; s[n]; repeat n:; >u v",
            "s, u, v matches \"[A-Z][a-z]{0,9}\"; distinct(s); u, v in s; u != v",
        ),
        ("n; repeat n:; >s", "s matches \"(AB[0-9]{3}-)+X\"; len(s) <= n"),
        (
            "n; repeat n:; >t s",
            "1 <= t <= 2; len(s) <= 9; if t == 1 then s in [0-9]; if t == 2 then s == \"no\"",
        ),
        ("n; s", "s in [()[\\]]; len(s) == 2*n; balanced(s)"),
        ("n; repeat n:; >u v", "simple(1..25, u, v); acyclic(1..25, u, v)"),
        ("n; repeat n:; >x y", "0 <= x, y <= 20; polygon(x, y)"),
        ("n; repeat n:; >x y", "0 <= x, y <= 900; convex(x, y)"),
        ("n; repeat n:; >x y", "abs(x), abs(y) <= 10^18; convex(x, y)"),
        ("n; repeat n:; >w[] 0", "0 <= w <= 3; size(w) == 3"),
        (
            "n; repeat n:; >one of:; >>1 x; >>2 y",
            "1 <= x <= 10^9; distinct(x); y in x; distinct(y)",
        ),
        ("n; a[n]", "1 <= a <= 10^9; a[2] == max(a); a[n] > min(a)"),
        ("n; repeat n:; >w[]", "1 <= w <= 9; size(w) == 3"),
    ] {
        let task = compact_task(input, &format!("2 <= n <= 300; {limits}"), "");
        for seed in 1..=4 {
            let text = legal(&task, "max", seed);
            assert_eq!(text.lines().next(), Some("300"), "{limits}, seed {seed}");
            assert!(validate(&task, false, &text).is_ok(), "{limits}");
        }
    }
}

#[test]
fn max_finds_how_many_distinct_values_there_can_be() {
    for (input, limits, least) in [
        ("n; repeat n:; >u v", "1 <= u < v <= 30; distinct(u, v)", 435),
        ("n; repeat n:; >u v", "1 <= u, v <= 30; u != v; distinct(u, v)", 870),
        ("n; repeat n:; >s", "s in [a-c]; len(s) <= 4; distinct(s)", 120),
        ("n; a[n]", "1 <= a; distinct(a); sum(a) <= 10^5", 446),
        ("n; a[n]", "1 <= a; increasing(a); sum(a) <= 10^4", 140),
        // Nothing foresees this one, so the size comes down until it works.
        ("n; repeat n:; >u v", "1 <= u <= 10 < v; simple(1..40, u, v)", 100),
    ] {
        let text = legal(&compact_task(input, &format!("1 <= n <= 1000; {limits}"), ""), "max", 1);
        assert!(numbers(text.lines().next().unwrap())[0] >= least, "{limits}: {}", &text[..4]);
    }
}

#[test]
fn max_splits_a_product_evenly_and_unevenly() {
    let task = compact_task("n m; repeat n:; >a[m]", "1 <= n, m; n*m <= 400; a == 0", "");
    let first = |seed| legal(&task, "max", seed).lines().next().map(String::from);
    let sizes: Vec<String> = (1..16).filter_map(first).collect();
    assert!(
        ["400 1", "20 20", "1 400"].iter().all(|it| sizes.contains(&it.to_string())),
        "{sizes:?}"
    );
}

#[test]
fn large_cases_need_no_second_try() {
    for limits in ["1 <= u, v <= 10^5", "-10^15 <= u, v <= 10^9", "tree(1..n, u, v)"] {
        let task = compact_task("n; repeat n-1:; >u v", &format!("1 <= n <= 5432; {limits}"), "");
        assert_eq!(legal(&task, "max", 1).lines().count(), 5432, "{limits}");
    }
}

#[test]
fn a_total_goes_to_one_huge_case_or_many_tiny_ones_or_between() {
    let task =
        compact_task("t; cases t:; >n", "1 <= t <= 1000; 1 <= n <= 5000; total(n) <= 5000", "");
    let [huge, tiny, between] = [1, 2, 3].map(|seed| numbers(&legal(&task, "max", seed)));
    assert_eq!((huge, tiny), (vec![1, 5000], [vec![1000], vec![5; 1000]].concat()));
    assert!(
        (2..1000).contains(&between[0]) && between[1..].iter().sum::<i64>() == 5000,
        "{between:?}"
    );
    let exact =
        compact_task("t; cases t:; >n m", "1 <= t <= 50; 1 <= n, m <= 99; total(n*m) == 997", "");
    let text = generate(&exact, "uniform", 1, Amount::Cases(40)).unwrap();
    assert_eq!(validate(&exact, false, &text).unwrap(), 40);
}

type Shape<'a, T> = (&'a str, &'a dyn Fn(&T) -> bool);

/// Asserts that each shape turns up among the cases of the `edges` profile.
fn assert_shapes<T>(task: &Task, read: fn(&str) -> T, shapes: &[Shape<'_, T>]) {
    let text = generate(task, "edges", 1, Amount::Cases(400)).unwrap();
    let cases: Vec<T> = text.lines().map(read).collect();
    for (name, is_shape) in shapes {
        assert!(cases.iter().filter(|case| is_shape(case)).count() >= 2, "no {name}");
    }
}

#[test]
fn arrays_have_the_shapes_that_break_solutions() {
    let kinds = |a: &Vec<i64>| a.iter().collect::<HashSet<_>>().len();
    let is_near_power = |value: &i64| (-1..=1).any(|by| (value.abs() + by).count_ones() == 1);
    assert_shapes(
        &compact_task("cases until end:; >a[40]", "-10^9 <= a <= 10^9", ""),
        numbers,
        &[
            ("equal", &|a| kinds(a) == 1),
            ("sorted", &|a| kinds(a) == 40 && a.is_sorted()),
            ("reversed", &|a| kinds(a) == 40 && a.iter().rev().is_sorted()),
            ("few", &|a| kinds(a) == 3),
            ("extremes", &|a| kinds(a) == 2 && a.iter().all(|value| value.abs() == 1_000_000_000)),
            ("powers", &|a| {
                kinds(a) > 20 && a.iter().filter(|value| is_near_power(value)).count() > 35
            }),
            ("small", &|a| kinds(a) > 5 && a.iter().all(|value| value.abs() <= 20)),
        ],
    );
}

#[test]
fn trees_have_the_shapes_that_break_solutions() {
    let degrees = |line: &str| {
        let mut degrees = [0; 63];
        numbers(line).into_iter().for_each(|vertex| degrees[vertex as usize - 1] += 1);
        degrees
    };
    let with = |degrees: &[usize; 63], degree| degrees.iter().filter(|&&it| it == degree).count();
    assert_shapes(
        &compact_task("cases until end:; >(u v)[62]", "tree(1..63, u, v)", ""),
        degrees,
        &[
            ("shuffled path", &|it| with(it, 2) == 61 && it[0] == 2),
            ("shuffled star", &|it| with(it, 62) == 1 && it[0] == 1),
            ("caterpillar", &|it| with(it, 3) == 30 && with(it, 1) == 32),
            ("binary tree", &|it| with(it, 3) == 30 && with(it, 2) == 1),
            ("random tree", &|it| (1..=5).all(|degree| with(it, degree) > 0)),
        ],
    );
}

#[test]
fn strings_have_the_shapes_that_break_solutions() {
    let kinds = |s: &Vec<u8>| s.iter().collect::<HashSet<_>>().len();
    assert_shapes(
        &compact_task("cases until end:; >s", "s in [a-z]; len(s) == 40", ""),
        |s| s.into(),
        &[
            ("one letter", &|s| kinds(s) == 1),
            ("two letters", &|s| kinds(s) == 2),
            ("period", &|s| kinds(s) > 2 && (3..7).any(|period| s[period..] == s[..40 - period])),
            ("palindrome", &|s| kinds(s) > 7 && s.iter().eq(s.iter().rev())),
        ],
    );
}

#[test]
fn what_cannot_be_drawn_is_named() {
    for (input, limits, message) in [
        ("n; a[n]", "1 <= n <= 5", "a has no range"),
        ("n", "0 <= n <= 10^38", "too large to draw"),
        ("n; repeat n:; >blank", "n == 10^15", "over 67 million"),
        ("n", "1 <= n", "n has no upper limit"),
        ("s", "s in [a-z]", "len(s) has no upper limit"),
        ("a b", "2 <= a, b <= 10^9; a*b == 10^9 + 7", "cannot meet the limit a*b == 10^9 + 7"),
        ("a[5]", "0 <= a <= 9; a % 2 == 0; sum(a) == 7", "cannot meet the limit"),
        ("n; a[n]", "10^17 <= n <= 10^18; a == 1", "over 67 million values"),
    ] {
        let error =
            generate(&compact_task(input, limits, ""), "uniform", 1, Amount::Legal).unwrap_err();
        assert!(error.to_string().contains(message), "{limits}: {error}");
    }
}

fn drawn(task: &Task, profile: Profile, scale: Scale, seed: u64, amount: Amount) -> String {
    let (generator, mut text) = (Generator::of(&task.grammar, profile, scale, seed), Vec::new());
    let file = generator.file(amount, &options(1)).unwrap();
    assert!(file.is_legal, "{}", task.name);
    file.write(&options(1), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// `pattern` with each `?` replaced by each of `words`.
fn fillings(pattern: &str, words: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('?') else { return vec![pattern.to_owned()] };
    let tails = fillings(rest, words);
    let with = |word| tails.iter().map(move |tail| format!("{head}{word}{tail}"));
    words.split(',').flat_map(with).collect()
}

#[test]
fn every_legal_input_has_a_chance() {
    let (three, pairs) = (("a[3]", "? ? ?\n"), ("repeat 2:; >a b", "? ?\n? ?\n"));
    let edges = ("repeat 3:; >u v", "? ?\n? ?\n? ?\n");
    let cases = ("t; cases t:; >n", "6\n?\n?\n?\n?\n?\n?\n");
    let (word, rows) = (("s", "????\n"), ("repeat 2:; >s", "??\n??\n"));
    let (signed, digits) = ("-3,-2,-1,0,1,2,3", "0,1,2,3,4,5,6,7");
    for ((input, pattern), words, limits) in [
        (three, digits, "0 <= a <= 7; sum(a) <= 7"),
        (three, signed, "-3 <= a <= 3; sum(a) == 1"),
        (three, signed, "-3 <= a <= 3; sum(abs(a)) <= 4"),
        (three, signed, "-3 <= a <= 3; sum(abs(a)) == 4"),
        (three, signed, "-3 <= a <= 3; sum(a^2) <= 11"),
        (three, digits, "0 <= a <= 5; sum(a) % 4 == 1"),
        (three, digits, "0 <= a <= 7; distinct(a); sum(a) <= 9"),
        (three, digits, "0 <= a <= 7; sorted(a); sum(a) >= 9"),
        (three, digits, "0 <= a <= 7; increasing(a)"),
        (three, digits, "permutation(a)"),
        (three, digits, "0 <= a <= 4; abs(a - prev(a)) == 1"),
        (three, digits, "0 <= a <= 3; min(a) < max(a)"),
        (three, digits, "0 <= a <= 7; prime(a); a[1] != a[3]"),
        (pairs, digits, "0 <= a, b <= 2; a == 0 or b == 0"),
        (pairs, digits, "0 <= a, b <= 2; b in a"),
        (edges, digits, "acyclic(1..3, u, v)"),
        (edges, digits, "0 <= u, v <= 1; convex(u, v)"),
        (edges, digits, "0 <= u, v <= 1; polygon(u, v)"),
        (pairs, digits, "0 <= a, b <= 3; sum(a*b) <= 7"),
        (pairs, digits, "1 <= a, b <= 4; sum(a*b) <= 13"),
        (pairs, digits, "0 <= a < b <= 4; distinct(a, b)"),
        (cases, digits, "t == 6; 0 <= n <= 7; total(n) <= 7; n % 7 == 0"),
        (
            ("t; cases t:; >a[2]", "2\n? ?\n? ?\n"),
            signed,
            "t == 2; -2 <= a <= 2; total(abs(a)) <= 3",
        ),
        (
            ("repeat 2:; >one of:; >>1 x; >>2 x y", "1 ?\n2 ? ?\n"),
            digits,
            "0 <= x, y <= 3; x < y; sum(x) <= 3",
        ),
        (word, "a,b,c", "s in [a-c]; len(s) == 4; count(s, [a]) <= 2"),
        (word, "a,b,c", "s matches \"(ab|c)*\"; len(s) == 4"),
        (word, "(,),x", "s in [()x]; len(s) == 4; balanced(s)"),
        (word, "a,b,c", "s in [a-c]; len(s) == 4; count(s, [ab]) == 2; count(s, [bc]) == 3"),
        (word, "a,b,c", "s in [a-c]; len(s) == 4; count(s, [ab]) <= 3; count(s, [bc]) <= 3"),
        (word, "a,b, ", "s in [ab ]; len(s) == 4"),
        (rows, "a,b,c", "s in [a-c]; len(s) == 2; count(s, [a]) == 1; distinct(s)"),
        (edges, "1,2,3,4", "tree(1..4, u, v); u < v"),
        (edges, "1,2,3,4", "simple(1..4, u, v); u < v"),
        (edges, "1,2,3", "connected(1..3, u, v)"),
        (("repeat 2:; >u v", "? ?\n? ?\n"), "1,2,3,4,5", "simple(1..5, u, v)"),
    ] {
        let task = compact_task(input, limits, "");
        let validator = Validator::new(&task.grammar, false);
        for profile in [Profile::Uniform, Profile::Edges] {
            let all = fillings(pattern, words).into_iter();
            let mut unseen: HashSet<_> =
                all.filter(|it| validator.accepts(it.as_bytes())).collect();
            assert!(!unseen.is_empty(), "{limits}");
            (0..50_000).any(|seed| {
                unseen.remove(&drawn(&task, profile, Scale::FULL, seed, Amount::Legal));
                unseen.is_empty()
            });
            assert!(unseen.is_empty(), "{limits}, {profile:?}: {unseen:?}");
        }
    }
}

#[test]
fn a_file_may_have_no_cases() {
    for (input, limits, text) in [
        ("t; cases t:; >n", "0 <= t <= 5; total(n) <= 9", "0\n"),
        ("k t; cases t:; >n", "0 <= t <= 5; k == 3; n <= k", "3 0\n"),
        ("cases until 0:; >n", "0 <= cases", "0\n"),
        ("cases until end:; >n", "0 <= cases; total(n) <= 9", ""),
    ] {
        let task = compact_task(input, &format!("1 <= n <= 9; {limits}"), "");
        assert_eq!(drawn(&task, Profile::Edges, Scale::FULL, 1, Amount::Cases(0)), text);
    }
}

#[test]
fn a_sum_is_used_up_by_one_value_or_by_all() {
    let task = compact_task("cases until end:; >a[40]", "abs(a) <= 10^9; sum(abs(a)) <= 10^9", "");
    let all_are = |a: &[i64], size: i64| a.iter().all(|it| it.abs() == size);
    assert_shapes(
        &task,
        numbers,
        &[
            ("first", &|a| a[0] == 1_000_000_000),
            ("last, and negative", &|a| a[39] == -1_000_000_000),
            ("even, with both signs", &|a| all_are(a, 25_000_000) && a.contains(&-a[0])),
        ],
    );
}

#[test]
fn sparse_files_are_legal_and_nearly_blank() {
    let small = Scale { length: 4, value: 9 };
    for task in example_tasks() {
        for (scale, seed) in [(small, 1), (small, 2), (Scale::FULL, 3), (Scale::FULL, 4)] {
            let text = drawn(&task, Profile::Sparse, scale, seed, Amount::Legal);
            assert!(validate(&task, false, &text).is_ok(), "{}", task.name);
        }
    }
    let task = compact_task("a[50]; s", "abs(a) <= 10^9; s in [a-z]; len(s) == 50", "");
    let mut spikes = HashSet::new();
    for seed in 0..100 {
        let text = drawn(&task, Profile::Sparse, Scale::FULL, seed, Amount::Legal);
        let (a, s) = text.split_once('\n').map(|(a, s)| (numbers(a), s)).unwrap();
        assert!(a.iter().filter(|&&it| it == 0).count() >= 44, "{text}");
        assert!(s.chars().any(|letter| s.matches(letter).count() >= 44), "{text}");
        spikes.extend(a.into_iter().enumerate());
    }
    assert!(spikes.contains(&(0, 1_000_000_000)) && spikes.contains(&(49, 1_000_000_000)));
}
