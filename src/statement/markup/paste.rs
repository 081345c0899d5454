//! Undoes what copying from a browser does to formulas.

use std::collections::HashSet;

use regex::Captures;

use crate::statement::pattern::{pattern, rewrite, table};

/// The longest formula that is looked at for a double.
const MAX_DOUBLED: usize = 400;
/// How far apart the two sides of a comparison may stand.
const NEAR: usize = 24;

/// Joins the formulas that were spread over lines.
pub fn mend(text: &str) -> String {
    // MathJax: a formula in italic letters, and then again with a line for each of its signs.
    let twice = pattern!(r"([\x{1d400}-\x{1d7ff}ℎ][^ \n]*|\d)\n(?:[^ \n]{1,9}\n)+([ ).,:;-])");
    let is_mathjax = text.contains(|it| ('\u{1d400}'..='\u{1d7ff}').contains(&it));
    let text = if is_mathjax { twice.replace_all(text, "$1$2") } else { text.into() };
    // KaTeX: a line for each script, and a zero-width space after one that is lowered.
    let is_katex = text.contains("\n\u{200b}\n");
    let text = rewrite(
        &text,
        table![&str;
            r" \n([^ \n]{1,20})\n\x{200b}\n ?" => "_{$1}",
            r"(\d) \n([−-]?\w{1,7})\n( |$)" => "$1^{$2}",
            r"\x{338}\s*=" => "≠",
        ],
    );
    // It may also start a line at each formula. A line that truly ends has no space left at its end.
    if is_katex { text.replace(" \n", " ") } else { text }
}

/// MathJax may give each formula twice in a row, as in `nn (1<=n<=91<=n<=9)`.
pub fn undouble(text: &str) -> String {
    let runs = pattern!(r"(\(*)([^ \n]+?)((?:-th|[).,:;])*)(?: |\n|$)");
    let half = |run: &str| {
        let (first, second) = run.split_at(run.len() / 2);
        (first == second && run.len() <= MAX_DOUBLED).then(|| first.to_owned())
    };
    if !runs.captures_iter(text).any(|it| it[2].contains("<=") && half(&it[2]).is_some()) {
        return text.into();
    }
    let single = runs.replace_all(text, |it: &Captures<'_>| match half(&it[2]) {
        Some(half) => it[0].replacen(&it[2], &half, 1),
        None => it[0].into(),
    });
    single.into_owned()
}

/// Writes `a_{i}` for `ai`, and `a_{n-1}` for the `an-1` that ends a list.
pub fn restore_subscripts(lines: Vec<&mut String>) {
    let text = Vec::from_iter(lines.iter().map(|it| &it[..])).join("\n");
    let words: HashSet<&str> =
        pattern!(r"_\{[^{}]*\}|\b\w+\b").find_iter(&text).map(|it| it.as_str()).collect();
    let has = |base: &str, index: &str| words.contains(&format!("{base}{index}")[..]);
    let subscripted =
        words.iter().filter_map(|it| pattern!(r"^([A-Za-z]+?)(?:[ij]|ij|i?[01]|11)$").captures(it));
    let bases = subscripted.filter_map(|it| it.get(1)).map(|it| it.as_str());
    let bases = bases.filter(|base| {
        base.len() == 1
            || (has(base, "1") && ["0", "2", "i", "n", "N"].iter().any(|it| has(base, it)))
    });
    let bases = bases.collect();
    for line in lines {
        let is_format = !pattern!(r"[<=>]|\b@common|[a-z]{6}").is_match(line);
        *line = with_subscripts(line, is_format, &bases);
    }
}

fn with_subscripts(line: &str, is_format: bool, bases: &HashSet<&str>) -> String {
    let words = pattern!(
        r"\.\.\.|[_^]\{[^{}]*\}|`[^`]*`|\b([A-Za-z]\w*)((?:,(?:\w|\d\d)\b)?(?:[+-]\d+\b)?(?:,\w\b)?)(@close? ?_ ?(?:\{(?:[^{}]|\{[^{}]*\})*\}|\w*))?"
    );
    let mut is_in_list = is_format;
    let restored = words.replace_all(line, |it: &Captures<'_>| {
        is_in_list |= &it[0] == "...";
        let Some(word) = it.get(1).filter(|_| it.get(3).is_none()) else { return it[0].into() };
        let (word, tail) = (word.as_str(), &it[2]);
        let splits = (1..word.len().min(9)).rev().map(|at| word.split_at(at));
        let mut splits = splits
            .filter(|(base, _)| bases.contains(base) && !pattern!("^@common$").is_match(word));
        let usual = pattern!(r"^(?:[ijk]|ij|i?\d+)$");
        let last = pattern!(r"^\d?(?:[A-Za-z]|[A-Z]{2}|[A-Z]\d|[A-Za-z][A-Z][\di]|[a-z]i)$");
        match splits.find(|it| usual.is_match(it.1) || (is_in_list && last.is_match(it.1))) {
            Some((base, index))
                if is_in_list
                    || tail.starts_with(",j")
                    || is_neighbour(line, it.get_match().start(), word, tail) =>
            {
                format!("{base}_{{{index}{tail}}}")
            }
            Some((base, index)) if index.parse::<u8>().is_ok() && tail.starts_with(',') => {
                format!("{base}_{{{index}{tail}}}")
            }
            Some((base, index)) => format!("{base}_{{{index}}}{tail}"),
            None => {
                is_in_list = is_format;
                it[0].into()
            }
        }
    });
    restored.into_owned()
}

/// Whether `ai+1` is the value after `ai`, as it must be in `ai<ai+1`.
fn is_neighbour(line: &str, at: usize, word: &str, tail: &str) -> bool {
    let line = line[at.saturating_sub(NEAR)..line.len().min(at + NEAR)].replace([' ', '='], "");
    let pairs = |sign| [format!("{word}{sign}{word}{tail}"), format!("{word}{tail}{sign}{word}")];
    matches!(tail, "+1" | "-1")
        && ['<', '>', '!'].into_iter().flat_map(pairs).any(|it| line.contains(&it))
}
