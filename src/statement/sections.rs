//! Which part of a statement each line belongs to.

use super::markup::{CLOSE, OPEN};
use super::pattern::{look_up, pattern, table};

/// The characters that are read of the story, and the most that all other parts may have.
const MAX_LEGEND: usize = 12_000;
const MAX_READ: usize = 32_000;
const MAX_PARAGRAPH: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Legend,
    Input,
    Constraints,
    /// Limits for some tests only, with the name of their group if it is clear.
    Subtask(Option<String>),
    Output,
    /// Samples and notes.
    Aside,
}

/// The lines of each part but the asides, with wrapped lines joined and bullets removed, unless
/// they are too many.
pub fn split(text: &str) -> Option<Vec<(Part, String)>> {
    let files = pattern!(
        r"(?i-u)\b(?:in|out)put\s*:?\s*(?:standard (?:in|out)put|std(?:in|out)|\w+\.txt) *\n"
    );
    let text = files.replace_all(text, "\n");
    let (mut lines, mut part) = (Vec::<(Part, String)>::new(), Part::Legend);
    let (mut has_input, mut has_output, mut is_new_paragraph) = (false, false, true);
    for mut line in text.lines().map(str::trim) {
        if let Some((heading, rest)) = heading(line, &part) {
            // Samples have headings `Input` and `Output` too.
            let is_again =
                (heading == Part::Input && has_input) || (heading == Part::Output && has_output);
            if !(is_again && part == Part::Aside) {
                part = heading;
            }
            has_input |= part == Part::Input;
            has_output |= part == Part::Output;
            (line, is_new_paragraph) = (rest, true);
        }
        let bullet = pattern!(r"^(?:[*+-]|\d\.) +").find(line).filter(|_| !is_query(line));
        let line = &line[bullet.map_or(0, |it| it.end())..];
        match lines.last_mut() {
            _ if line.is_empty() || part == Part::Aside => {}
            Some((_, last)) if !is_new_paragraph && bullet.is_none() && is_wrapped(last, line) => {
                last.extend([" ", line]);
            }
            _ => lines.push((part.clone(), line.into())),
        }
        is_new_paragraph = line.is_empty();
    }
    let (mut legend, mut others) = (0, 0);
    lines.retain_mut(|(part, line)| {
        if *part == Part::Legend && !has_input {
            *part = Part::Input;
        }
        *(if *part == Part::Legend { &mut legend } else { &mut others }) += line.len();
        *part != Part::Legend || legend <= MAX_LEGEND
    });
    (others <= MAX_READ).then_some(lines)
}

/// The part that a line starts, and what it holds besides a heading.
fn heading<'l>(line: &'l str, current: &Part) -> Option<(Part, &'l str)> {
    let (title, rest) = line.split_once(':').unwrap_or((line, ""));
    let title = title.replace([OPEN, CLOSE, '*', '#'], "").trim().to_ascii_lowercase();
    if pattern!(r"^(?:the )?input is given (?:from|via) standard input").is_match(&title) {
        return Some((Part::Input, line));
    }
    if pattern!(r"^#\d+$").is_match(line) {
        return Some((Part::Aside, ""));
    }
    let group = pattern!(
        r"^\[?(?:constraints for |additional constraints for )?(subtask|test set|group|small|large|medium) ?(\d+|data ?set|input)?(?: ?\d)?\]? *(?:[(\[-].*)?$"
    );
    if let Some(found) = group.captures(&title).filter(|_| *current != Part::Aside) {
        let number = found.get(2).map_or("", |it| it.as_str());
        let number = if number.parse::<u8>().is_ok() { number } else { "" };
        return Some((Part::Subtask(Some(found[1].replace(' ', "") + number)), rest.trim()));
    }
    let headings = table![Part;
        r"^(?:the )?inputs?(?: and output| ?/ ?output)?(?: format| specifications?| data| description| section)?(?: \(.*\))?\.?$" => Part::Input,
        r"^(?:input |data |the )?(?:constraints?|constrains|limits|restrictions?|bounds|limitations?)\.?$" => Part::Constraints,
        r"^(?:the )?outputs?(?: format| specifications?| data| description| section)?(?: \(.*\))?\.?$" => Part::Output,
        r"^(?:subtasks|scoring|partial (?:scores?|points?|credit)|grading|test groups)$" => Part::Subtask(None),
        r"^(?:(?:sample|example)s?(?: (?:in|out)puts?| tests?| cases?| explanation)?(?: ?\d+)?(?: \(.*\))?(?: ?copy)?|output for (?:the )?sample input.*|(?:in|out)put example.*)$" => Part::Aside,
        r"^(?:notes?|hints?|explanations?|interaction|source|analysis|notice)$" => Part::Aside,
        r"^(?:problem|problem statement|statement|description|task)$" => Part::Legend,
    ];
    let part = look_up(&title, headings)?;
    // `Note: ...` is a sentence of the part that it stands in.
    (rest.trim().is_empty() || *part != Part::Aside).then(|| (part.clone(), rest.trim()))
}

/// Whether a line is like `+ x`, whose sign is no bullet.
fn is_query(line: &str) -> bool {
    pattern!(r"^[+-](?: @open?[a-z]@close?)+(?:$| ?:| --)").is_match(line)
}

/// Whether `next` goes on with the sentence that `line` ends in.
fn is_wrapped(line: &str, next: &str) -> bool {
    let is_cut = pattern!(r"(?:[,(=<]|\b@common|\b(?:a|an|integers?|contains?|next|following))$");
    let goes_on = pattern!(r"^(?:[(),.;]|--|[a-z]{2,} [^<=]|[a-z]{2,}[.,])");
    let is_prose = line.len() < MAX_PARAGRAPH
        && pattern!(r"\b(?:@common|@holds)").is_match(line)
        && !line.ends_with(['.', ':']);
    let is_long = line.len() > 60 && !next.contains('<') && !next.starts_with(char::is_uppercase);
    is_prose && (is_cut.is_match(line) || goes_on.is_match(next) || is_long)
}
