//! Finds tests that close the gaps in a folder of data.

use std::path::Path;

use super::data::{AuditError, Data};
use super::examine::Examined;
use super::new_tests::{Pair, TestWriter};
use super::programs::Solution;
use super::report::Report;
use crate::program::{Executor, ProgramError, Verdict};
use crate::referee::{Answer, RefereeError, SMALLER_INPUTS};
use crate::search::{SearchError, Seeker, Stress, StressBudget};
use crate::shard::ShardError;
use crate::source::Source;
use crate::suite::whole;

/// Writes new tests to `target`, and says in the report what it wrote and what it could not.
///
/// `inputs` are known to close gaps: they kill mutants, or have a kind of answer that the data lacks.
pub fn strengthen(
    data: &Data<'_>,
    seeker: &Seeker<'_>,
    solutions: &[Solution],
    examined: &mut Examined,
    inputs: Vec<Vec<u8>>,
    target: &Path,
    tell: &dyn Fn(String),
) -> Result<(), AuditError> {
    let mut added = Strengthener { data, pairs: Vec::new(), left_open: Vec::new(), unanswered: 0 };
    if examined.report.strong != Some(true) {
        tell("looking for tests that reach the missing bounds".into());
        added.add_edge_cases(&examined.report)?;
        inputs.into_iter().try_for_each(|input| added.keep(input).map(drop))?;
        added.reach_bounds(seeker, examined)?;
        let is_uncaught = |solution: &&Solution| {
            let mut rows = examined.report.programs.iter();
            solution.expected.should_pass() == Some(false)
                && rows.any(|it| it.program == solution.program.name && it.passes != Some(false))
        };
        for solution in solutions.iter().filter(is_uncaught) {
            tell(format!("looking for a test that {} fails", solution.program.name));
            added.defeat(solution)?;
        }
    }
    let Strengthener { pairs, left_open, .. } = added;
    if examined.tests.is_empty() {
        data.require_output(pairs.iter().map(|[_, answer]| Ok(answer.len() as u64)))?;
    }
    let mut writer = TestWriter { data, target, written: Vec::new(), left_open };
    if data.has_plain_answers() {
        writer.complete_pairs(&examined.tests)?;
    }
    writer.add(&pairs)?;
    (examined.report.written, examined.report.left_open) = (writer.written, writer.left_open);
    Ok(())
}

/// The new tests so far.
struct Strengthener<'a> {
    data: &'a Data<'a>,
    pairs: Vec<Pair>,
    left_open: Vec<String>,
    /// How many legal files the reference has given no answer to.
    unanswered: usize,
}

impl Strengthener<'_> {
    /// Keeps an input if it is legal and can be answered.
    fn keep(&mut self, input: Vec<u8>) -> Result<bool, AuditError> {
        if self.pairs.iter().any(|pair| pair[0] == input) {
            return Ok(true);
        }
        // A brute force would time out on one large file after another.
        if (self.unanswered >= 2 && input.len() > 10_000) || !self.data.evaluator.admits(&input)? {
            return Ok(false);
        }
        let answer = match self.data.answer(Source::borrowed(&input[..]), "a new test", false) {
            Err(AuditError::Reference(_, ShardError::Case(failed)))
                if failed.failure.verdict == Verdict::RuntimeError =>
            {
                self.note_crash(format!("on a new test, the reference {failed}"));
                None
            }
            answer => answer?.map(whole).transpose().map_err(ProgramError::Temporary)?,
        };
        self.unanswered += usize::from(answer.is_none());
        Ok(answer.map(|answer| self.pairs.push([input, answer])).is_some())
    }

    /// Notes the reference's first crash.
    fn note_crash(&mut self, crash: String) {
        let hint = SMALLER_INPUTS.trim_start();
        if !self.left_open.iter().any(|it| it.ends_with(hint)) {
            self.left_open.push(format!("{crash}; {hint}"));
        }
    }

    fn add_edge_cases(&mut self, report: &Report) -> Result<(), AuditError> {
        let is_missing = report.classes.iter().chain(&report.mistakes).any(|it| it.file.is_none())
            || report.bounds.iter().any(|it| it.missed().next().is_some())
            || report.wins.min(report.losses) == 0;
        let Some(game) = self.data.game.filter(|_| is_missing) else { return Ok(()) };
        for file in game.fixed_files().map_err(SearchError::from)? {
            if !self.keep(file.input)? {
                self.left_open.push("one of the game's edge-case tests".into());
            }
        }
        Ok(())
    }

    fn reach_bounds(
        &mut self,
        seeker: &Seeker<'_>,
        Examined { report, seen, .. }: &Examined,
    ) -> Result<(), AuditError> {
        let mut seen = seen.clone();
        for [input, _] in &self.pairs {
            seen.add("", self.data.targets.reached_by(input)?);
        }
        for name in seeker.close_gaps(seen, report.unreachable.clone(), |it| self.keep(it))? {
            let by = if self.unanswered > 0 { " that the reference answers" } else { "" };
            self.left_open.push(format!(
                "found no legal test with {name}{by}; if there is none, say so in the limits"
            ));
        }
        Ok(())
    }

    fn defeat(&mut self, Solution { program, .. }: &Solution) -> Result<(), AuditError> {
        let Data { referee, evaluator, game, options, can_judge, .. } = self.data;
        if !can_judge {
            let cause = "its outputs need the package's checker, which --submissions runs";
            self.left_open.push(format!("did not try to break {}: {cause}", program.name));
            return Ok(());
        }
        for [input, answer] in &self.pairs {
            let answer = Answer { text: answer.clone(), ..Answer::default() };
            match referee.judge(program, input, Some(&answer))?.outcome {
                outcome if outcome.never_started => {
                    return Err(program.not_started(&outcome).into());
                }
                outcome if outcome.failure.is_some() => return Ok(()),
                _ => {}
            }
        }
        let stress = Stress::new(evaluator, *game, program, 1)?;
        let cause = match stress.search(StressBudget::Usual, options.threads, |_| {}) {
            Ok((_, Some(finding))) if self.keep(finding.attempt.input.clone())? => return Ok(()),
            Ok((_, Some(_))) => "the reference gives no answer to the test that it fails",
            Ok((_, None)) => "it passed every file that was tried",
            Err(SearchError::Untested(cause) | SearchError::Refused(cause)) => cause,
            Err(SearchError::Referee(RefereeError::Helper(fault))) if fault.role == "reference" => {
                self.note_crash(fault.to_string());
                "the reference failed first"
            }
            Err(error) => return Err(error.into()),
        };
        self.left_open.push(format!("could not break {}: {cause}", program.name));
        Ok(())
    }
}
