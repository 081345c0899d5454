//! A fixed list of files that reach for every bound.

use super::{has_open_count, legal_file};
use crate::generate::{GenerateError, Generator, Profile, Scale};
use crate::grammar::Grammar;

pub const FILES_AT_BOUNDS: usize = 73;

/// One of so many files that are likely to reach a bound. Those that reach the most come first.
pub fn file_at_bounds(grammar: &Grammar, index: usize) -> Result<Vec<u8>, GenerateError> {
    let small = Scale { length: 5, ..Scale::FULL };
    let (profile, scale, cases) = match index {
        0 => (Profile::Least, Scale::FULL, None),
        1 => (Profile::Greatest, small, Some(2)),
        2 => (Profile::Greatest, Scale::FULL, None),
        3 => (
            Profile::Least,
            Scale::FULL,
            Some(if has_open_count(grammar) { 100 } else { u64::MAX }),
        ),
        4..44 => (Profile::Edges, small, Some(20)),
        44..53 => (Profile::Large(None), Scale::FULL, None),
        _ => (Profile::Edges, Scale::FULL, Some(2)),
    };
    legal_file(
        &Generator::of(grammar, profile, scale, if index < 4 { 1 } else { index as u64 }),
        cases,
    )
}
