//! The words for a place in a grammar, and for a token that does not belong there.

use super::{
    Cursor, Ending, Grammar, Int, Interval, Item, Literal, Repeat, RepeatKind, Step, ValueKind,
};
use crate::text::edge::END_MARK;
use crate::text::lexer::{Flaw, MAX_NUMBER, MAX_TOKEN};
use crate::text::quote::{brief, counted, visible};

pub const LONG_LINE: &str = "this line is too long for an array without a length";

/// The line that ends the file, or nothing.
pub fn closing_line(grammar: &Grammar) -> String {
    let Ending::Closing { words, .. } = &grammar.ending else { return String::new() };
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ") + "\n"
}

/// What messages call the token that is due.
pub fn subject(grammar: &Grammar, cursor: &Cursor) -> String {
    let step =
        if cursor.is_between_cases(grammar) { grammar.case_steps().start } else { cursor.step };
    if let Some(field) = grammar.field_at(step) {
        let name = grammar.fields[field].name.clone();
        return cursor.indexes(grammar).fold(name, |all, it| format!("{all}[{it}]"));
    }
    match &grammar.steps[step] {
        Step::Item { item: Item::Literal(word), .. } => brief(word.text.as_bytes()),
        Step::OneOf { lines, .. } => {
            let words: Vec<_> = lines.iter().map(|(word, _)| brief(word.text.as_bytes())).collect();
            format!("one of {}", words.join(", "))
        }
        Step::LineEnd => "an empty line".to_owned(),
        Step::End => "the end of the file".to_owned(),
        _ => "a case".to_owned(),
    }
}

/// "the closing 0 0".
pub fn closing(words: &[Literal]) -> String {
    words
        .iter()
        .fold("the closing".to_owned(), |all, word| all + " " + &visible(word.text.as_bytes()))
}

