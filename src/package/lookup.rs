//! Finds the test that one file belongs to, for commands that are given files and not a folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::formats::{self, PackageFolder};
use super::index::Index;
use super::names::{Side, answer_name, answer_names_beside, answer_names_by_word, classify};
use crate::os::{folder_of, without_compression_extension};

/// Reads each index once, however many files are asked about.
#[derive(Debug, Default)]
pub struct Lookup {
    /// The real paths of the folders that have been searched for an index.
    searched: HashSet<PathBuf>,
    /// The answer to each input that those indexes list.
    listed: HashMap<PathBuf, PathBuf>,
}

impl Lookup {
    /// The one name for a file by which paths are compared. A link to a file stays apart from it.
    pub fn locate(file: &Path) -> Option<PathBuf> {
        Some(folder_of(file).canonicalize().ok()?.join(file.file_name()?))
    }

    /// Locates `file`, and reads the indexes of the packages around it.
    fn search_around(&mut self, file: &Path) -> Option<PathBuf> {
        let file = Self::locate(file)?;
        for root in file.ancestors().skip(1).take_while(|&it| self.searched.insert(it.to_owned())) {
            // It is for an audit to report an index that cannot be read.
            let index = formats::fitting(root).find_map(|format| format.index(root).ok()?);
            for [input, answer] in index.as_ref().and_then(Index::pairs).unwrap_or_default() {
                self.listed.entry(root.join(input)).or_insert_with(|| root.join(answer));
            }
        }
        Some(file)
    }

    /// What an index calls the answer to `input`, whether or not that is there.
    pub fn listed_answer(&mut self, input: &Path) -> Option<PathBuf> {
        let input = self.search_around(input)?;
        self.listed.get(&input).cloned()
    }

    /// The answer to `input`, if that is an input and has one.
    pub fn answer(&mut self, input: &Path) -> Option<PathBuf> {
        if let Some(answer) = self.listed_answer(input) {
            return answer.is_file().then_some(answer);
        }
        classify(input.file_name()?.as_ref()).filter(|name| name.side == Side::Input)?;
        let place = Self::locate(input).and_then(|it| PackageFolder::of(it.parent()?));
        let required = place.and_then(|it| it.format.answer_name(input));
        let names = required.into_iter().chain(answer_names_beside(input));
        let mut names = names.chain([answer_name(input, None)]).chain(answer_names_by_word(input));
        names.find(|it| it != input && it.is_file())
    }

    /// Where in `folder` to write the answer to `input`.
    pub fn answer_in(folder: &Path, input: &Path) -> Option<PathBuf> {
        Some(folder.join(without_compression_extension(input).with_extension("ans").file_name()?))
    }

    /// A file beside `answer` that a judge could load in its place.
    pub fn rival(answer: &Path) -> Option<PathBuf> {
        answer_names_beside(answer).find(|other| other != answer && other.is_file())
    }

    /// Whether `file` is a test's answer. One that is called just `out` is scratch.
    pub fn is_answer(&mut self, file: &Path) -> bool {
        let within: PathBuf = file.iter().skip(file.iter().count().saturating_sub(2)).collect();
        let is_named_so = classify(&within).is_some_and(|name| name.side == Side::Answer)
            && !without_compression_extension(file).ends_with("out");
        is_named_so || (file.is_file() && self.is_listed_answer(file))
    }

    fn is_listed_answer(&mut self, file: &Path) -> bool {
        self.search_around(file).is_some_and(|file| self.listed.values().any(|it| *it == file))
    }

    /// Whether `file` is a test's input, or the answer to an input that is listed or beside it.
    pub fn is_test_file(&mut self, file: &Path) -> bool {
        let name_of = |path: &Path| classify(path.file_name()?.as_ref());
        let is_named_so = name_of(file).is_some_and(|own| match own.side {
            Side::Input => own.is_certain,
            Side::Answer => {
                let entries = folder_of(file).read_dir().into_iter().flatten().flatten();
                let mut names = entries.filter_map(|entry| name_of(&entry.path()));
                names.any(|other| other.side == Side::Input && other.keys[1] == own.keys[1])
            }
        });
        is_named_so || self.listed_answer(file).is_some() || self.is_listed_answer(file)
    }
}
