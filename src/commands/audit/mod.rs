//! Whether a folder of judge data is right, what it covers, and which wrong solutions would pass.
//!
//! `examine` checks the tests and measures their
//! coverage, `programs` runs solutions on them, `survivors` runs mutants, and `strength` gives the verdict on their gaps. `fix`
//! and `strengthen` write to the folder.

mod answers;
mod data;
mod examine;
mod files;
mod fix;
mod folder;
mod new_tests;
mod objections;
mod own_programs;
mod programs;
mod reading;
mod report;
mod runs;
mod strength;
mod strengthen;
mod survivors;
mod suspect;
mod validators;

use std::fs::File;
use std::path::Path;

use crate::package::Package;
use crate::program::Program;
use crate::search::Seeker;
pub use data::{AuditError, Data, Judged};
pub use own_programs::OwnPrograms;
pub use programs::Solution;
pub use report::{Finding, MutantReport, ProgramCell, ProgramRow, Report};

/// What an audit may write.
#[derive(Clone, Copy, Debug, Default)]
pub struct Writes<'a> {
    pub fixes_answers: bool,
    /// Where new tests go.
    pub new_tests: Option<&'a Path>,
    /// Whether to write even the answers of a reference that is the suspect.
    pub trusts_reference: bool,
}

/// `mutants` are a reference, and how many to make of it. `findings` and `notes` are those from
/// building the programs.
///
/// The report describes the folder after any answers are fixed, and before any tests are added.
pub fn audit(
    mut data: Data<'_>,
    solutions: &[Solution],
    mutants: Option<(&Program, usize)>,
    [findings, notes]: [Vec<Finding>; 2],
    writes: Writes<'_>,
    tell: &(dyn Fn(String) + Sync),
) -> Result<Report, AuditError> {
    let writes =
        Writes { fixes_answers: writes.fixes_answers && data.has_plain_answers(), ..writes };
    let mut examined = examine::examine(&data, tell)?;
    if writes.fixes_answers || writes.new_tests.is_some() {
        let size =
            |file: Option<File>| file.and_then(|it| it.metadata().ok()).map_or(1, |it| it.len());
        data.require_output(examined.tests.iter().map(|it| data.answer_test(&it.test).map(size)))?;
    }
    let may_write = writes.trusts_reference || examined.report.suspect_reference.is_none();
    let writes = if may_write { writes } else { Writes::default() };
    if writes.fixes_answers
        && let fixed = fix::fix(&data, &examined.tests)?
        && !fixed.is_empty()
    {
        data.package = Package::read(&data.package.root);
        examined = examine::examine(&data, tell)?;
        examined.report.fixed = fixed;
    }
    examined.report.inputs_not_run =
        examined.report.inputs.saturating_sub(examined.tests.len() as u64);
    examined.report.findings.extend(findings);
    examined.report.notes.splice(..0, notes);
    programs::try_all(&mut data, solutions, &mut examined, tell)?;
    let on_new_test = |error: AuditError| error.on("a new test");
    let mutants = mutants.filter(|it| it.1 > 0 && data.referee.task.has_layout);
    let killers = mutants.map(|it| survivors::find(&data, it, &mut examined, tell));
    let mut inputs = killers.transpose().map_err(on_new_test)?.unwrap_or_default();
    tell("looking for what the data lacks".into());
    let seeker = Seeker::new(&data.evaluator, &data.targets);
    inputs.extend(strength::assess(&data, &seeker, solutions, &mut examined).map_err(on_new_test)?);
    if let Some(target) = writes.new_tests {
        strengthen::strengthen(&data, &seeker, solutions, &mut examined, inputs, target, tell)
            .map_err(on_new_test)?;
    }
    let report = &mut examined.report;
    let is_disputed = |it: &Finding| {
        it.kind == report::FindingKind::WrongAnswer && report.suspect_reference.is_some()
    };
    report.right = match report.findings.iter().all(is_disputed) {
        true => (report.findings.is_empty()
            && report.unchecked_answers + report.unchecked_inputs == 0
            && report.inputs > 0)
            .then_some(true),
        false => Some(false),
    };
    Ok(examined.report)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::{ALL, built_in};
    use crate::grammar::compile::Additions;
    use crate::pipeline::Options;
    use crate::referee::GameOracle;
    use crate::referee::Referee;

    #[test]
    fn every_model_is_wrong_on_some_legal_input_whatever_the_chunks() {
        for problem in ALL {
            let task = built_in(problem, problem.name, Additions::default()).unwrap();
            let (solvable, root) = (task.solvable().unwrap(), tempfile::tempdir().unwrap());
            let game = Some(&GameOracle::new(&solvable));
            let in_chunks = |size, new_tests| {
                let options = Options { fixed_chunk_size: Some(size), ..Options::default() };
                let data = Data::new(
                    Package::read(root.path()),
                    Referee::new(&task, game),
                    game,
                    &options,
                    Judged::default(),
                );
                audit(
                    data,
                    &[],
                    None,
                    Default::default(),
                    Writes { new_tests, ..Writes::default() },
                    &|_| {},
                )
                .unwrap()
            };
            assert_eq!(in_chunks(1 << 16, Some(root.path())).strong, Some(false));
            let report = in_chunks(1 << 16, None);
            for probe in report.classes.iter().chain(&report.mistakes) {
                assert!(probe.file.is_some(), "{}: nothing shows {}", task.name, probe.name);
            }
            assert!(report.bounds.iter().all(|it| !it.min.is_null() && !it.max.is_null()));
            assert!(report.right == Some(true) && report.strong == Some(true), "{report:?}");
            assert_eq!(format!("{report:?}"), format!("{:?}", in_chunks(7, None)));
        }
    }
}
