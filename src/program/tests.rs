//! Warm runs against fresh ones, and traces, with real runtimes.

use std::fs;
use std::io::Write;

use tempfile::TempDir;

use super::*;

/// A program from `text`, unless `tool` is missing.
fn build(tool: &str, name: &str, text: &str) -> Option<(Program, TempDir)> {
    if !command::places_of(tool.as_ref()).any(|path| path.is_file()) {
        _ = writeln!(io::stderr(), "skipped: a test that needs {tool}");
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    Some((Program::new(&[path.into(), "first".into()], &Setup::default(), |_| {}).unwrap(), folder))
}

fn python(text: &str) -> Option<(Program, TempDir)> {
    build("python3", "my a.py", text)
}

fn java(body: &str) -> Option<(Program, TempDir)> {
    let text = format!(
        "import java.io.*; import java.util.*;
        public class Main {{ static int runs;
            public static void main(String[] words) throws Exception {{ {body} }} }}"
    );
    build("javac", "Main.java", &text)
}

fn warm() -> Limits {
    Limits { start: Start::Warm, ..Limits::default() }.with_time(Duration::from_secs(60))
}

fn run(program: &Program, input: &str, limits: Limits) -> Outcome {
    let arguments = ["second one".into(), "".into()];
    let streams = Streams { arguments: &arguments, ..Streams::reading(input.as_bytes()).unwrap() };
    program.run(streams, limits, &|| false).unwrap()
}

fn printed(outcome: &Outcome) -> String {
    String::from_utf8_lossy(&outcome.stdout).into()
}

/// Asserts that asking for a warm start gives this `start`, and all else as in a fresh run.
#[track_caller]
fn assert_as_fresh(program: &Program, input: &str, start: Start) {
    let seen = |it: &Outcome| {
        let failure = it.failure.as_ref().map(ToString::to_string);
        (printed(it), String::from_utf8_lossy(&it.stderr).into_owned(), it.code, failure)
    };
    let fresh = run(program, input, Limits { start: Start::Fresh, ..warm() });
    assert_eq!(fresh.start, Start::Fresh);
    for _ in 0..2 {
        let outcome = run(program, input, warm());
        assert_eq!((seen(&outcome), outcome.start), (seen(&fresh), start), "on {input:?}");
    }
}

#[test]
fn a_forked_python_behaves_as_a_fresh_one() {
    // Each is a branch of one script, so that they also show what a run leaves to the next.
    let cases = [
        "print(open(0).read())",
        "print(os.read(0, os.fstat(0).st_size), sorted(os.listdir('/proc/self/fd')))",
        "print(sys.stdin.buffer.readline(), input(), end='')",
        "input(); input(); input()",
        "print(__name__, __file__, __doc__, __spec__, sys.argv, sys.path, sorted(globals()))",
        "import __main__; print(__main__.case, type(__builtins__), sys.getrecursionlimit())",
        "print(hasattr(heapq, 'x')); heapq.x = 1",
        "atexit.register(print, 'last'); print('first'); sys.exit(3)",
        "exit()",
        "sys.exit('why')",
        "sys.exit(-1)",
        "print('lost'); os._exit(4)",
        "print('kept'); (lambda: 1 // 0)()",
        "sys.excepthook = lambda *_: print('hook'); assert False",
        "os.abort()",
        "out = open(1, 'w'); out.write('unclosed')",
        "cycle = lambda: 0; out = open(1, 'w'); out.write('unclosed')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('rewrapped')",
        "print('closed'); sys.stdout.close()",
        "print('no descriptor'); os.close(1)",
        "last = type('A', (), {'__del__': lambda _, write=os.write: write(1, b'gone')})()",
        "print('x' * 300000); print('y' * 300000, file=sys.stderr)",
        "sys.setrecursionlimit(10**6); threading.stack_size(1 << 28); \
         f = lambda n: n and 1 + f(n - 1); \
         threading.Thread(target=lambda: (time.sleep(0.05), print(f(50000)))).start()",
        "threading.Thread(target=time.sleep, args=[600], daemon=True).start()",
    ];
    let branches = cases.iter().zip(10..).map(|(it, case)| format!("if case == {case}: {it}\n"));
    let start = "'''Doc.'''\nimport atexit, heapq, io, os, sys, threading, time
case = int(os.pread(0, 2, 0))\n";
    let Some((program, _folder)) = python(&(start.to_owned() + &String::from_iter(branches)))
    else {
        return;
    };
    for case in 10..10 + cases.len() {
        assert_as_fresh(&program, &format!("{case}\n{}\n", "z".repeat(40 - case)), Start::Warm);
    }
}

#[test]
fn each_fork_draws_its_own_numbers_also_from_a_command() {
    let Some((_, folder)) = python("import random; print(random.random())") else { return };
    let words = ["python3".into(), "-u".into(), folder.path().join("my a.py").into()];
    let program = Program::new(&words, &Setup::default(), |_| {}).unwrap();
    let [first, second] = [(); 2].map(|()| run(&program, "", warm()));
    assert!(second.start == Start::Warm && first.stdout != second.stdout);
}

#[test]
fn the_users_own_modules_are_imported_by_each_run() {
    for (module, start) in [("helper", Start::Warm), ("heapq", Start::Fresh)] {
        let Some((program, folder)) = python(&format!("import {module}")) else { return };
        fs::write(folder.path().join(module).with_extension("py"), "print('mine')").unwrap();
        assert_as_fresh(&program, "", start);
    }
}

#[test]
fn a_warm_run_keeps_its_limits_and_leaves_nothing_running() {
    let text = "import os, subprocess, time
case = input()
if case == 'leave': print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)
if case == 'wait': print(os.getpid(), flush=True); time.sleep(600)
if case == 'grow': kept = b'x' * (200 << 20)
while case == 'spin': pass
while case == 'print': print('x' * 999)";
    let Some((program, _folder)) = python(text) else { return };
    let brief = warm().with_time(Duration::from_millis(50));
    for (case, limits, verdict) in [
        ("leave", warm(), None),
        ("wait", brief, Some(Verdict::TimeLimit)),
        ("spin", Limits { wall: None, ..brief }, Some(Verdict::TimeLimit)),
        ("print", Limits { output: Some(0), ..warm() }, Some(Verdict::OutputLimit)),
        ("grow", Limits { memory: Some(64 << 20), ..warm() }, Some(Verdict::MemoryLimit)),
    ] {
        let outcome = run(&program, case, limits);
        assert_eq!((outcome.verdict(), outcome.start == Start::Warm), (verdict, case != "grow"));
        let process = printed(&outcome);
        assert!(process.lines().all(|id| !Path::new("/proc").join(id).exists()), "{case}");
    }
    let narrow = run(&program, "grow", Limits { memory: Some(256 << 20), ..warm() });
    assert_eq!((narrow.verdict(), narrow.start), (None, Start::Fresh));
}

