//! Finds a statement's samples where people and their tools keep them.

use std::path::{Path, PathBuf};

use super::names::{Side, classify};
use super::{Lookup, Package};

/// Where `oj download` puts them, and where a Kattis package has them.
const FOLDERS: [&str; 2] = ["test", "data/sample"];

/// An input, and its answer if it has one.
pub type SampleFiles = (PathBuf, Option<PathBuf>);

/// The tests in a folder, or the one that a file is the input of.
pub fn samples_at(path: &Path) -> Vec<SampleFiles> {
    if !path.is_dir() {
        // Beside an `.ans`, an `.out` is likely to be what some solution printed.
        let saved = Some(path.with_extension("ans")).filter(|it| it != path && it.is_file());
        return vec![(path.to_owned(), saved.or_else(|| Lookup::default().answer(path)))];
    }
    let tests = Package::without_rules(path).tests.into_iter();
    tests.map(|it| (path.join(&it.input), it.answer().map(|it| path.join(it)))).collect()
}

/// The samples that `folder` holds by their usual names. It is empty for the current one.
pub fn samples_in(folder: &Path) -> Vec<SampleFiles> {
    sample_places(folder).iter().flat_map(|it| samples_at(it)).collect()
}

/// The inputs and the folders that those are in.
pub fn sample_places(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let is_sample = |name: &PathBuf| {
        name.to_string_lossy().to_lowercase().starts_with("sample")
            && classify(name).is_some_and(|it| it.side == Side::Input && it.is_certain)
    };
    let names = entries.map(|entry| entry.file_name().into()).filter(is_sample);
    let mut paths = Vec::from_iter(names.map(|it| folder.join(it)).filter(|it| it.is_file()));
    paths.sort();
    paths.extend(FOLDERS.map(|it| folder.join(it)).into_iter().filter(|it| it.is_dir()));
    paths
}
