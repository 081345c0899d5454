use std::fs;
use std::io::Write;

use stonemill::internals::Cpu;

use crate::support::*;

#[test]
fn the_samples_get_their_answers() {
    let aliases = [("uva1567", "poj3922"), ("uva1567", "HDU2486")];
    for (sample, problem) in PROBLEMS.map(|name| (name, name)).into_iter().chain(aliases) {
        let read = |extension| {
            fs::read_to_string(format!("{ROOT}/data/samples/{sample}.{extension}")).unwrap()
        };
        assert_eq!(Folder::new().feed(&format!("solve {problem}"), read("in")).ok(), read("ans"));
    }
}

#[test]
fn every_path_and_thread_count_agrees_with_an_independent_solution() {
    let folder = Folder::new();
    for (problem, cases) in [("uva1567", 3_000), ("hdu2516", 100_000), ("hdu4388", 10_000)] {
        folder.run(&format!("gen {problem} --profile edges --cases {cases} -o in")).generated();
        let input = fs::File::open(folder.path("in")).unwrap();
        let expected =
            Ran::of(folder.program(&*CONTESTANT, &format!("{problem} none")).stdin(input)).ok();
        for (cpu, flags) in [
            ("baseline", "-j 1"),
            ("avx2", "-j 3"),
            ("avx512", "-j 100"),
            ("neon", "-j 2"),
            ("", "--table-memory 0"),
        ] {
            let mut solve = folder.command(&format!("solve {problem} in -o out {flags}"));
            let ran = Ran::of(solve.env("STONEMILL_CPU", cpu)).ends(0, "");
            let is_available = cpu.is_empty() || Cpu::available().any(|it| it.name() == cpu);
            assert_eq!(ran.stderr.contains("is not available"), !is_available, "{ran:?}");
            if !is_available {
                // Past the test harness, which hides what a passing test prints.
                _ = writeln!(
                    std::io::stderr(),
                    "skipped: {problem} on {cpu}, which this CPU lacks"
                );
            }
            assert!(folder.read("out") == expected, "{problem} {cpu} {flags}");
        }
    }
}

#[test]
fn values_past_the_judges_limits_are_exact() {
    let folder = Folder::new();
    let input = "4\n1 5\n1000000000000000000 1\n679891637638612258 2\n1000000000000000000 999999999999999998\n";
    let expected = "Case 1: lose\nCase 2: 262144\nCase 3: lose\nCase 4: 1\n";
    assert_eq!(folder.feed("solve uva1567", input).ok(), expected);
    assert_eq!(
        folder.feed("solve hdu2516", "1 679891637638612258 679891637638612259 0").ok(),
        "Second win\nSecond win\nFirst win\n"
    );
    let refused = folder.feed("solve uva1567", "2\n19 3\n1000002000001 1000001\n");
    assert_eq!(
        refused.ends(2, "<stdin>:3:15: case 2: k and n/k are both above 10^6").stdout,
        "Case 1: 4\n"
    );
}

#[test]
fn one_case_may_span_many_chunks() {
    for (threes, answer) in [(1_000_000, "No"), (1_000_001, "Yes")] {
        let input = format!("2\n{}\n{}1\n1\n3\n", threes + 1, "3 ".repeat(threes));
        assert_eq!(
            Folder::new().feed("solve hdu4388", input).ok(),
            format!("Case 1: {answer}\nCase 2: Yes\n")
        );
    }
}

#[test]
fn many_files_go_on_past_a_bad_one() {
    let folder = Folder::new();
    folder.write("a.in", SAMPLE).write("b.in", "1\nx").write("sub/c.txt", SAMPLE);
    folder
        .run("solve uva1567 a.in b.in missing.in sub/c.txt --out-dir out")
        .ends(2, "b.in:2:1:")
        .ends(2, "missing.in");
    assert_eq!(folder.names("out"), ["a.ans", "c.ans"]);
    assert_eq!(folder.read("out/c.ans"), SAMPLE_ANSWER);
}

#[test]
fn clashing_names_are_refused_before_any_work() {
    let folder = Folder::new();
    folder.write("a.in", SAMPLE).write("sub/a.in.GZ", "").write("a.ans", SAMPLE);
    folder.run("solve uva1567 a.in sub/a.in.GZ --out-dir out").ends(2, "would both write");
    folder.run("solve uva1567 a.ans --out-dir .").ends(2, "one of the inputs");
    folder.run("solve uva1567 a.in a.ans").ends(2, "--out-dir");
    folder.run("solve uva1567 a.in -o ./a.in").ends(2, "it is the input file");
    assert_eq!(folder.names(""), ["a.ans", "a.in", "sub"]);
    assert_eq!([folder.read("a.in"), folder.read("a.ans")], [SAMPLE; 2]);
}

#[test]
fn bad_input_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    folder.write("out", "old").feed("solve uva1567 -o out", "2\n16 1\nx").ends(2, "case 2");
    assert_eq!((folder.read("out"), folder.names("")), ("old".into(), vec!["out".into()]));
}

#[test]
fn losing_piles_are_listed() {
    let folder = Folder::new();
    assert_eq!(
        folder.run("explain uva1567 --losing 3 --up-to 21").ok(),
        "1\n2\n3\n4\n6\n8\n11\n15\n21\n"
    );
    folder.run("explain uva1567 19").ends(2, "n and k");
    folder.run("explain uva1567 -5 2").ends(2, "negative");
    folder.run("explain uva1567 1000000000000000000 1000001").ends(2, "above 10^6");
    assert!(folder.run("explain uva1567 1 1").ok().starts_with("lose"));
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::new().run(&format!("completions {shell}")).ok().contains("strengthen"));
    }
}

#[test]
fn a_count_where_the_problem_has_none_gets_a_warning() {
    Folder::new().feed("solve hdu2516", "3\n2\n13\n10000\n").ends(0, "counts the others");
    Folder::new().feed("solve hdu2516", "3\n2\n13\n10000\n0\n").ok();
}
