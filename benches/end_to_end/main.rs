//! Whole runs of the program, each timed beside a baseline in alternating pairs.
//!
//! `cargo bench --bench end_to_end -- [GROUP...]`, where a group is `floor`, `commands`, `cliffs`,
//! `wide`, `described`, `earlier`, `programs` or `outputs`. These variables name programs to compare with:
//!
//! - `EARLIER_STONEMILL`: another build of stonemill. `earlier` needs it, and `wide` and `described` prefer it.
//! - `OTHER_GENERATOR`: a program that prints about 100 MB of cases for `window-sum.mill`.
//! - `OTHER_VALIDATORS`: a folder of programs that validate any number of such cases from stdin.
//! - `OTHER_CHECKERS`: a folder with testlib's `wcmp` and `rcmp6`, built.

mod earlier;
mod programs;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use stonemill::internals::{
    ALL, Bench, PAIRS, PairedTimes, compare, settle, time_command, time_floor,
};

const GIB: u64 = 1 << 30;
const UVA: &str = "uva1567";
const PROGRAM: &str = env!("CARGO_BIN_EXE_stonemill");
const PROBLEMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/problems");

/// A folder with an input, its answer, and a place for output.
struct Rig {
    bench: Bench,
    input: PathBuf,
    answer: PathBuf,
    output: PathBuf,
}

impl Rig {
    fn new(problem: &str, profile: &str, size: u64) -> io::Result<Self> {
        let threads = std::thread::available_parallelism()?.get();
        let bench = Bench::new(PROGRAM.into(), threads)?;
        bench.require_space(6 * size)?;
        let [input, answer, output] = ["1.in", "1.ans", "output"].map(|name| bench.path(name));
        time_command(&mut bench.generate(problem, profile, size, &input), 0)?;
        time_command(&mut bench.solve(problem, &input, &answer), 0)?;
        settle(&input).and_then(|()| settle(&answer))?;
        Ok(Self { bench, input, answer, output })
    }

    fn solve(&self, problem: &str) -> Command {
        self.bench.solve(problem, &self.input, &self.output)
    }

    fn beside_floor(&self, name: &str, problem: &str) -> io::Result<()> {
        let bytes = self.answer.metadata()?.len();
        let floor = || time_floor(&self.input, &self.output, bytes);
        let result =
            compare(PAIRS, &self.output, || time_command(&mut self.solve(problem), 0), floor)?;
        print(name, "the floor", &result);
        Ok(())
    }

    /// Times `command`, which must exit with `status`, beside a plain `solve` of uva1567.
    fn beside_solve(&self, name: &str, status: i32, command: &mut Command) -> io::Result<()> {
        let solve = || time_command(&mut self.solve(UVA), 0);
        let result = compare(PAIRS, &self.output, || time_command(command, status), solve)?;
        print(name, "solve", &result);
        Ok(())
    }

    fn validate(&self, problem: &str, input: &Path) -> Command {
        let mut command = self.bench.command("validate", problem);
        command.arg("--any-count").arg(input);
        command
    }

    fn beside(
        &self,
        name: &str,
        command: &mut Command,
        other: &str,
        baseline: &mut Command,
    ) -> io::Result<PairedTimes> {
        let result = compare(
            PAIRS,
            &self.output,
            || time_command(command, 0),
            || time_command(baseline, 0),
        )?;
        print(name, other, &result);
        Ok(result)
    }

