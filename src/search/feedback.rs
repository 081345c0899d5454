//! What one round shows that may make its file worth changing.

use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use foldhash::fast::FixedState;

use super::extent::Extent;
use crate::grammar::output::Output;
use crate::program::Trace;
use crate::text::lexer::tokens;

/// How long an instrumented run may take.
pub const TRACE_TIME: Duration = Duration::from_millis(200);
/// How many lines of an answer are looked at, and how many tokens of each.
const LINES: usize = 200;
const TOKENS: usize = 3;
/// Words fall into so many kinds, so that free text cannot make every answer new.
const WORD_KINDS: u64 = 61;
const MOST_COMPARED: usize = 256;

/// A way in which a file can hold a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Record {
    GreatestAnswer,
    LeastAnswer,
    LongestAnswer,
    /// Jumps in the solution's trace.
    Steps,
    Time,
    Memory,
}

impl Record {
    pub fn is_measured(self) -> bool {
        self >= Self::Time
    }
}

#[derive(Debug, Default)]
pub struct Observation {
    /// Kinds of size, answer and loop. A file is kept if it is the first with one.
    pub kinds: Vec<u64>,
    /// The same for jumps in the programs.
    pub paths: Vec<u64>,
    pub scores: Vec<(Record, f64)>,
    pub compared: Vec<[i64; 2]>,
    /// How many tiny runs it took the time of, if that was long.
    pub delay: u64,
    /// Whether there is a reference, and it gave no answer.
    pub lacks_answer: bool,
}

impl Observation {
    pub fn of_extent(extent: Extent) -> Self {
        Self { kinds: vec![hash(extent)], ..Self::default() }
    }

    /// Whether it rests on the clock.
    pub fn is_timed(&self) -> bool {
        self.delay > 0 || self.lacks_answer || self.scores.iter().any(|it| it.0.is_measured())
    }

    pub fn add_answer(&mut self, text: &[u8], layout: &Output, extent: Extent) {
        let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        for words in first_lines(text, layout) {
            for (place, word) in words.take(TOKENS).enumerate() {
                let number = fast_float2::parse::<f64, _>(word).ok().filter(|it| it.is_finite());
                let kind = match number {
                    Some(number) => (true, (number < 0.0) as u64, magnitude(number)),
                    None => (false, hash(word) % WORD_KINDS, 0),
                };
                // A rare answer is worth having at each size.
                self.kinds.push(hash((kind, place, (place == 0).then_some(extent.length))));
                (least, greatest) =
                    number.map_or((least, greatest), |it| (it.min(least), it.max(greatest)));
            }
        }
        self.scores.push((Record::LongestAnswer, text.len() as f64));
        if least <= greatest {
            self.scores.extend([(Record::GreatestAnswer, greatest), (Record::LeastAnswer, -least)]);
        }
    }

    pub fn add_trace(&mut self, Trace { edges, compared }: Trace, is_solution: bool) {
        for &(edge, count) in &edges {
            self.paths.push(hash((is_solution, edge)));
            // A loop's count matters up to a few turns, and then only its order of magnitude.
            let turns = if count < 4 { count } else { 3 + count.ilog2() / 2 };
            self.kinds.push(hash((is_solution, edge, turns)));
        }
        if is_solution {
            self.scores.push((Record::Steps, edges.iter().map(|it| f64::from(it.1)).sum()));
        }
        self.compared.extend(compared.into_iter().take(MOST_COMPARED));
    }
}

/// The tokens of each of an answer's first lines, but for its label.
pub fn first_lines<'t>(
    text: &'t [u8],
    layout: &Output,
) -> impl Iterator<Item = impl Iterator<Item = &'t [u8]>> {
    let label = layout.label.as_ref().map_or(0, |it| it.split_whitespace().count());
    let lines = text[..text.len().min(64 << 10)].split(|&it| it == b'\n').take(LINES);
    lines.map(move |line| tokens(line, 0).skip(label).map(|it| &line[it.span]))
}

/// About the number of bits, which is below 0 for a fraction.
fn magnitude(number: f64) -> u64 {
    (number.abs().to_bits() >> 52).clamp(1_000, 1_100)
}

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
