//! Chooses few tests from many candidates.
//!
//! Each step takes the file that gains the most. A *need* counts once, and for far more than all
//! else. A *trait*, such as killing one mutant, counts for more if it is rare, and for less each time.

use std::hash::Hash;

use foldhash::HashMap;

use super::candidate::{AnswerKind, Candidate, Mark};
use super::feedback::hash;
use super::sources::Origin;
use crate::coverage::{Gap, Reached, Targets};
use crate::grammar::{Int, Interval};

/// What a trait is worth each further time.
const DECAY: f64 = 0.3;
/// Beside 1 for a kill: what all of a file's values are worth, and its path, its size or its answer.
const VALUES: f64 = 1.0;
const VARIETY: f64 = 0.05;
/// A file of this size must gain twice as much as a tiny one.
const COSTLY_BYTES: f64 = 4e6;
/// Answers with more kinds than this are free text.
const MOST_KINDS: usize = 12;

/// Something that some test must have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    Wrong(usize),
    Mutant(usize),
    Gap(Gap),
    /// With whether it is at a large size, if sizes differ.
    Answer(AnswerKind, Option<bool>),
    Slowest,
    /// The input against a known method, or a game's edge cases.
    Special(String),
}

impl Need {
    /// Too few tests leave out those of the least weight.
    fn weight(&self) -> f64 {
        match self {
            Self::Wrong(_) => 1e7,
            Self::Slowest => 1e4,
            Self::Mutant(_) | Self::Gap(_) | Self::Answer(..) => 1e3,
            Self::Special(_) => 5e2,
        }
    }
}

pub struct Choice {
    /// Among the candidates.
    pub index: usize,
    /// Those that it is the first to meet.
    pub needs: Vec<Need>,
}

pub struct Chooser<'a> {
    pool: &'a [Candidate],
    pub needs: Vec<Need>,
    /// The weight of each need, and then of each trait.
    weights: Vec<f64>,
    /// For each candidate, which of those it has.
    has: Vec<Vec<usize>>,
}

impl<'a> Chooser<'a> {
    /// The first so many of each candidate's marks are those of `mutants`.
    pub fn new(pool: &'a [Candidate], mutants: usize, targets: &Targets<'_>) -> Self {
        let mut chooser = Self {
            pool,
            needs: Vec::new(),
            weights: Vec::new(),
            has: vec![Vec::new(); pool.len()],
        };
        let programs = pool.first().map_or(0, |it| it.marks.len());
        for at in 0..programs {
            let need = at.checked_sub(mutants).map_or(Need::Mutant(at), Need::Wrong);
            chooser.need(need, |it| it.marks[at].is_kill());
        }
        let mut all = targets.nothing();
        pool.iter().for_each(|it| all.add("", it.reached.clone()));
        for gap in targets.closed(&all) {
            chooser.need(Need::Gap(gap), |it| gap.is_closed_by(&it.reached));
        }
        chooser.need_answers();
        chooser.need_slowest();
        for candidate in pool {
            if let Origin::Hard(name) = &candidate.origin {
                chooser.need(Need::Special(name.clone()), |it| it.origin == candidate.origin);
            }
        }
        (0..programs).for_each(|at| chooser.add_kills(at));
        chooser.add_traits(VARIETY, |it| Mark::pattern(&it.marks));
        chooser.add_traits(VARIETY, |it| (it.extent, it.answers.clone()));
        chooser.add_traits(VARIETY / 2.0, |it| it.answer);
        chooser.add_values(&all);
        chooser
    }

    /// Returns whether any candidate has it.
    fn add(&mut self, weight: f64, has_it: impl Fn(&Candidate) -> bool) -> bool {
        let (index, mut is_had) = (self.weights.len(), false);
        for (has, _) in self.has.iter_mut().zip(self.pool).filter(|it| has_it(it.1)) {
            has.push(index);
            is_had = true;
        }
        self.weights.extend(is_had.then_some(weight));
        is_had
    }

    fn need(&mut self, need: Need, is_met: impl Fn(&Candidate) -> bool) {
        if !self.needs.contains(&need) && self.add(need.weight(), is_met) {
            self.needs.push(need);
        }
    }

    fn need_answers(&mut self) {
        let mut kinds = Vec::from_iter(self.pool.iter().flat_map(|it| &it.answers));
        kinds.sort();
        kinds.dedup();
        if kinds.len() > MOST_KINDS {
            kinds.retain(|it| !matches!(it, AnswerKind::Just(_)));
        }
        let sizes = SizeClasses::of(self.pool);
        for kind in kinds {
            for is_large in sizes.classes() {
                let is_met =
                    |it: &Candidate| it.answers.contains(kind) && sizes.class(it) == Some(is_large);
                self.need(Need::Answer(kind.clone(), is_large), is_met);
            }
            // It may occur only between the two.
            if !self.needs.iter().any(|it| matches!(it, Need::Answer(own, _) if own == kind)) {
                self.need(Need::Answer(kind.clone(), None), |it| it.answers.contains(kind));
            }
        }
    }