#[test]
fn a_warm_jvm_behaves_as_a_fresh_one() {
    let cases = [
        "System.out.print(new Scanner(System.in).next() + Arrays.asList(words) + runs++);",
        "System.out.print(new FileInputStream(FileDescriptor.in).read());",
        "PrintWriter out = new PrintWriter(System.out); out.print(\"é\"); out.close();",
        "new PrintWriter(System.out).print(\"lost\"); System.out.write(65);",
        "for (int i = 0; i < 9000; i++) System.out.write(65);",
        "try (OutputStream out = new FileOutputStream(FileDescriptor.out)) { out.write(66); }
         System.out.print(\"after the close\");",
        "try { System.exit(3); } finally { System.out.print(\"never\"); }",
        "System.out.print(1); System.out.print(words[9]);",
        "new Thread(null, () -> System.out.print(\"thread\"), \"t\", 1 << 26).start();",
        "new Thread(null, () -> { throw new Error(); }, \"t\").start();",
        "Thread first = Thread.currentThread();
         new Thread(() -> { while (first.isAlive()) Thread.yield(); System.exit(4); }).start();",
        "System.out.printf(\"%.1f\", 0.5); Locale.setDefault(Locale.GERMANY);",
        "System.out.print(System.setProperty(\"x\", \"y\")); System.setOut(null);",
    ];
    let branches = cases.iter().zip('a'..).map(|(it, case)| format!("if (c == '{case}') {{{it}}}"));
    let read = "int c = new FileInputStream(FileDescriptor.in).read();";
    let Some((program, _folder)) = java(&(read.to_owned() + &String::from_iter(branches))) else {
        return;
    };
    for case in ('a'..).take(cases.len()) {
        assert_as_fresh(&program, &format!("{case} word\n"), Start::Warm);
    }
}

#[test]
fn what_a_jvm_cannot_undo_is_run_afresh() {
    for body in [
        "Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print(1)));",
        "System.out.print(System.in.read());
         new Thread(() -> { while (true) Thread.yield(); }).start(); System.exit(0);",
    ] {
        let Some((program, _folder)) = java(body) else { return };
        assert_as_fresh(&program, "x", Start::Fresh);
    }
}

#[test]
fn a_trace_follows_the_input_and_nothing_else() {
    let c = "#include <stdio.h>
        int main() { int n; if (scanf(\"%d\", &n) != 1) for (;;) fflush(stdout);
            if (n == -31337) *(volatile int *)0 = 1;
            switch (n) { case 70: puts(\"a\"); break; case 80: printf(\"%d\", n); break;
                         case 90: putchar(n); break; case 95: fflush(stdout); }
            while (n-- > 0) putchar('x'); }";
    let script = "n = int(input() or 10**12)\nif n < 0:\n  1 // 0\nfor _ in range(n):\n  pass";
    for (tool, name, text) in [("gcc", "a.c", c), ("g++", "a.cpp", c), ("python3", "a.py", script)]
    {
        let Some((program, _folder)) = build(tool, name, text) else { continue };
        let trace = |input: &str| program.trace(input.as_bytes(), Duration::from_secs(60)).unwrap();
        let (short, long, crash) = (trace("5"), trace("50"), trace("-31337"));
        assert_eq!(short, trace("5"));
        let most = |trace: &Trace| trace.edges.iter().map(|edge| edge.1).max().unwrap();
        assert_eq!(most(&long) - most(&short), 45);
        assert!(crash.edges.iter().any(|new| short.edges.iter().all(|old| old.0 != new.0)));
        let was_compared = |value| short.compared.as_flattened().contains(&value);
        assert!(tool == "python3" || [-31337, 70, 95].into_iter().all(was_compared), "{short:?}");
        assert_eq!(program.trace(b"\n", Duration::from_millis(20)), None);
    }
    assert_eq!(Program::of_command(vec!["true".into()]).trace(b"", Duration::MAX), None);
}
