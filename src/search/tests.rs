use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::program::{Executor, Verdict};
use crate::referee::Referee;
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
        assert!(matches!(stress(referee, &right, 20, 2), Err(SearchError::Untested(_))));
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
        assert!(found.is_none() && passes.mutants > 50 && passes.rounds() == 600, "{passes:?}");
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
