//! Polygon: `problem.xml` gives each test set its limits, a count, and patterns for its paths.

mod assets;
mod test_set;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use roxmltree::{Document, Node};

use super::{JudgeFormat, Member, Unreadable, parse_file};
use crate::package::index::{Index, Listing, Pair};
use crate::package::programs::texts_of;
use crate::package::settings::{FILE_NAME, Parser, Settings, size, time};
use crate::package::{PackageRules, TestRules};
use crate::program::IoFiles;
use crate::task::Matching;
use test_set::TestSet;

const INDEX: &str = "problem.xml";
const MILLISECONDS: Parser<Duration> = ("a number of milliseconds", |it| time(it, 1e-3));
const BYTES: Parser<u64> = ("a number of bytes", |it| size(it, 1.0));

#[derive(Debug)]
pub struct Polygon;

impl JudgeFormat for Polygon {
    fn name(&self) -> &'static str {
        "Polygon"
    }

    fn is_root(&self, folder: &Path) -> bool {
        folder.join(INDEX).is_file()
    }

    fn index(&self, root: &Path) -> Result<Option<Index>, Unreadable> {
        parse_file(&root.join(INDEX), |text| {
            let document = parse(text)?;
            let sets = TestSet::all(document.root_element())?;
            Ok(Some(Index::Pairs(sets.iter().flat_map(TestSet::pairs).collect())))
        })
    }

    fn judges(&self, root: &Path, _within: &Path) -> bool {
        self.is_root(root)
    }

    fn read_rules(&self, rules: &mut PackageRules, tests: &mut [Member<'_>]) {
        Settings::read_text(rules, INDEX, |settings, text| {
            let document = parse(text)?;
            let problem = document.root_element();
            let sets = TestSet::all(problem)?;
            find(problem, &["judging"]).into_iter().for_each(|it| read_judging(settings, it));
            assets::read_helpers(settings, problem);
            read_tests(settings, &sets, tests);
            assets::read_solutions(settings, problem, &sets, tests);
            Ok(())
        });
    }

    fn list(&self, root: &Path, new: &[Pair]) -> Option<Listing> {
        Some(Listing::by_editing(root, INDEX, |text| {
            let document = parse(text)?;
            let sets = TestSet::all(document.root_element())?;
            sets.first().ok_or("there is no test set")?.with_more(text, new)
        }))
    }
}

fn parse(text: &str) -> Result<Document<'_>, String> {
    Document::parse(text).map_err(|error| error.to_string())
}

/// The elements that a path of tag names leads to.
fn find<'a>(node: Node<'a, 'a>, path: &[&str]) -> Vec<Node<'a, 'a>> {
    path.iter().fold(vec![node], |nodes, &name| {
        nodes.iter().flat_map(Node::children).filter(|it| it.has_tag_name(name)).collect()
    })
}

fn read_judging(settings: &mut Settings<'_>, judging: Node<'_, '_>) {
    let mut file = |key, stream| {
        let name = judging.attribute(key).filter(|&it| !it.is_empty() && it != stream)?;
        settings.parse(key, name, FILE_NAME)
    };
    let files =
        IoFiles { input: file("input-file", "stdin"), output: file("output-file", "stdout") };
    settings.rules.files = files;
    if let Some(count) = judging.attribute("run-count").filter(|&it| it != "1") {
        settings.unsupported("run-count", count);
    }
}

fn read_tests(settings: &mut Settings<'_>, sets: &[TestSet<'_>], tests: &mut [Member<'_>]) {
    // An older testlib would take these flags for the name of a report, so only a checker that asks gets them.
    let asks = |text: String| text.contains("checker.group(") || text.contains("checker.testset(");
    let checker_asks = settings.rules.checker.iter().any(|it| texts_of(&it.sources.path).any(asks));
    if checker_asks && settings.rules.interactor.is_some() {
        settings.unknown(
            "a checker that asks for its test's group is not supported with an interactor",
        );
    }
    let mut rules_of = |set: &TestSet<'_>, group: Option<&str>| {
        let flags = ["--testset", set.name]
            .into_iter()
            .chain(group.into_iter().flat_map(|it| ["--group", it]));
        let flags = Vec::from_iter(flags.map(String::from));
        TestRules {
            groups: Vec::from_iter(group.map(String::from)),
            time_limit: set
                .value("time-limit")
                .and_then(|it| settings.parse("time-limit", it, MILLISECONDS)),
            memory_limit: set
                .value("memory-limit")
                .and_then(|it| settings.parse("memory-limit", it, BYTES)),
            matching: Some(Matching::default()),
            checker_arguments: if checker_asks { flags.clone() } else { Vec::new() },
            validator_arguments: vec![flags; settings.rules.validators.len()],
        }
    };
    let places = sets
        .iter()
        .rev()
        .flat_map(|set| set.inputs().map(move |(input, group)| (input, (set, group))));
    let places: HashMap<_, _> = places.collect();
    for Member { within, test } in tests {
        if let Some((set, group)) =
            places.get(within).copied().or(sets.first().map(|it| (it, None)))
        {
            test.rules = rules_of(set, group);
        }
    }
}
