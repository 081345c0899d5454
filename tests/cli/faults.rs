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
        "gen uva1567 --cases 1000000000000",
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

fn assert_no_child_lives(folder: &Folder) {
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
    wait_until(|| folder.path("children").exists());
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
