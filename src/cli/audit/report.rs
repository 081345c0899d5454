//! An audit's report, for people.

use super::mutants::show_mutants;
use crate::cli::screen::{self, BAD, GOOD, HEADING, Screen, paint};
use crate::commands::audit::{Finding, ProgramCell, ProgramRow, Report, Writes};
use crate::coverage::{SizeBand, Witnessed};
use crate::program::Verdict;
use crate::task::Solvable;
use crate::text::quote::{self, counted, grouped};

/// The most findings and unread files on the screen. The JSON has them all.
const SHOWN_FINDINGS: usize = 12;
const SHOWN_UNREAD: usize = 40;
pub const MARGIN: usize = 10;

pub fn show(
    report: &Report,
    game: Option<&Solvable<'_>>,
    writes: Writes<'_>,
    is_described: bool,
) -> Screen {
    let mut screen = Screen::default();
    show_findings(&mut screen, report, is_described);
    if is_described {
        show_coverage(&mut screen, report, game);
    }
    if !report.mistakes.is_empty() {
        show_mistakes(&mut screen, &report.mistakes);
    }
    report.mutants.iter().for_each(|it| show_mutants(&mut screen, it));
    if !report.programs.is_empty() {
        show_programs(&mut screen, &report.programs);
    }
    if report.inputs_not_run > 0 && (report.mutants.is_some() || !report.programs.is_empty()) {
        let inputs = counted(report.inputs_not_run, "input");
        screen.wrapped(
            MARGIN,
            "not run",
            &format!("{inputs} outside the layout or the limits, which a judge would run too"),
        );
    }
    if let Some(seconds) = report.inferred_time_limit {
        let text = format!("{}, from the slowest accepted submission", quote::duration(seconds));
        screen.row(MARGIN, "time limit", &text);
    }
    screen.line("");
    let names = |paths: &[String]| quote::visible(paths.join(", ").as_bytes());
    screen.wrapped(MARGIN, "wrote", &names(&report.written));
    report
        .left_open
        .iter()
        .for_each(|it| screen.wrapped(MARGIN, "left open", &quote::visible(it.as_bytes())));
    screen.line(conclusion(report, writes, is_described));
    screen
}

fn conclusion(report: &Report, writes: Writes<'_>, is_described: bool) -> String {
    let wanted_writing = writes.fixes_answers || writes.new_tests.is_some();
    if let Some(cause) = report.suspect_reference.as_ref().filter(|_| !writes.trusts_reference) {
        let refusal = " Nothing was written; if the reference is right, add --force.";
        return paint(BAD, format_args!("The reference is the suspect: {cause}."))
            + if wanted_writing { refusal } else { "" };
    }
    if !is_described {
        return undescribed_conclusion(report);
    }
    let is_strong = report.strong == Some(true);
    let wrong = report.programs.iter().filter(|row| row.should_pass == Some(false)).count() as u64;
    let mutants = report.mutants.as_ref().map_or(0, |it| it.made);
    let basis =
        if report.mistakes.is_empty() { "the description's bounds" } else { "the known mistakes" };
    let tried = [(mutants, "mutant"), (wrong, "wrong program")].into_iter().filter(|it| it.0 > 0);
    let against = match &Vec::from_iter(tried.map(|(count, noun)| counted(count, noun)))[..] {
        [] if report.mistakes.is_empty() => format!("against {basis}; no wrong program was tried"),
        [] => format!("against {basis}"),
        [one] => format!("against {basis} and {one}"),
        both => format!("against {basis}, {}", both.join(" and ")),
    };
    let unreachable = quote::visible(report.unreachable.join(", ").as_bytes());
    let caveats = [
        (!unreachable.is_empty()).then(|| format!("no legal file was found with {unreachable}")),
        report.mutants.as_ref().filter(|it| it.is_cut_short).map(|it| {
            format!(
                "there was time to try the mutants on only {}",
                counted(it.files_tried, "new file")
            )
        }),
        screen::guesses(report.guessed_limits),
    ];
    let against = caveats.iter().flatten().fold(against, |all, caveat| format!("{all}; {caveat}"));
    let verdict = match (report.right, is_strong) {
        (Some(true), true) => paint(GOOD, format_args!("The data is right and strong {against}.")),
        (Some(true), false) => "The data is right, but weak.".to_owned(),
        (Some(false), true) => format!("The data is not right. It is strong {against}."),
        (Some(false), false) => "The data is not right, and weak.".to_owned(),
        (None, true) => format!("The data has unchecked answers. It is strong {against}."),
        (None, false) if report.inputs == 0 => "There were no tests.".to_owned(),
        (None, false) => "The data is weak, and has unchecked answers.".to_owned(),
    };
    match writes.new_tests {
        None if !is_strong => verdict + " --strengthen OUT_DIR adds tests.",
        Some(target) if !report.written.is_empty() => {
            format!(
                "{verdict} Wrote {} to {}.",
                counted(report.written.len() as u64, "file"),
                quote::path(target)
            )
        }
        _ => verdict,
    }
}

