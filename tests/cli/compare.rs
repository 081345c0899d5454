//! `compare`, and `check` against an answer file.

use crate::support::*;

fn with_problem(output: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("p.mill", format!("input:\n  t\n  cases t:\n    n\n    a[n]\noutput:\n  {output}"));
    folder.write("in", "3\n1\n10\n2\n20 21\n1\n30\n").write("feedback/.keep", "");
    folder
}

fn check(folder: &Folder, answer: &str, output: &str, flags: &str) -> Ran {
    folder
        .write("ans", answer)
        .write("out", output)
        .run(&format!("check p.mill in out ans {flags}"))
}

#[test]
fn a_wrong_case_is_named_where_that_is_knowable() {
    let folder = with_problem("label = \"Case {}:\"");
    let answer = "Case 1:\na\nb\nCase 2:\nc\nd\nCase 3: e\n";
    for (from, to, message) in [
        ("d\n", "x\n", r#"case 2 (input 2 / 20 21): expected "d", found "x""#),
        ("d\n", "", r#"case 2 (input 2 / 20 21): expected "d", found "Case 3: e""#),
        ("d\n", "d\nmore\n", r#"case 2 (input 2 / 20 21): found "more" after its answer"#),
        (
            "Case 2",
            "Case 9999",
            r#"case 2 (input 2 / 20 21): expected "Case 2:", found "Case 9999:""#,
        ),
        (
            "Case 2:\nc\nd\n",
            "",
            r#"case 2 (input 2 / 20 21): expected "Case 2:", found "Case 3: e""#,
        ),
    ] {
        check(&folder, answer, &answer.replace(from, to), "").ends(1, message);
        check(&folder, answer, &answer.replace(from, to), "--all")
            .ends(1, &format!("1 of 3 cases wrong\n  {message}"));
    }
    check(&folder, "Case 1: a\n", "Case 1: a\n", "")
        .ends(3, "go up to 1, and the input has 3 cases");

    let folder = with_problem("letter-case = any");
    check(&folder, "A\n[\nc\n", "a\n{\nc\n", "").ends(1, "case 2 (input 2 / 20 21)");
    check(&folder, "a b\nc d\ne f\n", "a\nc d x\ne f\n", "--all").ends(1, "2 of 3 cases wrong");
    check(&folder, "a\nb\nc\nd\n", "a\nx\nc\nd\n", "").ends(1, r#"answer line 2: expected "b""#);
    let report = check(&folder, "a\nb\nc", "a\nb\nx", "--all --json").json();
    let first = &report["mismatches"][0];
    assert_eq!(
        [&report["cases"], &report["wrong_cases"], &first["case"], &first["line"]],
        [3, 1, 3, 3]
    );
    check(&with_problem("blank = between"), "a\n\nb\n\nc\n", "a\nb\nx\n", "")
        .ends(1, "case 3 (input 1 / 30)");
}

#[test]
fn one_dropped_line_is_one_wrong_case_for_a_game_too() {
    let folder = Folder::new();
    folder.run("gen uva1567 --cases 50000 --profile log -o in").generated();
    let answer = folder.run("solve uva1567 in").ok();
    let output: String =
        answer.split_inclusive('\n').filter(|line| !line.contains("777:")).collect();
    folder
        .feed("check uva1567 in - --all", output)
        .ends(1, "50 of 50,000 cases wrong\n  case 777 ");
}

#[test]
fn tolerances_come_from_the_description_or_from_kattis_flags() {
    let folder = with_problem("tolerance = 1e-3");
    check(&folder, "1\n1000\nno\n", "1.0009\n1.0009e3\nno\n", "").ends(0, "ok 3 cases");
    check(&folder, "1\n1000\nno\n", "1.002\n1000\nno\n", "").ends(1, "case 1");
    check(&folder, "1\nnan\n3\n", "1\nnan\n3\n", "").ends(1, "NaN is never right");
    folder.write("ans", "1\n1000\n3\n");
    for (flags, output, status) in [
        ("float_absolute_tolerance 0.5", "1.4 1000 3", 42),
        ("float_absolute_tolerance 0.5", "1 1001 3", 43),
        ("float_relative_tolerance 0.01", "1 1009 3", 42),
        ("float_relative_tolerance 0.01 float_absolute_tolerance 0.5", "1.4 1009 3", 42),
        ("float_tolerance 1e-9", "1.0001 1000 3", 43),
        ("float_tolerance 0.1 space_change_sensitive", "1.01\n1000\n3\n", 42),
        ("float_tolerance 0.1 space_change_sensitive", "1.01 1000\n3\n", 43),
    ] {
        folder
            .feed(&format!("check p.mill --protocol kattis in ans feedback {flags}"), output)
            .ends(status, "");
    }
}

#[test]
fn compare_needs_no_problem() {
    let folder = Folder::new();
    let long = String::from_iter((0..100_000).map(|number| format!("{number} ")));
    let lines = long.replace(' ', "\n");
    for (answer, output, flags, status, message) in [
        ("1 2\n", utf16("1\r\n2"), "", 0, "same"),
        ("1 2\n", b"1 2".into(), "--exact", 1, r#"expected "1 2\n", found "1 2""#),
        ("1\n", b"1\n\n2\n".into(), "", 1, r#"line 3: found "2" after the end of the answer"#),
        ("0.5\n", b"0.51\n".into(), "--tolerance 0.1", 0, "same"),
        ("", b"".into(), "", 0, "same"),
        ("12", b"123".into(), "", 1, "line 1"),
        (&lines, format!("\r{}", lines.replace("\n77777\n", "\n7\n")).into(), "", 1, "line 77779:"),
        (&lines, lines.replace("\n77777\n", "\n7\n").into(), "", 1, "line 77778:"),
        (&format!("{:0>500}", 1), format!("{:0>500}", 2).into(), "", 1, r#"01", found ..."00"#),
        (&long, long.replace(' ', "\r\n").into(), "", 0, "same"),
        (
            &long,
            long.replace(" 77777 ", " 7 ").into(),
            "",
            1,
            r#"expected ..."77775 77776 77777 77778"#,
        ),
    ] {
        let ran = folder
            .write("ans", answer)
            .feed(&format!("compare - ans {flags}"), output)
            .ends(status, "");
        assert!(ran.stdout.contains(message), "{ran:?}");
    }
    assert_eq!(folder.run("compare ans ans --json").json()["same"], true);
    folder.run("compare missing ans").ends(2, "cannot read missing");
    folder.run("compare ans ans --tolerance nan").ends(2, "a tolerance is");
}

#[test]
fn a_tolerance_is_below_one_and_a_near_miss_hints_at_it() {
    let folder = Folder::new();
    folder.write("out", "0.35009 7\n").write("ans", "0.35 7\n");
    folder.run("compare out ans --tolerance 1e6").ends(2, "below 1");
    let shown = |flags| folder.run(&format!("compare out ans {flags}")).ends(1, "").stdout;
    assert!(shown("").contains("off by 9.0e-5; if the statement allows that, set a tolerance"));
    assert!(!shown("--tolerance 0").contains("set a tolerance"));
}

#[test]
fn an_answers_labels_count_with_any_line_ends() {
    let folder = Folder::new();
    folder.write("p.mill", "input:\n  t\n  cases t:\n    n\noutput:\n  label = \"Case {}:\"\n");
    folder
        .write("in", "2\n1\n2\n")
        .write("right", "Case 1: 1\nCase 2: 2\n")
        .write("wrong", "Case 1: 1\nCase 2: 3\n");
    for end in ["\r", "\r\n", "\n"] {
        folder.write("ans", folder.read("right").replace('\n', end));
        folder.run("check p.mill in right ans").ends(0, "ok 2 cases");
        folder.run("check p.mill in wrong ans").ends(1, "case 2 (input 2)");
    }
}

#[test]
fn large_files_have_the_same_first_difference_with_any_threads() {
    let folder = Folder::new();
    let lines = |end: &str, digits: usize, wrong: &[u32]| -> String {
        let value = |line: u32| f64::from(line) / 7.0 + f64::from(wrong.contains(&line));
        (1..=200_000).map(|line| format!("{:.digits$}{end}", value(line))).collect()
    };
    folder.write("ans", lines("\n", 7, &[]));
    for (end, digits, flag) in [("\r\n", 7, ""), (" \n", 7, ""), ("\r\n", 12, "--tolerance 1e-6")] {
        for threads in [1, 2, 5] {
            let words = format!("compare out ans -j {threads} {flag}");
            assert_eq!(folder.write("out", lines(end, digits, &[])).run(&words).ok(), "same\n");
            folder.write("out", lines(end, digits, &[70_007, 140_000]));
            assert_eq!(folder.run(&format!("{words} --json")).ends(1, "").json()["line"], 70_007);
        }
    }
}
