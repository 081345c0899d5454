//! The cases that wait for a run, and the shards that are cut from them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::text::SharedText;
use crate::grammar::{Ending, Expr, Grammar, Int, Relation, Role, Scope, Test};
use crate::split::{Header, Piece, separator, total_caps};

/// Consecutive cases, to be given to one run.
#[derive(Clone, Debug, Default)]
pub struct Shard {
    /// How many cases of the file come before it.
    pub earlier: u64,
    pub header: Arc<Header>,
    text: SharedText,
    ends: Vec<usize>,
    /// Whether its last case has the empty lines that end the file, so that no case may follow it.
    pub has_tail: bool,
    /// What its cases add to each total.
    totals: Vec<Int>,
}

impl Shard {
    /// The cases of some shards as the start of a file.
    pub fn joined(parts: &[&Self]) -> Self {
        let mut all = Self { header: Arc::clone(&parts[0].header), ..Self::default() };
        for Self { text, ends, .. } in parts {
            let [before, after] = [all.text.parts().next_back(), text.parts().next()]
                .map(|it| it.map_or(&[][..], |it| it));
            all.text.push(separator(before, after).into());
            all.ends.extend(ends.iter().map(|end| all.text.len() + end));
            text.parts().for_each(|part| all.text.push(part.clone()));
        }
        all
    }

    /// Some of its cases in words, by their numbers in the whole file.
    pub fn numbers(&self, cases: Range<usize>) -> String {
        match [cases.start + 1, cases.end].map(|case| self.earlier + case as u64) {
            _ if cases.is_empty() => "a file of no cases".to_owned(),
            [first, last] if first == last => format!("case {first}"),
            [first, last] => format!("cases {first} to {last} together"),
        }
    }

    pub fn cases(&self) -> usize {
        self.ends.len()
    }

    pub fn amount(&self) -> ShardSize {
        ShardSize { cases: self.ends.len() as f64, bytes: self.text.len() as f64 }
    }

    pub fn text(&self, cases: Range<usize>) -> SharedText {
        let start = |case: usize| case.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.slice(start(cases.start)..start(cases.end))
    }
}

/// So many cases and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShardSize {
    pub cases: f64,
    pub bytes: f64,
}

impl ShardSize {
    pub fn times(self, factor: f64) -> Self {
        Self { cases: self.cases * factor, bytes: self.bytes * factor }
    }

    pub fn each(self, other: Self, combine: fn(f64, f64) -> f64) -> Self {
        Self { cases: combine(self.cases, other.cases), bytes: combine(self.bytes, other.bytes) }
    }
}

/// What one file may hold.
#[derive(Debug)]
pub struct FileLimits {
    pub fewest: usize,
    pub most: usize,
    totals: Vec<Int>,
}

impl FileLimits {
    pub fn new(grammar: &Grammar, any_count: bool) -> Self {
        let (count, mut totals) = (grammar.case_count(), total_caps(grammar));
        let range = grammar.slots[count].range;
        let [fewest, most] =
            [range.min, range.max].map(|it| it.max(1).try_into().unwrap_or(usize::MAX));
        let is_whole = matches!(grammar.ending, Ending::Single)
            || uses_case_count(grammar)
            || needs_all_of_a_total(grammar);
        if !is_whole && !any_count {
            return Self { fewest, most, totals };
        }
        totals.fill(Int::MAX);
        Self { fewest: if is_whole { usize::MAX } else { 1 }, most: usize::MAX, totals }
    }

    /// How many copies of `sample` one file may hold.
    pub fn copies_of(&self, sample: &Shard) -> usize {
        let by_totals = self
            .totals
            .iter()
            .zip(&sample.totals)
            .filter_map(|(cap, &used)| cap.checked_div(used)?.try_into().ok());
        by_totals.fold(self.most / sample.cases().max(1), usize::min)
    }

    /// The limits on a shard that has `sample` before and after it, unless that would take half the room.
    pub fn with_room_around(&self, sample: &Shard) -> Self {
        let less = |cap: Int, used: Int| if used <= cap / 4 { cap - 2 * used.max(0) } else { cap };
        let most = less(self.most as Int, sample.cases() as Int) as usize;
        Self {
            fewest: self.fewest,
            most: if most / 2 >= self.fewest { most } else { self.most },
            totals: self
                .totals
                .iter()
                .zip(&sample.totals)
                .map(|(&cap, &used)| less(cap, used))
                .collect(),
        }
    }
}

/// Whether the number of cases matters to anything but its own bounds, so that it cannot be changed.
fn uses_case_count(grammar: &Grammar) -> bool {
    let count = grammar.case_count();
    let other_blocks = (0..grammar.blocks.len()).filter(|&block| block != grammar.cases);
    let lengths = other_blocks.flat_map(|block| grammar.blocks[block].kind.slots());
    let rules = grammar
        .rules
        .iter()
        .filter(|it| it.role != Role::Implied && it.test.fixed_range(count).is_none());
    let terms = grammar.sums.iter().flat_map(|sum| &sum.terms).map(|(_, term)| term);
    let vertices = grammar.collections.iter().flat_map(|it| it.vertices.iter().flatten());
    let others = terms.chain(vertices).flat_map(Expr::slots);
    lengths.chain(rules.flat_map(|rule| rule.test.slots())).chain(others).any(|slot| slot == count)
}

