//! Finds the tests in a folder, as the judge system that it is laid out for would.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::index::{Index, IndexKind, is_kattis_data, is_kattis_package, kattis_root};
use super::names::{answer_name, classify};
use super::pairing::{Ambiguity, Candidate};
use crate::os::without_compression_extension;
use crate::program::is_executable;

/// Folders whose files are not tests on purpose.
const NOT_TESTS: [&str; 4] = ["invalid_input", "invalid_answer", "invalid_output", "valid_output"];

/// An input, and every file that a judge might load as its answer. Paths are within the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub input: PathBuf,
    pub answers: Vec<PathBuf>,
    pub is_kattis: bool,
    /// Whether some answer may be its own or another input's.
    pub is_ambiguous: bool,
}

impl Test {
    pub fn new(input: PathBuf, answers: Vec<PathBuf>, is_kattis: bool) -> Self {
        Self { input, answers, is_kattis, is_ambiguous: false }
    }
}

/// An input's extension, its folder, both or neither, with the closest likeness first.
type Likeness = (Option<OsString>, Option<PathBuf>);

fn likenesses(input: &Path) -> [Likeness; 4] {
    let (extension, folder) = (input.extension().unwrap_or_default(), input.parent());
    [(true, true), (true, false), (false, true), (false, false)].map(|(by_extension, by_folder)| {
        (
            by_extension.then(|| extension.to_owned()),
            folder.filter(|_| by_folder).map(Path::to_owned),
        )
    })
}

/// What a folder holds.
#[derive(Debug, Default)]
pub struct Listing {
    pub root: PathBuf,
    pub tests: Vec<Test>,
    pub lone_answers: Vec<PathBuf>,
    /// The inputs that an index lists and the folder lacks.
    pub absent: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, String)>,
    /// The files, and the whole folders, that are no tests.
    pub unread: Vec<PathBuf>,
    pub indexes: Vec<Index>,
    /// The Kattis packages that it is, holds or lies in.
    pub kattis_roots: Vec<PathBuf>,
    pub ambiguities: Vec<Ambiguity>,
    /// The last test with an answer, of each likeness.
    models: HashMap<Likeness, usize>,
    candidates: Vec<Candidate>,
    /// The real paths of the folders so far. Links could lead to each in very many ways.
    visited: HashSet<PathBuf>,
}

impl Listing {
    pub fn new(root: &Path) -> Self {
        let kattis = kattis_root(root);
        let is_inside =
            kattis.as_ref().is_some_and(|it| root.canonicalize().is_ok_and(|root| root != *it));
        let mut listing = Self { root: root.to_owned(), ..Self::default() };
        listing.kattis_roots.extend(kattis.filter(|_| is_inside));
        listing.visit(Path::new(""), is_inside, &mut Vec::new());
        let candidates = std::mem::take(&mut listing.candidates);
        listing.pair_up(candidates);
        listing.tests.sort_by_cached_key(|test| natural_order(&test.input));
        let answered = listing.tests.iter().enumerate().filter(|it| !it.1.answers.is_empty());
        listing.models =
            answered.flat_map(|(at, test)| likenesses(&test.input).map(|it| (it, at))).collect();
        listing.lone_answers.sort();
        listing.unread.sort();
        listing
    }

    /// The name that the answer to `input` has or should have.
    pub fn answer_name(&self, input: &Path, is_kattis: bool) -> PathBuf {
        if is_kattis {
            return without_compression_extension(input).with_extension("ans");
        }
        let model =
            likenesses(input).iter().find_map(|it| Some(&self.tests[*self.models.get(it)?]));
        answer_name(input, model.map(|test| [&*test.input, &test.answers[0]]))
    }

