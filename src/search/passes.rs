//! What the files that passed have covered.

use std::time::Duration;

use crate::grammar::{Grammar, Interval};
use crate::referee::Attempt;
use crate::tape::Tape;

/// Some files, and the range of each slot in them.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub count: u64,
    pub cases: u64,
    pub most_bytes: u64,
    pub ranges: Vec<Interval>,
}

impl Files {
    pub fn of(grammar: &Grammar, input: &[u8]) -> Self {
        let columns = Tape::read(grammar, input).map_or(Vec::new(), |tape| tape.columns);
        let range = |column: &Vec<_>| {
            column.iter().fold(Interval::EMPTY, |all, &it| all.hull(Interval::only(it)))
        };
        let ranges: Vec<Interval> = columns.iter().map(range).collect();
        let cases = ranges.get(grammar.case_count()).map_or(0, |cases| cases.max as u64);
        Self { count: 1, cases, most_bytes: input.len() as u64, ranges }
    }

    fn add(&mut self, more: &Self) {
        self.count += more.count;
        self.cases += more.cases;
        self.most_bytes = self.most_bytes.max(more.most_bytes);
        self.ranges.resize(more.ranges.len().max(self.ranges.len()), Interval::EMPTY);
        self.ranges.iter_mut().zip(&more.ranges).for_each(|(all, &more)| *all = all.hull(more));
    }
}

#[derive(Debug, Default)]
pub struct Coverage {
    pub passed: Files,
    /// Those whose output was judged too.
    pub judged: Files,
    /// How many the user's validator refused.
    pub dropped: u64,
    /// Whether the search came as far as the largest files.
    pub is_sweep_whole: bool,
    /// Whether any right answer had a token.
    pub has_answers: bool,
    pub losses: u64,
    pub most_time: Duration,
    pub most_memory: Option<u64>,
}

impl Coverage {
    pub fn add(
        &mut self,
        Attempt { answer, outcome, .. }: &Attempt,
        file: &Files,
        is_judged: bool,
    ) {
        self.passed.add(file);
        if is_judged {
            self.judged.add(file);
        }
        self.has_answers |= answer.as_ref().is_some_and(|it| !it.text.trim_ascii().is_empty());
        self.losses += answer.as_ref().map_or(0, |answer| answer.losses);
        self.most_time = self.most_time.max(outcome.usage.time());
        self.most_memory = self.most_memory.max(outcome.usage.memory);
    }

    pub fn rounds(&self) -> u64 {
        self.passed.count + self.dropped
    }
}
