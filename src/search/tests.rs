use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::program::{Executor, Start, Trace, Verdict};
use crate::referee::{Oracle, Referee};
use crate::task::Task;
use crate::testing::{Function, compact_task};

fn lists() -> Task {
    compact_task("n; a[n]", "1 <= n <= 30; 1 <= a <= 1000", "")
}

fn values(texts: &[String]) -> Vec<u64> {
    texts[0].split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect()
}

fn greatest(texts: &[String]) -> Result<String, i32> {
    Ok(format!("{}\n", values(texts).into_iter().max().unwrap()))
}

fn stress(
    referee: Referee<'_>,
    solution: &dyn Executor,
    rounds: u64,
    threads: usize,
) -> Result<(Passes, Option<Counterexample>), SearchError> {
    let evaluator = Evaluator::new(referee);
    Stress::new(&evaluator, None, solution, 1)?.search(
        StressBudget::Rounds(rounds),
        threads,
        |_| {},
    )
}

#[test]
fn a_wrong_answer_is_found_in_the_same_round_and_shrunk_at_any_number_of_threads() {
    let (task, reference) = (lists(), Function::new(greatest));
    let first = Function::new(|texts| Ok(format!("{}\n", values(texts)[0])));
    let referee = Referee { oracle: Some(&reference), ..Referee::new(&task, None) };
    let found = [1, 4].map(|threads| stress(referee, &first, 200, threads).unwrap().1.unwrap());
    assert_eq!(found[0].round, found[1].round);
    for Counterexample { attempt, failure, passes, .. } in found {
        assert_eq!(attempt.input, b"2\n1 2\n");
        assert_eq!((failure.verdict, passes), (Verdict::WrongAnswer, 0));
    }
}

#[test]
fn a_pass_needs_a_file_that_ran_and_an_answer_that_was_compared() {
    let (task, right, refusing) = (lists(), Function::new(greatest), Function::new(|_| Err(1)));
    let (plain, mut slow) = (Referee::new(&task, None), Function::new(greatest));
    slow.time = Duration::from_secs(3_600);
    for referee in
        [Referee { validator: Some(&refusing), ..plain }, Referee { oracle: Some(&slow), ..plain }]
    {
        assert!(matches!(
            stress(referee, &right, 20, 2),
            Err(SearchError::Untested(_) | SearchError::Refused(_))
        ));
    }
    let (passes, found) = stress(Referee { oracle: Some(&right), ..plain }, &right, 20, 2).unwrap();
    assert_eq!((passes.judged.files, found.is_none()), (20, true));
}

#[test]
fn mutants_get_past_a_strict_validator_and_do_not_depend_on_threads() {
    let task = lists();
    let is_smooth = |texts: &[String]| {
        let values = values(texts);
        values.len() > 1
            && values.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2)
            && values[0] > 1
    };
    let validator = Function::new(|texts| is_smooth(texts).then(String::new).ok_or(1));
    let files = [1, 3].map(|threads| {
        let seen = Mutex::new(Vec::new());
        let solution = Function::new(|texts| {
            seen.lock().unwrap().push(texts[0].clone());
            is_smooth(texts).then(String::new).ok_or(1)
        });
        let referee = Referee { validator: Some(&validator), ..Referee::new(&task, None) };
        let (passes, found) = stress(referee, &solution, 600, threads).unwrap();
        assert!(found.is_none() && passes.passed.files > 150 && passes.rounds == 600, "{passes:?}");
        let mut seen = seen.into_inner().unwrap();
        seen.sort();
        seen
    });
    assert_eq!(files[0], files[1]);
}

#[test]
fn each_helper_is_asked_once_for_a_file() {
    let (task, reference, validator) = (lists(), Function::new(greatest), Function::new(greatest));
    let plain = Referee::new(&task, None);
    let evaluator =
        Evaluator::new(Referee { oracle: Some(&reference), validator: Some(&validator), ..plain });
    for (input, expected) in [(b"1\n5\n", b"5\n"), (b"1\n6\n", b"6\n"), (b"1\n5\n", b"5\n")] {
        assert!(evaluator.admits(input).unwrap());
        let answer = evaluator.answer(input, Duration::from_secs(1), &|| false);
        assert_eq!(answer.unwrap().unwrap().text, expected);
    }
    assert_eq!([reference.runs(), validator.runs()], [2, 2]);
}

