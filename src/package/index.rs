//! What the judge systems that have a package format read of one.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

/// A file that lists or counts a package's tests, so that its system loads no others.
#[derive(Clone, Debug)]
pub struct Index {
    pub path: PathBuf,
    pub text: String,
    pub kind: IndexKind,
}

#[derive(Clone, Debug)]
pub enum IndexKind {
    /// `problem.xml`: its test sets, with the main one first.
    Polygon(Vec<TestSet>),
    /// `task.yaml` counts the tests at this place.
    CmsCount(Range<usize>),
    /// `gen/GEN` has a line for each.
    CmsLines,
    /// `config.yaml` names each file.
    Hydro,
}

#[derive(Clone, Debug)]
pub struct TestSet {
    /// The paths of an input and an answer, with `%02d` or the like for its number.
    patterns: [String; 2],
    pub count: u64,
    /// Where the index has that count, and where a further `<test>` would go.
    count_span: Range<usize>,
    list_end: Option<usize>,
}

/// A test set has no more tests than this.
const MOST_TESTS: u64 = 100_000;

impl TestSet {
    /// The input and the answer with this number, from 1.
    pub fn paths(&self, number: u64) -> [PathBuf; 2] {
        self.patterns.each_ref().map(|pattern| {
            let (start, rest) = pattern.split_once('%').unwrap_or((pattern, "d"));
            let (width, end) = rest.split_once('d').unwrap_or_default();
            format!(
                "{start}{number:0width$}{end}",
                width = width.parse::<u8>().map_or(0, usize::from)
            )
            .into()
        })
    }

    fn read(node: roxmltree::Node<'_, '_>) -> Option<Self> {
        let child = |name: &str| node.children().find(|it| it.has_tag_name(name));
        let [input, answer] =
            ["input-path-pattern", "answer-path-pattern"].map(|it| child(it)?.text());
        let is_inside = |it: &&str| {
            Path::new(it).components().all(|it| matches!(it, std::path::Component::Normal(_)))
        };
        let (input, count) = (input.filter(is_inside)?.trim(), child("test-count")?.first_child()?);
        Some(Self {
            patterns: [
                input.to_owned(),
                answer.filter(is_inside).map_or(format!("{input}.a"), |it| it.trim().to_owned()),
            ],
            count: count.text()?.trim().parse().ok().filter(|&count| count <= MOST_TESTS)?,
            count_span: count.range(),
            list_end: child("tests")
                .and_then(|list| list.last_element_child())
                .map(|last| last.range().end),
        })
    }
}

impl Index {
    /// The index of the package in `folder`, if that is one. An error says why it cannot be read.
    pub fn find(folder: &Path) -> Result<Option<Self>, (PathBuf, String)> {
        let read = |name: &str| {
            let bytes = Some(folder.join(name))
                .filter(|path| path.is_file())
                .and_then(|path| fs::read(path).ok())?;
            Some((folder.join(name), String::from_utf8_lossy(&bytes).into_owned()))
        };
        if let Some((path, text)) = read("problem.xml") {
            let sets = test_sets(&text).map_err(|cause| (path.clone(), cause))?;
            return Ok(Some(Self { path, text, kind: IndexKind::Polygon(sets) }));
        }
        if let Some((path, text)) = read("task.yaml").filter(|_| folder.join("input").is_dir()) {
            return Ok(match read("gen/GEN").filter(|_| !text.contains("score_type_parameters")) {
                Some((path, text)) => Some(Self { path, text, kind: IndexKind::CmsLines }),
                None => cms_count(&text).map(|span| Self {
                    path,
                    text,
                    kind: IndexKind::CmsCount(span),
                }),
            });
        }
        let hydro = read("config.yaml").filter(|(_, text)| text.contains("input:"));
        Ok(hydro.map(|(path, text)| Self { path, text, kind: IndexKind::Hydro }))
    }

    /// Every pair that the system loads, relative to the package, unless it goes by file names.
    pub fn tests(&self) -> Option<Vec<[PathBuf; 2]>> {
        let count = match &self.kind {
            IndexKind::Polygon(sets) => {
                return Some(
                    sets.iter().flat_map(|set| (1..=set.count).map(|it| set.paths(it))).collect(),
                );
            }
            IndexKind::Hydro => return self.hydro_tests(),
            IndexKind::CmsCount(span) => {
                self.text[span.clone()].parse().unwrap_or(0).min(MOST_TESTS)
            }
            IndexKind::CmsLines => {
                let is_test = |line: &&str| match line.trim().strip_prefix('#') {
                    Some(comment) => comment.trim_start().starts_with("COPY:"),
                    None => !line.trim().is_empty(),
                };
                self.text.lines().filter(is_test).count() as u64
            }
        };
        Some(
            (0..count)
                .map(|it| ["input", "output"].map(|side| format!("{side}/{side}{it}.txt").into()))
                .collect(),
        )
    }

