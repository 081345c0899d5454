//! A `<testset>` of the tests that are judged.

use std::iter;
use std::path::PathBuf;

use roxmltree::Node;

use super::find;
use crate::package::formats::MOST_TESTS;
use crate::package::index::{OTHER_NAMES, Pair};
use crate::package::settings::is_inside;

pub struct TestSet<'a> {
    pub name: &'a str,
    node: Node<'a, 'a>,
    /// The paths of an input and an answer, with `%02d` or the like for its number.
    patterns: [String; 2],
    count: u64,
    count_node: Node<'a, 'a>,
}

impl<'a> TestSet<'a> {
    /// With the main one first.
    pub fn all(problem: Node<'a, 'a>) -> Result<Vec<Self>, &'static str> {
        let sets: Option<Vec<_>> =
            find(problem, &["judging", "testset"]).into_iter().map(Self::read).collect();
        let mut sets = sets.ok_or("a test set lacks its count or a path within the package")?;
        sets.sort_by_key(|set| set.name != "tests");
        Ok(sets)
    }

    fn read(node: Node<'a, 'a>) -> Option<Self> {
        let pattern = |name| value(node, name).filter(|it| is_inside(it));
        let input = pattern("input-path-pattern")?;
        let answer = pattern("answer-path-pattern").map_or(format!("{input}.a"), String::from);
        let count_node = text_node(node, "test-count")?;
        Some(Self {
            name: node.attribute("name").unwrap_or("tests"),
            node,
            patterns: [input.to_owned(), answer],
            count: count_node.text()?.trim().parse().ok().filter(|&count| count <= MOST_TESTS)?,
            count_node,
        })
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        value(self.node, name)
    }

    fn pair(&self, number: u64) -> Pair {
        self.patterns.each_ref().map(|it| numbered(it, number))
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        (1..=self.count).map(|number| self.pair(number))
    }

    /// Each with its group.
    pub fn inputs(&self) -> impl Iterator<Item = (PathBuf, Option<&'a str>)> {
        let groups =
            find(self.node, &["tests", "test"]).into_iter().map(|it| it.attribute("group"));
        self.pairs().map(|[input, _]| input).zip(groups.chain(iter::repeat(None)))
    }

    /// The `text` of the index, with the `new` tests in this set.
    pub fn with_more(&self, text: &str, new: &[Pair]) -> Result<String, String> {
        let count = self.count_node.range();
        let last =
            find(self.node, &["tests", "test"]).pop().filter(|it| it.range().start > count.end);
        let last = last.ok_or("no test is listed after the count")?;
        if last.has_attribute("group") || last.has_attribute("points") {
            return Err("each test needs a group or points".into());
        } else if !(self.count + 1..).zip(new).all(|(number, own)| self.pair(number) == *own) {
            return Err(OTHER_NAMES.into());
        }
        let last = last.range();
        let indent = &text[text[..last.start].trim_end().len()..last.start];
        let mut text = text.to_owned();
        text.insert_str(last.end, &format!("{indent}<test method=\"manual\"/>").repeat(new.len()));
        text.replace_range(count, &(self.count + new.len() as u64).to_string());
        Ok(text)
    }
}

/// The text in the child `name`, past any comment.
fn text_node<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    let has_text =
        |it: &Node<'_, '_>| it.is_text() && it.text().is_some_and(|it| !it.trim().is_empty());
    find(node, &[name]).first()?.children().find(has_text)
}

fn value<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    Some(text_node(node, name)?.text()?.trim())
}

fn numbered(pattern: &str, number: u64) -> PathBuf {
    let (start, rest) = pattern.split_once('%').unwrap_or((pattern, "d"));
    let (width, end) = rest.split_once('d').unwrap_or_default();
    let width = width.parse::<u8>().map_or(0, usize::from);
    format!("{start}{number:0width$}{end}").into()
}