    /// Small differences in time are noise, and would make the choice differ from run to run.
    fn need_slowest(&mut self) {
        let mut times = Vec::from_iter(self.pool.iter().map(|it| it.time.as_secs_f64()));
        times.sort_by(f64::total_cmp);
        let Some((usual, &most)) = times.get(times.len() / 4).zip(times.last()) else { return };
        if most > 3.0 * usual + 0.01 {
            self.need(Need::Slowest, |it| it.time.as_secs_f64() >= 0.85 * most);
        }
    }

    fn add_kills(&mut self, program: usize) {
        let marks = || self.pool.iter().map(|it| it.marks[program]);
        let kills = marks().filter(|it| it.is_kill()).count() as f64;
        let [passes, untried] = [Mark::Passed, Mark::Untried]
            .map(|mark| marks().filter(|&it| it == mark).count() as f64);
        let likely_kills = kills + untried * kills / (kills + passes).max(1.0);
        self.add((self.pool.len() as f64 / likely_kills).ln(), |it| it.marks[program].is_kill());
    }

    /// Other programs overflow and branch at values that mean nothing to the reference.
    fn add_values(&mut self, all: &Reached) {
        let slots = Vec::from_iter(all.ranges.iter().enumerate().filter(|it| it.1.min < it.1.max));
        let weight = VALUES / slots.len().max(4) as f64;
        for (slot, &whole) in slots {
            let own = |it: &Candidate| Some(it.reached.ranges[slot]).filter(|it| !it.is_empty());
            self.add_traits(weight, |it| own(it).map(|it| class_of(it.min, whole)));
            self.add_traits(weight, |it| own(it).map(|it| class_of(it.max, whole)));
        }
    }

    /// One trait for each value of `key`.
    fn add_traits<K: Hash>(&mut self, weight: f64, key: impl Fn(&Candidate) -> K) {
        let (mut known, mut counts) = (HashMap::default(), Vec::new());
        for (has, candidate) in self.has.iter_mut().zip(self.pool) {
            let index = *known.entry(hash(key(candidate))).or_insert(counts.len());
            counts.resize(known.len(), 0.0);
            counts[index] += 1.0;
            has.push(self.weights.len() + index);
        }
        self.weights.extend(counts.iter().map(|it| weight * (self.pool.len() as f64 / it).ln()));
    }

    /// The `given` candidates, and then the best of those that are `allowed`, up to `count` in all.
    pub fn choose(
        &self,
        given: &[usize],
        count: usize,
        is_allowed: impl Fn(&Candidate) -> bool,
    ) -> Vec<Choice> {
        let (mut weights, mut chosen) = (self.weights.clone(), Vec::new());
        let mut rest = Vec::from_iter(
            (0..self.pool.len()).filter(|it| !given.contains(it) && is_allowed(&self.pool[*it])),
        );
        let mut given = given.iter().copied();
        while chosen.len() < count {
            let gain = |at: usize| {
                let sum: f64 = self.has[at].iter().map(|&it| weights[it]).sum();
                sum / (1.0 + self.pool[at].input.len() as f64 / COSTLY_BYTES)
            };
            let best =
                || rest.iter().rev().map(|&it| (it, gain(it))).max_by(|a, b| a.1.total_cmp(&b.1));
            let Some(index) = given.next().or_else(|| Some(best()?.0)) else { break };
            rest.retain(|&it| it != index);
            let is_open = |&&it: &&usize| weights[it] > 0.0;
            let needs = self.has[index]
                .iter()
                .filter(is_open)
                .filter_map(|&it| self.needs.get(it).cloned());
            chosen.push(Choice { index, needs: needs.collect() });
            for &it in &self.has[index] {
                weights[it] *= if it < self.needs.len() { 0.0 } else { DECAY };
            }
        }
        chosen
    }
}

/// Where a value lies in its `whole` range.
fn class_of(value: Int, whole: Interval) -> (u8, bool) {
    let class = match value {
        _ if value == whole.min => 0,
        _ if value == whole.max => 1,
        0 => 2,
        _ if value - 1 == whole.min => 3,
        -10..=10 => 4,
        _ if value.unsigned_abs() > whole.abs().max.unsigned_abs() / 2 => 5,
        _ => 6,
    };
    (class, value < 0)
}

/// What counts as small and as large among some files: by their lengths if those differ, or else their values.
struct SizeClasses {
    by_length: bool,
    least: u32,
    greatest: u32,
}

impl SizeClasses {
    fn of(pool: &[Candidate]) -> Self {
        let by_length = pool.iter().any(|it| it.extent.length > 9);
        let sizes =
            || pool.iter().map(|it| if by_length { it.extent.length } else { it.extent.value });
        Self { by_length, least: sizes().min().unwrap_or(0), greatest: sizes().max().unwrap_or(0) }
    }

    fn classes(&self) -> Vec<Option<bool>> {
        if self.greatest > self.least + 2 { vec![Some(false), Some(true)] } else { vec![None] }
    }

    /// Gives nothing for a file between the two.
    fn class(&self, candidate: &Candidate) -> Option<Option<bool>> {
        let (size, small) = match self.by_length {
            true => (candidate.extent.length, 9),
            false => (candidate.extent.value, self.least + 1),
        };
        match () {
            _ if self.classes() == [None] => Some(None),
            _ if size + 1 >= self.greatest => Some(Some(true)),
            _ => (size <= small.max(self.least)).then_some(Some(false)),
        }
    }
}
