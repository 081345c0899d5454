//! The search and the choice, with programs that start no process.

use super::*;
use crate::mutants::{Diff, Mutant};
use crate::search::Need;
use crate::task::Task;
use crate::testing::{Function, compact_task};

const BUDGET: KillBudget =
    KillBudget { runs: 1_500, time: Duration::from_secs(3_600), patience: Duration::ZERO };

fn lists() -> Task {
    compact_task("n; a[n]", "1 <= n <= 300; 1 <= a <= 1000", "")
}

/// A program that prints what `answer` makes of a list.
fn program(answer: fn(&[u64]) -> u64) -> impl Executor {
    Function::new(move |texts: &[String]| {
        let values =
            Vec::from_iter(texts[0].split_whitespace().skip(1).map(|it| it.parse().unwrap()));
        Ok(format!("{}\n", answer(&values)))
    })
}

fn greatest(values: &[u64]) -> u64 {
    *values.iter().max().unwrap()
}

/// One is easy to kill, one is hard, and one is right.
fn mutants() -> Mutants {
    let answers: [fn(&[u64]) -> u64; 3] = [
        |it| it[0],
        |it| if it.len() == 3 && it[0] == it[2] && it[1] > it[0] { 0 } else { greatest(it) },
        |it| it.iter().rev().fold(0, |a, &b| a.max(b)),
    ];
    let all = answers.map(|it| Mutant {
        diff: Diff::default(),
        may_be_slow: false,
        program: Box::new(program(it)),
    });
    Mutants { all: all.into(), probe: Box::new(program(greatest)), probed: 0 }
}

fn with_search<T>(
    programs: Programs<'_>,
    threads: usize,
    work: impl FnOnce(KillSearch<'_>) -> T,
) -> T {
    let (task, reference) = (lists(), program(greatest));
    let evaluator =
        Evaluator::new(Referee { oracle: Some(&reference), ..Referee::new(&task, None) });
    work(KillSearch::new(&evaluator, None, programs, 1, threads).unwrap())
}

#[test]
fn few_tests_kill_every_wrong_mutant_and_reach_every_bound_at_any_number_of_threads() {
    let mutants = mutants();
    let programs = Programs { mutants: Some(&mutants), ..Programs::default() };
    let chosen = [1, 4].map(|threads| {
        with_search(programs, threads, |mut search| {
            search.run(&[], BUDGET, &|_, _| {}).unwrap();
            assert_eq!(search.close_gaps(BUDGET.time).unwrap(), [""; 0]);
            search.improve(6, BUDGET.time).unwrap();
            let (chosen, mut seen) =
                (search.chooser().choose(&[], 6, |_| true), search.targets().nothing());
            let killed = |index| chosen.iter().any(|it| it.needs.contains(&Need::Mutant(index)));
            assert_eq!([0, 1, 2].map(killed), [true, true, false]);
            chosen.iter().for_each(|it| seen.add("", search.pool[it.index].reached.clone()));
            assert_eq!(search.targets().gaps(&seen), []);
            Vec::from_iter(chosen.iter().map(|it| search.pool[it.index].input.clone()))
        })
    });
    assert_eq!(chosen[0], chosen[1]);
}

#[test]
fn a_right_program_that_disagrees_stops_the_search() {
    let (right, wrong) = (program(greatest), program(|it| greatest(it).min(999)));
    let programs = Programs { right: &[&right, &wrong], ..Programs::default() };
    let error =
        with_search(programs, 2, |mut search| search.run(&[], BUDGET, &|_, _| {}).unwrap_err());
    let KillError::Fails(Some(1), attempt) = error else { panic!("{error:?}") };
    assert_eq!(attempt.answer.unwrap().text, b"1000\n");
}

#[test]
fn only_a_mutant_that_passes_the_tests_and_fails_some_input_has_a_witness() {
    let mutants = mutants();
    with_search(Programs { mutants: Some(&mutants), ..Programs::default() }, 2, |mut search| {
        let read = |_| Ok::<_, RefereeError>(Some(b"2\n1 2\n".to_vec()));
        assert!(search.settle(&[0, 1, 2], false, 1, read).unwrap());
        assert_eq!([0, 1, 2].map(|it| search.is_settled(it)), [true, false, false]);
        search.run(&[], BUDGET, &|_, _| {}).unwrap();
        let witness = |mutant| {
            search.witness(mutant, Instant::now() + BUDGET.time).unwrap().map(|it| it.input)
        };
        assert_eq!([0, 1, 2].map(witness), [None, Some(b"3\n1 2 1\n".to_vec()), None]);
    });
}

#[test]
fn mutants_are_not_judged_if_their_build_answers_otherwise_than_the_reference() {
    let mutants = Mutants { probe: Box::new(program(|_| 0)), ..mutants() };
    with_search(Programs { mutants: Some(&mutants), ..Programs::default() }, 1, |mut search| {
        assert!(
            !search
                .settle(&[0], false, 1, |_| Ok::<_, RefereeError>(Some(b"2\n1 2\n".to_vec())))
                .unwrap()
        );
        search.run(&[], BUDGET, &|_, _| {}).unwrap();
        assert_eq!(search.kills(0), 0);
    });
}
