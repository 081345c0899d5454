//! Makes a failing file small: first the fewest cases, then small values. Every try is legal.

use std::collections::HashSet;

use crate::judge::suite::{Suite, TestFile};
use crate::task::Case;

/// How many of a problem's simplest cases are tried in the place of each case.
const SIMPLE_CASES: usize = 8;

/// How many cases are tried alone before halving, when the output points at none.
const LONE_CASES: usize = 20;

/// Tries smaller and smaller files. Returns whether it finished.
///
/// `fails` says whether a file still fails, or gives `None` when the budget is spent. The last
/// file for which it said yes is the result. `suspect` is the index of the first wrong case.
pub fn shrink(
    suite: &Suite<'_>,
    cases: Vec<Case>,
    suspect: Option<usize>,
    fails: impl FnMut(TestFile) -> Option<bool>,
) -> bool {
    Shrinker { suite, tried: HashSet::from([cases.clone()]), cases, fails }.run(suspect).is_some()
}

/// Its methods give `None` when the budget is spent.
struct Shrinker<'a, F> {
    suite: &'a Suite<'a>,
    cases: Vec<Case>,
    tried: HashSet<Vec<Case>>,
    fails: F,
}

fn weight(case: &[u64]) -> (usize, u128) {
    (case.len(), case.iter().map(|&value| u128::from(value)).sum())
}

