use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use proptest::prelude::*;

use super::runs::{count_terms, terms};
use super::tables::{Checkpoints, Ladder, Offsets, Route, Scale, TableIndex};
use super::*;
use crate::cpu::Cpu;
use crate::games::{MAX_VALUE, search};
use crate::testing::{any_size, seeded};

const AMPLE: usize = 384 << 20;
const MAX_N: u64 = 100_000_000;
const MAX_K: u64 = 100_000;

fn new_solver(cpu: Cpu, bytes: usize) -> Solver {
    Solver::new(cpu, Budget::new(bytes))
}

fn solve(solver: &Solver, cases: &[[u64; 2]]) -> Vec<u64> {
    let mut answers = Vec::new();
    solver.solve(cases, &mut answers, &AtomicBool::new(false)).unwrap();
    answers
}

/// Checks `piles` against the textbook, until and after their tables are built.
fn assert_matches_textbook(solver: &Solver, k: u64, piles: impl Iterator<Item = u64>) {
    let cases: Vec<[u64; 2]> = piles.filter(|&n| n > 0).map(|n| [n, k]).collect();
    let terms = textbook::terms(cases.iter().map(|case| case[0]).max().unwrap(), k);
    for _ in 0..2 {
        for ([n, _], answer) in cases.iter().zip(solve(solver, &cases)) {
            assert_eq!(answer, textbook::least_move_among(&terms, *n), "n = {n}, k = {k}");
        }
    }
}

/// Checks the piles around about `samples` terms and every seam, from tables that are seen to exist.
fn assert_tables_match_textbook(cpu: Cpu, scale: Scale, ks: &[u64], samples: u64) {
    let (solver, max_n) = (new_solver(cpu, AMPLE), u64::from(scale.max_n));
    *solver.narrow() = TableIndex::new(scale, Budget::new(AMPLE).into()).into();
    for &k in ks {
        let losing = terms(k).take_while(|&term| term <= max_n);
        let seams = [k, k * k, k * (k + 1), 1 << 24, 1 << 25, 1 << 26, 1 << 30, max_n];
        let piles: Vec<u64> = losing
            .step_by((count_terms(max_n, k) / samples) as usize | 1)
            .flat_map(|term| term - 1..=term + 1)
            .chain(seams.into_iter().flat_map(|seam| seam.saturating_sub(40)..seam + 40))
            .filter(|&n| scale.holds(n, k))
            .collect();
        for n in [k + 2, max_n] {
            let (tables, n, k) = (solver.narrow(), n as u32, k as u32);
            let demand = |_| match scale.route(n, k) {
                Route::Ladder => tables.demand::<Ladder>(cpu, n, k),
                Route::Offsets => tables.demand::<Offsets>(cpu, n, k),
                Route::Checkpoints => tables.demand::<Checkpoints>(cpu, n, k),
                route => (route == Route::LowestBit).then_some(0),
            };
            assert!((0..1_000_000).find_map(demand).is_some(), "no table for n = {n}, k = {k}");
        }
        assert_matches_textbook(&solver, k, piles.into_iter());
    }
    assert_eq!(solver.narrow().scale, scale);
}

#[test]
fn every_method_agrees_with_game_tree_search() {
    let solver = new_solver(Cpu::detect(), AMPLE);
    for k in (1..=12).chain([20, 50, 298, 299, 300]) {
        for (n, searched) in search::take_away(300, k as usize) {
            let searched = searched.unwrap_or(LOSE);
            assert_eq!(least_move(n, k), searched, "n = {n}, k = {k}");
            assert_eq!(textbook::least_move(n, k), searched, "n = {n}, k = {k}");
            assert_eq!(solve(&solver, &[[n, k]]), [searched], "n = {n}, k = {k}");
        }
    }
}

#[test]
fn published_values() {
    let a003411: Vec<u64> = terms(3).take(45).collect();
    assert_eq!(a003411[..14], [1, 2, 3, 4, 6, 8, 11, 15, 21, 29, 40, 55, 76, 105]);
    assert!(a003411[1..].windows(5).all(|five| five[4] == five[3] + five[0]));
    assert_eq!(a003411[43], 1_659_977);

    let a139764: Vec<u64> = (1..=13).map(|n| greedy_sum(n, 2).pop().unwrap()).collect();
    assert_eq!(a139764, [1, 2, 3, 1, 5, 1, 2, 8, 1, 2, 3, 1, 13]);

    let sample = [(16, 1), (11, 1), (32, 2), (34, 2), (19, 3), (MAX_N, MAX_K)];
    assert_eq!(sample.map(|(n, k)| least_move(n, k)), [LOSE, 1, 3, LOSE, 4, 912]);

    let counts = [2, 100, 1_000, 10_000, 100_000].map(|k| count_terms(MAX_N, k));
    assert_eq!(counts, [38, 1_440, 12_093, 97_880, 748_550]);
}

