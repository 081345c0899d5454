//! Tries again where construction falls short, and names the limit if that does not help.

use std::sync::OnceLock;

use super::draw::{DrawError, DrawState};
use super::shapes::Profile;
use super::sizes::Scale;
use crate::grammar::{Fault, Grammar, INFINITY, Interval, Slot};
use crate::task::Random;
use crate::text::quote::visible;

const MAX_TRIES: u64 = 20_000;
/// The work after which a case is given up, beside an allowance for its size: a few seconds.
const MAX_WORK: u64 = 10_000_000;
/// The tries at full size, unless they take a good part of that work.
const FULL_TRIES: u64 = 6;
/// The tries at smaller sizes, by the end of which any size has come down to its least.
const SMALLER_TRIES: u64 = 64;

/// Why there is no file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unmet(pub String);

/// What ended a try.
#[derive(Debug)]
pub enum Setback {
    Drawing(DrawError),
    Checking(Box<Fault>),
}

impl From<DrawError> for Setback {
    fn from(failure: DrawError) -> Self {
        Self::Drawing(failure)
    }
}

impl From<Box<Fault>> for Setback {
    fn from(fault: Box<Fault>) -> Self {
        Self::Checking(fault)
    }
}

/// Calls `attempt` with the number of earlier tries until it succeeds.
///
/// The first tries are at full size, the next at ever smaller sizes, and the last in any profile.
/// If it comes to smaller ones, `obstacle` gets the limit that stood in the way.
pub fn retry<'a, T>(
    state: &mut DrawState<'a>,
    profile: Profile,
    random: Random,
    obstacle: &OnceLock<String>,
    mut attempt: impl FnMut(&mut DrawState<'a>, u64) -> Result<T, Setback>,
) -> Result<T, Unmet> {
    const OTHERS: [Profile; 4] = [Profile::Edges, Profile::Log, Profile::Edges, Profile::Uniform];
    let (grammar, mut causes) = (state.plan.grammar, Vec::<Option<String>>::new());
    let (mut work, mut allowed) = (0, MAX_WORK);
    state.restart(random, profile);
    for tries in 0..MAX_TRIES {
        let cause = match attempt(state, tries) {
            Ok(done) if state.cuts == 0 && state.profile.is_max() == profile.is_max() => {
                return Ok(done);
            }
            Ok(done) => {
                obstacle.get_or_init(|| {
                    causes.swap_remove(0).unwrap_or_else(|| "the closing line".to_owned())
                });
                return Ok(done);
            }
            Err(Setback::Drawing(DrawError::NoRange(slot, range))) => {
                return Err(no_range(grammar, slot, range));
            }
            Err(Setback::Drawing(DrawError::TooLarge)) => return Err(too_large()),
            Err(Setback::Drawing(DrawError::Limit(limit))) => Some(grammar.limits[limit].clone()),
            Err(Setback::Checking(fault)) => fault.limit,
        };
        causes.push(cause);
        let cost = state.work.min(MAX_WORK);
        work += cost + 16;
        allowed = allowed.max(MAX_WORK + 3 * cost);
        if work > allowed {
            break;
        } else if matches!(state.profile, Profile::Greatest | Profile::Zeros(_) | Profile::Powers) {
            state.profile = Profile::Large(None);
        }
        if state.scale != Scale::FULL {
            // Two tries in three keep the scale.
            state.scale = if tries % 3 == 2 { state.scale.grown() } else { state.scale };
        } else if tries >= FULL_TRIES + SMALLER_TRIES {
            (state.profile, state.cuts) = (OTHERS[tries as usize % OTHERS.len()], 0);
        } else if tries + 1 >= FULL_TRIES || work > MAX_WORK / 4 {
            // A costly try must not be repeated at nearly the same size.
            state.cuts += 1 + (32 * cost / MAX_WORK).min(11) as u32;
        }
    }
    causes.sort();
    let commonest = causes.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    Err(Unmet(match commonest.and_then(|same| same[0].as_ref()) {
        Some(limit) => {
            format!("cannot meet the limit {} together with the others", visible(limit.as_bytes()))
        }
        None => {
            "cannot draw a case that a reader would not take for the end of the file".to_owned()
        }
    }))
}

fn too_large() -> Unmet {
    let advice = "limit its lengths, as with --limit 'n <= 10^6'";
    Unmet(format!("a case would have over 67 million values or 1 GiB of strings; {advice}"))
}

fn no_range(grammar: &Grammar, slot: Slot, range: Interval) -> Unmet {
    let name = &grammar.slots[slot].name;
    if range.is_bounded() {
        return Unmet(format!("{name} is too large to draw; lower its limits to 10^37 or less"));
    }
    let (side, example) = match (range.min == -INFINITY, range.max == INFINITY) {
        (true, true) => ("range", format!("1 <= {name} <= 100")),
        (true, _) => ("lower limit", format!("0 <= {name}")),
        _ => ("upper limit", format!("{name} <= 100")),
    };
    Unmet(format!("{name} has no {side} to draw from; add one, as in {example}"))
}
