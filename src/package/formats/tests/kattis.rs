use std::time::Duration;

use super::*;
use crate::package::TimeRule;
use crate::task::{Matching, Spacing, Tolerance};

const CURRENT: &str = "problem_format_version: 2025-09\n";
const DRAFT: &str = "problem_format_version: 2023-07-draft\n";

fn kattis(text: &str, files: &[&str]) -> (Package, TempDir) {
    package("problem.yaml", text, &[&["data/secret/1.in"], files].concat())
}

#[test]
fn limits_are_stated_or_follow_a_rule() {
    let rule = |factor, step| Some(TimeRule { factor, step: Duration::from_millis(step) });
    let stated = format!(
        "{CURRENT}limits: {{time_multipliers: {{ac_to_time_limit: 3}}, time_resolution: 0.5}}"
    );
    let ini = "domjudge-problem.ini = ; timelimit=9\nname='timelimit=8'\ntimelimit='1.5'";
    for (text, files, time, memory, time_rule) in [
        ("", &[][..], None, 1024, rule(5.0, 1000)),
        ("limits:\n#  time_limit: 3\n", &[], None, 1024, rule(5.0, 1000)),
        ("limits: {time_multiplier: 3, memory: 512}", &[], None, 512, rule(3.0, 1000)),
        (CURRENT, &[], None, 2048, rule(2.0, 1000)),
        (&stated, &[], None, 2048, rule(3.0, 500)),
        ("", &[ini], Some(1500), 1024, None),
        ("", &[ini, ".timelimit = 2.5\n"], Some(2500), 1024, None),
        ("limits: {time_limit: 0.1}", &[".timelimit = 2.5\n"], Some(100), 1024, None),
    ] {
        let (package, _folder) = kattis(text, files);
        let test = &package.tests[0].rules;
        assert_eq!(
            (test.time_limit, test.memory_limit, rules(&package).time_rule),
            (time.map(Duration::from_millis), Some(memory << 20), time_rule),
            "{text}"
        );
    }
}

#[test]
fn case_is_ignored_unless_the_validator_is_told_otherwise() {
    for (text, ignores_case) in [
        ("---\n", true),
        ("name: The customs office\n", true),
        ("# validator_flags: case_sensitive\nvalidation: default # or custom\n", true),
        ("'validator_flags': \"float_tolerance 1e-6 case_sensitive\"\n", false),
        ("{validator_flags: [case_sensitive]}", false),
    ] {
        let (package, _folder) = kattis(text, &[]);
        assert!(rules(&package).checker.is_none());
        assert_eq!(package.tests[0].rules.matching.unwrap().ignores_case, ignores_case, "{text}");
    }
}

#[test]
fn a_test_inherits_the_arguments_that_it_does_not_replace() {
    let (package, _folder) = kattis(
        CURRENT,
        &[
            "input_validators/a.py",
            "input_validators/b.ctd",
            "input_validators/validation.h",
            "input_validators/c.cpp.disabled",
            "data/secret/test_group.yaml = {output_validator_args: [float_tolerance, 1E-6], input_validator_args: [n, a b]}",
            "data/secret/g/test_group.yaml = input_validator_args: {a: [small]}",
            "data/secret/g/1.in",
            "data/secret/g/2.in",
            "data/secret/g/2.yaml = {output_validator_args: [space_change_sensitive], hint: x}",
        ],
    );
    assert_eq!(rules(&package).validators.len(), 2);
    let [outer, inner, own] = [0, 1, 2].map(|it| &package.tests[it].rules);
    let tolerance = Some(Tolerance { absolute: 1e-6, relative: 1e-6, slack: 0.0 });
    let usual = Matching { ignores_case: true, takes_nan: true, ..Matching::default() };
    assert_eq!([outer.matching, inner.matching], [Some(Matching { tolerance, ..usual }); 2]);
    assert_eq!(own.matching, Some(Matching { spacing: Spacing::Exact, ..usual }));
    assert_eq!(outer.validator_arguments, [["n", "a b"]; 2]);
    assert_eq!(own.validator_arguments, [&["small"][..], &[]]);
    assert_eq!(own.groups, ["secret", "secret/g"]);
}

