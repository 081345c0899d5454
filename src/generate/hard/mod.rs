//! Files built against well-known methods, which random files never trouble.
//!
//! A [`Method`] is a profile. It offers candidates for the names that it has a use for, and the
//! generator fits them to the limits and draws all else, as it does for any profile.

mod keys;
mod method;
mod paths;
mod sorting;
#[cfg(test)]
mod tests;
mod thue_morse;

use std::time::{Duration, Instant};

pub use method::Method;

use super::described::Described;
use super::{Profile, Scale, Sizes, counts};
use crate::grammar::wording::closing_line;
use crate::grammar::{Grammar, Int};
use crate::text::Buffer;
use crate::validate::Validator;

const MOST_BYTES: usize = 16 << 20;
/// A file gets further cases, where the limits allow them, up to about this size.
const FAIR_BYTES: usize = 4 << 20;
/// A case that takes more than this on the tape is given up before it is drawn.
const MOST_TAPE_BYTES: u64 = 24 << 20;
/// Lengths are cut to the first of these at which a file fits.
const LENGTHS: [Int; 8] = [1 << 20, 500_000, 200_000, 50_000, 10_000, 4_096, 1_000, 100];
/// A draw that takes this long has met a limit that shorter lengths will not make easy.
const PATIENCE: Duration = Duration::from_secs(4);

/// The files against each method that some limits allow, the most telling first.
#[derive(Debug)]
pub struct HardInputs<'a> {
    grammar: &'a Grammar,
    sizes: Sizes,
    methods: Vec<(Method, &'static str)>,
}

impl<'a> HardInputs<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let sizes = Sizes::new(grammar);
        let methods = Method::ALL.into_iter().filter(|it| it.0.applies(grammar, &sizes)).collect();
        Self { grammar, sizes, methods }
    }

    pub fn len(&self) -> usize {
        self.methods.len()
    }

    /// What a file holds, in words for a report.
    pub fn name(&self, index: usize) -> &str {
        self.methods[index].1
    }

    /// A whole legal file, unless the limits turn out to allow none of a fair size.
    pub fn file(&self, index: usize, seed: u64) -> Option<Vec<u8>> {
        let method = self.methods[index].0;
        let narrowed = method.narrowed(self.grammar, &self.sizes);
        let grammar = narrowed.as_ref().unwrap_or(self.grammar);
        let start = Instant::now();
        let file =
            LENGTHS.into_iter().take_while(|_| start.elapsed() < PATIENCE).find_map(|length| {
                let scale = Scale { length, ..Scale::FULL };
                let mut source =
                    Described::new(grammar, false, Profile::Against(method), scale, seed);
                source.plan.most_bytes = MOST_TAPE_BYTES;
                fullest_file(&source)
            });
        file.filter(|file| Validator::new(self.grammar, false).accepts(file))
    }
}

/// A file of as many cases as can all be of the largest size.
fn fullest_file(source: &Described<'_>) -> Option<Vec<u8>> {
    let counts = counts(source.plan.grammar);
    let fewest = counts.clamp(1);
    let first = file_of(source, fewest as u64)?;
    // Where nothing limits the cases, a right program need not manage many.
    let is_limited = source.plan.start[source.plan.grammar.case_count()].is_bounded();
    let allowed = source.plan.largest_cases().or(is_limited.then_some(counts.max));
    let most = counts.clamp(allowed.unwrap_or(1).min((FAIR_BYTES / first.len().max(1)) as Int));
    (most > fewest).then(|| file_of(source, most as u64)).flatten().or(Some(first))
}

fn file_of(source: &Described<'_>, cases: u64) -> Option<Vec<u8>> {
    let header = source.header(|_, _| cases).ok()?;
    let (mut space, mut text) = (source.workspace(), Buffer::default());
    let closing = closing_line(source.plan.grammar);
    text.extend(&header.text);
    for case in 0..cases {
        source.write_cases(&header, case..case + 1, &mut space, &mut text).ok()?;
        if text.len() + closing.len() > MOST_BYTES {
            return None;
        }
    }
    Some([&text[..], closing.as_bytes()].concat())
}