fn undescribed_conclusion(report: &Report) -> String {
    let right = match report.right {
        Some(true) => paint(GOOD, "The data is right."),
        Some(false) => "The data is not right.".into(),
        None if report.unchecked_answers == 0 => {
            "Nothing is wrong with the answers, but the inputs are not fully validated.".into()
        }
        None if report.programs.is_empty() => {
            "The answers are unchecked; --submissions checks them, or --reference unless they need a checker.".into()
        }
        None => "The data has unchecked answers.".into(),
    };
    match report.strong {
        Some(_) => right + " It is weak: a wrong program passes.",
        None => right + " With a PROBLEM, its strength is judged too.",
    }
}

/// A letter for each test, and then the most that a run took and the first failure.
fn show_programs(screen: &mut Screen, rows: &[ProgramRow]) {
    let surprises = |should_pass: bool| {
        rows.iter()
            .filter(|it| it.should_pass == Some(should_pass) && it.passes == Some(!should_pass))
            .filter(|it| it.as_expected == Some(false))
            .count()
    };
    let unknown = match rows.iter().filter(|it| it.passes.is_none()).count() {
        0 => String::new(),
        count => format!(", {count} not judged"),
    };
    let is_amiss = |it: &&ProgramRow| {
        it.as_expected == Some(false) && it.should_pass != it.passes.map(|it| !it)
    };
    let amiss = match rows.iter().filter(is_amiss).count() {
        0 => String::new(),
        count => format!(", {count} with another verdict than is due"),
    };
    let summary = format!(
        "{} right ones fail, {} wrong ones pass{amiss}{unknown}",
        surprises(true),
        surprises(false)
    );
    let is_good = rows.iter().all(|it| it.as_expected == Some(true));
    heading(screen, "\nHow do the programs fare?", is_good, summary);
    let letter = |cell: &ProgramCell| match cell.verdict {
        None if cell.judged => '.',
        None => '?',
        Some(Verdict::WrongAnswer) => 'W',
        Some(Verdict::WrongFormat) => 'F',
        Some(Verdict::RuntimeError) => 'R',
        Some(Verdict::TimeLimit) => 'T',
        Some(Verdict::MemoryLimit) => 'M',
        Some(Verdict::OutputLimit) => 'O',
        Some(Verdict::Idleness) => 'I',
    };
    for row in rows {
        let seconds = row.tests.iter().map(|it| it.seconds).fold(0.0, f64::max);
        let memory = screen::memory(row.tests.iter().filter_map(|it| it.memory_bytes).max());
        let first = row.tests.iter().find_map(|it| {
            Some(format!("{} on {}", it.verdict?.name(), quote::visible(it.file.as_bytes())))
        });
        let result = paint(
            if row.as_expected == Some(true) { GOOD } else { BAD },
            first.unwrap_or(if row.passes.is_some() { "passes" } else { "not judged" }.into()),
        );
        let letters: Vec<char> = row.tests.iter().map(letter).collect();
        let lines: String =
            letters.chunks(60).map(|line| format!("\n{}", String::from_iter(line))).collect();
        let text = format!(
            "{}: {result} (at most {}, {memory}){lines}",
            row.program,
            quote::duration(seconds)
        );
        screen.row(
            MARGIN,
            row.should_pass.map_or("either", |it| if it { "right" } else { "wrong" }),
            &text,
        );
    }
}

fn show_coverage(screen: &mut Screen, report: &Report, game: Option<&Solvable<'_>>) {
    let missing: Vec<&Witnessed> =
        report.classes.iter().filter(|class| class.file.is_none()).collect();
    let present = report.classes.len() - missing.len();
    let reached = report.bounds.iter().filter(|reach| reach.missed().next().is_none()).count();
    let is_covered = missing.is_empty() && reached == report.bounds.len();
    let summary = match report.classes.len() {
        0 => format!("{reached} of {} ranges in full", report.bounds.len()),
        all => format!("{present} of {all} edge classes"),
    };
    heading(screen, "\nWhat does it cover?", is_covered, summary);
    for reach in &report.bounds {
        let seen =
            (!reach.least.is_null()).then(|| format!("{} to {}", reach.least, reach.greatest));
        let missed: Vec<String> = reach.missed().map(ToString::to_string).collect();
        let remark = if missed.is_empty() {
            if reach.min.is_null() || reach.max.is_null() { "its bound" } else { "both bounds" }
                .into()
        } else {
            paint(BAD, format!("misses {}", missed.join(" and ")))
        };
        screen.row(
            MARGIN,
            &reach.variable,
            &format!("{}, {remark}", seen.as_deref().unwrap_or("none")),
        );
    }
    if let Some(game) = game {
        show_outcomes(screen, report, &game.ranges().values[0].name);
    }
    let present: Vec<&str> = report
        .classes
        .iter()
        .filter(|class| class.file.is_some())
        .map(|class| &*class.name)
        .collect();
    screen.wrapped(MARGIN, "present", &quote::visible(present.join(", ").as_bytes()));
    let missing = missing.iter().filter(|class| !report.unreachable.contains(&class.name));
    let missing: Vec<&str> = missing.map(|class| &*class.about).collect();
    screen.wrapped(MARGIN, "missing", &quote::visible(missing.join("; ").as_bytes()));
    if !report.unreachable.is_empty() {
        let text = format!("no legal file was found with {}", report.unreachable.join("; "));
        screen.wrapped(MARGIN, "not asked", &quote::visible(text.as_bytes()));
    }
}

