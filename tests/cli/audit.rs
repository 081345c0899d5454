use std::fs::File;

use serde_json::{Value, json};

use crate::support::*;

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

#[test]
fn flags_may_stand_between_the_problem_and_the_folder() {
    let folder = Folder::new();
    folder.write("data/1.in", "2\n0\n").write("data/1.ans", "Second win\n");
    for words in ["hdu2516 --json data", "--json hdu2516 --any-count data", "hdu2516 data --json"] {
        assert_eq!(folder.run(&format!("audit {words}")).ends(1, "").json()["cases"], 1, "{words}");
    }
    folder.run("audit hdu2517 data").ends(2, "invalid value 'hdu2517' for '[PROBLEM]'");
}

#[test]
fn each_fault_is_a_finding_and_stops_nothing() {
    let folder = Folder::new();
    folder.write("a.in", "2\n4\n0\n").write("a.ans", "\nSecond win\n\nSecond win\n");
    folder.write("b.in", "512559680\r\n0\r\n").write("b.out", "Second win\n");
    folder.write("c.in", "5\nx\n").write("c.ans", "");
    folder.write("d.in.gz", "not gzip").write("d.ans", "");
    folder.write("e.in", "2\n4\n0\n").write("f.ans", "");
    folder.write("g.in", "8\n0\n").write("g.ans", utf16("Second win\r\n"));
    let report = folder.run("audit hdu2516 . --json").ends(1, "").json();
    let summary = |finding: &Value| json!([finding["kind"], finding["file"], finding["line"]]);
    let findings: Vec<Value> = report["findings"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(
        Value::from(findings),
        json!([
            ["wrong-answer", "a.ans", 4],
            ["invalid-input", "b.in", 1],
            ["wrong-answer", "b.out", 1],
            ["invalid-input", "c.in", 2],
            ["unreadable", "d.in.gz", null],
            ["missing-answer", "e.in", null],
            ["answer-encoding", "g.ans", 1],
            ["missing-input", "f.ans", null],
        ])
    );
    assert_eq!(summary(&report["notes"][0]), json!(["duplicate", "e.in", null]));
    assert_eq!(named(&report["mistakes"], "wraps-in-32-bits")["file"], "b.in");
    assert_eq!(named(&report["mistakes"], "table-one-short")["file"], Value::Null);
}

#[test]
fn cases_outside_the_limits_add_no_strength() {
    let folder = Folder::new();
    let report =
        folder.write("1.in", "2\n4294967296 1\n5 9\n").run("audit uva1567 . --json").json();
    assert_eq!(
        (&report["cases"], &named(&report["classes"], "large-loss")["file"]),
        (&1.into(), &Value::Null)
    );
    assert_eq!(report["bounds"][1]["greatest"], 5);
}

#[test]
fn a_slow_model_that_survives_a_large_file_is_marked_as_sampled() {
    let folder = Folder::new();
    folder.write("1.in", format!("2000\n{}", "5 2\n".repeat(2_000)));
    let report = folder.run("audit uva1567 . --any-count --json").json();
    assert_eq!(named(&report["mistakes"], "trusts-hint")["sampled"], true);
    assert!(folder.run("audit uva1567 . --any-count").stdout.contains("(tried on a sample)"));
}

#[test]
fn strengthened_data_is_clean_and_fails_solutions_outside_the_catalogue() {
    for problem in PROBLEMS {
        let folder = Folder::new();
        folder.run(&format!("gen {problem} --cases 5 -o strong-01-least.in")).ok();
        folder.run(&format!("solve {problem} strong-01-least.in --out-dir .")).ok();
        let original = folder.read("strong-01-least.in");
        folder.run(&format!("audit {problem} . --strengthen .")).ends(1, "");
        let names = folder.names("");
        assert!(
            folder
                .run(&format!("audit {problem} . --strengthen ."))
                .ok()
                .contains("right and strong")
        );
        assert_eq!(
            (folder.names(""), folder.read("strong-01-least.in")),
            (names.clone(), original)
        );

        let passes = |solution: &str| {
            names.iter().filter_map(|name| name.strip_suffix(".in")).all(|test| {
                let input = File::open(folder.path(&format!("{test}.in"))).unwrap();
                Ran::of(folder.program(&*CONTESTANT, solution).stdin(input)).stdout
                    == folder.read(&format!("{test}.ans"))
            })
        };
        assert!(passes(&format!("{problem} none")));
        for (solution, ..) in WRONG_SOLUTIONS.iter().filter(|wrong| wrong.0.starts_with(problem)) {
            assert!(!passes(solution), "{solution}");
        }
    }
}

#[test]
fn the_shipped_package_is_clean() {
    Ran::of(Folder::new().command("audit hdu2516").arg(format!("{ROOT}/data/fibonaccinim"))).ok();
}

#[test]
fn a_folder_without_tests_is_our_trouble() {
    let folder = Folder::new();
    folder.write("notes.txt", "").run("audit uva1567 .").ends(2, "no tests in .");
    folder.run("audit uva1567 missing").ends(2, "cannot read missing");
}