    /// A copy of `file` with `edit` applied to its lines.
    fn rewritten(
        &self,
        file: &Path,
        edit: impl FnOnce(&mut dyn Iterator<Item = String>, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let path = self.bench.path("rewritten");
        let mut writer = BufWriter::new(File::create(&path)?);
        edit(&mut BufReader::new(File::open(file)?).lines().map_while(Result::ok), &mut writer)?;
        writer.flush()?;
        settle(&path)?;
        Ok(path)
    }

    fn with_crlf(&self, file: &Path) -> io::Result<PathBuf> {
        self.rewritten(file, |mut lines, out| {
            (&mut lines).try_for_each(|line| write!(out, "{line}\r\n"))
        })
    }
}

fn print(name: &str, baseline: &str, result: &PairedTimes) {
    let PairedTimes { seconds, ratio, .. } = result;
    let memory = result.peak_memory.map_or("?".into(), |bytes| bytes.div_ceil(1 << 20).to_string());
    println!("{name:22} {seconds:7.3} s {memory:>4} MiB {ratio:7.2} x {baseline}");
}

fn floor() -> io::Result<()> {
    for problem in ALL {
        for &(workload, profile) in problem.workloads {
            Rig::new(problem.name, profile, GIB)?.beside_floor(workload, problem.name)?;
        }
    }
    Ok(())
}

fn commands() -> io::Result<()> {
    let rig = Rig::new(UVA, "few-k", GIB)?;
    let Rig { bench, input, answer, output } = &rig;
    rig.beside_solve("gen", 0, &mut bench.generate(UVA, "few-k", GIB, output))?;
    for name in ["output.zst", "output.gz"] {
        rig.beside_solve(
            &format!("solve -o {name}"),
            0,
            &mut bench.solve(UVA, input, &bench.path(name)),
        )?;
        fs::remove_file(bench.path(name))?;
    }
    rig.beside_solve("validate", 0, &mut rig.validate(UVA, input))?;
    rig.beside_solve("check", 0, bench.command("check", UVA).args([input, answer]))?;
    rig.beside_solve(
        "check with ANSWER",
        0,
        bench.command("check", UVA).args([input, answer, answer]),
    )?;
    rig.beside_solve(
        "audit",
        1,
        bench.command("audit", UVA).arg("--any-count").arg(bench.path("")),
    )?;
    rig.beside_solve(
        "check, CRLF output",
        0,
        bench.command("check", UVA).args([input, &rig.with_crlf(answer)?]),
    )
}

fn cliffs() -> io::Result<()> {
    for (name, size) in
        [("100 KB", 100_000), ("1 MB", 1_000_000), ("10 MB", 10_000_000), ("100 MB", 100_000_000)]
    {
        Rig::new(UVA, "uniform", size)?.beside_floor(&format!("all-k, {name}"), UVA)?;
    }
    let small = Rig::new(UVA, "uniform", 20_000_000)?;
    let mut capped = Command::new("sh");
    let script = r#"ulimit -v 262144; exec "$0" solve uva1567 "$1" -o "$2""#;
    small.beside_solve(
        "20 MB, in 256 MiB",
        0,
        capped.args(["-c", script, PROGRAM]).args([&small.input, &small.output]),
    )?;
    drop(small);

    let rig = Rig::new(UVA, "uniform", GIB)?;
    let Rig { bench, input, output, .. } = &rig;
    rig.beside_solve("CRLF input", 0, &mut bench.solve(UVA, &rig.with_crlf(input)?, output))?;

    let program = Path::new(PROGRAM);
    for (name, script) in [
        ("stdin from a pipe", r#"cat "$1" | "$0" solve uva1567 -o "$2""#),
        ("stdout to a pipe", r#""$0" solve uva1567 "$1" | cat > "$2""#),
        ("-j 1", r#"exec "$0" solve uva1567 "$1" -o "$2" -j 1"#),
        ("-j 16", r#"exec "$0" solve uva1567 "$1" -o "$2" -j 16"#),
    ] {
        let mut shell = Command::new("sh");
        rig.beside_solve(
            name,
            0,
            shell.args(["-c", script]).args([program, input, output]).stdout(Stdio::null()),
        )?;
    }

    // Last, because sorting takes memory, and a child's peak is read exactly only above ours.
    let sorted = rig.rewritten(input, |lines, out| {
        writeln!(out, "{}", lines.next().unwrap_or_default())?;
        let parse = |line: String| {
            line.split_once(' ').and_then(|(n, k)| k.parse().ok().zip(n.parse().ok()))
        };
        let mut cases: Vec<(u32, u32)> = lines.filter_map(parse).collect();
        cases.sort_by_key(|&(k, _)| k);
        cases.iter().try_for_each(|(k, n)| writeln!(out, "{n} {k}"))
    })?;
    rig.beside_solve("sorted by k", 0, &mut bench.solve(UVA, &sorted, output))?;
    fs::remove_file(sorted)
}

/// Values past the judge's, beside all-k. Outputs are discarded.
fn wide() -> io::Result<()> {
    let rig = Rig::new(UVA, "uniform", GIB)?;
    let [problem, input] = ["wide.mill", "wide.in"].map(|name| rig.bench.path(name));
    let solve = |input: &Path| rig.bench.solve(UVA, input, "/dev/null".as_ref());
    let generate = |n: &str, k: &str, size| {
        fs::write(&problem, ALL[0].description.replace("10^8", n).replace("10^5", k))?;
        time_command(&mut rig.bench.generate(&problem, "uniform", size, &input), 0)?;
        settle(&input)
    };
    for (n, k) in [("10^9", "10^5"), ("2^31-1", "10^5"), ("10^9", "10^6")] {
        generate(n, k, GIB)?;
        rig.beside(
            &format!("n to {n}, k to {k}"),
            &mut solve(&input),
            "all-k",
            &mut solve(&rig.input),
        )?;
    }

    // An earlier build may need hours, so its time is scaled from a sample.
    const SIZES: [u64; 2] = [100_000_000, 200_000];
    generate("10^12", "10^5", SIZES[0])?;
    let own = time_command(&mut solve(&input), 0)?;
    generate("10^12", "10^5", SIZES[1])?;
    let sample = time_command(&mut of_earlier_build(&solve(&input)), 0)?.wall.as_secs_f64();
    // A sample of one chunk has one core.
    let cores = std::thread::available_parallelism()?.get() as f64;
    let (seconds, scaled) = (own.wall.as_secs_f64(), sample * (SIZES[0] / SIZES[1]) as f64 / cores);
    let memory = own.peak_memory.unwrap_or(0).div_ceil(1 << 20);
    println!(
        "n to 10^12, 100 MB: {seconds:.1} s, {memory} MiB, 1/{:.0} of the earlier build",
        scaled / seconds
    );
    Ok(())
}

/// The same call of the build in `EARLIER_STONEMILL`, or else of this one.
fn of_earlier_build(command: &Command) -> Command {
    let mut earlier = Command::new(std::env::var_os("EARLIER_STONEMILL").unwrap_or(PROGRAM.into()));
    earlier.args(command.get_args()).stdout(Stdio::null());
    earlier
}

fn described() -> io::Result<()> {
    let rig = Rig::new(UVA, "few-k", GIB)?;
    let copy = rig.bench.path("copy.mill");
    fs::write(&copy, ALL[0].description.replace("Case {}:", "Case #{}:"))?;
    let mut solve = rig.bench.solve(&copy, &rig.input, &rig.output);
    rig.beside("few-k, Case #i:", &mut solve, "uva1567", &mut of_earlier_build(&rig.solve(UVA)))?;
    drop(rig);

    let rig = Rig::new("hdu4388", "uniform", GIB)?;
    let (Rig { bench, output, .. }, input) = (&rig, rig.bench.path("described.in"));
    let [arrays, trees] =
        ["window-sum", "tree-diameter"].map(|name| format!("{PROBLEMS}/{name}.mill"));
    for (name, problem, limits) in [
        ("arrays", &arrays, &[][..]),
        ("short arrays", &arrays, &["--limit", "n <= 40"]),
        ("trees", &trees, &[]),
    ] {
        time_command(bench.generate(problem, "uniform", GIB, &input).args(limits), 0)?;
        settle(&input)?;
        let (mut own, mut piles) =
            (rig.validate(problem, &input), rig.validate("hdu4388", &rig.input));
        rig.beside(&format!("validate {name}"), &mut own, "piles", &mut piles)?;
        fs::remove_file(&input)?;
    }

    let mut generate = bench.generate(&arrays, "uniform", GIB, output);
    rig.beside(
        "gen arrays",
        &mut generate,
        "piles",
        &mut bench.generate("hdu4388", "uniform", GIB, output),
    )?;
    if let Some(other) = std::env::var_os("OTHER_GENERATOR") {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$0" > "$1""#]).arg(other).arg(output);
        time_command(&mut shell, 0)?;
        let share = output.metadata()?.len() as f64 / GIB as f64;
        let ratio = rig.beside("gen arrays", &mut generate, "the other", &mut shell)?.ratio;
        println!("{:22} {:.1} times its rate", "", 1.0 / (ratio * share));
    }

    if let Some(others) = std::env::var_os("OTHER_VALIDATORS") {
        time_command(&mut bench.generate(&arrays, "uniform", 100_000_000, &input), 0)?;
        for other in fs::read_dir(others)? {
            let (other, mut shell) = (other?, Command::new("sh"));
            shell.args(["-c", r#"exec "$0" < "$1""#]).args([&other.path(), &input]);
            let (name, mut own) = (other.file_name(), rig.validate(&arrays, &input));
            rig.beside(&name.to_string_lossy(), &mut shell, "validate, on 100 MB", &mut own)?;
        }
    }

    for (name, problem) in [("arrays", &arrays), ("trees", &trees)] {
        let script = r#""$0" gen "$1" --size 10GiB | "$0" validate "$1" --any-count"#;
        let peak =
            time_command(Command::new("sh").args(["-c", script, PROGRAM, problem]), 0)?.peak_memory;
        println!(
            "gen | validate, 10 GiB of {name}: the larger takes {} MiB",
            peak.unwrap_or(0).div_ceil(1 << 20)
        );
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this program too, without the flag.
    if !words.iter().any(|word| word == "--bench") {
        return Ok(());
    }
    let is_wanted = |group: &str| words.len() == 1 || words.iter().any(|word| word == group);
    let groups: [(_, fn() -> _); 8] = [
        ("floor", floor),
        ("commands", commands),
        ("cliffs", cliffs),
        ("wide", wide),
        ("described", described),
        ("earlier", earlier::all),
        ("programs", programs::shards),
        ("outputs", programs::outputs),
    ];
    groups.into_iter().filter(|(group, _)| is_wanted(group)).try_for_each(|(_, run)| run())
}
