//! The regular expressions that the rules are written in. Matching takes linear time.

use regex::Regex;

/// What `@word` stands for in a pattern. An entry may use those after it, and no key starts another
/// that comes later. The capital letters are the placeholders of a [`Shape`](super::language::Shape).
const SHORTHANDS: [(&str, &str); 16] = [
    ("@names", r"[NL]\d+(?:(?: ,| and| , and) [NL]\d+)*"),
    ("@amount", r"(?:[NKF]\d+|@numeral)"),
    ("@numeral", r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b"),
    ("@nth", r"(?:first|second|third|fourth|fifth|sixth|seventh|next|last|final|following)"),
    ("@cases", r"(?:test ?cases?|cases?|tests?|data ?sets?|scenarios?|instances?|test sets?)\b"),
    (
        "@holds",
        r"(?:contain\w*|consist\w*|has|have|having|holds?|gives?|giving|provides?|lists?|includes?|specifies|comprises?|with|is|are|be)\b",
    ),
    (
        "@quality",
        r"(?:single|space|separated|delimited|whitespace|blank|positive|non|negative|nonnegative|distinct|different|pairwise|unique|real|integer|decimal|floating|point|natural|whole|even|odd|prime|more|other|additional|binary|empty|nonempty|lowercase|uppercase|lower|upper|case|capital|small|latin|english|initial|given|sorted|valued|signed|rational|alphabetic|alphabetical|alphanumeric|printable|ascii)\b",
    ),
    (
        "@noun",
        r"(?:integers?|numbers?|values?|strings?|words?|characters?|chars?|letters?|digits?|symbols?|reals?|floats?|fractions?|rationals?|names?|tokens?|elements?|ints?|coordinates|indices)\b",
    ),
    (
        "@common",
        r"(?:the|of|is|are|in|and|or|for|to|each|line|lines|with|that|where|if|be|by|as|all|it|on|at|input|output|follows?|format|then|you|we|not|from|will|this|here)\b",
    ),
    ("@edge", r"(?:edge|arc|road|street|bridge|tunnel|corridor|flight|cable|wire|link|connection)"),
    ("@open", "\x01"),
    ("@close", "\x02"),
    (r"\b", r"(?-u:\b)"),
    (r"\d", "[0-9]"),
    (r"\w", "[0-9A-Za-z]"),
    (r"\s", r"[ \t\n]"),
];

/// # Panics
///
/// If `pattern` is not well formed.
pub fn compile(pattern: &str) -> Regex {
    // An escaped backslash must not seem to start a shorthand.
    let pattern = pattern.replace(r"\\", r"\x5c");
    let full = SHORTHANDS.iter().fold(pattern, |text, it| text.replace(it.0, it.1));
    Regex::new(&full).expect("a rule's pattern is well formed")
}

/// A pattern, compiled at its first use.
macro_rules! pattern {
    ($text:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::statement::pattern::compile($text));
        &*COMPILED
    }};
}

/// Patterns, each with what it means.
macro_rules! table {
    ($meaning:ty; $($text:expr => $value:expr,)*) => {{
        static COMPILED: std::sync::LazyLock<Vec<(regex::Regex, $meaning)>> =
            std::sync::LazyLock::new(|| {
                vec![$(($crate::statement::pattern::compile($text), $value)),*]
            });
        &COMPILED[..]
    }};
}

pub(super) use {pattern, table};

/// `text` after each replacement in turn.
pub fn rewrite(text: &str, rules: &[(Regex, &str)]) -> String {
    rules.iter().fold(text.to_owned(), |text, (from, to)| from.replace_all(&text, *to).into_owned())
}

/// The meaning of the first pattern that `text` has.
pub fn look_up<'t, T>(text: &str, table: &'t [(Regex, T)]) -> Option<&'t T> {
    table.iter().find(|it| it.0.is_match(text)).map(|it| &it.1)
}
