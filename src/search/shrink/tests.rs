use std::collections::BinaryHeap;

use super::*;
use crate::builtin::{built_in, described, hdu2516, hdu4388, uva1567};
use crate::games::take_away::{LOSE, least_move};
use crate::generate::{Amount, Generator, Profile, Scale};
use crate::grammar::compile::Additions;
use crate::pipeline::Options;
use crate::task::BuiltIn;
use crate::testing::compact_task;

fn task(text: &str) -> Task {
    described("test", text, Additions::default()).unwrap()
}

fn example(name: &str) -> Task {
    let path = format!("{}/data/problems/{name}.mill", env!("CARGO_MANIFEST_DIR"));
    task(&std::fs::read_to_string(path).unwrap())
}

fn own(problem: &'static BuiltIn) -> Task {
    built_in(problem, problem.name, Additions::default()).unwrap()
}

fn draw(task: &Task, length: Int, seed: u64) -> String {
    let scale = Scale { length, ..Scale::FULL };
    let (generator, options) =
        (Generator::of(&task.grammar, Profile::Longest, scale, seed), Options::default());
    let (cases, mut text) = (generator.counts().clamp(5) as u64, Vec::new());
    generator.file(Amount::Cases(cases), &options).unwrap().write(&options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn rows(text: &str) -> Vec<Vec<i64>> {
    text.lines().map(|line| line.split(' ').flat_map(str::parse).collect()).collect()
}

/// The result, and how many runs it took. Every try must be legal and new.
fn shrunk(task: &Task, start: &str, is_bad: impl Fn(&str) -> bool) -> (String, usize) {
    assert!(is_bad(start));
    let (mut best, mut tried) = (start.to_owned(), HashSet::default());
    let tape = Tape::read(&task.grammar, start.as_bytes()).unwrap();
    assert_eq!(tape.text(&task.grammar).unwrap(), start.as_bytes());
    let validator = Validator::new(&task.grammar, false);
    assert!(shrink(task, tape, None, None, &mut |text| {
        assert!(validator.accepts(&text) && tried.insert(fingerprint(&text)));
        let text = String::from_utf8(text).unwrap();
        Some(is_bad(&text).then(|| best = text).is_some())
    }));
    (best, tried.len())
}

#[test]
fn what_always_fails_ends_as_the_least_file() {
    for (name, least) in [
        ("closest-pair", "2\n0 0\n0 1\n"),
        ("shortest-path", "2 1\n1 2 1\n1 2\n"),
        ("timetable", "1\n\nFri 1\n101 0-1\n1\n"),
        ("tree-diameter", "1\n1\n"),
        ("window-sum", "1\n1 1\n0\n"),
        ("word-search", "1 1\na\na\n"),
    ] {
        let task = example(name);
        for seed in 1..4 {
            let (end, _) = shrunk(&task, &draw(&task, 30, seed), |_| true);
            let sorted = |text: &str| BinaryHeap::from_iter(text.bytes()).into_sorted_vec();
            assert_eq!(sorted(&end), sorted(least), "{end}");
        }
    }
}

#[test]
fn a_fault_on_large_losing_piles_shrinks_to_the_first_of_them() {
    let is_bad = |row: &Vec<i64>| row[0] > 1_000_000 && least_move(row[0] as u64, 2) == LOSE;
    let (end, _) =
        shrunk(&own(&hdu2516::PROBLEM), "7\n1836311903\n9\n0\n", |it| rows(it).iter().any(is_bad));
    assert_eq!(end, "1346269\n0\n");
}

#[test]
fn a_stale_state_fault_shrinks_to_two_cases() {
    let falls = |text: &str| rows(text)[1..].windows(2).any(|pair| pair[0][1] > pair[1][1] + 100);
    let start = "4\n5 1\n800 7000\n900 300\n70 9000\n";
    assert_eq!(shrunk(&own(&uva1567::PROBLEM), start, falls).0, "2\n2 102\n2 1\n");
}

#[test]
fn a_list_loses_its_idle_items() {
    let task = own(&hdu4388::PROBLEM);
    let is_bad = |row: &Vec<i64>| row.iter().filter(|&&pile| pile > 70_000).count() > 1;
    let (end, _) = shrunk(&task, &draw(&task, 49, 1), |text| rows(text).iter().any(is_bad));
    assert_eq!(end, "1\n2\n70001 70001\n");
}

#[test]
fn a_late_culprit_is_found_in_few_runs() {
    let start: String = (2..1_002).chain([0]).map(|n| format!("{n}\n")).collect();
    let (end, runs) = shrunk(&own(&hdu2516::PROBLEM), &start, |text| {
        text.contains("\n77\n") || text.starts_with("77\n")
    });
    assert_eq!((&*end, runs < 50), ("77\n0\n", true), "{runs}");
}

#[test]
fn a_long_array_ends_near_the_length_that_fails() {
    let start = format!("1\n20000 9\n{}5\n", "7 ".repeat(19_999));
    let (end, runs) = shrunk(&example("window-sum"), &start, |text| rows(text)[1][0] > 13_107);
    assert_eq!((&rows(&end)[1][..], runs < 400), (&[13_108, 1][..], true), "{runs}");
}

#[test]
fn a_tree_is_contracted_to_its_branching_vertex() {
    let task = example("tree-diameter");
    let has_fork = |text: &str| {
        let rows = rows(text);
        let mut trees = rows.split(|row| row.len() == 1).map(<[_]>::concat);
        trees.any(|ends| ends.iter().any(|end| ends.iter().filter(|it| *it == end).count() > 3))
    };
    assert_eq!(rows(&shrunk(&task, &draw(&task, 200, 1), has_fork).0)[..2], [[1], [5]]);
}

#[test]
fn a_grid_loses_rows_and_columns_around_its_pattern() {
    let task = task(
        "input:\n  h w\n  repeat h:\n    row\nlimits:\n  1 <= h, w <= 9\n  row in [.#x]\n  len(row) == w",
    );
    let start = "4 5\n#.#.#\n.x#..\n##..#\n.#.x#\n";
    let is_bad = |text: &str| Vec::from_iter(text.lines().filter_map(|row| row.find('x')));
    let (end, _) = shrunk(&task, start, |text| matches!(is_bad(text)[..], [a, b] if a < b));
    assert_eq!(end, "2 2\nxx\n.x\n");
}

#[test]
fn a_query_follows_its_element_and_a_sum_is_kept() {
    let is_bad = |text: &str| {
        let rows = rows(text);
        text.lines()
            .zip(&rows)
            .any(|(line, row)| line.starts_with("sum") && rows[1][row[0] as usize - 1] == 42)
    };
    let start = "6 3\n1 2 3 42 5 6\nset 2 9\nsum 4 6\nsum 1 2\n";
    assert_eq!(shrunk(&example("range-queries"), start, is_bad).0, "1 1\n42\nsum 1 1\n");
    let task = task("input:\n  n\n  a[n]\nlimits:\n  1 <= n <= 9\n  1 <= a <= 99\n  sum(a) == 20");
    assert_eq!(shrunk(&task, "4\n2 7 8 3\n", |_| true).0, "1\n20\n");
}

#[test]
fn limits_on_earlier_values_and_on_patterns_are_kept() {
    for (input, limits, least) in [
        ("n; a[n]; b[n]", "1 <= a <= 10^9; distinct(a); b in a; distinct(b)", "2 1 2 1 2"),
        (
            "n; s[n]; repeat n:; >u v",
            "s matches \"[A-Z][a-z]{0,9}\"; distinct(s); u, v in s; u != v",
            "2 A B A B A B",
        ),
        ("n; s[n]", "s matches \"AB[0-9]{3}\"", "2 AB000 AB000"),
        ("n; s", "s in [()[\\]]; len(s) == 2*n; balanced(s)", "2 ()()"),
        ("n; a[n]", "1 <= a <= 10^9; abs(a - prev(a)) == 1", "2 1 2"),
        ("n; a[n]; i x", "1 <= a, x <= 10^9; x < a[i]; min(a) < max(a)", "2 1 2 2 1"),
        ("n; repeat n:; >w[]; if n > 5:; >x", "size(w) <= 9; 1 <= w, x <= 99", "2"),
        ("n; repeat n+1:; >x y", "0 <= x, y <= 10^9; convex(x, y)", "2 0 0 1 0 0 1"),
    ] {
        let task = compact_task(input, &format!("2 <= n <= 99; {limits}"), "");
        let (end, _) = shrunk(&task, &draw(&task, 30, 1), |_| true);
        let words = |text: &str| BinaryHeap::from_iter(text.split_whitespace().map(String::from));
        assert_eq!(words(&end).into_sorted_vec(), words(least).into_sorted_vec(), "{limits}");
    }
}

#[test]
fn a_spent_budget_ends_the_search() {
    let (task, mut calls) = (example("window-sum"), 0);
    let tape = Tape::read(&task.grammar, draw(&task, 9, 1).as_bytes()).unwrap();
    assert!(!shrink(&task, tape, None, None, &mut |_| {
        calls += 1;
        (calls < 4).then_some(false)
    }));
    assert_eq!(calls, 4);
}
