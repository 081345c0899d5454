use std::sync::atomic::AtomicBool;

use super::*;
use crate::cpu::Cpu;
use crate::games::take_away::Budget;
use crate::grammar::compile::Additions;
use crate::pipeline::Cases;
use crate::task::{BuiltIn, Consecutive, FrozenProfile, Random, Solvable};

fn for_each_problem(check: impl Fn(&BuiltIn, &Solvable<'_>)) {
    for problem in ALL {
        check(
            problem,
            &built_in(problem, problem.name, Additions::default())
                .unwrap()
                .solvable_within(Budget::new(160 << 20))
                .unwrap(),
        );
    }
}

/// Calls `check` with 3,000 cases of every profile of every problem, and their answers.
fn for_each_profile(check: impl Fn(&BuiltIn, &Solvable<'_>, &FrozenProfile, Consecutive<'_>)) {
    for_each_problem(|problem, solvable| {
        for profile in problem.profiles {
            let (mut numbers, mut answers) = (Vec::new(), Vec::new());
            (profile.draw)(&mut Random::new(5, 0), 3_000, &mut numbers);
            let cases = Cases::new(solvable.answer.arguments.width(), &numbers, 3_000);
            // The earlier rounds pay for the tables, so that the last is answered from them.
            for _ in 0..30 {
                answers.clear();
                solvable
                    .solver
                    .answer_all(cases.clone(), &mut answers, &AtomicBool::new(false))
                    .unwrap();
            }
            check(
                problem,
                solvable,
                profile,
                Consecutive { first_number: 1, cases, answers: &answers },
            );
        }
    });
}

#[test]
fn each_description_says_what_the_public_format_does() {
    for_each_problem(|_, Solvable { task, answer, solver, .. }| {
        let (grammar, output, format_answer) = solver.format().describe();
        assert_eq!(format!("{:?}", grammar.steps), format!("{:?}", task.grammar.steps));
        assert_eq!((&output, &format_answer), (&task.output, *answer));
    });
}

#[test]
fn every_profile_is_legal_and_gets_the_textbook_answers() {
    for_each_profile(|problem, solvable, profile, Consecutive { cases, answers, .. }| {
        let (solver, ranges) = ((problem.game.solver)(Budget::new(0)), solvable.ranges());
        assert!(cases.clone().all(|case| ranges.admits(case)), "{}", profile.name);
        for (case, &answer) in cases.zip(answers).step_by(50) {
            assert_eq!((problem.game.textbook)(case), Some(answer), "{} {case:?}", problem.name);
            assert_eq!(solver.answer(case).unwrap(), answer, "{} {case:?}", problem.name);
        }
    });
}

#[test]
fn edges_balance_the_outcomes_and_reach_every_bound() {
    for_each_profile(|problem, solvable, profile, Consecutive { cases, answers, .. }| {
        if profile.name != "edges" {
            return;
        }
        let losses = answers.iter().filter(|&&answer| answer == 0).count();
        assert!((1_300..1_700).contains(&losses), "{}: {losses} losses", problem.name);
        for (index, range) in solvable.ranges().values.iter().enumerate() {
            for bound in [range.bounds.min, range.bounds.max] {
                assert!(
                    cases.clone().any(|case| case[index] == bound),
                    "{}: {bound}",
                    problem.name
                );
            }
        }
    });
}

#[test]
fn flagging_many_cases_agrees_with_flagging_each() {
    for_each_profile(|problem, _, _, answered| {
        for probe in (problem.classes)().into_iter().chain((problem.mistakes)()) {
            let any = answered.seen().any(|seen| (probe.flags)(&seen));
            for cpu in Cpu::available() {
                assert_eq!((probe.flags_any)(cpu, &answered), any, "{}", probe.name);
            }
        }
    });
}

#[test]
fn edge_cases_are_legal() {
    for_each_problem(|problem, solvable| {
        for case in (problem.game.edge_cases)() {
            assert!(solvable.ranges().admits(&case), "{} {case:?}", problem.name);
        }
    });
}

#[test]
fn condensing_keeps_the_answer() {
    let solver = (hdu4388::PROBLEM.game.solver)(Budget::new(0));
    for piles in (hdu4388::PROBLEM.game.edge_cases)() {
        let mut condensed = piles.clone();
        solver.condense(&mut condensed);
        assert!(condensed.len() <= 1);
        assert_eq!(solver.answer(&condensed).unwrap(), solver.answer(&piles).unwrap());
    }
}
