//! CMS, as its `italy_yaml` loader reads a task: `input/input0.txt` and onwards, as many as
//! `gen/GEN` or `task.yaml` counts.

use std::path::{Path, PathBuf};

use regex::bytes::RegexBuilder;

use super::{JudgeFormat, MOST_TESTS, Member, Unreadable, parse_file};
use crate::package::index::{Index, Listing, OTHER_NAMES, Pair};
use crate::package::programs::{entries, is_header, language_of, programs_in};
use crate::package::settings::{FILE_NAME, MEBIBYTES, SECONDS, Settings};
use crate::package::yaml::{Yaml, YamlNode};
use crate::package::{Expected, Included, PackageHelper, PackageRules, TestRules};
use crate::program::{IoFiles, Protocol};
use crate::task::{Matching, Spacing};

const SETTINGS: &str = "task.yaml";
const GENERATOR: &str = "gen/GEN";
const CHECKERS: [&str; 2] = ["check/checker", "cor/correttore"];
const MANAGERS: [&str; 2] = ["check/manager", "cor/manager"];

#[derive(Debug)]
pub struct Cms;

impl JudgeFormat for Cms {
    fn name(&self) -> &'static str {
        "CMS"
    }

    fn is_root(&self, folder: &Path) -> bool {
        folder.join(SETTINGS).is_file() && folder.join("input").is_dir()
    }

    fn index(&self, root: &Path) -> Result<Option<Index>, Unreadable> {
        let count = parse_file(&root.join(SETTINGS), |text| {
            let yaml = Yaml::parse(text)?;
            (!counts_in_generator(root, yaml.root())).then(|| stated_count(yaml.root())).transpose()
        })?;
        let count = match count {
            Some(count) => count,
            None => {
                Some(parse_file(&root.join(GENERATOR), |text| Ok(generated(text).len() as u64))?)
            }
        };
        Ok(count.map(|count| Index::Pairs((0..count).map(pair).collect())))
    }

    fn judges(&self, root: &Path, _within: &Path) -> bool {
        let only_counts =
            |text: &str| Ok(Yaml::parse(text)?.root().keys().iter().all(|&it| it == "n_input"));
        self.is_root(root)
            && (["sol", "check", "cor"].iter().any(|it| root.join(it).is_dir())
                || parse_file(&root.join(SETTINGS), only_counts) != Ok(true))
    }

    fn read_rules(&self, rules: &mut PackageRules, tests: &mut [Member<'_>]) {
        let read = Settings::read_yaml(rules, SETTINGS, |settings, task| {
            (common_rules(settings, task), subtasks(settings, task))
        });
        let (common, subtasks) = read.unwrap_or_default();
        for Member { within, test } in tests {
            let number = number_of(within);
            let own =
                (1..).zip(&subtasks).filter(|it| number.is_some_and(|own| it.1.contains(&own)));
            let groups = own.map(|(subtask, _): (u32, _)| subtask.to_string()).collect();
            test.rules = TestRules { groups, ..common.clone() };
        }
        read_programs(rules);
    }

    fn list(&self, root: &Path, new: &[Pair]) -> Option<Listing> {
        self.index(root).ok()??;
        let is_generated = |text: &str| Ok(counts_in_generator(root, Yaml::parse(text)?.root()));
        if parse_file(&root.join(SETTINGS), is_generated).ok()? {
            let why = "each line there is a call of the package's generator";
            return Some(Listing::by_editing(root, GENERATOR, |_| Err(why.into())));
        }
        Some(Listing::by_editing(root, SETTINGS, |text| with_higher_count(text, new)))
    }
}

fn pair(number: u64) -> Pair {
    ["input", "output"].map(|side| format!("{side}/{side}{number}.txt").into())
}

fn number_of(input: &Path) -> Option<u64> {
    let number = input.file_stem()?.to_str()?.strip_prefix("input")?.parse().ok()?;
    (pair(number)[0] == input).then_some(number)
}

/// CMS heeds the scoring in `task.yaml` only if it is whole.
fn states_scoring(task: YamlNode<'_>) -> bool {
    ["score_type", "score_type_parameters", "n_input"].iter().all(|it| task.get(it).exists())
}

fn counts_in_generator(root: &Path, task: YamlNode<'_>) -> bool {
    !states_scoring(task) && root.join(GENERATOR).is_file()
}

fn stated_count(task: YamlNode<'_>) -> Result<Option<u64>, String> {
    let node = task.get("n_input");
    let count = node.text().and_then(|it| it.parse().ok()).filter(|&it| it <= MOST_TESTS);
    match node.exists() && count.is_none() {
        true => Err(format!("n_input must be a whole number up to {MOST_TESTS}")),
        false => Ok(count),
    }
}

fn with_higher_count(text: &str, new: &[Pair]) -> Result<String, String> {
    let yaml = Yaml::parse(text)?;
    let count = stated_count(yaml.root())?.unwrap_or_default();
    if yaml.root().get("score_type_parameters").exists() {
        return Err("each test needs a subtask or a score".into());
    } else if !(count..).zip(new).all(|(number, own)| pair(number) == *own) {
        return Err(OTHER_NAMES.into());
    }
    let span = yaml.span(yaml.root().get("n_input")).ok_or("n_input is an alias")?;
    Ok(format!("{}{}{}", &text[..span.start], count + new.len() as u64, &text[span.end..]))
}

