//! The package formats of judge systems. A new one is a file here, named in [`ALL`].

mod cms;
mod hydro;
mod kattis;
mod polygon;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::index::Index;
use super::rules::{PackageRules, TestRules};

/// Of those that a folder fits, the first with an index counts, or else the last.
const ALL: [&dyn JudgeFormat; 4] = [&polygon::Polygon, &cms::Cms, &hydro::Hydro, &kattis::Kattis];

/// An index counts no more tests than this.
const MOST_TESTS: u64 = 100_000;

/// A file or folder, and why it cannot be read.
pub type Unreadable = (PathBuf, String);

/// How one judge system keeps a problem. One with an index needs only the first two methods.
pub trait JudgeFormat: std::fmt::Debug + Sync {
    /// Whether `folder` looks like a package, by the names in it.
    fn is_root(&self, folder: &Path) -> bool;

    fn read(&self, root: &Path) -> Result<PackageSettings, Unreadable>;

    /// Whether the judge looks for tests at a path within the package, if it has a rule for that.
    fn loads(&self, _root: &Path, _within: &Path, _is_folder: bool) -> Option<bool> {
        None
    }

    /// The name that an input's answer must have.
    fn answer_name(&self, _input: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether an input is for the statement, so that new tests do not go beside it.
    fn is_sample(&self, _input: &Path) -> bool {
        false
    }

    /// Where the first input goes that is not a sample.
    fn first_input(&self) -> Option<&'static Path> {
        None
    }
}

/// What a package's own files say of it.
#[derive(Debug, Default)]
pub struct PackageSettings {
    pub index: Option<Index>,
    pub rules: Option<PackageRules>,
    pub test_rules: TestRules,
}

impl From<Index> for PackageSettings {
    fn from(index: Index) -> Self {
        Self { index: Some(index), ..Self::default() }
    }
}

/// The formats that `folder` may be a package of.
pub fn fitting(folder: &Path) -> impl Iterator<Item = &'static dyn JudgeFormat> {
    ALL.into_iter().filter(move |format| format.is_root(folder))
}

/// A folder in a package.
#[derive(Clone, Debug)]
pub struct PackageFolder {
    pub format: &'static dyn JudgeFormat,
    pub root: PathBuf,
    pub within: PathBuf,
}

impl PackageFolder {
    /// Finds the package that looks for tests in a folder, given by its real path. It reads no file.
    pub fn of(real: &Path) -> Option<Self> {
        real.ancestors().find_map(|root| {
            let within = real.strip_prefix(root).ok()?;
            let format = ALL
                .into_iter()
                .find(|it| it.loads(root, within, true) == Some(true) && it.is_root(root))?;
            Some(Self { format, root: root.to_owned(), within: within.to_owned() })
        })
    }
}

/// Reads the file at `path`, and names it in any error.
fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, Unreadable> {
    let bytes = fs::read(path).map_err(|error| error.to_string());
    let parsed = bytes.and_then(|bytes| parse(&String::from_utf8_lossy(&bytes)));
    parsed.map_err(|cause| (path.to_owned(), cause))
}

/// Whether a path from an index names something in its package.
fn is_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
}
