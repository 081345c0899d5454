mod kattis;
mod listing;
mod others;

use std::fs;

use tempfile::TempDir;

use crate::package::{Package, PackageRules, Submission};
use crate::program::Verdict;

/// A folder with these files. Each is a name, with any text after ` = `.
fn folder(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let (name, text) = file.split_once(" = ").unwrap_or((file, ""));
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// A package with one file of settings, and some other files.
fn package(settings: &str, text: &str, files: &[&str]) -> (Package, TempDir) {
    let folder = folder(&[files, &[&format!("{settings} = {text}")]].concat());
    (Package::read(folder.path()), folder)
}

/// The rules of a package that is wholly understood.
#[track_caller]
fn rules(package: &Package) -> &PackageRules {
    let rules = package.rules.as_ref().unwrap();
    assert_eq!(rules.unknown, []);
    rules
}

#[track_caller]
fn assert_unknown(package: &Package, start: &str) {
    let all = package.rules.iter().flat_map(|it| &it.unknown);
    let all = Vec::from_iter(all.map(|(file, what)| format!("{}: {what}", file.display())));
    assert!(matches!(&all[..], [only] if only.starts_with(start)), "{all:?} is not {start}");
}

fn submission<'a>(package: &'a Package, name: &str) -> &'a Submission {
    rules(package).submissions.iter().flatten().find(|it| it.name.ends_with(name)).unwrap()
}

/// How many tests a submission is run on if it gets these `verdicts`, and what is then amiss.
fn judge(package: &Package, name: &str, verdicts: &str) -> (usize, String) {
    let verdict = |letter| match letter {
        '.' => None,
        'W' => Some(Verdict::WrongAnswer),
        'F' => Some(Verdict::WrongFormat),
        'T' => Some(Verdict::TimeLimit),
        'I' => Some(Verdict::Idleness),
        'M' => Some(Verdict::MemoryLimit),
        'O' => Some(Verdict::OutputLimit),
        _ => Some(Verdict::RuntimeError),
    };
    assert_eq!(verdicts.len(), package.tests.len());
    let runs = Vec::from_iter(package.tests.iter().zip(verdicts.chars().map(verdict)));
    let expected = &submission(package, name).expected;
    let count = (1..runs.len()).find(|&it| expected.is_settled(&runs[..it])).unwrap_or(runs.len());
    let (at, text) = expected.unmet(&runs[..count]).unwrap_or_default();
    (count, at.map_or(text.clone(), |at| format!("{at}: {text}")))
}

fn pairs(package: &Package) -> Vec<String> {
    let pairs = package.tests.iter().map(|it| (it.input.display(), it.answers[0].display()));
    pairs.map(|(input, answer)| format!("{input} -> {answer}")).collect()
}

const CMS: [&str; 4] =
    ["input/input0.txt", "input/input1.txt", "output/output0.txt", "output/output1.txt"];

#[test]
fn the_cases_of_hydro_are_paired_however_they_are_written() {
    for (text, pair) in [
        ("cases:\n- input: 'a#1.in' # input: 1.in\n  output: \"b, c\"\n", "a#1.in -> b, c"),
        (r#"{"subtasks": [{"cases": [{"output": "b, c", "input": "01"}]}]}"#, "01 -> b, c"),
        ("subtasks:\n- cases: &c [{input: 01, output: 1.out}]\n- cases: *c\n", "01 -> 1.out"),
        ("cases: [{input: 1.in, output: 1.out}, {input: 01, output: /dev/null}]", "1.in -> 1.out"),
    ] {
        let files = ["a#1.in", "b, c", "01", "1.in", "1.out"];
        let (mut package, _folder) = package("config.yaml", text, &files);
        package.tests.retain(|test| !test.answers.is_empty());
        assert_eq!(pairs(&package), [pair]);
    }
    let (package, _folder) = package("config.yaml", "# input: 2.in\ntime: 1s", &["1.in", "1.out"]);
    assert_eq!(pairs(&package), ["1.in -> 1.out"]);
}

#[test]
fn a_missing_answer_gets_the_name_in_the_index_unless_tests_share_it() {
    let text = "cases: [{input: a, output: x}, {input: b, output: y}, {input: c, output: y}]";
    let (package, _folder) = package("config.yaml", text, &["a", "b", "c"]);
    let names = Vec::from_iter(package.tests.iter().map(|test| package.free_answer_name(test)));
    assert_eq!(names, [Some("x".into()), None, None]);
}

#[test]
fn settings_that_cannot_be_read_are_reported() {
    let invalid = "name: a\nn_input: 1: 2\n";
    for (settings, text, cause) in [
        ("task.yaml", invalid, "not valid YAML at line 2: "),
        ("config.yaml", invalid, "not valid YAML at line 2: "),
        ("task.yaml", "n_input: 1x\n", "n_input must be a whole number"),
    ] {
        let (package, _folder) = package(settings, text, &[CMS[0], "data/secret/1.in"]);
        let [(path, found)] = &package.unreadable[..] else { panic!("{package:?}") };
        assert!(path.as_os_str() == settings && found.starts_with(cause), "{path:?}: {found}");
    }
}

#[test]
fn rules_reach_a_folder_or_a_file_within_a_package() {
    let xml = format!("problem.xml = {}", others::polygon("", "", ""));
    for (settings, input, answer, system) in [
        (
            "problem.yaml = limits: {time_limit: 2}",
            "data/sample/1.in",
            "data/sample/1.ans",
            "Kattis",
        ),
        (&xml, "tests/01", "tests/01.a", "Polygon"),
        ("task.yaml = {n_input: 1, time_limit: 2}", CMS[0], CMS[2], "CMS"),
        ("testdata/config.yaml = time: 2s", "testdata/1.in", "testdata/1.out", "Hydro"),
    ] {
        let folder = folder(&[settings, input, answer]);
        let input = folder.path().join(input);
        let single = Package::of_file(&input);
        assert!(
            same_file::is_same_file(
                single.root.join(&single.tests[0].answers[0]),
                folder.path().join(answer)
            )
            .unwrap()
        );
        for package in
            [Package::read(folder.path()), Package::read(input.parent().unwrap()), single]
        {
            assert_eq!((rules(&package).system, &*rules(&package).root), (system, folder.path()));
            assert_eq!(
                package.tests[0].rules.time_limit.map(|it| it.as_secs()),
                Some(2),
                "{system}"
            );
        }
    }
}

#[test]
fn a_folder_that_says_nothing_of_judging_has_no_rules() {
    for files in [
        ["data/secret/1.in", "data/secret/1.ans"],
        ["1.in", "config.yaml = "],
        ["1.in", "config.yaml = {theme: dark, time: 12:30}"],
        ["other/1.in", "config.yaml = time: 2s"],
        [CMS[0], "task.yaml = n_input: 1"],
    ] {
        let package = Package::read(folder(&files).path());
        assert!(package.rules.is_none() && package.tests[0].rules.matching.is_none(), "{files:?}");
    }
}

#[test]
fn several_packages_keep_their_limits_but_cannot_share_programs() {
    let files = ["a/config.yaml = time: 2s", "a/1.in", "b/1.in"];
    let (plain, _folder) = package("b/config.yaml", "time: 3s", &files);
    let limits = plain.tests.iter().map(|it| it.rules.time_limit.unwrap().as_secs());
    assert_eq!((Vec::from_iter(limits), &rules(&plain).root), (vec![2, 3], &plain.root));
    assert_unknown(&package("b/config.yaml", "filename: x", &files).0, "b: its programs or files");
    assert_unknown(&package("b/config.yaml", "time: x", &files).0, "b/config.yaml: time is");
}