#[test]
fn tables_agree_with_the_textbook_around_losing_piles_at_every_seam() {
    let small = [1, 2, 3, 4, 5, 31, 32, 33, 255, 256, 257, 463, 464, 511, 512];
    let grouped = [513, 514, 544, 545, 1_024, 1_025, 2_048, 2_049, 4_096, 4_097, 8_192, 8_193];
    let large = [9_984, 9_985, 9_999, 10_000, 10_001, 65_535, 65_536, 99_969, MAX_K];
    for cpu in Cpu::available() {
        let ks = [&small[..], &grouped, &large].concat();
        assert_tables_match_textbook(cpu, Scale::first(AMPLE), &ks, 40_000);
    }
}

#[test]
fn tables_agree_with_the_textbook_at_every_spacing_and_the_widest_reach() {
    let widest = Scale::first(AMPLE).widened(tables::MAX_N as u32, tables::MAX_K as u32, AMPLE);
    let ks = [1, 2, 1_312, 1_313, 1_344, 2_049, 32_768, 33_001, 46_340, 46_341, 70_001];
    for (spacing, cpu) in (0..5).zip(Vec::from_iter(Cpu::available()).into_iter().cycle()) {
        assert_tables_match_textbook(cpu, Scale { spacing, ..widest }, &ks, 8_000);
        assert_tables_match_textbook(cpu, Scale { spacing, ..Scale::first(AMPLE) }, &[513], 8_000);
    }
    assert_tables_match_textbook(Cpu::detect(), widest, &[tables::MAX_K], 8_000);
    let middle = Scale::first(AMPLE).widened(1_000_000_000, 1, AMPLE);
    assert_tables_match_textbook(Cpu::detect(), middle, &[1_024, 1_025, 32_767, 32_768], 20_000);
}

#[test]
fn the_scale_follows_the_data_and_the_budget() {
    let solver = new_solver(Cpu::detect(), AMPLE);
    let judges = solver.narrow().scale;
    assert_eq!(judges.spacing, 0);
    assert!(Scale::first(AMPLE / 8).spacing > 0 && Scale::first(AMPLE / 8).bytes() <= AMPLE / 8);

    let mut cases = vec![[MAX_N, 3_000]; 1_000];
    cases[500] = [1_000_000_000, 3_000];
    solve(&solver, &cases);
    assert_eq!(solver.narrow().scale, judges, "one case in a thousand is rare");
    cases[..10].fill([1_000_000_000, 200_000]);
    assert_eq!(
        solve(&solver, &cases),
        Vec::from_iter(cases.iter().map(|&[n, k]| least_move(n, k)))
    );
    let wider = solver.narrow().scale;
    assert!(wider.holds(1_000_000_000, 200_000) && wider.bytes() <= AMPLE, "{wider:?}");
}

#[test]
fn wide_tables_agree_with_the_textbook_around_losing_piles() {
    for (k, bytes) in [1, 2, 3, 10, 97, 1_000].into_iter().flat_map(|k| [(k, AMPLE), (k, 1 << 20)])
    {
        let solver = new_solver(Cpu::detect(), bytes);
        let losing = terms(k).skip_while(|&term| term < 1 << 32).take_while(|&it| it < MAX_VALUE);
        assert_matches_textbook(&solver, k, losing.flat_map(|term| term - 1..=term + 1));
        assert!((1..=bytes).contains(&solver.table_bytes()), "k = {k}");
    }
}

#[test]
fn wide_tables_thin_out_to_keep_every_k_within_the_budget() {
    let (solver, bytes) = (new_solver(Cpu::detect(), 1 << 20), 1 << 20);
    let cases =
        Vec::from_iter((0..3_000).map(|i| [(1 << 32) + i * i * 99_991, 1 + i * 7 % 600 * 9]));
    let expected = Vec::from_iter(cases.iter().map(|&[n, k]| least_move(n, k)));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(solve(&solver, &cases), expected));
        }
    });
    assert!((bytes / 8..=bytes / 2).contains(&solver.table_bytes()), "{}", solver.table_bytes());
}