impl<F: FnMut(TestFile) -> Option<bool>> Shrinker<'_, F> {
    fn run(&mut self, suspect: Option<usize>) -> Option<()> {
        self.isolate(suspect)?;
        let mut simple = self.suite.edge_cases();
        simple.truncate(SIMPLE_CASES);
        simple.sort_by_key(|case| weight(case));
        loop {
            let before = self.cases.clone();
            self.remove_parts(|shrinker| shrinker.cases.clone(), Self::try_file)?;
            if let Some(simplest) = simple.first() {
                self.try_file(vec![simplest.clone(); self.cases.len()])?;
            }
            for index in 0..self.cases.len() {
                for case in &simple {
                    self.try_case(index, case.clone())?;
                }
                if self.suite.ranges.is_list {
                    let items = |shrinker: &Self| shrinker.cases[index].clone();
                    self.remove_parts(items, |shrinker, case| shrinker.try_case(index, case))?;
                }
                for place in (0..self.cases[index].len()).rev() {
                    self.lower(index, place)?;
                }
            }
            if self.cases == before {
                return Some(());
            }
        }
    }

    /// Tries one case alone, and then with what came before it.
    fn isolate(&mut self, suspect: Option<usize>) -> Option<()> {
        let all = self.cases.clone();
        // A try that passes is quick even when one that fails is a timeout, so singles go first.
        let tries: Vec<_> = match suspect {
            Some(last) => vec![last..=last, last.saturating_sub(1)..=last, 0..=last],
            None => (0..all.len().min(LONE_CASES)).map(|index| index..=index).collect(),
        };
        for range in tries {
            if self.try_file(all[range].to_vec())? {
                break;
            }
        }
        Some(())
    }

    /// Removes halves, then quarters and so on, from the list that `parts` gives.
    fn remove_parts<T>(
        &mut self,
        parts: impl Fn(&Self) -> Vec<T>,
        try_parts: impl Fn(&mut Self, Vec<T>) -> Option<bool>,
    ) -> Option<()> {
        let mut size = parts(self).len() / 2;
        while size > 0 {
            let mut start = 0;
            while let mut rest = parts(self)
                && start < rest.len()
            {
                rest.drain(start..rest.len().min(start + size));
                if rest.is_empty() || !try_parts(self, rest)? {
                    start += size;
                }
            }
            size /= 2;
        }
        Some(())
    }

    /// Lowers one number by ever smaller steps.
    fn lower(&mut self, index: usize, place: usize) -> Option<()> {
        let min = self.suite.ranges.value(place).min;
        let mut step = self.cases[index][place] - min;
        while step > 0 {
            let mut lowered = self.cases[index].clone();
            lowered[place] -= step;
            // Many faults show only on or beside a losing pile, so keep the distance to one.
            let in_step = self.suite.solvable.game.nearest_loss.map(|nearest_loss| {
                let mut case = nearest_loss(&lowered);
                case[0] += self.cases[index][0] - nearest_loss(&self.cases[index])[0];
                case
            });
            let is_lowered = self.try_case(index, lowered)?
                || in_step.map_or(Some(false), |case| self.try_case(index, case))?;
            step = (self.cases[index][place] - min).min(if is_lowered { step } else { step / 2 });
        }
        Some(())
    }

    fn try_case(&mut self, index: usize, case: Case) -> Option<bool> {
        if !self.suite.ranges.admits(&case) || weight(&case) >= weight(&self.cases[index]) {
            return Some(false);
        }
        let mut cases = self.cases.clone();
        cases[index] = case;
        self.try_file(cases)
    }

    /// Adopts `cases` if they are new, legal and still fail.
    fn try_file(&mut self, cases: Vec<Case>) -> Option<bool> {
        let file = self.tried.insert(cases.clone()).then(|| self.suite.file_of(&cases)).flatten();
        let still_fails = file.map_or(Some(false), &mut self.fails)?;
        if still_fails {
            self.cases = cases;
        }
        Some(still_fails)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::{built_in, hdu2516, hdu4388, uva1567};
    use crate::games::take_away::{LOSE, least_move};
    use crate::grammar::parse::Additions;
    use crate::task::Extras;

    fn with_suite<T>(extras: &'static Extras, run: impl FnOnce(&Suite<'_>) -> T) -> T {
        let task = built_in(extras, Additions::default()).unwrap();
        run(&Suite::new(&task.solvable(0).unwrap()))
    }

    fn smallest(extras: &'static Extras, is_bad: impl Fn(&[Case]) -> bool) -> Vec<Case> {
        let mut best = (extras.game.edge_cases)();
        best.truncate(with_suite(extras, |suite| suite.ranges.fair_cases() as usize));
        assert!(is_bad(&best));
        let is_finished = with_suite(extras, |suite| {
            shrink(suite, best.clone(), None, |TestFile { cases, .. }| {
                assert!(!cases.is_empty() && cases.iter().all(|case| suite.ranges.admits(case)));
                if is_bad(&cases) {
                    best = cases.clone();
                }
                Some(is_bad(&cases))
            })
        });
        assert!(is_finished);
        best
    }

    #[test]
    fn a_fault_on_large_losing_piles_shrinks_to_the_first_of_them() {
        let is_bad = |case: &Case| case[0] > 1_000_000 && least_move(case[0], 2) == LOSE;
        assert_eq!(smallest(&hdu2516::EXTRAS, |cases| cases.iter().any(is_bad)), [[1_346_269]]);
    }

    #[test]
    fn a_stale_state_fault_shrinks_to_two_cases() {
        let falls = |cases: &[Case]| cases.windows(2).any(|pair| pair[0][1] > pair[1][1] + 100);
        assert_eq!(smallest(&uva1567::EXTRAS, falls), [[2, 102], [2, 1]]);
    }

    #[test]
    fn a_list_loses_its_idle_items() {
        let is_bad = |case: &Case| case.iter().filter(|&&pile| pile > 70_000).count() > 1;
        assert_eq!(smallest(&hdu4388::EXTRAS, |cases| cases.iter().any(is_bad)), [[70_001; 2]]);
    }

    #[test]
    fn a_late_culprit_is_found_in_few_runs() {
        let (mut runs, mut fewest) = (0, usize::MAX);
        with_suite(&hdu2516::EXTRAS, |suite| {
            shrink(
                suite,
                (2..1_002).map(|n| vec![n]).collect(),
                None,
                |TestFile { cases, .. }| {
                    let fails = cases.contains(&vec![1_000]);
                    runs += 1;
                    fewest = if fails { cases.len() } else { fewest };
                    (runs < 50).then_some(fails)
                },
            )
        });
        assert_eq!(fewest, 1);
    }

    #[test]
    fn a_spent_budget_ends_the_search() {
        let mut calls = 0;
        assert!(!with_suite(&hdu2516::EXTRAS, |suite| shrink(
            suite,
            suite.edge_cases(),
            None,
            |_| {
                calls += 1;
                (calls < 4).then_some(false)
            }
        )));
        assert_eq!(calls, 4);
    }
}
