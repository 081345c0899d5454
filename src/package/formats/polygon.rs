//! Polygon: `problem.xml` gives each test set a count, and patterns for its paths.

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::{JudgeFormat, MOST_TESTS, PackageSettings, Unreadable, is_inside, parse_file};
use crate::package::index::{Counter, Index, Listed};

const INDEX: &str = "problem.xml";

#[derive(Debug)]
pub struct Polygon;

impl JudgeFormat for Polygon {
    fn is_root(&self, folder: &Path) -> bool {
        folder.join(INDEX).is_file()
    }

    fn read(&self, root: &Path) -> Result<PackageSettings, Unreadable> {
        let path = root.join(INDEX);
        parse_file(&path, |text| {
            let document = Document::parse(text).map_err(|error| error.to_string())?;
            let sets = test_sets(&document)
                .ok_or("a test set lacks its count or a path within the package")?;
            let listed = Listed::Pairs(sets.iter().flat_map(TestSet::pairs).collect());
            let counter = sets.first().and_then(|set| set.counter(text));
            Ok(Index { path: path.clone(), listed, counter }.into())
        })
    }
}

/// The sets that are judged, with the main one first.
fn test_sets<'a>(document: &'a Document<'a>) -> Option<Vec<TestSet<'a>>> {
    let is_judged = |node: &Node<'_, '_>| {
        node.has_tag_name("testset") && node.parent().is_some_and(|it| it.has_tag_name("judging"))
    };
    let mut nodes: Vec<_> = document.descendants().filter(is_judged).collect();
    nodes.sort_by_key(|node| node.attribute("name") != Some("tests"));
    nodes.into_iter().map(TestSet::read).collect()
}

struct TestSet<'a> {
    /// The paths of an input and an answer, with `%02d` or the like for its number.
    patterns: [String; 2],
    count: u64,
    count_node: Node<'a, 'a>,
    last_test: Option<Node<'a, 'a>>,
}

impl<'a> TestSet<'a> {
    fn read(node: Node<'a, 'a>) -> Option<Self> {
        let child = |name: &str| node.children().find(|it| it.has_tag_name(name));
        let pattern = |name: &str| Some(child(name)?.text()?.trim()).filter(|it| is_inside(it));
        let input = pattern("input-path-pattern")?;
        let answer = pattern("answer-path-pattern").map_or(format!("{input}.a"), String::from);
        let count_node = child("test-count")?.first_child()?;
        Some(Self {
            patterns: [input.to_owned(), answer],
            count: count_node.text()?.trim().parse().ok().filter(|&count| count <= MOST_TESTS)?,
            count_node,
            last_test: child("tests").and_then(|list| list.last_element_child()),
        })
    }

    fn pairs(&self) -> impl Iterator<Item = [PathBuf; 2]> {
        (1..=self.count).map(|number| self.patterns.each_ref().map(|it| numbered(it, number)))
    }

    fn counter(&self, text: &str) -> Option<Counter> {
        let is_plain =
            |it: &Node<'_, '_>| !it.has_attribute("group") && !it.has_attribute("points");
        let count_span = self.count_node.range();
        let last = self.last_test.filter(is_plain)?.range();
        let indent = &text[text[..last.start].trim_end().len()..last.start];
        let entry = Some((last.end, format!("{indent}<test method=\"manual\"/>")));
        (last.end > count_span.end).then(|| Counter {
            text: text.to_owned(),
            count: self.count,
            count_span,
            entry,
        })
    }
}

fn numbered(pattern: &str, number: u64) -> PathBuf {
    let (start, rest) = pattern.split_once('%').unwrap_or((pattern, "d"));
    let (width, end) = rest.split_once('d').unwrap_or_default();
    let width = width.parse::<u8>().map_or(0, usize::from);
    format!("{start}{number:0width$}{end}").into()
}
