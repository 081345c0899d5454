//! Tries again where construction falls short, and names the limit if that does not help.

use std::sync::OnceLock;

use super::draw::{DrawError, Drawer, MAX_WORK};
use super::shapes::Profile;
use crate::grammar::{Fault, Grammar, INFINITY, Interval, Slot};
use crate::task::Random;
use crate::text::quote::visible;

const MAX_TRIES: u64 = 20_000;
/// After this many tries in the profile that was asked for, the others get their turn.
pub const OWN_TRIES: u64 = 6;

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
/// If that takes another profile, `obstacle` gets the limit that stood in the way.
pub fn retry<'a, T>(
    drawer: &mut Drawer<'a>,
    profile: Profile,
    random: Random,
    obstacle: &OnceLock<String>,
    mut attempt: impl FnMut(&mut Drawer<'a>, u64) -> Result<T, Setback>,
) -> Result<T, Unmet> {
    const OTHERS: [Profile; 4] = [Profile::Edges, Profile::Log, Profile::Edges, Profile::Uniform];
    let (grammar, mut causes) = (drawer.plan.grammar, Vec::<Option<String>>::new());
    (drawer.random, drawer.work) = (random, 0);
    for tries in 0..MAX_TRIES {
        drawer.profile = match (profile, tries) {
            (Profile::Greatest, 1..OWN_TRIES) => Profile::Large,
            (_, ..OWN_TRIES) => profile,
            _ => OTHERS[tries as usize % OTHERS.len()],
        };
        let cause = match attempt(drawer, tries) {
            Ok(done) if tries < OWN_TRIES => return Ok(done),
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
            Err(Setback::Drawing(DrawError::Limit(limit))) => {
                Some(grammar.limits[limit].text.clone())
            }
            Err(Setback::Checking(fault)) => fault.limit,
        };
        causes.push(cause);
        drawer.work += 16;
        if drawer.work > MAX_WORK {
            break;
        }
    }
    causes.sort();
    let commonest = causes.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    Err(Unmet(match commonest.and_then(|same| same[0].as_ref()) {
        Some(limit) => {
            format!("cannot meet the limit {} together with the others", visible(limit.as_bytes()))
        }
        None => "cannot draw a case that differs from the end of the file".to_owned(),
    }))
}

fn too_large() -> Unmet {
    let advice = "limit its lengths, as with --limit 'n <= 10^6'";
    Unmet(format!("a case would have over 67 million values or 1 GiB of strings; {advice}"))
}

fn no_range(grammar: &Grammar, slot: Slot, range: Interval) -> Unmet {
    let name = &grammar.slots[slot].name;
    if range.is_bounded() {
        return Unmet(format!(
            "{name} does not fit in 64 bits; for a larger integer add decimals({name}) == 0"
        ));
    }
    let (side, example) = match (range.min == -INFINITY, range.max == INFINITY) {
        (true, true) => ("range", format!("1 <= {name} <= 100")),
        (true, _) => ("lower limit", format!("0 <= {name}")),
        _ => ("upper limit", format!("{name} <= 100")),
    };
    Unmet(format!("{name} has no {side} to draw from; add one, as in {example}"))
}
