//! Problems that are given as descriptions.

use serde_json::json;

use crate::support::*;

fn shipped(name: &str) -> String {
    shlex::try_quote(&format!("{ROOT}/data/problems/{name}.mill")).unwrap().into_owned()
}

/// A folder with `p.mill`.
fn with_problem(description: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p.mill", description);
    folder
}

#[test]
fn the_other_judges_versions_are_answered() {
    for (name, input, output) in [
        ("coci-hrpa", "4", "1\n"),
        ("coci-hrpa", "806515533049393\n", "806515533049393\n"),
        ("51nod-1070", "3\n2\n3\n4\n", "B\nB\nA\n"),
        ("zoj-2290", "34\r\n32\r\n", "lose\n3\n"),
    ] {
        assert_eq!(Folder::new().feed(&format!("solve {}", shipped(name)), input).ok(), output);
    }
}

/// Writes one case of the input from n and k, or of the output from its number, n, k and the move.
type Line = fn(usize, u64, u64, Option<&str>) -> String;

#[test]
fn a_game_is_answered_in_any_framing_order_and_wording() {
    let folder = Folder::new();
    let clean = folder.run("gen uva1567 --profile edges --cases 30000").generated();
    let answers = folder.feed("solve uva1567", &clean).ok();
    let case = |(line, answer): (&str, &str)| {
        let (n, k) = line.split_once(' ').unwrap();
        let answer = answer.rsplit(' ').next().filter(|&it| it != "lose").map(String::from);
        (n.parse().unwrap(), k.parse().unwrap(), answer)
    };
    let cases: Vec<(u64, u64, _)> = clean.lines().skip(1).zip(answers.lines()).map(case).collect();
    let all = |line: Line| -> String {
        cases
            .iter()
            .zip(1..)
            .map(|((n, k, answer), i)| line(i, *n, *k, answer.as_deref()))
            .collect()
    };
    let framings: [(&str, &str, Line, &str); 5] = [
        ("cases until end:\n  k n", "", |_, n, k, _| format!("{k} {n}\n"), ""),
        ("cases until -1 -1:\n  n\n  k", "", |_, n, k, _| format!("{n}\n{k}\n"), "-1 -1\n"),
        (
            "x t\n cases t:\n  z n k",
            "-7 30000\n",
            |i, n, k, _| format!("{} {n} {k}\n", i % 900),
            "",
        ),
        ("cases until \"END\":\n  \"go\" n:k", "", |_, n, k, _| format!("go {n}:{k}\n"), "END\n"),
        (
            "t\n cases t:\n  m a[m] n k",
            "30000\n",
            |i, n, k, _| format!("{} {}{n} {k}\n", i % 3, "0 ".repeat(i % 3)),
            "",
        ),
    ];
    let wordings: [(&str, Line); 5] = [
        ("label = \"Case #{}:\"\n lose = \"IMPOSSIBLE\"", |i, _, _, it| {
            format!("Case #{i}: {}\n", it.unwrap_or("IMPOSSIBLE"))
        }),
        ("lose = n\n blank = after", |_, n, _, it| {
            format!("{}\n\n", it.map_or(n.to_string(), String::from))
        }),
        ("win = \"Yes\"\n lose = k\n blank = between", |i, _, k, it| {
            format!(
                "{}{}\n",
                if i > 1 { "\n" } else { "" },
                it.map_or(k.to_string(), |_| "Yes".into())
            )
        }),
        (
            "label = \"Game number {} of all, so far:\"\n win = \"[\"\n lose = \"a  b\"",
            |i, _, _, it| {
                format!("Game number {i} of all, so far: {}\n", it.map_or("a  b", |_| "["))
            },
        ),
        ("win = k\n lose = -1", |_, _, k, it| it.map_or("-1\n".into(), |_| format!("{k}\n"))),
    ];
    for (index, (layout, head, line, tail)) in framings.into_iter().enumerate() {
        folder.write("in", format!("{head}{}{tail}", all(line)));
        for (wording, line) in [wordings[index], wordings[(index + 1) % 5]] {
            folder.write(
                "p.mill",
                format!("input:\n {layout}\noutput:\n answer = take_away(n, k)\n {wording}"),
            );
            assert!(folder.run("solve p.mill in").ok() == all(line), "{layout} {wording}");
            folder
                .write("out", all(line))
                .run("check p.mill in out out")
                .ends(0, "ok 30,000 cases");
            folder.run("check p.mill in out --exact").ends(0, "ok 30,000 cases");
        }
        folder.run("validate p.mill in").ok();
    }
}