/// A slot's value as the input would write it, with no more decimals than it needs.
pub fn number(value: Int, scale: u32) -> String {
    let digits = format!("{:0>1$}", value.unsigned_abs(), scale as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
    let fraction = fraction.trim_end_matches('0');
    let (sign, point) =
        (if value < 0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
    format!("{sign}{whole}{point}{fraction}")
}

pub fn bad_count(repeat: &Repeat, count: Option<Int>) -> String {
    let text = visible(repeat.text.as_bytes());
    let what = match repeat.kind {
        RepeatKind::Lines => "count",
        RepeatKind::Array => "length",
        RepeatKind::Branch => "condition",
    };
    match count {
        Some(count) => format!("the {what} {text} = {count} is below 0"),
        None => format!("the {what} {text} cannot be computed: it overflows or divides by 0"),
    }
}

pub fn wrong_word(grammar: &Grammar, cursor: &Cursor, token: &[u8]) -> String {
    format!("found {}; expected {}", brief(token), subject(grammar, cursor))
}

pub fn missing_joint(grammar: &Grammar, cursor: &Cursor, token: &[u8], joint: u8) -> String {
    let (found, subject, joint) = (brief(token), subject(grammar, cursor), brief(&[joint]));
    format!("found {found}; expected {subject} and then {joint}, with no space")
}

/// The message for a token that cannot be read as the field that is due, or, without a `flaw`,
/// whose value is outside `expected`.
pub fn bad_value(
    grammar: &Grammar,
    cursor: &Cursor,
    token: &[u8],
    flaw: Option<Flaw>,
    expected: Interval,
) -> String {
    let (found, subject) = (brief(token), subject(grammar, cursor));
    let field = grammar.field_at(cursor.step).map(|field| &grammar.fields[field]);
    let (kind, scale) = match field.map(|field| &field.kind) {
        _ if token.is_empty() => return format!("found nothing for {subject}"),
        Some(ValueKind::Text(_)) => {
            return format!("{subject} is longer than 256 MiB, the most for a string");
        }
        Some(ValueKind::Real { scale, .. }) => ("a plain decimal number", *scale),
        _ => ("a whole number", 0),
    };
    let is_capped = expected.max == MAX_NUMBER.into();
    let cause = match flaw {
        None if token.iter().all(|byte| b"+0".contains(byte)) => "but it must be at least 1",
        Some(Flaw::TooLarge) if field.is_some_and(|it| !it.kind.is_integer()) => {
            "which has more than 38 digits"
        }
        Some(Flaw::TooLarge) if !is_capped => "which does not fit in 64 bits",
        flaw => describe_flaw(token, flaw.unwrap_or(Flaw::TooLarge)),
    };
    let range = match expected {
        Interval { min, max } if max == MAX_NUMBER.into() && scale == 0 => {
            format!(" from {min} to 10^18")
        }
        Interval { min, max } if expected.is_bounded() => {
            format!(" from {} to {}", number(min, scale), number(max, scale))
        }
        _ => String::new(),
    };
    format!("found {found} for {subject}, {cause}; expected {kind}{range}")
}

/// The message for a token after the end of the layout.
pub fn trailing(grammar: &Grammar, cursor: &Cursor, token: &[u8]) -> String {
    let end = match &grammar.ending {
        Ending::Counted(_) => {
            format!("the {}", counted(cursor.cases_done(grammar), "declared case"))
        }
        Ending::Closing { words, .. } => closing(words),
        Ending::Single | Ending::EndOfFile => "the last line".to_owned(),
    };
    format!("found {} after {end}; expected the end of the file", brief(token))
}

/// What a token that is not a number from 1 to 10^18 most likely is, to follow it in a message.
pub fn describe_flaw(token: &[u8], flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::TooLarge if !token.starts_with(b"-") => "which is above the limit of 10^18",
        Flaw::TooLong if !token[..MAX_TOKEN].contains(&0) => "a token longer than 1,024 bytes",
        _ => kind_of(token),
    }
}

fn kind_of(token: &[u8]) -> &'static str {
    let is_digits = |bytes: &[u8]| !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit);
    let unsigned = token.strip_prefix(b"-").or(token.strip_prefix("\u{2212}".as_bytes()));
    if unsigned.is_some_and(is_digits) {
        return "a negative number";
    }
    match token {
        [0x1f, 0x8b, ..] => return "gzip data, which is unpacked only from a file named .gz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => return "zstd data, unpacked only from a file named .zst",
        [b'P', b'K', 3, 4, ..] => return "a zip archive, which must be unpacked first",
        _ if token.contains(&0) => {
            return "with NUL bytes: binary, or UTF-16 without a byte-order mark";
        }
        _ if token.contains(&END_MARK) => return "a DOS end mark before the end of the file",
        _ => {}
    }
    let Ok(text) = str::from_utf8(token) else { return "bytes that are not UTF-8 text" };
    let has_digits = text.contains(|c: char| c.is_ascii_digit());
    if text.contains([',', '\u{ff0c}']) && !text.contains(char::is_alphabetic) {
        "with a comma"
    } else if has_digits && text.parse::<f64>().is_ok() {
        if text.contains(['e', 'E']) { "with an exponent" } else { "a decimal" }
    } else if text.chars().all(char::is_numeric) {
        "digits that are not ASCII"
    } else {
        "which is text"
    }
}

/// The message for a file that ends where `cursor` is.
pub fn early_end(grammar: &Grammar, cursor: &Cursor, is_empty: bool) -> String {
    let first = grammar.case_steps().start;
    let state = match &grammar.ending {
        _ if is_empty => "the file is empty".to_owned(),
        _ if cursor.case(grammar).is_none() || cursor.is_between_cases(grammar) => {
            "the file ends".to_owned()
        }
        Ending::Counted(count) => {
            let declared = counted(cursor.slots[*count] as u64, "case");
            match cursor.step == first {
                true => format!(
                    "the file declares {declared} and ends after {}",
                    cursor.cases_done(grammar)
                ),
                false => format!("the file declares {declared} and ends inside this one"),
            }
        }
        _ => "the file ends inside this case".to_owned(),
    };
    format!("{state}; expected {}", subject(grammar, cursor))
}
