//! HTML, Markdown, LaTeX or a browser's paste to plain text.
//!
//! The result is printable ASCII in lines, with `a_{i}`, `10^{5}`, `<=`, `*` and `...` for what was
//! typeset, and `` `x` `` for code. Where the source marks mathematics, [`OPEN`] and [`CLOSE`] do.

mod html;
mod latex;
mod paste;

use unicode_normalization::UnicodeNormalization;

use super::pattern::{pattern, rewrite, table};
pub use paste::restore_subscripts;

pub const OPEN: char = '\x01';
pub const CLOSE: char = '\x02';

const SIGNS: [(&str, &str); 15] = [
    ("≤≦⩽", "<="),
    ("≥≧⩾", ">="),
    ("≠", "!="),
    ("×·⋅∙∗✕", "*"),
    ("−–‐‑‒", "-"),
    ("—―", " -- "),
    ("⋯⋮⋱‥︙", "..."),
    ("“”„«»", "\""),
    ("‘’′", "'"),
    ("∈", " in "),
    ("∑Σ", " sum of "),
    ("∣", "|"),
    ("⌊", "("),
    ("⌋", ")"),
    ("•◦▪・", "* "),
];

pub fn plain_text(source: &str) -> String {
    let source = source.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    let source = source.replace(|it: char| it.is_control() && it != '\n', " ");
    let text = if html::is_html(&source) { html::text(&source) } else { markdown(&source) };
    let text = latex::text(&paste::mend(&text));
    rewrite(
        &paste::undouble(&ascii(&text)),
        table![&str;
            r"\^\{?([@open@close]*) ?(st|nd|rd|th)\b([@open@close]*)\}?|'(th)\b" => "$1$3-$2$4",
            r"\band/or\b" => "or",
            r"@close's\b" => "\x02",
            r"\b(?:i\. ?e|e\. ?g)\.,?" => "that is",
            r"(\.[@open@close]* ?){2,}\.|\*{3,}|\* \* \*|\.\." => "...",
            r"(?:<|\x3c )=|=<" => "<=",
            r" +" => " ",
        ],
    )
}

fn markdown(source: &str) -> String {
    rewrite(
        source,
        table![&str;
            r"(?m)^ *(?:```|~~~|={3,}|-{3,}).*$" => "",
            r"(?m)^ *(?:#{1,6}|>) +" => "",
            r"\*\*([^*\n]+)\*\*|__([^_\n]+)__" => "$1$2",
            r"(?m)(^|[ (])\*([A-Za-z][^* \n]*)\*" => "$1$2",
            r"&lt;" => "<",
            r"&gt;" => ">",
        ],
    )
}

fn ascii(text: &str) -> String {
    let scripts = pattern!("([⁰¹²³⁴-⁹⁺⁻ⁿ]+)|[₀-₉₊₋ᵢⱼₖₘₙ]+");
    let text = scripts.replace_all(text, |it: &regex::Captures<'_>| {
        format!("{}{{{}}}", if it.get(1).is_some() { '^' } else { '_' }, &it[0])
    });
    let mut ascii = String::new();
    for character in text.nfkc() {
        match SIGNS.iter().find(|it| !character.is_ascii() && it.0.contains(character)) {
            Some((_, sign)) => ascii.push_str(sign),
            None if character.is_ascii() => ascii.push(character),
            None if matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2069}') => {}
            None => ascii.push('?'),
        }
    }
    ascii
}
