//! Examines each test: is its input valid, are its answers right, and what does it cover?

use std::io;
use std::path::{Path, PathBuf};

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::files::{self, Saved};
use super::folder::examine_folder;
use super::reading::{Covered, Reading};
use super::report::{Finding, FindingKind, Report};
use super::suspect::suspicion;
use super::validators::Refusal;
use crate::compare::{Marks, Mismatch, ReadError, check_against};
use crate::coverage::{Probes, Reached, Witnesses};
use crate::os::Input;
use crate::package::TestFiles;
use crate::pipeline::Error;
use crate::program::ProgramError;
use crate::referee::Referee;
use crate::source::{Source, decode};
use crate::split::legal_text;
use crate::split::quote_cases;
use crate::suite::{is_in_group, whole};
use crate::text::quote;
use crate::validate::Validator;

/// A report, and what later steps need to know beyond it.
pub struct Examined {
    pub report: Report,
    pub tests: Vec<Runnable>,
    pub seen: Reached,
    /// What the reference says in the valid tests.
    pub answers: Variety,
}

/// A test whose input is within the limits, so that programs can be run on it.
pub struct Runnable {
    pub test: TestFiles,
    /// Otherwise it is only readable.
    pub is_valid: bool,
    /// Those that count toward strength.
    pub cases: u64,
    /// How many of its answers nothing has confirmed.
    pub unchecked: u64,
    /// Those of its answers that are not right.
    pub faulty: Vec<PathBuf>,
    /// In how many of its cases the reference disagrees with its best answer, if one with text was compared.
    pub disputed: Option<u64>,
}

pub fn examine(data: &Data<'_>, tell: &dyn Fn(String)) -> Result<Examined, AuditError> {
    let (task, probes) = (data.referee.task, data.game.map(|game| Probes::new(game.solvable)));
    let mut examiner = Examiner {
        data,
        validator: Validator::new(&task.grammar, data.judged.any_count),
        covered: Covered {
            seen: data.targets.nothing(),
            witnesses: probes.as_ref().map(Witnesses::new),
        },
        report: Report {
            problem: task.name.clone(),
            guessed_limits: task.guesses,
            ..Report::default()
        },
        tests: Vec::new(),
        answers: Variety::default(),
    };
    tell("validating".into());
    let mut refusals = data.own_refusals().into_iter();
    for test in &data.package.tests {
        tell(format!("examining {}", quote::path(&test.input)));
        examiner
            .examine(test, refusals.next())
            .map_err(|error| error.on(&quote::path(&test.input)))?;
    }
    examine_folder(data, &mut examiner.report);
    Ok(examiner.finish())
}

/// What reading an input has shown.
struct Contents {
    /// Those that count toward strength.
    cases: u64,
    /// Of each answer file, if a game has answered the input.
    marks: Option<Vec<io::Result<Marks>>>,
}

struct Examiner<'a> {
    data: &'a Data<'a>,
    validator: Validator<'a>,
    covered: Covered<'a>,
    report: Report,
    tests: Vec<Runnable>,
    answers: Variety,
}

