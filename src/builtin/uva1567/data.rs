//! UVa 1567: the cases worth generating, and their classes.

use super::bounds::{FLOAT_EXACT, K, N};
use super::{Uva1567, explain, mistakes};
use crate::games::take_away::runs::Runs;
use crate::games::take_away::{LOSE, terms_around, textbook};
use crate::grammar::output::GameSignature;
use crate::task::{Bounds, BuiltIn, Case, FrozenProfile, Game, Probe, Random};

pub static PROBLEM: BuiltIn = BuiltIn {
    name: "uva1567",
    aliases: &[("poj3922", "64MiB"), ("hdu2486", "32MiB")],
    title: "k-times take-away",
    description: include_str!("problem.mill"),
    game: Game {
        signature: GameSignature {
            name: "take_away",
            usage: "take_away(n, k)",
            takes_list: false,
            own_words: &["lose"],
        },
        solver: |budget| Box::new(Uva1567::with_budget(budget)),
        textbook: |case| {
            (N.contains(case[0]) && K.contains(case[1]))
                .then(|| textbook::least_move(case[0], case[1]))
        },
        edge_cases,
        nearest_loss: Some(|case| vec![terms_around(case[0], case[1])[0], case[1]]),
        explain: |case| explain(case[0], case[1]),
    },
    profiles: &[
        FrozenProfile {
            name: "uniform",
            draw: |random, count, out| fill(count, out, || [random.uniform(N), random.uniform(K)]),
        },
        FrozenProfile {
            name: "log",
            draw: |random, count, out| {
                fill(count, out, || [random.log_uniform(N), random.log_uniform(K)]);
            },
        },
        FrozenProfile { name: "few-k", draw: few_k },
        FrozenProfile { name: "edges", draw: edges },
        FrozenProfile { name: "max", draw: |_, count, out| fill(count, out, || [N.max, K.max]) },
    ],
    workloads: &[("few-k", "few-k"), ("all-k", "uniform"), ("log", "log")],
    classes,
    mistakes: mistakes::all,
};

fn fill(count: usize, out: &mut Vec<u64>, mut case: impl FnMut() -> [u64; 2]) {
    out.extend((0..count).flat_map(|_| case()));
}

fn few_k(random: &mut Random, count: usize, out: &mut Vec<u64>) {
    let mut shared = random.shared();
    let ks: [u64; 16] = std::array::from_fn(|_| shared.uniform(K));
    fill(count, out, || [random.uniform(N), *random.pick(&ks)]);
}

fn edges(random: &mut Random, count: usize, out: &mut Vec<u64>) {
    // One walk along a k finds many of its losing piles, so cases share a pool of walks.
    let mut pool: [Option<(u64, Vec<u64>)>; 64] = std::array::from_fn(|_| None);
    fill(count, out, || {
        let slot = &mut pool[random.below(64) as usize];
        let (k, losing) = slot.get_or_insert_with(|| draw_losing_piles(random));
        let pile = *random.pick(losing);
        let n = match random.below(12) {
            0..5 => pile,
            5..9 => random.beside(pile, N),
            9 => N.clamp(pile + random.pick(losing)),
            10 => random.beside(*k + 1, N),
            _ => *random.pick(&[N.min, N.max - 1, N.max, N.max]),
        };
        [n, *k]
    });
}

/// A `k`, and losing piles of every size for it.
fn draw_losing_piles(random: &mut Random) -> (u64, Vec<u64>) {
    let k = random.any_scale(K);
    // Every pile up to k + 1 loses, so none of those is an edge but the last.
    let mut piles: Vec<u64> =
        (0..256).map(|_| random.any_scale(Bounds::new(k + 1, N.max))).collect();
    piles.sort_unstable();
    let mut runs = Runs::new(k);
    (k, piles.into_iter().map(|n| runs.seek(n).terms_around(n)[0]).collect())
}

fn edge_cases() -> Vec<Case> {
    let at_most = |n, k| terms_around(n, k)[0];
    let mut cases = vec![[2, 1], [3, 1], [3, 2], [4, 2], [7, 1], [8, 3], [14, 3], [55, 2], [57, 2]];
    // The same k with a larger and then a smaller pile, and a case twice.
    cases.extend([[10, 7], [N.max, 7], [10, 7], [10, 7], [N.min, K.max]]);
    for k in [5, 1_000, 65_536, K.max] {
        cases.extend((k..=k + 3).map(|n| [n, k]));
    }
    for (n, k) in [(999, 4), (9_999, 20), (65_535, 9), (999_999, 300), (1 << 24, 5_000)] {
        cases.extend([[at_most(n, k), k], [at_most(n, k) + 1, k]]);
    }
    for k in [1, 2, 3, 10, 100, 1_000, 10_000, 32_768, 65_536, K.max - 1, K.max] {
        let top = at_most(N.max - 1, k);
        // The greedy sum of the last has two terms, and the smaller is as large as it can be.
        let below = at_most(top - 1, k);
        let largest_move = below + at_most(top - below - 1, k);
        cases.extend([top, top - 1, top + 1, N.max, largest_move].map(|n| [n, k]));
    }
    for k in [2, 50, 20_000, K.max] {
        let falling = std::iter::successors(Some(N.max), |&n| Some(at_most(n - 1, k)));
        cases.extend(falling.skip(1).find(|n| n % 2 == 1).map(|n| [n, k]));
    }
    cases.push([N.max - 1, K.max]);
    cases.into_iter().map(Vec::from).collect()
}

fn classes() -> Vec<Probe> {
    fn class(
        name: &'static str,
        about: &'static str,
        test: impl Fn(u64, u64, u64) -> bool + Copy + Sync + 'static,
    ) -> Probe {
        Probe::new(name, about, move |seen| test(seen.case[0], seen.case[1], seen.answer))
    }
    vec![
        class("power-of-two", "a losing pile above 2 for k = 1", |n, k, answer| {
            (k == 1) & (n > 2) & (answer == LOSE)
        }),
        class("fibonacci", "a losing pile above 3 for k = 2", |n, k, answer| {
            (k == 2) & (n > 3) & (answer == LOSE)
        }),
        class("small-pile", "n <= k", |n, k, _| n <= k),
        class("last-small-loss", "n = k + 1", |n, k, _| n == k + 1),
        class("first-win", "n = k + 2", |n, k, _| n == k + 2),
        class("large-loss", "a losing pile above 2^24", |n, _, answer| {
            (n > FLOAT_EXACT) & (answer == LOSE)
        }),
        class("loss-for-large-k", "a losing pile above 2k for k above 2^15", |n, k, answer| {
            (k > 1 << 15) & (n > 2 * k) & (answer == LOSE)
        }),
        class(
            "beside-large-loss",
            "one stone more than a losing pile above 2^24",
            |n, _, answer| (n > FLOAT_EXACT) & (answer == 1),
        ),
        class("large-move", "a least move above 2^16", |_, _, answer| answer > 1 << 16),
        class("both-largest", "n and k both at their limits", |n, k, _| {
            (n == N.max) & (k == K.max)
        }),
    ]
}
