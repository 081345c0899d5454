use std::fs;

use tempfile::TempDir;

use crate::package::Package;

/// A package with one file of settings, and some empty files.
fn package(settings: &str, text: &str, files: &[&str]) -> (Package, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().map(|&name| (name, "")).chain([(settings, text)]) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    (Package::read(folder.path()), folder)
}

fn pairs(package: &Package) -> Vec<String> {
    let pairs = package.tests.iter().map(|it| (it.input.display(), it.answers[0].display()));
    pairs.map(|(input, answer)| format!("{input} -> {answer}")).collect()
}

const CMS: [&str; 4] =
    ["input/input0.txt", "input/input1.txt", "output/output0.txt", "output/output1.txt"];

#[test]
fn the_count_of_cms_is_read_and_raised_however_it_is_written() {
    for text in [
        "n_input: N",
        "\"n_input\": 'N' # 1 of them\n",
        "{name: a, n_input: N}\n",
        "n_input :\n  N\n",
        "\u{feff}n_input: N\r\n",
        "# caffè\r\ntitle: 石子 è\r\nnote: |\r\n  石子\r\n  n_input: 7\r\nn_input: N\r\n",
        "# score_type_parameters: [[100, 1]]\nn_input: N\n",
    ] {
        let (package, _folder) = package("task.yaml", &text.replace('N', "1"), &CMS);
        assert_eq!(pairs(&package), ["input/input0.txt -> output/output0.txt"], "{text}");
        assert_eq!(package.indexes[0].1.with_more(9), Some(text.replace('N', "10")));
    }
}

#[test]
fn a_count_with_subtasks_or_from_an_alias_is_not_raised() {
    for text in ["n_input: 1\nscore_type_parameters: [[100, 1]]\n", "a: &n 1\nn_input: *n\n"] {
        let (package, _folder) = package("task.yaml", text, &CMS);
        assert_eq!((package.tests.len(), package.indexes[0].1.with_more(1)), (1, None));
    }
}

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
fn kattis_ignores_case_unless_its_validator_is_told_otherwise() {
    for (text, ignores_case) in [
        ("", true),
        ("name: The customs office\n", true),
        ("# validator_flags: case_sensitive\nvalidation: default # or custom\n", true),
        ("validation: custom interactive\n", false),
        ("'validator_flags': \"float_tolerance 1e-6 case_sensitive\"\n", false),
        ("{validator_flags: [case_sensitive]}", false),
    ] {
        let (package, _folder) = package("problem.yaml", text, &["data/secret/1.in"]);
        assert_eq!(package.tests[0].rules.matching.unwrap().ignores_case, ignores_case, "{text}");
    }
}

#[test]
fn settings_that_cannot_be_read_are_reported() {
    let invalid = "name: a\nn_input: 1: 2\n";
    for (settings, text, cause) in [
        ("task.yaml", invalid, "not valid YAML at line 2: "),
        ("config.yaml", invalid, "not valid YAML at line 2: "),
        ("problem.yaml", invalid, "not valid YAML at line 2: "),
        ("task.yaml", "n_input: 1x\n", "n_input must be a whole number"),
    ] {
        let (package, _folder) = package(settings, text, &[CMS[0], "data/secret/1.in"]);
        let [(path, found)] = &package.unreadable[..] else { panic!("{package:?}") };
        assert!(path.as_os_str() == settings && found.starts_with(cause), "{path:?}: {found}");
    }
}
