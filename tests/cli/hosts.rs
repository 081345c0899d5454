//! Caps on threads and memory, and streams as a judge's host hands them over.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use rustix::fs::{OFlags, fcntl_setfl};

use crate::support::*;

/// Runs a shell script in which `stonemill` may take so many MiB of address space.
fn capped(folder: &Folder, mebibytes: u64, script: &str) -> Command {
    let function = format!(r#"stonemill() (ulimit -v {}; exec "$0" "$@")"#, mebibytes << 10);
    let mut shell = folder.program("sh", "-c");
    shell.args([&format!("{function}; {script}"), STONEMILL]);
    shell
}

#[test]
fn every_command_goes_on_with_the_threads_that_it_gets() {
    let folder = Folder::new();
    folder.write("data/1.in", folder.run("gen hdu2516 --size 3MB").ok());
    folder.run("solve hdu2516 data/1.in --out-dir data").ok();
    let script = "stonemill gen hdu2516 --size 3MB -j 64 -o in.gz && stonemill validate hdu2516 in.gz -j 64 --any-count &&
        stonemill solve hdu2516 in.gz -j 64 -o out.zst && stonemill check hdu2516 data/1.in out.zst data/1.ans report -j 64 &&
        stonemill audit hdu2516 data --any-count -j 64";
    // Stacks of these sizes leave room for no thread, one, two, and many.
    for stack in [2_000u64, 600, 400, 2] {
        let stack = (stack << 20).to_string();
        let ran =
            Ran::of(capped(&folder, 1024, script).env("RUST_MIN_STACK", stack)).ends(1, "ok ");
        assert!(ran.stdout.contains("right? yes") && ran.stderr.lines().count() == 1, "{ran:?}");
    }
}

#[test]
fn tables_fit_under_a_cap_or_bring_a_warning() {
    let folder = Folder::new();
    folder.run("gen uva1567 --cases 100000 -o in").generated();
    let expected = folder.run("solve uva1567 in").ok();
    assert!(
        Ran::of(&mut capped(&folder, 256, "stonemill solve uva1567 in -j 64")).ok() == expected
    );

    // No table fits here, so the cases are few.
    folder.run("gen uva1567 --cases 300 -o in").generated();
    folder.run("solve uva1567 in -o out").ok();
    let script =
        r#"ulimit -d 30000; "$0" solve uva1567 in | cmp - out && "$0" check uva1567 in out"#;
    let ran = Ran::of(folder.program("sh", "-c").args([script, STONEMILL])).ends(0, "");
    let starts = Vec::from_iter(ran.stderr.lines().map(|line| &line[..line.len().min(45)]));
    let warning = "stonemill: warning: there is too little memor";
    assert_eq!(starts, [warning, "ok 300 cases", warning]);
}

#[test]
fn memory_does_not_grow_with_the_input() {
    let (folder, arrays) = (Folder::new(), example("window-sum"));
    for script in [
        "stonemill gen hdu2516 --size 150MB | stonemill solve hdu2516 -o out && rm out".into(),
        "mkfifo out; stonemill gen hdu2516 --size 150MB | stonemill solve hdu2516 > out &
            stonemill gen hdu2516 --size 150MB | stonemill check hdu2516 - out 2> /dev/null"
            .into(),
        format!(
            "stonemill gen {arrays} --size 150MB --limit 'n <= 999' 2> /dev/null | stonemill validate {arrays} --any-count"
        ),
        "(echo 1 70000000; yes 7 | head -n 70000000) | stonemill solve hdu4388".into(),
    ] {
        Ran::of(&mut capped(&folder, 100, &script)).ok();
    }
}

#[test]
fn running_out_of_memory_is_reported_and_leaves_no_file() {
    let folder = Folder::new();
    folder
        .write("p.mill", "input:\n  s\nlimits:\n  s in [a-z]\n  len(s) <= 10^9\n")
        .write("out", "old");
    for (command, status, message) in [
        ("solve p.mill -o out -- cat", 2, "stonemill: out of memory"),
        ("validate p.mill", 3, "FAIL out of memory"),
    ] {
        let script = format!("yes a | tr -d '\\n' | stonemill {command}");
        Ran::of(&mut capped(&folder, 100, &script)).ends(status, message);
        assert_eq!((folder.read("out"), folder.names("").len()), ("old".into(), 2));
    }
}

#[test]
fn a_closed_stdout_ends_a_run_that_has_nothing_to_write_yet() {
    let folder = Folder::new();
    let mut child = folder
        .command("solve hdu2516")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let _open = child.stdin.take();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn streams_that_do_not_block_are_waited_for() {
    let folder = Folder::new();
    let ((stdin, mut input), (mut output, stdout)) =
        (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    fcntl_setfl(&stdin, OFlags::NONBLOCK)
        .and_then(|()| fcntl_setfl(&stdout, OFlags::NONBLOCK))
        .unwrap();
    let mut child = folder.command("solve hdu2516").stdin(stdin).stdout(stdout).spawn().unwrap();
    // The first answer shows that the input has run dry, and the rest are more than a pipe holds.
    input.write_all(b"4\n4\n").and_then(|()| output.read_exact(&mut [0; 20])).unwrap();
    input.write_all(("4\n".repeat(300_000) + "0\n").as_bytes()).unwrap();
    drop(input);
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert!(std::io::read_to_string(output).unwrap() == "First win\n".repeat(300_000));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_log_behind_a_descriptor_is_appended_to() {
    let folder = Folder::new();
    folder.write("in", SAMPLE).write("log", "old\n");
    let script = r#""$0" solve uva1567 in -o /dev/stdout >> log; "$0" solve uva1567 in -o /dev/fd/3 3>> log
        { echo first; "$0" solve uva1567 in -o /dev/stdout; echo last; } > new"#;
    Ran::of(folder.program("sh", "-c").args([script, STONEMILL])).ok();
    assert_eq!(folder.read("log"), format!("old\n{SAMPLE_ANSWER}{SAMPLE_ANSWER}"));
    assert_eq!(folder.read("new"), format!("first\n{SAMPLE_ANSWER}last\n"));
}

#[test]
fn a_report_is_written_in_place_so_its_folder_may_be_read_only() {
    let folder = Folder::new();
    folder.write("in", SAMPLE).write("out", SAMPLE_ANSWER).write("report", "an earlier message");
    // Permissions do not bind root, but only a write in place reaches a file that is open.
    let open = File::open(folder.path("report")).unwrap();
    folder.run("check uva1567 in out out report").ends(0, "ok");
    assert_eq!(std::io::read_to_string(open).unwrap(), "3 cases\n");
}

#[test]
fn an_ignored_interrupt_stays_ignored() {
    let folder = Folder::new();
    let script = r#"trap '' INT; mkfifo in; "$0" solve hdu2516 in -o out & exec 3> in; echo 4 >&3
        until ls .stonemill-* > /dev/null 2>&1; do sleep 0.01; done; kill -INT $!; sleep 0.1; echo 0 >&3; exec 3>&-; wait $!"#;
    Ran::of(folder.program("sh", "-c").args([script, STONEMILL])).ok();
    assert_eq!(folder.read("out"), "First win\n");
}
