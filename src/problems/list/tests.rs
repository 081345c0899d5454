use super::*;
use crate::cpu::Cpu;
use crate::pipeline::Cases;
use crate::problems::kit::{Answered, Profile, Random};

/// Calls `check` with 3,000 cases of every profile of every problem, and their answers.
fn for_each_profile(check: impl Fn(&Spec, &Profile, Answered<'_>)) {
    for spec in ALL {
        for profile in spec.profiles {
            let (mut numbers, mut answers) = (Vec::new(), Vec::new());
            (profile.draw)(&mut Random::new(5, 0), 3_000, &mut numbers);
            let cases = Cases::new(spec.format.shape, &numbers, 3_000);
            (spec.solver)(64 << 20).answer_all(cases.clone(), &mut answers).unwrap();
            check(spec, profile, Answered { first_number: 1, cases, answers: &answers });
        }
    }
}

#[test]
fn every_profile_is_legal_and_gets_the_textbook_answers() {
    for_each_profile(|spec, profile, Answered { cases, answers, .. }| {
        let solver = (spec.solver)(0);
        assert!(cases.clone().all(|case| spec.limits.admits(case)), "{}", profile.name);
        for (case, &answer) in cases.zip(answers).take(60) {
            assert_eq!((spec.textbook)(case), answer, "{} {case:?}", spec.name);
            assert_eq!(solver.answer(case).unwrap(), answer, "{} {case:?}", spec.name);
        }
    });
}

#[test]
fn edges_balance_the_outcomes_and_reach_every_bound() {
    for_each_profile(|spec, profile, Answered { cases, answers, .. }| {
        if profile.name != "edges" {
            return;
        }
        let losses = answers.iter().filter(|&&answer| answer == 0).count();
        assert!((1_300..1_700).contains(&losses), "{}: {losses} losses", spec.name);
        for (index, bounds) in spec.limits.values.iter().enumerate() {
            for bound in [bounds.min, bounds.max] {
                assert!(cases.clone().any(|case| case[index] == bound), "{}: {bound}", spec.name);
            }
        }
    });
}

#[test]
fn flagging_many_cases_agrees_with_flagging_each() {
    for_each_profile(|spec, _, answered| {
        for probe in (spec.classes)().into_iter().chain((spec.mistakes)()) {
            let any = answered.seen().any(|seen| (probe.flags)(&seen));
            for cpu in Cpu::available() {
                assert_eq!((probe.flags_any)(cpu, &answered), any, "{}", probe.name);
            }
        }
    });
}

#[test]
fn essentials_are_legal() {
    for spec in ALL {
        for case in (spec.essentials)() {
            assert!(spec.limits.admits(&case), "{} {case:?}", spec.name);
        }
    }
}

#[test]
fn condensing_keeps_the_answer() {
    let solver = (hdu4388::SPEC.solver)(0);
    for piles in (hdu4388::SPEC.essentials)() {
        let mut condensed = piles.clone();
        solver.condense(&mut condensed);
        assert!(condensed.len() <= 1);
        assert_eq!(solver.answer(&condensed).unwrap(), solver.answer(&piles).unwrap());
    }
}