/// For each test that `gen/GEN` makes, how many subtasks have begun before it.
fn generated(text: &str) -> Vec<usize> {
    let (mut tests, mut subtasks) = (Vec::new(), 0);
    for line in text.lines() {
        let (call, comment) = line.split_once('#').unwrap_or((line, ""));
        if !call.trim().is_empty() || comment.trim_start().starts_with("COPY:") {
            tests.push(subtasks);
        } else if comment.trim_start().starts_with("ST:") {
            subtasks += 1;
        }
    }
    tests
}

/// The numbers of the tests in each subtask.
fn subtasks(settings: &mut Settings<'_>, task: YamlNode<'_>) -> Vec<Vec<u64>> {
    if !states_scoring(task) {
        let tests = Settings::read_text(settings.rules, GENERATOR, |_, text| Ok(generated(text)));
        let tests = tests.unwrap_or_default();
        let members =
            |subtask| (0..).zip(&tests).filter(|it| *it.1 == subtask).map(|it| it.0).collect();
        return (1..=tests.last().copied().unwrap_or(0)).map(members).collect();
    }
    let count = stated_count(task).unwrap_or_default().unwrap_or_default();
    let mut next = 0..count;
    let members = |subtask: YamlNode<'_>| {
        let tests =
            if subtask.is_map() { subtask.get("testcases") } else { subtask.items().nth(1)? };
        match tests.text() {
            Some(size) if tests.is_plain() && size.parse::<usize>().is_ok() => {
                Some(next.by_ref().take(size.parse().ok()?).collect())
            }
            Some(pattern) => {
                let pattern =
                    RegexBuilder::new(&format!("^(?:{pattern})")).unicode(false).build().ok()?;
                Some(
                    (0..count)
                        .filter(|it| pattern.is_match(format!("{it:03}").as_bytes()))
                        .collect(),
                )
            }
            None => tests.items().map(|it| it.text()?.parse().ok()).collect(),
        }
    };
    let subtasks: Option<_> = task.get("score_type_parameters").items().map(members).collect();
    subtasks.unwrap_or_else(|| {
        settings.unknown("score_type_parameters does not say which tests each subtask has");
        Vec::new()
    })
}

fn common_rules(settings: &mut Settings<'_>, task: YamlNode<'_>) -> TestRules {
    for key in ["output_only", "output_only_testcases", "output_optional_testcases"] {
        let value = settings.text(task, key).unwrap_or_default();
        if !["", "false", "no", "off"].contains(&&*value.to_ascii_lowercase()) {
            settings.unsupported(key, value);
        }
    }
    let mut file = |key, default: &str| match task.get(key).exists() {
        true => settings
            .text(task, key)
            .filter(|it| !it.is_empty())
            .and_then(|it| settings.parse(key, it, FILE_NAME)),
        false => Some(default.to_owned()),
    };
    let files =
        IoFiles { input: file("infile", "input.txt"), output: file("outfile", "output.txt") };
    settings.rules.files = files;
    let key = |new, old| if task.get(new).exists() { new } else { old };
    TestRules {
        time_limit: settings.value(task, key("time_limit", "timeout"), SECONDS),
        memory_limit: settings.value(task, key("memory_limit", "memlimit"), MEBIBYTES),
        matching: Some(Matching { spacing: Spacing::Lines, ..Matching::default() }),
        ..TestRules::default()
    }
}

/// CMS takes a built helper, which may be for another machine, so its source comes first.
fn helper_at(root: &Path, name: &str) -> Option<PathBuf> {
    let built = root.join(name);
    let is_source = |it: &PathBuf| it.file_stem() == built.file_name() && it.extension().is_some();
    let source = programs_in(built.parent()?).into_iter().find(is_source);
    source.or(built.is_file().then_some(built))
}

fn read_programs(rules: &mut PackageRules) {
    let checker = CHECKERS.iter().find_map(|it| helper_at(&rules.root, it));
    rules.checker = checker.map(|it| PackageHelper::new(it, Protocol::Cms));
    for manager in MANAGERS.into_iter().chain(["check/controller"]) {
        if helper_at(&rules.root, manager).is_some() {
            rules.add_unknown(manager, "communication tasks are not supported");
        }
    }
    let home = rules.root.join("sol");
    let is_called = |path: &Path, name: &str| path.file_stem().is_some_and(|it| it == name);
    let is_grader = |path: &Path| is_called(path, "grader") && language_of(path).is_some();
    let files = entries(&home);
    if files.iter().any(|it| is_grader(it)) {
        let included = files.into_iter().filter(|it| is_grader(it) || is_header(it));
        rules.included.extend(
            included
                .map(|path| Included { is_main: is_grader(&path), ..Included::by_extension(path) }),
        );
    }
    let is_solution =
        |path: &PathBuf| path.extension().is_some() && !is_grader(path) && !is_called(path, "stub");
    let solutions = programs_in(&home).into_iter().filter(is_solution);
    let solutions = solutions.map(|it| rules.submission(&home, it, Expected::default())).collect();
    rules.submissions = home.is_dir().then_some(solutions);
}
