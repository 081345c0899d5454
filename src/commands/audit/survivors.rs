//! Finds the reference's mutants that are wrong and pass all tests.
//!
//! Small tests kill most mutants cheaply. The search then looks for an input against each of the
//! rest, and only those that it finds one for run on the large tests.

use std::time::{Duration, Instant};

use super::data::{AuditError, Data};
use super::examine::{Examined, Runnable};
use super::report::{MutantReport, Survivor};
use crate::mutants::Mutants;
use crate::pipeline::ordered;
use crate::program::{Program, Start};
use crate::referee::Referee;
use crate::search::{
    Evaluator, KillBudget, KillError, KillSearch, Mark, Programs, Sample, Witness,
};
use crate::text::quote::counted;

const BUDGET: KillBudget =
    KillBudget { runs: 10_000, time: Duration::from_secs(4), patience: Duration::from_secs(12) };
const SHRINK_TIME: Duration = Duration::from_secs(2);
/// The size of a small test, and how many of those go first.
const SMALL: (u64, usize) = (32 << 10, 100);
const MOST_BYTES: u64 = 256 << 20;
/// So many mutants may run up to the time limit, to show that they are too slow.
const MOST_SLOW: usize = 4;
/// The report holds an input up to this size.
const SHOWN_BYTES: usize = 64 << 10;

const UNJUDGED: &str =
    "the reference gives no answer to some test, or another one when it is built with them";

/// A report, and inputs that kill all its survivors.
type Found = (MutantReport, Vec<Vec<u8>>);

/// Fills in the report on up to `count` mutants. Returns inputs that kill all survivors between them.
pub fn find(
    data: &Data<'_>,
    (reference, count): (&Program, usize),
    examined: &mut Examined,
    tell: &(dyn Fn(String) + Sync),
) -> Result<Vec<Vec<u8>>, AuditError> {
    let size =
        |it: &Runnable| data.package.root.join(&it.test.input).metadata().map_or(0, |it| it.len());
    let mut tests = Vec::from_iter(examined.tests.iter().map(|it| (size(it), it)));
    tests.sort_by_key(|it| it.0);
    let obstacle = match () {
        _ if data.referee.interactor.is_some() => Some("the problem is interactive"),
        _ if !data.can_judge => Some("their outputs cannot be judged as the package's judge would"),
        _ if examined.report.suspect_reference.is_some() => Some("the reference is the suspect"),
        _ if tests.last().is_some_and(|it| it.0 > MOST_BYTES) => Some("a test is over 256 MiB"),
        _ => None,
    };
    tell("building mutants of the reference".into());
    let mutants = match obstacle {
        Some(cause) => Err(cause.to_owned()),
        None => Mutants::of(reference, count, data.options.threads).map_err(|it| it.to_string()),
    };
    let found = match mutants {
        Ok(mutants) => search(data, &mutants, &tests, tell)?.ok_or(UNJUDGED.to_owned()),
        Err(cause) => Err(cause),
    };
    let (report, inputs) = found.unwrap_or_else(|cause| {
        (MutantReport { none: Some(cause), ..MutantReport::default() }, Vec::new())
    });
    examined.report.mutants = Some(report);
    Ok(inputs)
}

/// `tests` are in the order of their sizes. Gives nothing if one of them cannot be judged.
fn search(
    data: &Data<'_>,
    mutants: &Mutants,
    tests: &[(u64, &Runnable)],
    tell: &(dyn Fn(String) + Sync),
) -> Result<Option<Found>, AuditError> {
    let (threads, all) = (data.options.threads, Vec::from_iter(0..mutants.all.len()));
    let evaluator = Evaluator::new(Referee { start: Start::Warm, ..data.referee });
    let programs = Programs { mutants: Some(mutants), ..Programs::default() };
    let mut search = KillSearch::new(&evaluator, data.game, programs, 1, threads)?;
    let read = |at: usize| data.read(&tests[at].1.test.input);

    tell(format!("running {}", counted(all.len() as u64, "mutant")));
    let (small, start) = (tests.partition_point(|it| it.0 <= SMALL.0).min(SMALL.1), Instant::now());
    let read_in_time = |at: usize| (start.elapsed() < BUDGET.time).then(|| read(at)).transpose();
    if !search.settle(&all, false, small, read_in_time)? {
        return Ok(None);
    }

    if !all.iter().all(|&it| search.is_settled(it)) {
        let sample = |at| Ok(Sample { name: String::new(), input: read(at)?, answer: None });
        let samples = (0..small).filter(|&at| tests[at].1.is_valid).map(sample);
        let samples = samples.collect::<Result<Vec<_>, AuditError>>()?;
        let show = |files, _| {
            tell(format!(
                "looking for inputs against the other mutants: {}",
                counted(files as u64, "file")
            ))
        };
        match search.run(&samples, BUDGET, &show) {
            Err(KillError::Search(error)) => return Err(error.into()),
            Ok(()) | Err(KillError::Fails(..)) => {}
        }
    }
    let mut wrong = Vec::from_iter(all.iter().copied().filter(|&it| search.kills(it) > 0));
    tell(format!("running {} on all tests", counted(wrong.len() as u64, "wrong mutant")));
    if !search.settle(&wrong, true, tests.len(), |at| read(at).map(Some))? {
        return Ok(None);
    }

    tell("shrinking the inputs against mutants".into());
    let mut slow = 0..MOST_SLOW;
    wrong.retain(|&it| {
        !search.is_settled(it) && (!search.is_only_slow(it) || slow.next().is_some())
    });
    let deadline = Instant::now() + SHRINK_TIME;
    let witnesses = ordered::map(threads, &wrong, |&it| search.witness(it, deadline));
    let (mut survivors, mut shown_wrong) = (Vec::new(), Vec::new());
    for (mutant, witness) in wrong.into_iter().zip(witnesses) {
        let Some(Witness { input, failure }) = witness? else { continue };
        survivors.push(Survivor {
            diff: mutants.all[mutant].diff.clone(),
            input_bytes: input.len() as u64,
            input: (input.len() <= SHOWN_BYTES)
                .then(|| String::from_utf8_lossy(&input).into_owned()),
            verdict: failure.verdict,
            detail: failure.detail,
        });
        shown_wrong.push(mutant);
    }
    survivors.sort_by_key(|it| it.diff.line);
    let killed = all.iter().filter(|&&it| search.is_settled(it)).count() as u64;
    let report = MutantReport {
        made: all.len() as u64,
        killed,
        survivors,
        files_tried: search.pool.len() as u64,
        is_cut_short: search.is_cut_short,
        none: None,
    };
    Ok(Some((report, killers(&search, shown_wrong))))
}

/// Few of the search's files that kill all the `open` mutants.
fn killers(search: &KillSearch<'_>, mut open: Vec<usize>) -> Vec<Vec<u8>> {
    let next = || {
        let kills = |marks: &[Mark]| open.iter().filter(|&&it| marks[it].is_kill()).count();
        let best = search
            .pool
            .iter()
            .rev()
            .max_by_key(|it| kills(&it.marks))
            .filter(|it| kills(&it.marks) > 0)?;
        open.retain(|&it| !best.marks[it].is_kill());
        Some(best.input.clone())
    };
    std::iter::from_fn(next).collect()
}