#[test]
fn the_output_validator_is_a_checker_or_an_interactor() {
    let interactive = format!("{CURRENT}type: [scoring, interactive]");
    for (text, file, path, is_interactor) in [
        ("validation: custom score", "output_validators/v.cc", "output_validators/v.cc", false),
        ("validation: custom interactive", "output_validators/v/v.cc", "output_validators/v", true),
        (DRAFT, "output_validator/v/v.cc", "output_validator/v", false),
        (DRAFT, "output_validators/v/v.cc", "output_validators/v", false),
        (&interactive, "output_validator/v.cc", "output_validator", true),
    ] {
        let (package, folder) = kattis(text, &[file]);
        let PackageRules { checker, interactor, .. } = rules(&package);
        let (own, other) =
            if is_interactor { (interactor, checker) } else { (checker, interactor) };
        assert_eq!(own.as_ref().unwrap().sources.path, folder.path().join(path));
        assert!(other.is_none());
    }
    let files = ["output_validators/v.py", "data/testdata.yaml = output_validator_flags: c"];
    let (package, _folder) = kattis("{validation: custom, validator_flags: a b}", &files);
    assert_eq!(package.tests[0].rules.checker_arguments, ["a", "b", "c"]);
}

#[test]
fn what_is_not_honoured_is_named() {
    let constants = format!("{CURRENT}constants: {{n: 5}}");
    for (text, files, start) in [
        ("a: b: c", &[][..], "problem.yaml: not valid YAML at line 1"),
        ("- a", &[], "problem.yaml: it is not a map"),
        (
            "problem_format_version: 2031-01",
            &[],
            "problem.yaml: problem_format_version \"2031-01\"",
        ),
        ("type: multi-pass", &[], "problem.yaml: type \"multi-pass\""),
        ("type: [submit-answer]", &[], "problem.yaml: type \"submit-answer\""),
        ("validator: float_tolerance 1", &[], "problem.yaml: the key \"validator\""),
        ("limits: {stack: 8}", &[], "problem.yaml: the key \"stack\""),
        ("limits: 2", &[], "problem.yaml: limits is not a map"),
        ("limits: {memory: 1G}", &[], "problem.yaml: memory is \"1G\""),
        ("limits: {time_limit: 1e300}", &[], "problem.yaml: time_limit is"),
        ("validator_flags: fuzzy", &[], "problem.yaml: unknown flag fuzzy"),
        ("validation: custom", &[], "problem.yaml: the output validator is missing"),
        ("", &[".timelimit = soon"], ".timelimit: the time limit is \"soon\""),
        (
            "",
            &["domjudge-problem.ini = special_compare=float"],
            "domjudge-problem.ini: special_compare",
        ),
        ("", &["output_validators/a.py"], "output_validators: it holds a program"),
        ("", &["output_validator/a.py"], "output_validator: it belongs to another version"),
        (
            "validation: custom",
            &["output_validators/a.py", "output_validators/b.py"],
            "output_validators: several",
        ),
        ("", &["data/testdata.yaml = grading: custom"], "data/testdata.yaml: grading \"custom\""),
        (
            "",
            &["data/testdata.yaml = output_validator_flags: float_tolerance"],
            "data/testdata.yaml: float_tolerance",
        ),
        (
            "",
            &["data/test_group.yaml = output_validator_args: [a]"],
            "data/test_group.yaml: output_validator_args belongs",
        ),
        (CURRENT, &["data/secret/1.yaml = args: [-v]"], "data/secret/1.yaml: args \"-v\""),
        (CURRENT, &["data/secret/1.files/a.txt"], "data/secret/1.files: files for a test"),
        (CURRENT, &["static_validator/a.py"], "static_validator: "),
        (
            &constants,
            &["output_validator/a.py = n = {{n}}"],
            "output_validator: it uses the constant n",
        ),
        (
            CURRENT,
            &["submissions/submissions.yaml = a: {permitted: [MLE]}"],
            "submissions/submissions.yaml: permitted is",
        ),
        (
            CURRENT,
            &["submissions/submissions.yaml = a/**: {}"],
            "submissions/submissions.yaml: the pattern",
        ),
        (
            CURRENT,
            &["submissions/submissions.yaml = a: {entrypoint: ../a}"],
            "submissions/submissions.yaml: entrypoint",
        ),
    ] {
        assert_unknown(&kattis(text, files).0, start);
    }
}

