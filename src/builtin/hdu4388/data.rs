//! HDU 4388: the cases worth generating, and their classes.

use super::bounds::{PILE, PILES};
use super::{Hdu4388, mistakes};
use crate::grammar::output::GameSignature;
use crate::task::{Bounds, BuiltIn, Case, Explanation, FrozenProfile, Game, Probe, Random};
use crate::text::quote::counted;

/// The legal piles with the most 1 bits.
const MOST_BITS: [u64; 2] = [0xffff, 0x1_7fff];

pub static PROBLEM: BuiltIn = BuiltIn {
    name: "hdu4388",
    aliases: &[],
    title: "Stone Game II",
    description: include_str!("problem.mill"),
    game: Game {
        signature: GameSignature {
            name: "stone_game_ii",
            usage: "stone_game_ii(a)",
            takes_list: true,
            own_words: &["No", "Yes"],
        },
        solver: |_| Box::new(Hdu4388),
        textbook: |piles| {
            let ones = |pile: u64| (0..=pile.ilog2()).map(|bit| pile >> bit & 1).sum::<u64>();
            Some(piles.iter().map(|&pile| ones(pile) - 1).sum::<u64>() % 2)
        },
        edge_cases,
        nearest_loss: None,
        explain,
    },
    profiles: &[
        FrozenProfile {
            name: "uniform",
            draw: |random, count, out| fill(random, count, out, Random::uniform, Random::uniform),
        },
        FrozenProfile {
            name: "log",
            draw: |random, count, out| {
                fill(random, count, out, Random::log_uniform, Random::log_uniform)
            },
        },
        FrozenProfile {
            name: "edges",
            draw: |random, count, out| fill(random, count, out, Random::any_scale, edge),
        },
        FrozenProfile {
            name: "max",
            draw: |random, count, out| fill(random, count, out, largest, largest),
        },
    ],
    workloads: &[("piles", "uniform")],
    classes,
    mistakes: mistakes::all,
};

fn fill(
    random: &mut Random,
    count: usize,
    out: &mut Vec<u64>,
    length: impl Fn(&mut Random, Bounds) -> u64,
    pile: impl Fn(&mut Random, Bounds) -> u64,
) {
    for _ in 0..count {
        let length = length(random, PILES);
        out.push(length);
        out.extend((0..length).map(|_| pile(random, PILE)));
    }
}

fn largest(_: &mut Random, bounds: Bounds) -> u64 {
    bounds.max
}

fn edge(random: &mut Random, bounds: Bounds) -> u64 {
    let power = 1 << random.below(17);
    match random.below(8) {
        0 => power,
        1 | 2 => random.beside(power, bounds),
        3 => *random.pick(&MOST_BITS),
        _ => random.any_scale(bounds),
    }
}

fn edge_cases() -> Vec<Case> {
    let mut cases = vec![vec![1], vec![3], vec![3], vec![2], vec![1, 2], vec![1, 2, 3]];
    cases.extend([vec![3, 3], vec![3, 6], vec![1, 2, 3, 3], vec![3, 5, 6]]);
    let near_powers = (2..=16).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
    cases.extend(near_powers.chain([MOST_BITS[1], PILE.max - 1, PILE.max]).map(|pile| vec![pile]));
    for length in [PILES.max - 1, PILES.max].map(|length| length as usize) {
        cases.extend([1, 3, MOST_BITS[1], PILE.max].map(|pile| vec![pile; length]));
        // One pile decides the game, from either end.
        for place in [0, length - 1] {
            cases.push((0..length).map(|index| if index == place { 3 } else { 1 }).collect());
        }
    }
    cases.push(vec![1]);
    cases
}

fn classes() -> Vec<Probe> {
    vec![
        Probe::new("no-move", "every pile is a power of two", |seen| {
            seen.case.iter().all(|pile| pile.is_power_of_two())
        }),
        Probe::new("equal-piles", "several equal piles and no other", |seen| {
            seen.case.len() > 1 && seen.case.iter().all(|&pile| pile == seen.case[0])
        }),
        Probe::new("seventeen-bits", "a pile above 2^16", |seen| {
            seen.case.iter().any(|&pile| pile > 1 << 16)
        }),
        Probe::new("most-ones", "a pile with sixteen 1 bits", |seen| {
            seen.case.iter().any(|pile| MOST_BITS.contains(pile))
        }),
        Probe::new("all-largest", "50 piles of 100000", |seen| {
            seen.case == [PILE.max; PILES.max as usize]
        }),
    ]
}

fn explain(piles: &[u64]) -> Explanation {
    let even = piles.iter().filter(|pile| pile.count_ones().is_multiple_of(2)).count() as u64;
    let (meaning, parity) = match even % 2 {
        1 => ("the first player wins", "odd"),
        _ => ("the first player loses", "even"),
    };
    let width = piles.iter().max().map_or(0, |largest| largest.ilog2() as usize + 1);
    let bits = piles.iter().fold(Explanation::new(meaning), |explanation, pile| {
        let ones = pile.count_ones();
        let kind = if ones.is_multiple_of(2) { "even" } else { "odd" };
        let text = format!("{pile:>width$b}  {} set, {kind}", counted(ones.into(), "bit"));
        explanation.step(format!("pile {pile}"), text)
    });
    bits.step(
        "parity",
        format!("{} with an even number of 1 bits: {parity}", counted(even, "pile")),
    )
    .step(
        "why",
        "every move flips that parity, and it is even when no move is left, \
             so the player to move wins exactly when it is odd",
    )
}
