//! What a file that failed was probably meant to be, judged by where its first lines end.

use super::{ALL, built_in};
use crate::cpu::Cpu;
use crate::grammar::compile::Additions;
use crate::grammar::{Cursor, Ending, Fault, Grammar, Step, Stop, Tokens, Visitor, Walk};
use crate::pipeline::Summary;
use crate::task::Task;
use crate::text::lexer::{MAX_NUMBER, parse_integer};
use crate::text::{TokenColumn, scan};

/// The likely cause of a fault in a file that starts with `opening`, if its layout shows one.
pub fn likely_cause(task: &Task, opening: &[u8]) -> Option<String> {
    let grammar = &task.grammar;
    let mut uncounted = Cursor::new(grammar);
    uncounted.step = grammar.case_steps().start - 2;
    // A header of two steps is the count and its line end.
    if let (Ending::Counted(count), 2) = (&grammar.ending, uncounted.step) {
        uncounted.slots[*count] = MAX_NUMBER.into();
        if fit(grammar, Cursor::new(grammar), opening) == Fit::No
            && fit(grammar, uncounted, opening) == Fit::Yes
        {
            return Some(
                "the first line should be the number of cases, and seems to be missing".into(),
            );
        }
    }
    other_problem(task, opening)
}

/// Why a file that was read to its end may not be what it was taken for.
pub fn doubts(task: &Task, summary: &Summary) -> Vec<String> {
    // Any list of numbers is a file with no closing line, so only its look can give it away.
    let Some(opening) = &summary.unclosed_opening else { return Vec::new() };
    let first_line = opening.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next();
    let first = parse_integer(first_line.unwrap_or_default().trim_ascii()).ok();
    let counts_rest = summary.cases > 1 && first == i64::try_from(summary.cases - 1).ok();
    let doubts = [
        other_problem(task, opening).map(|hint| format!("no closing 0, and {hint}")),
        counts_rest.then(|| {
            "it has no closing line, and its first line counts the others; that line was answered \
             as a case, so remove it if it is a count"
                .to_owned()
        }),
        summary.may_be_cut.then(|| {
            "it has no closing line and no last line end, so it may be cut short".to_owned()
        }),
    ];
    doubts.into_iter().flatten().collect()
}

/// For a built-in problem, a hint if `opening` is laid out as another's input and not as its own.
fn other_problem(task: &Task, opening: &[u8]) -> Option<String> {
    let fit_of = |task: &Task| fit(&task.grammar, Cursor::new(&task.grammar), opening);
    if !is_built_in(task) || fit_of(task) != Fit::No {
        return None;
    }
    let mut others =
        ALL.iter().filter_map(|other| built_in(other, other.name, Additions::default()).ok());
    let other = others.find(|other| fit_of(other) == Fit::Yes)?;
    Some(format!(
        "the file is laid out like {} input; is {} the wrong PROBLEM?",
        other.name, task.name
    ))
}

fn is_built_in(task: &Task) -> bool {
    ALL.iter().any(|it| it.name == task.name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    Yes,
    /// Up to a token that does not belong.
    Partly,
    No,
}

/// Whether the lines of `opening` end where `grammar` ends them. Its last line may be cut short.
fn fit(grammar: &Grammar, start: Cursor, opening: &[u8]) -> Fit {
    let mut column = TokenColumn::default();
    let contents = scan(Cpu::Baseline, opening, true, &mut column);
    let mut walk = Walk::new(grammar, start, Tokens::new(opening, &column, contents));
    let mut lines = Lines { is_misplaced: false };
    let stop = walk.run(&mut lines);
    let is_trailing = stop == Ok(Stop::End) && walk.at < column.numbers.len();
    match stop {
        _ if lines.is_misplaced || (is_trailing && lines.before_token(&walk).is_err()) => Fit::No,
        Ok(_) if !is_trailing => Fit::Yes,
        _ => Fit::Partly,
    }
}

struct Lines {
    is_misplaced: bool,
}

impl Visitor for Lines {
    fn before_token(&mut self, walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        self.is_misplaced =
            walk.at > 0 && walk.tokens.has_break_before(walk.at) == walk.cursor.is_inside_line();
        if self.is_misplaced { Err(Box::default()) } else { Ok(()) }
    }

    /// A 0 or less where the limits want more shows another layout.
    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        match walk.grammar.steps[walk.cursor.step] {
            Step::Integer { slot, .. }
                if walk.cursor.slots[slot] < 1 && walk.grammar.slots[slot].range.min >= 1 =>
            {
                Err(Box::default())
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::{hdu2516, hdu4388, uva1567};

    #[test]
    fn layouts_name_their_cause() {
        let cause = |problem, text: &str| {
            let task = built_in(problem, problem.name, Additions::default()).unwrap();
            likely_cause(&task, text.as_bytes()).unwrap_or_default()
        };
        assert!(cause(&uva1567::PROBLEM, "16 1\n32 2\n").contains("seems to be missing"));
        assert!(cause(&hdu4388::PROBLEM, "2\n1 2\n3\n1 2 3\n").contains("seems to be missing"));
        assert!(cause(&uva1567::PROBLEM, "2\n13\n10000\n0\n").contains("like hdu2516"));
        assert!(cause(&uva1567::PROBLEM, "2\n2\n1 2\n3\n1 2").contains("like hdu4388"));
        assert!(cause(&hdu2516::PROBLEM, "2\n16 1\n32 2\n").contains("like uva1567"));
        assert_eq!(cause(&uva1567::PROBLEM, "3\n16 1\n32"), "");
        assert_eq!(cause(&uva1567::PROBLEM, "3 16 1 32 2"), "");
        assert_eq!(cause(&hdu2516::PROBLEM, "2\n0\n13"), "");
        assert_eq!(cause(&hdu4388::PROBLEM, "2\n1\n0"), "");
    }
}
