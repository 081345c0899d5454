//! Finds the tests in a folder, as the judge system that it is laid out for would.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::formats::{self, JudgeFormat, PackageFolder};
use super::index::Index;
use super::model::{Package, TestFiles};
use super::names::classify;
use super::pairing::Candidate;
use crate::os::without_compression_extension;
use crate::program::is_executable;

/// Folders whose files are not tests on purpose.
const NOT_TESTS: [&str; 4] = ["invalid_input", "invalid_answer", "invalid_output", "valid_output"];

impl Package {
    /// Only finds the tests, for callers that judge nothing by them.
    pub(super) fn without_rules(root: &Path) -> Self {
        let package = Self { root: root.to_owned(), ..Self::default() };
        let mut walk = FolderWalk { package, ..FolderWalk::default() };
        walk.visit(Path::new(""), None);
        walk.package.pair_up(walk.candidates);
        walk.package.sorted()
    }
}

#[derive(Default)]
struct FolderWalk {
    package: Package,
    candidates: Vec<Candidate>,
    /// The real paths of the folders so far. Links could lead to each in very many ways.
    visited: HashSet<PathBuf>,
    /// The real paths of the folders that led to the present one.
    around: Vec<PathBuf>,
}

impl FolderWalk {
    /// `place` is given if a format's rule has led here.
    fn visit(&mut self, folder: &Path, place: Option<PackageFolder>) {
        let whole = self.package.root.join(folder);
        let real = whole.canonicalize().unwrap_or(whole.clone());
        if self.around.contains(&real) {
            return self.package.unreadable.push((folder.to_owned(), "a loop of links".into()));
        } else if !self.visited.insert(real.clone()) {
            return self.package.unread.push(folder.to_owned());
        }
        let (place, index) = match place {
            Some(_) => (place, None),
            None => self.recognise(&whole, &real),
        };
        self.around.push(real);
        match index.as_ref().and_then(Index::pairs) {
            Some(pairs) => self.take_listed(folder, pairs),
            None => {
                for path in self.entries(folder) {
                    self.take_entry(path, place.as_ref(), index.as_ref());
                }
            }
        }
        self.around.pop();
    }

    /// The package that a folder lies in or is, and its index.
    fn recognise(&mut self, whole: &Path, real: &Path) -> (Option<PackageFolder>, Option<Index>) {
        let mut place = PackageFolder::of(real).filter(|it| it.root != real);
        if place.is_some() {
            return (place, None);
        }
        for format in formats::fitting(whole) {
            place = Some(PackageFolder { format, root: whole.to_owned(), within: PathBuf::new() });
            if let Some(index) = self.read_index(format, whole) {
                return (place, Some(index));
            }
        }
        (place, None)
    }

    fn read_index(&mut self, format: &dyn JudgeFormat, root: &Path) -> Option<Index> {
        let package = &mut self.package;
        format.index(root).unwrap_or_else(|(path, cause)| {
            let path = path.strip_prefix(&package.root).unwrap_or(&path);
            package.unreadable.push((path.to_owned(), cause));
            None
        })
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        let Package { root, unreadable, .. } = &mut self.package;
        let entries = fs::read_dir(root.join(folder)).and_then(Iterator::collect);
        let entries: Vec<_> = entries.unwrap_or_else(|error| {
            unreadable.push((folder.to_owned(), error.to_string()));
            Vec::new()
        });
        let mut paths: Vec<_> = entries.iter().map(|it| folder.join(it.file_name())).collect();
        paths.sort();
        paths
    }

    /// `parent` and `index` are those of the folder that it is in.
    fn take_entry(&mut self, path: PathBuf, parent: Option<&PackageFolder>, index: Option<&Index>) {
        let name = path.file_name().unwrap_or_default();
        let metadata = self.package.root.join(&path).metadata();
        let is_folder = metadata.as_ref().is_ok_and(|it| it.is_dir());
        let place = parent.map(|it| PackageFolder { within: it.within.join(name), ..it.clone() });
        let rule = place.as_ref().and_then(|it| it.format.loads(&it.root, &it.within, is_folder));
        let (place, name) = (place.filter(|_| rule.is_some()), name.to_string_lossy());
        let is_wanted = !name.starts_with('.')
            && rule.unwrap_or_else(|| !NOT_TESTS.contains(&name.trim_end_matches('s')));
        if is_wanted && is_folder {
            self.visit(&path, place)
        } else if is_wanted && !index.is_some_and(|it| it.leaves_out(&path)) {
            self.take_file(path, metadata.map(|it| it.is_file()), place.map(|it| it.format))
        } else {
            self.package.unread.push(path)
        }
    }

    fn take_file(
        &mut self,
        path: PathBuf,
        is_regular: io::Result<bool>,
        format: Option<&'static dyn JudgeFormat>,
    ) {
        let Package { root, unreadable, unread, .. } = &mut self.package;
        let is_program = || {
            let unpacked = without_compression_extension(&path);
            unpacked.extension().is_none_or(|it| it.eq_ignore_ascii_case("out"))
                && is_executable(&root.join(&path))
        };
        match (classify(&path).filter(|_| !is_program()), is_regular) {
            (Some(name), Ok(true)) => self.candidates.push(Candidate { path, name, format }),
            (_, Err(error)) => unreadable.push((path, error.to_string())),
            // Opening a FIFO could wait for ever.
            (Some(name), _) if name.is_certain => {
                unreadable.push((path, "not a regular file".into()))
            }
            _ => unread.push(path),
        }
    }

    fn take_listed(&mut self, folder: &Path, pairs: &[[PathBuf; 2]]) {
        let pairs = Vec::from_iter(pairs.iter().map(|it| it.each_ref().map(|it| folder.join(it))));
        let mut listed = BTreeSet::new();
        self.package
            .shared
            .extend(pairs.iter().flatten().filter(|&it| !listed.insert(it)).cloned());
        let mut others = self.entries(folder);
        while let Some(path) = others.pop() {
            match listed.range::<&PathBuf, _>(&path..).next().filter(|it| it.starts_with(&path)) {
                None => self.package.unread.push(path),
                Some(it) if **it != path => others.extend(self.entries(&path)),
                Some(_) => {}
            }
        }
        let Package { root, tests, absent, .. } = &mut self.package;
        for [input, answer] in pairs {
            let answers = Vec::from_iter(root.join(&answer).is_file().then(|| answer.clone()));
            let listed_answer = Some(answer);
            match root.join(&input).is_file() {
                true => {
                    tests.push(TestFiles { answers, listed_answer, ..TestFiles::new(input, None) })
                }
                false => absent.push(input),
            }
        }
    }
}
