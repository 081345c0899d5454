//! Signals, pipes, devices and links.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

fn wait_until(condition: impl Fn() -> bool) {
    let is_met = (0..6_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(is_met);
}

fn end_by(mut child: Child, signal: Signal) {
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

#[test]
fn a_signal_leaves_the_old_output_and_nothing_else() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::new();
        let mut child = folder
            .write("out", "old")
            .command("solve hdu2516 -o out")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.as_mut().unwrap().write_all(b"5\n8\n").unwrap();
        wait_until(|| folder.names("").len() == 2);
        end_by(child, signal);
        assert_eq!((folder.read("out"), folder.names("").len()), ("old".into(), 1));
    }
}

#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let folder = Folder::new();
    folder
        .feed("solve uva1567 -o /dev/full", SAMPLE)
        .ends(2, "cannot write /dev/full: No space left");
    let mut limited = folder
        .write("out", "old")
        .program("sh", r#"-c 'ulimit -f 8; exec "$0" gen hdu2516 --size 1MB -o out'"#);
    Ran::of(limited.arg(STONEMILL)).ends(2, "cannot write out");
    assert_eq!((folder.read("out"), folder.names("").len()), ("old".into(), 1));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for words in [
        "gen hdu2516 --cases 1000000000000",
        "explain uva1567 --losing 1000000000000 --up-to 1000000000000000",
    ] {
        let mut child = Folder::new()
            .command(words)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .current_dir("/")
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_fault_ends_the_run_while_the_pipe_is_open() {
    let folder = Folder::new();
    let mut child = folder
        .command("solve uva1567")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut open = child.stdin.take().unwrap();
    open.write_all(b"2\nx\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn output_goes_where_a_redirect_would_put_it() {
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().mode();
    folder.write("in", SAMPLE).write("private", "old");
    fs::set_permissions(folder.path("private"), Permissions::from_mode(0o604)).unwrap();
    symlink("private", folder.path("link"))
        .and_then(|()| symlink("new", folder.path("dangling")))
        .unwrap();
    for (link, target) in [("link", "private"), ("dangling", "new")] {
        folder.run(&format!("solve uva1567 in -o {link}")).ok();
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(target), SAMPLE_ANSWER);
    }
    assert_eq!((mode("private") & 0o777, mode("new")), (0o604, mode("in")));

    assert_eq!(folder.run("solve uva1567 in -o /dev/stdout").ok(), SAMPLE_ANSWER);
    Ran::of(&mut folder.program("mkfifo", "fifo")).ok();
    let mut child = folder.command("solve uva1567 in -o fifo").spawn().unwrap();
    assert_eq!(folder.read("fifo"), SAMPLE_ANSWER);
    assert!(child.wait().unwrap().success());

    let appending = File::options().append(true).open(folder.path("in")).unwrap();
    Ran::of(folder.command("solve uva1567 in").stdout(appending)).ends(2, "it is the input file");
}

fn is_running(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn assert_no_child_lives(folder: &Folder) {
    assert!(!folder.read("children").is_empty());
    for child in folder.read("children").lines() {
        assert!(!Path::new("/proc").join(child).exists(), "{child} is still there");
    }
}

#[test]
fn no_process_outlives_stress() {
    let stress = |folder: &Folder, flags: &str, flaw: &str| {
        let mut command = folder.command(&format!("stress hdu2516 {flags} --"));
        command.arg(&*CONTESTANT).args(["hdu2516", flaw]).stdout(Stdio::null());
        command
    };
    for (flags, flaw, status) in
        [("--rounds 5", "leaves-a-child", 0), ("--time-limit 50ms", "waits-for-a-child", 1)]
    {
        let folder = Folder::new();
        Ran::of(&mut stress(&folder, flags, flaw)).ends(status, "");
        assert_no_child_lives(&folder);
    }
    let folder = Folder::new();
    let child = stress(&folder, "--time-limit 1m", "waits-for-a-child").spawn().unwrap();
    wait_until(|| folder.path("children").metadata().is_ok_and(|list| list.len() > 0));
    end_by(child, Signal::INT);
    assert_no_child_lives(&folder);
}

#[test]
fn an_interrupted_bench_leaves_no_files() {
    let folder = Folder::new();
    let mut command = folder.command("bench hdu2516 --size 10KB --time-limit 1m --against");
    command.arg(format!("sh -c 'touch {}; sleep 60'", folder.path("started").display()));
    let child = command.env("TMPDIR", folder.path("")).spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    end_by(child, Signal::INT);
    assert_eq!(folder.names(""), ["started"]);
}

#[test]
fn a_child_that_stress_did_not_start_is_spared() {
    let folder = Folder::new();
    let script = r#"mkfifo fifo; cat fifo & exec "$0" stress hdu2516 --rounds 1 -- "$1" hdu2516 none > fifo"#;
    let shown =
        Ran::of(folder.program("sh", "-c").args([script, STONEMILL]).arg(&*CONTESTANT)).ok();
    assert!(shown.starts_with("no failure"), "{shown}");
}

#[test]
fn the_orphan_of_such_a_child_is_spared_too() {
    let folder = Folder::new();
    // The inherited child ends during the first run, which makes its own child ours.
    folder.write(
        "solution",
        "touch go; until test -e orphan; do sleep 0.01; done; sleep 0.1; echo Second win",
    );
    folder.write(
        "parent",
        "until test -e go; do sleep 0.01; done; sleep 60 & echo $! > pid; mv pid orphan",
    );
    let script =
        r#"sh parent > /dev/null 2>&1 & exec "$0" stress hdu2516 --rounds 1 -- sh solution"#;
    Ran::of(folder.program("sh", "-c").args([script, STONEMILL])).ok();
    let orphan = Pid::from_raw(folder.read("orphan").trim().parse().unwrap()).unwrap();
    assert!(is_running(&orphan.to_string()));
    kill_process(orphan, Signal::KILL).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_does_not_outlive_a_killed_stonemill() {
    let folder = Folder::new();
    folder.write(
        "solution",
        "sh -c 'while :; do :; done' & echo $$ $! > pids; mv pids children; exec sleep 600",
    );
    let child = folder.command("stress hdu2516 -- sh solution").spawn().unwrap();
    wait_until(|| folder.path("children").exists());
    end_by(child, Signal::KILL);
    wait_until(|| !folder.read("children").split_whitespace().any(is_running));
}

#[test]
#[cfg(target_os = "linux")]
fn programs_run_even_if_we_were_told_to_ignore_their_end() {
    let words = format!(
        "--ignore-signal=CHLD '{STONEMILL}' stress hdu2516 --rounds 3 -- {}",
        contestant("hdu2516 none")
    );
    Ran::of(&mut Folder::new().program("env", &words)).ok();
}

#[test]
fn only_our_own_stdout_may_close_quietly() {
    let folder = Folder::new();
    let script =
        r#"mkfifo fifo; head -c 1 fifo > /dev/null & exec "$0" gen hdu2516 --size 99MB -o fifo"#;
    Ran::of(folder.program("sh", "-c").args([script, STONEMILL])).ends(2, "cannot write fifo");
}

#[test]
fn an_interrupted_solve_leaves_no_process_and_no_file() {
    let folder = Folder::new();
    folder
        .write("in", "5\n0\n")
        .write("out", "old")
        .write("run", "echo $$ > pid; mv pid children; exec sleep 600");
    let child = folder
        .command("solve hdu2516 in -o out -- sh run")
        .env("TMPDIR", folder.path(""))
        .spawn()
        .unwrap();
    wait_until(|| folder.path("children").exists());
    end_by(child, Signal::INT);
    assert!(!is_running(folder.read("children").trim()));
    assert_eq!((folder.read("out"), folder.names("").len()), ("old".into(), 4));
}