impl Examiner<'_> {
    fn find(&mut self, kind: FindingKind, path: &Path, message: impl Into<String>) {
        self.report.findings.push(Finding::new(kind, path, message));
    }

    fn find_unreadable(&mut self, path: &Path, cause: impl std::fmt::Display) {
        self.report.findings.push(Finding::unreadable(path, cause));
    }

    /// Reports an error that is the input's fault, and passes on any other.
    fn find_error(&mut self, path: &Path, error: Error) -> Result<(), AuditError> {
        match error {
            Error::Input(fault) => {
                let (line, column, case) = (fault.line(), fault.column(), fault.case());
                let finding = Finding {
                    line,
                    column,
                    case,
                    ..Finding::new(FindingKind::InvalidInput, path, fault.into_message())
                };
                // The strict pass and the lenient one may stop at the same place.
                let place =
                    |finding: &Finding| (finding.file.clone(), finding.line, finding.column);
                if self.report.findings.last().map(place) != Some(place(&finding)) {
                    self.report.findings.push(finding);
                }
            }
            Error::Read(cause) => self.find_unreadable(path, cause),
            error => return Err(error.into()),
        }
        Ok(())
    }

    /// Whether an input is valid, or else within the limits once it is tidied. Gives nothing if
    /// its file cannot be read.
    fn examine_input(
        &mut self,
        test: &TestFiles,
        own: Option<Refusal>,
    ) -> Result<Option<[bool; 2]>, AuditError> {
        let (data, input, referee) = (self.data, &test.input, self.data.referee);
        let described = match referee.task.has_layout {
            true => data
                .source(input)
                .and_then(|it| self.validator.validate(it, &data.options))
                .map(drop),
            false => data.source(input).map(drop),
        };
        match described {
            Ok(()) => {
                if let Some(message) = own.unwrap_or_else(|| data.refusal(test))? {
                    self.find(FindingKind::InvalidInput, input, message);
                    // A judge runs its submissions on such a test all the same.
                    return Ok(Some([false, data.has_own_validators()]));
                }
                let is_seen = referee.validator.is_some()
                    && data.judged.validators.iter().all(Option::is_some);
                self.report.unchecked_inputs += u64::from(!referee.task.has_layout && !is_seen);
            }
            Err(error @ Error::Input(_)) => {
                self.find_error(input, error)?;
                let tidy = legal_text(&self.validator, data.source(input)?, &data.options);
                let is_legal = tidy.ok().flatten().map(|text| referee.admits(&text));
                return Ok(Some([false, is_legal.transpose()? == Some(true)]));
            }
            Err(error) => return self.find_error(input, error).map(|()| None),
        }
        Ok(Some([true, true]))
    }

    /// Holds a test to the limits of each group that it is in.
    fn examine_groups(&mut self, test: &TestFiles) -> Result<(), AuditError> {
        let data = self.data;
        for (name, grammar) in data
            .referee
            .task
            .groups
            .iter()
            .filter(|it| is_in_group(&data.package.root, test, &it.0))
        {
            let (validator, earlier) =
                (Validator::new(grammar, data.judged.any_count), self.report.findings.len());
            if let Err(error) = validator.validate(data.source(&test.input)?, &data.options) {
                self.find_error(&test.input, error)?;
            }
            for finding in &mut self.report.findings[earlier..] {
                finding.message += &format!(", in group {name}");
            }
        }
        Ok(())
    }

    /// `own` is what the package's validators have said.
    fn examine(&mut self, test: &TestFiles, own: Option<Refusal>) -> Result<(), AuditError> {
        let (data, input) = (self.data, &test.input);
        let by_game = data.game.is_some()
            && data.has_plain_answers()
            && !data.goes_by_lines(test)
            && data.referee.reference().is_none()
            && data.referee.checker.is_none();
        let answers = if by_game { &test.answers[..] } else { &[] };
        let valid = match self.read_if_valid(test, answers) {
            Ok(valid) => valid,
            Err(Error::Input(_)) => None,
            // Another pass might find a file that has changed to be sound.
            Err(error) => return self.find_error(input, error),
        };
        let verdict =
            if valid.is_some() { Some([true; 2]) } else { self.examine_input(test, own)? };
        let Some([is_valid, is_runnable]) = verdict else { return Ok(()) };
        if is_valid {
            self.examine_groups(test)?;
        }

        let (earlier, unchecked) = (self.report.findings.len(), self.report.unchecked_answers);
        let Contents { cases, marks: marked } =
            valid.map_or_else(|| self.read(test, answers, is_valid), Ok)?;
        let is_interactive = data.referee.interactor.is_some()
            || data.package.rules.iter().any(|it| it.interactor.is_some());
        if test.answers.is_empty() && !test.is_ambiguous && !is_interactive {
            self.find(FindingKind::MissingAnswer, input, "an input without an answer");
        }
        test.answers.iter().for_each(|answer| self.examine_encoding(answer));
        let mut disputed = None;
        match marked {
            Some(marked) if by_game => test
                .answers
                .iter()
                .zip(marked)
                .for_each(|(answer, marks)| self.find_wrong(answer, marks)),
            _ if is_runnable && !by_game && data.has_plain_answers() => {
                disputed = self.ask_programs(test, cases)?
            }
            _ => self.report.unchecked_answers += test.answers.len() as u64,
        }
        let is_faulty = |answer: &&PathBuf| {
            self.report.findings[earlier..].iter().any(|it| quote::name(answer) == it.file)
        };
        let faulty = test.answers.iter().filter(is_faulty).cloned().collect();
        self.tests.extend(is_runnable.then(|| Runnable {
            test: test.clone(),
            is_valid,
            cases,
            unchecked: self.report.unchecked_answers - unchecked,
            faulty,
            disputed,
        }));
        Ok(())
    }

    /// Most inputs are valid, and then one pass shows that and all else. Gives nothing, or an
    /// [`Error::Input`], and changes nothing, for any other.
    fn read_if_valid(
        &mut self,
        test: &TestFiles,
        answers: &[PathBuf],
    ) -> Result<Option<Contents>, Error> {
        let (data, validator) = (self.data, Some(&self.validator));
        let Referee { task, validator: program, .. } = data.referee;
        let has_program = program.is_some() || data.has_own_validators();
        if !task.has_layout || has_program || (task.has_probes() && data.game.is_none()) {
            return Ok(None);
        }
        let (mut covered, mut cases) = (self.covered.clone(), 0);
        let mut reading = Reading { data, test, validator };
        if !task.has_probes() {
            cases = reading.look(&mut covered.seen)?;
            reading.validator = None;
        }
        let marks = reading.probe(answers, true, &mut covered)?;
        self.covered = covered;
        Ok(Some(Contents { cases, marks }))
    }

    /// Reads an input whose validity is known.
    fn read(
        &mut self,
        test: &TestFiles,
        answers: &[PathBuf],
        is_valid: bool,
    ) -> Result<Contents, AuditError> {
        let (Referee { task, validator, .. }, mut cases) = (self.data.referee, 0);
        let reading = Reading { data: self.data, test, validator: None };
        if is_valid && task.has_layout && !task.has_probes() {
            cases = reading.look(&mut self.covered.seen)?;
        }
        let is_legal = is_valid || (task.has_probes() && validator.is_none());
        // Without all the right answers, no answer file can be judged.
        let marks = reading.probe(answers, is_legal, &mut self.covered);
        let marks = marks.or_else(|error| self.find_error(&test.input, error).map(|()| None))?;
        Ok(Contents { cases, marks })
    }

    /// Checks a test's answers with the user's reference, checker or both. Returns
    /// [`Runnable::disputed`].
    fn ask_programs(&mut self, test: &TestFiles, cases: u64) -> Result<Option<u64>, AuditError> {
        let data = self.data;
        let right = if test.answers.is_empty() { None } else { data.answer_test(test)? };
        if right.is_none() {
            self.report.unchecked_answers += test.answers.len() as u64;
            if data.referee.reference().is_some() && !test.answers.is_empty() {
                let message = "the reference is too slow for it, so its answer is unchecked";
                self.report.notes.push(Finding::new(FindingKind::Unchecked, &test.input, message));
            }
        }
        if let Some(file) = &right {
            self.answers
                .add(&data.referee, decode(file), cases)
                .map_err(ProgramError::Temporary)?;
        }
        let (has_reference, mut disputed) =
            (right.is_some() && data.referee.reference().is_some(), None);
        for answer in &test.answers {
            let mut wrong_cases = 0;
            let right = right.as_ref().map(|file| Input::source_of(file).map(Source::decoded));
            let right = right.transpose().map_err(ProgramError::Temporary)?;
            if data.referee.checker.is_some() || (right.is_some() && data.goes_by_lines(test)) {
                let (input, text) = (data.read(&test.input)?, data.read(answer)?);
                let right = right
                    .map(|it| whole(it.into_reader().0))
                    .transpose()
                    .map_err(ProgramError::Temporary)?;
                if let Some(refusal) = data.objection(test, &input, &text, right.as_deref())? {
                    self.find(FindingKind::WrongAnswer, answer, refusal);
                    wrong_cases = 1;
                }
            } else if let Some(right) = right {
                let marked = data
                    .checker(test, answer)
                    .map_err(ReadError::Output)
                    .and_then(|it| check_against(right, it, true, &data.options));
                let mut marks =
                    marked.map_err(|(ReadError::Output(error) | ReadError::Answer(error))| error);
                let task = data.referee.task;
                if let Some(marks) =
                    marks.as_mut().ok().filter(|it| task.has_layout && !it.mismatches.is_empty())
                {
                    marks.quote_inputs(&task.output, |cases| {
                        quote_cases(&task.grammar, data.source(&test.input)?, &data.options, cases)
                    })?;
                }
                wrong_cases = marks
                    .as_ref()
                    .map_or(0, |it| it.wrong_cases.max(it.mismatches.len().min(1) as u64));
                self.find_wrong(answer, marks);
            }
            if has_reference
                && data.package.root.join(answer).metadata().is_ok_and(|it| it.len() > 0)
            {
                disputed = Some(wrong_cases.min(disputed.unwrap_or(u64::MAX)));
            }
        }
        Ok(disputed)
    }

    fn find_wrong(&mut self, path: &Path, marks: io::Result<Marks>) {
        match marks.map(|marks| marks.mismatches.into_iter().next()) {
            Ok(Some(mismatch @ Mismatch { line, case, .. })) => {
                let finding = Finding::new(FindingKind::WrongAnswer, path, mismatch.to_string());
                self.report.findings.push(Finding { line: Some(line), case, ..finding });
            }
            Ok(None) => {}
            Err(error)
                if self.report.findings.last().is_none_or(|it| quote::name(path) != it.file) =>
            {
                self.find_unreadable(path, error)
            }
            Err(_) => {}
        }
    }

    fn examine_encoding(&mut self, path: &Path) {
        let remark = |message| Finding {
            line: Some(1),
            ..Finding::new(FindingKind::AnswerEncoding, path, message)
        };
        let Report { findings, notes, .. } = &mut self.report;
        match files::how_saved(&self.data.package.root.join(path)) {
            Ok(Saved::AsUtf16) => {
                findings.push(remark("UTF-16 file; other checkers will fail right solutions"))
            }
            Ok(Saved::WithBom) => {
                findings.push(remark("byte-order mark; other checkers will fail right solutions"))
            }
            Ok(Saved::WithCrlf) if !self.data.is_crlf => {
                notes.push(remark(
                    "CRLF line ends; a checker that compares bytes will fail right solutions",
                ));
            }
            Ok(_) => {}
            Err(error) => self.find_unreadable(path, error),
        }
    }

    fn finish(self) -> Examined {
        let Self { data, covered: Covered { witnesses, seen }, mut report, tests, answers, .. } =
            self;
        (report.inputs, report.cases) = (data.package.tests.len() as u64, seen.cases);
        (report.bounds, report.classes) =
            (data.targets.reaches(&seen), data.targets.classes(&seen));
        if let Some(witnesses @ Witnesses { probes, outcomes, .. }) = &witnesses {
            // Probes also count the legal cases of a file that has others.
            report.cases = if data.referee.task.has_probes() { outcomes.cases } else { seen.cases };
            report.sizes = outcomes.size_bands(&probes.ranges);
            (report.wins, report.losses) = (outcomes.cases - outcomes.losses, outcomes.losses);
            let (classes, mistakes) = witnesses.classes_and_mistakes();
            report.classes.extend(classes);
            report.mistakes = mistakes;
        }
        report.suspect_reference = suspicion(&data.package.root, &tests);
        Examined { report, tests, seen, answers }
    }
}
