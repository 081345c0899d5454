//! Strings of a given length that match a pattern.

use super::shapes::{self, Profile};
use crate::grammar::{Automaton, BRACKETS, Pattern};
use crate::task::Random;

/// Appends `len` of `letters` that match `pattern`. If no such string does, appends any.
pub fn string(
    random: &mut Random,
    profile: Profile,
    pattern: &Pattern,
    letters: &[u8],
    len: usize,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    shapes::string(random, profile, letters, len, out);
    let string = &mut out[start..];
    match pattern {
        Pattern::Regular(automaton) => steer(random, automaton, letters, string),
        Pattern::Balanced => balance(random, profile, letters, string),
        Pattern::Words(words) => {
            let fitting: Vec<&String> = words.iter().filter(|word| word.len() == len).collect();
            if !fitting.is_empty() {
                string.copy_from_slice(random.pick(&fitting).as_bytes());
            }
        }
    }
}

/// Changes each character after which no match of this length could follow.
fn steer(random: &mut Random, automaton: &Automaton, letters: &[u8], string: &mut [u8]) {
    let (mut state, mut fitting) = (Automaton::START, Vec::new());
    for (left, byte) in (0..string.len()).rev().zip(string) {
        if !automaton.can_end(automaton.step(state, *byte), left) {
            fitting.clear();
            fitting.extend(automaton.choices(state, letters, left));
            if fitting.is_empty() {
                return;
            }
            *byte = *random.pick(&fitting);
        }
        state = automaton.step(state, *byte);
    }
}

fn balance(random: &mut Random, profile: Profile, letters: &[u8], string: &mut [u8]) {
    let pairs: Vec<[u8; 2]> =
        BRACKETS.into_iter().filter(|pair| pair.iter().all(|it| letters.contains(it))).collect();
    let others: Vec<u8> =
        letters.iter().copied().filter(|it| !BRACKETS.as_flattened().contains(it)).collect();
    let most = if pairs.is_empty() { 0 } else { string.len() as u64 / 2 };
    let mut unopened =
        if others.is_empty() || random.one_in(2) { most } else { random.below(most + 1) };
    let shape = if profile.has_shapes() { profile.shape(random, 4) } else { 3 };
    let mut awaited = Vec::new();
    for (left, byte) in (1..=string.len() as u64).rev().zip(string) {
        let depth = awaited.len() as u64;
        if random.below(left) >= 2 * unopened + depth {
            *byte = if others.is_empty() { *byte } else { *random.pick(&others) };
            continue;
        }
        let opens = match shape {
            _ if depth == 0 || unopened == 0 => depth == 0,
            0 => true,
            1 => false,
            // With these odds, all ways to nest are equally likely.
            _ => random.below((2 * unopened + depth) * (depth + 1)) < unopened * (depth + 2),
        };
        if opens {
            let [open, close] = *random.pick(&pairs);
            awaited.push(close);
            (*byte, unopened) = (open, unopened - 1);
        } else {
            *byte = awaited.pop().unwrap_or(*byte);
        }
    }
}
