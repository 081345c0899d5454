//! A file that lists or counts a package's tests, so that its judge loads no others.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// An input and its answer.
pub type Pair = [PathBuf; 2];

#[derive(Debug)]
pub enum Index {
    /// Relative to the package.
    Pairs(Vec<Pair>),
    /// The names of the files in the package's own folder that count. They are paired by name.
    Files(HashSet<OsString>),
}

impl Index {
    pub fn pairs(&self) -> Option<&[Pair]> {
        match self {
            Self::Pairs(pairs) => Some(pairs),
            Self::Files(_) => None,
        }
    }

    pub fn leaves_out(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default();
        matches!(self, Self::Files(names) if !names.contains(name))
    }
}

/// What it takes for a judge to keep and load some new tests. Paths are within the package.
#[derive(Debug)]
pub struct Listing {
    pub index: PathBuf,
    /// The index's new text, or why the user has to write that.
    pub text: Result<String, String>,
    /// Each new file that must have a copy, and where the new text looks for that.
    pub copies: Vec<[PathBuf; 2]>,
}

/// Why a count cannot just be raised.
pub const OTHER_NAMES: &str = "the judge looks for its next tests under other names";

impl Listing {
    /// Changes the text of `index`, in the package at `root`, by `edit`.
    pub fn by_editing(
        root: &Path,
        index: impl Into<PathBuf>,
        edit: impl FnOnce(&str) -> Result<String, String>,
    ) -> Self {
        let index = index.into();
        let text = super::settings::read_text(&root.join(&index)).and_then(|text| {
            match text.contains(char::REPLACEMENT_CHARACTER) {
                true => Err("an edit would damage text that is not UTF-8".into()),
                false => edit(&text),
            }
        });
        Self { index, text, copies: Vec::new() }
    }
}
