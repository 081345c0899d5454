//! The package formats of judge systems. A new one is a file here, named in [`ALL`].

mod cms;
mod hydro;
mod kattis;
mod polygon;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::index::{Index, Listing, Pair};
use super::settings::read_text;
use super::{PackageRules, TestFiles};

/// Of those that a folder fits, the first with an index counts, or else the last.
const ALL: [&dyn JudgeFormat; 4] = [&polygon::Polygon, &cms::Cms, &hydro::Hydro, &kattis::Kattis];

/// An index counts no more tests than this.
const MOST_TESTS: u64 = 100_000;

/// A file or folder, and why it cannot be read.
pub type Unreadable = (PathBuf, String);

/// A test, and the path of its input within its package.
pub struct Member<'a> {
    pub within: PathBuf,
    pub test: &'a mut TestFiles,
}

/// How one judge system keeps a problem.
pub trait JudgeFormat: std::fmt::Debug + Sync {
    fn name(&self) -> &'static str;

    /// Whether `folder` looks like a package, by the names in it.
    fn is_root(&self, folder: &Path) -> bool;

    fn index(&self, _root: &Path) -> Result<Option<Index>, Unreadable> {
        Ok(None)
    }

    /// Whether `root` is a package that says how the tests in its folder `within` are judged.
    fn judges(&self, root: &Path, within: &Path) -> bool;

    /// Fills in the rules of the package at `rules.root`, and those of some of its tests.
    fn read_rules(&self, rules: &mut PackageRules, tests: &mut [Member<'_>]);

    /// Lists some new tests, unless the judge finds them by itself.
    fn list(&self, root: &Path, new: &[Pair]) -> Option<Listing>;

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

/// The nearest package that has rules for the tests in a folder, given by its real path.
pub fn owner(real: &Path) -> Option<(&'static dyn JudgeFormat, &Path)> {
    real.ancestors().find_map(|root| {
        let within = real.strip_prefix(root).ok()?;
        Some((ALL.into_iter().find(|it| it.judges(root, within))?, root))
    })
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
    read_text(path).and_then(|text| parse(&text)).map_err(|cause| (path.to_owned(), cause))
}