    /// Where the answer goes that a test lacks, unless another file is there.
    pub fn free_answer_name(&self, test: &Test) -> Option<PathBuf> {
        let lacks_answer = test.answers.is_empty() && !test.is_ambiguous;
        let name = lacks_answer.then(|| self.answer_name(&test.input, test.is_kattis))?;
        self.root.join(&name).symlink_metadata().is_err().then_some(name)
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries =
            fs::read_dir(self.root.join(folder)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries =
            entries.map_err(|error| self.unreadable.push((folder.to_owned(), error.to_string())));
        let mut paths: Vec<_> =
            entries.unwrap_or_default().iter().map(|it| folder.join(it.file_name())).collect();
        paths.sort();
        paths
    }

    /// `around` has the real paths of the folders that led here.
    fn visit(&mut self, folder: &Path, is_kattis: bool, around: &mut Vec<PathBuf>) {
        let whole = self.root.join(folder);
        let real = whole.canonicalize().unwrap_or(whole.clone());
        if around.contains(&real) {
            return self.unreadable.push((folder.to_owned(), "a loop of links".into()));
        } else if !self.visited.insert(real.clone()) {
            return self.unread.push(folder.to_owned());
        }
        let index = if is_kattis { Ok(None) } else { Index::find(&whole) };
        let index = index.unwrap_or_else(|(path, cause)| {
            self.unreadable
                .push((path.strip_prefix(&self.root).unwrap_or(&path).to_owned(), cause));
            None
        });
        self.indexes.extend(index.clone());
        if let Some(pairs) = index.as_ref().and_then(Index::tests) {
            return self.take_listed(folder, pairs);
        }
        let (is_package, is_data) = (
            is_kattis_package(&whole),
            is_kattis_data(&real) || (around.last().is_some_and(|it| is_kattis_package(it))),
        );
        self.kattis_roots.extend(is_package.then(|| real.clone()));
        around.push(real);
        for path in self.entries(folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_wanted = match () {
                _ if name.starts_with('.') => false,
                _ if is_package => name == "data",
                _ if is_data => name == "sample" || name == "secret",
                _ => is_kattis || !NOT_TESTS.contains(&name.trim_end_matches('s')),
            };
            match self.root.join(&path).metadata() {
                Ok(it) if is_wanted && it.is_dir() => {
                    self.visit(&path, is_kattis || is_data, around)
                }
                kind => {
                    let is_listed = index
                        .as_ref()
                        .is_none_or(|it| matches!(it.kind, IndexKind::Hydro) && it.names(&path));
                    self.consider(
                        path,
                        kind.map(|it| it.is_file()),
                        is_wanted && is_listed,
                        is_kattis,
                    );
                }
            }
        }
        around.pop();
    }

    fn consider(
        &mut self,
        path: PathBuf,
        is_file: std::io::Result<bool>,
        is_wanted: bool,
        is_kattis: bool,
    ) {
        let extension =
            without_compression_extension(&path).extension().map(|it| it.to_ascii_lowercase());
        let is_wanted = is_wanted
            && (!is_kattis || extension.as_ref().is_some_and(|it| it == "in" || it == "ans"));
        let is_program =
            || extension.is_none_or(|it| it == "out") && is_executable(&self.root.join(&path));
        match (classify(&path).filter(|_| is_wanted && !is_program()), is_file) {
            (Some(name), Ok(true)) => self.candidates.push(Candidate { path, name, is_kattis }),
            (_, Err(error)) if is_wanted => self.unreadable.push((path, error.to_string())),
            // Opening a FIFO could wait for ever.
            (Some(name), _) if name.is_certain => {
                self.unreadable.push((path, "not a regular file".into()))
            }
            _ => self.unread.push(path),
        }
    }

    fn take_listed(&mut self, folder: &Path, pairs: Vec<[PathBuf; 2]>) {
        let pairs: Vec<_> =
            pairs.into_iter().map(|pair| pair.map(|path| folder.join(path))).collect();
        let listed: std::collections::BTreeSet<&PathBuf> = pairs.iter().flatten().collect();
        let mut others = self.entries(folder);
        while let Some(path) = others.pop() {
            match listed.range::<&PathBuf, _>(&path..).next().filter(|it| it.starts_with(&path)) {
                None => self.unread.push(path),
                Some(it) if **it != path => others.extend(self.entries(&path)),
                Some(_) => {}
            }
        }
        for [input, answer] in pairs {
            let answers = Vec::from_iter(self.root.join(&answer).is_file().then_some(answer));
            match self.root.join(&input).is_file() {
                true => self.tests.push(Test::new(input, answers, false)),
                false => self.absent.push(input),
            }
        }
    }
}

/// Orders paths by name, with 9 before 10.
fn natural_order(path: &Path) -> Vec<(Vec<u8>, usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => (vec![b'0'], run.len(), run.to_vec()),
        false => (run.to_vec(), 0, Vec::new()),
    };
    runs.map(key).collect()
}
