use proptest::prelude::*;

use super::runs::{count_terms, terms};
use super::tables::{Budget, MAX_K, MAX_N, Offsets, Shelves};
use super::*;
use crate::cpu::Cpu;
use crate::games::{MAX_VALUE, search};
use crate::testing::{any_size, seeded};

const AMPLE: usize = 384 << 20;

fn solve(solver: &Solver, cases: &[[u64; 2]]) -> Vec<u64> {
    let mut answers = Vec::new();
    solver.solve(cases, &mut answers).unwrap();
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

#[test]
fn every_method_agrees_with_game_tree_search() {
    let solver = Solver::new(Cpu::detect(), AMPLE);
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
    let large = [9_984, 9_985, 9_999, 10_000, 10_001, 65_535, 65_536, 99_969, MAX_K, MAX_K + 1];
    for cpu in Cpu::available() {
        let solver = Solver::new(cpu, AMPLE);
        for k in small.into_iter().chain(grouped).chain(large) {
            let losing = terms(k).take_while(|&term| term <= MAX_N);
            let seams = [k, k * k, k * (k + 1), 1 << 24, 1 << 25, 1 << 26, MAX_N];
            let near_seams = seams.into_iter().filter(|&seam| seam <= MAX_N + MAX_N / 100);
            let piles = losing
                .step_by(1 + k as usize / 5_000)
                .flat_map(|term| term - 1..=term + 1)
                .chain(near_seams.flat_map(|seam| seam.saturating_sub(40)..seam + 40));
            assert_matches_textbook(&solver, k, piles);
        }
        assert!(solver.table_bytes() > 0);
    }
}

#[test]
fn wide_tables_agree_with_the_textbook_around_losing_piles() {
    for (k, largest) in [1, 2, 3, 10, 97, 1_000].map(|k| (k, MAX_VALUE - 1)) {
        let solver = Solver::new(Cpu::detect(), AMPLE);
        let losing = terms(k).take_while(|&term| term <= largest);
        assert_matches_textbook(&solver, k, losing.flat_map(|term| term - 1..=term + 1));
    }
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
    for case in [[MAX_N, MAX_K], [MAX_N, 3_000], [1 << 40, 200_000]] {
        let solver = Solver::new(Cpu::detect(), AMPLE);
        solve(&solver, &[[1 << 40, 1]]);
        let before = solver.table_bytes();
        solve(&solver, &[case]);
        assert!(solver.table_bytes() < before + 1_000, "{case:?}");
        solve(&solver, &[case; 2_000]);
        let built = solver.table_bytes();
        assert!(built > before + 1_000, "{case:?}");
        solve(&solver, &[case; 2_000]);
        assert_eq!(solver.table_bytes(), built, "{case:?}");
    }
}

#[test]
fn a_table_serves_the_rest_of_the_batch_that_builds_it() {
    let shelves = Shelves::new(AMPLE);
    let budget = Budget::new(AMPLE);
    let demand = |_| shelves.demand::<Offsets>(Cpu::detect(), 50_000_000, 20_000, &budget);
    let walks = (0..1_000).map(demand).filter(Option::is_none).count();
    assert!((1..20).contains(&walks), "{walks}");
}

#[test]
fn a_spent_budget_changes_no_answer() {
    for budget in [0, 3, 100, 40_000, 300_000] {
        let solver = Solver::new(Cpu::detect(), budget);
        for k in [2, 400, 700, 50_000] {
            let piles = (1..100).flat_map(|i| [i * 999_983, i * 99_999_989]);
            assert_matches_textbook(&solver, k, piles);
        }
        assert!(solver.table_bytes() <= budget);
    }
}

#[test]
fn answers_stop_at_a_refused_case() {
    let cases = [[19, 3], [MAX_VALUE, 1_000_001], [19, 3]];
    let mut answers = Vec::new();
    let refusal = Solver::new(Cpu::detect(), AMPLE).solve(&cases, &mut answers);
    assert_eq!((refusal, answers), (Err(OutOfRange::TooCostly), vec![4]));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn threads_that_share_a_solver_agree_with_the_runs(
        ks in prop::collection::vec(any_size(17), 1..12),
        piles in prop::collection::vec(any_size(28), 0..1_200),
    ) {
        let cases: Vec<[u64; 2]> =
            piles.iter().zip(ks.iter().cycle()).map(|(&n, &k)| [n, k]).collect();
        let expected: Vec<u64> = cases.iter().map(|&[n, k]| least_move(n, k)).collect();
        for cpu in Cpu::available() {
            let solver = Solver::new(cpu, AMPLE);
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