#[test]
fn an_answer_is_found_only_if_a_legal_file_has_it() {
    let (task, reference) = (lists(), Function::new(greatest));
    let evaluator =
        Evaluator::new(Referee { oracle: Some(&reference), ..Referee::new(&task, None) });
    let find = |text: &str| find_answer(&evaluator, None, 2, |it, _| it.text == text.as_bytes());
    assert_eq!(
        greatest(&[String::from_utf8(find("3\n").unwrap().unwrap()).unwrap()]).unwrap(),
        "3\n"
    );
    assert_eq!(find("1001\n").unwrap(), None);
}

/// The files that `solution` is given, in any order, and how the search ends.
fn search_with(
    task: &Task,
    prepare: impl Fn(&mut Function<&(dyn Fn(&[String]) -> Result<String, i32> + Sync)>),
    is_wrong: impl Fn(&[String]) -> bool + Sync,
    rounds: u64,
) -> (Vec<String>, Passes, Option<Counterexample>) {
    let seen = Mutex::new(Vec::new());
    let body = |texts: &[String]| {
        seen.lock().unwrap().push(texts[0].clone());
        if is_wrong(texts) { Err(1) } else { Ok(String::new()) }
    };
    let mut solution = Function::new(&body as _);
    prepare(&mut solution);
    let referee = Referee { start: Start::Warm, ..Referee::new(task, None) };
    let (passes, found) = stress(referee, &solution, rounds, 2).unwrap();
    (seen.into_inner().unwrap(), passes, found)
}

#[test]
fn a_small_space_is_run_once_in_full_and_a_larger_one_is_not_called_so() {
    let task = compact_task("n", "0 <= n <= 999", "");
    let (seen, passes, _) = search_with(&task, |_| {}, |_| false, 5_000);
    assert_eq!((seen.len(), HashSet::<&String>::from_iter(&seen).len()), (1_000, 1_000));
    assert!(passes.is_exhaustive);
    assert!(!search_with(&task, |_| {}, |_| false, 999).1.is_exhaustive);
}

#[test]
fn a_whole_space_is_judged_in_full_even_where_the_reference_is_slow() {
    let (task, mut reference) =
        (compact_task("n", "0 <= n <= 40", ""), Function::new(|it| Ok(it[0].clone())));
    reference.more_time = Some(|text| Duration::from_millis(if text.len() > 2 { 600 } else { 0 }));
    let referee = Referee { oracle: Some(&reference), ..Referee::new(&task, None) };
    let (passes, _) = stress(referee, &Function::new(|it| Ok(it[0].clone())), 200, 2).unwrap();
    assert_eq!((passes.passed.files, passes.judged.files, passes.is_exhaustive), (41, 41, true));
    let wrong = Function::new(|it| Ok(it[0].replace("29", "0")));
    assert_eq!(stress(referee, &wrong, 200, 2).unwrap().1.unwrap().attempt.input, b"29\n");
}

#[test]
fn ten_rounds_reach_the_largest_file() {
    let task = compact_task("n; a[n]", "1 <= n <= 5000; 1 <= a <= 9", "");
    let (seen, ..) = search_with(&task, |_| {}, |_| false, 10);
    let largest = Vec::from_iter(seen.iter().filter(|it| it.starts_with("5000\n")));
    assert!(largest.iter().any(|it| it.contains(" 1 ") && it.contains(" 4 ")), "{}", largest.len());
}

fn wide_lists() -> Task {
    compact_task("n; a[n]", "1 <= n <= 30; 1 <= a <= 10^9", "")
}

#[test]
fn a_constant_is_found_only_with_the_source() {
    let is_wrong = |texts: &[String]| values(texts).contains(&738_295_114);
    let found = |source| search_with(&wide_lists(), |it| it.source = source, is_wrong, 2_000).2;
    assert_eq!(found("if (x > 738295113)").unwrap().attempt.input, b"1\n738295114\n");
    assert!(found("").is_none());
}