/// Whether some of a file's cases would fall short of a limit on a total, as with `total(n) == m`.
fn needs_all_of_a_total(grammar: &Grammar) -> bool {
    let mut totals = grammar.sums.iter().filter(|sum| sum.scope == Scope::File).map(|sum| sum.slot);
    totals.any(|total| {
        let is_kept_by_part = |test: &Test| {
            matches!(test, Test::Compare(it) if matches!(it.range_on(total), Some((Relation::AtMost | Relation::Below, _))))
                || test.fixed_range(total).is_some_and(|range| range.min <= 1)
        };
        let mut rules = grammar.rules.iter().filter(|it| it.role != Role::Implied && it.test.slots().contains(&total));
        !rules.all(|rule| is_kept_by_part(&rule.test))
    })
}

#[derive(Debug, Default)]
pub struct Queue {
    header: Arc<Header>,
    /// It may end inside a case.
    text: SharedText,
    /// Where each whole case ends, counted from the first case of the file.
    ends: VecDeque<u64>,
    /// What each case adds to each of so many totals.
    totals: VecDeque<Int>,
    total_count: usize,
    cases_taken: u64,
    bytes_taken: u64,
    /// See [`Shard::has_tail`].
    has_tail: bool,
}

impl Queue {
    pub fn new(grammar: &Grammar) -> Self {
        Self { total_count: total_caps(grammar).len(), ..Self::default() }
    }

    pub fn push(&mut self, Piece { header, text, ends, totals }: Piece) {
        // The header is whole before the first shard shares it.
        Arc::get_mut(&mut self.header).into_iter().for_each(|own| own.extend(&header));
        let start = self.bytes_taken + self.text.len() as u64;
        self.ends.extend(ends.into_iter().map(|end| start + end as u64));
        self.text.push(text);
        self.totals.extend(totals);
    }

    /// Gives the last case the white space that ends the file.
    pub fn finish(&mut self) {
        let end = self.bytes_taken + self.text.len() as u64;
        self.has_tail = self.ends.back_mut().is_some_and(|last| std::mem::replace(last, end) < end);
    }

    pub fn cases(&self) -> usize {
        self.ends.len()
    }

    pub fn amount(&self) -> ShardSize {
        ShardSize { cases: self.ends.len() as f64, bytes: self.text.len() as f64 }
    }

    pub fn memory(&self) -> usize {
        self.text.memory()
            + self.ends.len() * size_of::<u64>()
            + self.totals.len() * size_of::<Int>()
    }

    /// Where a case starts in `text`.
    fn start(&self, case: usize) -> usize {
        case.checked_sub(1).map_or(0, |before| (self.ends[before] - self.bytes_taken) as usize)
    }

    fn totals_of(&self, cases: Range<usize>) -> Vec<Int> {
        let terms = self.totals.range(cases.start * self.total_count..cases.end * self.total_count);
        let sum = |total| {
            terms
                .clone()
                .skip(total)
                .step_by(self.total_count)
                .fold(0, |sum: Int, &it| sum.saturating_add(it))
        };
        (0..self.total_count).map(sum).collect()
    }

    /// Whether one file may hold all that waits.
    pub fn is_within(&self, limits: &FileLimits) -> bool {
        let totals = self.totals_of(0..self.cases());
        self.cases() <= limits.most
            && totals.iter().zip(&limits.totals).all(|(sum, cap)| sum <= cap)
    }

    pub fn copy(&self, cases: Range<usize>) -> Shard {
        let (start, end) = (self.start(cases.start), self.start(cases.end));
        Shard {
            earlier: self.cases_taken + cases.start as u64,
            header: Arc::clone(&self.header),
            text: self.text.slice(start..end),
            ends: cases.clone().map(|case| self.start(case + 1) - start).collect(),
            has_tail: self.has_tail && cases.end == self.cases(),
            totals: self.totals_of(cases),
        }
    }

    /// A copy of the shortest run of so many cases.
    pub fn shortest(&self, cases: usize) -> Shard {
        let cases = cases.min(self.cases());
        let firsts = 0..=(self.cases() - cases).saturating_sub(self.has_tail.into());
        let first =
            firsts.min_by_key(|&first| self.start(first + cases) - self.start(first)).unwrap_or(0);
        self.copy(first..first + cases)
    }

    pub fn take_all(&mut self) -> Shard {
        self.take_first(self.cases())
    }

    /// Takes about the `wanted` amount, within `limits` unless one case alone is outside them.
    pub fn take(&mut self, wanted: ShardSize, limits: &FileLimits) -> Shard {
        let (mut sums, mut terms) = (vec![0; limits.totals.len()], self.totals.iter());
        let fits = |&(index, &end): &(usize, &u64)| {
            let add = |((sum, cap), term): ((&mut Int, &Int), &Int)| {
                *sum = sum.saturating_add(*term);
                *sum <= *cap
            };
            // Cases and bytes each say something of the cost, so they count alike.
            let share = (index + 1) as f64 / wanted.cases
                + (end - self.bytes_taken) as f64 / wanted.bytes.max(1.0);
            sums.iter_mut().zip(&limits.totals).zip(&mut terms).all(add) && share <= 2.001
        };
        let fitting = self.ends.iter().enumerate().take(limits.most).take_while(fits).count();
        let mut cases = fitting.max(limits.fewest).min(self.cases());
        // What is left must make a legal file too.
        if (1..limits.fewest).contains(&(self.cases() - cases)) {
            let fewer = self.cases() - limits.fewest;
            cases = if fewer >= limits.fewest { fewer } else { self.cases().min(limits.most) };
        }

        self.take_first(cases)
    }

    fn take_first(&mut self, cases: usize) -> Shard {
        let shard = self.copy(0..cases);
        self.ends.drain(..cases);
        self.text.advance(shard.text.len());
        self.totals.drain(..cases * self.total_count);
        self.cases_taken += cases as u64;
        self.bytes_taken += shard.text.len() as u64;
        shard
    }
}
