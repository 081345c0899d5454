//! Solutions that talk to an interactor.

use crate::support::*;

/// The solution must find the input's number in five guesses.
const INTERACTOR: &str = r#"read secret < "$1"
for turn in 1 2 3 4 5; do
  read guess || { echo "no guess" >&2; exit 1; }
  if [ "$guess" -eq "$secret" ]; then echo =; echo $turn > "$2"; exit 0; fi
  if [ "$guess" -lt "$secret" ]; then echo +; else echo -; fi
done
echo "too many guesses" >&2; exit 1"#;

const BISECT: &str = r#"low=1; high=$1
while :; do
  guess=$(((low + high) / 2)); echo $guess; read reply || exit 9
  case $reply in =) exit;; +) low=$((guess + 1));; *) high=$((guess - 1));; esac
done"#;

fn guessing() -> Folder {
    let folder = Folder::new();
    folder.write("p.mill", "input:\n  n\nlimits:\n  1 <= n <= 31\n").write("t/1.in", "7\n");
    folder.write("judge", INTERACTOR).write("bisect", BISECT);
    folder
}

/// The verdict and its detail, for two scripts.
fn result(interactor: &str, solution: &str) -> String {
    let folder = guessing();
    folder.write("judge", interactor).write("solution", solution);
    let ran = folder.run("test t --json --time-limit 300ms --interactor 'sh judge' -- sh solution");
    let test = &ran.json()["tests"][0];
    format!("{} {} {}", ran.status, test["verdict"].as_str().unwrap_or("-"), test["detail"])
}

#[test]
fn whichever_side_fails_first_gets_the_blame() {
    for (interactor, solution, expected) in [
        (INTERACTOR, "echo 7; read a", "0 - null"),
        (INTERACTOR, "echo 7", "0 - null"),
        (INTERACTOR, "true", "1 wrong-answer \"the interactor says: no guess"),
        (INTERACTOR, "exit 5", "1 runtime-error \"exit status 5"),
        (INTERACTOR, "echo 7; read a; exit 5", "1 runtime-error \"exit status 5"),
        (
            INTERACTOR,
            "while :; do echo 1; read a || exit 5; done",
            "1 wrong-answer \"the interactor says: too many",
        ),
        (INTERACTOR, "exec >&-; while :; do :; done", "1 time-limit"),
        (INTERACTOR, "yes 1", "1 wrong-answer"),
        (INTERACTOR, "while :; do :; done", "1 time-limit"),
        (INTERACTOR, "echo 7; while :; do :; done", "1 time-limit"),
        ("echo points 30 >&2; exit 7", "true", "2 - \"the interactor sh failed: it gives points"),
        ("exit 1", "while :; do :; done", "1 wrong-answer"),
        ("kill -SEGV $$", "read a || exit 5", "2 - \"the interactor sh failed: signal 11"),
        ("yes", "true", "2 - \"the interactor sh failed: it kept waiting or writing"),
        ("echo 1; exec >&-; read a; test $a = end", "cat > /dev/null; echo end", "0 - null"),
    ] {
        let found = result(interactor, solution);
        assert!(found.starts_with(expected), "{solution}: {found}");
    }
}

#[test]
fn a_stall_ends_and_is_blamed_on_the_side_that_holds_back() {
    for (interactor, solution, expected) in [
        (INTERACTOR, "printf 7; read a", "1 idleness \"it neither wrote nor computed for 1"),
        ("read a || { echo error; exit 1; }", "read a; echo late", "1 idleness"),
        (
            "echo 1; read a; echo late",
            "read a; read b",
            "2 - \"the interactor sh failed: it held back",
        ),
        ("read a; echo late", "read a", "2 - \"the interactor sh failed: it held back"),
        ("sleep 600", "read a", "2 - \"the interactor sh failed: it kept waiting"),
    ] {
        let found = result(interactor, solution);
        assert!(found.starts_with(expected), "{solution}: {found}");
    }
}

#[test]
fn a_checker_reads_what_the_interactor_wrote() {
    let folder = guessing();
    folder.write("checker", r#"test "$(cat "$2")" -le 2"#);
    let run = |high| {
        folder.run(&format!(
            "test t --interactor 'sh judge' --checker 'sh checker' -- sh bisect {high}"
        ))
    };
    run(13).ok();
    assert!(run(31).ends(1, "").stdout.contains("the checker says"));
}

#[test]
fn a_kattis_interactor_gets_the_answer_and_a_feedback_folder() {
    let folder = guessing();
    folder.write("t/1.ans", "14\n");
    folder.write("output_validator/run", "#!/bin/sh\ncat $1; read a; grep -qx $a $2 && exit 42; echo not $a > $3/judgemessage.txt; exit 43");
    let run = |factor| {
        folder.run(&format!(
            "test t --interactor output_validator -- sh -c 'read a; echo $((a * {factor}))'"
        ))
    };
    run(2).ok();
    let shown = run(3).ends(1, "").stdout;
    assert!(shown.contains("says: not 21") && shown.contains("< 7\n            > 21"), "{shown}");
}

#[test]
fn stress_searches_and_shrinks_the_hidden_input_and_audit_adds_it() {
    let folder = guessing();
    let stress = |high| {
        folder.run(&format!("stress p.mill --json --interactor 'sh judge' -- sh bisect {high}"))
    };
    assert_eq!(stress(31).ends(0, "").json()["exhaustive"], true);
    let failure = stress(25).ends(1, "").json()["failure"].take();
    assert_eq!(failure["input"], "26\n");
    assert!(failure["actual"].as_str().unwrap().starts_with("> 13\n< +\n"), "{failure}");
    let rerun = failure["rerun"].as_str().unwrap().strip_prefix("stonemill ").unwrap();
    folder.run(rerun).ends(1, "");

    let audit =
        "audit p.mill t --interactor 'sh judge' --right 'sh bisect 31' --wrong 'sh bisect 25'";
    let judged = folder.run(&format!("{audit} --reference 'sh bisect 31' --json")).json();
    assert_eq!(judged["programs"][0]["passes"], true, "{judged}");
    folder.run(&format!("{audit} --reference 'sh bisect 31' --strengthen t")).ends(1, "");
    assert!(folder.run(audit).ends(0, "").stdout.contains("The data is right and strong"));
}