#[test]
fn nested_comparisons_are_passed_only_with_a_trace() {
    const WANTED: [u64; 3] = [83_721_904, 5_550_123, 917_000_431];
    fn matched(values: &[u64]) -> usize {
        values.iter().zip(WANTED).take_while(|it| *it.0 == it.1).count()
    }
    let trace: fn(&str) -> Trace = |text| {
        let values = values(&[text.to_owned()]);
        let next = matched(&values);
        let pair = values.get(next).zip(WANTED.get(next)).map(|it| [*it.0 as i64, *it.1 as i64]);
        Trace {
            edges: vec![(2 * next as u32 + u32::from(pair.is_some()), 1)],
            compared: pair.into_iter().collect(),
        }
    };
    let is_wrong = |texts: &[String]| matched(&values(texts)) == 3;
    let found = |trace| search_with(&wide_lists(), |it| it.trace = trace, is_wrong, 8_000).2;
    assert!(found(Some(trace)).is_some() && found(None).is_none());
}

/// Only one pattern of least and greatest values scores 8,000, and none comes near by chance.
fn score(text: &str) -> u64 {
    let values = text.split_whitespace().map(|it| it.parse::<u64>().unwrap());
    values.zip([0, 1000, 1000, 0, 0, 0, 1000, 0]).map(|it| it.0.abs_diff(it.1)).sum()
}

fn eight_values() -> Task {
    compact_task("a b c d e f g h", "0 <= a, b, c, d, e, f, g, h <= 1000", "")
}

#[test]
fn answers_are_pushed_to_their_extremes() {
    let task = eight_values();
    let found = |shown: fn(u64) -> u64| {
        let reference = Function::new(|texts| Ok(shown(score(&texts[0])).to_string()));
        let solution = Function::new(|texts| match score(&texts[0]) {
            8_000 => Err(1),
            score => Ok(shown(score).to_string()),
        });
        let referee = Referee { oracle: Some(&reference), ..Referee::new(&task, None) };
        stress(referee, &solution, 4_000, 2).unwrap().1.map_or(u64::MAX, |it| it.round)
    };
    assert!(found(|score| score) < found(|_| 0));
}

#[test]
fn slow_files_are_made_slower() {
    let found = |more_time: fn(&str) -> Duration| {
        let (.., found) =
            search_with(&eight_values(), |it| it.more_time = Some(more_time), |_| false, 4_000);
        found.map_or(u64::MAX, |it| it.round)
    };
    // The least file scores 3,000, and shows what a quick run is.
    let rising = found(|text| {
        Duration::from_micros(score(text) * 250 + 1) * u32::from(score(text) != 3_000)
    });
    assert!(rising < found(|text| Duration::from_secs(score(text) / 8_000 * 3)));
}

#[test]
fn a_failure_of_warm_runs_alone_does_not_count() {
    let (_, passes, found) =
        search_with(&lists(), |it| it.status = Some((Start::Warm, 9)), |_| false, 50);
    assert!(found.is_none() && passes.unrepeated > 0 && passes.passed.files == 50, "{passes:?}");
}

#[test]
fn a_program_that_only_a_warm_runtime_takes_does_not_pass() {
    assert!(
        search_with(&lists(), |it| it.status = Some((Start::Fresh, 9)), |_| false, 5).2.is_some()
    );
}

#[test]
fn samples_check_the_reference_and_are_varied() {
    let (task, right) = (wide_lists(), Function::new(greatest));
    let search = |reference: Option<&dyn Oracle>, answer: &str, solution: &dyn Executor| {
        let evaluator = Evaluator::new(Referee { oracle: reference, ..Referee::new(&task, None) });
        let (input, answer) = (b"2\n48213 7719\n".to_vec(), Some(answer.into()));
        let samples = [Sample { name: "s.in".into(), input, answer }];
        let mut stress = Stress::new(&evaluator, None, solution, 1).unwrap();
        stress.samples = &samples;
        stress.search(StressBudget::Rounds(2_000), 2, |_| {}).map(|it| it.1)
    };
    assert!(matches!(search(Some(&right), "7719", &right), Err(SearchError::Sample { .. })));
    let found = search(None, "7719", &right).unwrap().unwrap();
    assert_eq!((found.origin, found.round), (Origin::Given("s.in".into()), 0));

    let twice = |texts: &[String]| values(texts).starts_with(&[48_213, 7_719, 48_213, 7_719]);
    let wrong = Function::new(|texts| if twice(texts) { Err(1) } else { greatest(texts) });
    assert_eq!(search(Some(&right), "48213", &wrong).unwrap().unwrap().origin, Origin::Changed);
}
