//! What is wrong with a folder as a whole, beyond any one test.

use std::path::{Path, PathBuf};

use super::data::Data;
use super::files;
use super::report::{Finding, FindingKind, Report};
use crate::package::Ambiguity;
use crate::text::quote;

pub fn examine_folder(data: &Data<'_>, report: &mut Report) {
    let package = &data.package;
    if let Some(first) = package.tests.first().filter(|_| data.is_crlf) {
        let is_polygon = package.looks_like_polygon();
        let cause = match is_polygon {
            true => {
                "as in Polygon's packages for Windows; a judge on Linux needs the other package"
            }
            false => "which a strict validator refuses; convert them to LF",
        };
        let finding = Finding::new(
            FindingKind::InvalidInput,
            &first.input,
            format!("every input has CRLF line ends, {cause}"),
        );
        let Report { findings, notes, .. } = &mut *report;
        if is_polygon { notes } else { findings }.push(Finding { line: Some(1), ..finding });
    }
    note_unjudged(data, &mut report.notes);
    for answer in &package.lone_answers {
        report.findings.push(Finding::new(
            FindingKind::MissingInput,
            answer,
            "an answer without an input",
        ));
    }
    for Ambiguity { answer, inputs } in &package.ambiguities {
        let inputs = Vec::from_iter(inputs.iter().map(|it| quote::name(it))).join(" or ");
        let message = format!("it could be the answer to {inputs}; rename one");
        report.findings.push(Finding::new(FindingKind::Ambiguous, answer, message));
    }
    if let Some(first) = package.absent.first() {
        let message = format!(
            "the package lists {} that it lacks, from this one on; generate them first",
            quote::counted(package.absent.len() as u64, "input")
        );
        report.findings.push(Finding::new(FindingKind::MissingInput, first, message));
    }
    report
        .findings
        .extend(package.unreadable.iter().map(|(path, cause)| Finding::unreadable(path, cause)));
    let inputs: Vec<PathBuf> =
        package.tests.iter().map(|test| package.root.join(&test.input)).collect();
    let inner = |path| Path::strip_prefix(path, &package.root).unwrap_or(path);
    for (copy, first) in files::duplicates(&Vec::from_iter(inputs.iter().map(PathBuf::as_path))) {
        let message = format!("the same bytes as {}", quote::name(inner(first)));
        report.notes.push(Finding::new(FindingKind::Duplicate, inner(copy), message));
    }
    let name = |path: &PathBuf| {
        quote::name(path) + if package.root.join(path).is_dir() { "/" } else { "" }
    };
    report.unread = package.unread.iter().map(name).collect();
}

/// Says why no output is judged, if that is so.
fn note_unjudged(data: &Data<'_>, notes: &mut Vec<Finding>) {
    let Some(rules) = &data.package.rules else { return };
    for (file, setting) in &rules.unknown {
        let message = format!("not understood, so no answer is checked or fixed: {setting}");
        notes.push(Finding::new(FindingKind::UnknownSetting, file, message));
    }
    let helper = rules.interactor.as_ref().or(rules.checker.as_ref());
    if let Some(helper) = helper.filter(|_| data.judged.lacks_helper) {
        let message = "the answers need this program, so they are unchecked and not fixed; --submissions runs it";
        notes.push(Finding::new(
            FindingKind::Unchecked,
            rules.within(&helper.sources.path),
            message,
        ));
    }
}
