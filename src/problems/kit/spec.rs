//! All that the commands need to know of a problem, declared once.

use std::time::Duration;

use super::{Explanation, Probe, Random};
use crate::pipeline::{Format, Problem, Shape};

/// The fields of a case, or the items of its list.
pub type Case = Vec<u64>;

/// A judge problem. In all of them, the answer 0 means that the first player loses.
#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub title: &'static str,
    pub format: Format,
    pub limits: Limits,
    /// Makes a solver whose tables take at most so many bytes.
    pub solver: fn(usize) -> Box<dyn Problem>,
    /// The usual solution, to compare speed with.
    pub textbook: fn(&[u64]) -> u64,
    /// `uniform`, `log`, `edges` and `max`, and any of the problem's own.
    pub profiles: &'static [Profile],
    /// The standard benchmarks, each a name and a profile.
    pub workloads: &'static [(&'static str, &'static str)],
    /// Cases, simplest first, that hold every class and expose every mistake that `max` does not.
    pub essentials: fn() -> Vec<Case>,
    /// The kinds of edge case that good data holds.
    pub classes: fn() -> Vec<Probe>,
    /// Models of wrong solutions.
    pub mistakes: fn() -> Vec<Probe>,
    /// The nearest losing case that is no larger, where losses are too rare to meet by chance.
    pub nearest_loss: Option<fn(&[u64]) -> Case>,
    /// Why a case that the solver takes has its answer.
    pub explain: fn(&[u64]) -> Explanation,
}

impl Spec {
    /// The profile with this name.
    pub fn profile(&self, name: &str) -> Option<&'static Profile> {
        self.profiles.iter().find(|profile| profile.name == name)
    }

    /// The name of each of [`Limits::values`].
    pub fn value_names(&self) -> &[&'static str] {
        match &self.format.shape {
            Shape::Fields(names) => names,
            Shape::List(item) => std::slice::from_ref(item),
        }
    }
}

/// A way to draw cases. Its output is frozen: users keep seeds instead of files.
#[derive(Debug)]
pub struct Profile {
    pub name: &'static str,
    /// Appends so many cases as the input writes them. Fewer cases are a prefix of more.
    pub draw: fn(&mut Random, usize, &mut Vec<u64>),
}

/// The least and the greatest value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: u64,
    pub max: u64,
}

impl Bounds {
    pub const fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    #[inline(always)]
    pub fn contains(self, value: u64) -> bool {
        value.wrapping_sub(self.min) <= self.max - self.min
    }

    pub fn clamp(self, value: u64) -> u64 {
        value.clamp(self.min, self.max)
    }
}

/// The limits in a problem's statement.
#[derive(Debug)]
pub struct Limits {
    /// The cases in a file, if the statement limits them.
    pub cases: Option<Bounds>,
    /// The items in a list, if a case is one.
    pub length: Option<Bounds>,
    /// Each field in order, or the one kind of item.
    pub values: &'static [Bounds],
    pub time: Duration,
    pub memory: u64,
}

impl Limits {
    /// The most cases to give another program. Where the statement sets no limit, right solutions
    /// take up to 50 microseconds a case, so many more would time them out unfairly.
    pub fn fair_cases(&self) -> usize {
        self.cases.map_or(1_000, |cases| cases.max as usize)
    }

    /// The bounds of the number at `index` in a case.
    #[inline(always)]
    pub fn value(&self, index: usize) -> Bounds {
        self.values[index.min(self.values.len() - 1)]
    }

    pub fn admits(&self, case: &[u64]) -> bool {
        self.length.is_none_or(|length| length.contains(case.len() as u64))
            && case.iter().enumerate().all(|(index, &value)| self.value(index).contains(value))
    }
}