#[test]
fn the_largest_values_do_not_overflow() {
    assert_eq!(least_move(MAX_VALUE, MAX_VALUE), LOSE);
    assert_eq!(least_move(MAX_VALUE, MAX_VALUE - 1), LOSE);
    assert_eq!(least_move(MAX_VALUE, MAX_VALUE - 2), 1);
    assert_eq!(least_move(MAX_VALUE, 1), 1 << 18);
    assert_eq!(terms_around(MAX_VALUE, MAX_VALUE), [MAX_VALUE, MAX_VALUE + 1]);
    // Above k + 1 the terms go in twos.
    let k = 600_000_000_000_000_000;
    assert_eq!([k + 2, k + 3, MAX_VALUE].map(|n| least_move(n, k)), [1, LOSE, 1]);
}

#[test]
fn tables_wait_until_they_pay_and_then_are_shared() {
    for case in [[MAX_N, MAX_K], [MAX_N, 3_000]] {
        let solver = new_solver(Cpu::detect(), AMPLE);
        solve(&solver, &[case]);
        assert_eq!(solver.table_bytes(), 0, "{case:?}");
        solve(&solver, &[case; 2_000]);
        let built = solver.table_bytes();
        assert!(built > 1_000, "{case:?}");
        solve(&solver, &[case; 2_000]);
        assert_eq!(solver.table_bytes(), built, "{case:?}");
    }
}

#[test]
fn a_table_serves_the_rest_of_the_batch_that_builds_it() {
    let tables = TableIndex::new(Scale::first(AMPLE), Budget::new(AMPLE).into());
    let demand = |_| tables.demand::<Offsets>(Cpu::detect(), 50_000_000, 20_000);
    let walks = (0..1_000).map(demand).filter(Option::is_none).count();
    assert!((1..20).contains(&walks), "{walks}");
}

#[test]
fn a_spent_budget_changes_no_answer() {
    for budget in [0, 3, 100, 40_000, 300_000] {
        let solver = new_solver(Cpu::detect(), budget);
        for k in [2, 400, 700, 50_000] {
            let piles = (1..100).flat_map(|i| [i * 999_983, i * 99_999_989]);
            assert_matches_textbook(&solver, k, piles);
        }
        assert!(solver.table_bytes() <= budget);
    }
}

#[test]
fn only_the_systems_limit_brings_a_warning() {
    static WARNINGS: AtomicUsize = AtomicUsize::new(0);
    let warn = || _ = WARNINGS.fetch_add(1, Ordering::Relaxed);
    for (wanted, available, warnings) in [(100, AMPLE, 0), (AMPLE, 1 << 20, 0), (AMPLE, 100, 1)] {
        let solver = Solver::new(Cpu::detect(), Budget::within(wanted, available, warn));
        solve(&solver, &[[MAX_N, MAX_K]; 2_000]);
        assert_eq!(WARNINGS.load(Ordering::Relaxed), warnings);
    }
}

#[test]
fn a_halted_solver_stops_short() {
    let (solver, mut answers) = (new_solver(Cpu::detect(), AMPLE), Vec::new());
    solver.solve(&[[MAX_VALUE, 1_000_000]; 9], &mut answers, &AtomicBool::new(true)).unwrap();
    assert!(answers.is_empty());
}

#[test]
fn answers_stop_at_a_refused_case() {
    let cases = [[19, 3], [MAX_VALUE, 1_000_001], [19, 3]];
    let mut answers = Vec::new();
    let refusal =
        new_solver(Cpu::detect(), AMPLE).solve(&cases, &mut answers, &AtomicBool::new(false));
    assert_eq!((refusal, answers), (Err(OutOfRange::TooCostly), vec![4]));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn threads_that_share_a_solver_agree_with_the_runs(
        ks in prop::collection::vec(any_size(19), 1..12),
        piles in prop::collection::vec(any_size(34), 0..1_200),
    ) {
        let cases: Vec<[u64; 2]> =
            piles.iter().zip(ks.iter().cycle()).map(|(&n, &k)| [n, k]).collect();
        let expected: Vec<u64> = cases.iter().map(|&[n, k]| least_move(n, k)).collect();
        for cpu in Cpu::available() {
            let solver = new_solver(cpu, AMPLE);
            std::thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| assert_eq!(solve(&solver, &cases), expected));
                }
            });
        }
    }

    #[test]
    fn runs_agree_with_the_textbook(n in any_size(59), k in any_size(14)) {
        prop_assert_eq!(least_move(n, k), textbook::least_move(n, k));
    }
}
