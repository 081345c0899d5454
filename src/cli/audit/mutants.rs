//! The part of an audit's report that shows the mutants.

use super::report::{MARGIN, heading};
use crate::cli::screen::{self, BAD, GOOD, HEADING, Screen, paint};
use crate::commands::audit::MutantReport;
use crate::text::quote::{self, counted, grouped};

/// The most survivors on the screen. The JSON has them all.
const SHOWN: usize = 12;
const SHOWN_COLUMNS: usize = 100;
const QUESTION: &str = "\nWhich mutants of the reference would pass?";

pub fn show_mutants(
    screen: &mut Screen,
    MutantReport { made, killed, survivors, files_tried, none, .. }: &MutantReport,
) {
    if let Some(cause) = none {
        return screen.line(format_args!(
            "{} none were tried: {}",
            paint(HEADING, QUESTION),
            quote::visible(cause.as_bytes())
        ));
    }
    let wrong = survivors.len() as u64;
    heading(screen, QUESTION, wrong == 0, format!("{wrong} of {made}"));
    let mut shown = Vec::from_iter(survivors);
    // Several on one line mostly have one cause.
    shown.dedup_by_key(|it| it.diff.line);
    shown.truncate(SHOWN);
    for survivor in &shown {
        let [before, after] = around_change([&survivor.diff.before, &survivor.diff.after]);
        let diff = format!(
            "{}\n{}",
            paint(BAD, format_args!("- {before}")),
            paint(GOOD, format_args!("+ {after}"))
        );
        screen.row(MARGIN, &format!("line {}", survivor.diff.line), &diff);
        let input = match &survivor.input {
            Some(input) => screen::plain_excerpt(input.as_bytes(), 0),
            None => format!("({} bytes)", grouped(survivor.input_bytes)),
        };
        screen.row(MARGIN, "  on", &input);
        screen.wrapped(
            MARGIN,
            "  gets",
            &format!("{}: {}", survivor.verdict.name(), survivor.detail),
        );
    }
    if let more @ 1.. = survivors.len() - shown.len() {
        screen.line(format_args!("  and {more} more, which --json lists"));
    }
    let rest = match made - killed - wrong {
        0 => String::new(),
        rest => format!(
            "; {} did not show the other {rest} to be wrong",
            counted(*files_tried, "new file")
        ),
    };
    screen.wrapped(MARGIN, "killed", &(counted(*killed, "mutant") + &rest));
}

/// The part of two long lines where they differ.
fn around_change(lines: [&str; 2]) -> [String; 2] {
    let same = lines[0].chars().zip(lines[1].chars()).take_while(|(a, b)| a == b).count();
    let is_short = lines.iter().all(|it| it.chars().count() <= SHOWN_COLUMNS);
    let start = if is_short { 0 } else { same.saturating_sub(SHOWN_COLUMNS / 3) };
    lines.map(|line| {
        let part =
            String::from_iter(line.chars().skip(start).take(SHOWN_COLUMNS)).replace('\t', " ");
        let dots = |is_cut| if is_cut { "..." } else { "" };
        [
            dots(start > 0),
            &quote::visible(part.as_bytes()),
            dots(line.chars().count() > start + SHOWN_COLUMNS),
        ]
        .concat()
    })
}
