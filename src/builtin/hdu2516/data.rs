//! HDU 2516: the cases worth generating, and their classes.

use std::sync::LazyLock;

use super::bounds::{FALSE_SQUARE, FIRST_WRAPPED, LAST_TERM, N};
use super::{Hdu2516, mistakes};
use crate::builtin::uva1567;
use crate::games::fibonacci::{self, is_fibonacci};
use crate::games::take_away::terms_around;
use crate::grammar::output::GameSignature;
use crate::task::{Bounds, BuiltIn, Case, FrozenProfile, Game, Probe, Random};

/// The Fibonacci numbers within the limits.
static TERMS: LazyLock<Vec<u64>> =
    LazyLock::new(|| fibonacci::numbers().filter(|&n| N.contains(n)).collect());

/// The legal values that later Fibonacci numbers wrap to in 32 bits, in order.
static WRAPPED: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let pairs = std::iter::successors(Some((1u32, 2u32)), |&(a, b)| Some((b, a.wrapping_add(b))));
    let values = pairs.take(10_000).map(|(term, _)| u64::from(term));
    values.filter(|&n| N.contains(n) && !is_fibonacci(n)).collect()
});

pub static PROBLEM: BuiltIn = BuiltIn {
    name: "hdu2516",
    aliases: &[],
    title: "Fibonacci nim",
    description: include_str!("problem.mill"),
    game: Game {
        signature: GameSignature {
            name: "fibonacci_nim",
            usage: "fibonacci_nim(n)",
            takes_list: false,
            own_words: &["Second win", "First win"],
        },
        solver: |_| Box::new(Hdu2516),
        textbook: |case| {
            Some(u64::from(fibonacci::numbers().find(|&term| term >= case[0]) != Some(case[0])))
        },
        edge_cases,
        nearest_loss: Some(|case| vec![terms_around(case[0], 2)[0]]),
        explain: |case| uva1567::explain(case[0], 2),
    },
    profiles: &[
        FrozenProfile {
            name: "uniform",
            draw: |random, count, out| fill(count, out, || random.uniform(N)),
        },
        FrozenProfile {
            name: "log",
            draw: |random, count, out| fill(count, out, || random.log_uniform(N)),
        },
        FrozenProfile {
            name: "fib",
            draw: |random, count, out| fill(count, out, || one_term_in_eight(random)),
        },
        FrozenProfile {
            name: "edges",
            draw: |random, count, out| fill(count, out, || edge(random)),
        },
        FrozenProfile { name: "max", draw: |_, count, out| fill(count, out, || N.max) },
    ],
    workloads: &[("fib", "fib")],
    classes,
    mistakes: mistakes::all,
};

fn fill(count: usize, out: &mut Vec<u64>, case: impl FnMut() -> u64) {
    out.extend(std::iter::repeat_with(case).take(count));
}

fn one_term_in_eight(random: &mut Random) -> u64 {
    if random.below(8) == 0 { *random.pick(&TERMS) } else { random.uniform(N) }
}

fn edge(random: &mut Random) -> u64 {
    let term = *random.pick(&TERMS);
    match random.below(16) {
        0..8 => term,
        8..11 => random.beside(term, N),
        11 | 12 => WRAPPED[random.log_uniform(Bounds::new(1, WRAPPED.len() as u64)) as usize - 1],
        13 => N.clamp(term + random.pick(&TERMS)),
        14 => N.clamp(term + (1 << random.below(31))),
        _ => random.any_scale(N),
    }
}

fn edge_cases() -> Vec<Case> {
    let mut values = vec![2, 4, 2, 2, 4, 4];
    values.extend(5..=35);
    values.extend(
        TERMS.iter().filter(|&&term| term > 35).flat_map(|&term| [term - 1, term, term + 1]),
    );
    values.extend(WRAPPED.iter().take(60));
    values.extend([15, 16, 24, 30].into_iter().flat_map(|bits| [1 << bits, (1 << bits) + 13]));
    values.extend([FALSE_SQUARE, N.max - 1, N.max, 3]);
    values.into_iter().map(|n| vec![n]).collect()
}

fn classes() -> Vec<Probe> {
    const LARGE: u64 = 1 << f32::MANTISSA_DIGITS;
    fn class(
        name: &'static str,
        about: &'static str,
        test: impl Fn(u64) -> bool + Copy + Sync + 'static,
    ) -> Probe {
        Probe::new(name, about, move |seen| test(seen.case[0]))
    }
    vec![
        class("first-win", "the least win (n = 4)", |n| n == 4),
        class("large-loss", "a Fibonacci number above 2^24", |n| (n > LARGE) & is_fibonacci(n)),
        class("last-loss", "the last Fibonacci number below 2^31", |n| n == LAST_TERM),
        class("below-large-loss", "one less than a Fibonacci number above 2^24", |n| {
            (n > LARGE) & is_fibonacci(n + 1)
        }),
        class("above-large-loss", "one more than a Fibonacci number above 2^24", |n| {
            (n > LARGE) & is_fibonacci(n - 1)
        }),
        class("past-last-loss", "above the last Fibonacci number", |n| n > LAST_TERM),
        class("wrapped", "the first Fibonacci number to wrap into range", |n| n == FIRST_WRAPPED),
    ]
}

#[cfg(test)]
mod tests {
    use super::super::bounds::FIRST_WRAPPED_PAST_LAST;
    use super::*;

    #[test]
    fn the_named_values_follow_from_the_sequence() {
        assert_eq!((TERMS.last(), WRAPPED[0]), (Some(&LAST_TERM), FIRST_WRAPPED));
        assert_eq!(WRAPPED.iter().find(|&&n| n > LAST_TERM), Some(&FIRST_WRAPPED_PAST_LAST));
    }
}