    /// Gives `None` unless each case names an input and an output in the package.
    fn hydro_tests(&self) -> Option<Vec<[PathBuf; 2]>> {
        let [inputs, outputs] = ["input:", "output:"].map(|key| {
            let lines = self.text.lines().filter_map(|line| line.split('#').next());
            let values = lines.flat_map(|line| line.split(key).skip(1));
            let names = values.filter_map(|value| value.split([',', '}']).next());
            Vec::from_iter(names.map(|name| PathBuf::from(name.trim().trim_matches(['\'', '"']))))
        });
        let is_inside = |path: &PathBuf| {
            path.components().all(|it| matches!(it, Component::Normal(_)))
                && path.file_name().is_some()
        };
        let is_paired =
            inputs.len() == outputs.len() && inputs.iter().chain(&outputs).all(is_inside);
        // Subtasks may share a test.
        let pairs = BTreeSet::from_iter(inputs.into_iter().zip(outputs).map(<[_; 2]>::from));
        is_paired.then(|| pairs.into_iter().collect())
    }

    pub fn names(&self, file: &Path) -> bool {
        let mut words = self.text.split(|it: char| it.is_whitespace() || "'\",{}[]:".contains(it));
        file.file_name().is_some_and(|name| words.any(|word| name == word))
    }

    /// Its text with so many more tests, if adding them takes no choice of group or score.
    pub fn with_more(&self, tests: u64) -> Option<String> {
        let mut text = self.text.clone();
        match &self.kind {
            IndexKind::Polygon(sets) => {
                let TestSet { count, count_span, list_end, .. } = sets.first()?;
                let end = list_end.filter(|&end| end > count_span.end)?;
                let last = &self.text[self.text[..end].rfind("<test ")?..end];
                let indent = self.text
                    [self.text[..end - last.len()].trim_end().len()..end - last.len()]
                    .to_owned();
                if last.contains("group=") || last.contains("points=") {
                    return None;
                }
                text.insert_str(
                    end,
                    &format!("{indent}<test method=\"manual\"/>").repeat(tests as usize),
                );
                text.replace_range(count_span.clone(), &(count + tests).to_string());
            }
            IndexKind::CmsCount(span) if !text.contains("score_type_parameters") => {
                text.replace_range(
                    span.clone(),
                    &(self.text[span.clone()].parse::<u64>().ok()? + tests).to_string(),
                );
            }
            _ => return None,
        }
        // Text that was not UTF-8 would be damaged.
        Some(text).filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))
    }
}

fn test_sets(text: &str) -> Result<Vec<TestSet>, String> {
    let document = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
    let is_judged = |node: &roxmltree::Node<'_, '_>| {
        node.has_tag_name("testset") && node.parent().is_some_and(|it| it.has_tag_name("judging"))
    };
    let mut nodes: Vec<_> = document.descendants().filter(is_judged).collect();
    nodes.sort_by_key(|node| node.attribute("name") != Some("tests"));
    let sets = nodes.into_iter().map(TestSet::read).collect::<Option<Vec<_>>>();
    sets.ok_or_else(|| "a test set lacks its count or a path within the package".to_owned())
}

fn cms_count(text: &str) -> Option<Range<usize>> {
    let (key, _) =
        text.match_indices("n_input:").find(|(at, _)| *at == 0 || text[..*at].ends_with('\n'))?;
    let rest = text[key + "n_input:".len()..].trim_start_matches(' ');
    let start = text.len() - rest.len();
    Some(start..start + rest.bytes().take_while(u8::is_ascii_digit).count())
        .filter(|span| !span.is_empty())
}

/// Whether `folder` is the `data` of a Kattis package.
pub fn is_kattis_data(folder: &Path) -> bool {
    folder.ends_with("data") && ["sample", "secret"].iter().any(|it| folder.join(it).is_dir())
}

/// Whether `folder` is a Kattis package. Hydro's have a `problem.yaml` too.
pub fn is_kattis_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file() && folder.join("data").is_dir()
}

/// The root of the Kattis package that `path` is, or whose data it is in.
pub fn kattis_root(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let path = path.canonicalize().unwrap_or(path);
    let is_tests = |it: &&Path| it.ends_with("data/sample") || it.ends_with("data/secret");
    let data = path
        .ancestors()
        .find(is_tests)
        .and_then(Path::parent)
        .or(is_kattis_data(&path).then_some(&path));
    data.and_then(Path::parent).or(is_kattis_package(&path).then_some(&path)).map(Path::to_owned)
}
