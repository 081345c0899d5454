//! Models of wrong solutions to HDU 4388. The answer 1 is `Yes`.

use super::bounds::{CASES, PILE, PILES};
use crate::games::splitting::first_player_wins;
use crate::task::{Probe, Trial};

fn nim_sum(piles: &[u64]) -> u64 {
    piles.iter().fold(0, |sum, pile| sum ^ pile)
}

/// A solution that counts only the bits in `mask`.
fn narrow(name: &'static str, about: &'static str, mask: u64) -> Probe {
    Probe::model(name, about, move |seen| {
        (u64::from((nim_sum(seen.case) & mask).count_ones()) + seen.case.len() as u64) % 2
    })
}

pub fn all() -> Vec<Probe> {
    vec![
        Probe::model("reversed", "names the wrong winner", |seen| 1 - seen.answer),
        Probe::model("nim-sum", "plays plain nim", |seen| u64::from(nim_sum(seen.case) != 0)),
        Probe::model("forgets-pile-count", "counts the 1 bits alone", |seen| {
            u64::from(nim_sum(seen.case).count_ones() % 2)
        }),
        Probe::model("any-even-pile", "wins if any pile has an even count", |seen| {
            u64::from(seen.case.iter().any(|pile| pile.count_ones().is_multiple_of(2)))
        }),
        narrow("counts-16-bits", "counts only 16 bits", 0xffff),
        narrow("counts-8-bits", "counts only 8 bits", 0xff),
        Probe::crash("ones-in-4-bits", "tallies a pile's 1 bits in a table of 16", |seen| {
            seen.case.iter().any(|pile| pile.count_ones() >= 16)
        }),
        Probe::crash("below-largest-pile", "its table of piles is one short", |seen| {
            seen.case.contains(&PILE.max)
        }),
        Probe::model("pile-array-one-short", "drops the last of 50 piles", |seen| {
            first_player_wins(&seen.case[..seen.case.len().min(PILES.max as usize - 1)]).into()
        }),
        Probe::model("single-pile", "takes one pile for a loss", |seen| {
            seen.answer & u64::from(seen.case.len() > 1)
        }),
        Probe::crash("case-array-one-short", "holds one case too few", |seen| {
            seen.number == CASES.max
        }),
        Probe::model("stale-sum", "does not clear its sum", |seen| {
            seen.answer ^ (seen.previous_answer & u64::from(seen.number > 1))
        }),
        Probe::model("stale-piles", "counts piles left over from a longer case", |seen| {
            let left_over = seen.previous.get(seen.case.len()..).unwrap_or_default();
            seen.answer ^ u64::from(first_player_wins(left_over))
        }),
        Probe::new(
            "tries-every-move",
            "too slow: counts the bits of every move of every pile",
            |seen| seen.number <= CASES.max,
        )
        .tried_by(Trial::Steps(|piles| {
            piles.iter().map(|pile| pile * u64::from(pile.ilog2() + 1)).sum()
        })),
    ]
}
