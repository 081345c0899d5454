//! The groups that run other programs: sharded solutions, `stress`, and checkers to compare with.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use stonemill::internals::{Bench, Random, compare, settle, time_command};

use crate::{GIB, PROBLEMS, PROGRAM, print};

/// These runs take seconds, and vary little.
const FEW_PAIRS: usize = 3;

pub fn new_bench() -> io::Result<Bench> {
    Bench::new(PROGRAM.into(), std::thread::available_parallelism()?.get())
}

fn build(bench: &Bench, name: &str) -> io::Result<PathBuf> {
    let source = format!("{}/benches/end_to_end/{name}.c", env!("CARGO_MANIFEST_DIR"));
    time_command(Command::new("cc").args(["-O2", &source, "-o"]).arg(bench.path(name)), 0)?;
    Ok(bench.path(name))
}

/// Times a program sharded beside the same alone, after checking that both print the same.
fn beside_alone(bench: &Bench, name: &str, problem: &Path, program: &[&Path]) -> io::Result<()> {
    let [input, own, other] = ["input", "sharded", "alone"].map(|name| bench.path(name));
    let mut sharded = bench.command("solve", problem);
    sharded.arg(&input).arg("-o").arg(&own).arg("--").args(program);
    let mut alone = Command::new("sh");
    alone
        .args(["-c", r#"exec < "$0" > "$1"; shift; exec "$@""#])
        .args([&input, &other])
        .args(program);
    let result = compare(
        FEW_PAIRS,
        &bench.path("nothing"),
        || time_command(&mut sharded, 0),
        || time_command(&mut alone, 0),
    )?;
    assert!(fs::read(own)? == fs::read(other)?, "the outputs differ");
    print(name, "alone", &result);
    Ok(())
}

pub fn shards() -> io::Result<()> {
    let bench = new_bench()?;
    let (busy, problem, input) =
        (build(&bench, "busy")?, bench.path("busy.mill"), bench.path("input"));
    let description =
        "input:\n  t\n  cases t:\n    ms\nlimits:\n  1 <= t <= 100\n  1 <= ms <= 10^4\n";
    fs::write(&problem, format!("{description}output:\n  label = \"Case #{{}}:\"\n"))?;
    // Sixty cases, of which the heaviest take a hundred times as long as the lightest: 10 s in all.
    let mut random = Random::new(1, 0);
    let weights: Vec<u64> =
        (0..60).map(|_| (10.0 * 100f64.powf(random.below(1_000) as f64 / 1e3)) as u64).collect();
    let lines =
        weights.iter().map(|weight| format!("{}\n", weight * 10_000 / weights.iter().sum::<u64>()));
    fs::write(&input, format!("60\n{}", lines.collect::<String>()))?;
    beside_alone(&bench, "uneven cases", &problem, &[&busy, "0".as_ref()])?;
    beside_alone(&bench, "slow start", &problem, &[&busy, "1000".as_ref()])?;

    let (solution, problem) = (build(&bench, "window_sum")?, format!("{PROBLEMS}/window-sum.mill"));
    time_command(&mut bench.generate(&problem, "uniform", GIB, &input), 0)?;
    settle(&input)?;
    beside_alone(&bench, "scanf, 1 GiB", problem.as_ref(), &[&solution])?;
    let script = r#""$0" gen "$1" --size 10GiB | "$0" solve "$1" -- "$2" > /dev/null"#;
    let peak =
        time_command(Command::new("sh").args(["-c", script, PROGRAM, &problem]).arg(&solution), 0)?
            .peak_memory;
    println!("gen | solve, 10 GiB: the larger takes {} MiB", peak.unwrap_or(0).div_ceil(1 << 20));
    stress_cost(&bench, &problem, &solution)
}

/// What `stress` adds to each run on tiny files.
fn stress_cost(bench: &Bench, problem: &str, solution: &Path) -> io::Result<()> {
    const ROUNDS: u32 = 2_000;
    let mut stress = Command::new(PROGRAM);
    stress.args([
        "stress",
        problem,
        "-j",
        "1",
        "--limit",
        "n <= 8",
        "--limit",
        "t <= 5",
        "--rounds",
        &ROUNDS.to_string(),
    ]);
    stress.arg("--reference").arg(solution).arg("--").arg(solution).stdout(Stdio::null());
    let input = bench.path("tiny");
    fs::write(&input, "1\n2 1\n3 4\n")?;
    let mut costs = Vec::new();
    for _ in 0..FEW_PAIRS {
        let (ours, start) = (time_command(&mut stress, 0)?.wall, Instant::now());
        for _ in 0..2 * ROUNDS {
            Command::new(solution).stdin(File::open(&input)?).stdout(Stdio::null()).status()?;
        }
        costs.push(
            [ours, start.elapsed()].map(|time| 1e3 * time.as_secs_f64() / f64::from(2 * ROUNDS)),
        );
    }
    costs.sort_by(|a, b| f64::total_cmp(&(a[0] - a[1]), &(b[0] - b[1])));
    let [ours, bare] = costs[FEW_PAIRS / 2];
    println!("stress: {ours:.2} ms a run, where spawning alone takes {bare:.2} ms");
    Ok(())
}

type Line = fn(u64) -> String;

/// Each kind of right output: its name, testlib's checker for it, its lines and its answer's.
pub const OUTPUTS: [(&str, &str, Line, Line); 3] = [
    ("the same", "wcmp", |number| format!("{number}\n"), |number| format!("{number}\n")),
    ("CRLF", "wcmp", |number| format!("{number}\r\n"), |number| format!("{number}\n")),
    (
        "reals",
        "rcmp6",
        |number| format!("{:.7}\n", number as f64 / 7e7 + 3e-7),
        |number| format!("{:.7}\n", number as f64 / 7e7),
    ),
];

/// A description, an input, and about a gigabyte each of output and of answer.
pub fn write_outputs(bench: &Bench, found: Line, expected: Line) -> io::Result<[PathBuf; 4]> {
    let paths = ["p.mill", "in", "out", "ans"].map(|name| bench.path(name));
    let [problem, input, output, answer] = &paths;
    let tolerance = if found(0).contains('.') { "output:\n  tolerance = 1e-6\n" } else { "" };
    fs::write(problem, format!("input:\n  t\n  cases t:\n    n\n{tolerance}"))?;
    let lines = write_lines(output, GIB, found).and_then(|_| write_lines(answer, GIB, expected))?;
    let mut file = BufWriter::new(File::create(input)?);
    writeln!(file, "{lines}")?;
    (0..lines).try_for_each(|_| file.write_all(b"1\n"))?;
    file.flush().map(|()| paths)
}

/// A file of so many bytes, with a line for each number drawn.
fn write_lines(path: &Path, bytes: u64, line: Line) -> io::Result<u64> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), Random::new(1, 0));
    let lines = bytes / 12;
    (0..lines).try_for_each(|_| file.write_all(line(random.below(1 << 36)).as_bytes()))?;
    file.flush().and_then(|()| settle(path)).map(|()| lines)
}

