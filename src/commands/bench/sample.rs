//! How long the usual solution would take on a file, from a sample.

use std::fmt::Write;
use std::hint::black_box;
use std::ops::ControlFlow::Continue;
use std::time::{Duration, Instant};

use crate::pipeline::{Answers, Error, Options};
use crate::source::Source;
use crate::split::quote_cases;
use crate::task::{Game, Random, Task};

const MOST_SAMPLED: usize = 4_096;
const SAMPLED_IN_BATCH: usize = 16;
const TIME: Duration = Duration::from_millis(400);

/// The number of cases in a file, and legal cases from all over it, as text.
#[derive(Debug)]
pub struct CaseSample {
    pub cases: u64,
    texts: Vec<String>,
}

impl CaseSample {
    pub fn take(task: &Task, source: Source<'_>, options: &Options) -> Result<Self, Error> {
        let Ok(solvable) = task.solvable() else {
            let (cases, _) = quote_cases(&task.grammar, source, options, &[])?;
            return Ok(Self { cases, texts: Vec::new() });
        };
        let ranges = solvable.ranges();
        let stage = |answers: &mut Answers<'_>| {
            let cases = answers
                .segments()
                .flatten()
                .take(SAMPLED_IN_BATCH)
                .filter(|case| ranges.admits(case));
            cases.map(|case| case.iter().map(|number| format!("{number} ")).collect()).collect()
        };
        let (mut sample, mut offered, mut random) = (Vec::new(), 0, Random::new(0, 0));
        let summary =
            solvable.reference().stream(source, options, stage, |cases: Vec<String>| {
                // A shuffled reservoir, so that any prefix of the sample is a fair one.
                for case in cases {
                    offered += 1;
                    sample.push(case);
                    let (last, place) = (sample.len() - 1, random.below(offered) as usize);
                    sample.swap(place.min(last), last);
                    sample.truncate(MOST_SAMPLED);
                }
                Continue(())
            })?;
        Ok(Self { cases: summary.map_or(0, |summary| summary.cases), texts: sample })
    }

    /// The seconds that one thread would take to parse, solve and format every case, without I/O.
    pub fn estimate_textbook(&self, game: &Game) -> Option<f64> {
        let (start, mut solved) = (Instant::now(), 0u32);
        let (mut case, mut line) = (Vec::new(), String::new());
        for text in self.texts.iter().cycle().take(100 * self.texts.len()) {
            case.clear();
            case.extend(
                text.split_ascii_whitespace().filter_map(|number| number.parse::<u64>().ok()),
            );
            line.clear();
            let _ = writeln!(line, "{}", (game.textbook)(&case)?);
            black_box(&line);
            solved += 1;
            if solved.is_multiple_of(64) && start.elapsed() > TIME {
                break;
            }
        }
        (solved > 0).then(|| start.elapsed().as_secs_f64() / f64::from(solved) * self.cases as f64)
    }
}
