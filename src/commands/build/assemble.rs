//! Puts the tests, the limits and the programs' sources into a package.

use std::time::Duration;

use super::{BuildError, Plan, Report};
use crate::export::{Statuses, validator};
use crate::package::{NewFormat, NewPackage, NewTest, Standing, Subtask};
use crate::program::{Executor, Portable, Program, Protocol};

fn source(program: &Program, stem: Option<&str>) -> Result<Option<Portable>, BuildError> {
    program
        .portable(stem)
        .map_err(|error| BuildError::Other(format!("cannot read {}: {error}", program.name)))
}

/// Without its checker a package would give wrong verdicts, so this is asked first.
pub fn checker(plan: &Plan<'_>) -> Result<Option<(Portable, Protocol)>, BuildError> {
    let Some(checker) = plan.checker else { return Ok(None) };
    let refusal = |cause: &str| BuildError::Other(cause.into());
    let source = source(checker, Some("checker"))?.ok_or_else(|| {
        refusal("a package needs its checker as one source file, which imports no other of yours")
    })?;
    plan.format.refuses(&source, checker.protocol()).map_or(Ok(()), |it| Err(refusal(it)))?;
    Ok(Some((source, checker.protocol())))
}

/// `standings` are those of the wrong programs, which end the report's own list.
pub fn package(
    plan: &Plan<'_>,
    (subtasks, tests): (Vec<Subtask>, Vec<NewTest>),
    checker: Option<(Portable, Protocol)>,
    standings: &[Option<Standing>],
    report: &mut Report,
) -> Result<NewPackage, BuildError> {
    let (referee, slowest) = (
        &plan.referee,
        Duration::from_secs_f64(report.slowest_right().map_or(0.0, |it| it.seconds)),
    );
    report.derived_time_limit =
        plan.format.derived_time_limit(referee.time_limit, slowest).map(|it| it.as_secs_f64());
    let Report { programs, left_open, derived_time_limit, .. } = report;

    let mut solutions = Vec::from_iter(
        plan.reference.into_iter().chain(plan.right).map(|it| (Standing::Accepted, it)),
    );
    let results = programs.iter().filter(|it| !it.should_pass);
    for ((program, standing), result) in plan.wrong.iter().zip(standings).zip(results) {
        match standing.zip(*derived_time_limit) {
            Some((_, limit)) if result.is_too_slow != (result.seconds > limit) => left_open.push(format!(
                "{} is not in the package, since it would get another verdict under a time limit of {limit} s",
                program.name
            )),
            _ => solutions.extend(standing.map(|it| (it, program))),
        }
    }
    let mut source_or_note = |program: &Program, stem| {
        let source = source(program, stem)?;
        left_open.extend(source.is_none().then(|| {
            format!("{} is not in the package, since it is not one source file", program.name)
        }));
        Ok::<_, BuildError>(source)
    };
    let mut submissions = Vec::new();
    for (standing, program) in solutions {
        submissions.extend(source_or_note(program, None)?.map(|it| (standing, it)));
    }
    let statuses =
        if plan.format == NewFormat::Kattis { Statuses::Kattis } else { Statuses::Plain };
    Ok(NewPackage {
        time_limit: referee.time_limit,
        memory_limit: referee.memory_limit,
        matching: referee.matching,
        slowest,
        subtasks,
        tests,
        validator: validator(referee.task, statuses),
        own_validator: plan
            .validator
            .map(|it| source_or_note(it, Some("validator")))
            .transpose()?
            .flatten(),
        checker,
        submissions,
    })
}
