//! The group that times each command beside the same call of another build.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;

use stonemill::internals::{ALL, Bench, PAIRS, compare, settle, time_command};

use crate::programs::{OUTPUTS, new_bench, write_outputs};
use crate::{GIB, PROBLEMS, PROGRAM, Rig, UVA, of_earlier_build, print};

const DISTINCT: &str = "input:\n  t\n  cases t:\n    n\n    a[n]\n\
    limits:\n  1 <= t <= 10^4\n  1 <= n <= 2*10^5\n  1 <= a <= 10^9\n  distinct(a)\n";

pub fn all() -> io::Result<()> {
    if std::env::var_os("EARLIER_STONEMILL").is_none() {
        println!("earlier: skipped, since EARLIER_STONEMILL is not set");
        return Ok(());
    }
    workloads().and_then(|()| outputs()).and_then(|()| collections())
}

/// Both must exit with `status`.
fn beside_earlier(bench: &Bench, name: &str, status: i32, command: &mut Command) -> io::Result<()> {
    let mut earlier = of_earlier_build(command);
    let (own, other) = (|| time_command(command, status), || time_command(&mut earlier, status));
    print(name, "the earlier build", &compare(PAIRS, &bench.path("output"), own, other)?);
    Ok(())
}

fn workloads() -> io::Result<()> {
    for problem in ALL {
        for &(workload, profile) in problem.workloads {
            let rig = Rig::new(problem.name, profile, GIB)?;
            let mut audit = rig.bench.command("audit", problem.name);
            audit.arg(rig.bench.path("")).arg("--any-count");
            let commands = [
                ("solve", 0, rig.solve(problem.name)),
                ("validate", 0, rig.validate(problem.name, &rig.input)),
                ("gen", 0, rig.bench.generate(problem.name, profile, GIB, &rig.output)),
                // Random cases leave gaps.
                ("audit", 1, audit),
            ];
            for (name, status, mut command) in commands {
                if name != "audit" || (problem.name, workload) == (UVA, "few-k") {
                    beside_earlier(
                        &rig.bench,
                        &format!("{name} {workload}"),
                        status,
                        &mut command,
                    )?;
                }
            }
        }
    }
    Ok(())
}

fn outputs() -> io::Result<()> {
    let bench = new_bench()?;
    for (name, checker, found, expected) in OUTPUTS {
        let [problem, input, output, answer] = write_outputs(&bench, found, expected)?;
        let (mut plain, mut check) = (Command::new(PROGRAM), bench.command("check", &problem));
        plain.arg("compare").args([&output, &answer]);
        plain.args((checker == "rcmp6").then_some("--tolerance=1e-6"));
        beside_earlier(&bench, &format!("compare, {name}"), 0, &mut plain)?;
        beside_earlier(
            &bench,
            &format!("check, {name}"),
            0,
            check.args([&input, &output, &answer]),
        )?;
    }
    Ok(())
}

fn collections() -> io::Result<()> {
    let bench = new_bench()?;
    let [distinct, input] = ["distinct.mill", "input"].map(|name| bench.path(name));
    let trees = Path::new(PROBLEMS).join("tree-diameter.mill");
    fs::write(&distinct, DISTINCT)?;
    for (name, problem) in [("trees", &trees), ("distinct", &distinct)] {
        for most in ["100", "2*10^5"] {
            let mut generate = bench.generate(problem, "uniform", GIB, &input);
            time_command(generate.args(["--limit", &format!("n <= {most}")]), 0)?;
            settle(&input)?;
            let mut validate = bench.command("validate", problem);
            validate.arg("--any-count").arg(&input);
            beside_earlier(&bench, &format!("{name}, n to {most}"), 0, &mut validate)?;
        }
    }
    Ok(())
}
