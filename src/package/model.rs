//! What a folder of tests holds, and what the answers that it lacks are to be called.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::formats::{JudgeFormat, Unreadable};
use super::names::answer_name;
use super::rules::{PackageRules, TestRules};

/// An input, and every file that a judge might load as its answer. Paths are within the root.
#[derive(Clone, Debug)]
pub struct TestFiles {
    pub input: PathBuf,
    pub answers: Vec<PathBuf>,
    /// Whether some answer may be its own or another input's.
    pub is_ambiguous: bool,
    pub rules: TestRules,
    /// The format whose rule for names makes it a test.
    pub(super) format: Option<&'static dyn JudgeFormat>,
    /// What an index calls its answer, whether or not that is there.
    pub(super) listed_answer: Option<PathBuf>,
}

impl TestFiles {
    pub(super) fn new(input: PathBuf, format: Option<&'static dyn JudgeFormat>) -> Self {
        Self {
            input,
            answers: Vec::new(),
            is_ambiguous: false,
            rules: TestRules::default(),
            format,
            listed_answer: None,
        }
    }

    /// The answer to judge by. Beside an `.ans`, an `.out` is likely to be what some solution printed.
    pub fn answer(&self) -> Option<&PathBuf> {
        self.answers.iter().min_by_key(|it| it.extension().is_none_or(|it| it != "ans"))
    }

    pub(super) fn lacks_answer(&self) -> bool {
        self.answers.is_empty() && !self.is_ambiguous
    }

    /// The name that its judge demands for its answer.
    pub(super) fn required_answer(&self) -> Option<PathBuf> {
        self.listed_answer.clone().or_else(|| self.format?.answer_name(&self.input))
    }
}

/// An answer whose name fits several inputs equally well.
#[derive(Debug)]
pub struct Ambiguity {
    pub answer: PathBuf,
    pub inputs: Vec<PathBuf>,
}

/// A folder of tests. It may be, hold or lie in the packages of judge systems.
#[derive(Debug, Default)]
pub struct Package {
    pub root: PathBuf,
    pub tests: Vec<TestFiles>,
    pub lone_answers: Vec<PathBuf>,
    /// The inputs that an index lists and the folder lacks.
    pub absent: Vec<PathBuf>,
    pub unreadable: Vec<Unreadable>,
    /// The files, and the whole folders, that are no tests.
    pub unread: Vec<PathBuf>,
    pub ambiguities: Vec<Ambiguity>,
    /// Those of the package that the folder is, holds or lies in.
    pub rules: Option<PackageRules>,
    /// The files that an index lists more than once.
    pub(super) shared: HashSet<PathBuf>,
    /// The last test with an answer, of each likeness.
    pub(super) models: HashMap<Likeness, usize>,
}

impl Package {
    /// Puts what was found in order.
    pub(super) fn sorted(mut self) -> Self {
        self.tests.sort_by_cached_key(|test| natural_order(&test.input));
        let answered = self.tests.iter().enumerate().filter(|it| !it.1.answers.is_empty());
        self.models =
            answered.flat_map(|(at, test)| likenesses(&test.input).map(|it| (it, at))).collect();
        self.lone_answers.sort();
        self.unread.sort();
        self
    }

    /// The name that a test's answer should have: its judge's, or one like those of other tests.
    pub(super) fn answer_name(&self, test: &TestFiles) -> PathBuf {
        test.required_answer().unwrap_or_else(|| {
            let model = likenesses(&test.input).iter().find_map(|it| self.models.get(it));
            let model = model.map(|&at| &self.tests[at]);
            answer_name(&test.input, model.map(|it| [&*it.input, &it.answers[0]]))
        })
    }

    /// Where the answer goes that a test lacks, unless that place is another file's or test's.
    pub fn free_answer_name(&self, test: &TestFiles) -> Option<PathBuf> {
        let name = test.lacks_answer().then(|| self.answer_name(test))?;
        (!self.shared.contains(&name) && self.root.join(&name).symlink_metadata().is_err())
            .then_some(name)
    }

    /// Whether its inputs are named as Polygon's are, even where no index says so.
    pub fn looks_like_polygon(&self) -> bool {
        self.tests.iter().all(|test| test.input.extension().is_none())
    }

    /// Whether a test lies in or under a folder, given by its real path.
    pub fn is_under(&self, test: &TestFiles, real: &Path) -> bool {
        let input = self.root.join(&test.input);
        input.parent().is_some_and(|it| it.canonicalize().is_ok_and(|it| it.starts_with(real)))
    }
}

/// An input's extension, its folder, both or neither, with the closest likeness first.
pub(super) type Likeness = (Option<OsString>, Option<PathBuf>);

fn likenesses(input: &Path) -> [Likeness; 4] {
    let (extension, folder) = (input.extension().unwrap_or_default(), input.parent());
    [(true, true), (true, false), (false, true), (false, false)].map(|(by_extension, by_folder)| {
        (
            by_extension.then(|| extension.to_owned()),
            folder.filter(|_| by_folder).map(Path::to_owned),
        )
    })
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