pub fn outputs() -> io::Result<()> {
    let Some(checkers) = std::env::var_os("OTHER_CHECKERS").map(PathBuf::from) else {
        println!("outputs: skipped, since OTHER_CHECKERS is not set");
        return Ok(());
    };
    let bench = new_bench()?;
    let small = ["small.out", "small.ans"].map(|name| bench.path(name));
    for (name, other, found, expected) in OUTPUTS {
        let [problem, input, output, answer] = write_outputs(&bench, found, expected)?;
        // testlib refuses a file of over 128 MiB, so it gets a tenth.
        write_lines(&small[0], GIB / 10, found)
            .and_then(|_| write_lines(&small[1], GIB / 10, expected))?;
        let mut baseline = Command::new(checkers.join(other));
        baseline.arg(&problem).args(&small);
        let (mut plain, mut check) = (Command::new(PROGRAM), bench.command("check", &problem));
        plain.arg("compare").args([&output, &answer]).stdout(Stdio::null());
        check.args([&input, &output, &answer]);
        let commands = match other {
            "wcmp" => vec![("compare", &mut plain), ("check", &mut check)],
            _ => vec![("compare", plain.args(["--tolerance", "1e-6"]))],
        };
        for (command, ours) in commands {
            let result = compare(
                FEW_PAIRS,
                &bench.path("nothing"),
                || time_command(ours, 0),
                || time_command(&mut baseline, 0),
            )?;
            println!(
                "{command}, {name}: {:.3} s, {:.1} times the rate of {other}",
                result.seconds,
                10.0 / result.ratio
            );
        }
    }
    Ok(())
}