fn show_outcomes(screen: &mut Screen, report: &Report, size: &str) {
    let outcomes = format!(
        "{} won and {} lost by the first player",
        grouped(report.wins),
        grouped(report.losses)
    );
    screen.row(
        MARGIN,
        "outcomes",
        &if report.wins.min(report.losses) == 0 { paint(BAD, outcomes) } else { outcomes },
    );

    let most = report.sizes.iter().map(|band| band.cases).max().unwrap_or(0).max(1);
    let width = report.sizes.last().map_or(0, |band| band.from.to_string().len());
    let band = |band: &SizeBand| {
        let bar = screen::bar(band.cases as f64 / most as f64, 30);
        format!("{:>width$}+ |{bar} {}\n", band.from, grouped(band.cases))
    };
    let sizes = format!("by {size}");
    screen.row(MARGIN, &sizes, &report.sizes.iter().map(band).collect::<String>());
}

pub fn heading(screen: &mut Screen, question: &str, is_good: bool, answer: String) {
    screen.line(format_args!(
        "{} {}",
        paint(HEADING, question),
        paint(if is_good { GOOD } else { BAD }, answer)
    ));
}

fn show_findings(screen: &mut Screen, report: &Report, is_described: bool) {
    let cases = is_described.then(|| format!(", {}", counted(report.cases, "legal case")));
    let size = counted(report.inputs, "input") + &cases.unwrap_or_default();
    let answer = match report.findings.len() as u64 {
        0 if report.inputs == 0 => "there is none".to_owned(),
        0 if report.right.is_none() => {
            let counts = [(report.unchecked_inputs, "input"), (report.unchecked_answers, "answer")];
            let unchecked = counts.iter().filter(|it| it.0 > 0).map(|it| counted(it.0, it.1));
            format!("unknown: {size}; {} unchecked", Vec::from_iter(unchecked).join(" and "))
        }
        0 => format!("yes: {size}"),
        findings if report.right.is_none() => {
            format!("unknown: {size}; {} against the reference", counted(findings, "answer"))
        }
        findings => format!("no: {} in {size}", counted(findings, "finding")),
    };
    heading(screen, "Is the data right?", report.right == Some(true), answer);
    for fixed in &report.fixed {
        let kept =
            fixed.kept.as_ref().map(|path| format!("; the old one is {path}")).unwrap_or_default();
        screen.line(format_args!(
            "  fixed: {}",
            quote::visible(format!("{}{kept}", fixed.file).as_bytes())
        ));
    }
    let place = |finding: &Finding| {
        let numbers: String =
            finding.line.iter().chain(&finding.column).map(|number| format!(":{number}")).collect();
        quote::visible(format!("{}{numbers}: {}", finding.file, finding.message).as_bytes())
    };
    let mut lines = report
        .findings
        .iter()
        .map(place)
        .chain(report.notes.iter().map(|note| format!("note: {}", place(note))));
    lines.by_ref().take(SHOWN_FINDINGS).for_each(|line| screen.line(format_args!("  {line}")));
    if let more @ 1.. = lines.count() {
        screen.line(format_args!("  and {more} more, which --json lists"));
    }
    let (shown, more) = report.unread.split_at(report.unread.len().min(SHOWN_UNREAD));
    let more = if more.is_empty() {
        String::new()
    } else {
        format!(", and {} more, which --json lists", more.len())
    };
    screen.wrapped(MARGIN, "not read", &quote::visible((shown.join(", ") + &more).as_bytes()));
}

fn show_mistakes(screen: &mut Screen, mistakes: &[Witnessed]) {
    let survivors: Vec<&Witnessed> =
        mistakes.iter().filter(|mistake| mistake.file.is_none()).collect();
    let summary = format!("{} of {} known mistakes", survivors.len(), mistakes.len());
    heading(screen, "\nWhich wrong solutions would pass?", survivors.is_empty(), summary);
    let width = survivors.iter().map(|mistake| mistake.name.len()).max().unwrap_or(0);
    let survivor = |mistake: &&Witnessed| {
        let sampled = if mistake.sampled { " (tried on a sample)" } else { "" };
        format!("{:width$}  {}{sampled}\n", mistake.name, mistake.about)
    };
    screen.row(MARGIN, "survive", &survivors.iter().map(survivor).collect::<String>());

    let mut files: Vec<&String> =
        mistakes.iter().filter_map(|mistake| mistake.file.as_ref()).collect();
    files.sort();
    files.dedup();
    for (index, file) in files.into_iter().enumerate() {
        let exposed = mistakes.iter().filter(|mistake| mistake.file.as_ref() == Some(file));
        let names: Vec<&str> = exposed.map(|mistake| &*mistake.name).collect();
        let text = format!("{}: {}", quote::visible(file.as_bytes()), names.join(", "));
        screen.wrapped(MARGIN, if index == 0 { "exposed by" } else { "" }, &text);
    }
}
