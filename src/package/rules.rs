//! What a package says of how solutions are judged.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::programs::language_of;
use super::{Expected, Submission};
use crate::program::{IoFiles, Protocol, Sources};
use crate::task::Matching;

#[derive(Clone, Debug, Default)]
pub struct PackageRules {
    /// The judge system, for messages.
    pub system: &'static str,
    /// The package's own folder, as a path that can be opened. All [`Sources`] are such paths too.
    pub root: PathBuf,
    /// How the judge finds a time limit where none is stated.
    pub time_rule: Option<TimeRule>,
    /// The most bytes that a solution may print, if the package says.
    pub output_limit: Option<u64>,
    pub files: IoFiles,
    /// What the judge adds to a solution. [`Self::sources_of`] chooses among them.
    pub included: Vec<Included>,
    pub checker: Option<PackageHelper>,
    pub interactor: Option<PackageHelper>,
    pub validators: Vec<PackageHelper>,
    /// It is `None` if the package has no place for them.
    pub submissions: Option<Vec<Submission>>,
    /// Each setting that could change a verdict and is not understood: its file within `root`, and what it says.
    pub unknown: Vec<(PathBuf, String)>,
}

impl PackageRules {
    /// The solution at `path`, with what the judge adds to one in its language.
    pub fn sources_of(&self, path: PathBuf) -> Sources {
        let language = language_of(&path);
        let is_own = |it: &&Included| it.language.is_some() && it.language.as_deref() == language;
        let own = Vec::from_iter(self.included.iter().filter(is_own));
        let is_replaced =
            |path: &Path| own.iter().any(|it| it.path.file_name() == path.file_name());
        let common =
            self.included.iter().filter(|it| it.language.is_none() && !is_replaced(&it.path));
        let main = own.iter().find(|it| it.is_main).and_then(|it| it.path.file_name());
        Sources {
            path,
            included: common.chain(own.iter().copied()).map(|it| it.path.clone()).collect(),
            entry: main.map(|it| it.to_string_lossy().into_owned()),
            prefers_pypy: false,
        }
    }

    /// A path of one of its programs, as the package would write it.
    pub fn within<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The submission at `path`, which is named from the folder `home`.
    pub(super) fn submission(&self, home: &Path, path: PathBuf, expected: Expected) -> Submission {
        let name =
            path.strip_prefix(home).or(path.strip_prefix(&self.root)).unwrap_or(&path).to_owned();
        Submission { name, sources: self.sources_of(path), expected, cannot_run: None }
    }

    pub(super) fn add_unknown(&mut self, file: impl AsRef<Path>, what: impl Into<String>) {
        let unknown = (file.as_ref().to_owned(), what.into());
        if !self.unknown.contains(&unknown) {
            self.unknown.push(unknown);
        }
    }
}

/// A file that the judge puts beside a solution.
#[derive(Clone, Debug, Default)]
pub struct Included {
    pub path: PathBuf,
    /// The Kattis format's code for the one language that it is for.
    pub language: Option<String>,
    /// Whether the program starts here, and calls the solution.
    pub is_main: bool,
}

impl Included {
    /// A source is for its own language, and any other file for all.
    pub(super) fn by_extension(path: PathBuf) -> Self {
        Self { language: language_of(&path).map(String::from), path, is_main: false }
    }
}

/// The time limit is that of the slowest accepted run times `factor`, rounded up to a multiple of `step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeRule {
    pub factor: f64,
    pub step: Duration,
}

#[derive(Clone, Debug)]
pub struct PackageHelper {
    pub sources: Sources,
    pub protocol: Protocol,
}

impl PackageHelper {
    pub(super) fn new(path: PathBuf, protocol: Protocol) -> Self {
        Self { sources: Sources { path, ..Sources::default() }, protocol }
    }
}

/// What holds for one test.
#[derive(Clone, Debug, Default)]
pub struct TestRules {
    /// The groups that it is in, such as `secret` and `secret/small`, or a subtask's number.
    pub groups: Vec<String>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// How its judge compares without a checker. It is `None` outside a package.
    pub matching: Option<Matching>,
    /// What the checker and the interactor get after their files.
    pub checker_arguments: Vec<String>,
    /// The arguments of each of [`PackageRules::validators`].
    pub validator_arguments: Vec<Vec<String>>,
}
