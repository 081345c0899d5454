//! Users' text and numbers in C++, where they must stay what they are.

use crate::grammar::Int;
use crate::text::quote::visible;

/// `text` between quotes. Only what `is_kept` stands for itself outside printable ASCII.
fn quoted(text: &str, is_kept: impl Fn(char) -> bool) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            // Two in a row could start a trigraph.
            '?' if literal.ends_with('?') => literal += "\\?",
            ' '..='~' => literal.push(character),
            _ if is_kept(character) => literal.push(character),
            // An octal escape ends after three digits, where a hexadecimal one would run on.
            _ => literal.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03o}"))),
        }
    }
    literal + "\""
}

/// A literal with just these bytes, whatever encoding the source is later saved in.
pub fn word(text: &str) -> String {
    quoted(text, |_| false)
}

/// A literal for people to read, in the source and on a terminal.
pub fn message(text: &str) -> String {
    quoted(&visible(text.as_bytes()), |_| true)
}

/// A comment of one line.
pub fn comment(text: &str) -> String {
    let shown = visible(text.replace('\t', "    ").as_bytes());
    let line = format!("// {shown}").trim_end().to_owned();
    // Either would join the next line to the comment.
    if line.ends_with('\\') || line.ends_with("??/") { line + " //" } else { line }
}

/// The digits of a number without its sign, in threes if they are many.
pub fn digits(number: Int) -> String {
    let mut digits = number.unsigned_abs().to_string();
    if digits.len() > 4 {
        (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, '\''));
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_literal_or_comment() {
        assert_eq!(word("a\"\\???/é1"), r#""a\"\\?\?\?/\303\2511""#);
        assert_eq!(message("n ≤ 5\u{202e}"), r#""n ≤ 5\\u{202e}""#);
        assert_eq!(
            ["a \\ ", "a ??/", "a\rb", ""].map(comment),
            ["// a \\ //", "// a ??/ //", "// a\\rb", "//"]
        );
    }

    #[test]
    fn long_numbers_are_grouped() {
        assert_eq!(
            [1_000, -10_000, 100_000, 1_234_567].map(digits),
            ["1000", "10'000", "100'000", "1'234'567"]
        );
    }
}