#[test]
fn arguments_and_answers_may_be_any_values_of_the_case() {
    let folder = with_problem(
        "input:\n k\n cases until end:\n  first second n\nlimits:\n first, second in [A-Za-z]\n\
         output:\n answer = take_away(n, k)\n win = first\n lose = second\n blank = between",
    );
    assert_eq!(folder.feed("solve p.mill", "2\nAnn Bob 4\nCy Di 5").ok(), "Ann\n\nDi\n");
    folder
        .write("in", "2\nAnn Bob 4\nCy Di 5\n")
        .feed("check p.mill in - --exact", "Ann\n\nCy\n")
        .ends(1, "case 2 (input 5 2)");
    folder
        .feed("solve p.mill", "0\nAnn Bob 4")
        .ends(2, "1:1: found \"0\" for k, but it must be at least 1");

    let folder = with_problem(
        "input:\n n\n repeat n:\n  colour size\noutput:\n answer = stone_game_ii(size)",
    );
    assert_eq!(folder.feed("solve p.mill", "3 -1 1 0 2 9 3").ok(), "Yes\n");
}

#[test]
fn a_problem_without_a_game_needs_a_program() {
    let (folder, problem) = (Folder::new(), shipped("window-sum"));
    for (words, status) in [("solve {}", 2), ("check {} a b", 3)] {
        folder.run(&words.replace("{}", &problem)).ends(status, "a program is needed");
    }
}

#[test]
fn a_copy_with_larger_piles_works_in_every_command() {
    let folder = Folder::new();
    let copy = folder.run("describe uva1567").ok().replace("10^8", "10^12").replace("10^5", "1000");
    folder.write("p.mill", copy).run("gen p.mill --profile max -o 1.in").ok();
    assert!(folder.read("1.in").starts_with("20\n1000000000000 1000\n"));
    folder.run("validate p.mill 1.in").ok();
    folder.run("validate uva1567 1.in").ends(3, "n = 1000000000000 is above 100000000");
    folder.run("solve p.mill 1.in -o 1.ans").ok();
    folder.run("check p.mill 1.in 1.ans").ends(0, "ok 20 cases");
    assert!(folder.run("explain p.mill 956722026041 2").ok().starts_with("lose: "));
    assert_eq!(
        folder.run("bench p.mill --size 1KB --json").json()["workloads"][0]["problem"],
        "p.mill"
    );
    assert_eq!(
        folder.run("audit p.mill . --json --strengthen .").ends(1, "").json()["right"],
        true
    );
    assert!(folder.run("audit p.mill .").ok().contains("right and strong"));

    let stress = |flaw: &str| {
        Ran::of(
            folder
                .command("stress p.mill --rounds 12 --json --")
                .arg(&*CONTESTANT)
                .args(["uva1567", flaw]),
        )
    };
    stress("none").ends(0, "");
    let input = stress("clamps-n").ends(1, "").json()["failure"]["input"].take();
    assert!(input.as_str().unwrap().starts_with("1\n"), "{input}");
}

#[test]
fn added_limits_and_groups_reach_every_command() {
    let folder = Folder::new();
    let small = folder.run("gen uva1567 --limit 'n <= 9' --limit 'k < n' --profile max").ok();
    assert_eq!(small, format!("20\n{}", "9 8\n".repeat(20)));
    folder
        .feed("validate uva1567 --limit 'n <= 8'", &small)
        .ends(3, "n = 9 is above 8 (limit: n <= 8)");
    folder.run("gen uva1567 --limit 'n <= 1'").ends(2, "--limit:1:1: nothing satisfies");
    let mut stress = folder.command("stress uva1567 --limit 'n <= 54' --rounds 40 --");
    Ran::of(stress.arg(&*CONTESTANT).args(["uva1567", "hint"])).ends(0, "");
    let report = folder.write("1.in", &small).run("audit uva1567 . --json --limit 'n <= 9'").json();
    assert_eq!(
        (&report["bounds"][1]["max"], &report["bounds"][1]["max_reached"]),
        (&9.into(), &true.into())
    );

    let problem = shipped("window-sum");
    folder.run(&format!("gen {problem} --group small --profile max --cases 1 -o small")).ok();
    assert!(folder.read("small").starts_with("1\n100 100\n1000 1000 "));
    folder
        .feed(&format!("validate {problem} --group small"), "1\n1 1\n1001\n")
        .ends(3, "abs(a) <= 1000");
    folder
        .run(&format!("validate {problem} small --group tiny --protocol kattis"))
        .ends(3, "no group \"tiny\"");
}