#[test]
fn a_legacy_submission_gets_one_verdict_in_the_order_of_names() {
    let names =
        ["accepted", "partially_accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
    let names = names.map(|it| format!("submissions/{it}/{it}.c"));
    let any = "on_reject: continue\ngrader_flags: accept_if_any_accepted";
    for (group, name, verdicts, count, amiss) in [
        ("", "accepted", "...", 3, ""),
        ("", "accepted", "I..", 1, "0: should pass, but gets idleness"),
        ("", "wrong_answer", "FTT", 1, ""),
        ("", "wrong_answer", "...", 3, "should get wrong answer, but passes"),
        // 10 comes before 2.
        ("", "wrong_answer", ".TW", 3, ""),
        ("", "time_limit_exceeded", ".TW", 3, "2: should get time limit, but gets wrong answer"),
        ("", "run_time_error", "M..", 1, ""),
        ("", "run_time_error", "O..", 1, "0: should get run-time error, but gets output limit"),
        ("on_reject: continue", "time_limit_exceeded", "WTW", 3, ""),
        ("{on_reject: continue, grader_flags: first_error}", "wrong_answer", "WTT", 3, ""),
        ("", "partially_accepted", "W..", 1, "0: should pass, but gets wrong answer"),
        (any, "partially_accepted", "W.T", 3, ""),
        (any, "wrong_answer", "W..", 3, "should get wrong answer, but passes"),
    ] {
        let group = format!("data/testdata.yaml = {group}");
        let mut files = vec!["data/secret/2.in", "data/secret/10.in", &group];
        files.extend(names.iter().map(String::as_str));
        let (package, _folder) = kattis("", &files);
        let found = judge(&package, &format!("{name}.c"), verdicts);
        assert_eq!(found, (count, amiss.into()), "{group}: {name} {verdicts}");
    }
}

#[test]
fn a_current_submission_must_meet_each_demand_that_matches_it() {
    let (package, _folder) = kattis(
        CURRENT,
        &[
            "data/sample/1.in",
            "data/secret/2-hard.in",
            "submissions/wrong_answer/w.c",
            "submissions/rejected/r.c",
            "submissions/brute_force/b.c",
            "submissions/time_limit_exceeded/t.c",
            "submissions/other/easy.c",
            "submissions/other/free.c",
            "submissions/other/marked.c = // @EXPECTED_RESULTS@: CORRECT, TIMELIMIT",
            "submissions/submissions.yaml = time_limit_exceeded: {permitted: [AC, WA, TLE]}\n\
         '*/{easy, x}.c': {sample: {permitted: [AC]}, secret/*-hard: {required: [TLE]}}",
        ],
    );
    for (name, verdicts, count, amiss, should_pass) in [
        ("w.c", "W..", 3, "", Some(false)),
        ("w.c", "WT.", 2, "1: should get wrong answer, but gets time limit", Some(false)),
        ("r.c", ".O.", 2, "", Some(false)),
        ("r.c", "...", 3, "should fail, but passes", Some(false)),
        ("b.c", "MT.", 3, "", Some(false)),
        ("t.c", "W.T", 3, "", Some(false)),
        ("t.c", "W..", 3, "0: should get time limit, but gets wrong answer", Some(false)),
        ("easy.c", ".WT", 3, "", Some(false)),
        ("easy.c", "T.T", 1, "0: should pass on sample, but gets time limit", Some(false)),
        ("easy.c", ".T.", 3, "should get time limit on secret/*-hard, but passes", Some(false)),
        ("free.c", "WTR", 3, "", None),
        ("marked.c", ".W.", 2, "1: should pass or get time limit, but gets wrong answer", None),
    ] {
        assert_eq!(judge(&package, name, verdicts), (count, amiss.into()), "{name} {verdicts}");
        assert_eq!(submission(&package, name).expected.should_pass(), should_pass, "{name}");
    }
}

#[test]
fn a_submission_gets_the_included_files_of_its_language() {
    let (package, folder) = kattis(
        CURRENT,
        &[
            "include/default/a.txt",
            "include/default/b.txt",
            "include/python3/b.txt",
            "include/python3/main.py",
            "submissions/accepted/p.py",
            "submissions/accepted/j/A.java",
            "submissions/accepted/old.py = #!/usr/bin/env python2",
            "submissions/submissions.yaml = accepted/j: {entrypoint: A, language: java}",
        ],
    );
    for (name, included, entry) in [
        ("p.py", &["default/a.txt", "python3/b.txt", "python3/main.py"][..], "main.py"),
        ("j", &["default/a.txt", "default/b.txt"], "A"),
    ] {
        let Submission { sources, cannot_run, .. } = submission(&package, name);
        let included =
            Vec::from_iter(included.iter().map(|it| folder.path().join("include").join(it)));
        assert_eq!(
            (&sources.included, sources.entry.as_deref(), cannot_run),
            (&included, Some(entry), &None)
        );
    }
    assert!(submission(&package, "old.py").cannot_run.is_some());
}
