//! A program as a package holds it.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// A source file, an executable, or a folder of sources or with `build` and `run` scripts.
    pub path: PathBuf,
    /// Files that the judge puts beside it and builds with it, such as a grader and its header.
    pub included: Vec<PathBuf>,
    /// The file or class to start from, if the package names one.
    pub entry: Option<String>,
    /// Whether the judge runs Python with PyPy, where that is installed.
    pub prefers_pypy: bool,
}

/// The names of the files that a program reads and writes, in the place of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IoFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl IoFiles {
    pub fn has_any(&self) -> bool {
        self.input.is_some() || self.output.is_some()
    }
}
