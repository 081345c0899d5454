//! The verdict on strength: what the data lacks, and whether a legal file could have it.

use std::time::{Duration, Instant};

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::examine::{Examined, Runnable};
use super::programs::Solution;
use super::report::{Finding, FindingKind};
use crate::coverage::Witnessed;
use crate::referee::{Answer, Oracle, Referee};
use crate::search::{Evaluator, Seeker, Sought, find_answer};
use crate::source::decode;
use crate::text::quote::brief;

/// Once the data is known to be weak, its other gaps are looked into for no longer than this.
const NAMING_TIME: Duration = Duration::from_secs(2);

/// Fills in `strong` and `unreachable`. Returns an input with a kind of answer that the data lacks.
pub fn assess(
    data: &Data<'_>,
    seeker: &Seeker<'_>,
    solutions: &[Solution],
    examined: &mut Examined,
) -> Result<Option<Vec<u8>>, AuditError> {
    let (targets, report) = (&data.targets, &examined.report);
    if !data.referee.task.has_layout {
        let survives = report
            .programs
            .iter()
            .any(|row| (row.should_pass, row.passes) == (Some(false), Some(true)));
        examined.report.strong = survives.then_some(false);
        return Ok(None);
    } else if report.cases == 0 {
        examined.report.strong = Some(false);
        return Ok(None);
    }
    let catches_all = report
        .programs
        .iter()
        .all(|row| row.should_pass != Some(false) || row.passes == Some(false))
        && report.mutants.iter().all(|it| it.survivors.is_empty());
    let (start, mut has_gap) = (Instant::now(), false);
    for gap in targets.gaps(&examined.seen) {
        // Every bound of a built-in problem is known to be within reach.
        match !data.referee.task.has_probes() && matches!(seeker.seek(gap)?, Sought::Unreachable) {
            true => examined.report.unreachable.push(targets.name(gap)),
            false => has_gap = true,
        }
        if has_gap && start.elapsed() > NAMING_TIME {
            break;
        }
    }
    let other = match data.game {
        Some(_) => other_outcome(data, examined)?,
        None if data.referee.interactor.is_some() => None,
        None => other_answer(data, solutions, examined)?,
    };
    let report = &mut examined.report;
    let mut asked = report.classes.iter().chain(&report.mistakes);
    let has_all = asked.all(|it| it.file.is_some() || report.unreachable.contains(&it.name));
    report.strong = Some(catches_all && has_all && !has_gap && other.is_none());
    Ok(other)
}

fn other_outcome(
    data: &Data<'_>,
    Examined { report, .. }: &mut Examined,
) -> Result<Option<Vec<u8>>, AuditError> {
    let Some(game) = data.game.filter(|_| report.wins.min(report.losses) == 0) else {
        return Ok(None);
    };
    let lacks_loss = report.losses == 0;
    let has_it = |losses: u64, cases: u64| if lacks_loss { losses > 0 } else { losses < cases };
    for file in game.fixed_files().into_iter().flatten() {
        if has_it(file.losses, file.cases.len() as u64) && data.evaluator.admits(&file.input)? {
            return Ok(Some(file.input));
        }
    }
    let other = answered_by(data, game, |answer, cases| has_it(answer.losses, cases))?;
    if other.is_none() {
        report.unreachable.push(if lacks_loss { "a loss" } else { "a win" }.to_owned());
    }
    Ok(other)
}

fn other_answer(
    data: &Data<'_>,
    solutions: &[Solution],
    Examined { report, answers, tests, .. }: &mut Examined,
) -> Result<Option<Vec<u8>>, AuditError> {
    let stand_in = data.stand_in(solutions).map(|program| program as &dyn Oracle);
    let Some(program) = data.referee.oracle.or(stand_in) else {
        for Runnable { test, cases, .. } in tests.iter() {
            // An unreadable answer has been reported.
            let _ = test
                .answers
                .first()
                .map(|it| answers.add(&data.referee, decode(data.open(it)?), *cases));
        }
        if let (Variety::Only(only), [first, _, ..]) = (answers, &tests[..]) {
            let message = format!(
                "every answer is {}; --reference would look for another",
                brief(&only.join(&b' '))
            );
            report.notes.push(Finding::new(FindingKind::Unchecked, &first.test.input, message));
        }
        return Ok(None);
    };
    let Variety::Only(only) = &*answers else { return Ok(None) };
    let differs = |answer: &Answer, cases| {
        let mut all = answers.clone();
        all.add(&data.referee, &answer.text[..], cases).is_ok() && all == Variety::Several
    };
    let other = answered_by(data, program, differs)?;
    if other.is_some() {
        let name = format!("an answer other than {}", brief(&only.join(&b' ')));
        let about = format!("{name}, which every test has");
        report.classes.push(Witnessed { name, about, file: None, case: None, sampled: false });
    }
    Ok(other)
}

/// A small legal input whose answer by `oracle` passes `is_wanted`, which also gets its cases.
fn answered_by(
    data: &Data<'_>,
    oracle: &dyn Oracle,
    is_wanted: impl Fn(&Answer, u64) -> bool,
) -> Result<Option<Vec<u8>>, AuditError> {
    let evaluator = Evaluator::new(Referee { oracle: Some(oracle), ..data.referee });
    Ok(find_answer(&evaluator, data.game, data.options.threads, is_wanted)?)
}
