//! Judges solutions on saved tests, by the rules of the package that those are in.

mod helpers;
mod read;
mod run;

use std::path::Path;
use std::time::Duration;

pub use helpers::{Validators, build_helper};
pub use read::{WithoutCrlf, read_text, whole};
pub use run::{Machine, Timeouts};

use crate::package::{PackageRules, TestFiles};
use crate::program::Protocol;
use crate::referee::Referee;
use crate::task::{Matching, Spacing, Tolerance};
use crate::text::quote;

/// What the user's flags say, which counts for more than a package.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub tolerance: Option<f64>,
    pub is_exact: bool,
}

impl Overrides {
    /// `referee` on the terms of one test.
    pub fn apply<'a>(&self, referee: Referee<'a>, test: &'a TestFiles) -> Referee<'a> {
        let matching = match self.is_exact {
            true => referee.with_spacing(Spacing::Exact).matching,
            false => test.rules.matching.unwrap_or(referee.matching),
        };
        let tolerance = self.tolerance.map(Tolerance::either).or(matching.tolerance);
        // A judge never calls these without the test's answer.
        let reads_answer = referee.checker.is_some()
            || referee.interactor.is_some_and(|it| it.protocol() == Protocol::Kattis);
        Referee {
            needs_answer: referee.needs_answer || (reads_answer && test.rules.matching.is_some()),
            matching: Matching { tolerance, ..matching },
            time_limit: self.time_limit.or(test.rules.time_limit).unwrap_or(referee.time_limit),
            memory_limit: self
                .memory_limit
                .or(test.rules.memory_limit)
                .unwrap_or(referee.memory_limit),
            checker_arguments: &test.rules.checker_arguments,
            ..referee
        }
    }

    /// Whether they say how to compare, so that a package's checker is not wanted.
    pub fn replace_checker(&self) -> bool {
        self.is_exact || self.tolerance.is_some()
    }
}

/// A package has settings that could change a verdict, and that are not understood.
#[derive(Debug, thiserror::Error)]
#[error("no verdict, since these settings of the package are not understood:{0}")]
pub struct UnknownSettings(String);

impl UnknownSettings {
    pub fn check(rules: Option<&PackageRules>) -> Result<(), Self> {
        let lines = rules.iter().flat_map(|it| &it.unknown).map(|(file, setting)| {
            format!("\n  {}: {}", quote::path(file), quote::visible(setting.as_bytes()))
        });
        Some(lines.collect::<String>()).filter(|it| !it.is_empty()).map(Self).map_or(Ok(()), Err)
    }
}

/// Whether a test is in the description's group of this name. `subtask2` is also a judge's group `2`, and
/// `small` is also `1-small`.
///
/// `root` is the folder that its paths are within.
pub fn is_in_group(root: &Path, test: &TestFiles, group: &str) -> bool {
    let folders = test
        .input
        .parent()
        .into_iter()
        .flatten()
        .chain(root.file_name())
        .filter_map(|it| it.to_str());
    let number = group.trim_start_matches(|it: char| !it.is_ascii_digit());
    let mut own = test.rules.groups.iter().flat_map(|it| it.split('/'));
    let is_named = |name: &str| {
        let numbered = name.split_once('-').filter(|it| it.0.parse::<u32>().is_ok());
        name.eq_ignore_ascii_case(group)
            || numbered.is_some_and(|it| it.1.eq_ignore_ascii_case(group))
    };
    folders.chain(own.clone()).any(is_named) || own.any(|it| !it.is_empty() && it == number)
}
