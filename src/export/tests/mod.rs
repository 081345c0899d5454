//! Compiles exported validators, and compares them with `validate`. The driver needs glibc.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod files;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use proptest::test_runner::TestRunner;

use super::*;
use crate::grammar::{Cursor, Grammar};
use crate::testing::verdicts::VERDICTS;
use crate::testing::{self, compact_task, example_tasks, seeded};
use crate::validate::{CheckState, Validator};

const WARNINGS: [&str; 4] = ["-std=c++17", "-Wall", "-Wextra", "-Werror"];

/// Makes `std::exit` throw its status, so that one process can refuse many files.
const THROWING_EXIT: &str = "#include <cstdlib>\n#include <string>\n\
    namespace std { [[noreturn]] void leave(int status) { throw status; } }\n#define exit leave\n";

fn has_compiler() -> bool {
    let is_there = Command::new("g++").arg("--version").output().is_ok();
    if !is_there {
        _ = writeln!(std::io::stderr(), "skipped: a test that needs g++");
    }
    is_there
}

/// Runs g++ on `source` in `folder`, and gives what it prints.
fn compile(folder: &Path, source: &str, flags: &[&str]) -> String {
    fs::write(folder.join("source.cpp"), source).unwrap();
    let mut command = Command::new("g++");
    let ran = command.args(WARNINGS).args(flags).arg("source.cpp").current_dir(folder);
    let ran = ran.output().unwrap();
    assert!(ran.status.success(), "{:.3000}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

/// A task, and files to try on it.
type Trial = (Task, Vec<Vec<u8>>);

fn trials() -> Vec<Trial> {
    let given = |input, limits, files: Vec<&str>| {
        (compact_task(input, limits, ""), Vec::from_iter(files.into_iter().map(Vec::from)))
    };
    let manual = VERDICTS.iter().map(|it| given(it.0, it.1, it.2.iter().map(|it| it.0).collect()));
    let awkward = files::AWKWARD.iter().map(|it| given(it.0, it.1, it.2.to_vec()));
    let examples = example_tasks().into_iter().map(|task| (task, Vec::new()));
    manual.chain(awkward).chain(examples).collect()
}

/// For each file of each trial, the message of the exported validator, if it refuses the file.
fn exported_faults(trials: &[Trial]) -> Vec<Option<String>> {
    let (mut parts, mut records) = (Parts::from([Part::Int, Part::Start]), Vec::new());
    let (mut functions, mut table) = (String::new(), String::new());
    for (number, (task, files)) in trials.iter().enumerate() {
        functions += &function::write(&format!("validate{number}"), &task.grammar, &mut parts);
        table += &format!("validate{number}, ");
        for file in files {
            records.extend(format!("{number} {}\n", file.len()).bytes().chain(file.clone()));
        }
    }
    let (support, driver) = (support::text(&parts), include_str!("driver.cpp"));
    let table = format!("void (*const VALIDATORS[])() = {{{table}}};\n");
    let folder = tempfile::tempdir().unwrap();
    let source = [THROWING_EXIT, &support, &functions, &table, driver].concat();
    compile(folder.path(), &source, &["-D_GLIBCXX_ASSERTIONS", "-o", "driver"]);
    fs::write(folder.path().join("records"), records).unwrap();
    let mut driver = Command::new(folder.path().join("driver"));
    let ran = driver.arg(folder.path().join("records")).output().unwrap();
    assert!(ran.status.success(), "{}", ran.status);
    let said = String::from_utf8(ran.stderr).unwrap();
    let mut lines = said.lines();
    let verdict = || match lines.next()? {
        "status 0" => Some(None),
        message => {
            assert_eq!((&message[..10], lines.next()), ("FAIL line ", Some("status 3")));
            Some(Some(message.to_owned()))
        }
    };
    std::iter::from_fn(verdict).collect()
}

#[test]
fn an_exported_validator_agrees_with_validate_on_legal_and_damaged_files() {
    if !has_compiler() {
        return;
    }
    let (mut trials, mut runner) = (trials(), TestRunner::new(seeded(1)));
    for (task, files) in &mut trials {
        if files.is_empty() {
            *files = files::legal(task);
        }
        files.extend(files::damaged(files, 400, &mut runner));
    }
    let mut exported = exported_faults(&trials).into_iter();
    let (mut valid, mut beyond_limits, mut differences) = (0, 0, Vec::new());
    for (Task { name, grammar, .. }, files) in &trials {
        let (validator, start) = (Validator::new(grammar, false), Cursor::new(grammar));
        for file in files {
            let own =
                validator.check_lines(&start, &mut CheckState::new(grammar), file, true).err();
            let exported = exported.next().unwrap();
            valid += usize::from(own.is_none());
            beyond_limits += usize::from(own.as_ref().is_some_and(|it| it.limit.is_some()));
            if own.is_none() != exported.is_none() {
                let shown = file.escape_ascii();
                differences.push(format!("{name}: {shown}: {own:?}, {exported:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{:.5000}", differences.join("\n"));
    println!("{} descriptions: {valid} valid files, {beyond_limits} beyond a limit", trials.len());
    assert!(valid > 5_000 && beyond_limits > 5_000, "{valid} and {beyond_limits}");
}

#[test]
fn lines_and_runs_of_empty_lines_may_be_longer_than_a_read() {
    if !has_compiler() {
        return;
    }
    let task = compact_task("cases until 0:; >w[]", "1 <= w <= 9", "");
    let files = (65_530..65_540).flat_map(|size| {
        let (wide, gap) = ("1 ".repeat(size), "\n".repeat(size));
        [wide.clone() + "1\n0\n", gap.clone() + "1\n0\n", wide + "0\n0\n", gap + "0\n"]
    });
    let faults = exported_faults(&[(task, files.map(Vec::from).collect())]);
    let is_valid = Vec::from_iter(faults.iter().map(Option::is_none));
    assert_eq!(is_valid, [true, true, false, false].repeat(10));
}

#[test]
fn each_part_compiles_in_the_smallest_validator_that_has_it() {
    if !has_compiler() {
        return;
    }
    let mut smallest = BTreeMap::<Part, String>::new();
    for (task, _) in trials() {
        let (mut parts, source) = (Parts::new(), validator(&task, Statuses::Plain));
        function::write("validate", &task.grammar, &mut parts);
        for part in parts {
            let known = smallest.entry(part).or_insert_with(|| source.clone());
            if source.len() < known.len() {
                known.clone_from(&source);
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    for source in BTreeSet::from_iter(smallest.values()) {
        compile(folder.path(), source, &["-fsyntax-only"]);
    }
}

/// A validator for `task` with a first line that has each word of `code` as a name, if it is free.
fn with_names_from(code: &str, task: &Task, name: &str, parts: &mut Parts) -> String {
    let Grammar { fields, slots, .. } = &task.grammar;
    let is_free = |word: &&str| {
        word.starts_with(|it: char| it.is_ascii_alphabetic())
            && !["cases", "repeat", "blank"].contains(word)
            && !fields.iter().any(|it| it.name == *word)
            && !slots.iter().any(|it| it.name == *word)
    };
    let words = code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(is_free);
    let line = Vec::from_iter(BTreeSet::from_iter(words)).join(" ");
    let text = task.origin.text.replacen("input:\n", &format!("input:\n  0 {line}\n"), 1);
    function::write(name, &testing::task(&task.name, &text).grammar, parts)
}

#[test]
fn any_macro_and_any_word_of_a_validator_may_be_a_name() {
    if !has_compiler() {
        return;
    }
    let (mut parts, mut functions) = (Parts::from([Part::Int, Part::Start]), String::new());
    for (number, (task, _)) in trials().iter().enumerate() {
        let code = function::write("validate", &task.grammar, &mut parts);
        functions += &with_names_from(&code, task, &format!("validate{number}"), &mut parts);
    }
    let (support, folder) = (support::text(&parts), tempfile::tempdir().unwrap());
    let macros = compile(folder.path(), &support, &["-std=gnu++17", "-E", "-dM"]);
    let macros = Vec::from_iter(macros.lines().filter_map(|line| line.split(' ').nth(1)));
    for (number, some) in macros.chunks(1_000).enumerate() {
        let (task, name) = (compact_task("n", "", ""), format!("macros{number}"));
        functions += &with_names_from(&some.join(" "), &task, &name, &mut parts);
    }
    assert!(functions.contains("const Int EOF_ = "));
    compile(folder.path(), &(support + &functions), &["-std=gnu++17", "-fsyntax-only"]);
}
