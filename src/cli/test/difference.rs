//! A few lines of an output beside its answer.

use crate::cli::screen::{BAD, GOOD, paint};
use crate::text::quote;

/// The lines that are shown before and after the one in question.
const CONTEXT: usize = 2;
const COLUMNS: usize = 72;

/// The lines around the one with index `focus`: after `-` the answer's, and after `+` the output's.
pub fn difference(answer: &[u8], output: &[u8], focus: usize) -> String {
    let first = focus.saturating_sub(CONTEXT);
    let [mut expected, mut found] =
        [answer, output].map(|it| it.split_inclusive(|&byte| byte == b'\n').skip(first));
    let mut text = String::new();
    for number in first + 1..=focus + 1 + CONTEXT {
        let pair = [expected.next(), found.next()];
        let [left, right] = pair.map(Option::unwrap_or_default);
        let column = left.iter().zip(right).take_while(|it| it.0 == it.1).count();
        match pair {
            [Some(line), Some(other)] if line == other => {
                text += &format!("{number:>4}   {}\n", clipped(line, 0, false))
            }
            _ => {
                let is_subtle = left.trim_ascii() == right.trim_ascii();
                for (line, (style, sign)) in pair.into_iter().zip([(GOOD, '-'), (BAD, '+')]) {
                    let row = line.map(|it| {
                        paint(style, format_args!("{sign} {}", clipped(it, column, is_subtle)))
                    });
                    text.extend(row.map(|it| format!("{number:>4} {it}\n")));
                }
            }
        }
    }
    text
}

/// The part of a line around `column`. If the difference `is_subtle`, its end is shown too.
fn clipped(line: &[u8], column: usize, is_subtle: bool) -> String {
    let body = line.strip_suffix(b"\n").unwrap_or(line);
    let start = column.saturating_sub(COLUMNS / 2).min(body.len().saturating_sub(COLUMNS));
    let end = body.len().min(start + COLUMNS);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let line_end =
        if is_subtle && end == body.len() && body.len() < line.len() { "\\n" } else { "" };
    format!(
        "{}{}{}{line_end}",
        dots(start > 0),
        quote::visible(&body[start..end]),
        dots(end < body.len())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(answer: &str, output: &str, focus: usize) -> String {
        anstream::adapter::strip_str(&difference(answer.as_bytes(), output.as_bytes(), focus))
            .to_string()
    }

    #[test]
    fn only_the_lines_and_columns_near_the_difference_are_shown() {
        assert_eq!(
            plain("a\nb\nc\nd\ne\n", "a\nb\nc\nx\n", 3),
            "   2   b\n   3   c\n   4 - d\n   4 + x\n   5 - e\n"
        );
        assert_eq!(plain("1\n", "1 ", 0), "   1 - 1\\n\n   1 + 1 \n");
        let long = |middle: &str| format!("{0}{middle}{0}\n", "0 ".repeat(500));
        let shown = plain(&long("7 "), &long("8 "), 0);
        assert!(shown.len() < 200 && shown.contains(" 7 ") && shown.contains(" 8 "), "{shown}");
    }
}
