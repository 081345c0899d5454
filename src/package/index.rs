//! A file that lists or counts a package's tests, so that its judge loads no others.

use std::collections::HashSet;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Index {
    pub path: PathBuf,
    pub listed: Listed,
    /// `None` if adding a test takes a choice of group or score.
    pub counter: Option<Counter>,
}

#[derive(Debug)]
pub enum Listed {
    /// Each input and its answer, relative to the package.
    Pairs(Vec<[PathBuf; 2]>),
    /// The names of the files in the package's own folder that count. They are paired by name.
    Files(HashSet<OsString>),
}

/// An index's text, and the places in it that change when a test is added.
#[derive(Debug)]
pub struct Counter {
    pub text: String,
    pub count: u64,
    pub count_span: Range<usize>,
    /// What each new test adds, and where, after the count.
    pub entry: Option<(usize, String)>,
}

impl Index {
    pub fn pairs(&self) -> Option<&[[PathBuf; 2]]> {
        match &self.listed {
            Listed::Pairs(pairs) => Some(pairs),
            Listed::Files(_) => None,
        }
    }

    pub fn leaves_out(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default();
        matches!(&self.listed, Listed::Files(names) if !names.contains(name))
    }

    /// Its text with so many more tests, if it can be edited.
    pub fn with_more(&self, tests: u64) -> Option<String> {
        let Counter { text, count, count_span, entry } = self.counter.as_ref()?;
        // Text that was not UTF-8 would be damaged.
        let mut text = Some(text.clone()).filter(|it| !it.contains(char::REPLACEMENT_CHARACTER))?;
        if let Some((at, entry)) = entry {
            text.insert_str(*at, &entry.repeat(tests as usize));
        }
        text.replace_range(count_span.clone(), &(count + tests).to_string());
        Some(text)
    }
}
