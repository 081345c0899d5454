use crate::support::*;

#[test]
fn every_workload_is_measured_and_no_file_is_left() {
    let folder = Folder::new();
    let figures =
        Ran::of(folder.command("bench --size 5KB --json").env("TMPDIR", folder.path(""))).json();
    let rows = figures["workloads"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| &row["workload"]).collect::<Vec<_>>(),
        ["few-k", "all-k", "log", "fib", "piles"]
    );
    for row in rows {
        for figure in ["cases", "output_bytes", "floor_multiple", "textbook_seconds_estimate"] {
            assert!(row[figure].as_f64() > Some(0.0), "{row}");
        }
    }
    assert!(folder.names("").is_empty());
}

#[test]
fn another_program_is_timed_and_checked() {
    let folder = Folder::new();
    folder.write("my file", "2\n4\n0\n");
    let program = shlex::try_quote(CONTESTANT.to_str().unwrap()).unwrap();
    for (flaw, limit, verdict, status) in [
        ("none", "1m", "ok", 0),
        ("reversed", "1m", "wrong-answer", 1),
        ("floods-stdout", "1m", "wrong-answer", 1),
        ("aborts", "1m", "runtime-error", 1),
        ("sleeps", "50ms", "too-slow", 0),
    ] {
        let mut command = folder.command(&format!(
            "bench hdu2516 --input 'my file' --json --time-limit {limit} --against"
        ));
        let figures =
            Ran::of(command.arg(format!("{program} hdu2516 {flaw}"))).ends(status, "").json();
        assert_eq!(figures["workloads"][0]["against"]["verdict"], verdict);
    }
}

#[test]
fn trouble_is_named() {
    let folder = Folder::new();
    folder.run("bench --size 1000PB").ends(2, "not enough disk space");
    folder.write("bad", "2\nx\n").run("bench hdu2516 --input bad").ends(2, "bad:2:1:");
    folder.run("bench hdu2516 --size 1KB --against ./missing").ends(2, "cannot run ./missing");
}