#[test]
fn validate_reports_on_each_file() {
    let (folder, problem) = (Folder::new(), shipped("window-sum"));
    folder.write("good", "1\n1 1\n-5\n").write("bad", "2\n1 1\n5\n2 1\n7 1000000001\n");
    let ran =
        folder.run(&format!("validate {problem} bad good missing --json")).ends(3, "FAIL bad:5:3:");
    let report = ran.ends(3, "FAIL cannot read missing").json();
    assert_eq!(report["valid"], false);
    assert_eq!(
        report["files"][0]["fault"],
        json!({
            "line": 5, "column": 3, "case": 2, "name": "a", "index": 2, "limit": "-10^9 <= a <= 10^9",
            "message": "a[2] = 1000000001 is above 1000000000 (limit: -10^9 <= a <= 10^9)",
        })
    );
    assert_eq!(
        report["files"][1],
        json!({ "file": "good", "valid": true, "cases": 1, "fault": null, "error": null })
    );
    assert!(report["files"][2]["error"].is_string());
    for (files, status) in [("good good", 42), ("bad good", 43), ("bad missing", 3)] {
        folder.run(&format!("validate {problem} --protocol kattis {files}")).ends(status, "");
    }
}

#[test]
fn gen_says_when_a_file_is_past_the_limits() {
    let (folder, problem) = (Folder::new(), shipped("window-sum") + " --limit 'n <= 3000'");
    for amount in ["", "--cases 10000"] {
        folder.run(&format!("gen {problem} {amount} -o in")).ok();
        folder.run(&format!("validate {problem} in")).ok();
    }
    for amount in ["--cases 10001 --limit 'n <= 3'", "--size 5MB"] {
        folder.run(&format!("gen {problem} {amount} -o in")).ends(0, "--any-count");
        folder.run(&format!("validate {problem} in")).ends(3, "--any-count lifts this limit");
        folder.run(&format!("validate {problem} in --any-count")).ok();
    }
    assert!(folder.read("in").len().abs_diff(5_000_000) < 50_000);
    folder.run(&format!("gen {} --size 1MB", shipped("range-queries"))).ends(2, "one case");
    for problem in PROBLEMS {
        folder
            .feed(&format!("validate {problem}"), folder.run(&format!("gen {problem}")).ok())
            .ok();
    }
}

#[test]
fn a_description_may_be_saved_in_any_way_and_a_wrong_one_is_the_judges_fault() {
    let text = "# é\ninput:\n\tn\nlimits:\n\t1 ≤ n ≤ 5\n".replace('\n', "\r\n");
    for saved in [format!("\u{feff}{text}").into(), utf16(&text)] {
        Folder::new()
            .write("p.mill", saved)
            .feed("validate p.mill", "6\n")
            .ends(3, "n = 6 is above 5");
    }
    let folder = with_problem("input:\n n\nlimits:\n n <= 5 \x1b[2J");
    let shown = folder.run("validate p.mill --protocol kattis").ends(3, "FAIL p.mill:4:9:").stderr;
    assert!(!shown.contains('\x1b'), "{shown}");
    folder.run("gen p.mill").ends(2, "stonemill: p.mill:4:9:");
    folder.run("gen missing.mill").ends(2, "cannot read missing.mill");
    folder.run("solve big.in").ends(2, "ends in .mill");
}

#[test]
fn lines_and_strings_may_be_longer_than_many_chunks() {
    let folder = with_problem(
        "input:\n s\n n\n a[n]\n line\nlimits:\n s in [ab]\n line in [a-z ]\n count(s, [b]) == 1",
    );
    let (string, numbers) = ("a".repeat(3 << 20), "-123456789012345678 ".repeat(150_000));
    let file = format!("{string}b\n150001\n{numbers}1\n{}a\n", "a  ".repeat(1 << 20));
    folder.feed("validate p.mill", &file).ok();
    folder
        .feed("validate p.mill", file.replacen('b', "c", 1))
        .ends(3, ":1:3145729: case 1: s has \"c\"");
    folder
        .feed("validate p.mill", file.replacen(" 1\n", " 01\n", 1))
        .ends(3, ":3:3000001: case 1: leading zero");
}

#[test]
fn explain_names_a_value_that_stands_for_an_outcome() {
    let folder = with_problem(
        "input:\n  n z\noutput:\n  answer = fibonacci_nim(n)\n  win = \"Y\"\n  lose = z\n",
    );
    assert!(folder.run("explain p.mill 8").ok().starts_with("z: the first player loses"));
    assert!(folder.run("explain p.mill 9").ok().starts_with("Y: the first player wins"));
}

#[test]
fn an_integer_is_as_wide_as_its_limits() {
    let folder = Folder::new();
    folder.write("p.mill", "input:\n  l r\nlimits:\n  0 <= l <= r < 2^64\n");
    assert_eq!(folder.run("gen p.mill --profile max").ok(), format!("{0} {0}\n", u64::MAX));
    folder.feed("validate p.mill", format!("{0} {0}\n", u64::MAX)).ok();
    folder.feed("validate p.mill", "0 18446744073709551616\n").ends(3, "is not below");
    folder.feed("validate p.mill", "0 5.0\n").ends(3, "expected a whole number");
}
